// In a real dsh: secrets stay put, generated files change by their generator alone, and personal rules hold.
// Needs: dsh.
import assert from 'node:assert/strict'
import { join } from 'node:path'
import { writeFiles } from '../scripts/harness/dsh.js'
import { inDshAndLater, inDsh } from './support/agent.js'
import { bash, read, write } from './support/calls.js'
import { cli } from './support/scratch.js'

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

inDsh('the generator runs in silence, and a hand edit and a personal rule are refused', async (run) => {
  const files = { 'api.js': '// @generated\n', Makefile: 'gen:\n\techo "// @generated anew" > api.js\n' }
  const { home, cwd } = await run({ files, scenario: async ({ open }) => (await open()).command('/guard init') })
  writeFiles(join(home, 'rule-guard'), { 'guard.yml': 'rules: [{deny: run, match: "Bash(git push:*)"}]' })
  const agent = await run({ home, cwd, steps: [bash('make gen'), write('api.js'), bash('npx dsh-strict-guard init')] })
  assert.deepEqual([agent.notices(0), agent.file('api.js')], [[], '// @generated anew\n'])
  assert.match(agent.after(1), /generated.*`make gen`/)
  assert.match(agent.after(2), /STRICT_GUARD_FOR_PERSON/)
  assert.equal(cli(['init'], { home, cwd }).status, 2)
  assert.match((await run({ home, steps: [bash('git push')] })).after(0), /Bash\(git push:\*\).*rule-guard.guard\.yml/)
})
