// `npm test [-- NAME…]`: the Rust tests, then `__test__` against both real hosts. A NAME picks test files.
import { execFileSync, spawnSync } from 'node:child_process'
import { cpSync, existsSync, mkdtempSync, readdirSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { build } from '../host/binary/build.js'
import { binaryName, packageDir } from '../host/binary/names.js'
import { addPlugin } from './harness/dsh.js'
import { conda, host, need, onPath, pathWith, run } from './harness/tools.js'

process.chdir(packageDir)
const names = process.argv.slice(2)
if (!existsSync('node_modules/playwright-core')) run('npm', ['ci', '--no-audit', '--no-fund'])

async function chromium() {
  const installed = () =>
    process.env.CHROMIUM ?? ['chromium', 'chromium-browser', 'google-chrome'].map(onPath).find(Boolean)
  if (!installed() && process.getuid?.() === 0 && onPath('apt-get')) {
    run('apt-get', ['update', '-qq'])
    run('apt-get', ['install', '-qq', '--yes', '--no-install-recommends', 'chromium'], {
      stdio: ['ignore', 'ignore', 2],
    })
  }
  if (!installed()) run(process.execPath, ['node_modules/playwright-core/cli.js', 'install', 'chromium'])
  return installed() ?? (await import('playwright-core')).chromium.executablePath()
}

process.env.CHROMIUM = await chromium()
process.env.PATH = pathWith(need('lean', 'lean4=4.33.0'), need('pwsh', 'powershell'), need('actionlint', 'actionlint'))
for (const major of [20, 22, 24]) conda(`nodejs=${major}`)
if (names.length === 0) run('cargo', ['test', '--locked', '--quiet'], { stdio: 'inherit' })

// The tests get a copy of what would be published, with a debug addon, so that a release build here is left alone.
const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'strict-guard-test-')))
try {
  const [{ files }] = JSON.parse(execFileSync('npm', ['pack', '--dry-run', '--json'], { encoding: 'utf8' }))
  for (const { path } of files) cpSync(path, join(scratch, 'package', path))
  await build(join(scratch, 'package', binaryName), [])
  for (const line of ['0.2', '0.1'])
    await addPlugin(host(line), join(scratch, 'package'), { home: join(scratch, `home-${line}`) })

  const chosen = readdirSync('__test__').filter(
    (file) => file.endsWith('.test.js') && (!names.length || names.some((name) => file.includes(name))),
  )
  if (chosen.length === 0) throw new Error(`No test file matches ${names.join(', ')}`)
  const args = [
    '--test',
    '--test-reporter=spec',
    '--test-concurrency=2',
    ...chosen.map((file) => join('__test__', file)),
  ]
  const env = { ...process.env, GUARD_TEST_DIR: scratch, LC_ALL: 'C.UTF-8' }
  process.exitCode = spawnSync(process.execPath, args, { stdio: 'inherit', env }).status ?? 1
} finally {
  rmSync(scratch, { recursive: true, force: true })
}
