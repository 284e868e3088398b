// Runs test files in the Windows Node under Wine, where they start the Windows dsh.
/** @import { Wine } from './wine.js' */
import { readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { build } from '../../host/binary/build.js'
import { name, packageDir } from '../../host/binary/names.js'
import { copyPublishedFiles } from '../harness/stage.js'
import { RUNNER_FLAGS } from '../harness/suite.js'
import { cacheDir, pnpm, windowsDsh } from '../harness/tools.js'
import { cargoEnv, cargoFlags } from './build.js'
import { NODE_LIMITS, printLimits } from './limits.js'
import { onZ } from './wine.js'

/** Stages the package on C:, as `stage` does for this system. Gives the variables that lead the harness to it.
 * @param {string} drive */
export async function stageForWindows(drive) {
  // The cache is read-only under Wine, so what the harness will look for is fetched now.
  windowsDsh()
  pnpm()
  const copy = join(drive, 'test/package')
  // This is MinGW's build, under the name that the loader looks for.
  const addon = join(copy, `${name}.win32-x64-msvc.node`)
  await Promise.all([copyPublishedFiles(copy), build(addon, cargoFlags, { env: cargoEnv() })])
  return { GUARD_TEST_DIR: 'C:\\test', NODE_COMPILE_CACHE: 'C:\\compiled', XDG_CACHE_HOME: onZ(dirname(cacheDir)) }
}

/** @param {Wine} wine @param {NodeJS.ProcessEnv} staged @param {string[]} files */
export function filesPassUnderWine(wine, staged, files) {
  const limits = Object.values(NODE_LIMITS).flat()
  const runnable = files.filter((file) => !limits.includes(file))
  const skips = limits.map((part) => `--test-skip-pattern=${part.replace(/[^\w ]/g, '.')}`)
  const passed = runnable.length === 0 || wine(['node', ...RUNNER_FLAGS, ...skips, ...runnable], staged).status === 0

  const source = runnable.map((file) => readFileSync(join(packageDir, file), 'utf8')).join('')
  printLimits(NODE_LIMITS, (parts) => parts.filter((part) => files.includes(part) || source.includes(part)))
  return passed
}
