// The end of a turn that re-indented ten JSON files of 4,000 lines, and `/guard` after it, beside `git diff --stat`.

import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { bash } from '../__test__/support/calls.js'
import { chooser } from '../__test__/support/chooser.js'
import { mount } from '../__test__/support/guard.js'
import { cli, folder, sh } from '../__test__/support/scratch.js'
import { duration, median, medianTime, report, timed } from './report.js'

const ROUNDS = 5
const REINDENT = `const fs = require('node:fs')
for (const name of fs.readdirSync('.').filter((name) => name.endsWith('.json')))
  fs.writeFileSync(name, JSON.stringify(JSON.parse(fs.readFileSync(name)), null, 4))`

/** Each row takes 10 lines. Many of them are alike, and one depth's new indent is another's old one. */
function table(pick) {
  const colour = () => pick(['red', 'green', 'blue', 'grey'])
  const row = (_, id) => ({ id, colour: colour(), parts: [{ colour: colour(), size: pick([1, 2, 3]) }] })
  return JSON.stringify(Array.from({ length: 400 }, row), null, 2)
}

async function round(seed) {
  const pick = chooser(seed)
  const tables = Array.from({ length: 10 }, (_, n) => [`table${n}.json`, table(pick)])
  const cwd = folder({ ...Object.fromEntries(tables), 'reindent.cjs': REINDENT })
  sh(cwd, 'git init -q && git add . && git commit -qm first')
  const { guard, home, place, hear, call } = mount({ after() {} }, { cwd })
  hear({ type: 'turnStart', turn: 1 })
  await call(bash('node reindent.cjs'))
  const end = await timed(() => guard.turnStopping(1000, place))
  const status = await timed(async () => {
    assert.match((await guard.command(1001, { place, input: '' })).text, /modified table0\.json \+\d{4} /)
  })
  guard.close()
  const git = await medianTime(3, () => execFileSync('git', ['diff', '--stat'], { cwd }))
  const command = await timed(() => cli(['status'], { home, cwd }))
  return { end, status, command, git }
}

const rounds = []
for (let seed = 1; seed <= ROUNDS; seed++) rounds.push(await round(seed))
const [end, status, command, git] = ['end', 'status', 'command', 'git'].map((key) =>
  median(rounds.map((one) => one[key])),
)
const beside = (ours) => `${duration(ours)}; git diff --stat ${duration(git)}`
report("the turn's end, with a reviewer that answers at once", beside(end), '10 times', end <= 10 * git)
report('/guard', beside(status), '10 times', status <= 10 * git)
report('dsh-strict-guard status, in a new process', beside(command))
