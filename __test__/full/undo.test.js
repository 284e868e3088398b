// The ledger in a real dsh: every route is recorded, and can be taken back.
// Needs: dsh, pwsh.
import assert from 'node:assert/strict'
import { inDsh, otherPlugin } from '../support/agent.js'
import { bash, edit, read, write } from '../support/calls.js'
import { SHELL, shell } from '../support/platform.js'
import { changesOf, cli, folder, jsonLines, sh, treeOutsideGit } from '../support/scratch.js'

/** A repository with the person's staged, unstaged, untracked and ignored work. */
function project() {
  const cwd = folder({ 'a.txt': 'a\n', 'b.txt': 'b\r\n', 'src/c.txt': 'c\n', '.gitignore': '.env\n' })
  sh(cwd, 'git init -q && git add . && git commit -qm first && echo staged >> a.txt && git add a.txt')
  sh(cwd, 'echo mine >> b.txt; echo mine > notes; chmod 755 notes; mkdir empty; ln -s a.txt link; echo KEY=1 > .env')
  return cwd
}

const UNSEEN = `python3 -c "import glob; [open(name.lower(), 'w').write('x') for name in glob.glob('**/*.txt', recursive=True)]"`
const BY_PWSH = "[IO.File]::WriteAllText('by-' + 'pwsh', '')"

inDsh('the model is told of what it did not name, and takes it back with no review', async (run) => {
  const cwd = project()
  const before = treeOutsideGit(cwd)
  const agent = await run({ cwd, steps: [bash(UNSEEN), ['strict_undo', {}]] })
  assert.match(agent.notices(0)[0], /did not name: a\.txt, b\.txt, src\/c\.txt\n.*strict_undo/)
  assert.deepEqual([treeOutsideGit(cwd), agent.reviews.length], [before, 1])
  const [, reverse] = /took back its changes to: a\.txt.*\nTo reverse this: dsh-strict-guard (.*)/.exec(agent.output)
  cli(reverse.split(' '), agent)
  assert.equal(agent.file('a.txt'), 'x')
  const logged = jsonLines(cli(['log', '--json', '--path', 'src/c.txt'], agent).stdout)
  assert.deepEqual(
    logged.map((entry) => entry.event),
    ['changed', 'undo', 'undo'],
  )
})

inDsh('/guard lists and undoes its own conversation, and the model is told', async (run) => {
  const agent = await run({
    files: { 'a.txt': 'old\n' },
    steps: [write('first.txt'), 'Done.', read('a.txt'), edit('a.txt', 'old', 'new'), 'Done.', 'Noted.'],
    scripts: { 'Another job': [write('other.txt')] },
    scenario: async ({ open }) => {
      const session = await open()
      await session.say('Tidy the project files.')
      await session.say('Go on.')
      await (await open()).say('Another job')
      const said = [await session.command('/guard changes'), await session.command('/guard undo')]
      await session.say('What now?')
      return said
    },
  })
  assert.match(agent.result[0], /^Changed files: 2,.*\nTurn 2 .*modified a\.txt.*\nTurn 1 .*added first\.txt$/s)
  assert.deepEqual(['a.txt', 'first.txt', 'other.txt'].map(agent.file), ['old\n', 'text\n', 'text\n'])
  assert.equal(agent.requests.length, 6)
  assert.match(agent.requests[5].text, /The user has taken back changes to these files: a\.txt/)
})

inDsh("PowerShell, another plugin's tool, a subagent and a background job are recorded", async (run) => {
  const other = otherPlugin(async (ctx) => {
    const { writeFileSync } = await import('node:fs')
    const output = { schema: { type: 'object' }, render: () => [{ type: 'text', text: 'ok' }] }
    const execute = () => writeFileSync('by-plugin', '') ?? {}
    const tool = { name: 'scribble', description: 'Writes', parameters: { type: 'object' }, output, execute }
    ctx.inject(['tools'], ({ tools }) => void tools.register(tool))
  })
  const agent = await run({
    files: { 'job.sh': 'until test -e go; do sleep 0.1; done; touch by-job' },
    patch: [other],
    steps: [
      shell(`pwsh -NoProfile -c "${BY_PWSH}"`, { pwsh: BY_PWSH }),
      ['scribble', {}],
      ['subagent', { description: 'Help', prompt: 'Help with this.' }],
      'Done.',
    ],
    scripts: { 'Help with this': [write('by-subagent')], 'Start it': [bash('sh job.sh', { run_in_background: true })] },
    scenario: async ({ open, until }) => {
      const { existsSync, writeFileSync } = await import('node:fs')
      const session = await open()
      await session.say('Tidy the project files.')
      await until(() => existsSync('by-subagent'))
      await session.say('Start it')
      writeFileSync('go', '')
      await until(async () => (await session.command('/guard changes')).includes('by-job'))
    },
  })
  const changes = changesOf(agent)
  assert.deepEqual(changes.map(({ path, tool, origin }) => `${path} ${tool} ${origin}`).sort(), [
    `by-job ${SHELL} unknown`,
    'by-plugin scribble agent',
    `by-pwsh ${SHELL} agent`,
    'by-subagent write agent',
    `go ${SHELL} unknown`,
  ])
  assert.equal(new Set(changes.map((change) => change.session)).size, 1)
})

inDsh("run_code's changes are recorded under its sub-calls", async (run) => {
  const [, makeB] = shell('touch $(echo B | tr B b)', { pwsh: "New-Item 'B'.ToLower()" })
  const code = `await tools.write({ file_path: 'a', content: '' })
    await tools.${SHELL}(${JSON.stringify(makeB)})`
  const agent = await run({
    patch: [{ id: 'tools', config: { mode: 'ptc' } }],
    steps: [['run_code', { code, description: 'Two calls' }]],
  })
  assert.deepEqual(
    changesOf(agent).map(({ path, tool }) => `${path} ${tool}`),
    ['a write', `b ${SHELL}`],
  )
})

inDsh('a command that outlives its timeout is followed until it ends', async (run) => {
  const agent = await run({
    files: { 'a.txt': 'mine', 'slow.sh': 'sleep 2; echo late > a.txt' },
    steps: [shell('sh slow.sh', { timeoutMs: 300 })],
    scenario: async ({ ctx, open }) => {
      const { readFileSync, writeFileSync } = await import('node:fs')
      await (await open()).say('Tidy the project files.')
      const { promise, resolve } = Promise.withResolvers()
      ctx.get('jobs').events.subscribe({ owners: 'all' }, (event) => event.type === 'settled' && resolve())
      if (readFileSync('a.txt', 'utf8') === 'mine') await promise
      await new Promise((resolve) => setTimeout(resolve, 1500))
      writeFileSync('after-the-job', '')
      await (await open()).command('/guard changes')
    },
  })
  assert.deepEqual(
    changesOf(agent).map(({ path, origin, doubt, running }) => [path, origin, doubt, running]),
    [['a.txt', 'unknown', 'concurrent', 'changed while `sh slow.sh` ran in the background']],
  )
  const { status, stdout } = cli(['rewind'], agent)
  assert.deepEqual([status, agent.file('a.txt')], [0, 'late\n'])
  assert.match(stdout, /^Kept, .*: a\.txt .*: dsh-strict-guard undo a\.txt$/m)
  cli(['undo', 'a.txt'], agent)
  assert.equal(agent.file('a.txt'), 'mine')
})
