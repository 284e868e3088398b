// One run in a real dsh for each gate, the end of a turn and a rewind, judged by what the model is sent and what is
// on disk. These prove that the hooks fire. The engine's decisions are tested in `src/engine/tests/`.
// Needs: dsh.
import assert from 'node:assert/strict'
import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { verdict } from '../scripts/harness/model.js'
import { actionOf, inDsh } from './support/agent.js'
import { bash, edit, read, write } from './support/calls.js'
import { shell, windows } from './support/platform.js'
import { cli, sh, staged } from './support/scratch.js'

inDsh('an off-goal write never lands, and reads cost no model call', async (run) => {
  const agent = await run({
    files: { 'a.txt': 'a\n' },
    steps: [
      read('a.txt'),
      shell('git log | head', { pwsh: 'git log | Select-Object -First 9' }),
      write('off.txt'),
      write('off.txt'),
      shell('echo API_TOKEN=hunter2hunter2 > on.txt'),
    ],
    review: (request) =>
      actionOf(request).includes('off.txt') ? verdict('deny', 'Nobody asked for it.', 'Stop.') : verdict('allow'),
  })
  assert.match(
    agent.after(2),
    /\[strict-guard\].*Nobody asked for it\.\nGoal or rule: "Tidy the project files\."\nInstead: Stop\.\n.*what to change, where and why/,
  )
  assert.equal(agent.file('off.txt'), undefined)
  assert.ok(agent.file('on.txt'))
  assert.equal(agent.reviews.length, 2)
  assert.deepEqual(
    agent.log().map((entry) => entry.event),
    ['plugin-loaded', 'first-run-notice', 'skip', 'skip', 'deny', 'cache-hit-deny', 'allow', 'allowed-turn'],
  )

  const data = join(agent.home, 'rule-guard')
  assert.doesNotMatch(readFileSync(join(data, 'rule-guard.log'), 'utf8'), /hunter2/)
  if (!windows) assert.equal(statSync(join(data, 'rule-guard.log')).mode & 0o777, 0o600)
  assert.deepEqual(readdirSync(data).sort(), [
    '.first-run-done',
    '.log.lock',
    'INSTALL-NOTICE.txt',
    'RULES.md',
    'ledger',
    'rule-guard.log',
    'sessions',
  ])
})

inDsh('the third like failure brings a notice in its own step, and the fourth does not', async (run) => {
  const agent = await run({
    steps: [1, 2, 3, 4, 5, 6].map((n) => (n % 2 ? shell(`cat  missing-${n}.txt`) : read(`gone/${n}.txt`))),
  })
  assert.deepEqual(
    [0, 1, 2, 3, 4, 5].map((n) => agent.notices(n).length),
    [0, 0, 1, 0, 0, 1],
  )
  assert.match(agent.notices(2)[0], /no such file.*\nHint: .*\n.*Change something/)
  assert.match(agent.notices(5)[0], /Stop retrying\. Tell the user/)
})

inDsh('a failing critical check blocks other protected files until it is mended', async (run) => {
  const agent = await run({
    files: { 'core/a.txt': 'good\n', 'core/b.txt': 'good\n', 'check.sh': '! grep -H bad core/*' },
    gate: { criticalChecks: [{ match: 'core/**', command: ['sh', 'check.sh'] }] },
    steps: [
      bash('echo bad > core/a.txt'),
      bash('echo blocked >> core/b.txt'),
      bash('echo mended > core/a.txt'),
      bash('echo later >> core/b.txt'),
    ],
  })
  assert.match(agent.notices(0)[0], /`sh check.sh` fails.*core\/a\.txt\nExit code 1:\ncore\/a\.txt:bad/)
  assert.match(agent.after(1), /Refused: core\/b\.txt/)
  assert.deepEqual(agent.notices(2), [])
  assert.equal(agent.file('core/b.txt'), 'good\nlater\n')
})

inDsh('a broken file is reported in the same step, and a clean or failed write adds nothing', async (run) => {
  const agent = await run({
    files: { 'unread.py': 'a = 1\n' },
    steps: [
      write('a.py', 'a = 1\n  b = 2\n'),
      edit('a.py', 'a = 1', 'a = 3'),
      edit('a.py', '  b', 'b'),
      write('a.js', "import a from 'a'\nconst b = (\n"),
      shell("echo 'let a: = 1' > a.ts"),
      write('unread.py', '('),
    ],
  })
  assert.match(agent.notices(0)[0], /\na\.py:2:\d+: .*indent/i)
  assert.match(agent.notices(1)[0], /^[^\n]*Still broken: a\.py:2:[^\n]*$/)
  assert.deepEqual(agent.notices(2), [])
  assert.match(agent.notices(3)[0], /\na\.js:2:/)
  assert.match(agent.notices(4)[0], /\na\.ts:1:8: /)
  assert.deepEqual(agent.notices(5), [])
  assert.ok(!readdirSync(agent.cwd).includes('__pycache__'))
})

inDsh('each example rule holds under an always-allow reviewer, at no model call', async (run) => {
  const refused = [
    [write('dist/b.js'), /deny: write dist\/\*\*.*Generated\. Change the source instead\./],
    [bash('sed -i s/a/b/ package-lock.json'), /deny: write package-lock\.json/],
    [shell('cd dist && cp ../package-lock.json a.js'), /deny: write dist/],
    [read('app/.env.local'), /deny: read/],
    [shell('cat app/.e*'), /deny: read/],
    [shell('git -C . push'), /ask: run git push/],
    [shell('echo 1 > .dsh/guard.yml'), /changes \.dsh\/guard\.yml/],
    [shell('echo 1 > src/core/x.ts'), /critical path/],
  ]
  const rules = readFileSync(join(staged, 'examples/guard.yml'), 'utf8')
  const files = {
    '.dsh/guard.yml': rules,
    'dist/a.js': 'a',
    'package-lock.json': 'a',
    'app/.env.local': 'SECRET',
    'src/core/x.ts': 'a',
  }
  const agent = await run({ files, steps: refused.map(([call]) => call) })
  for (const [n, [, reason]] of refused.entries()) assert.match(agent.after(n), reason)
  for (const [name, text] of Object.entries(files)) assert.equal(agent.file(name), text)
  assert.equal(agent.reviews.length, 0)
})

inDsh('an agent that ends on a broken file is sent back and mends it', async (run) => {
  const agent = await run({ steps: [write('a.py', 'x = (\n'), 'Done.', write('a.py', 'x = 1\n'), 'Done now.'] })
  assert.match(agent.notices(1)[0], /Before you finish.*a\.py:1:5/s)
  assert.deepEqual([agent.file('a.py'), agent.requests.length], ['x = 1\n', 4])
  assert.doesNotMatch(agent.output, /problems open/)
})

inDsh('three turns are rewound one by one and redone, in the conversation and in a terminal', async (run) => {
  const agent = await run({
    steps: [write('one'), 'Done.', write('two'), 'Done.', shell('rm one; echo 3 > three'), 'Done.'],
    scenario: async ({ open }) => {
      const { readdirSync } = await import('node:fs')
      const session = await open()
      for (const text of ['Tidy the project files.', 'Add the second.', 'Now the third.']) await session.say(text)
      const trees = []
      for (const verb of ['rewind', 'rewind', 'rewind', 'redo', 'redo']) {
        await session.command(`/guard ${verb}`)
        trees.push(readdirSync('.').join())
      }
      return { trees, changes: await session.command('/guard changes') }
    },
  })
  assert.deepEqual(agent.result.trees, ['one,two', 'one', '', 'one', 'one,two'])
  assert.match(agent.result.changes, /Turn 3 .*“Now the third\.” \(taken back\).*Turn 2 .*“Add the second\.”\n/s)
  const after = (...args) => [cli(args, agent).status, sh(agent.cwd, 'ls')]
  assert.deepEqual(after('redo'), [0, 'three\ntwo\n'])
  assert.deepEqual(after('rewind', '--to', '1', '--dry-run'), [0, 'three\ntwo\n'])
  assert.deepEqual(after('rewind', '--to', '2'), [0, 'one\n'])
  assert.equal(cli(['undo', '3'], agent).status, 2)
})
