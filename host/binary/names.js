// What this package and its binary are called, and where dsh keeps its data.
import { readFileSync } from 'node:fs'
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

export function dshHome() {
  const { DSH_HOME, APPDATA } = process.env
  const desktop = process.platform === 'win32' && APPDATA && join(APPDATA, 'dsh-desktop', 'harness')
  return resolve(DSH_HOME?.replace(/^~(?=$|[/\\])/, homedir) || desktop || join(homedir(), '.dsh'))
}
