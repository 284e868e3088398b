// Finds the addon: shipped, cached, downloaded or built, in that order.
/** @import { Addon } from '../native.js' */
import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { binaryName, name, packageDir, platform, version } from './names.js'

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
  const shipped = join(packageDir, binaryName)
  // Imported only when needed, so that a package with its binary loads quickly.
  const cache = () => import('./cache.js')
  /** @param {string} file */
  const download = async (file) => (await import('./download.js')).download(file, signal)
  /** @param {string} file */
  const build = async (file) => (await import('./build.js')).buildIntoCache(file, signal)
  /** @type {[string, () => string | undefined | Promise<string | undefined>][]} */
  const sources = [
    ['shipped binary', () => (existsSync(shipped) ? shipped : undefined)],
    ['platform package', besidePackage],
    ['cached binary', async () => (await cache()).cached()],
    ['download', async () => (await cache()).fill(download)],
    ['build', async () => (await cache()).fill(build)],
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
