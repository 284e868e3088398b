// The one test in dsh 0.1, on which the guard refuses everything.
// Needs: dsh, dsh-0.1.
import assert from 'node:assert/strict'
import { cpSync, existsSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { history } from '../../host/events.js'
import { isOnOutdatedDsh } from '../../host/outdated.js'
import { freshHome, runAgent } from '../support/agent.js'
import { read, write } from '../support/calls.js'

test('dsh 0.1 is told to upgrade at each call and command, and dsh 0.2 reads its conversation in a form that the guard follows', async () => {
  const old = await runAgent('0.1', {
    files: { 'a.txt': 'text\n' },
    steps: [read('a.txt'), write('b.txt')],
    scenario: async ({ open }) => {
      const session = await open('session-kept')
      await session.say('Tidy the project files.')
      return session.command('/guard allow always run make')
    },
  })
  assert.match(old.result, /^\[strict-guard\] .*upgrade dsh to 0\.2.*\n.*升级到 0\.2.*$/)
  assert.deepEqual([old.after(0), old.after(1)], [`Error: ${old.result}`, `Error: ${old.result}`])
  assert.deepEqual([old.file('b.txt'), old.reviews.length], [undefined, 0])
  assert.equal(existsSync(join(old.home, 'rule-guard/grants')), false)

  const home = await freshHome('0.2')
  cpSync(join(old.home, 'sessions'), join(home, 'sessions'), { recursive: true })
  // The wheel of dsh 0.2 lacks the worker that stores a converted session, so it can read one but not resume it.
  const { result: stored } = await runAgent('0.2', {
    home,
    cwd: old.cwd,
    scenario: ({ ctx }) => ctx.get('sessionQuery').readSession('session-kept'),
  })
  const session = { header: stored.session }
  const heard = history(session, stored.events, { questions: ['read'], pathOf() {} })
  const textsOf = (wanted) => heard.filter(wanted).map(({ text }) => text)
  assert.equal(isOnOutdatedDsh(session), false)
  assert.deepEqual(
    textsOf(({ source }) => source === 'user'),
    ['Tidy the project files.'],
  )
  assert.deepEqual(
    textsOf(({ type, failed }) => type === 'result' && failed),
    [old.after(0)],
  )
})
