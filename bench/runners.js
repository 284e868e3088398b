// The oracle of "the tests passed", on real test runners and many more histories than the tests have time for.
import { spawnSync } from 'node:child_process'
import { packageDir } from '../host/binary/names.js'
import { report } from './report.js'

const RUNNERS = 5
const env = { SEEDS: '400', ...process.env }
// The runners take the time, so an optimised build would gain nothing.
const args = ['test', '--locked', '--quiet', '--lib', 'test_oracle', '--', '--include-ignored']
const { status, stdout } = spawnSync('cargo', args, { cwd: packageDir, env, stdio: ['ignore', 'pipe', 'ignore'] })
if (status !== 0) console.log(`${stdout}`)
const verdict = status === 0 ? 'none has a false report' : 'one has a false report'
report(`${RUNNERS * Number(env.SEEDS)} histories`, verdict, 'none', status === 0)
