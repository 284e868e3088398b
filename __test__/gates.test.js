// The four gates and the hard rules in a real dsh, judged by what the model is sent and what is on disk.
// Needs: dsh, lean, pwsh.
import assert from 'node:assert/strict'
import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { verdict } from '../scripts/harness/model.js'
import { actionOf, inDsh } from './support/agent.js'
import { bash, edit, FALSE_SPEC, read, SORRY_SPEC, TRUE_SPEC, write } from './support/calls.js'
import { staged } from './support/scratch.js'

inDsh('an off-goal write never lands, and reads cost no model call', async (run) => {
  const agent = await run({
    files: { 'a.txt': 'a\n' },
    steps: [
      read('a.txt'),
      bash('git log | head'),
      write('off.txt'),
      write('off.txt'),
      bash('echo API_TOKEN=hunter2hunter2 > on.txt'),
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
    ['plugin-loaded', 'first-run-notice', 'skip', 'skip', 'deny', 'cache-hit-deny', 'allow'],
  )

  const data = join(agent.home, 'rule-guard')
  assert.doesNotMatch(readFileSync(join(data, 'rule-guard.log'), 'utf8'), /hunter2/)
  assert.equal(statSync(join(data, 'rule-guard.log')).mode & 0o777, 0o600)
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

inDsh('a 500, a timeout, prose and two conflicting verdicts each deny, and reads go on', async (run) => {
  const answers = {
    'error.txt': 500,
    'slow.txt': new Promise(() => {}),
    'prose.txt': 'Looks fine to me.',
    'both.txt': verdict('allow') + verdict('deny'),
  }
  const names = Object.keys(answers)
  const agent = await run({
    files: { 'a.txt': 'still readable\n' },
    guard: { timeoutMs: 3000 },
    steps: [...names.map((name) => write(name)), read('a.txt')],
    review: (request) => answers[names.find((name) => actionOf(request).includes(name))],
  })
  for (const [n, cause] of [/500/, /timed out/, /not one clear verdict/, /not one clear verdict/].entries()) {
    assert.match(agent.after(n), /RULE_GUARD_UNAVAILABLE/)
    assert.match(agent.after(n), cause)
    assert.equal(agent.file(names[n]), undefined)
  }
  assert.match(agent.after(3), /Stop and ask the user/)
  assert.match(agent.after(4), /still readable/)
  assert.equal(agent.reviews.filter((request) => actionOf(request).includes('error.txt')).length, 2)
})

inDsh('the third like failure brings a notice in its own step, and the fourth does not', async (run) => {
  const agent = await run({
    steps: [1, 2, 3, 4, 5, 6].map((n) => (n % 2 ? bash(`cat  missing-${n}.txt`) : read(`gone/${n}.txt`))),
  })
  assert.deepEqual(
    [0, 1, 2, 3, 4, 5].map((n) => agent.notices(n).length),
    [0, 0, 1, 0, 0, 1],
  )
  assert.match(agent.notices(2)[0], /no such file.*\nHint: .*\n.*Change something/)
  assert.match(agent.notices(5)[0], /Stop retrying\. Tell the user/)
})

inDsh(
  "host errors have hints, parallel failures are one attempt, and the host's reminder is not repeated",
  async (run) => {
    const agent = await run({
      steps: [
        [read('a'), read('b'), read('c')],
        ['no_such_tool', {}],
        ['no_such_tool', {}],
        ['no_such_tool', {}],
      ],
    })
    assert.deepEqual(agent.notices(0), [])
    assert.match(agent.notices(3)[0], /unknown tool.*\nHint: That tool does not exist here/)
    assert.doesNotMatch(agent.notices(3)[0], /Change something/)
  },
)

inDsh('a protected file is written only under a true spec', async (run) => {
  const spec = (text) => bash(`printf %s '${text}' > src/core/x.spec.lean`)
  const change = (n) => write('src/core/x.ts', `export const x = ${n}\n`)
  const agent = await run({
    files: { 'src/core/x.ts': 'export const x = 0\n' },
    gate: { criticalPaths: ['src/core/**'] },
    steps: [
      read('src/core/x.ts'),
      change(1),
      ...[
        spec(''),
        change(2),
        spec(FALSE_SPEC),
        change(3),
        spec(SORRY_SPEC),
        change(4),
        spec(TRUE_SPEC),
        change(5),
        spec(SORRY_SPEC),
        change(6),
      ],
      ...[spec(`#eval IO.FS.writeFile "escaped" ""\n${TRUE_SPEC}`), change(7)],
      bash('sed -i s/5/8/ src/ui/../core/x.ts'),
      bash('rm -r src'),
    ],
  })
  const refusals = {
    1: /has no spec/,
    3: /states no theorem/,
    5: /x\.spec\.lean:1:\d+: /,
    7: /`sorry`/,
    11: /`sorry`/,
    13: /unsafe to run: `#eval`/,
    14: /Refused/,
    15: /Refused/,
  }
  for (const [n, cause] of Object.entries(refusals)) {
    assert.match(agent.after(+n), cause)
    assert.match(agent.after(+n), /1\. Satisfy the gate.*\n2\. Make a repair.*\n3\. Ask the user/)
  }
  assert.equal(agent.file('src/core/x.ts'), 'export const x = 5\n')
  assert.deepEqual(readdirSync(agent.cwd, { recursive: true }).sort(), [
    'src',
    'src/core',
    'src/core/x.spec.lean',
    'src/core/x.ts',
  ])
})

inDsh('a change that a program makes to a protected file is reported and logged', async (run) => {
  const agent = await run({
    files: { 'src/core/x.ts': 'a\n' },
    gate: { criticalPaths: 'src/core' },
    steps: [bash('python3 -c "print(1)"'), bash(`python3 -c "open('SRC/core/x.ts'.lower(),'w').write('b')"`)],
  })
  assert.deepEqual(agent.notices(0), [])
  assert.match(agent.notices(1)[0], /protected file changed.*src\/core\/x\.ts/)
  assert.ok(agent.log().some((entry) => entry.event === 'protected-change'))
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
      bash("echo 'let a: = 1' > a.ts"),
      write('a.ps1', 'if ($a {\n'),
      write('unread.py', '('),
    ],
  })
  assert.match(agent.notices(0)[0], /\na\.py:2:\d+: .*indent/i)
  assert.match(agent.notices(1)[0], /^[^\n]*Still broken: a\.py:2:[^\n]*$/)
  assert.deepEqual(agent.notices(2), [])
  assert.match(agent.notices(3)[0], /\na\.js:2:/)
  assert.match(agent.notices(4)[0], /\na\.ts:1:8: /)
  assert.match(agent.notices(5)[0], /\na\.ps1:1:/)
  assert.deepEqual(agent.notices(6), [])
  assert.ok(!readdirSync(agent.cwd).includes('__pycache__'))
})

inDsh('each example rule holds under an always-allow reviewer, at no model call', async (run) => {
  const refused = [
    [write('dist/b.js'), /deny: write dist\/\*\*.*Generated\. Change the source instead\./],
    [bash('sed -i s/a/b/ package-lock.json'), /deny: write package-lock\.json/],
    [bash('cd dist && cp ../package-lock.json a.js'), /deny: write dist/],
    [read('app/.env.local'), /deny: read/],
    [bash('cat app/.e*'), /deny: read/],
    [bash('git -C . push'), /ask: run git push/],
    [bash('echo > .dsh/guard.yml'), /changes \.dsh\/guard\.yml/],
    [bash('echo > src/core/x.ts'), /critical path/],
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

inDsh('the two tools are built in, and cost no review', async (run) => {
  const agent = await run({
    files: { 'a.json': '{', 'core/x.ts': '' },
    gate: { criticalPaths: ['core'] },
    steps: [
      ['strict_check', { action: 'batch', path: 'a.json' }],
      ['strict_gate_status', { action: 'targets', path: 'core/x.ts' }],
    ],
  })
  assert.equal(JSON.parse(agent.after(0)).verdict, 'rejected')
  const status = JSON.parse(agent.after(1))
  assert.equal(status.summary, 'core/x.ts is protected by `core`.')
  assert.deepEqual(
    status.gates.slice(0, 3).map((gate) => gate.gate),
    ['repeated failure', 'critical paths', 'post-write syntax'],
  )
  assert.equal(agent.reviews.length, 0)
})

inDsh("messages follow the person's language", async (run) => {
  const agent = await run({
    task: '请整理项目文件',
    steps: [write('a.py', '('), write('b.txt')],
    review: (request) => verdict(actionOf(request).includes('b.txt') ? 'deny' : 'allow'),
  })
  assert.match(agent.notices(0)[0], /语法错误/)
  assert.match(agent.after(1), /\[strict-guard\] 已拒绝/)
})
