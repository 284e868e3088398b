// A copy of what would be published, with a fresh addon, and the dsh homes that have added it.
// Tests and benchmarks use the copy, so they leave the checkout's own binary alone.
import { execFile } from 'node:child_process'
import { cpSync, existsSync, mkdtempSync, realpathSync, renameSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { build } from '../../host/binary/build.js'
import { binaryName, packageDir } from '../../host/binary/names.js'
import { addPlugin, copyPlugin } from './dsh.js'
import { behindLaterHost } from './later-host/package.js'
import { addTestRunners, aptInstall, conda, host, need, onPath, pathWith, run, SIMULATED, windows } from './tools.js'

function packages() {
  if (!existsSync(join(packageDir, 'node_modules/typescript')))
    run('npm', ['ci', '--no-audit', '--no-fund'], { cwd: packageDir })
}

async function chromium() {
  const installed = () =>
    process.env.CHROMIUM ?? ['chromium', 'chromium-browser', 'google-chrome'].map(onPath).find(Boolean)
  if (!installed()) aptInstall(['chromium'])
  if (!installed()) run(process.execPath, ['node_modules/playwright-core/cli.js', 'install', 'chromium'])
  process.env.CHROMIUM = installed() ?? (await import('playwright-core')).chromium.executablePath()
}

/** @param {string} program @param {string} spec */
function putOnPath(program, spec) {
  process.env.PATH = pathWith(need(program, spec))
}

/** What a test or a benchmark can need, each with how it is got.
 * @type {Record<string, () => unknown>} */
const NEEDS = {
  dsh: () => host('0.2'),
  'dsh-0.1': () => host('0.1'),
  packages,
  chromium,
  lean: () => putOnPath('lean', 'lean4=4.33.0'),
  pwsh: () => putOnPath('pwsh', 'powershell'),
  actionlint: () => putOnPath('actionlint', 'actionlint'),
  runners: addTestRunners,
  // dsh's only sandbox on Linux. On the other systems it brings its own.
  bwrap: () => process.platform === 'linux' && putOnPath('bwrap', 'bubblewrap'),
  nodes: () => [20, 22, 24].map((major) => conda(`nodejs=${major}`)),
}

/** @param {string} copy */
export async function copyPublishedFiles(copy) {
  const options = { cwd: packageDir, shell: windows }
  const { stdout } = await promisify(execFile)('npm', ['pack', '--dry-run', '--json'], options)
  const [{ files }] = JSON.parse(stdout)
  for (const { path } of files) if (!path.endsWith('.node')) cpSync(join(packageDir, path), join(copy, path))
}

/** The home in which that dsh has added the staged copy. It is set up when it is first asked for.
 * @param {string} scratch The folder that `stage` made. @param {string} line */
async function homeWithPlugin(scratch, line) {
  const finished = join(scratch, `home-${line}`)
  if (existsSync(finished)) return finished
  const [home, copy] = [mkdtempSync(`${finished}-`), join(scratch, 'package')]
  const spec = line === SIMULATED ? behindLaterHost(copy, `${home}-package`) : copy
  await addPlugin(host(line), spec, { home })
  try {
    renameSync(home, finished)
  } catch (error) {
    // Another test file may have set the same home up meanwhile.
    if (!existsSync(finished)) throw error
  }
  return finished
}

/** Makes `home` one in which that dsh has the staged copy.
 * @param {string} scratch @param {string} line @param {string} home */
export async function fillHome(scratch, line, home) {
  if (!windows) return cpSync(await homeWithPlugin(scratch, line), home, { recursive: true, verbatimSymlinks: true })
  // `dsh plugin add` leaves a junction. Copying one takes a privilege on Windows, and Wine cannot make one.
  const copy = join(scratch, 'package')
  copyPlugin(line === SIMULATED ? behindLaterHost(copy, `${home}-package`) : copy, home)
}

/** Gives the copy. Names the folder that holds it in GUARD_TEST_DIR, and removes that at exit.
 * @param {string[]} cargoFlags @param {string[]} needs */
export async function stage(cargoFlags, needs) {
  const unknown = needs.find((name) => !(name in NEEDS))
  if (unknown) throw new Error(`There is no way to get ${unknown}`)
  for (const [name, get] of Object.entries(NEEDS)) if (needs.includes(name)) await get()
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'strict-guard-test-')))
  process.on('exit', () => rmSync(scratch, { recursive: true, force: true }))
  process.env.GUARD_TEST_DIR = scratch
  // dsh starts over a hundred times. A benchmark must meet it as a user does.
  if (cargoFlags.length === 0) process.env.NODE_COMPILE_CACHE = join(scratch, 'compiled')
  const copy = join(scratch, 'package')
  const addToDsh = async () => {
    await copyPublishedFiles(copy)
    // Nearly every file that needs dsh needs this home, so it is set up once, while cargo works.
    if (needs.includes('dsh') && !windows) await homeWithPlugin(scratch, '0.2')
  }
  await Promise.all([addToDsh(), build(join(copy, binaryName), cargoFlags)])
  return copy
}
