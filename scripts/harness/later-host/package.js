// A package that is this plugin as it would meet a later dsh: each of its rows gets its context through `context.js`.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { writeFiles } from '../dsh.js'

/** Writes that package into `folder`, and gives the folder. @param {string} plugin @param {string} folder */
export function behindLaterHost(plugin, folder) {
  const { name, version, dsh } = JSON.parse(readFileSync(join(plugin, 'package.json'), 'utf8'))
  /** @param {string} entry @param {string} wrapper */
  const wrapped = (entry, wrapper) => `
    import * as plugin from '${pathToFileURL(join(plugin, entry))}'
    import { ${wrapper} } from '${new URL('context.js', import.meta.url)}'
    export const { name, inject } = plugin
    export const apply = (ctx, config) => plugin.apply(${wrapper}(ctx), config)`
  const rows = ['policy-strict-gate', 'tool-strict-check', 'rule-guard'].map((row) => [`./${row}`, './rows.js'])
  const exports = { '.': './index.js', './package.json': './package.json', ...Object.fromEntries(rows) }
  writeFiles(folder, {
    'package.json': JSON.stringify({ name, version, type: 'module', exports, dsh: { bundle: dsh.bundle } }),
    'cordis.patch.yml': readFileSync(join(plugin, 'cordis.patch.yml'), 'utf8'),
    'index.js': wrapped('index.js', 'laterHost'),
    'rows.js': wrapped('host/rows.js', 'laterContext'),
  })
  return folder
}
