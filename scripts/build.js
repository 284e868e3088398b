// `npm run build`: the release addon, beside package.json.
import { join } from 'node:path'
import { build } from '../host/binary/build.js'
import { describe } from '../host/binary/load.js'
import { binaryName, packageDir } from '../host/binary/names.js'

try {
  await build(join(packageDir, binaryName), ['--release'])
  console.error(`Built ${binaryName}`)
} catch (error) {
  console.error(`The build failed: ${describe(error)}. It needs Rust 1.95 or newer, and a C compiler.`)
  process.exit(1)
}
