// Finds the addon: shipped, cached, downloaded or built, in that order.
/** @import { Addon } from '../native.js' */
import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { binaryName, dshHome, name, packageDir, platform, version } from './names.js'

const require = createRequire(import.meta.url)

/** @param {unknown} error */
export function describe(error) {
  if (!(error instanceof Error)) return String(error)
  return error.cause instanceof Error ? `${error.message}: ${error.cause.message}` : error.message
}

/** @param {string} file */
function open(file) {
  /** @type {Addon} */
  const addon = require(file)
  if (addon.version() !== version) throw new Error(`${file} is version ${addon.version()}, not ${version}`)
  return { addon, file }
}

/** The binary in this platform's own npm package, if that is installed. */
function besidePackage() {
  try {
    return require.resolve(`${name}-${platform}`)
  } catch {
    return undefined
  }
}

/** Rejects with every cause, and the cure. @param {AbortSignal} [signal] */
export async function loadAddon(signal) {
  const cached = join(dshHome(), 'rule-guard', 'bin', version, binaryName)
  /** @param {string} file */
  const ifThere = (file) => (existsSync(file) ? file : undefined)
  /** @type {[string, () => string | undefined | Promise<string | undefined>][]} */
  const sources = [
    ['shipped binary', () => ifThere(join(packageDir, binaryName))],
    ['platform package', besidePackage],
    ['cached binary', () => ifThere(cached)],
    ['download', async () => (await import('./download.js')).download(cached, signal)],
    ['build', async () => (await import('./build.js')).buildIntoCache(cached, signal)],
  ]
  const causes = []
  for (const [source, find] of sources) {
    try {
      const file = await find()
      if (file) return open(file)
    } catch (error) {
      causes.push(`${source}: ${describe(error)}`)
    }
  }
  throw new Error(
    `the addon ${binaryName} could not be loaded (${causes.join('; ')}). Install Rust 1.95 or newer and a C compiler, ` +
      `or reinstall ${name} from a package that has this binary, and then restart dsh`,
  )
}
