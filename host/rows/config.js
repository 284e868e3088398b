// The config of the four rows: handed over by the rows that loaded, and read from dsh's loader for the rest.
/** @import { Context, LoaderEntry } from '../dsh.js' */
/** @import { Row } from '../native.js' */

const IDS = ['strict-guard', 'policy-strict-gate', 'tool-strict-check', 'rule-guard']

/** @type {WeakMap<object, { configs: Map<string, { config: unknown }>, changed: () => void }>} */
const desks = new WeakMap()

/** Where the rows of one dsh meet, in whatever order they load. @param {Context} ctx */
function deskOf(ctx) {
  const desk = desks.get(ctx.root) ?? { configs: new Map(), changed() {} }
  desks.set(ctx.root, desk)
  return desk
}

/** The plugin behind one row. @param {string} name */
export function row(name) {
  /** @param {Context} ctx @param {unknown} config */
  function apply(ctx, config) {
    const desk = deskOf(ctx)
    const handed = { config }
    ctx.effect(() => {
      desk.configs.set(name, handed)
      desk.changed()
      return () => {
        if (desk.configs.get(name) === handed) desk.configs.delete(name)
        desk.changed()
      }
    })
  }
  return { name, apply }
}

/** Calls `changed` whenever a row loads or unloads. @param {Context} ctx @param {() => void} changed */
export function watchRows(ctx, changed) {
  const desk = deskOf(ctx)
  ctx.effect(() => {
    desk.changed = changed
    return () => {
      if (desk.changed === changed) desk.changed = () => {}
    }
  })
}

/** An entry's config with its `!!js` values filled in. One that fails stays, for the engine to report.
 * @param {LoaderEntry} entry */
function evaluated(entry) {
  return JSON.parse(JSON.stringify(entry.options.config ?? null), (_, value) => {
    try {
      return typeof value?.__jsExpr === 'string' ? entry.evaluate(value.__jsExpr) : value
    } catch {
      return value
    }
  })
}

/** @param {Context} ctx @returns {Row[]} */
export function currentRows(ctx) {
  /** @type {LoaderEntry[]} */
  const entries = [...(ctx.get('loader')?.entries() ?? [])]
  return IDS.map((id) => {
    const entry = entries.findLast((entry) => entry.options.id === id)
    const handed = deskOf(ctx).configs.get(id)
    const config = handed ? handed.config : entry && evaluated(entry)
    return { id, name: entry?.options.name, disabled: Boolean(entry?.disabled), config }
  })
}
