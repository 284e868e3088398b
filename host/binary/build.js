// Builds the addon from the Rust source that ships in the package.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, statSync } from 'node:fs'
import { readFile, rm } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { text } from 'node:stream/consumers'
import { packageDir } from './names.js'
import { sourceDigest } from './source.js'
import { store } from './store.js'

/** How a user builds. The release's profile takes minutes longer, for the sake of its full link-time optimisation. */
export const QUICK_BUILD = ['--profile', 'quick']

/** Runs cargo, with its progress on stderr, and stores the addon as `file`.
 * @param {string} file @param {string[]} flags @param {{ signal?: AbortSignal, env?: NodeJS.ProcessEnv }} [options] */
export async function build(file, flags, options) {
  const args = ['build', '--locked', '--message-format=json-render-diagnostics', ...flags]
  const cargo = spawn('cargo', args, {
    cwd: packageDir,
    stdio: ['ignore', 'pipe', 'inherit'],
    windowsHide: true,
    ...options,
  })
  const [[code], messages] = await Promise.all([once(cargo, 'close'), text(cargo.stdout)]).catch((error) => {
    throw error.code === 'ENOENT' ? new Error('cargo is not on PATH') : error
  })
  if (code !== 0) throw new Error(`cargo build ended with ${code}; its output is on stderr`)
  const artifacts = messages
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
  /** @type {string[]} */
  const files = artifacts.findLast((message) => message.reason === 'compiler-artifact').filenames
  return store(file, await readFile(files.find((name) => /\.(so|dylib|dll)$/.test(name)) ?? ''))
}

/** Two dsh processes share one build folder: cargo makes the second wait, and it then takes the first's binary.
 * @param {string} file @param {AbortSignal} [signal] */
export async function buildIntoCache(file, signal) {
  console.error('[strict-guard] No prebuilt binary fits. Building one with cargo, once; this takes some minutes.')
  const folder = join(dirname(file), 'build')
  const stamp = () => existsSync(file) && statSync(file).mtimeMs
  const earlier = stamp()
  const overtaken = new AbortController()
  const watch = setInterval(() => stamp() !== earlier && overtaken.abort(), 500)
  try {
    const stop = AbortSignal.any([overtaken.signal, ...(signal ? [signal] : [])])
    // Cargo goes by file times, which pnpm's store keeps old, so it would take an earlier build of other source as
    // up to date. `build.rs` makes it go by this too.
    const env = { ...process.env, STRICT_GUARD_SOURCE: sourceDigest() }
    await build(file, [...QUICK_BUILD, '--target-dir', process.env.CARGO_TARGET_DIR || folder], { signal: stop, env })
  } catch (error) {
    if (stamp() === earlier) throw error
  } finally {
    clearInterval(watch)
  }
  await rm(folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => {})
  return file
}
