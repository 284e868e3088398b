// Folders and files for one test. `npm test` makes GUARD_TEST_DIR, and removes it afterwards.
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

export const readIfThere = (...path) => (existsSync(join(...path)) ? readFileSync(join(...path), 'utf8') : undefined)
export const jsonLines = (text = '') =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line))
export const auditLog = (home) => jsonLines(readIfThere(home, 'rule-guard', 'rule-guard.log'))

/** Runs the `dsh-strict-guard` command. */
export function cli(args, { home = folder(), env, ...options } = {}) {
  const all = { ...process.env, DSH_HOME: home, ...env }
  return spawnSync(process.execPath, [join(staged, 'host/cli.js'), ...args], { encoding: 'utf8', env: all, ...options })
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
