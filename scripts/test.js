// `npm test [-- NAME…]`: the Rust tests, then `__test__`. A NAME picks test files, and only what those need is fetched.
import { spawnSync } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { join } from 'node:path'
import { packageDir } from '../host/binary/names.js'
import { stage } from './harness/stage.js'

/** What a test file names on its line `// Needs: …`. @param {string} file */
const needsOf = (file) => /^\/\/ Needs: (.*)\.$/m.exec(readFileSync(file, 'utf8'))?.[1].split(', ') ?? []

process.chdir(packageDir)
const names = process.argv.slice(2)
const all = readdirSync('__test__').filter((file) => file.endsWith('.test.js'))
const chosen = all.filter((file) => names.length === 0 || names.some((name) => file.includes(name)))
if (chosen.length === 0) throw new Error(`No test file matches ${names.join(', ')}`)
const files = chosen.map((file) => join('__test__', file))

await stage([], files.flatMap(needsOf))
/** @param {string} program @param {string[]} args */
const passes = (program, args) =>
  spawnSync(program, args, { stdio: 'inherit', env: { ...process.env, LC_ALL: 'C' } }).status === 0
// The ignored Rust tests are those that need more than Rust.
const rust = names.length > 0 || passes('cargo', ['test', '--locked', '--quiet', '--', '--include-ignored'])
// One file more than there are cores, since Lean and dsh spend a part of their time waiting for the disk.
const atOnce = `--test-concurrency=${availableParallelism() + 1}`
const node = passes(process.execPath, ['--test', '--test-reporter=spec', atOnce, ...files])
process.exitCode = rust && node ? 0 : 1
