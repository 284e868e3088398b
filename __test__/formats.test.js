// What users stored with the first release, commit ac8782b, opens whole.
// That release read the config and rule files in `fixtures/format-1`, and wrote the rest. Do not edit them.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { bash, write } from './support/calls.js'
import { mount } from './support/guard.js'
import { auditLog, cli, folder, jsonLines, readIfThere } from './support/scratch.js'

const stored = (name) => readFileSync(new URL(`fixtures/format-1/${name}`, import.meta.url), 'utf8')
const PROJECT = { '.dsh/guard.yml': stored('guard.yml'), 'src/core/a.py': '', 'src/billing/b': '', '.env': '' }

test("a profile's config has no key or value that is not understood, and still protects", () => {
  const home = folder({
    'profiles/web/package.json': JSON.stringify({ dependencies: { 'dsh-strict-guard': '*' } }),
    'profiles/web/cordis.patch.yml': stored('cordis.patch.yml'),
  })
  const cwd = folder({ 'src/core/a.py': '', 'src/billing/b': '' })
  const findings = jsonLines(cli(['doctor', '--json'], { home, cwd }).stdout)
  assert.deepEqual(
    findings.filter(({ check }) => check.startsWith('profile')).map(({ level }) => level),
    ['ok'],
  )
  const { stdout } = cli(['explain', '--profile', 'web', 'rm src/core/a.py src/billing/b'], { home, cwd })
  assert.match(stdout, /src\/core\/a\.py .*no spec/)
  assert.match(stdout, /src\/billing\/b .*grep -r bad/)
})

test('each rule of guard.yml holds, and the rules in RULES.md reach the reviewer', async (t) => {
  const home = folder({ 'rule-guard/RULES.md': stored('RULES.md') })
  const agent = mount(t, { files: PROJECT, home, prompts: true })
  const kinds = []
  for (const call of [write('src/core/a.py'), write('dist/a'), bash('cat .env'), bash('git push'), write('a')])
    kinds.push((await agent.call(call)).kind)
  assert.deepEqual(kinds, ['deny', 'deny', 'deny', 'ask', 'allow'])
  assert.ok(agent.reviews.at(-1).includes(stored('RULES.md').split('-->')[1].trim()))
  assert.equal(readIfThere(home, 'rule-guard/RULES.md'), stored('RULES.md'))
})

test('the audit log is listed and summed up as it was, and goes on', async (t) => {
  const home = folder({ 'rule-guard/rule-guard.log': stored('rule-guard.log') })
  const log = (...args) => jsonLines(cli(['log', '--json', ...args], { home }).stdout)
  const entries = jsonLines(stored('rule-guard.log'))
  assert.deepEqual(log(), entries)
  const [sums] = log('--stats')
  for (const [name, value] of Object.entries(JSON.parse(stored('log-stats.json'))))
    assert.deepEqual(sums[name], value, name)

  const agent = mount(t, { files: PROJECT, home })
  await agent.call(write('dist/a'))
  agent.guard.close()
  assert.deepEqual([auditLog(home).slice(0, entries.length), log().at(-1).event], [entries, 'deny'])
})
