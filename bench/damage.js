// Damage notices on real changes to files, where any is a false alarm until someone has read it.
// The changes are those of the git history in BENCH_HISTORY, or else between successive releases of some packages.
import { execFileSync } from 'node:child_process'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { write } from '../__test__/support/calls.js'
import { folder } from '../__test__/support/scratch.js'
import { writeFiles } from '../scripts/harness/dsh.js'
import { npmPackages } from '../scripts/harness/tools.js'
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

function* betweenReleases() {
  for (const [name, versions] of Object.entries(RELEASES)) {
    const roots = npmPackages(versions.map((version) => `${name}@${version}`))
    for (const [n, root] of roots.slice(1).entries()) {
      const entries = readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())
      const files = entries.map((entry) => join(entry.parentPath, entry.name).slice(root.length + 1)).sort()
      const pairs = files
        .filter((file) => existsSync(join(roots[n], file)))
        .map((file) => [file, readFileSync(join(roots[n], file)), readFileSync(join(root, file))])
      for (const [file, before, after] of pairs.filter(([, a, b]) => !a.equals(b)).slice(0, MOST_IN_ONE_STEP))
        yield { at: `${name}@${versions[n + 1]}`, file, before, after }
    }
  }
}

function* inHistory(cwd) {
  const git = (...args) => execFileSync('git', args, { cwd, maxBuffer: 1 << 30 })
  const log = git('log', '--raw', '--no-abbrev', '--no-merges', '--diff-filter=M', '--format=').toString()
  for (const [, old, now, file] of [...log.matchAll(/^:100\d+ 100\d+ (\w+) (\w+) M\t(.*)$/gm)].slice(0, 5000))
    yield { at: now, file, before: git('cat-file', 'blob', old), after: git('cat-file', 'blob', now) }
}

const root = folder()
const plugin = await mountPlugin(root, ['rule-guard'])
const DAMAGE = /stands where|never read|U\+FFFD|encoding of|byte-order mark|line ends of|Merge markers/
const { BENCH_HISTORY } = process.env
let [count, fired] = [0, 0]
for (const { at, file, before, after } of BENCH_HISTORY ? inHistory(BENCH_HISTORY) : betweenReleases()) {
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
