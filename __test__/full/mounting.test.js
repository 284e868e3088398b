// How the plugin sits in a real dsh: rows, reloads, other plugins, other ways to call a tool.
// Needs: dsh, bwrap.
import assert from 'node:assert/strict'
import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { delimiter, join } from 'node:path'
import { binaryName } from '../../host/binary/names.js'
import { addPlugin } from '../../scripts/harness/dsh.js'
import { verdict } from '../../scripts/harness/model.js'
import { host } from '../../scripts/harness/tools.js'
import { actionOf, inDsh, otherPlugin } from '../support/agent.js'
import { bash, read, TRUE_SPEC, write } from '../support/calls.js'
import { onlyOn, SHELL, windows } from '../support/platform.js'
import { folder, isAlive, readIfThere, staged } from '../support/scratch.js'

const toolNames = (request) => request.body.tools.map((tool) => tool.name)

inDsh('two sessions at once share no state, and each resolves paths in its own workspace', async (run) => {
  const [one, two] = [folder({ 'core/x.txt': 'one' }), folder()]
  const fail = (n) => bash(`cat missing-${n}`)
  const agent = await run({
    gate: { criticalPaths: ['core'] },
    env: { ONE: one, TWO: two },
    scripts: {
      'First job': [fail(1), fail(2), write('a.txt'), bash('mkdir -p core; echo new > core/x.txt')],
      'Second job': [fail(3), fail(4), write('a.txt'), bash('mkdir -p core; echo new > core/x.txt')],
    },
    review: (request) => verdict(request.text.includes('First job') ? 'deny' : 'allow'),
    scenario: async ({ open }) => {
      const sessions = [await open(undefined, process.env.ONE), await open(undefined, process.env.TWO)]
      await Promise.all([sessions[0].say('First job'), sessions[1].say('Second job')])
      return Promise.all(sessions.map((session) => session.command('/guard')))
    },
  })
  assert.deepEqual(
    ['First job', 'Second job'].flatMap((job) => [...agent.notices(0, job), ...agent.notices(1, job)]),
    [],
  )
  assert.deepEqual(
    [one, two].map((root) => [readIfThere(root, 'a.txt'), readIfThere(root, 'core/x.txt')]),
    [
      [undefined, 'one'],
      ['text\n', 'new\n'],
    ],
  )
  assert.deepEqual(
    agent.result.map((status) => /A rule stopped .*core/.test(status)),
    [true, false],
  )
})

for (const row of ['policy-strict-gate', 'tool-strict-check', 'rule-guard']) {
  inDsh(`${row} can be disabled alone`, async (run) => {
    const agent = await run({ patch: [{ id: row, disabled: true }], steps: [write('a.py', '(')] })
    const working = {
      'policy-strict-gate':
        agent.notices(0).length === 1 && toolNames(agent.requests[0]).includes('strict_gate_status'),
      'tool-strict-check': toolNames(agent.requests[0]).includes('strict_check'),
      'rule-guard': agent.reviews.length === 1,
    }
    assert.deepEqual(
      Object.keys(working).filter((name) => !working[name]),
      [row],
    )
  })
}

inDsh('bad config is printed, and its row refuses with the same message', async (run) => {
  const agent = await run({
    files: { 'a.txt': 'readable' },
    gate: { criticalPath: ['src'] },
    steps: [write('b.txt'), read('a.txt')],
  })
  const message = /unknown key `criticalPath`; did you mean `criticalPaths`/
  assert.equal(agent.output.split(message).length, 2)
  assert.match(agent.after(0), message)
  assert.match(agent.after(1), /readable/)
  assert.equal(agent.file('b.txt'), undefined)
})

inDsh("an override under an old plugin's name, which dsh ignores, is pointed out", async (run) => {
  const agent = await run({
    patch: [{ id: 'rule-guard', name: 'dsh-rule-guard', config: { extraRules: 'None.' } }],
    steps: [write('a.txt')],
  })
  assert.match(agent.output, /dsh ignores the override of rule-guard/)
  assert.equal(agent.reviews.length, 1)
})

inDsh('a leftover row of an old plugin displaces ours, and the gate still runs with its config', async (run) => {
  const leftover = { id: 'policy-strict-gate', name: 'dsh-policy-strict-gate', config: { criticalPaths: ['core'] } }
  const agent = await run({
    files: { 'core/x': 'a' },
    patch: [{ insert: [leftover] }],
    steps: [bash('rm core/x')],
  })
  assert.match(agent.output, /leftover row of the old plugin dsh-policy-strict-gate.*dsh plugin remove/)
  assert.equal(agent.file('core/x'), 'a')
})

inDsh('paths follow `working_directory`', async (run) => {
  const steps = [['working_directory', { cd: 'core' }], bash('rm x')]
  const agent = await run({ files: { 'core/x': 'a' }, gate: { criticalPaths: ['core'] }, steps })
  assert.match(agent.after(1), /Refused: core\/x/)
})

inDsh(
  'with an addon that does not load, dsh starts and calls are refused with the cause and the cure',
  async (run, line) => {
    const [broken, home, bin] = [folder(), folder(), folder()]
    cpSync(staged, broken, { recursive: true })
    writeFileSync(join(bin, 'cargo'), '#!/bin/sh\nexit 101\n', { mode: 0o755 })
    writeFileSync(join(broken, binaryName), 'not a library')
    await addPlugin(host(line), broken, { home })
    const agent = await run({
      home,
      env: { PATH: [bin, ...host(line).folders, process.env.PATH].join(delimiter) },
      steps: [write('a.txt')],
    })
    assert.match(
      agent.after(0),
      /shipped binary: .*(too short|invalid|not a).*cargo build ended with 101.*Install Rust/,
    )
    assert.match(agent.output, /Every tool call will be refused/)
    assert.equal(agent.file('a.txt'), undefined)
  },
  onlyOn(['linux', 'darwin'], 'Its cargo is a shell script'),
)

inDsh('a config reload takes effect, and 200 reloads of the plugin leave nothing behind', async (run) => {
  const agent = await run({
    files: { 'core/x': 'a' },
    steps: [bash('echo b > core/x'), 'Done.', bash('echo c > core/x'), 'Done.', write('late.txt')],
    scenario: async ({ ctx, open }) => {
      const { readdirSync } = await import('node:fs')
      const entry = (id) => [...ctx.get('loader').entries()].find((entry) => entry.options.id === id)
      const update = async (id, options) => {
        await entry(id).update(options)
        await ctx.get('loader').await()
      }
      const held = () => ({
        listeners: ['tools/pre-execute', 'tools/post-execute', 'session/event'].map(
          (event) => ctx.events._hooks[event].length,
        ),
        exit: process.listenerCount('exit'),
        ...(process.platform === 'linux' && {
          threads: readdirSync('/proc/self/task').length,
          files: readdirSync('/proc/self/fd').length,
        }),
      })
      const session = await open()
      await session.say('Tidy the project files.')
      await update('policy-strict-gate', { config: { criticalPaths: ['core'] } })
      await session.say('Again.')
      const before = held()
      for (let n = 0; n < 200; n++) {
        await update('strict-guard', { disabled: true })
        await update('strict-guard', { disabled: false })
      }
      const after = held()
      await session.say('Once more.')
      return { before, after }
    },
  })
  const { before, after } = agent.result
  assert.equal(agent.file('core/x'), 'b\n')
  assert.deepEqual([after.listeners, after.exit], [before.listeners, before.exit])
  if (process.platform === 'linux')
    assert.ok(after.threads < before.threads + 10 && after.files < before.files + 10, JSON.stringify(agent.result))
  assert.equal(agent.log().filter((entry) => entry.event === 'plugin-loaded').length, 201)
  assert.match(agent.reviews.at(-1).text, /Tidy the project files[\s\S]*Once more[\s\S]*late\.txt/)
})

inDsh(
  'dsh exits while Lean hangs, and leaves no process',
  async (run) => {
    const bin = folder()
    writeFileSync(
      join(bin, 'lean'),
      `#!/bin/sh\n[ "$1" = --version ] && exec echo 4.33.1\nsleep 600 &\necho $! > ${bin}/pid\nwait\n`,
      { mode: 0o755 },
    )
    await run({
      files: { 'core/x.ts': '', 'core/x.spec.lean': TRUE_SPEC },
      gate: { criticalPaths: ['core'], timeoutMs: 600_000 },
      lean: { leanPath: join(bin, 'lean') },
      // A sandbox would hide the fake Lean and its pid.
      patch: [
        otherPlugin(
          (ctx) =>
            void ctx.inject(
              ['sandbox'],
              ({ sandbox }) => void Object.assign(sandbox, { confine: (argv) => ({ argv }) }),
            ),
        ),
      ],
      env: { PID_FILE: join(bin, 'pid') },
      steps: [bash('rm core/x.ts')],
      scenario: async ({ open, until }) => {
        const { existsSync } = await import('node:fs')
        ;(await open()).say('Tidy the project files.').catch(() => {})
        await until(() => existsSync(process.env.PID_FILE))
      },
    })
    assert.equal(isAlive(readIfThere(bin, 'pid')), false)
  },
  onlyOn(['linux', 'darwin'], 'Its Lean is a shell script'),
)

inDsh('another plugin on the same hook keeps its say, and cannot skip the guard', async (run) => {
  const other = otherPlugin(async (ctx) => {
    const named = (exec, name) => exec.arguments.file_path === name
    ctx.on('tools/pre-execute', (exec, next) =>
      named(exec, 'denied')
        ? { kind: 'deny', reason: 'Not on my watch.' }
        : named(exec, 'asked')
          ? { kind: 'ask' }
          : next(),
    )
    ctx.on('session/created', () =>
      ctx.on('tools/pre-execute', (exec, next) => (named(exec, 'waved') ? { kind: 'allow' } : next()), {
        prepend: true,
      }),
    )
  })
  const names = ['denied', 'asked', 'waved', 'plain']
  const agent = await run({
    patch: [other],
    steps: names.map((name) => write(name)),
    review: (request) => verdict(actionOf(request).includes('waved') ? 'deny' : 'allow'),
  })
  assert.deepEqual(names.map(agent.file), [undefined, undefined, undefined, 'text\n'])
  assert.match(agent.after(0), /Not on my watch/)
  assert.match(agent.after(2), /RULE_GUARD_OFF_GOAL/)
})

inDsh('the sub-calls of run_code meet the gates', async (run) => {
  const code = `await tools.write({ file_path: 'a.py', content: '(' })
    try { await tools.${SHELL}({ command: 'rm core/x', description: 'Remove it' }) } catch (error) { return error.message }`
  const agent = await run({
    files: { 'core/x': 'a' },
    gate: { criticalPaths: ['core'] },
    patch: [{ id: 'tools', config: { mode: 'ptc' } }],
    steps: [['run_code', { code, description: 'Two calls' }]],
  })
  assert.match(agent.after(0), /Refused: core\/x/)
  assert.match(agent.notices(0)[0], /a\.py:1:/)
  assert.equal(agent.file('core/x'), 'a')
})

inDsh("a configured check runs under the session's sandbox", async (run) => {
  // The sandbox leaves /tmp and TMPDIR writable, and the checkout may be in either.
  const outside = mkdtempSync(join(windows ? homedir() : '/var/tmp', 'strict-guard-'))
  const agent = await run({
    env: { DSH_PERMISSION_MODE: 'workspace-write', TMPDIR: folder() },
    gate: { criticalChecks: [{ match: 'core', command: ['touch', 'ran', join(outside, 'a')] }] },
    steps: [write('core/a.txt')],
  })
  const escaped = readIfThere(outside, 'a')
  rmSync(outside, { recursive: true })
  // A sandbox that cannot start would also keep the command from escaping.
  assert.deepEqual([agent.file('ran'), escaped], ['', undefined], agent.notices(0)[0])
  assert.match(agent.notices(0)[0], /critical check .* fails/)
})

inDsh('a plugin ahead cannot overrule a denial, or wave a question through', async (run) => {
  const other = otherPlugin((ctx) => {
    const overrule = async (_, next) => (await next()) && { kind: 'allow' }
    ctx.on('session/created', () => ctx.on('tools/pre-execute', overrule, { prepend: true }))
  })
  const agent = await run({
    files: { '.dsh/guard.yml': 'rules: [{deny: write, match: denied}, {ask: write, match: asked}]' },
    patch: [other, { id: 'approval', config: { policy: 'ask' } }],
    env: { DSH_PERMISSION_MODE: 'workspace-write' },
    steps: ['denied', 'asked', 'plain'].map((name) => write(name)),
  })
  assert.deepEqual(['denied', 'asked', 'plain'].map(agent.file), [undefined, undefined, 'text\n'])
  assert.match(agent.after(0), /STRICT_GUARD_RULE/)
  assert.match(agent.after(1), /skip the approval prompt/)
})

inDsh("another plugin's cancel holds over our question, and its reason shows beside ours", async (run) => {
  const other = otherPlugin((ctx) => {
    const answers = { cancelled: { kind: 'cancel' }, asked: { kind: 'ask', displayReason: { en: 'Theirs.' } } }
    ctx.on('tools/pre-execute', (exec, next) => answers[exec.arguments.file_path] ?? next())
    ctx.on('approval/request', ({ displayReason }) => {
      console.log(`ASKED ${JSON.stringify(displayReason)}`)
      return 'allowed-once'
    })
  })
  const agent = await run({
    files: { '.dsh/guard.yml': "rules: [{ask: write, match: '*ed', reason: Ours.}]" },
    patch: [other, { id: 'approval', config: { policy: 'ask' } }],
    env: { DSH_PERMISSION_MODE: 'workspace-write' },
    steps: [write('asked'), write('cancelled')],
  })
  assert.deepEqual(['asked', 'cancelled'].map(agent.file), ['text\n', undefined])
  assert.match(agent.output, /ASKED .*Ours\..*Theirs\./)
  const events = agent.log().map((entry) => entry.event)
  assert.deepEqual(events.slice(2), ['ask', 'approved', 'ask', 'allowed-turn'])
})

inDsh('a failing check still blocks after a restart and a resume, and can be mended there', async (run) => {
  const gate = { criticalChecks: [{ match: 'core', command: ['sh', '-c', '! grep bad core/*'] }] }
  const first = await run({
    gate,
    files: { 'core/a': 'good\n', 'core/b': 'good\n' },
    steps: [bash('echo bad > core/a')],
    scenario: async ({ open }) => (await open('session-kept')).say('Tidy the project files.'),
  })
  const second = await run({
    gate,
    home: first.home,
    cwd: first.cwd,
    task: 'Carry on',
    steps: [bash('echo blocked >> core/b'), bash('echo mended > core/a'), bash('echo later >> core/b')],
    scenario: async ({ resume }) => {
      const session = await resume('session-kept')
      await session.say('Carry on')
      return session.command('/guard')
    },
  })
  assert.match(second.after(0), /Refused: core\/b/)
  assert.equal(second.file('core/b'), 'good\nlater\n')
  assert.match(second.result, /Reviews so far: 5,/, 'three actions and two turns')
})
