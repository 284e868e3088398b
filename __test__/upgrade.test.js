// A data dir that commit f664ec6 wrote, in a conversation of three turns in the real dsh, opens whole.
// `fixtures/f664ec6.json` holds it, with the project as that conversation left it. Do not edit it.
import assert from 'node:assert/strict'
import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { writeFiles } from '../scripts/harness/dsh.js'
import { bash, write } from './support/calls.js'
import { mount } from './support/guard.js'
import { cli, folder, jsonLines, readIfThere, sh } from './support/scratch.js'
import { withProfile } from './support/shipping.js'

const WRITTEN_IN = '/tmp/project'
const GATE = {
  criticalPaths: ['src/core/**'],
  criticalChecks: [{ match: 'core', command: ['sh', '-c', '! grep bad core/*'] }],
  ledgerMaxDays: 36_500,
}

/** As format 1 names a file by what it is about. */
function digest(...parts) {
  const hash = createHash('sha256')
  for (const part of parts) hash.update(Buffer.from(new BigUint64Array([BigInt(part.length)]).buffer)).update(part)
  return hash.digest('hex')
}

/** Lays the fixture out, with a new folder in the place of the one that it was written in. */
function restored() {
  const [cwd, home] = [folder(), withProfile(GATE)]
  const spellings = (root) => [
    root,
    digest(root),
    digest(root).slice(0, 32),
    digest(`${root}/src/core/fee.spec.lean`),
    digest('check', root, 'notes/**', 'sh', '-c', '! grep -r FIXME notes'),
  ]
  let text = readFileSync(new URL('fixtures/f664ec6.json', import.meta.url), 'utf8')
  for (const [n, old] of spellings(WRITTEN_IN).entries()) {
    assert.ok(text.includes(old), old)
    text = text.replaceAll(old, spellings(cwd)[n])
  }
  const { dataDir, project, changes } = JSON.parse(text)
  writeFiles(join(home, 'rule-guard'), dataDir)
  writeFiles(cwd, project)
  sh(cwd, 'chmod -R u=rwX,go=rX . && touch -d @1798523746.755829584 .dsh/guard.yml')
  return { cwd, home, changes }
}

test('the ledger lists what it did, and takes back its oldest turn', () => {
  const { changes, ...at } = restored()
  const listed = jsonLines(cli(['changes', '--json'], at).stdout)
  assert.deepEqual(
    listed.map((change, n) => Object.fromEntries(Object.keys(changes[n]).map((key) => [key, change[key]]))),
    changes,
  )
  const calls = changes.filter(({ turn }) => turn === 1 || turn === 2).flatMap(({ call }) => ['--call', call])
  assert.equal(cli(['undo', ...calls], at).status, 0)
  assert.deepEqual(
    ['a.txt', 'gone.txt', 'made/new.txt'].map((name) => readIfThere(at.cwd, name)),
    ['one\n', 'mine\n', undefined],
  )
})

test('its turns rewind, and its undo is not reversed on the way', () => {
  const at = restored()
  const files = () =>
    ['a.txt', 'gone.txt', 'made/new.txt', 'b.py', 'scratch.txt'].map((name) => readIfThere(at.cwd, name))
  const before = files()
  const { status, stdout } = cli(['rewind', '--to', '1'], at)
  assert.deepEqual([status, files()], [0, ['one\n', 'mine\n', undefined, 'x = 1\n', undefined]], stdout)
  assert.deepEqual([cli(['redo'], at).status, files()], [0, before])
})

test('the conversation keeps its problems, grant, counters, held rule and trusted check', async (t) => {
  const { cwd, home } = restored()
  const agent = mount(t, { root: cwd, home, gate: GATE, session: 'session-kept' })
  const { text } = await agent.guard.command(0, { place: agent.place, input: '' })
  for (const kept of [
    /Open problem: .*`sh -c ! grep bad core\/\*`.*core\/a/,
    /Open problem: .*`sh -c ! grep -r FIXME notes`/,
    /merge\.txt:2 holds a merge marker/,
    /b\.py:2:5: `\(` was never closed/,
    /outside the user's goal.*other\.txt/,
    /No writing to dist\/\*\* \(taken out of/,
    /Allowed: the command npm test/,
    /Hard-rule refusals: 1,.*\nGoal reviews: 13,/,
  ])
    assert.match(text, kept)
  assert.doesNotMatch(text, /set aside|does not run until you trust/)
  assert.match((await agent.call(write('core/b'))).reason, /Refused: core\/b/)
  await agent.call(bash('npm test'))
  assert.equal(agent.reviews.length, 0)
})

test("the spec that the agent changed is still told from the person's", () => {
  assert.match(cli(['trust', '--dry-run'], restored()).stdout, /fee\.spec\.lean/)
})
