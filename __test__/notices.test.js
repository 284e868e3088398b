// What rides on a result: syntax notices and repeat notices.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { bash, edit, write } from './support/calls.js'
import { mount } from './support/guard.js'

const noticesOf = async (agent, ...calls) => {
  const all = []
  for (const call of calls) all.push((await agent.call(call)).notices)
  return all
}
const which = (notices) => notices.flatMap((text, n) => (text ? n : []))

test('errors that a file came with are not news', async (t) => {
  const agent = mount(t, {
    files: { 'a.py': 'a = 1\nb = = 2\nc = = 3\n', 'a.js': 'let a\nlet a\n', 'a.json': '{\n"a": 1,\n}\n' },
  })
  const quiet = [
    edit('a.py', 'a = 1', 'import os\n\na = 2'),
    edit('a.py', 'b = =', 'b ='),
    bash('cp a.js b.js'),
    bash('sed -i s/1/2/ a.json'),
  ]
  assert.deepEqual(which(await noticesOf(agent, ...quiet)), [])
  const { notices } = await agent.call(edit('a.js', 'let a\n', 'let b\nlet b\nlet a\n'))
  assert.match(notices, /a\.js:2:5: .*`b`.*\n {4}let b\n {8}\^$/)
})

test('diagnostics are capped by `maxDiagnostics`', async (t) => {
  const agent = mount(t, { gate: { maxDiagnostics: 2 } })
  const { notices } = await agent.call(write('a.jsonl', '{\n'.repeat(5)))
  assert.deepEqual([notices.match(/^a\.jsonl:\d/gm).length, notices.endsWith('and 3 more')], [2, true])
})

test('a file past a limit, or with a missing checker, is "not checked"', async (t) => {
  const agent = mount(t, {
    gate: {
      postWriteCheckers: {
        '*.rb': ['no-such-checker'],
        '*.slow': { command: ['sh', '-c', 'sleep 600'], timeoutMs: 200 },
      },
    },
  })
  const notices = await noticesOf(
    agent,
    write('a.js', '['.repeat(100_000)),
    write('lib/a.rb'),
    write('a.slow'),
    write('a.md'),
  )
  assert.match(notices[0], /a\.js was not checked: it is nested/)
  assert.match(notices[1], /was not checked: `no-such-checker` could not be started/)
  assert.match(notices[2], /was not checked: .*timed out/)
  assert.equal(notices[3], '')
})

test('a configured checker gets the file as one argument, and reports only what is new', async (t) => {
  const check = ['sh', '-c', '! grep -Hn bad "$0"']
  const agent = mount(t, {
    files: { 'old.conf': 'bad\n' },
    gate: { postWriteCheckers: [{ match: '**/*.conf', command: check }] },
  })
  const notices = await noticesOf(agent, write('a b;touch x.conf', 'good\nbad\n'), write('old.conf', 'new\nbad\n'))
  assert.match(notices[0], /a b;touch x\.conf:2:1: bad/)
  assert.deepEqual([notices[1], agent.file('x.conf')], ['', undefined])
})

test('answers, polling and different failures bring no repeat notice', async (t) => {
  const agent = mount(t, { files: { 'a.txt': 'a\n' } })
  const calls = [0, 1, 2, 3].flatMap((n) => [
    bash('grep missing a.txt'),
    ['job_output', { id: 'job', result: { exitCode: 1, output: 'Error: the build broke' } }],
    bash(`echo 'FAILED tests/test_a.py::test_${'abcd'[n]} - assert 0'; exit 1`),
    bash(`python3 -c 'import missing_${'abcd'[n]}'`),
  ])
  assert.deepEqual(which(await noticesOf(agent, ...calls)), [])
})

test('a success of the same action, or a message from the person, resets the count', async (t) => {
  const agent = mount(t)
  const cat = bash('cat a.txt')
  assert.deepEqual(which(await noticesOf(agent, cat, cat, write('a.txt'), cat, bash('rm a.txt'), cat, cat)), [])
  agent.say('Try again.')
  assert.deepEqual(which(await noticesOf(agent, cat, bash('ls'), cat, cat)), [3])
})

test('a refused connection is a reason to wait', async (t) => {
  const check = bash("echo 'curl: (7) Failed to connect to localhost port 3000' >&2; exit 7")
  const [, , notice] = await noticesOf(mount(t), check, check, check)
  assert.match(notice, /wait a few seconds and send the same call again/)
  assert.doesNotMatch(notice, /Change something/)
})

test("a notice that could not ride on its result goes with that session's next one", async (t) => {
  const agent = mount(t, { gate: { repeatThreshold: 1 } })
  const after = (session, outcome) =>
    agent.guard.after(0, { place: { ...agent.place, session, root: session }, id: 'late', tool: 'read' }, outcome)
  assert.deepEqual(await after('one', { isError: true, code: 'FS_NOT_FOUND', late: true }), [])
  assert.deepEqual(await after('two', {}), [])
  assert.match((await agent.call(bash('ls'))).notices, /no such file/)
})
