// What the guard adds to a call that needs no model and no Lean, measured from JavaScript across all of its hooks.
import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { bash, read, write } from '../__test__/support/calls.js'
import { cli, folder, jsonLines } from '../__test__/support/scratch.js'
import { mountPlugin } from './plugin.js'
import { corpora, duration, median, medianTime, quantile, readCases, report, timed } from './report.js'

function readOnlyCalls(root) {
  if (!corpora)
    return [
      read('src/a.ts'),
      ...['git log | head', 'cd src && ls', 'grep -rn todo src | wc -l', "sed -n '1,20p' src/a.ts"].map((command) =>
        bash(command),
      ),
    ]
  const calls = readCases('shell')
    .filter((row) => row.class === 'read')
    .map((row) => [row.shell, { command: row.command.replaceAll('/ws', root) }])
  const input = calls.map(([tool, args]) => JSON.stringify({ tool, arguments: args })).join('\n')
  const answers = jsonLines(cli(['explain', '--json', '--workspace', root], { input }).stdout)
  return calls.filter((_, n) => !answers[n].review && !answers[n].rule)
}

async function perCall(what, files) {
  const root = folder({ 'src/a.ts': '', ...files })
  const plugin = await mountPlugin(root)
  const calls = readOnlyCalls(root)
  const times = []
  for (let n = 0; n < 22_000; n++) {
    times.push(await timed(() => plugin.call(calls[n % calls.length])))
    // Real calls are far apart, so the log's writer is never behind.
    if (n % 20 === 19) await sleep(8)
  }
  const [p50, p99] = [0.5, 0.99].map((share) => duration(quantile(times.slice(2000), share)))
  report(`${calls.length} read-only calls, ${what}`, `median ${p50}, p99 ${p99}`)
  plugin.close()
}

/** The longest that the event loop goes without a turn during `work`. */
async function longestHold(work) {
  let [longest, last, running] = [0, performance.now(), true]
  const turn = () => {
    longest = Math.max(longest, performance.now() - last)
    last = performance.now()
    if (running) setImmediate(turn)
  }
  setImmediate(turn)
  await work()
  running = false
  turn()
  return longest
}

async function holding() {
  const plugin = await mountPlugin(folder(), ['rule-guard'])
  const megabyte = (line) => JSON.parse(JSON.stringify(line.repeat(2 ** 20 / Buffer.byteLength(line))))
  const [code, chinese, command] = ['call(a, b)\n', '调用("名字")\n', 'echo a > b\n'].map(megabyte)
  for (const [what, call, value] of [
    ['write', write('a.js', code), { before: code, after: code }],
    ['write in Chinese', write('a.py', chinese), { before: chinese, after: chinese }],
    ['command', bash(command), {}],
    ['failing output', bash('make'), { exitCode: 1, stdout: { text: code } }],
  ]) {
    const holds = []
    for (let n = 0; n < 15; n++) {
      // A new conversation each time, or the repeat gate would stop the failing call.
      const agent = plugin.agentOf(`${what} ${n}`)
      // A real tool waits for the disk or for a process between the hooks.
      holds.push(await longestHold(() => plugin.call(call, () => sleep(1, value), agent)))
    }
    // dsh itself parses the arguments, and writes them to the session's log.
    const copy = await medianTime(15, () => JSON.parse(JSON.stringify([call, value])))
    report(
      `event loop held by a 1 MB ${what}`,
      `median ${duration(median(holds))}, worst ${duration(Math.max(...holds))}; a JSON round trip ${duration(copy)}`,
      'less than that',
      median(holds) < copy,
    )
  }
  plugin.close()
}

await perCall('no rules')
const rules = readFileSync(new URL('../__test__/fixtures/format-1/guard.yml', import.meta.url))
await perCall('under hard rules', { '.dsh/guard.yml': rules })
await holding()
