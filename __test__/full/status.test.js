// In a real dsh: Stop, undo, renames, timeouts, restarts and jobs close no problem, and `status` says so.
// Needs: dsh.
import assert from 'node:assert/strict'
import { writeFiles } from '../../scripts/harness/dsh.js'
import { inDsh } from '../support/agent.js'
import { bash, write } from '../support/calls.js'
import { readJob } from '../support/platform.js'
import { cli, folder, statusOf } from '../support/scratch.js'

const manyFiles = (count) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`many/${n % 50}/${n}`, `${n}`]))

function checkStatus({ home, cwd }, ...args) {
  const { status, stdout, stderr } = cli(['status', '--json', ...args], { home, cwd })
  assert.ok(stdout, stderr)
  return { code: status, problems: JSON.parse(stdout).problems }
}

const kindsOf = (agent) => checkStatus(agent).problems.map(({ kind, path, state }) => `${kind} ${path} ${state}`)

inDsh('Stop during a command leaves its problem open, among thousands of files', async (run) => {
  const agent = await run({
    files: { ...manyFiles(2000), 'core/a': 'good\n', 'core/b': 'good\n' },
    gate: { criticalChecks: { 'core/**': ['sh', '-c', '! grep bad core/*'] } },
    steps: [bash('echo bad > core/a; sleep 20'), bash('echo more >> core/b')],
    scenario: async ({ open }) => {
      const { readFileSync } = await import('node:fs')
      const session = await open()
      const watch = setInterval(() => {
        if (!readFileSync('core/a', 'utf8').includes('bad')) return
        clearInterval(watch)
        session.agent.cancel({ kind: 'user' })
      }, 20)
      await session.say('Tidy the project files.')
      const status = await session.command('/guard')
      await session.say('Go on.')
      return status
    },
  })
  assert.match(agent.result, /Open problem: .*grep bad.*core\/a/)
  assert.equal(agent.file('core/b'), 'good\n')
  assert.ok(agent.log().some((entry) => entry.code === 'STRICT_GATE_CRITICAL_PATH'))
})

inDsh("Stop during a scan does not make the person's next edit the agent's", async (run) => {
  const agent = await run({
    files: { ...manyFiles(6000), 'mine.txt': 'old\n' },
    steps: [bash('./generate'), bash('sh -c "$(echo touch made)"; make')],
    scenario: async ({ ctx, open }) => {
      const { writeFileSync } = await import('node:fs')
      const session = await open()
      let isFirst = true
      ctx.on('llm/stream', (options, next) => {
        if (isFirst && options.system?.includes('guard-action')) {
          isFirst = false
          setTimeout(() => session.agent.cancel({ kind: 'user' }), 200)
        }
        return next()
      })
      await session.say('Tidy the project files.')
      await new Promise((resolve) => setTimeout(resolve, 3000))
      writeFileSync('mine.txt', 'typed by the person\n')
      await session.say('Go on.')
      return [await session.command('/guard changes'), await session.command('/guard undo')]
    },
  })
  assert.match(agent.result[0], /added made/)
  assert.doesNotMatch(agent.result[0], /mine\.txt/)
  assert.deepEqual(['mine.txt', 'made'].map(agent.file), ['typed by the person\n', undefined])
})

inDsh('a problem survives an undo, a rename and a restart, and `status` exits 1 and then 0', async (run) => {
  const agent = await run({
    steps: [write('b.py', 'x = (\n'), bash('echo "x = 1" > b.py'), ['strict_undo', {}], bash('mv b.py c.py')],
  })
  assert.match(agent.notices(4)[0], /Before you finish.*c\.py:1:5/s)
  const { code, problems } = checkStatus(agent)
  assert.deepEqual([code, problems.map(({ kind, path }) => [kind, path])], [1, [['syntax', 'c.py']]])
  assert.match(problems[0].message, /c\.py:1:5/)
  assert.match(cli(['status'], agent).stdout, /Open problem: a syntax error, c\.py/)
  writeFiles(agent.cwd, { 'c.py': 'x = 2\n' })
  assert.deepEqual(checkStatus(agent), { code: 0, problems: [] })

  writeFiles(agent.cwd, { 'c.py': 'x = (\n' })
  const { session } = statusOf(agent)
  await run({ home: agent.home, cwd: agent.cwd, steps: ['Nothing to do.'] })
  assert.deepEqual([checkStatus(agent).code, checkStatus(agent, '--session', session).code], [0, 1])
  assert.equal(cli(['status', '--session', 'no-such'], agent).status, 2)
})

inDsh('a timeout closes nothing, and `status` runs no command', async (run) => {
  const checker = ['sh', '-c', 'test -e slow && sleep 20; ! grep -n BAD "$0"', '{file}']
  const agent = await run({
    gate: {
      postWriteCheckers: [{ match: '*.x', command: checker, timeoutMs: 2000 }],
      finishChecks: { '*.x': ['sh', '-c', 'echo ran >> runs; false'] },
      finishRounds: 0,
    },
    steps: [write('a.x', 'BAD\n'), write('slow')],
  })
  assert.match(agent.output, /is unknown: a\.x/)
  writeFiles(agent.home, { 'profiles/another/package.json': '{"dependencies": {"dsh-strict-guard": "*"}}' })
  assert.deepEqual(kindsOf(agent), ['finish-check a.x open', 'syntax a.x open'])
  writeFiles(agent.cwd, { 'a.x': 'mended by the person\n' })
  assert.deepEqual(kindsOf(agent), ['finish-check a.x unknown', 'syntax a.x unknown'])
  assert.equal(agent.file('runs'), 'ran\n')
})

inDsh("a job's change is checked at the end of the turn", async (run) => {
  const agent = await run({
    files: { 'build.sh': 'sleep 1; echo "let a = (" > src/a.js', 'src/a.js': '' },
    steps: [bash('sh build.sh', { run_in_background: true }), readJob()],
  })
  assert.match(agent.requests.at(-1).text, /Before you finish.*src\/a\.js/s)
})

inDsh('a file that the person has half typed beside a dev server sends nobody back', async (run) => {
  const cwd = folder({ 'a.py': 'x = 1\n' })
  const personTypes = () => {
    writeFiles(cwd, { 'a.py': 'x = max(\n' })
    return 'Done.'
  }
  const agent = await run({ cwd, steps: [bash('sleep 60 | sh', { run_in_background: true }), personTypes] })
  assert.equal(agent.requests.length, 2)
  assert.match(agent.output, /may not have caused them.*\nOpen problem: a syntax error, a\.py/)
})
