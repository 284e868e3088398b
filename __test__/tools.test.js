// `strict_check` and `strict_gate_status`.
// Needs: lean, pwsh.
import assert from 'node:assert/strict'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { bash, TRUE_SPEC, write } from './support/calls.js'
import { mount } from './support/guard.js'

test('`code` is kept in workDir, and `path` is left alone', async (t) => {
  const agent = mount(t, { files: { 'a.lean': 'mine' } })
  const answer = await agent.tool('strict_check', { action: 'lean', code: TRUE_SPEC, path: 'a.lean', name: '../../a' })
  assert.deepEqual(Object.keys(answer), ['action', 'summary', 'verdict', 'ok', 'rows', 'notes'])
  assert.deepEqual(Object.keys(answer.rows[0]), ['name', 'verdict', 'tool', 'version', 'location', 'detail'])
  assert.deepEqual(
    [answer.verdict, agent.file('a.lean'), readdirSync(join(agent.home, 'strict-check'))],
    ['accepted', 'mine', ['a.lean']],
  )
})

test('each action gives its verdicts', async (t) => {
  const agent = mount(t, { files: { 'a.py': 'a = 1', 'b.py': '(', 'c.md': '', script: 'a = 1' } })
  for (const [args, expected] of [
    [{ action: 'status' }, 'ready'],
    [{ action: 'lean' }, 'no-input'],
    [{ action: 'lean', path: 'gone.lean' }, 'io-error'],
    [{ action: 'batch', path: 'a.py' }, 'accepted'],
    [{ action: 'batch', path: 'script', language: 'python' }, 'accepted'],
    [{ action: 'batch', path: 'a.py, b.py' }, 'rejected'],
    [{ action: 'batch', path: 'gone.py,lost.py' }, 'rejected'],
    [{ action: 'batch', path: 'a.py,c.md' }, 'partial'],
    [{ action: 'commands', command: 'touch ran' }, 'clean'],
    [{ action: 'commands', command: 'if true; then' }, 'rejected'],
    [{ action: 'commands', command: 'cd x && rm -fr y' }, 'rejected'],
    [{ action: 'commands', command: 'Remove-Item y -Recurse -Force', shell: 'pwsh' }, 'rejected'],
    [{ action: 'commands', command: 'rm -rf y', relaxed: true }, 'noted'],
  ]) {
    assert.equal((await agent.tool('strict_check', args)).verdict, expected, JSON.stringify(args))
  }
  assert.equal(agent.file('ran'), undefined)
})

test('the status names the gates, the globs and the counters', async (t) => {
  const agent = mount(t, { gate: { criticalPaths: ['.\\src\\core\\'] }, files: { 'src/core/x': '' } })
  for (const call of [write('src/core/x'), write('a.py', ''), bash('ls')]) await agent.call(call)
  const status = await agent.tool('strict_gate_status', { action: 'status' })
  assert.deepEqual(Object.keys(status), ['action', 'summary', 'gates', 'counters', 'notes'])
  assert.deepEqual(status.gates[1], { gate: 'critical paths', active: true, detail: 'protects src/core' })
  assert.deepEqual(status.counters.slice(0, 6), [
    'failures observed: 1',
    'repeat notices sent: 0',
    'critical-path refusals: 1',
    'repair writes allowed through: 0',
    'spec checks run by the gate: 0',
    'post-write checks run: 1',
  ])
  assert.ok(['reviews: 1', 'reviews skipped: 1'].every((counter) => status.counters.includes(counter)))
  assert.match(
    (await agent.tool('strict_gate_status', { action: 'targets', path: 'src/cor/x' })).summary,
    /not protected/,
  )
})
