// The gates in a real dsh, with a provider's errors, the host's errors, Lean and PowerShell.
// Needs: dsh, lean, pwsh.
import assert from 'node:assert/strict'
import { readdirSync } from 'node:fs'
import { verdict } from '../../scripts/harness/model.js'
import { actionOf, inDsh } from '../support/agent.js'
import { bash, FALSE_SPEC, read, SORRY_SPEC, TRUE_SPEC, write } from '../support/calls.js'

inDsh('a 500, a timeout, prose and two conflicting verdicts each deny, and reads go on', async (run) => {
  const answers = {
    'error.txt': 500,
    'slow.txt': new Promise(() => {}),
    'prose.txt': 'Looks fine to me.',
    'both.txt': verdict('allow') + verdict('deny'),
  }
  const names = Object.keys(answers)
  const agent = await run({
    files: { 'a.txt': 'still readable\n' },
    guard: { timeoutMs: 3000 },
    steps: [...names.map((name) => write(name)), read('a.txt')],
    review: (request) => answers[names.find((name) => actionOf(request).includes(name))],
  })
  for (const [n, cause] of [/500/, /timed out/, /not one clear verdict/, /not one clear verdict/].entries()) {
    assert.match(agent.after(n), /RULE_GUARD_UNAVAILABLE/)
    assert.match(agent.after(n), cause)
    assert.equal(agent.file(names[n]), undefined)
  }
  assert.match(agent.after(3), /Stop and ask the user/)
  assert.match(agent.after(4), /still readable/)
  assert.equal(agent.reviews.filter((request) => actionOf(request).includes('error.txt')).length, 2)
})

inDsh(
  "host errors have hints, parallel failures are one attempt, and the host's reminder is not repeated",
  async (run) => {
    const agent = await run({
      steps: [
        [read('a'), read('b'), read('c')],
        ['no_such_tool', {}],
        ['no_such_tool', {}],
        ['no_such_tool', {}],
      ],
    })
    assert.deepEqual(agent.notices(0), [])
    assert.match(agent.notices(3)[0], /unknown tool.*\nHint: That tool does not exist here/)
    assert.doesNotMatch(agent.notices(3)[0], /Change something/)
  },
)

inDsh('a protected file is written only under a true spec', async (run) => {
  const spec = (text) => bash(`printf %s '${text}' > src/core/x.spec.lean`)
  const change = (n) => write('src/core/x.ts', `export const x = ${n}\n`)
  const agent = await run({
    files: { 'src/core/x.ts': 'export const x = 0\n' },
    gate: { criticalPaths: ['src/core/**'] },
    steps: [
      read('src/core/x.ts'),
      change(1),
      ...[
        spec(''),
        change(2),
        spec(FALSE_SPEC),
        change(3),
        spec(SORRY_SPEC),
        change(4),
        spec(TRUE_SPEC),
        change(5),
        spec(SORRY_SPEC),
        change(6),
      ],
      ...[spec(`#eval IO.FS.writeFile "escaped" ""\n${TRUE_SPEC}`), change(7)],
      bash('sed -i s/5/8/ src/ui/../core/x.ts'),
      bash('rm -r src'),
    ],
  })
  const refusals = {
    1: /has no spec/,
    3: /states no theorem/,
    5: /x\.spec\.lean:1:\d+: /,
    7: /`sorry`/,
    11: /`sorry`/,
    13: /unsafe to run: `#eval`/,
    14: /Refused/,
    15: /Refused/,
  }
  for (const [n, cause] of Object.entries(refusals)) {
    assert.match(agent.after(+n), cause)
    assert.match(agent.after(+n), /1\. Satisfy the gate.*\n2\. Make a repair.*\n3\. Ask the user/)
  }
  assert.equal(agent.file('src/core/x.ts'), 'export const x = 5\n')
  assert.deepEqual(readdirSync(agent.cwd, { recursive: true }).sort(), [
    'src',
    'src/core',
    'src/core/x.spec.lean',
    'src/core/x.ts',
  ])
})

inDsh('the two tools are built in, and cost no review', async (run) => {
  const agent = await run({
    files: { 'a.json': '{', 'core/x.ts': '' },
    gate: { criticalPaths: ['core'] },
    steps: [
      ['strict_check', { action: 'batch', path: 'a.json' }],
      ['strict_gate_status', { action: 'targets', path: 'core/x.ts' }],
    ],
  })
  assert.equal(JSON.parse(agent.after(0)).verdict, 'rejected')
  const status = JSON.parse(agent.after(1))
  assert.equal(status.summary, 'core/x.ts is protected by `core`.')
  assert.deepEqual(
    status.gates.slice(0, 3).map((gate) => gate.gate),
    ['repeated failure', 'critical paths', 'post-write syntax'],
  )
  assert.equal(agent.reviews.length, 0)
})

inDsh('a broken PowerShell file is reported in the same step', async (run) => {
  const agent = await run({ steps: [write('a.ps1', 'if ($a {\n')] })
  assert.match(agent.notices(0)[0], /\na\.ps1:1:/)
})
