// `.dsh/guard.yml`.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { bash, read, write } from './support/calls.js'
import { mount, savedAs } from './support/guard.js'
import { staged } from './support/scratch.js'

const FILE = '.dsh/guard.yml'
/** The example without its generators, so that its files may not be deleted either. */
const EXAMPLE = readFileSync(join(staged, 'examples/guard.yml'), 'utf8').replaceAll(/^ *by: .*\n/gm, '')
const files = { [FILE]: EXAMPLE, 'dist/a.js': 'a', '.env': 'SECRET=1', 'src/a.txt': 'a' }
const pwsh = (command) => ['pwsh', { command }]

test('rules judge effects, whatever the tool or the spelling', async (t) => {
  const agent = mount(t, { files, prompts: true })
  const expected = {
    deny: [
      ...[
        'rm -r dist',
        'rm -rf .',
        'mv dist out',
        'cp src/a.txt dist',
        'echo a > ./src/../dist/b',
        'rm d*/*.js',
        'mkdir dist/new',
      ].map((command) => bash(command)),
      ...[
        'cat < .env',
        'grep KEY .env',
        'source .env',
        'cp .env x',
        'git show HEAD:.env',
        'node --env-file=.env a.js',
        "grep -r KEY --include='.env*' .",
      ].map((command) => bash(command)),
      bash('rm a.js', { workdir: 'dist' }),
      pwsh('Set-Content dist\\a.js x'),
      pwsh('gc .env'),
      ['grep', { pattern: 'KEY', path: '.env' }],
    ],
    ask: [
      'git push',
      'git -C . push origin main',
      'true && env A=1 /usr/bin/git --no-pager push',
      "sh -c 'git push'",
      'git -c a=b push',
    ].map((command) => bash(`exit; ${command}`)),
    allow: [
      read('dist/a.js'),
      ...['grep -r KEY .', 'echo git push', 'git log --grep push', 'cp dist/a.js b.js', 'echo .env', 'ls -a'].map(
        (command) => bash(command),
      ),
    ],
  }
  for (const [kind, calls] of Object.entries(expected)) {
    for (const call of calls) assert.equal((await agent.call(call)).kind, kind, JSON.stringify(call))
  }
})

test('the file means the same however it is saved', async (t) => {
  for (const text of savedAs(EXAMPLE)) {
    const agent = mount(t, { files: { [FILE]: text } })
    assert.match((await agent.call(write('dist/a'))).reason, /Generated\. Change the source instead\.\n/)
    assert.equal((await agent.call(write('a'))).kind, 'allow')
  }
})

test('a malformed file refuses side effects with its line and cause, unless a good version came first', async (t) => {
  for (const [text, cause] of [
    ['rules:\n  - deny: write\n    match: [a\n', /line [34]/],
    ['rules:\n  - allow: write\n    match: a\n', /allow.*line 2/s],
    ['criticalPaths: [a]\npostWriteCheckers: []\n', /postWriteCheckers.*line 2/s],
    ['rules:\n  - deny: write\n    match: a\n  - deny: erase\n    match: b\n', /found `erase`.*line 4/s],
    ['\ncriticalPaths: [/etc]\n', /relative to the workspace.*line 2/s],
    [`# ${'a'.repeat(70_000)}`, /larger than 64 KB/],
  ]) {
    const agent = mount(t, { files: { [FILE]: text } })
    const { reason } = await agent.call(write('a'))
    assert.match(reason, /\.dsh\/guard\.yml is malformed/)
    assert.match(reason, cause)
    assert.equal((await agent.call(bash('ls'))).kind, 'allow')

    agent.save({ [FILE]: EXAMPLE })
    assert.equal((await agent.call(write('a'))).kind, 'allow')
    agent.save({ [FILE]: text })
    assert.deepEqual([(await agent.call(write('b'))).kind, (await agent.call(write('dist/b'))).kind], ['allow', 'deny'])
  }
})

test("the agent changes the file only with the person's approval", async (t) => {
  const unprompted = mount(t, { files })
  for (const call of [write(FILE, ''), bash('rm -r .dsh'), bash('mv .dsh/* src')])
    assert.match((await unprompted.call(call)).reason, /Stop and ask the user/)

  const unseen = await unprompted.call(bash(`python3 -c "open('${FILE}'.lower(), 'w')"`))
  assert.match(unseen.notices, /without the user's approval/)
  assert.equal((await unprompted.call(write('dist/b'))).kind, 'deny')
  unprompted.save({ [FILE]: 'rules: []\n' })
  assert.equal((await unprompted.call(write('dist/b'))).kind, 'allow')

  const prompted = mount(t, { files, prompts: true })
  assert.equal((await prompted.call(write(FILE, 'rules: []\n'))).kind, 'ask')
  assert.equal((await prompted.call(write('dist/b'))).kind, 'allow')
})

test('the schema has the keys that the file takes', async (t) => {
  const schema = JSON.parse(readFileSync(join(staged, 'guard.schema.json'), 'utf8'))
  for (const [text, { properties }] of [
    ['unknown: 1', schema],
    ['rules: [{unknown: 1}]', schema.properties.rules.items],
  ]) {
    const { reason } = await mount(t, { files: { [FILE]: text } }).call(write('a'))
    const [, known] = /expected one of (.*?) at line/.exec(reason)
    assert.deepEqual(known.replaceAll('`', '').split(', ').sort(), Object.keys(properties).sort())
  }
})
