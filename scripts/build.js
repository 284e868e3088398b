// `npm run build`: an optimised addon, beside package.json.
import { join } from 'node:path'
import { build, QUICK_BUILD } from '../host/binary/build.js'
import { describe } from '../host/binary/load.js'
import { binaryName, packageDir } from '../host/binary/names.js'

try {
  await build(join(packageDir, binaryName), QUICK_BUILD)
  console.error(`Built ${binaryName}`)
} catch (error) {
  console.error(`The build failed: ${describe(error)}. It needs Rust 1.95 or newer, and a C compiler.`)
  process.exit(1)
}
