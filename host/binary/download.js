// Fetches the binary of this version's GitHub release.
import { createHash } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { binaryName } from './names.js'
import { store } from './store.js'

const TIMEOUT_MS = 120_000

/** Gives nothing where the release has no such binary. @param {string} file @param {AbortSignal} [signal] */
export async function download(file, signal) {
  /** The release workflow fills this in. @type {{ url: string | null, sha256: Record<string, string> }} */
  const release = JSON.parse(await readFile(new URL('release.json', import.meta.url), 'utf8'))
  const expected = release.sha256[binaryName]
  if (!release.url || !expected) return undefined
  const url = `${release.url}/${binaryName}`
  console.error(`[strict-guard] Downloading ${url}`)
  const response = await fetch(url, {
    signal: AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(signal ? [signal] : [])]),
  })
  if (!response.ok) throw new Error(`${url} answered ${response.status}`)
  const bytes = new Uint8Array(await response.arrayBuffer())
  const found = createHash('sha256').update(bytes).digest('hex')
  if (found !== expected) {
    const refusal = `refused ${url}: its SHA-256 checksum is ${found}, not ${expected}`
    console.error(`[strict-guard] ${refusal}`)
    throw new Error(refusal)
  }
  return store(file, bytes)
}
