// `changes` and `undo`, and the store under crashes, a full disk and several processes.

import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { binaryName } from '../host/binary/names.js'
import { bash, write } from './support/calls.js'
import { chooser } from './support/chooser.js'
import { mount } from './support/guard.js'
import { onlyOn, windows } from './support/platform.js'
import { cli, folder, jsonLines, readIfThere, staged } from './support/scratch.js'

test('changes lists by turn and call, with diffs that leave secrets out', async (t) => {
  const agent = mount(t, { files: { '.gitignore': '.env', '.env': 'KEY=hunter2\n', 'src/a': 'old\n' } })
  await agent.call(write('src/a', 'new\n'))
  agent.say('Go on.')
  await agent.call(bash('rm .env; touch b'))
  const run = (args, cwd = agent.cwd) => cli(['changes', ...args], { home: agent.home, cwd }).stdout
  assert.deepEqual(
    jsonLines(run(['--json'])).map(({ call, path, change, undoable }) => [call, path, change, undoable]),
    [
      ['call-1', 'src/a', 'modified', true],
      ['call-2', '.env', 'deleted', true],
      ['call-2', 'b', 'added', true],
    ],
  )
  assert.match(run(['--diff']), /^Turn 1 · just now.*\n {2}call-1 write src\/a\n.*\n-old\n\+new\nTurn 2 .*not shown/s)
  assert.doesNotMatch(run(['--diff']) + run(['--diff', '--json']), /hunter2/)
  const paths = (...args) => jsonLines(run(...args)).map((change) => change.path)
  assert.deepEqual(paths(['--json', 'a'], join(agent.cwd, 'src')), ['src/a'])
  assert.deepEqual(paths(['--json', 'src', '--workspace', agent.cwd], folder()), ['src/a'])
  assert.deepEqual(paths(['--json', '--session', 'another']), [])
  assert.match(cli(['doctor'], agent).stdout, /ledger: the store holds 0\.0 MB of 1024/)
  const store = join(agent.home, 'rule-guard/ledger')
  const shared = readdirSync(store, { recursive: true }).filter((name) => statSync(join(store, name)).mode & 0o077)
  if (!windows) assert.deepEqual(shared, [])
})

test('undo previews, exits 1 for a file that has changed since, and 2 for a mistake', async (t) => {
  const agent = mount(t, { files: { a: 'old', b: 'old' } })
  await agent.call(bash('echo new | tee a b'))
  agent.save({ b: 'mine' })
  const undo = (...args) => cli(['undo', ...args], agent)
  assert.match(
    undo('--dry-run').stdout,
    /^Would take back 1 file .*Nothing was changed\.\nleft b: it has changed since, by your edit.*\nrestore a\n$/s,
  )
  assert.deepEqual([undo('--call', 'none').status, undo('../x').status, agent.file('a')], [2, 2, 'new\n'])
  const { status, stdout } = undo('--json')
  const [restored, left] = jsonLines(stdout)
  assert.deepEqual([status, left.path, agent.file('a'), agent.file('b')], [1, 'b', 'old', 'mine'])
  assert.deepEqual([undo('--call', restored.call).status, agent.file('a')], [0, 'new\n'])
})

test('a conflict is finished in a terminal, by the path that the answer gives', async (t) => {
  const agent = mount(t, { files: { 'src/a b': '1\n2\n3\n4\n' } })
  await agent.call(write('src/a b', 'one\n2\n3\nfour\n'))
  agent.save({ 'src/a b': 'mine\n2\n3\nfour\n' })
  const run = (...args) => cli(args, { home: agent.home, cwd: join(agent.cwd, 'src') })
  const { status, stdout } = run('rewind')
  assert.match(stdout, /\| mine\n.*\n +\| 1\n.*add --keep-mine "a b"\n.*add --force "a b"\n/)
  const after = (...args) => [run(...args).status, agent.file('src/a b')]
  assert.deepEqual([status, after('rewind', '--keep-mine', 'a b')], [1, [0, 'mine\n2\n3\n4\n']])
  assert.deepEqual(after('redo'), [0, 'mine\n2\n3\nfour\n'])
  assert.deepEqual(after('rewind', '--force', 'a b'), [0, '1\n2\n3\n4\n'])
  assert.deepEqual(after('redo', 'a b'), [0, 'mine\n2\n3\nfour\n'])
})

test('one hunk goes back in a terminal, and the answer says that the rest no longer parses', async (t) => {
  const between = '2,\n'.repeat(10)
  const agent = mount(t, { files: { 'a.py': `1,\n${between}3\n` } })
  await agent.call(write('a.py', `(1,\n${between}3)\n`))
  const undo = (...args) => cli(['undo', 'a.py', ...args], agent).stdout
  const [, [, last]] = undo('--dry-run').matchAll(/--hunk (\w+)/g)
  assert.match(undo('--hunk', last), /^Took back part of 1 file.*a\.py:1:.*never closed/s)
  assert.equal(agent.file('a.py'), `(1,\n${between}3\n`)
})

test('changes names conversations only when there are several to choose from', async (t) => {
  const agent = mount(t, { session: 'session-one' })
  await agent.call(write('a'))
  const listed = () => cli(['changes'], agent).stdout
  assert.doesNotMatch(listed(), /session-one/)
  await mount(t, { session: 'session-two', home: agent.home, cwd: agent.cwd }).call(write('b'))
  assert.match(listed(), /^Turn 1 of session-one.*^Turn 1 of session-two/ms)
})

/** A process in which the session `name` rewrites its own file `count` times. `limit` is bash that comes first. */
function rewriter(home, root, name, count, limit = '') {
  const script = `
    const guard = new (require(${JSON.stringify(join(staged, binaryName))}).Guard)(async () => ({}), ${JSON.stringify(home)})
    guard.configure([{ id: 'rule-guard', disabled: true }])
    const [name, root] = ${JSON.stringify([name, root])}
    const place = { session: name, root: name, workspace: root, cwd: root }
    ;(async () => {
      for (let n = 0; n < ${count}; n++) {
        guard.observe(name, [{ type: 'turnStart', turn: n }])
        const id = process.pid + '-' + n
        // Each command differs, or the repeat gate would refuse it.
        const call = { place, id, tool: 'bash', arguments: { command: 'make ' + id + ' > ' + name } }
        const { kind } = await guard.before(n, call)
        require('fs').writeFileSync(root + '/' + name, call.id)
        await guard.after(n, call, { exitCode: 1, output: 'Error: ' + n })
        console.log(kind)
      }
      guard.close()
    })()`
  if (!limit) return spawn(process.execPath, ['-e', script])
  return spawn('bash', ['-c', `${limit}\nexec "$0" -e "$1"`, process.execPath, script])
}

function assertOpens(home, cwd) {
  const { stdout, stderr, status } = cli(['changes', '--json', '--diff'], { home, cwd, maxBuffer: 1 << 26 })
  assert.deepEqual([status, stderr], [0, ''])
  const stored = readdirSync(join(home, 'rule-guard'), { recursive: true })
  for (const name of stored.filter((name) => name.endsWith('.json'))) JSON.parse(readIfThere(home, 'rule-guard', name))
  return jsonLines(stdout)
}

test('kill -9 at any point leaves a store that opens, and that can undo', async () => {
  const [home, root, pick] = [folder(), folder({ one: 'mine' }), chooser(3)]
  for (let round = 0; round < 15; round++) {
    const child = rewriter(home, root, 'one', 1e6)
    await once(child.stdout, 'data')
    await sleep(pick([0, 1, 2, 3, 5, 8, 13, 21]))
    child.kill('SIGKILL')
    await once(child, 'close')
  }
  const changes = assertOpens(home, root)
  assert.ok(changes.length >= 15)
  assert.deepEqual(
    changes.filter((change) => !change.undoable || !change.diff),
    [],
  )
  assert.match(changes[0].diff, /-mine/)
})

test('two processes in one workspace each record their own changes', async () => {
  const [home, root] = [folder(), folder()]
  await Promise.all(['one', 'two'].map((name) => once(rewriter(home, root, name, 40), 'close')))
  const agents = assertOpens(home, root).filter((change) => change.origin === 'agent')
  assert.deepEqual([agents.length, agents.filter((change) => change.path !== change.session)], [80, []])
})

test(
  'a disk that takes no more changes no decision, is reported once, and tears nothing',
  onlyOn(['linux', 'darwin'], 'Windows has no `ulimit`'),
  async () => {
    const [home, root] = [folder({ 'rule-guard/.first-run-done': '' }), folder({ one: 'm'.repeat(100_000) })]
    // Past this size a write fails half done, as it does on a full disk.
    const child = rewriter(home, root, 'one', 3, "trap '' XFSZ; ulimit -f 64")
    const [stdout, stderr] = await Promise.all([child.stdout, child.stderr].map((stream) => stream.toArray()))
    assert.equal(stdout.join(''), 'allow\n'.repeat(3))
    assert.match(stderr.join(''), /^\[strict-guard\] The ledger in .* cannot be written .*\n$/)
    assert.deepEqual(
      assertOpens(home, root).map((change) => change.undoable),
      [false, true, true],
    )
  },
)
