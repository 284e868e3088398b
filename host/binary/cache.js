// The addon that was downloaded or built, kept in the data dir with the digest of the source that it is for.
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { binaryName, dataHome, version } from './names.js'
import { sourceDigest } from './source.js'
import { store } from './store.js'

const folder = () => join(dataHome(), 'rule-guard', 'bin')
const binary = () => join(folder(), version, binaryName)
const stamp = () => join(folder(), `${version}.source`)

/** Throws if the cached addon is for other source. One with no stamp was put there by hand, and is taken. */
export function cached() {
  if (!existsSync(binary())) return undefined
  if (existsSync(stamp()) && readFileSync(stamp(), 'utf8') !== sourceDigest())
    throw new Error(`${binary()} is for another commit of version ${version}`)
  return binary()
}

/** Lets `make` store the addon, and stamps it if it did. @param {(file: string) => Promise<string | undefined>} make */
export async function fill(make) {
  const file = await make(binary())
  if (file) await store(stamp(), Buffer.from(sourceDigest()))
  return file
}
