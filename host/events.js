// Reduces dsh's session events to the few that the engine hears.
/** @import { Loose, Session, SessionEvent } from './dsh.js' */
/** @import { Announced, Event } from './native.js' */
import { textOf } from './calls.js'

/** The ids of the questions that each session has open. @type {WeakMap<Session, string[]>} */
const asked = new WeakMap()

/** `questions` are the tools whose results hold the person's words.
 * @param {Session} session @param {SessionEvent} event @param {string[]} questions @returns {Event | undefined} */
export function reduce(session, { type, data, surfaceOp }, questions) {
  // Compaction replaces messages with a model's summary.
  if (surfaceOp && surfaceOp !== 'append') return undefined
  switch (type) {
    case 'user/message':
      return { type: 'message', source: String(data.source?.kind), text: textOf(data.content) }
    case 'assistant/message': {
      /** @type {Announced[]} */
      const calls = data.message.content.filter((/** @type {Loose} */ block) => block.type === 'tool-call')
      asked.set(
        session,
        calls.filter((call) => questions.includes(call.name)).map((call) => call.id),
      )
      const copies = calls.map((call) => ({ id: call.id, name: call.name, arguments: call.arguments }))
      return { type: 'assistant', text: textOf(data.message.content), calls: copies }
    }
    case 'tool/result': {
      const { source, content, isError } = data.message
      if (!asked.get(session)?.includes(source?.callId)) return undefined
      return {
        type: 'result',
        id: source.callId,
        text: textOf(content),
        failed: Boolean(isError ?? content[0]?.isError),
      }
    }
    case 'tool/ptc-dispatch':
    case 'tool/code-dispatch': {
      if (!questions.includes(data.name)) return undefined
      const call = { id: data.subCallId, name: data.name, arguments: JSON.stringify(data.arguments) }
      return { type: 'subCall', call, text: textOf(data.content), failed: Boolean(data.isError) }
    }
    case 'command/run':
      return { type: 'command', name: data.name, input: data.args ?? '' }
    case 'goal/change':
      return { type: 'goal', objective: data.goal?.objective ?? null }
    case 'turn/start':
      return { type: 'turnStart', turn: data.turn }
    case 'turn/end':
      return { type: 'turnEnd' }
    case 'step/end':
      return { type: 'stepEnd' }
    default:
      return undefined
  }
}

/** A session's whole history, without the steps that a later one makes irrelevant.
 * @param {Session} session @param {string[]} questions */
export function history(session, questions) {
  const { origin, seedLength } = session.header
  // What a forked subagent inherits belongs to its parent.
  const start = origin === 'subagent' ? (session.inheritedEventCount ?? seedLength ?? 0) : 0
  /** @type {Event[]} */
  const kept = []
  for (const raw of (session.snapshotEvents?.() ?? session.events ?? []).slice(start)) {
    const event = reduce(session, raw, questions)
    if (!event || event.type === 'stepEnd') continue
    const last = kept.at(-1)
    if (event.type === 'assistant' && last?.type === 'assistant')
      kept[kept.length - 1] = { ...event, text: event.text.trim() || last.text }
    else kept.push(event)
  }
  return kept
}
