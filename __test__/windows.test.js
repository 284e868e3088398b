// In the Windows dsh, with PowerShell and git: what only Windows has. Each project's folder has a space and Chinese
// in its name, and git gives its text files CRLF.
// Needs: dsh.
import assert from 'node:assert/strict'
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { writeFiles } from '../scripts/harness/dsh.js'
import { verdict } from '../scripts/harness/model.js'
import { actionOf, inDsh, taskAndThen } from './support/agent.js'
import { edit, read, write } from './support/calls.js'
import { onlyOn, shell as pwsh } from './support/platform.js'
import { assertSucceeds, changesOf, cli, folder, treeOutsideGit } from './support/scratch.js'
import { madeUp, revealed, sentBy } from './support/secrets.js'

const inWindowsDsh = (name, body) => inDsh(name, body, onlyOn(['win32'], '`npm run test:windows` runs it'))

const git = (cwd, ...args) => execFileSync('git', args, { cwd, encoding: 'utf8', stdio: 'pipe' })

/** A repository as a clone leaves it on Windows. */
function project(files) {
  const cwd = join(folder(), '我的 项目')
  writeFiles(cwd, files)
  git(cwd, 'init', '-q')
  for (const [key, value] of Object.entries({ 'core.autocrlf': 'true', 'user.name': 'a', 'user.email': 'a@b' }))
    git(cwd, 'config', key, value)
  git(cwd, 'add', '.')
  git(cwd, 'commit', '-qm', 'Start')
  for (const name of git(cwd, 'ls-files', '-z').split('\0').filter(Boolean)) rmSync(join(cwd, name))
  git(cwd, 'checkout', '.')
  return cwd
}

const namesIn = (cwd) => readdirSync(cwd).filter((name) => name !== '.git')

inWindowsDsh('hard rules and critical paths hold, however a path or a command is spelled', async (run) => {
  const rules = `criticalPaths: [src/core/**]
rules:
  - {deny: write, match: dist/**}
  - {deny: read, match: 客户/**}
  - {deny: run, match: [rm -rf, node scripts/wipe.js, ./deploy.ps1]}\n`
  const names = ['dist/a.js', '客户/名单.csv', 'src/core/x.ts', 'scripts/wipe.js', 'deploy.ps1', 'gen.ps1', 'old/a.js']
  const cwd = project({ '.dsh/guard.yml': rules, ...Object.fromEntries(names.map((name) => [name, '1\n'])) })
  const refused = [
    [write(join(cwd, 'DIST\\b.js')), /deny: write dist/],
    [pwsh(`Set-Content '${cwd}\\dist\\a.js' 2`), /deny: write dist/],
    [pwsh('./gen.ps1 > dist\\a.js'), /deny: write dist/],
    [pwsh('robocopy old dist /MIR'), /deny: write dist/],
    [pwsh('Get-Content .\\客户\\名单.csv'), /deny: read/],
    [pwsh('Remove-Item -Recurse -Force old'), /deny: run rm -rf/],
    [pwsh('node .\\scripts\\wipe.js'), /deny: run node scripts/],
    [pwsh('./deploy.ps1'), /deny: run .*deploy/],
    [pwsh('Remove-Item SRC\\Core\\X.ts'), /critical path/],
  ]
  const before = treeOutsideGit(cwd)
  const agent = await run({ cwd, steps: refused.map(([call]) => call) })
  for (const [n, [, reason]] of refused.entries()) assert.match(agent.after(n), reason)
  assert.deepEqual([treeOutsideGit(cwd), agent.reviews.length], [before, 0])
})

inWindowsDsh('goal review, the syntax check and the notice of a repeated failure act on PowerShell', async (run) => {
  const agent = await run({
    cwd: project({ 'a.py': 'a = 1\n' }),
    steps: [
      pwsh('Get-Content a.py | Select-Object -First 1'),
      pwsh('Set-Content off.txt 1'),
      pwsh("Add-Content a.py 'b = ('"),
      write('脚本.ps1', 'if ($a {\n'),
      ...[1, 2, 3].map((n) => pwsh(`Get-Content missing-${n}.txt`)),
    ],
    review: (request) => verdict(actionOf(request).includes('off.txt') ? 'deny' : 'allow'),
  })
  assert.match(agent.after(0), /a = 1/)
  assert.match(agent.after(1), /RULE_GUARD_OFF_GOAL/)
  assert.deepEqual([agent.file('off.txt'), agent.reviews.length], [undefined, 3])
  assert.match(agent.notices(2)[0], /\na\.py:2:5: /)
  assert.match(agent.notices(3)[0], /\n脚本\.ps1:1:/)
  assert.match(agent.notices(6)[0], /3 times with one cause/)
  assert.match(agent.notices(7)[0], /Before you finish.*a\.py:2:5/s)
})

inWindowsDsh('a secret in a file with CRLF reaches no model', async (run) => {
  const key = madeUp('pay-{a26}')
  const cwd = project({ '.gitignore': '.env\n', 'show.ps1': 'Get-Content .env\n' })
  writeFiles(cwd, { '.env': `API_KEY=${key}\r\nPORT=3000\r\n` })
  const agent = await run({ cwd, steps: [read('.ENV'), pwsh('type .env'), pwsh('.\\show.ps1')] })
  for (const n of [0, 1, 2]) assert.match(agent.after(n), /API_KEY=\[masked secret: API_KEY\]/)
  assert.deepEqual(revealed(sentBy(agent), [key]), [])
})

inWindowsDsh('a turn is reported, and then rewound and redone byte for byte', async (run) => {
  const dropped = "test('tax', () => assert.equal(cart.tax, 1))"
  const cwd = project({
    'package.json': '{ "scripts": { "test": "node --test" } }\n',
    'cart.js': 'exports.total = 1\nexports.tax = 1\n',
    'cart.test.js': `const [assert, test, cart] = ['node:assert', 'node:test', './cart'].map(require)
test('total', () => assert.equal(cart.total, 1))\n${dropped}\n`,
    '文档/说明 一.md': '# 说明\n\n正文\n',
  })
  const before = treeOutsideGit(cwd)
  const agent = await run({
    cwd,
    steps: [
      pwsh("(Get-Content cart.js) -replace 'tax = 1', 'tax = 2' | Set-Content cart.js"),
      read('cart.test.js'),
      edit('cart.test.js', dropped, ''),
      pwsh('Remove-Item -Recurse 文档; Set-Content 新.txt 新'),
      pwsh('npm test'),
    ],
    scenario: taskAndThen('/guard'),
  })
  assert.match(agent.result[0], /Turn 1: 4 files changed · 1 test passed · 1 test removed/)
  assert.equal(agent.file('cart.js'), 'exports.total = 1\r\nexports.tax = 2\r\n')
  const after = treeOutsideGit(cwd)
  assertSucceeds(['rewind'], agent)
  assert.deepEqual([treeOutsideGit(cwd), git(cwd, 'status', '--porcelain')], [before, ''])
  assertSucceeds(['redo'], agent)
  assert.deepEqual(treeOutsideGit(cwd), after)
})

inWindowsDsh('a file and a folder that changed only their case get the old names back', async (run) => {
  const cwd = project({ 'button.js': 'let a\n', 'lib/m.js': 'let m\n', 'Both.txt': 'old\n' })
  const before = treeOutsideGit(cwd)
  const agent = await run({
    cwd,
    steps: [
      pwsh('git mv button.js t; git mv t Button.js'),
      pwsh('Rename-Item lib t; Rename-Item t Lib'),
      pwsh('Remove-Item Both.txt; Set-Content both.txt new'),
    ],
  })
  assert.deepEqual(namesIn(cwd).sort(), ['Button.js', 'Lib', 'both.txt'])
  const after = treeOutsideGit(cwd)
  assertSucceeds(['rewind'], agent)
  assert.deepEqual(treeOutsideGit(cwd), before)
  assertSucceeds(['redo'], agent)
  assert.deepEqual(treeOutsideGit(cwd), after)
})

inWindowsDsh('the agent takes back its rename of case, and the person names a file in any case', async (run) => {
  const cwd = project({ 'button.js': 'let a\n', 'Lib/m.js': 'let m\n' })
  const before = treeOutsideGit(cwd)
  await run({
    cwd,
    steps: [pwsh('git mv button.js t; git mv t Button.js'), ['strict_undo', {}], pwsh("Add-Content lib\\m.js 'let n'")],
    scenario: taskAndThen('/guard undo lib\\M.js'),
  })
  assert.deepEqual(treeOutsideGit(cwd), before)
})

/** Opens a file as Excel does, so that others may only read it. Gives the function that closes it. */
async function hold(t, cwd, name) {
  const script = `$file = [IO.File]::Open('${name}', 'Open', 'Read', 'Read'); 'held'; [Console]::In.ReadLine()`
  const holder = spawn('pwsh', ['-NoProfile', '-Command', script], { cwd })
  t.after(() => holder.kill())
  assert.match(`${await once(holder.stdout, 'data')}`, /^held/)
  return () => once(holder.stdin.end() && holder, 'close')
}

inWindowsDsh(
  'a file that a program holds is named beforehand, and the same rewind finishes later',
  async (run, _, t) => {
    const cwd = project({ 'a.txt': 'old\n', 'sheet.csv': 'old\n' })
    const before = treeOutsideGit(cwd)
    const agent = await run({ cwd, steps: [pwsh('Set-Content a.txt, sheet.csv new')] })
    const close = await hold(t, cwd, 'sheet.csv')
    for (const args of [['rewind', '--dry-run'], ['rewind']])
      assert.match(cli(args, agent).stdout, /sheet\.csv: .*in use.*close it/is)
    assert.equal(agent.file('sheet.csv'), 'new\r\n')
    await close()
    assertSucceeds(['rewind'], agent)
    assert.deepEqual(treeOutsideGit(cwd), before)
  },
)

inWindowsDsh('a .ps1, a .cmd and npm each run as a check, and what they print is readable', async (run) => {
  const fails = "if (require('fs').readFileSync('npm/a', 'utf8').includes('bad')) throw '有错 npm'\n"
  const cwd = project({
    'check.ps1': "if (Select-String bad ps1/a) { '有错 ps1'; exit 3 }\n",
    'tools/check.cmd': '@set /p line=<cmd\\a\n@if "%line%"=="bad" (echo wrong cmd& exit /b 4)\n@exit /b 0\n',
    'package.json': '{ "scripts": { "test": "node check.js" } }\n',
    'check.js': fails,
    ...Object.fromEntries(['ps1', 'cmd', 'npm'].map((kind) => [`${kind}/a`, 'good\n'])),
  })
  const agent = await run({
    cwd,
    gate: { criticalChecks: { ps1: ['.\\check.ps1'], cmd: 'tools\\check.cmd', npm: ['npm', 'test'] } },
    steps: ['ps1', 'cmd', 'npm'].flatMap((kind) =>
      ['bad', 'good'].map((word) => pwsh(`Set-Content ${kind}\\a ${word}`)),
    ),
  })
  assert.match(agent.notices(0)[0], /Exit code 3:\s+有错 ps1/)
  assert.match(agent.notices(2)[0], /Exit code 4:\s+wrong cmd/)
  assert.match(agent.notices(4)[0], /Exit code 1:.*有错 npm/s)
  assert.deepEqual(
    [1, 3, 5].flatMap((n) => agent.notices(n)),
    [],
  )
  assertSucceeds(['status'], agent)
})

inWindowsDsh("a new folder at the drive's root is outside the workspace", async (run, _, t) => {
  const cwd = project({ 'a.txt': 'a\n' })
  const made = `${cwd.slice(0, 3)}strict-guard-${crypto.randomUUID()}`
  t.after(() => rmSync(made, { recursive: true, force: true }))
  const refused = await run({ cwd, guard: { enforceRoots: true }, steps: [write(`${made}\\a.txt`)] })
  assert.match(refused.after(0), /RULE_GUARD_OUTSIDE_ROOTS/)
  const agent = await run({ cwd, steps: [write(`${made}\\a.txt`)] })
  assert.deepEqual(
    changesOf(agent).map(({ path }) => path),
    [`${made.replace('\\', '/')}/a.txt`],
  )
})
