// Tells this package's Rust source from any other. The version cannot, since git commits share one.
import { createHash } from 'node:crypto'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { packageDir } from './names.js'

/** What is compiled into the addon from outside `src`. */
const BESIDE_SRC = ['Cargo.lock', 'Cargo.toml', 'build.rs', 'examples/review-cases.jsonl']

/** `recursive: true` would need a stat of each file, at each start. @param {string} folder @returns {string[]} */
const filesIn = (folder) =>
  readdirSync(join(packageDir, folder), { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? filesIn(`${folder}/${entry.name}`) : `${folder}/${entry.name}`,
  )

export function sourceDigest() {
  const hash = createHash('sha256')
  for (const name of [...BESIDE_SRC, ...filesIn('src').sort()])
    hash.update(`${name}\0`).update(readFileSync(join(packageDir, name)))
  return hash.digest('hex')
}
