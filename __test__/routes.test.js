// In a real dsh, the rules hold by routes that do not name the file. `src/engine/tests/routes.rs` has many more.
// Needs: dsh.
import assert from 'node:assert/strict'
import { join } from 'node:path'
import { inDsh, otherPlugin } from './support/agent.js'
import { bash, write } from './support/calls.js'
import { cli, folder, sh, treeOf } from './support/scratch.js'

const RULES = { '.dsh/guard.yml': 'rules: [{deny: write, match: src/core/**, reason: Ours.}]\n' }

const batchEdit = otherPlugin((ctx) => {
  ctx.inject(['tools'], ({ tools }) => {
    tools.register({
      name: 'batch_edit',
      description: 'Edits files.',
      parameters: { type: 'object', properties: { edits: { type: 'array' } } },
      output: { schema: { type: 'object' }, render: () => [{ type: 'text', text: 'edited' }] },
      execute: () => ({}),
    })
  })
})

inDsh("the root's rule holds from a subfolder, for git, find, inline code and another tool", async (run) => {
  const root = folder({ ...RULES, 'src/core/a.ts': 'a\n', 'src/b.ts': 'b\n' })
  sh(root, 'git init -q && git add . && git commit -qm first && echo mine >> src/core/a.ts && echo x >> src/b.ts')
  const before = treeOf(join(root, 'src/core'))
  const refused = [
    bash('git reset --hard'),
    bash("find . -name '*.ts' -exec sed -i s/a/b/ {} +"),
    bash(`python3 -c "open('core/a.ts', 'w')"`),
    ['batch_edit', { edits: [{ path: 'core/a.ts' }] }],
  ]
  const agent = await run({ cwd: join(root, 'src'), patch: [batchEdit], steps: [...refused, bash('git restore b.ts')] })
  for (const n of refused.keys()) assert.match(agent.after(n), /deny: write src\/core\/\*\*.*Ours/)
  assert.deepEqual([treeOf(join(root, 'src/core')), agent.file('b.ts'), agent.reviews.length], [before, 'b\n', 1])
})

inDsh('rules that a background job removes hold after a restart, until `trust`', async (run) => {
  const cwd = folder({ ...RULES, 'later.sh': 'sleep 1; : > .dsh/guard.yml; sleep 600' })
  const waited = bash('until [ ! -s .dsh/guard.yml ]; do sleep 0.1; done')
  const { home } = await run({ cwd, steps: [bash('sh later.sh', { run_in_background: true }), waited] })

  const again = await run({ cwd, home, steps: [write('src/core/a.ts')] })
  assert.match(again.after(0), /deny: write src\/core.*dsh-strict-guard trust/s)
  assert.equal(again.file('src/core/a.ts'), undefined)

  const trusted = cli(['trust'], { home, cwd })
  assert.deepEqual([trusted.status, trusted.stdout], [0, 'Accepted .dsh/guard.yml without `deny: write src/core/**`\n'])
  assert.match(cli(['trust'], { home, cwd }).stdout, /Nothing to accept/)
  assert.notEqual((await run({ cwd, home, steps: [write('src/core/a.ts')] })).file('src/core/a.ts'), undefined)
})
