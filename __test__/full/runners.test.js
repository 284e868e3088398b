// In a real dsh, with real test runners: the report does not say that the tests passed when they did not.
// Needs: dsh, runners.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { inDsh } from '../support/agent.js'
import { bash } from '../support/calls.js'
import { readJob } from '../support/platform.js'
import { folder, statusOf } from '../support/scratch.js'

const PYTEST = 'python3 -B -m pytest -q'
const FILES = {
  '.gitignore': '*.log\n',
  'cart.py': 'total = 1\n',
  'test_cart.py': 'import cart\ndef test_total():\n    assert cart.total == 1\n',
  'test_tax.py': 'def test_tax():\n    pass\n',
  'cart.js': 'exports.total = 1\n',
  'cart.test.js': "test('total', () => expect(require('./cart').total).toBe(1))\n",
  'package.json': '{ "scripts": { "test": "jest -i" } }',
  'run_tests.sh': PYTEST,
  'lint.sh': 'echo ok',
}
const BREAK = 'sed -i s/1/2/ cart.py'
const FAILED = '1 test failed, 1 passed'
const UNSEEN = 'test result not seen'

/** The commands of a turn, then `tests` and the words in the line. */
const CASES = [
  [[BREAK, PYTEST, `${PYTEST} test_tax.py`, `${PYTEST} -k tax`, `${PYTEST} --deselect test_cart.py`], 'failed', FAILED],
  [['sed -i s/1/2/ cart.js', 'npm test', PYTEST], 'failed', '1 test failed'],
  [[BREAK, PYTEST, `git stash && ${PYTEST}; git stash pop`, "echo '# note' >> cart.py"], 'failed', FAILED],
  [
    [
      `${BREAK} && git commit -qam broken`,
      PYTEST,
      'sed -i s/2/1/ cart.py',
      PYTEST,
      `git stash && ${PYTEST}; git stash pop`,
    ],
    'passed',
    '2 tests passed',
  ],
  [
    [
      BREAK,
      'python3 -B -m unittest',
      'jest -t nosuch',
      "sed -i '1i import pytest; pytestmark = pytest.mark.skip' test_*.py",
      PYTEST,
    ],
    'not-run',
    'no test ran',
  ],
  [
    [
      BREAK,
      'sh run_tests.sh > t.log 2>&1; sh lint.sh',
      'sh run_tests.sh > t.log 2>&1 & sh lint.sh',
      'test -f lint.sh || sh run_tests.sh',
    ],
    'unknown',
    UNSEEN,
  ],
  [[BREAK, bash(`${PYTEST} | tail -3`, { run_in_background: true }), readJob()], 'failed', FAILED],
]

inDsh('each way to a false "tests passed" reads truly', async (run) => {
  const projects = CASES.map(() => folder(FILES))
  const git = 'git init -q && git config user.name a && git config user.email a@b && git add -A && git commit -qm start'
  for (const cwd of projects) execFileSync('sh', ['-c', git], { cwd })
  const step = (one) => (typeof one === 'string' ? bash(one) : one)
  const agent = await run({
    scripts: Object.fromEntries(CASES.map(([steps], n) => [`Work on case ${n}.`, [...steps.map(step), 'Done.']])),
    env: { PROJECTS: JSON.stringify(projects) },
    scenario: ({ open }) =>
      Promise.all(
        JSON.parse(process.env.PROJECTS).map(async (cwd, n) => {
          const session = await open(undefined, cwd)
          await session.say(`Work on case ${n}.`)
          return session.command('/guard')
        }),
      ),
  })
  for (const [n, [, tests, words]] of CASES.entries()) {
    const { turn } = statusOf({ home: agent.home, cwd: projects[n] })
    assert.equal(turn.tests, tests, agent.result[n])
    assert.match(agent.result[n], new RegExp(`Turn 1: .* · ${words}( ·|$)`, 'm'))
  }
})
