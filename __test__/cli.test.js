// The `dsh-strict-guard` command.
import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { bash, TRUE_SPEC, write } from './support/calls.js'
import { mount } from './support/guard.js'
import { onlyOn, windows } from './support/platform.js'
import { cli, folder, isAlive, jsonLines, readIfThere, staged, until, withProfile } from './support/scratch.js'

const RULES = { '.dsh/guard.yml': readFileSync(join(staged, 'examples/guard.yml'), 'utf8') }
const asLines = (values) => values.map((value) => JSON.stringify(value)).join('\r\n')

test('help exits 0, and a mistake exits 2', () => {
  for (const name of ['explain', 'check', 'doctor', 'log', 'eval', 'changes', 'undo', 'trust'])
    assert.match(cli([name, '--help']).stdout, /--json/)
  assert.deepEqual(
    [['--help'], ['nonsense'], ['explain'], ['log', '--since', 'soon']].map((args) => cli(args).status),
    [0, 2, 2, 2],
  )
})

test('init exits 2 in a project that has its rules', () => {
  assert.equal(cli(['init'], { cwd: folder(RULES) }).status, 2)
})

test('explain shows effects, gates and the rule that applies, without colour, and runs nothing', () => {
  const cwd = folder({ ...RULES, 'src/core/x.ts': 'a' })
  const { stdout } = cli(['explain', '--shell', 'bash', 'ls && sed -i s/a/b/ src/core/x.ts > dist/log'], { cwd })
  assert.match(stdout, /writes +dist\/log, src\/core\/x\.ts/)
  assert.match(stdout, /hard rules +deny: .*`deny: write dist\/\*\*`/)
  assert.match(stdout, /critical paths +src\/core\/x\.ts .*no spec/)
  assert.match(stdout, /writes: sed -i s\/a\/b\/ src\/core\/x\.ts/)
  assert.ok(!stdout.includes('\x1b'))
  assert.deepEqual([readdirSync(cwd).sort(), readFileSync(join(cwd, 'src/core/x.ts'), 'utf8')], [['.dsh', 'src'], 'a'])
})

test('explain says that a call under an `ask` rule goes to the person, and to no model', () => {
  const cwd = folder(RULES)
  assert.match(cli(['explain', 'git push'], { cwd }).stdout, /hard rules +ask: [\s\S]*goal review +you are asked/)
  const decisions = ['git push', 'ls', 'make', 'echo 1 > dist/a'].map(
    (command) => JSON.parse(cli(['explain', '--json', command], { cwd }).stdout).decision,
  )
  assert.deepEqual(decisions, ['ask', 'allow', 'review', 'deny'])
})

test('explain --json answers each line, in a workspace that need not exist', () => {
  const call = (command, result) => ({ tool: 'bash', arguments: { command }, result })
  const input = `\uFEFF${asLines([call('ls'), call('cd a && rm b'), call('grep a b', { output: '', exitCode: 1 }), call('cat a', { output: 'cat: a: No such file or directory', exitCode: 1 })])}\n\n{\n`
  const { stdout, status } = cli(['explain', '--json', '--workspace', '/no/such/folder'], { input })
  const lines = jsonLines(stdout)
  assert.deepEqual(
    lines.map(({ review, writes }) => [review, writes]),
    [
      [false, []],
      [true, ['a/b']],
      [false, []],
      [false, []],
      [true, []],
    ],
  )
  assert.deepEqual(
    [lines[0].signature, lines[2].signature, typeof lines[3].signature, status],
    [undefined, null, 'string', 2],
  )
})

test('check gives a verdict for each file', () => {
  const files = { 'a.py': 'a = 1', 'b.ts': 'let a: = 1', 'c.md': '' }
  const cwd = folder(files)
  const { stdout, status } = cli(['check', '--json', ...Object.keys(files), 'gone.py'], { cwd })
  assert.deepEqual(
    jsonLines(stdout).map(({ verdict, diagnostics }) => [verdict, diagnostics.length]),
    [
      ['ok', 0],
      ['error', 1],
      ['not-checked', 0],
      ['error', 1],
    ],
  )
  assert.deepEqual([status, cli(['check', 'a.py', 'c.md'], { cwd }).status], [1, 0])
  assert.match(cli(['check', 'b.ts'], { cwd }).stdout, /^b\.ts:1:8: /)
})

test('check looks through a folder, and exits 2 for a spec that no Lean can judge', () => {
  const cwd = folder({ 'src/a.py': '(', 'src/b.md': '', 'src/node_modules/c.js': '(', 'x.spec.lean': TRUE_SPEC })
  const { stdout, status } = cli(['check', '--json', 'src'], { cwd })
  assert.deepEqual([jsonLines(stdout).map(({ path }) => path), status], [['src/a.py'], 1])
  assert.equal(cli(['check', 'x.spec.lean'], { cwd, env: { PATH: '', HOME: cwd, ELAN_HOME: cwd } }).status, 2)
})

test('doctor warns of a run rule that can match nothing', () => {
  const cwd = folder({ '.dsh/guard.yml': 'rules: [{deny: run, match: [git push, gti push]}]' })
  const warned = jsonLines(cli(['doctor', '--json'], { cwd }).stdout).filter(({ message }) =>
    /no program/.test(message),
  )
  assert.deepEqual(
    warned.map(({ level, message }) => [level, message.includes('gti push')]),
    [['warning', true]],
  )
})

test(
  'Ctrl-C ends the command, and the checker that it started',
  onlyOn(['linux', 'darwin'], 'Windows has no signal to send'),
  async () => {
    const checkers = { '*.slow': ['sh', '-c', 'echo $$ > pid; exec sleep 600'] }
    const home = withProfile({ postWriteCheckers: checkers })
    const cwd = folder({ 'a.slow': '' })
    const env = { ...process.env, DSH_HOME: home }
    const child = execFile(process.execPath, [join(staged, 'host/cli.js'), 'check', 'a.slow'], { cwd, env })
    const pid = await until(() => readIfThere(cwd, 'pid'))
    child.kill('SIGINT')
    assert.deepEqual(await once(child, 'exit'), [null, 'SIGINT'])
    await until(() => !isAlive(pid))
  },
)

test('without pwsh, a suspected PowerShell error is not checked', () => {
  const { stdout } = cli(['check', '--json', 'a.ps1'], { cwd: folder({ 'a.ps1': 'if ($a {' }), env: { PATH: '' } })
  assert.equal(JSON.parse(stdout).verdict, 'not-checked')
})

test('doctor gives each finding with its fix', () => {
  const home = folder({
    'profiles/web/package.json': JSON.stringify({ dependencies: { 'dsh-strict-guard': '*', 'dsh-rule-guard': '*' } }),
    'profiles/web/cordis.patch.yml':
      '- id: rule-guard\n  name: dsh-rule-guard\n- id: tools\n  config: { mode: !!js process.env.MODE }\n- id: policy-strict-gate\n  config: { criticalPaths: [lib, srcc] }\n',
  })
  const { stdout, status } = cli(['doctor', '--json'], {
    home,
    cwd: folder({ 'lib/a.ts': '', '.dsh/guard.yml': 'rule: []' }),
  })
  const findings = jsonLines(stdout)
  for (const expected of [
    /dsh-rule-guard is still installed/,
    /ignores the override of rule-guard/,
    /`srcc` matches no file/,
    /without a spec.*lib\/a\.ts/,
    /guard\.yml is malformed/,
  ]) {
    assert.ok(
      findings.some(({ message, fix }) => expected.test(message) && fix),
      `${expected}\n${stdout}`,
    )
  }
  assert.deepEqual(
    ['binary', 'dsh', 'Lean', 'PowerShell'].filter((name) => !findings.some(({ check }) => check === name)),
    windows ? [] : ['PowerShell'],
  )
  const plain = cli(['doctor'], { cwd: folder({ 'app.py': '' }) })
  assert.deepEqual([status, plain.status], [1, 0])
  assert.doesNotMatch(plain.stdout, /Lean/)
})

test("log filters and sums up, the old plugin's lines too", async (t) => {
  const old = [
    {
      ts: '2025-01-01T00:00:00.000Z',
      event: 'hard-deny',
      tool: 'write',
      session: 'old',
      paths: ['C:\\ws\\a.txt'],
      digest: 'a.txt',
    },
  ]
  const agent = mount(t, { files: RULES, home: folder({ 'rule-guard/rule-guard.log': `${asLines(old)}\ntorn\n` }) })
  for (const call of [write('dist/a'), write('src/b'), bash('ls')]) await agent.call(call)
  agent.guard.close()
  const events = (...args) =>
    jsonLines(cli(['log', '--json', ...args], { home: agent.home }).stdout).map((entry) => entry.event)
  assert.deepEqual(events('--event', 'deny'), ['hard-deny', 'deny'])
  assert.deepEqual(events('--session', 'one'), ['deny', 'allow', 'skip'])
  assert.deepEqual(events('--path', 'src/**'), ['allow'])
  assert.deepEqual(events('--until', '2025-06-01'), ['hard-deny'])
  assert.deepEqual(events('--since', '1h', '--event', 'deny,skip'), ['deny', 'skip'])
  const stats = JSON.parse(cli(['log', '--stats', '--json'], { home: agent.home }).stdout)
  assert.deepEqual([stats.entries, stats.reviews, stats.events.deny], [6, 1, 1])
  assert.match(cli(['log'], { home: agent.home }).stdout, /deny +\S+ write dist\/a\n.*Generated/)
})

test(
  'escapes and marks that reorder text do not reach the terminal',
  onlyOn(['linux', 'darwin'], 'No name on Windows holds an escape'),
  async (t) => {
    const agent = mount(t)
    const name = 'a\u001b[2J\u202eb.py'
    await agent.call(write(name, 'x = (\n'))
    for (const args of [['changes'], ['changes', '--json'], ['check', name], ['status'], ['log']]) {
      const { stdout } = cli(args, agent)
      assert.match(stdout, /a\\+u\{?0*1b\}?\[2J\\u202eb\.py/)
    }
  },
)
