// `strict_check` with real Lean and PowerShell.
// Needs: lean, pwsh.
import assert from 'node:assert/strict'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { TRUE_SPEC } from '../support/calls.js'
import { mount } from '../support/guard.js'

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

test('the actions that need Lean or PowerShell give their verdicts', async (t) => {
  const agent = mount(t)
  for (const [args, expected] of [
    [{ action: 'status' }, 'ready'],
    [{ action: 'lean' }, 'no-input'],
    [{ action: 'lean', path: 'gone.lean' }, 'io-error'],
    [{ action: 'commands', command: 'Remove-Item y -Recurse -Force', shell: 'pwsh' }, 'rejected'],
  ]) {
    assert.equal((await agent.tool('strict_check', args)).verdict, expected, JSON.stringify(args))
  }
})
