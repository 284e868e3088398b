// The data dirs that earlier commits wrote, each in one conversation in the real dsh, open whole.
// `fixtures/COMMIT.json` holds each, with the project as that conversation left it and what that commit's own command
// printed of it. Do not edit them.
import assert from 'node:assert/strict'
import { createHash } from 'node:crypto'
import { readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { writeFiles } from '../scripts/harness/dsh.js'
import { bash, write } from './support/calls.js'
import { mount } from './support/guard.js'
import { onlyOn, slashed } from './support/platform.js'
import { assertSucceeds, changesOf, cli, folder, readIfThere, sh, statusOf, withProfile } from './support/scratch.js'

const WRITTEN_IN = '/tmp/project'
const ON_UNIX = onlyOn(['linux', 'darwin'], 'Its fixture holds modes or times that no file on Windows has')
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

/** Lays a fixture out in new folders. `spellings` gives the names in it that depend on the project's folder. */
function layOut(commit, gate, spellings) {
  const [cwd, home] = [slashed(folder()), withProfile(gate)]
  const all = (root) => [root, digest(root), digest(root).slice(0, 32), ...spellings(root)]
  let text = readFileSync(new URL(`fixtures/${commit}.json`, import.meta.url), 'utf8')
  for (const [n, old] of all(WRITTEN_IN).entries()) {
    assert.ok(text.includes(old), old)
    text = text.replaceAll(old, all(cwd)[n])
  }
  const { dataDir, project, ...printed } = JSON.parse(text)
  writeFiles(join(home, 'rule-guard'), dataDir)
  writeFiles(cwd, project)
  sh(cwd, 'chmod -R u=rwX,go=rX .')
  return { cwd, home, ...printed }
}

/** `actual` without the fields that `expected` lacks, since a later release may add fields. */
function fieldsLike(expected, actual) {
  if (Array.isArray(actual)) return actual.map((item, n) => fieldsLike(expected?.[n], item))
  if (!expected || !actual || typeof expected !== 'object') return actual
  return Object.fromEntries(Object.keys(expected).map((key) => [key, fieldsLike(expected[key], actual[key])]))
}

const assertHolds = (actual, expected) => assert.deepEqual(fieldsLike(expected, actual), expected)

/** A conversation of three turns. */
function fromF664ec6() {
  const at = layOut('f664ec6', GATE, (root) => [
    digest(`${root}/src/core/fee.spec.lean`),
    digest('check', root, 'notes/**', 'sh', '-c', '! grep -r FIXME notes'),
  ])
  sh(at.cwd, 'touch -d @1798523746.755829584 .dsh/guard.yml')
  return at
}

test('f664ec6: the ledger lists what it did, and takes back its oldest turn', ON_UNIX, () => {
  const { changes, ...at } = fromF664ec6()
  assertHolds(changesOf(at), changes)
  const calls = changes.filter(({ turn }) => turn === 1 || turn === 2).flatMap(({ call }) => ['--call', call])
  assert.equal(cli(['undo', ...calls], at).status, 0)
  assert.deepEqual(
    ['a.txt', 'gone.txt', 'made/new.txt'].map((name) => readIfThere(at.cwd, name)),
    ['one\n', 'mine\n', undefined],
  )
})

test('f664ec6: its turns rewind, and its undo is not reversed on the way', ON_UNIX, () => {
  const at = fromF664ec6()
  const files = () =>
    ['a.txt', 'gone.txt', 'made/new.txt', 'b.py', 'scratch.txt'].map((name) => readIfThere(at.cwd, name))
  const before = files()
  const { status, stdout } = cli(['rewind', '--to', '1'], at)
  assert.deepEqual([status, files()], [0, ['one\n', 'mine\n', undefined, 'x = 1\n', undefined]], stdout)
  assert.deepEqual([cli(['redo'], at).status, files()], [0, before])
})

test(
  'f664ec6: the conversation keeps its problems, grant, counters, held rule and trusted check',
  ON_UNIX,
  async (t) => {
    const { cwd, home } = fromF664ec6()
    const agent = mount(t, { cwd, home, gate: GATE, session: 'session-kept' })
    const { text } = await agent.guard.command(0, { place: agent.place, input: '' })
    for (const kept of [
      /Open problem: .*`sh -c ! grep bad core\/\*`.*core\/a/,
      /Open problem: .*`sh -c ! grep -r FIXME notes`/,
      /merge\.txt:2 holds a merge marker/,
      /b\.py:2:5: `\(` was never closed/,
      /outside the user's goal.*other\.txt/,
      /\(taken out of .*\n(- .*\n)*- No writing to dist\/\*\*/,
      /Allowed: the command npm test/,
      /Reviews so far: 13,/,
    ])
      assert.match(text, kept)
    assert.doesNotMatch(text, /set aside|does not run until you/)
    assert.match((await agent.call(write('core/b'))).reason, /Refused: core\/b/)
    await agent.call(bash('npm test'))
    assert.equal(agent.reviews.length, 0)
  },
)

test("f664ec6: the spec that the agent changed is still told from the person's", () => {
  assert.match(cli(['trust', '--dry-run'], fromF664ec6()).stdout, /fee\.spec\.lean/)
})

const GATE_WITH_FINISH_CHECK = {
  ...GATE,
  finishChecks: [{ match: 'notes/**', command: ['sh', '-c', '! grep -r FIXME notes'] }],
}

/**
 * A conversation of four turns. The first deleted an ignored file, the second was rewound and redone, and the third
 * was rewound. The fourth left eight problems open, and then one of its files was undone.
 */
function from0c4ba78() {
  const at = layOut('0c4ba78', GATE_WITH_FINISH_CHECK, (root) => [
    digest(root, 'sh tools/lint.sh').slice(0, 32),
    digest(root, 'session-kept').slice(0, 32),
  ])
  // That is the mode of the files that dsh's `write` made.
  sh(at.cwd, 'chmod 600 made/new.txt debris.txt')
  // A failed check is stored with a digest of its files' paths, sizes and times, which differ in the new folder.
  const stamp = (name) => {
    const { size, mtimeNs } = statSync(join(at.cwd, name), { bigint: true })
    return `${at.cwd}/${name} (${size}, ${mtimeNs})`
  }
  const file = `rule-guard/sessions/${digest('session-kept').slice(0, 32)}.json`
  const session = JSON.parse(readIfThere(at.home, file))
  for (const [kind, names] of [
    ['critical-check', ['core/a', 'core/b']],
    ['finish-check', ['notes/n.md']],
  ])
    for (const problem of Object.values(session.state.problems.open[kind])) problem.inputs = digest(...names.map(stamp))
  writeFiles(at.home, { [file]: JSON.stringify(session) })
  return at
}

const problemsIn = ({ problems }) => problems.map(({ kind, path, state }) => `${kind} ${path} ${state}`).sort()
const contents = ({ cwd }, names) => Object.fromEntries(names.map((name) => [name, readIfThere(cwd, name)]))
const assertFiles = (at, expected) => assert.deepEqual(contents(at, Object.keys(expected)), expected)

test('0c4ba78: the ledger lists each change, with its rewinds, its redo and its undo', () => {
  const { changes, home, cwd } = from0c4ba78()
  assertHolds(changesOf({ home, cwd }), changes)
})

test("0c4ba78: `status` has the last turn's notes", () => {
  const at = from0c4ba78()
  const { session, turn } = statusOf(at)
  const { refused, ...facts } = at.status.turn
  assert.equal(session, 'session-kept')
  assertHolds(turn, { ...facts, refused: refused.map(({ call }) => ({ call })) })
  assert.match(turn.refused[0].reason, /generated\/\*\*/)
})

test('0c4ba78: each kind of problem is still open, and says what is wrong', () => {
  const at = from0c4ba78()
  const status = statusOf(at)
  assert.deepEqual(problemsIn(status), problemsIn(at.status))
  for (const [path, fact] of Object.entries({
    'b.py': /b\.py:2.*never closed/,
    'merge.txt': /merge\.txt:2/,
    'core/a': /grep bad core/,
    'notes/n.md': /grep -r FIXME notes/,
    'debris.txt': /The turn left debris\.txt behind/,
    'generated/api.txt': /generated\/\*\*/,
  }))
    assert.match(status.problems.find((problem) => problem.path === path).message, fact)
})

test('0c4ba78: a problem closes once its file is back as it was', () => {
  const at = from0c4ba78()
  sh(at.cwd, 'rm debris.txt')
  writeFiles(at.cwd, {
    'b.py': 'x = 1\n',
    'merge.txt': 'plain\n',
    'other.txt': 'other\n',
    'src/core/fee.py': 'FEE = 300\n',
    'generated/api.txt': 'generated\n',
  })
  assert.deepEqual(problemsIn(statusOf(at)), ['critical-check core/a open', 'finish-check notes/n.md open'])
})

test('0c4ba78: its last undo is redone', () => {
  const at = from0c4ba78()
  assertSucceeds(['redo'], at)
  assertFiles(at, { 'scratch.txt': 'scratch\n', 'draft.txt': undefined })
})

test('0c4ba78: a rewind passes over the turn that was rewound, and takes back the one that was redone', ON_UNIX, () => {
  const at = from0c4ba78()
  assertSucceeds(['rewind'], at)
  assertFiles(at, {
    'b.py': 'x = 1\n',
    'debris.txt': undefined,
    'scratch.txt': undefined,
    'a.txt': 'one\ntwo\nthree\n',
  })
  assertSucceeds(['rewind'], at)
  assertFiles(at, { 'a.txt': 'one\ntwo\n', 'draft.txt': undefined, 'made/new.txt': 'new\n' })
})

test('0c4ba78: a rewind of all turns brings the ignored file back, and is redone', ON_UNIX, () => {
  const at = from0c4ba78()
  const atStart = {
    'data/rows.csv': 'id,score\n1,7\n',
    'a.txt': 'one\n',
    'gone.txt': 'mine\n',
    'made/new.txt': undefined,
    'draft.txt': undefined,
    'core/a': 'good\n',
  }
  const atEnd = contents(at, Object.keys(atStart))
  assert.equal(atEnd['data/rows.csv'], undefined)
  assertSucceeds(['rewind', '--to', '1'], at)
  assertFiles(at, atStart)
  assertSucceeds(['redo'], at)
  assertFiles(at, atEnd)
})

test("0c4ba78: the `always` grant spares a review in any conversation, and the conversation's grant in its own", async (t) => {
  const { cwd, home } = from0c4ba78()
  const reviewsOf = async (session, command) => {
    const agent = mount(t, { cwd, home, gate: GATE_WITH_FINISH_CHECK, session })
    assert.equal((await agent.call(bash(command))).kind, 'allow')
    agent.guard.close()
    return agent.reviews.length
  }
  assert.equal(await reviewsOf('session-kept', 'sh tools/count.sh'), 0)
  assert.equal(await reviewsOf('another', 'sh tools/lint.sh'), 0)
  assert.equal(await reviewsOf('another', 'sh tools/count.sh'), 1)
})
