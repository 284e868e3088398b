// Folders and files for one test, and the commands that it runs in them.
// `npm test` makes GUARD_TEST_DIR, and removes it afterwards.
import assert from 'node:assert/strict'
import { execFileSync, spawnSync } from 'node:child_process'
import { existsSync, lstatSync, mkdtempSync, readdirSync, readFileSync, readlinkSync } from 'node:fs'
import { join } from 'node:path'
import { writeFiles } from '../../scripts/harness/dsh.js'
import { slashed, windows } from './platform.js'

export const testDir = process.env.GUARD_TEST_DIR
if (!testDir) throw new Error('Run this file with `npm test -- NAME`, which prepares the package and the hosts.')

/** What would be published, with a debug addon. */
export const staged = join(testDir, 'package')

export function folder(files = {}) {
  const made = mkdtempSync(join(testDir, 'dir-'))
  writeFiles(made, files)
  return made
}

/** A dsh home in which the command finds this config of the gate's row. */
export const withProfile = (config) =>
  folder({
    'profiles/one/package.json': '{"dependencies": {"dsh-strict-guard": "*"}}',
    'profiles/one/cordis.patch.yml': JSON.stringify([{ id: 'policy-strict-gate', config }]),
  })

export const readIfThere = (...path) => (existsSync(join(...path)) ? readFileSync(join(...path), 'utf8') : undefined)
export const jsonLines = (text = '') =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line))
export const auditLog = (home) => jsonLines(readIfThere(home, 'rule-guard', 'rule-guard.log'))

/** Runs the `dsh-strict-guard` command. An agent can stand for the options, since it has a `home` and a `cwd`. */
export function cli(args, { home = folder(), env, ...options } = {}) {
  const all = { ...process.env, DSH_HOME: home, ...env }
  return spawnSync(process.execPath, [join(staged, 'host/cli.js'), ...args], { encoding: 'utf8', env: all, ...options })
}

export const statusOf = (options) => JSON.parse(cli(['status', '--json'], options).stdout)
export const changesOf = (options) => jsonLines(cli(['changes', '--json'], options).stdout)

export function assertSucceeds(args, options) {
  const { status, stdout, stderr } = cli(args, options)
  assert.equal(status, 0, stdout + stderr)
}

/** Waits for something that another process does. */
export async function until(condition) {
  for (let tries = 0; tries < 1200; tries++) {
    const value = await condition()
    if (value) return value
    await new Promise((resolve) => setTimeout(resolve, 50))
  }
  throw new Error(`never happened: ${condition}`)
}

export function isAlive(pid) {
  if (windows) return spawnSync('tasklist', ['/fo', 'csv'], { encoding: 'utf8' }).stdout.includes(`"${Number(pid)}"`)
  const { stdout } = spawnSync('ps', ['-o', 'stat=', '-p', String(pid).trim()], { encoding: 'utf8' })
  return stdout.trim() !== '' && !stdout.includes('Z')
}

/** Runs a command as the person would. */
export function sh(cwd, command) {
  const identity = ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'test'],
    [`GIT_${role}_EMAIL`, 'test@example.com'],
  ])
  const env = { ...process.env, ...Object.fromEntries(identity) }
  return execFileSync('bash', ['--norc', '-c', command], { cwd, env, encoding: 'utf8' })
}

/** All that stands under `root`, with each path's mode and its bytes or where it leads. */
export function treeOf(root) {
  const describe = (name) => {
    const [file, stat] = [join(root, name), lstatSync(join(root, name))]
    const content = stat.isSymbolicLink() ? readlinkSync(file) : stat.isFile() ? readFileSync(file, 'latin1') : ''
    return [slashed(name), `${stat.mode.toString(8)} ${content}`]
  }
  return Object.fromEntries(readdirSync(root, { recursive: true }).map(describe))
}

/** The same without `.git`, as entries. The names are spelled as the disk stores them. */
export const treeOutsideGit = (root) => Object.entries(treeOf(root)).filter(([name]) => !/^\.git($|\/)/.test(name))
