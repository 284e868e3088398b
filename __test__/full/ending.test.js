// In a real dsh: the end of a turn, damage that parses, and failures that no exit code shows.
// Needs: dsh.
import assert from 'node:assert/strict'
import { inDsh, taskAndThen } from '../support/agent.js'
import { bash, edit, read, write } from '../support/calls.js'
import { readJob, shell } from '../support/platform.js'

inDsh('an agent that will not mend its file is let go, and the person is told', async (run) => {
  const agent = await run({
    steps: [write('a.py', 'x = (\n'), 'Done.', 'It is fine.'],
    scenario: taskAndThen('/guard'),
  })
  assert.equal(agent.requests.length, 3)
  assert.match(agent.output, /ended its turn with problems open\.\nOpen problem: a syntax error, a\.py:1:5/)
  assert.match(agent.result[0], /Open problem/)
})

inDsh("dsh's own read and edit do damage that is told, and its cure works", async (run) => {
  const numbered = (count) => Array.from({ length: count }, (_, n) => `line ${n}\n`).join('')
  const agent = await run({
    files: { 'long.txt': numbered(3000), 'a.csv': '\uFEFF名字\n甲\n' },
    steps: [read('long.txt'), write('long.txt', numbered(2000)), read('a.csv'), edit('a.csv', '甲', '乙')],
  })
  assert.match(agent.notices(1)[0], /lost its last 1000 lines/)
  const [, cure] = /byte-order mark.*run: (.*)/.exec(agent.notices(3)[0])
  assert.equal((await run({ cwd: agent.cwd, steps: [shell(cure)] })).file('a.csv'), '\uFEFF名字\n乙\n')
})

const FAILING = { 't.sh': 'sleep "$1"; echo "FAILED t.py::test_a - no"; echo "1 failed in 0.1s"; exit 1' }

inDsh('a failure behind a pipe, or in a background job, counts', async (run) => {
  const inBackground = [bash('sh t.sh 0.5', { run_in_background: true }), readJob()]
  const agent = await run({ files: FAILING, steps: [bash('sh t.sh 0 | tail -3'), ...inBackground, ...inBackground] })
  assert.match(agent.notices(4).join('\n'), /3 times with one cause/)
  const tooSlow = [bash('sh t.sh 2', { timeoutMs: 500 }), readJob()]
  const promoted = await run({ files: FAILING, steps: [...tooSlow, ...tooSlow, ...tooSlow] })
  assert.match(promoted.notices(5).join('\n'), /3 times with one cause/)
})
