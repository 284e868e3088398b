// Ignored data, a large rewind, merges and a growing file, each beside the plain tool that does the same.

import { execFileSync, spawnSync } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { bash, write } from '../__test__/support/calls.js'
import { mount } from '../__test__/support/guard.js'
import { cli, folder, sh } from '../__test__/support/scratch.js'
import { verdict } from '../scripts/harness/model.js'
import { mountPlugin } from './plugin.js'
import { duration, median, medianTime, report, timed } from './report.js'
import { fill, memoryMb, resetPeakMemory, shadowRepository } from './trees.js'

const review = () => verdict('allow')
const nameOf = (n) => `${Math.floor(n / 25)}/${n}.txt`
const beside = (ours, tool, theirs) => `${duration(ours)}; ${tool} ${duration(theirs)}`

async function checkout(count) {
  const root = folder({ '.gitignore': 'data/\nbuild/\n' })
  fill(root, count, nameOf)
  await sleep(1100)
  sh(root, 'git init -q && git add . && git -c gc.auto=0 commit -qm first && git repack -qd')
  return root
}

async function growingFile() {
  const root = folder()
  sh(root, 'yes "a line of the log" | head -c 10000000 > growing.txt')
  const plugin = await mountPlugin(root, [], { review })
  await plugin.call(['web_fetch', {}])
  resetPeakMemory()
  const idle = memoryMb('VmRSS')
  const append = () => appendFileSync(join(root, 'growing.txt'), 'more\n') ?? {}
  for (let n = 0; n < 40; n++) await plugin.call(bash(n % 2 ? 'make' : 'make >> growing.txt'), append)
  plugin.close()
  const peak = memoryMb('VmHWM') - idle
  report('memory at its peak while a 10 MB file grows', `${peak.toFixed(0)} MB`, 'under 100', peak < 100)
}

async function ignoredData() {
  const root = await checkout(10_000)
  const firstCall = async (home) => {
    const plugin = await mountPlugin(root, [], { review, home })
    return [await timed(() => plugin.judge(bash('make'))), plugin]
  }
  const [withoutData, plain] = await firstCall()
  plain.close()
  fill(join(root, 'build'), 20_000, nameOf)
  mkdirSync(join(root, 'data'))
  for (let n = 0; n < 100; n++) writeFileSync(join(root, `data/${n}`), randomBytes(2_000_000))
  await sleep(2100)
  const cp = await medianTime(3, () => execFileSync('cp', ['-r', join(root, 'data'), folder()]))
  const [withData, first] = await firstCall()
  first.close()
  const copying = withData - withoutData
  report('copying 200 MB of ignored data', beside(copying, 'cp', cp), '4 times', copying <= 4 * cp)
  const plugin = await mountPlugin(root, [], { review, home: first.home })
  const again = await timed(() => plugin.call(bash('make')))
  report(
    'the first call after a restart',
    beside(again, 'with no data', withoutData),
    'twice',
    again <= 2 * withoutData,
  )

  let edits = 0
  const edit = () => appendFileSync(join(root, nameOf(edits++ * 97)), 'more\n')
  const wait = await medianTime(15, () => plugin.call(bash('make'), edit))
  plugin.close()
  const { snapshot } = shadowRepository(root)
  snapshot()
  const theirs = await medianTime(15, () => [snapshot(), edit(), snapshot()])
  report('the wait of a reviewed call there', beside(wait, 'a shadow repository', theirs), 'half', wait < theirs / 2)
}

async function largeRewind() {
  const root = await checkout(2000)
  const plugin = await mountPlugin(root, [], { review })
  const change = (from, to) => {
    for (let n = from; n < to; n++) appendFileSync(join(root, nameOf(n)), 'more\n')
  }
  for (let turn = 1; turn <= 20; turn++) {
    plugin.startTurn(turn)
    await plugin.call(bash('./generate'), () => change(turn * 100 - 100, turn * 100) ?? {})
  }
  plugin.close()
  const [ours, theirs, at] = [[], [], { home: plugin.home, cwd: root }]
  for (let round = 0; round < 3; round++) {
    sh(root, 'sync')
    ours.push(await timed(() => cli(['rewind', '--to', '1'], at)))
    if (sh(root, 'git status --porcelain')) throw new Error('the rewind left changes')
    cli(['redo'], at)
    sh(root, 'sync')
    theirs.push(await timed(() => execFileSync('git', ['restore', '.'], { cwd: root })))
    change(0, 2000)
  }
  const [time, restore] = [ours, theirs].map(median)
  report('rewinding 20 turns over 2,000 files', beside(time, 'git restore', restore), '5 times', time <= 5 * restore)
}

/** The text before the agent's change, after it, and after the person's edit of its header. */
function csvVersions(count, change) {
  const rows = Array.from({ length: count }, (_, n) => `${(n * 7919) % count},customer ${n},${n % 97}\n`)
  const text = (header, rows) => `${header}\n# exported\n# by hand\n${rows.join('')}`
  return [text('id,name,sum', rows), text('id,name,sum', change(rows)), text('id,name,total', change(rows))]
}

/** A preview with the person's edit differs from one without it by the merge, and by reading its three texts. */
async function merge(count, what, change) {
  const [before, after, edited] = csvVersions(count, change)
  const agent = mount({ after() {} }, { files: { 'rows.csv': before } })
  await agent.call(write('rows.csv', after))
  let ticket = 1000
  const preview = () => agent.guard.status(++ticket, { place: agent.place, view: 'rewind' })
  const unmerged = await medianTime(15, preview)
  agent.save({ 'rows.csv': edited })
  const [{ outcome }] = (await preview()).rows
  if (outcome !== 'merge') throw new Error(`the file was not merged: ${outcome}`)
  const ours = Math.max(0, (await medianTime(15, preview)) - unmerged)
  const cwd = folder({ before, after, edited })
  const git = await medianTime(15, () => spawnSync('git', ['merge-file', '-p', 'edited', 'after', 'before'], { cwd }))
  report(`merging ${count} lines, ${what}`, beside(ours, 'git merge-file', git), '5 times', ours <= 5 * git)

  const other = { ...agent.place, session: 'other', root: 'other' }
  const otherCall = async () => {
    const call = { place: other, id: `call-${++ticket}`, rootId: '', tool: 'bash', arguments: { command: 'ls' } }
    await agent.guard.before(ticket, call)
    await agent.guard.after(++ticket, call, { isError: false, output: '' })
  }
  const alone = await medianTime(15, otherCall)
  const waits = []
  for (let n = 0; n < 15; n++) waits.push((await Promise.all([preview(), timed(otherCall)]))[1])
  report("another conversation's call meanwhile", beside(median(waits), 'with no merge', alone))
  agent.guard.close()
}

for (const count of [2000, 20_000]) {
  await merge(count, 'sorted', (rows) => rows.toSorted())
  await merge(count, 'one in 100 changed', (rows) => rows.map((row, n) => (n % 100 ? row : `#${row}`)))
}
await growingFile()
await ignoredData()
await largeRewind()
