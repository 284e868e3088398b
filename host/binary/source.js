// Tells this package's Rust source from any other. The version cannot, since git commits share one.
import { createHash } from 'node:crypto'
import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { packageDir } from './names.js'

/** What is compiled into the addon from outside `src`. */
const BESIDE_SRC = ['Cargo.lock', 'Cargo.toml', 'build.rs', 'examples/review-cases.jsonl']

export function sourceDigest() {
  const inSrc = readdirSync(join(packageDir, 'src'), { recursive: true, encoding: 'utf8' })
  const hash = createHash('sha256')
  for (const name of [...BESIDE_SRC, ...inSrc.sort().map((name) => join('src', name))]) {
    const file = join(packageDir, name)
    if (statSync(file).isFile()) hash.update(`${name}\0`).update(readFileSync(file))
  }
  return hash.digest('hex')
}
