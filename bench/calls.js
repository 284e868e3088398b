// What the guard adds to a call that needs no model and no Lean, measured from JavaScript across all of its hooks.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { bash, read, write } from '../__test__/support/calls.js'
import { cli, folder, jsonLines, staged } from '../__test__/support/scratch.js'
import { mountPlugin } from './plugin.js'
import { corpora, duration, quantile, readCases, report, timed } from './report.js'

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
    if (n % 20 === 0) await sleep(2)
  }
  const [median, p99] = [0.5, 0.99].map((share) => quantile(times.slice(2000), share))
  report(
    `${calls.length} read-only calls, ${what}`,
    `median ${duration(median)}, p99 ${duration(p99)}`,
    '100 µs, 1 ms',
    median < 0.1 && p99 < 1,
  )
  plugin.close()
}

async function watching() {
  const files = Object.fromEntries(Array.from({ length: 1000 }, (_, n) => [`core/${n % 40}/${n}.ts`, 'a'.repeat(4000)]))
  const cost = async (rules) => {
    const plugin = await mountPlugin(folder({ ...files, '.dsh/guard.yml': rules }), ['rule-guard'])
    const times = []
    for (let n = 0; n < 40; n++) times.push(await timed(() => plugin.call(bash('python3 build.py'))))
    plugin.close()
    return times
  }
  const [watched, plain] = [await cost('criticalPaths: [core]'), await cost('')]
  const figure = `${duration(quantile(watched, 0.5))}; the first call ${duration(watched[0])}; with none protected ${duration(quantile(plain, 0.5))}`
  report('an opaque call, 1,000 protected files watched', figure, '20 ms', quantile(watched, 0.5) < 20)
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
    // A real tool waits for the disk or for a process between the hooks.
    const work = () => plugin.call(call, () => sleep(1, value))
    const holds = []
    for (let n = 0; n < 15; n++) holds.push(await longestHold(work))
    report(
      `event loop held by a 1 MB ${what}`,
      `median ${duration(quantile(holds, 0.5))}, worst ${duration(Math.max(...holds))}`,
      '5 ms',
      quantile(holds, 0.5) < 5,
    )
  }
  plugin.close()
}

await perCall('no rules')
await perCall('the example rules', { '.dsh/guard.yml': readFileSync(join(staged, 'examples/guard.yml')) })
await watching()
await holding()
