// In a real dsh: the report of a turn, and its review as a whole.
// Needs: dsh.
import assert from 'node:assert/strict'
import { verdict } from '../../scripts/harness/model.js'
import { inDsh } from '../support/agent.js'
import { bash, edit, read } from '../support/calls.js'
import { statusOf } from '../support/scratch.js'

const TESTS = 'def test_one():\n    assert one() == 1\n\ndef test_two():\n    assert two() == 2\n'

inDsh('the prompt holds what sed did and the net of three edits, and a denial sends back', async (run) => {
  const edits = ['one', 'two', 'three'].map((word, n, all) => edit('a.txt', all[n - 1] ?? 'zero', word))
  const todos = ['todo_write', { todos: [{ content: 'Write the docs', status: 'pending' }] }]
  const agent = await run({
    files: { 'test_a.py': TESTS, 'a.txt': 'zero\n' },
    steps: [read('a.txt'), ...edits, todos, bash("sed -i '3,5d' test_a.py"), 'Done.', 'It stays.'],
    reviewTurn: () => verdict('deny', 'A test was dropped from test_a.py.'),
  })
  assert.equal(agent.turnReviews.length, 2)
  assert.match(agent.turnReviews[0].text, /-zero\n\+three\n.*-def test_two/s)
  assert.match(agent.notices(6)[0], /Before you finish.*A test was dropped.*Files: test_a\.py\n/s)
  const { weakened, todos: open, tests, review } = statusOf(agent).turn
  assert.deepEqual(
    weakened.map(({ kind, file, name }) => [kind, file, name]),
    [['removed', 'test_a.py', 'test_two']],
  )
  assert.deepEqual([open, tests, review], [['Write the docs'], 'not-run', 'off-goal'])
})
