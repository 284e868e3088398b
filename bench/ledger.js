// The ledger beside a shadow git repository: the wait of a call, disk and memory.

import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { appendFileSync, existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { bash, write } from '../__test__/support/calls.js'
import { folder, sh } from '../__test__/support/scratch.js'
import { verdict } from '../scripts/harness/model.js'
import { mountPlugin } from './plugin.js'
import { duration, median, medianTime, report, timed } from './report.js'
import { fill, memoryMb, resetPeakMemory, shadowRepository } from './trees.js'

const nameOf = (n) => `${Math.floor(n / 1000)}/${Math.floor(n / 25) % 40}/${n}.txt`

/** A packed repository of `count` files of 4 KB, 25 to a folder, as a clone leaves it. */
async function checkout(count) {
  const root = folder()
  fill(root, count, nameOf)
  await sleep(1100)
  sh(root, 'git init -q && git -c core.bigFileThreshold=1 add . && git -c gc.auto=0 commit -qm first && git repack -qd')
  return root
}

/** A branch of 5,000 commits that no remote has, a remote's branch of as many, a stash and an edit. */
function addHistory(root) {
  const commit = (ref, n) =>
    `commit ${ref}\ncommitter A <a@example.com> ${2e9 + n} +0000\ndata ${ref.length}\n${ref}\n${n ? '' : 'from HEAD^0\n'}\n`
  const branch = (ref) => Array.from({ length: 5000 }, (_, n) => commit(ref, n)).join('')
  const input = branch('refs/heads/topic') + branch('refs/remotes/origin/old')
  execFileSync('git', ['fast-import', '--quiet'], { cwd: root, input })
  sh(root, `git remote add origin ../none && git stash -q && echo more >> ${nameOf(2)}`)
}

const diskMb = (path) => Number(execFileSync('du', ['-sk', path], { encoding: 'utf8' }).split('\t')[0]) / 1024

async function measure(count) {
  const root = await checkout(count)
  const size = `${count.toLocaleString('en')} files`
  let edits = 0
  const edit = () => appendFileSync(join(root, nameOf(edits++ * 97)), 'more\n')

  // The reviewer answers at once, so no scan hides behind it. Each wait holds the review afterwards too.
  let askedAt = 0
  let request
  const review = (asked) => {
    askedAt = performance.now()
    request = asked
    return verdict('allow')
  }
  const plugin = await mountPlugin(root, [], { review })
  await plugin.call(bash('git status'))
  const scanned = existsSync(join(plugin.home, 'rule-guard/ledger'))
  report(`${size}, a read-only call`, scanned ? 'scans' : 'scans nothing', 'nothing', !scanned)
  await plugin.call(['web_fetch', {}])
  globalThis.gc()
  resetPeakMemory()
  const idle = { held: memoryMb('RssAnon'), all: memoryMb('VmRSS') }
  const first = await timed(() => plugin.call(bash('make'), () => ({})))
  const disk = diskMb(join(plugin.home, 'rule-guard/ledger'))
  const wait = await medianTime(15, () => plugin.call(bash('make'), edit))
  // The costliest ordinary call: the first of a turn looks for every copy, and this one is promised another.
  let turn = 0
  const promisingWait = await medianTime(15, async () => {
    plugin.startTurn(++turn)
    const append = () => appendFileSync(join(root, nameOf(0)), 'more\n')
    await plugin.call(bash(`echo more >> ${nameOf(0)} && make`), append)
  })
  assert.match(JSON.stringify(request), /\(can be undone\)/)
  globalThis.gc()
  const [held, peak] = [memoryMb('RssAnon') - idle.held, memoryMb('VmHWM') - idle.all]
  if (count === 10_000) {
    const content = `${readFileSync(join(root, nameOf(1)), 'utf8')}one more\n`
    const untilReview = async (call) => {
      const times = []
      for (let n = 0; n < 25; n++) {
        const started = performance.now()
        await plugin.call(call)
        times.push(askedAt - started)
      }
      return median(times)
    }
    const what = `${size}, from a call to its review`
    for (const call of [write(nameOf(1), content), bash('rm -r 3/1')]) {
      const time = await untilReview(call)
      report(`${what}: ${call[1].command ?? call[0]}`, duration(time), '10 ms', time < 10)
    }
    const besideGit = async (command, ...baseline) => {
      const time = await untilReview(bash(command))
      const theirs = await medianTime(25, () =>
        baseline.map((args) => execFileSync('git', args.split(' '), { cwd: root })),
      )
      const figure = `${duration(time)}; git ${baseline.join(' and ')} ${duration(theirs)}`
      report(`${what}: ${command}`, figure, 'no more', time <= theirs)
    }
    // What this would change is known only by a look at each tracked file.
    await besideGit('git checkout .', 'status')
    addHistory(root)
    for (const command of ['git branch -D topic', 'git push -f origin HEAD:old', 'git stash drop', 'git add -A'])
      await besideGit(command, 'status', 'rev-list topic --not --remotes')
  }
  plugin.close()

  const { gitDir, snapshot } = shadowRepository(root)
  const shadowFirst = await timed(snapshot)
  const shadowDisk = diskMb(gitDir)
  const shadowWait = await medianTime(15, () => [snapshot(), edit(), snapshot()])

  const beside = (ours, theirs) => `${ours}; a shadow repository ${theirs}`
  report(
    `${size}, the wait of a reviewed call`,
    beside(duration(wait), duration(shadowWait)),
    'half',
    wait < shadowWait / 2,
  )
  report(
    `${size}, the same at the start of a turn, with a promised copy`,
    beside(duration(promisingWait), duration(shadowWait)),
    'half',
    promisingWait < shadowWait / 2,
  )
  report(`${size}, the first call`, beside(duration(first), duration(shadowFirst)), 'a tenth', first < shadowFirst / 10)
  report(
    `${size}, disk`,
    beside(`${disk.toFixed(2)} MB`, `${shadowDisk.toFixed(0)} MB`),
    'a tenth',
    disk < shadowDisk / 10,
  )
  report(`${size}, memory`, `${held.toFixed(0)} MB; at its peak ${peak.toFixed(0)} MB`, 'under 50', peak < 50)
}

for (const count of [10_000, 100_000]) await measure(count)
