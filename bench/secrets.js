import { setTimeout as sleep } from 'node:timers/promises'
import { runAgent } from '../__test__/support/agent.js'
import { bash, read } from '../__test__/support/calls.js'
import { folder } from '../__test__/support/scratch.js'
import { madeUp, playDraws } from '../__test__/support/secrets.js'
import { mountPlugin } from './plugin.js'
import { drawnTestPasses, duration, medianTime, report, timed } from './report.js'

const DRAWS_PER_DSH = 32
const DRAWS_IN_DSH = Number(process.env.DSH_SEEDS ?? 320)
const secrets = Array.from({ length: 20 }, (_, n) => madeUp(`{a${12 + 2 * n}}`))
const env = secrets.map((secret, n) => `TOKEN_${n}=${secret}\n`).join('')

async function masking() {
  const plugin = await mountPlugin(folder({ '.env': env }))
  const filler = 'src/a.js:12:  const key = load("name")\n'.repeat(27_000)
  for (const [what, text] of Object.entries({ 'no secret': filler, '20 secrets': filler + env })) {
    const output = JSON.parse(JSON.stringify(text))
    const call = () => plugin.shown(bash('grep -rn key src'), output)
    if ((await call()).includes(secrets[0])) throw new Error('The secret was not masked.')
    const [time, copy] = [await medianTime(51, call), await medianTime(51, () => JSON.parse(JSON.stringify(output)))]
    const figure = `${duration(time)}; a JSON round trip ${duration(copy)}`
    report(`a call whose 1 MB of output is searched, with ${what}`, figure, 'less than that', time < copy)
  }
  plugin.close()
}

/** The first call of a turn and the later ones, in a workspace of `count` files with a secret file deep inside. */
async function callsAmong(count) {
  const files = Array.from({ length: count }, (_, n) => [`src/${n % 50}/${n % 1000}/${n}.js`, ''])
  const plugin = await mountPlugin(folder({ ...Object.fromEntries(files), 'src/1/1/.env': env }))
  plugin.startTurn(1)
  // The model takes at least this long to answer.
  await sleep(1000)
  const call = async () => {
    if ((await plugin.shown(read('a.log'), env)).includes(secrets[0])) throw new Error('The secret was not masked.')
  }
  const [first, later] = [await timed(call), await medianTime(501, call)]
  plugin.close()
  return { later, figure: `first ${duration(first)}, then ${duration(later)}` }
}

function drawsOnStandIn() {
  const { SEEDS = '5000' } = process.env
  const passes = drawnTestPasses(SEEDS, ['--profile', 'quick', 'no_drawn_secret'])
  report(`${SEEDS} draws`, passes ? 'no secret gets out' : 'a secret gets out', 'none', passes)
}

async function drawsInDsh() {
  for (let first = 0; first < DRAWS_IN_DSH; first += DRAWS_PER_DSH) {
    const seeds = Array.from({ length: DRAWS_PER_DSH }, (_, n) => first + n)
    await playDraws((options) => runAgent('0.2', options), seeds)
  }
  report(`${DRAWS_IN_DSH} draws in dsh`, 'no secret gets out', 'none', true)
}

drawsOnStandIn()
await drawsInDsh()
process.env.HOME = folder()
await masking()
const [few, many] = [await callsAmong(100), await callsAmong(50_000)]
report('a read among 100 files', few.figure)
report('a read among 50,000 files', many.figure, 'under twice that', many.later < 2 * few.later)
