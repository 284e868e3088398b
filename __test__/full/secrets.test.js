// In a real dsh: no result carries a secret to the model.
// Needs: dsh.
import assert from 'node:assert/strict'
import { inDshAndLater } from '../support/agent.js'
import { bash, read } from '../support/calls.js'

const KEY = 'sk-live-4f9Qz81LmXw2'

inDshAndLater('a key reaches the model by no search, script or job', async (run) => {
  const lastJob = ({ text }) => [...text.matchAll(/\bbash-[\da-f]+\b/g)].at(-1)[0]
  const agent = await run({
    files: {
      '.dsh/guard.yml': 'rules: [{deny: read, match: .env}]',
      '.env': `PORT=3000\nAPI_KEY=${KEY}\n`,
      'show.sh': 'sleep 0.2; cat .env | tee copy.txt; exit 1',
    },
    steps: [
      bash('grep -rn = .'),
      bash('sh show.sh'),
      read('copy.txt'),
      ['grep', { pattern: 'API_KEY' }],
      bash('sh show.sh', { run_in_background: true }),
      (request) => ['job_output', { job_id: lastJob(request), wait: true }],
    ],
  })
  for (const step of [0, 1, 2, 3, 5]) assert.match(agent.after(step), /API_KEY=\[masked secret: API_KEY\]/, `${step}`)
  assert.match(agent.after(0), /PORT=3000/)
  assert.ok([...agent.requests, ...agent.reviews].every(({ text }) => !text.includes(KEY)))
  assert.equal(agent.output.match(/was masked before the model saw it/g).length, 1)
})
