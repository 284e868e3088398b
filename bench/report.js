// What the benchmarks share: the corpora, timing, long runs of Rust tests, and printing a figure beside its target.

import { spawnSync } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { packageDir } from '../host/binary/names.js'

export const corpora = process.argv[2]

/** The cases in the corpora's files `PREFIX*.jsonl`, each with where it stands. */
export function readCases(prefix) {
  const names = readdirSync(corpora).filter((name) => name.startsWith(prefix) && name.endsWith('.jsonl'))
  const linesOf = (name) => readFileSync(join(corpora, name), 'utf8').split('\n')
  return names.flatMap((name) =>
    linesOf(name).flatMap((line, n) => (line.trim() ? { ...JSON.parse(line), at: `${name}:${n + 1}` } : [])),
  )
}

/** At most `count` of `list`, spread over all of it. */
export const evenly = (list, count) => list.filter((_, n) => n % Math.ceil(list.length / count) === 0)

/** Runs a Rust test that draws its cases from `seeds` seeds, and prints its output only if it fails. */
export function drawnTestPasses(seeds, args) {
  const options = { cwd: packageDir, env: { ...process.env, SEEDS: seeds }, stdio: ['ignore', 'pipe', 'ignore'] }
  const { status, stdout } = spawnSync('cargo', ['test', '--locked', '--quiet', '--lib', ...args], options)
  if (status !== 0) console.log(`${stdout}`)
  return status === 0
}

export function report(what, figure, target, met) {
  const against = target ? `  (target: ${target}${met ? '' : ', MISSED'})` : ''
  console.log(`  ${what}: ${figure}${against}`)
  if (target && !met) process.exitCode = 1
}

export const percent = (part, all) => `${part} of ${all}, ${((100 * part) / all).toFixed(1)}%`

export const quantile = (values, share) =>
  Float64Array.from(values).sort()[Math.min(values.length - 1, Math.floor(values.length * share))]

export const median = (values) => quantile(values, 0.5)

export const duration = (ms) => (ms < 1 ? `${(ms * 1000).toFixed(0)} µs` : `${ms.toFixed(ms < 100 ? 1 : 0)} ms`)

/** How long `work` takes, in milliseconds. */
export async function timed(work) {
  const started = performance.now()
  await work()
  return performance.now() - started
}

/** The median of how long `work` takes, over `count` runs in a row. */
export async function medianTime(count, work) {
  const times = []
  for (let n = 0; n < count; n++) times.push(await timed(work))
  return median(times)
}

/** The bytes of `prompts` that repeat the start of no earlier one, and that a provider's cache cannot serve. */
export function uncachedBytes(prompts) {
  // In sorted order, a text shares its longest start with a neighbour. The order of sending does not change the sum.
  const sorted = prompts.map((prompt) => Buffer.from(prompt)).sort(Buffer.compare)
  let bytes = 0
  for (const [n, prompt] of sorted.entries()) {
    const before = sorted[n - 1] ?? []
    let shared = 0
    while (shared < before.length && before[shared] === prompt[shared]) shared++
    bytes += prompt.length - shared
  }
  return bytes
}
