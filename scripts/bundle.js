// `npm run bundle` makes `client.js` from `client/`, since dsh serves one classic script for a package. The bundle is
// committed, so that an install from git needs no build. With `--check`, this fails if it is out of date.
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { buildSync } from 'esbuild'
import { packageDir } from '../host/binary/names.js'

const START = `// Made from client/ by \`npm run bundle\`. Do not edit.
window.__ModuleLoader__.load({ id: 'dsh-strict-guard', factory(require) {
const module = { exports: {} };`
const END = 'return module.exports;\n} });'

const { outputFiles } = buildSync({
  absWorkingDir: packageDir,
  entryPoints: ['client/index.js'],
  bundle: true,
  format: 'cjs',
  charset: 'utf8',
  external: ['react', '@deepseek-ai/dsh-client-ui-primitives'],
  loader: { '.css': 'text' },
  banner: { js: START },
  footer: { js: END },
  write: false,
})
const [{ text }] = outputFiles
const file = join(packageDir, 'client.js')
if (!process.argv.includes('--check')) writeFileSync(file, text)
else if (readFileSync(file, 'utf8') !== text) {
  console.error('client.js is out of date. Run `npm run bundle`, and commit it.')
  process.exitCode = 1
}
