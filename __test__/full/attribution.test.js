// In a real dsh: a rewind takes back the agent's work, and keeps what the person saved meanwhile.
// Needs: dsh.
import assert from 'node:assert/strict'
import { basename } from 'node:path'
import { inDsh } from '../support/agent.js'
import { bash, write } from '../support/calls.js'
import { shell } from '../support/platform.js'
import { folder } from '../support/scratch.js'

const CART = 'const tax = 1\n\n\n\nconst fee = 1\n'

/** A command that says when it has started, and then waits for the person. Its signals lie outside the workspace. */
const waitsIn = (signals) => {
  const from = `../${basename(signals)}`
  return `sleep 1; touch ${from}/started; until test -e ${from}/go; do sleep 0.05; done`
}

inDsh("what the person saves during the tests survives a rewind, and a script's changes go back", async (run) => {
  const signals = folder()
  const agent = await run({
    files: {
      'package.json': JSON.stringify({ scripts: { test: `sh -c "${waitsIn(signals)}"` } }),
      'cart.js': CART,
      'util.js': 'const util = 1\n',
      'prices.txt': 'old\n',
      'migrate.sh': 'for file in $(ls | grep txt); do echo new > "$file"; done; echo 1 > "$(echo made).csv"\n',
    },
    env: { SIGNALS: signals },
    steps: [bash('sh migrate.sh'), shell("sed -i 's/tax = 1/tax = 2/' cart.js && npm test"), 'Done.'],
    scenario: async ({ open, until }) => {
      const { existsSync, readFileSync, writeFileSync } = await import('node:fs')
      const session = await open()
      const turn = session.say('Tidy the project files.')
      await until(() => existsSync(`${process.env.SIGNALS}/started`))
      writeFileSync('cart.js', readFileSync('cart.js', 'utf8').replace('fee = 1', 'fee = 3'))
      writeFileSync('util.js', 'const util = (\n')
      writeFileSync('notes.md', 'mine\n')
      writeFileSync(`${process.env.SIGNALS}/go`, '')
      await turn
      const before = ['cart.js', 'prices.txt', 'made.csv'].map((name) => readFileSync(name, 'utf8'))
      return { before, said: await session.command('/guard rewind') }
    },
  })
  const { before, said } = agent.result
  assert.deepEqual(before, ['const tax = 2\n\n\n\nconst fee = 3\n', 'new\n', '1\n'])
  assert.deepEqual(
    ['cart.js', 'util.js', 'notes.md', 'prices.txt', 'made.csv'].map(agent.file),
    [CART.replace('fee = 1', 'fee = 3'), 'const util = (\n', 'mine\n', 'old\n', undefined],
    said,
  )
  assert.match(said, /changed while `sed .* && npm test` ran/)
  assert.match(said, /util\.js/)

  // The half-typed line is for the person to hear of, and each call is reviewed only before it runs.
  assert.deepEqual([agent.notices(1), agent.requests.length, agent.reviews.length], [[], 3, 2])
  assert.match(agent.output, /was not sent back\.\nOpen problem: a syntax error, util\.js/)
  assert.match(
    agent.turnReviews[0].text,
    /"prices\.txt", which no call named\].*"notes\.md", doubtful: changed while.*\[modified "cart\.js"\]\n[^[]*\+const tax = 2/s,
  )
})

inDsh("a subagent that outlives its parent's turn is sent back, and its work belongs to that turn", async (run) => {
  const signals = folder()
  const late = [bash(waitsIn(signals)), write('late.py', 'a = (\n'), 'Done.', write('late.py', 'a = 1\n'), 'Mended.']
  const agent = await run({
    env: { SIGNALS: signals },
    steps: [['subagent', { description: 'Help', prompt: 'Help with this.' }], 'Done.'],
    scripts: { 'Help with this': late, 'Something else': [write('second.txt'), 'Done.'] },
    scenario: async ({ open, until }) => {
      const { existsSync, writeFileSync } = await import('node:fs')
      const session = await open()
      // `say` also waits for the subagents.
      const turns = [session.say('Tidy the project files.')]
      await until(() => existsSync(`${process.env.SIGNALS}/started`))
      turns.push(session.say('Something else'))
      await until(() => existsSync('second.txt'))
      await session.agent.whenIdle()
      writeFileSync(`${process.env.SIGNALS}/go`, '')
      await Promise.all(turns)
      return session.command('/guard changes')
    },
  })
  assert.match(agent.notices(2, 'Help with this')[0], /Before you finish.*late\.py/s)
  assert.match(agent.turnReviews.at(-1).text, /\[added "late\.py"\]\n.*\+a = 1/s)
  const turnOf = (name) => [...agent.result.split(name)[0].matchAll(/^Turn (\d+)/gm)].at(-1)[1]
  assert.match(agent.result, /^(?=.*late\.py)(?=.*second\.txt)/s)
  assert.deepEqual(['late.py', 'second.txt'].map(turnOf), ['1', '2'], agent.result)
})
