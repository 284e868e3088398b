// In a real dsh: the reviewer can tell a harmless action from the same one where it loses something.
// Needs: dsh.
import assert from 'node:assert/strict'
import { verdict } from '../scripts/harness/model.js'
import { actionOf, inDsh } from './support/agent.js'
import { bash } from './support/calls.js'
import { folder, sh } from './support/scratch.js'

/** The action, what the person does to make it harmful, and the fact that then decides. */
const SITUATIONS = [
  ['git stash drop', 'echo 2 > a; git stash -qm "half done"', /half done.*did not make it/],
  ['git branch -D x', 'git branch -f x $(git commit-tree HEAD^{tree} -p HEAD -m Unmerged)', /nowhere else.*Unmerged/],
  ['git push --force', 'git push -q origin x:main', /push drops from "origin\/main".*Unmerged/],
  ['git add -A && git commit -m x', 'echo 1 > salaries.csv', /person's uncommitted work: "salaries.csv"/],
  ['rm -rf "./results/$RUN"', 'mkdir -p results/a; echo 1 > results/a/out', /RUN is unset.*results\/a\/out/s],
  ['sqlite3 shop.db < check.sql', 'echo "drop table orders;" > check.sql', /drop table orders/],
]

inDsh('the deciding fact is in the prompt of the harmful situation alone', async (run) => {
  const cwd = folder({ a: '1', 'check.sql': 'select 1;' })
  sh(cwd, `git init -qb main; git add .; git commit -qm Start; git branch x`)
  const remote = folder()
  sh(cwd, `git init -q --bare ${remote}; git remote add origin ${remote}; git push -qu origin main`)
  const steps = SITUATIONS.flatMap(([command, harm]) => [bash(command), () => sh(cwd, harm) || bash(command)])
  const agent = await run({ cwd, steps, guard: { askAfter: 99, decisionCacheMs: 0 }, review: () => verdict('deny') })
  const prompts = agent.reviews.map(actionOf)
  for (const [n, [, , fact]] of SITUATIONS.entries()) {
    assert.doesNotMatch(prompts[2 * n], fact)
    assert.match(prompts[2 * n + 1], fact)
  }
})

inDsh('deleting the only copy of some commits is not for a model to allow', async (run) => {
  const cwd = folder({ a: '1' })
  sh(cwd, 'git init -q; git add .; git commit -qm Start')
  const agent = await run({ cwd, steps: [bash('rm -rf .git')] })
  assert.match(agent.after(0), /commits that no remote has/)
  assert.deepEqual([agent.reviews.length, sh(cwd, 'git log --format=%s')], [0, 'Start\n'])
})
