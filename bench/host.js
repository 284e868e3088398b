// Figures from inside a real dsh.
import { setTimeout as sleep } from 'node:timers/promises'
import { otherPlugin, runAgent } from '../__test__/support/agent.js'
import { bash, write } from '../__test__/support/calls.js'
import { verdict } from '../scripts/harness/model.js'
import { GUARD_OFF, ROWS } from './plugin.js'
import { duration, median, report } from './report.js'

/** The medians for a read-only command: of the time in all plugins' hooks, and of the whole call. */
async function timeCalls(patch) {
  const { result } = await runAgent('0.2', {
    patch,
    steps: Array.from({ length: 150 }, (_, n) => bash(`ls | head -${n + 1}`)),
    scenario: async ({ ctx, open }) => {
      const calls = []
      let call
      // A first and a last listener: the difference of their times is that of all the others.
      for (const hook of ['tools/pre-execute', 'tools/execute', 'tools/post-execute']) {
        const clock =
          (sign) =>
          async (...args) => {
            const started = performance.now()
            const answer = await args.at(-1)()
            call.hooks += sign * (performance.now() - started)
            return answer
          }
        ctx.on(hook, clock(1), { prepend: true })
        ctx.on(hook, clock(-1))
      }
      ctx.on('session/event', (_, { type }) => {
        if (type === 'assistant/message') call = { hooks: 0, started: performance.now() }
        if (type === 'tool/result') calls.push({ hooks: call.hooks, whole: performance.now() - call.started })
      })
      await (await open()).say('Tidy the project files.')
      return calls.slice(30)
    },
  })
  return { hooks: median(result.map((call) => call.hooks)), whole: median(result.map((call) => call.whole)) }
}

async function oneCall() {
  // dsh's own plugins listen to the same hooks, so their time is taken off.
  const [guarded, bare] = [await timeCalls([]), await timeCalls(GUARD_OFF)]
  const [guard, dsh] = [guarded.hooks - bare.hooks, bare.whole]
  report(
    "the guard's hooks for a read-only command",
    `${duration(guard)}; dsh itself ${duration(dsh)}`,
    'under a tenth of that',
    guard < dsh / 10,
  )
}

async function fiveWrites() {
  const waited = async (steps) => {
    const times = []
    const clocked = [...steps, 'Done.'].map((step) => () => times.push(performance.now()) && step)
    await runAgent('0.2', { steps: clocked, review: () => sleep(1000, verdict('allow')) })
    return times.at(-1) - times[0]
  }
  const writes = [...'abcde'].map((name) => write(`${name}.txt`))
  const [together, apart] = [await waited([writes]), await waited(writes)]
  report(
    'a step of 5 writes with a 1 s reviewer',
    `${duration(together)}; as five steps ${duration(apart)}`,
    'under a third of that',
    together < apart / 3,
  )
}

async function longSession() {
  const writes = (from) => Array.from({ length: 15 }, (_, n) => write(`${from + n}.txt`))
  const { result } = await runAgent('0.2', {
    scripts: { 'Short session': writes(0), 'Long session': writes(100), 'Warm up': writes(200) },
    scenario: async ({ ctx, open }) => {
      let times
      const clock = async (_, next) => {
        const started = performance.now()
        const decision = await next()
        times.push(performance.now() - started)
        return decision
      }
      ctx.on('tools/pre-execute', clock, { prepend: true })
      const all = []
      for (const [task, events] of [
        ['Warm up', 0],
        ['Short session', 100],
        ['Long session', 100_000],
      ]) {
        const session = await open()
        for (let n = 0; n < events; n++)
          session.agent.session.append('command/run', {
            commandId: `c${n}`,
            name: 'guard',
            args: '',
            source: { kind: 'user' },
          })
        times = []
        await session.say(task)
        all.push(times)
      }
      return all
    },
  })
  const [, short, long] = result.map((times) => median(times))
  report(
    'a reviewed call at 100 and at 100,000 events',
    `${duration(short)} and ${duration(long)}`,
    'no growth',
    long < 1.5 * short,
  )
}

async function loading() {
  const empty = ROWS.map((_, n) => ({ ...otherPlugin(() => {}).insert[0], id: `empty-${n}`, disabled: true }))
  const runs = []
  for (let n = 0; n < 15; n++) {
    const { result } = await runAgent('0.2', {
      patch: [...GUARD_OFF, { insert: empty }],
      // Switched on in an idle dsh, since the start itself varies by far more than this adds.
      scenario: async ({ ctx }) => {
        const switchOn = async (pattern, isReady) => {
          const entries = [...ctx.get('loader').entries()].filter((entry) => pattern.test(entry.options.name))
          const started = performance.now()
          await Promise.all(entries.map((entry) => entry.update({ disabled: false })))
          while (!isReady(entries)) await new Promise(setImmediate)
          return performance.now() - started
        }
        const started = process.uptime() * 1000
        await new Promise((resolve) => setTimeout(resolve, 500))
        return [
          started,
          await switchOn(/other\.mjs$/, (entries) => entries.every((entry) => entry.fiber)),
          await switchOn(/^dsh-strict-guard/, () => ctx.get('tools').get('strict_check')),
        ]
      },
    })
    runs.push(result)
  }
  const [start, nothing, ours] = [0, 1, 2].map((n) => median(runs.map((run) => run[n])))
  report(
    'importing and mounting the four rows',
    `${duration(ours)}; four empty plugins ${duration(nothing)}; dsh's start ${duration(start)}`,
    "under 3% of dsh's start",
    ours < 0.03 * start,
  )
}

for (const measure of [oneCall, fiveWrites, longSession, loading]) await measure()
