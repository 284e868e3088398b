// In a real dsh, what the reviewer is told can be undone does come back.
// Needs: dsh.
import assert from 'node:assert/strict'
import { randomBytes } from 'node:crypto'
import { inDsh } from '../support/agent.js'
import { bash } from '../support/calls.js'
import { cli, folder, sh, treeOf } from '../support/scratch.js'

const STORE = 8_000_000
const PHOTO = 100_000

/** A folder with no repository, whose `photos` take this share of the store. */
function withPhotos(percent) {
  const names = Array.from({ length: (STORE * percent) / 100 / PHOTO }, (_, n) => `photos/${1000 + n}.jpg`)
  const photos = names.map((name) => [name, randomBytes(PHOTO / 2).toString('hex')])
  return folder({ ...Object.fromEntries(photos), 'photos/captions.txt': 'Written by hand.\n' })
}

/** How many files the last review of a call was told of in these words. */
function countTold(agent, words) {
  const lines = agent.reviews.findLast((review) => review.text.includes('Deletes or moves away')).text.split('\n')
  const line = lines.find((one) => one.startsWith('Deletes or moves away') && one.includes(words)) ?? ''
  return (line.match(/"[^"]+"/g)?.length ?? 0) + Number(/\(\+(\d+)\)$/.exec(line)?.[1] ?? 0)
}

/** A turn that scans the folder, one that deletes it, and one more that gives a pruning its chance. */
const deletePhotos = (run, cwd) =>
  run({
    cwd,
    gate: { ledgerMaxBytes: STORE },
    steps: [bash('sh -c "$(echo true)"'), 'Done.', bash('rm -r photos'), 'Done.', bash('echo later > notes.txt')],
    scenario: async ({ open }) => {
      const { existsSync } = await import('node:fs')
      const session = await open()
      await session.say('Tidy the project files.')
      await session.say('Delete the photos.')
      const status = await session.command('/guard')
      await session.say('Add a note.')
      const wasDeleted = !existsSync('photos')
      await session.command('/guard rewind --to 2 --partial')
      return { status, wasDeleted }
    },
  })

inDsh("a folder just under the store's size is deleted and comes back whole", async (run) => {
  const cwd = withPhotos(90)
  const before = treeOf(cwd)
  const agent = await deletePhotos(run, cwd)
  assert.deepEqual([countTold(agent, '(can be undone)'), countTold(agent, 'cannot be undone')], [73, 0])
  assert.ok(agent.result.wasDeleted)
  assert.doesNotMatch(agent.result.status, /no copy/)
  assert.deepEqual(treeOf(cwd), before)
})

inDsh('of a folder that does not fit, the reviewer is told which part will not come back', async (run) => {
  const cwd = withPhotos(120)
  const before = treeOf(cwd)
  const agent = await deletePhotos(run, cwd)
  assert.deepEqual([countTold(agent, '(can be undone)'), countTold(agent, 'cannot be undone')], [73, 24])
  assert.match(agent.result.status, /deleted with no copy: photos\/1072\.jpg/)
  const promised = Object.entries(before).filter(([name]) => !(Number(/\d+/.exec(name)) >= 1072))
  const { 'notes.txt': _, ...after } = treeOf(cwd)
  assert.deepEqual(after, Object.fromEntries(promised))
})

inDsh('a file is copied again after the person has deleted both its repository and the store', async (run) => {
  const cwd = folder({ 'thesis.txt': 'Years of work.\n' })
  sh(cwd, 'git init -q && git add . && git commit -qm first && echo Uncommitted. > draft.txt')
  const agent = await run({
    cwd,
    steps: [bash('sh -c "$(echo true)"'), 'Done.', bash('rm thesis.txt draft.txt')],
    scenario: async ({ open }) => {
      const { execSync } = await import('node:child_process')
      const { rmSync } = await import('node:fs')
      const session = await open()
      await session.say('Tidy the project files.')
      rmSync('.git', { recursive: true })
      execSync('git init -q')
      rmSync(`${process.env.DSH_HOME}/rule-guard/ledger`, { recursive: true })
      await session.say('Delete both.')
    },
  })
  assert.deepEqual([countTold(agent, '(can be undone)'), agent.file('thesis.txt')], [2, undefined])
  assert.equal(cli(['undo'], agent).status, 0)
  assert.deepEqual(['thesis.txt', 'draft.txt'].map(agent.file), ['Years of work.\n', 'Uncommitted.\n'])
})
