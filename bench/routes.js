// Effects against what commands really change, and the cost of judging them in a large tree.
import { execFileSync, spawnSync } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { bash } from '../__test__/support/calls.js'
import { folder } from '../__test__/support/scratch.js'
import { mountPlugin } from './plugin.js'
import { duration, median, percent, report, timed } from './report.js'

function differential() {
  const env = { ...process.env, DIFFERENTIAL_ROUNDS: '5000' }
  const { stdout, status } = spawnSync('cargo', ['test', '--lib', 'drawn_commands', '--', '--nocapture'], { env })
  const [counts] = /\{"rounds".*\}/.exec(stdout) ?? []
  if (!counts) throw new Error(`A command that skips review changed something:\n${stdout}`)
  const { rounds, skipped, changed, named } = JSON.parse(counts)
  report(`of ${rounds} drawn commands, ${skipped} skip review; those that changed anything`, '0', 'none', true)
  report('changed files that were named beforehand', percent(named, changed), '98%', status === 0)
}

/** 300,000 files, 20 to a folder. Nine in ten are dependencies. */
function largeTree() {
  const rules = "criticalPaths: ['**/*.sql']\nrules: [{deny: read, match: '**/.env*'}]"
  const root = folder({ '.dsh/guard.yml': rules, '.venv/pyvenv.cfg': '', 'db/a.sql': '' })
  for (let n = 0; n < 300_000; n++) {
    const top = n < 30_000 ? 'src' : n < 240_000 ? 'node_modules' : '.venv'
    const at = join(root, top, `${Math.floor(n / 1000)}`, `${Math.floor(n / 20)}`)
    if (n % 20 === 0) mkdirSync(at, { recursive: true })
    writeFileSync(join(at, `${n}.${top === 'src' || n % 1000 ? 'js' : 'sql'}`), '')
  }
  return root
}

async function judging(root) {
  const plugin = await mountPlugin(root, ['rule-guard'])
  for (const [call, where] of [
    [['grep', { pattern: 'a', path: 'db', include: '*.sql' }], 'db'],
    [['grep', { pattern: 'a', include: '*.js' }], '.'],
    [bash("find . -name '*.js' | xargs grep -l a"), '.'],
    [bash('rm -rf node_modules'), 'node_modules'],
    [bash("find . -name '*.orig' -delete"), '.'],
  ]) {
    const [ours, finds] = [[], []]
    for (let n = 0; n < 7; n++) {
      ours.push(await timed(() => plugin.judge(call)))
      finds.push(await timed(() => execFileSync('find', [where, '-name', 'none'], { cwd: root })))
    }
    const result = `${duration(median(ours))}; find ${duration(median(finds))}`
    report(call[1].command ?? JSON.stringify(call), result, 'no more than find', median(ours) <= median(finds))
  }
  plugin.close()
}

/** One call whose 400 `find`s each list the tree: where rules apply, and in a folder where only the reviewer has a say. */
async function budget(root) {
  const finds = (action) => Array.from({ length: 400 }, (_, n) => `find . -name '*.${n}' ${action}`).join('; ')
  const review = (request) => {
    const reason = /too many to list/.exec(JSON.stringify(request.messages))?.[0] ?? 'all were listed'
    const isFirst = !JSON.stringify(request.messages).includes('-delete')
    return JSON.stringify({ decision: isFirst ? 'allow' : 'deny', reason })
  }
  for (const [cwd, outcome, expected] of [
    [root, 'goes to the person', /too many files to list/],
    [join(root, 'src'), 'reaches the reviewer', /too many to list/],
  ]) {
    const plugin = await mountPlugin(cwd, [], { review })
    // The first call also waits for the search for secret files, and for the ledger's first scan.
    await plugin.call(bash('touch first'))
    let said = ''
    const ours = await timed(() => plugin.judge(bash(finds('-delete'))).catch((error) => (said = error.message)))
    plugin.close()
    if (!expected.test(said)) throw new Error(`The budget was not spent: ${said}`)
    const plain = await timed(() => execFileSync('bash', ['-c', finds('-print')], { cwd: join(root, 'src') }))
    const result = `${duration(ours)}; the finds in src alone ${duration(plain)}`
    report(`a call of 400 finds ${outcome} after`, result, 'the budget of 2 s, and 0.5 s more', ours <= 2500)
  }
}

const root = largeTree()
await judging(root)
await budget(root)
differential()
