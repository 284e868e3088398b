// Gets the programs that the demo, the tests and the benchmarks need, into a cache outside the checkout.
import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { delimiter, dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const cacheDir = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'dsh-strict-guard')
export const windows = process.platform === 'win32'
export const python = windows ? 'python' : 'python3'

/** Runs a program with its output on stderr. @param {string} program @param {string[]} args
 * @param {import('node:child_process').ExecFileSyncOptions} [options] */
export function run(program, args, options) {
  execFileSync(program, args, { stdio: ['ignore', 2, 2], shell: windows && /^p?npm$/.test(program), ...options })
}

/** What a program prints. @param {string} program @param {string[]} args */
export const outputOf = (program, args) => execFileSync(program, args, { encoding: 'utf8' }).trim()

/** @param {string} program */
export function onPath(program) {
  const folders = (process.env.PATH ?? '').split(delimiter)
  return folders.map((folder) => join(folder, windows ? `${program}.exe` : program)).find(existsSync)
}

/** Installs Debian's packages, if this is root on a system with apt. Says whether it did. @param {string[]} names */
export function aptInstall(names) {
  if (process.getuid?.() !== 0 || !onPath('apt-get')) return false
  run('apt-get', ['update', '-qq'])
  run('apt-get', ['install', '-qq', '--yes', '--no-install-recommends', ...names], { stdio: ['ignore', 'ignore', 2] })
  return true
}

/** @param {string[]} folders */
export const pathWith = (...folders) => [...folders, process.env.PATH].join(delimiter)

/** A folder that `fill` has filled, now or in an earlier run. @param {string} name @param {(folder: string) => void} fill */
export function cached(name, fill) {
  const folder = join(cacheDir, name)
  if (!existsSync(join(folder, '.ready'))) {
    console.error(`Getting ${name} into ${cacheDir}`)
    rmSync(folder, { recursive: true, force: true })
    mkdirSync(folder, { recursive: true })
    fill(folder)
    writeFileSync(join(folder, '.ready'), '')
  }
  return folder
}

/** @param {string} name @param {string} requirement @param {string[]} more More flags for pip. */
function pip(name, requirement, ...more) {
  const flags = ['--quiet', '--disable-pip-version-check', ...more]
  const env = { ...process.env, PIP_ROOT_USER_ACTION: 'ignore' }
  return cached(name, (folder) =>
    run(python, ['-m', 'pip', 'install', ...flags, '--target', folder, requirement], { env }),
  )
}

/** The folder in which a conda-forge package is installed. With a platform, such as `win-64`, it is that
 * platform's package, without its dependencies. @param {string} spec @param {string[]} platform */
export function condaPrefix(spec, ...platform) {
  return cached([spec.replace('=', '-'), ...platform].join('-'), (folder) => {
    const env = {
      ...process.env,
      PYTHONPATH: pip('rattler', 'py-rattler~=0.30'),
      RATTLER_CACHE_DIR: join(cacheDir, 'conda'),
    }
    run(python, [fileURLToPath(new URL('conda.py', import.meta.url)), folder, spec, ...platform], { env })
  })
}

/** The `bin` folder of a conda-forge package, such as `nodejs=22`. @param {string} spec */
export const conda = (spec) => join(condaPrefix(spec), 'bin')

/** What PATH needs to hold `program`: its folder on PATH, or else a package from conda-forge.
 * @param {string} program @param {string} spec */
export function need(program, spec) {
  const found = onPath(program)
  if (found) return dirname(found)
  const prefix = condaPrefix(spec)
  // A package for Windows may keep its programs in any of these.
  return ['bin', 'Library/bin', 'Scripts', '.'].map((name) => join(prefix, name)).join(delimiter)
}

/** The folder of each npm package, such as `vue@3.5.13`, without its dependencies. @param {string[]} specs */
export function npmPackages(specs) {
  return specs.map((spec) => {
    const folder = cached(`npm-${spec.replace('/', '-')}`, (cwd) => {
      const tarball = execFileSync('npm', ['pack', '--silent', spec], { cwd, encoding: 'utf8' }).trim()
      mkdirSync(join(cwd, 'package'))
      run('tar', ['xzf', tarball, '-C', 'package', '--strip-components=1'], { cwd })
    })
    return join(folder, 'package')
  })
}

/** A `node_modules` that holds these npm packages, with their dependencies.
 * @param {string} name Its name in the cache. @param {string[]} specs */
export function npmInstall(name, ...specs) {
  const args = ['install', '--prefix', '.', '--no-audit', '--no-fund', ...specs]
  const folder = cached(name, (cwd) => run('npm', args, { cwd }))
  return join(folder, 'node_modules')
}

export const pnpm = () => join(npmInstall('pnpm-10', 'pnpm@10'), '.bin')

/** Puts pytest and jest where `python3 -m pytest` and `jest` find them. */
export function addTestRunners() {
  process.env.PATH = pathWith(join(npmInstall('jest-29', 'jest@29'), '.bin'))
  process.env.PYTHONPATH = [pip('pytest-8', 'pytest~=8.3'), process.env.PYTHONPATH].filter(Boolean).join(delimiter)
}

/** @typedef {{ dsh: string, folders: string[] }} Host A dsh, and the folders that it needs on PATH. */

/** The real dsh 0.2 behind `later-host/`, which behaves as dsh's upgrade guides say that later releases do. */
export const SIMULATED = '0.3-simulated'

const DSH = 'deepseek-harness-runtime-bin==0.2.1rc2'

/** The folder of the Windows dsh, on whichever system this runs. */
export const windowsDsh = () =>
  pip('dsh-0.2.1-rc.2-win-64', DSH, '--platform=win_amd64', '--only-binary=:all:', '--no-deps')

/** @param {string} line `0.2`, SIMULATED, or `0.1`, on which the guard refuses every call @returns {Host} */
export function host(line) {
  if (line === '0.1') return { dsh: join(outdatedDshModules(), '.bin', 'dsh'), folders: [conda('nodejs=22'), pnpm()] }
  const runtime = join(windows ? windowsDsh() : pip('dsh-0.2.1-rc.2', DSH), 'deepseek_harness_runtime', 'runtime')
  const [executable = ''] = readdirSync(runtime)
    .filter((name) => name.startsWith('deepseek-harness'))
    .sort((a, b) => a.length - b.length)
  return { dsh: join(runtime, executable), folders: [pnpm()] }
}

/** dsh 0.1 does not boot on the newer cordis releases that its own ranges admit. */
const CORDIS = {
  '': '4.0.1',
  '-plugin-group': '1.0.1',
  '-plugin-hmr': '1.0.16',
  '-plugin-include': '1.0.6',
  '-plugin-loader': '1.0.2',
  '-plugin-timer': '1.1.3',
}

/** The `node_modules` of an installed dsh 0.1. */
export function outdatedDshModules() {
  const folder = cached('dsh-0.1.0-rc.8', (folder) => {
    const overrides = Object.fromEntries(
      Object.entries(CORDIS).map(([suffix, version]) => [`@deepseek-ai/cordis${suffix}`, version]),
    )
    writeFileSync(
      join(folder, 'package.json'),
      JSON.stringify({ dependencies: { '@deepseek-ai/dsh': '0.1.0-rc.8' }, pnpm: { overrides } }),
    )
    const env = { ...process.env, PATH: pathWith(conda('nodejs=22'), pnpm()) }
    run('pnpm', ['install', '--loglevel=error'], { cwd: folder, env })
  })
  return join(folder, 'node_modules')
}
