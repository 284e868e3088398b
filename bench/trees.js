// What the benchmarks of large trees share: their files, the shadow repository that is their baseline, and memory.
import { execFileSync } from 'node:child_process'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { folder } from '../__test__/support/scratch.js'

/** Writes `count` files of 4 KB. `nameOf` must put each 25 in a row into one folder. */
export function fill(root, count, nameOf) {
  for (let n = 0; n < count; n++) {
    if (n % 25 === 0) mkdirSync(join(root, nameOf(n), '..'), { recursive: true })
    writeFileSync(join(root, nameOf(n)), `line ${n}\n`.repeat(1000).slice(0, 4096))
  }
}

/** A git repository outside `root`, which other agents snapshot the tree into before and after each call. */
export function shadowRepository(root) {
  const gitDir = folder()
  const git = (...args) => execFileSync('git', ['--git-dir', gitDir, '--work-tree', root, ...args], { cwd: root })
  git('init', '-q')
  return { gitDir, snapshot: () => git('add', '-A') && git('write-tree') }
}

/** One of Linux's figures for this process, such as `VmRSS`. */
export const memoryMb = (field) =>
  Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync('/proc/self/status', 'utf8'))[1]) / 1024

/** Starts the count of `VmHWM` afresh. */
export const resetPeakMemory = () => writeFileSync('/proc/self/clear_refs', '5')
