// describe.js URL FOLDER: tells the loader of the package in the current folder where the release's binaries are,
// and their sums. It prints the sums too, as `sha256sum` would.
import { createHash } from 'node:crypto'
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

const [url, folder] = process.argv.slice(2)
const names = readdirSync(folder).filter((name) => name.endsWith('.node'))
const sums = names.map((name) => [
  name,
  createHash('sha256')
    .update(readFileSync(join(folder, name)))
    .digest('hex'),
])
writeFileSync('host/binary/release.json', `${JSON.stringify({ url, sha256: Object.fromEntries(sums) }, null, 2)}\n`)
for (const [name, sum] of sums) console.log(`${sum}  ${name}`)
