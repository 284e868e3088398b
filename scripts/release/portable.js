// portable.js FILE: fails if the binary needs a glibc newer than 2.17, or the Visual C++ runtime.
import { readFileSync } from 'node:fs'

const [file] = process.argv.slice(2)
const content = readFileSync(file, 'latin1')
const glibc = [...content.matchAll(/\0(GLIBC_2\.(\d+))/g)]
  .filter((found) => Number(found[2]) > 17)
  .map((found) => found[1])
const needs = [...new Set([...glibc, ...(content.match(/\b(vcruntime|msvcp)\d+\w*\.dll/gi) ?? [])])]
if (needs.length > 0) {
  console.error(`${file} needs ${needs.join(', ')}`)
  process.exitCode = 1
}
