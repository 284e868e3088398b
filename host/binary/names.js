// What this package and its binary are called, and where dsh keeps its data.
import { existsSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'

export const packageDir = fileURLToPath(new URL('../..', import.meta.url))

/** @type {{ name: string, version: string }} */
export const { name, version } = JSON.parse(readFileSync(join(packageDir, 'package.json'), 'utf8'))

function isMusl() {
  try {
    return readFileSync('/usr/bin/ldd', 'latin1').includes('musl')
  } catch {
    return false
  }
}

const abi = { linux: () => (isMusl() ? '-musl' : '-gnu'), win32: () => '-msvc' }[String(process.platform)]

/** As napi-rs names it, such as `linux-x64-gnu`. */
export const platform = `${process.platform}-${process.arch}${abi?.() ?? ''}`
export const binaryName = `${name}.${platform}.node`

export const dshHome = () => resolve(process.env.DSH_HOME?.replace(/^~(?=$|[/\\])/, homedir) || join(homedir(), '.dsh'))

/** The folder that holds the data dir. That is dsh's home, except on a Windows where releases up to 0.2 made one under
 * the desktop app's folder. */
export function dataHome() {
  const { DSH_HOME, APPDATA } = process.env
  if (process.platform !== 'win32' || DSH_HOME || !APPDATA) return dshHome()
  const homes = [dshHome(), join(APPDATA, 'dsh-desktop', 'harness')]
  return homes.find((home) => existsSync(join(home, 'rule-guard'))) ?? dshHome()
}
