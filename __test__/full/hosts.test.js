// What differs between releases of dsh, and what happens when one lacks something.
// Needs: dsh.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { test } from 'node:test'
import { verdict } from '../../scripts/harness/model.js'
import { SIMULATED } from '../../scripts/harness/tools.js'
import { actionOf, inDsh, inDshAndLater, inLaterDsh, otherPlugin, runAgent, taskAndThen } from '../support/agent.js'
import { bash, edit, read, write } from '../support/calls.js'
import { shell, slashed } from '../support/platform.js'
import { changesOf, cli, folder, jsonLines, readIfThere, sh } from '../support/scratch.js'

const warningsOf = (agent) =>
  jsonLines(cli(['doctor', '--json'], agent).stdout)
    .filter(({ check, level }) => check === 'profile headless' && level !== 'ok')
    .map(({ message }) => message)

inDshAndLater('a write is denied, a turn is sent back, /guard answers and undoes', async (run) => {
  const agent = await run({
    guard: { extraRules: 'Leave the licence alone.' },
    steps: [write('LICENSE'), write('a.py', 'x = (\n'), 'Done.', write('a.py', 'x = 1\n'), 'Done now.'],
    review: (request) => verdict(actionOf(request).includes('LICENSE') ? 'deny' : 'allow'),
    scenario: taskAndThen('/guard', '/guard undo'),
  })
  assert.match(agent.after(0), /RULE_GUARD_OFF_GOAL/)
  assert.match(agent.reviews[0].text, /Leave the licence alone.*<guard-person>\nTidy the project files/s)
  assert.match(agent.notices(2)[0], /Before you finish.*a\.py:1:5/s)
  assert.match(agent.result[0], /reviewer .*LICENSE.*Reviewer: .*Reviews so far/s)
  assert.match(agent.result[1], /removed a\.py/)
  assert.deepEqual(['LICENSE', 'a.py'].map(agent.file), [undefined, undefined])
  // The simulated dsh has no `snapshotEvents`, which costs nothing while its store can be read.
  assert.doesNotMatch(agent.result[0], /^Warning/m)
  assert.deepEqual(warningsOf(agent), [])
  assert.equal(cli(['status'], agent).status, 0)
})

inLaterDsh('where the history cannot be read from the store either, `status` says so', async (run) => {
  const agent = await run({
    steps: [write('a')],
    scenario: async ({ ctx, open }) => {
      ctx.get('sessionQuery').readSession = () => Promise.reject(new Error('the store is down'))
      await (await open()).say('Tidy the project files.')
    },
  })
  const { status, stdout } = cli(['status', '--json'], agent)
  assert.deepEqual([status, JSON.parse(stdout).problems.map(({ kind }) => kind)], [1, ['host']])
})

inLaterDsh('an execution host whose handle is `local` is this machine', async (run) => {
  const agent = await run({ env: { DSH_EXECUTION_HOST: 'local' }, steps: [bash('echo "(" > a.py')] })
  assert.match(agent.notices(0)[0], /a\.py:1:/)
  assert.deepEqual(
    changesOf(agent).map(({ path }) => path),
    ['a.py'],
  )
})

inLaterDsh("a resumed conversation keeps its goal, and a subagent's task is no word of the person's", async (run) => {
  const first = await run({
    scenario: async ({ open }) => (await open('session-kept')).say('Tidy the project files.'),
  })
  const agent = await run({
    home: first.home,
    cwd: first.cwd,
    task: 'Carry on',
    steps: [['subagent', { description: 'Help', prompt: 'Help with this.' }], 'Done.'],
    scripts: { 'Help with this': [write('by-subagent')] },
    scenario: async ({ resume }) => (await resume('session-kept')).say('Carry on'),
  })
  const { text } = agent.reviews.find((review) => actionOf(review).includes('by-subagent'))
  assert.deepEqual(text.match(/(?<=<guard-person>\n).*/g), ['Tidy the project files.', 'Carry on'])
  assert.match(text, /<guard-subagent-task>\nHelp with this/)
})

inLaterDsh('the half of a patch that was applied is checked, and the rest counts as a failure', async (run) => {
  const patch = (n) => [
    'apply_patch',
    { input: `*** Add File: a${n}.py\n+x = (\n*** Update File: b.txt\n-absent\n+new\n` },
  ]
  const agent = await run({ files: { 'b.txt': 'old\n' }, steps: [1, 2, 3].map(patch) })
  assert.match(agent.notices(0)[0], /a1\.py:1:5/)
  assert.match(agent.notices(2).join('\n'), /3 times with one cause/)
})

inLaterDsh('an undo stands although the agent has closed', async (run) => {
  const agent = await run({
    env: { DSH_AGENTS_CLOSED: '1' },
    steps: [write('a.py', '(')],
    scenario: taskAndThen('/guard undo'),
  })
  assert.match(agent.result[0], /removed a\.py/)
  assert.doesNotMatch(agent.output, /is closed/)
})

/** A repository whose folder `app` dsh starts in, with a rule that is not committed. */
function monorepo() {
  const top = folder({ 'repo/app/a.txt': 'old\n', 'repo/lib/b.txt': 'b\n' })
  sh(join(top, 'repo'), 'git init -q && git add . && git commit -qm first')
  // A worktree holds its repository's path, and under Wine bash's git would write Linux's.
  execFileSync('git', ['worktree', 'add', '-q', '../sibling'], { cwd: join(top, 'repo') })
  sh(join(top, 'repo/app'), "mkdir .dsh && echo 'rules: [{deny: write, match: dist}]' > .dsh/guard.yml")
  return top
}

for (const [line, move, tree] of [
  ['0.2', ['working_directory', { cd: '../../sibling' }], 'sibling'],
  [SIMULATED, ['enter_worktree', { name: 'task' }], 'repo/.agents/worktrees/task'],
]) {
  test(`dsh ${line}: after ${move[0]}, reads are free, rules hold, and an edit is undone`, async () => {
    const top = monorepo()
    const agent = await runAgent(line, {
      cwd: join(top, 'repo/app'),
      steps: [move, read('lib/b.txt'), read('app/a.txt'), edit('app/a.txt', 'old', 'new'), write('app/dist/a')],
      scenario: taskAndThen('/guard undo'),
    })
    assert.deepEqual(
      agent.reviews.map((review) => /tool: (\w+)/.exec(actionOf(review))[1]),
      [move[0], 'edit'],
    )
    assert.match(agent.after(4), /STRICT_GUARD_RULE/)
    assert.match(agent.result[0], /restored app\/a\.txt/)
    assert.equal(readIfThere(top, tree, 'app/a.txt'), 'old\n')
    assert.equal(changesOf(agent)[0].path, slashed(join(top, tree, 'app/a.txt')))
  })
}

const remoteFiles = otherPlugin(
  (ctx) => void ctx.inject(['fs'], ({ fs }) => void Object.assign(fs, { processPathFromHostPath() {} })),
)
for (const [line, setUp] of [
  ['0.2', { patch: [remoteFiles] }],
  [SIMULATED, { env: { DSH_EXECUTION_HOST: 'build-box' } }],
]) {
  test(`dsh ${line}: with the files on another machine, nothing is said of this disk`, async () => {
    const agent = await runAgent(line, {
      ...setUp,
      files: { 'a.py': 'local = 1\n', 'core/x': '' },
      gate: { criticalChecks: { core: ['true'] } },
      steps: [bash('echo "(" > a.py'), bash('rm core/x')],
      scenario: taskAndThen('/guard', '/guard changes'),
    })
    assert.deepEqual(agent.notices(0), [])
    assert.doesNotMatch(actionOf(agent.reviews[0]), /local = 1|\(can be undone/)
    assert.match(agent.after(1), /core\/x is on a critical path and on another machine.*\/guard allow core\/x/s)
    for (const said of [...agent.result, agent.output]) assert.match(said, /the ledger and the file checks are off/)
    assert.equal(cli(['changes', '--json'], agent).stdout, '')
  })
}

inDsh('a message that a rewind plugin has withdrawn is not the goal, before or after a restart', async (run) => {
  const first = await run({
    scripts: { 'Fix the typo': [write('a')] },
    scenario: async ({ open }) => {
      const seat = await open('session-kept')
      await seat.say('Tidy the project files.')
      await seat.say('Drop the database.')
      const { session } = seat.agent
      const events = session.snapshotEvents()
      const from = events.findLastIndex(({ type, data }) => type === 'user/message' && data.source.kind === 'user')
      const seqs = events.slice(from).flatMap(({ seq, surfaceOp }) => (surfaceOp ? [seq] : []))
      const ends = { startSeq: seqs[0], endSeq: seqs.at(-1) }
      const marker = { id: 'marker', role: 'user', content: [], source: { kind: 'dsh-rewind' } }
      session.append('user/message', marker, { surfaceOp: { op: 'replace', ...ends }, sourceEventSeqs: seqs })
      await seat.say('Fix the typo')
    },
  })
  const second = await run({
    home: first.home,
    cwd: first.cwd,
    scripts: { 'Carry on': [write('b')] },
    scenario: async ({ resume }) => (await resume('session-kept')).say('Carry on'),
  })
  for (const { reviews } of [first, second]) {
    assert.match(reviews[0].text, /Tidy the project files.*Fix the typo/s)
    assert.doesNotMatch(reviews[0].text, /Drop the database/)
  }
})

inDsh('where another plugin has /guard, ours has a second name, and says so', async (run) => {
  const agent = await run({
    files: { '.dsh/guard.yml': 'rules: [{deny: write, match: dist}]' },
    steps: [write('dist/a')],
    scenario: async ({ ctx, enable, open }) => {
      await enable('strict-guard', false)
      ctx.get('commands').register({ name: 'guard', description: 'A rival', handler: () => ({ kind: 'success' }) })
      await enable('strict-guard', true)
      const session = await open()
      await session.say('Tidy the project files.')
      return session.command('/strict-guard')
    },
  })
  for (const said of [agent.result, agent.output, warningsOf(agent)[0]])
    assert.match(said, /Another plugin has registered \/guard\. Type \/strict-guard/)
  assert.match(agent.after(0), /\/strict-guard allow dist\/a/)
})

inDsh('a service or a hook that is gone costs its own feature, and is named until it is back', async (run) => {
  const agent = await run({
    steps: [write('a.py', '(')],
    scenario: async ({ ctx, enable, open }) => {
      await enable('strict-guard', false)
      Object.defineProperty(ctx.get('jobs'), 'events', { value: undefined })
      await enable('strict-guard', true)
      ctx.events._hooks['agent/turn-stopping'].length = 0
      const session = await open()
      await session.say('Tidy the project files.')
      return session.command('/guard')
    },
  })
  assert.match(agent.notices(0)[0], /a\.py:1:/)
  for (const said of [agent.result, warningsOf(agent).join('\n')])
    assert.match(said, /`jobs`.*\n.*`agent\/turn-stopping`/)
  assert.deepEqual(warningsOf(await run({ home: agent.home, steps: [write('a')] })), [])
})

inDsh('the file that a long result points to is read with no review', async (run) => {
  const pointedTo = ({ parts }) =>
    read(/(\b[A-Z]:\\|\/)\S*dsh-(spill|subprocess)-[^\s\])]*\w/.exec(parts.at(-1).text)[0])
  const agent = await run({
    files: { 'long.txt': 'a long line\n'.repeat(30_000) },
    steps: [shell('cat long.txt'), pointedTo],
  })
  assert.match(agent.after(1), /a long line/)
  assert.equal(agent.reviews.length, 0)
})

inDsh('in code mode a rule holds, a read costs no review and a write one', async (run) => {
  const program = (code) => ['run_code', { code, description: 'A program' }]
  const agent = await run({
    files: {
      '.dsh/guard.yml': 'rules: [{deny: write, match: kept}, {deny: read, match: .env}]',
      '.env': 'KEY',
      a: 'text',
    },
    patch: [{ id: 'tools', config: { mode: 'ptc' } }],
    steps: [
      program("const fs = await import('node:fs'); fs.writeFileSync('kept', '')"),
      program("const { readFileSync } = await import('node:fs'); return readFileSync('.env', 'utf8')"),
      program("return JSON.stringify(await tools.read({ file_path: 'a' }))"),
      program("await tools.write({ file_path: 'b', content: 'new' })"),
    ],
  })
  for (const n of [0, 1]) assert.match(agent.after(n), /STRICT_GUARD_RULE/)
  assert.match(agent.after(2), /text/)
  assert.deepEqual(['kept', 'b'].map(agent.file), [undefined, 'new'])
  assert.deepEqual(
    agent.reviews.map((review) => /tool: (\w+)/.exec(actionOf(review))[1]),
    ['write'],
  )
})
