// Memory over a million calls in 10,000 sessions, and over 1,600 reloads.
import { getHeapSpaceStatistics } from 'node:v8'
import { bash, read, write } from '../__test__/support/calls.js'
import { folder } from '../__test__/support/scratch.js'
import { mountPlugin } from './plugin.js'
import { report } from './report.js'

/** In MB, without V8's young generation. */
async function resident() {
  await new Promise(setImmediate)
  globalThis.gc()
  // V8 grows its young generation to its cap under any long loop that allocates.
  const young = getHeapSpaceStatistics().find((space) => space.space_name === 'new_space').physical_space_size
  return (process.memoryUsage.rss() - young) / 2 ** 20
}

const BROKEN = 'def f(:\n'
const root = folder({
  '.dsh/guard.yml': 'criticalPaths: [core]\nrules: [{deny: write, match: dist}]',
  ...Object.fromEntries([0, 1, 2, 3, 4, 5, 6].map((n) => [`${n}.py`, BROKEN])),
})

/** Mostly reads; one call in 20 fails, writes a broken file or is refused. */
function oneCall(plugin, n, agent) {
  if (n % 60 === 0)
    return plugin.call(bash('cat a'), { exitCode: 1, stdout: { text: `KeyError: 'key${n % 997}'` } }, agent)
  if (n % 60 === 20) return plugin.call(write(`${n % 7}.py`), { after: BROKEN }, agent)
  if (n % 60 === 40) return plugin.call(write(`dist/${n}`), {}, agent).catch(() => {})
  return plugin.call(n % 2 ? read(`src/${n}.ts`) : bash(`git log -${n} | head`), {}, agent)
}

const plugin = await mountPlugin(root, ['rule-guard'])
const idle = await resident()
const above = []
for (let session = 1, n = 0; session <= 10_000; session++) {
  const agent = plugin.agentOf(`session-${session}`)
  while (n < session * 100) await oneCall(plugin, n++, agent)
  if (session % 2000 === 0) above.push((await resident()) - idle)
}
plugin.close()
report(
  'MB above idle, at each 200,000 calls',
  above.map((mb) => mb.toFixed(1)).join(', '),
  'flat, under 50',
  above.at(-1) - above[0] < 5 && Math.max(...above) < 50,
)

const reloads = []
for (let n = 1; n <= 1600; n++) {
  const again = await mountPlugin(root, ['rule-guard'])
  for (const call of [0, 1, 2, 20]) await oneCall(again, call)
  again.close()
  if (n % 800 === 0) reloads.push(await resident())
}
report(
  'MB after 800 reloads, and after 800 more',
  reloads.map((mb) => mb.toFixed(1)).join(', '),
  'within 5%',
  reloads[1] < 1.05 * reloads[0],
)
