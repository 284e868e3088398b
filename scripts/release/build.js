// Builds the addon that is published for this platform, beside package.json. Unlike `npm run build`, it uses Cargo's
// `release` profile, with full link-time optimisation.
import { join } from 'node:path'
import { build } from '../../host/binary/build.js'
import { binaryName, packageDir } from '../../host/binary/names.js'

await build(join(packageDir, binaryName), ['--release'])
