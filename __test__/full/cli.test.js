// The `dsh-strict-guard` command with real Lean.
// Needs: lean.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { FALSE_SPEC, TRUE_SPEC } from '../support/calls.js'
import { cli, folder, jsonLines } from '../support/scratch.js'

test('check gives a verdict for each Lean spec', () => {
  const cwd = folder({ 'true.lean': TRUE_SPEC, 'false.lean': FALSE_SPEC })
  const { stdout, status } = cli(['check', '--json', 'true.lean', 'false.lean'], { cwd })
  const verdicts = jsonLines(stdout).map(({ verdict, diagnostics }) => `${verdict} ${diagnostics.length}`)
  assert.deepEqual([verdicts, status], [['ok 0', 'error 1'], 1])
})
