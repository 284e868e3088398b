import { drawnTestPasses, report } from './report.js'

const { SEEDS = '20000' } = process.env
const passes = drawnTestPasses(SEEDS, ['--profile', 'quick', 'simulation'])
report(`${SEEDS} histories`, `${passes ? 'none' : 'one'} breaks a promise`, 'none', passes)
