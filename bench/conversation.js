// How much of the reviewer's prompts a provider's cache can serve, over one conversation of 300 messages. The
// conversation is made up, from a seed. Each message starts a turn of one to five reviewed calls.

import { bash, write } from '../__test__/support/calls.js'
import { chooser } from '../__test__/support/chooser.js'
import { mount } from '../__test__/support/guard.js'
import { sh } from '../__test__/support/scratch.js'
import { duration, percent, report, timed, uncachedBytes } from './report.js'

const MESSAGES = 300
const LIMIT = 'Never touch billing/.'
const WORDS =
  'make the cart page total round tax add a heading field list for each order and show it when they pay'.split(' ')

/** `typedWords` are the lengths that a message's typed part may have. */
async function play(name, typedWords) {
  const pick = chooser(1)
  const prose = (words) => Array.from({ length: words }, (_, n) => pick(WORDS) + (n % 12 === 11 ? '.' : '')).join(' ')
  const trace = (lines) =>
    Array.from({ length: lines }, (_, n) => `    at ${pick(WORDS)} (/srv/shop/src/${pick(WORDS)}.js:${n}:17)\n`).join(
      '',
    )
  const prompts = []
  const files = { 'AGENTS.md': prose(300), 'src/AGENTS.md': prose(100), 'build.sh': 'true\n' }
  const review = ({ system, prompt }) => prompts.push(system + prompt) && '{"decision":"allow"}'
  const agent = mount({ after() {} }, { files, review })
  sh(agent.cwd, 'git init -q && git add . && git commit -qm Start')
  const history = []
  const hear = (event) => history.push(event) && agent.hear(event)
  agent.say(LIMIT)
  for (let turn = 1; turn <= MESSAGES; turn++) {
    hear({ type: 'turnStart', turn })
    const paste = pick([0, 0, 0, 1]) ? trace(pick([30, 70, 70, 200, 700])) : ''
    hear({ type: 'message', source: 'user', text: `${prose(pick(typedWords))}\n${paste}` })
    for (let calls = pick([1, 2, 3, 5]); calls > 0; calls--)
      await agent.call(pick([0, 1, 1]) ? write(`src/${pick(WORDS)}.txt`, `${prose(80)}\n`) : bash('sh build.sh'))
    hear({ type: 'assistant', text: prose(pick([20, 100, 250, 600])), calls: [] })
    await agent.guard.turnStopping(turn, agent.place)
    hear({ type: 'turnEnd' })
  }
  const replay = await timed(() => agent.guard.observe('resumed', history))
  agent.guard.close()

  const sizes = prompts.map((prompt) => Buffer.byteLength(prompt))
  const all = sizes.reduce((sum, size) => sum + size)
  const uncached = uncachedBytes(prompts)
  const ofTurns = prompts.filter((prompt) => prompt.includes('<guard-turn>')).length
  const withLimit = prompts.filter((prompt) => prompt.includes(`\n${LIMIT}\n`)).length
  report(`${name}: requests`, `${prompts.length}, of which ${ofTurns} review a turn`)
  report(
    'bytes that repeat the start of an earlier request',
    percent(all - uncached, all),
    '85%',
    uncached <= all * 0.15,
  )
  report(
    'prompts that hold the limit of message 2',
    percent(withLimit, prompts.length),
    'all',
    withLimit === prompts.length,
  )
  report(
    'mean bytes of a request',
    `${Math.round(all / sizes.length)}, of which ${Math.round(uncached / sizes.length)} uncached`,
  )
  report('largest request', `${Math.max(...sizes)} bytes`)
  report('replay of the history after a restart', duration(replay))
}

await play('short messages', [3, 10, 25, 60])
await play('long messages, past 100 KB', [60, 120, 300])
