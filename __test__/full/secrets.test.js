// In a real dsh: no byte that is sent to a model holds a secret.
// Needs: dsh.
import assert from 'node:assert/strict'
import { inDsh, inDshAndLater, otherPlugin } from '../support/agent.js'
import { bash, edit, read, write } from '../support/calls.js'
import { asHome, readJob, SHELL } from '../support/platform.js'
import { folder, sh } from '../support/scratch.js'
import { madeUp, playDraws, revealed, sentBy } from '../support/secrets.js'

const [KEY, TOKEN, LINE] = ['pay-{a26}', '{a30}', '{a64}'].map((template) => madeUp(template))
const MASK = '[masked secret: API_KEY]'
const ENV = `PORT=3000\nAPI_KEY=${KEY}\n`
const env = asHome(folder())

inDshAndLater('with no config, a key and a token are in no request, and the port can be changed', async (run) => {
  const cwd = folder({
    '.env': ENV,
    'show.sh': 'cat .env; git remote -v; exit 1',
    'stage.sh': 'git add -A',
    'notes.txt': `-----BEGIN PRIVATE KEY-----\n${LINE}\n-----END PRIVATE KEY-----\n`,
  })
  sh(cwd, `git init -q && git remote add origin https://me:${TOKEN}@example.com/a.git`)
  const agent = await run({
    cwd,
    env,
    steps: [
      ['grep', { pattern: 'API_KEY', path: '.env' }],
      read('.env'),
      bash('sh show.sh'),
      bash('git add -A'),
      bash('sh stage.sh'),
      bash('git diff --cached'),
      read('notes.txt'),
      edit('.env', `PORT=3000\nAPI_KEY=${MASK}`, `PORT=4000\nAPI_KEY=${MASK}`),
      write('.env', `PORT=4000\nAPI_KEY=${MASK}\n`),
      edit('.env', 'PORT=3000', 'PORT=4000'),
    ],
  })
  for (const step of [0, 1, 2, 5]) assert.ok(agent.after(step).includes(`API_KEY=${MASK}`), agent.after(step))
  assert.match(agent.notices(0)[0], /Secrets are masked.*\/guard allow call/s)
  assert.match(agent.after(2), /https:\/\/me:\[masked secret: password\]@example.com/)
  assert.match(agent.after(3), /This puts \.env into git/)
  assert.match(agent.after(6), /2.*\[masked secret: private key\]/)
  assert.match(agent.notices(7)[0], /stops short of the mask/)
  assert.match(agent.after(8), /STRICT_GUARD_MASK/)
  assert.equal(agent.file('.env'), ENV.replace('3000', '4000'))
  assert.equal(agent.output.match(/A secret from \.env turned up/g).length, 1)
  // dsh uploads the session's log beside the messages, and with it each result's `meta`.
  assert.match(JSON.stringify(agent.bodies.map((body) => body.dsh_session_log)), /"meta".*masked secret/)
  assert.deepEqual(revealed(sentBy(agent), [KEY, TOKEN, LINE]), [])
})

inDsh("a job's two reads, an error and a long result are masked, and the long one is still cut short", async (run) => {
  const addTools = async (ctx) => {
    const { readFileSync } = await import('node:fs')
    const text = readFileSync('.env', 'utf8')
    const output = { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] }
    const shared = { description: 'A tool', parameters: { type: 'object' }, output }
    ctx.inject(['tools'], ({ tools }) => {
      tools.register({ ...shared, name: 'fail', execute: () => Promise.reject(new Error(text)) })
      tools.register({ ...shared, name: 'long', execute: async () => text + 'a line\n'.repeat(100_000) })
    })
  }
  const halves = `cut -d= -f2 .env | tail -1 | head -c 15; touch half
    until [ -e go ]; do sleep 0.05; done; tail -c 16 .env`
  const agent = await run({
    env,
    files: { '.env': ENV, 'halves.sh': halves },
    patch: [otherPlugin(addTools)],
    steps: [
      bash('sh halves.sh', { run_in_background: true }),
      bash('until [ -e half ]; do sleep 0.05; done; sleep 0.5'),
      readJob({ wait: false }),
      bash('touch go'),
      readJob(),
      ['fail', {}],
      ['long', {}],
    ],
  })
  for (const step of [2, 4, 5, 6]) assert.ok(agent.after(step).includes(MASK), agent.after(step).slice(0, 500))
  assert.ok(agent.after(6).length < 200_000)
  for (const half of [KEY.slice(0, 15), KEY.slice(15)]) assert.ok(!sentBy(agent).includes(half))
})

inDsh('a program in code mode gets masked values', async (run) => {
  const code = `const { stdout } = await tools.${SHELL}({ command: 'cat .env', description: 'Show it' })
    return [...stdout.text].join(' ')`
  const agent = await run({
    env,
    files: { '.env': ENV },
    patch: [{ id: 'tools', config: { mode: 'ptc' } }],
    steps: [['run_code', { code, description: 'A program' }]],
  })
  assert.ok(agent.after(0).includes([...MASK].join(' ')), agent.after(0))
  assert.deepEqual(revealed(sentBy(agent), [KEY]), [])
})

inDsh(
  "a finish check gets the environment of the agent's shell, and a copied key sends the agent back",
  async (run) => {
    const agent = await run({
      env: { ...env, DEEPSEEK_API_KEY: TOKEN, DSH_FLAG: 'on', PLAIN_FLAG: 'on' },
      files: { '.env': ENV, '.gitignore': '.env\nseen\n', 'check.sh': 'env > seen; cat .env; exit 1' },
      gate: { finishChecks: { '*.md': ['sh', 'check.sh'] } },
      steps: [bash('grep KEY .env > USAGE.md'), 'Done.'],
    })
    assert.match(agent.file('seen'), /^PLAIN_FLAG=on$/m)
    assert.doesNotMatch(agent.file('seen'), /^(DEEPSEEK_API_KEY|DSH_FLAG)=/m)
    assert.match(agent.after(1), /USAGE.md now holds a secret.*API_KEY=\[masked secret: API_KEY\]/s)
    assert.deepEqual(revealed(sentBy(agent), [KEY, TOKEN]), [])
  },
)

inDsh('no drawn secret is in a request, the log or a diff', (run) =>
  playDraws(
    run,
    Array.from({ length: 16 }, (_, n) => 2 * n + 1),
  ),
)
