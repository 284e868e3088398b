import { drawnTestPasses, report } from './report.js'

const RUNNERS = 5
const { SEEDS = '400' } = process.env
// The runners take the time, so an optimised build would gain nothing.
const passes = drawnTestPasses(SEEDS, ['test_oracle', '--', '--include-ignored'])
report(`${RUNNERS * Number(SEEDS)} histories`, `${passes ? 'none' : 'one'} has a false report`, 'none', passes)
