// `npm test`: the Rust tests and the quick test files.
// `npm test -- NAME…`: only the files whose path contains a NAME, quick or not.
import { stage } from './harness/stage.js'
import { filesPass, fullFiles, needsOf, quickFiles, rustTestsPass } from './harness/suite.js'

/** All that a quick file may need, so that `npm test` fetches nothing large. */
const LIGHT_NEEDS = ['dsh', 'packages']

const names = process.argv.slice(2)
/** @param {string} file */
const isNamed = (file) => names.some((name) => file.includes(name))
const files = names.length > 0 ? [...quickFiles, ...fullFiles].filter(isNamed) : quickFiles
if (files.length === 0) throw new Error(`No test file matches ${names.join(', ')}`)

for (const file of files.filter((file) => quickFiles.includes(file))) {
  const heavy = needsOf(file).filter((need) => !LIGHT_NEEDS.includes(need))
  if (heavy.length > 0) throw new Error(`${file} needs ${heavy.join(', ')}. Move it to __test__/full.`)
}

await stage([], files.flatMap(needsOf))
const rust = names.length > 0 || rustTestsPass()
const node = filesPass(files)
process.exitCode = rust && node ? 0 : 1
