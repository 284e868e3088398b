// Runs a Windows program under Wine, in a sandbox that ends with it.
// There, D: is a folder of the caller's, and Z: is Debian with the checkout and the cache at their usual paths.
import { spawnSync } from 'node:child_process'
import { mkdirSync, symlinkSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { packageDir } from '../../host/binary/names.js'
import { cacheDir, cached, run } from '../harness/tools.js'
import { debianRoot } from './debian.js'
import * as programs from './programs.js'

/** What Windows programs call a path in the checkout or the cache. @param {string} path */
export const onZ = (path) => `Z:${resolve(path).replaceAll('/', '\\')}`

/** Bubblewrap's arguments. @param {string} prefix The folder of Wine's registry and of C:. */
function sandbox(prefix) {
  const root = debianRoot()
  const env = { PATH: '/usr/bin', HOME: '/home/me', USER: 'me', LANG: 'C.UTF-8', WINEPREFIX: '/wine', WINEDEBUG: '-all' }
  return [
    // An ordinary user, since no file is read-only to root.
    ['--unshare-user', '--uid', '1000', '--gid', '1000', '--unshare-pid', '--die-with-parent', '--clearenv'],
    ['usr', 'etc'].map((name) => ['--ro-bind', join(root, name), `/${name}`]),
    ['bin', 'lib', 'lib64'].map((name) => ['--symlink', `usr/${name}`, `/${name}`]),
    ['/tmp', '/home/me', '/run/bash'].map((folder) => ['--dir', folder]),
    ['--proc', '/proc', '--dev', '/dev', '--ro-bind', '/sys', '/sys', '--bind', prefix, '/wine'],
    Object.entries(env).map(([name, value]) => ['--setenv', name, value]),
  ].flat(2)
}

const prefix = () =>
  cached('wine-10-prefix', (folder) => {
    // Without the override, Wine offers to download its own .NET and browser.
    run('bwrap', [...sandbox(folder), 'sh', '-c', 'WINEDLLOVERRIDES=mscoree,mshtml= wine wineboot -i && wineserver -w'])
    symlinkSync('/d', join(folder, 'dosdevices/d:'))
  })

/**
 * @param {string[]} command A Windows program and its arguments.
 * @param {{ drive: string, path: string[], env?: NodeJS.ProcessEnv, cwd?: string, stdout?: 'inherit' | 'pipe' }} setting
 *   `drive` is the folder that becomes D:, and `path` has the folders for PATH, besides Node's, as Windows calls them.
 */
export function underWine(command, { drive, path, env, cwd = packageDir, stdout = 'inherit' }) {
  mkdirSync(drive, { recursive: true })
  const all = { WINEPATH: [onZ(programs.node()), ...path].join(';'), WINEDLLOVERRIDES: 'mshtml=', ...env }
  const args = [
    sandbox(prefix()),
    [cacheDir, packageDir].map((folder) => ['--ro-bind', folder, folder]),
    ['--bind', drive, '/d', '--chdir', cwd],
    Object.entries(all).map(([name, value]) => ['--setenv', name, String(value)]),
    ['wine', 'node.exe', onZ(fileURLToPath(new URL('console.js', import.meta.url))), ...command],
  ].flat(2)
  return spawnSync('bwrap', args, { stdio: ['ignore', stdout, 'inherit'], encoding: 'utf8' })
}
