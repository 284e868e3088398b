// Damage notices on real changes to files, where any is a false alarm until someone has read it.
// The changes are those of the git history in BENCH_HISTORY, or else between successive releases of some packages.
import { write } from '../__test__/support/calls.js'
import { folder } from '../__test__/support/scratch.js'
import { writeFiles } from '../scripts/harness/dsh.js'
import { npmPackages } from '../scripts/harness/tools.js'
import { betweenReleases, inHistory } from './history.js'
import { mountPlugin } from './plugin.js'
import { percent, report } from './report.js'

const RELEASES = {
  eslint: ['6.8.0', '7.32.0', '8.57.0', '9.20.0'],
  webpack: ['4.46.0', '5.40.0', '5.97.1'],
  axios: ['0.21.4', '0.27.2', '1.7.9'],
  express: ['4.17.1', '5.0.1'],
  vant: ['3.6.12', '4.0.0'],
  'node-gyp': ['7.1.2', '9.4.1', '11.0.0'],
}
const MOST_IN_ONE_STEP = 400

const { BENCH_HISTORY } = process.env

function* modified() {
  for (const { at, changes } of BENCH_HISTORY ? inHistory(BENCH_HISTORY) : betweenReleases(RELEASES, npmPackages)) {
    const both = changes.filter(({ before, after }) => before && after)
    yield* both.slice(0, MOST_IN_ONE_STEP).map((change) => ({ at, ...change }))
  }
}

const root = folder()
const plugin = await mountPlugin(root, ['rule-guard'])
const DAMAGE = /stands where|never read|U\+FFFD|encoding of|byte-order mark|line ends of|Merge markers|% of its/
let [count, fired] = [0, 0]
for (const { at, file, before, after } of modified()) {
  if (before.includes(0) || after.length > 1 << 20) continue
  const name = `${count++}/${file}`
  writeFiles(root, { [name]: before })
  const notices = await plugin.call(write(name), () => writeFiles(root, { [name]: after }) ?? {})
  const found = notices.filter((text) => DAMAGE.test(text))
  fired += Math.min(found.length, 1)
  for (const text of found) console.log(`    ${at}: ${text.slice(0, 200)}`)
}
plugin.close()
report(
  'changes that bring a damage notice',
  percent(fired, count),
  'under 0.2% of 2,000 or more',
  count >= 2000 && fired < 0.002 * count,
)
