// What `npm run test:all` runs after `npm test`: the ignored Rust tests, and the files in `__test__/full`.
import { stage } from './harness/stage.js'
import { filesPass, fullFiles, needsOf, rustTestsPass } from './harness/suite.js'

/** A Rust test is ignored if it needs more than Rust, bash and git. */
const IGNORED_TESTS_NEED = ['lean', 'pwsh', 'runners']

await stage([], [...IGNORED_TESTS_NEED, ...fullFiles.flatMap(needsOf)])
const rust = rustTestsPass('--ignored')
const node = filesPass(fullFiles)
process.exitCode = rust && node ? 0 : 1
