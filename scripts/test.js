// `npm test [-- NAME…]`: the Rust tests, then `__test__` against both real hosts. A NAME picks test files.
import { spawnSync } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { packageDir } from '../host/binary/names.js'
import { stage } from './harness/stage.js'
import { conda, need, onPath, pathWith, run } from './harness/tools.js'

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

process.chdir(packageDir)
const names = process.argv.slice(2)
const all = readdirSync('__test__').filter((file) => file.endsWith('.test.js'))
const chosen = all.filter((file) => names.length === 0 || names.some((name) => file.includes(name)))
if (chosen.length === 0) throw new Error(`No test file matches ${names.join(', ')}`)

await stage([])
for (const major of [20, 22, 24]) conda(`nodejs=${major}`)
const env = {
  ...process.env,
  CHROMIUM: await chromium(),
  PATH: pathWith(need('actionlint', 'actionlint')),
  LC_ALL: 'C',
}
/** @param {string} program @param {string[]} args */
const passes = (program, args) => spawnSync(program, args, { stdio: 'inherit', env }).status === 0
const rust = names.length > 0 || passes('cargo', ['test', '--locked', '--quiet'])
const files = chosen.map((file) => join('__test__', file))
const node = passes(process.execPath, ['--test', '--test-reporter=spec', '--test-concurrency=2', ...files])
process.exitCode = rust && node ? 0 : 1
