// The engine's simulation, in an optimised build and on many more histories than `npm test` has time for.
import { spawnSync } from 'node:child_process'
import { packageDir } from '../host/binary/names.js'
import { report } from './report.js'

const env = { SEEDS: '20000', ...process.env }
const args = ['test', '--locked', '--quiet', '--profile', 'quick', '--lib', 'simulation']
const { status, stdout } = spawnSync('cargo', args, { cwd: packageDir, env, stdio: ['ignore', 'pipe', 'ignore'] })
if (status !== 0) console.log(`${stdout}`)
report(`${env.SEEDS} histories`, status === 0 ? 'none breaks a promise' : 'one breaks a promise', 'none', status === 0)
