// The config of the four rows: handed over by the rows that loaded, and read from dsh's loader for the rest.
/** @import { Context, LoaderEntry } from './dsh.js' */
/** @import { Row } from './native.js' */
import { service } from './features.js'

const IDS = ['strict-guard', 'policy-strict-gate', 'tool-strict-check', 'rule-guard']

/** @type {WeakMap<object, { configs: Map<string, { config: unknown }>, changed: () => void }>} */
const meetings = new WeakMap()

/** Later releases of cordis keep the root context under a symbol, and throw for `root`. A process nearly always holds
 * one dsh, so it can stand for a root that neither gives. @param {Context} ctx @returns {object} */
function rootOf(ctx) {
  try {
    return Reflect.get(ctx, Symbol.for('cordis.root')) ?? ctx.root ?? process
  } catch {
    return process
  }
}

/** Where the rows of one dsh meet, in whatever order they load. @param {Context} ctx */
function meetingOf(ctx) {
  const meeting = meetings.get(rootOf(ctx)) ?? { configs: new Map(), changed() {} }
  meetings.set(rootOf(ctx), meeting)
  return meeting
}

export const name = 'strict-guard-row'

/** The plugin behind each of the three rows, since every module adds a millisecond to dsh's start.
 * @param {Context} ctx @param {unknown} config */
export function apply(ctx, config) {
  const id = ctx.fiber?.entry?.options.name.split('/').at(-1) ?? ''
  const meeting = meetingOf(ctx)
  const handed = { config }
  ctx.effect(() => {
    meeting.configs.set(id, handed)
    meeting.changed()
    return () => {
      if (meeting.configs.get(id) === handed) meeting.configs.delete(id)
      meeting.changed()
    }
  })
}

/** Calls `changed` whenever a row loads or unloads. @param {Context} ctx @param {() => void} changed */
export function watchRows(ctx, changed) {
  const meeting = meetingOf(ctx)
  ctx.effect(() => {
    meeting.changed = changed
    return () => {
      if (meeting.changed === changed) meeting.changed = () => {}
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
  const entries = [...(service(ctx, 'loader')?.entries?.() ?? [])]
  return IDS.map((id) => {
    const entry = entries.findLast((entry) => entry.options.id === id)
    const handed = meetingOf(ctx).configs.get(id)
    const config = handed ? handed.config : entry && evaluated(entry)
    return { id, name: entry?.options.name, disabled: Boolean(entry?.disabled), config }
  })
}
