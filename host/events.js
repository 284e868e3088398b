// Reduces dsh's session events to the few that the engine hears.
/** @import { Loose, Session, SessionEvent } from './dsh.js' */
/** @import { Announced, Attachment, Event } from './native.js' */
import { textOf } from './calls.js'

/** The ids of the questions that each session has open. @type {WeakMap<Session, string[]>} */
const asked = new WeakMap()

/** The messages that a rewind plugin has taken back, by replacing them with an empty one or with its own marker. Any
 * other replacement is compaction, after which the person's words still stand.
 * @param {SessionEvent} event @returns {Event | undefined} */
function withdrawal({ type, data, surfaceOp }) {
  const { content, source } = data.message ?? data
  const isMarker = /rewind/i.test(String(source?.kind)) || !/[^\s\u200b]/.test(textOf(content))
  if (!type.endsWith('/message') || !isMarker) return undefined
  const { startSeq: from, endSeq: to } = surfaceOp
  return Number.isInteger(from) && Number.isInteger(to) ? { type: 'withdrawn', from, to } : undefined
}

/** What a session's events are read with.
 * @typedef {object} Reader
 * @property {string[]} questions The tools whose results hold the person's words.
 * @property {(block: Loose) => string | undefined} pathOf Where dsh keeps its copy of an attachment. */

/** Later hosts give a subagent's task a source of its own, and mark what anyone but the owner sends.
 * @param {Session} session @param {SessionEvent} event @param {Reader} reader @returns {Event} */
function message({ header }, { data: { source, content = [] }, seq }, { pathOf }) {
  const isTask =
    source?.kind === 'agent-message' && header.origin === 'subagent' && source.senderSessionId === header.parentSession
  // A task's first block only says who sent it.
  const text = textOf(isTask && content.length > 1 ? content.slice(1) : content)
  const isFromOther = source?.kind === 'im' || (source?.kind === 'user' && Boolean(source.principal))
  /** @type {Attachment[]} */
  const attachments = []
  for (const block of content) {
    const isImage = block.type === 'image'
    if (isImage || block.type === 'file')
      attachments.push({ name: String(block.attachment?.name ?? block.type), isImage, path: pathOf(block) })
  }
  const kind = isFromOther ? 'other-person' : isTask ? 'user' : String(source?.kind)
  return { type: 'message', source: kind, text, attachments, seq }
}

/** @param {Session} session @param {SessionEvent} event @param {Reader} reader @returns {Event | undefined} */
export function reduce(session, event, reader) {
  const { questions } = reader
  const { type, data, surfaceOp, seq } = event
  if (surfaceOp && surfaceOp !== 'append') return withdrawal(event)
  switch (type) {
    case 'user/message':
      return message(session, event, reader)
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
      return { type: 'result', id: source.callId, text: textOf(content), failed: Boolean(isError), seq }
    }
    case 'tool/ptc-dispatch': {
      if (!questions.includes(data.name)) return undefined
      const call = { id: data.subCallId, name: data.name, arguments: JSON.stringify(data.arguments) }
      return { type: 'subCall', call, text: textOf(data.content), failed: Boolean(data.isError), seq }
    }
    case 'command/run':
      return { type: 'command', name: data.name, input: data.args ?? '' }
    case 'goal/change':
      return { type: 'goal', objective: data.goal?.objective ?? null }
    case 'approval/asked':
      return data.callId ? { type: 'prompted', call: data.callId } : undefined
    case 'turn/start':
      return { type: 'turnStart', turn: data.turn }
    case 'turn/end':
      return { type: 'turnEnd', failed: data.reason?.kind === 'error' }
    case 'step/end':
      return { type: 'stepEnd' }
    default:
      return undefined
  }
}

/** A session's whole history, without the steps that a later one makes irrelevant.
 * @param {Session} session @param {readonly SessionEvent[]} events @param {Reader} reader */
export function history(session, events, reader) {
  const { origin, parentSession: parent } = session.header
  const inherited = session.inheritedEventCount ?? 0
  // What a forked subagent inherits belongs to its parent.
  const start = origin === 'subagent' ? inherited : 0
  const lastShared = origin === 'subagent' ? undefined : events[inherited - 1]
  /** @type {Event[]} */
  const kept = []
  for (const raw of events.slice(start)) {
    const event = reduce(session, raw, reader)
    const last = kept.at(-1)
    if (event?.type === 'assistant' && last?.type === 'assistant')
      kept[kept.length - 1] = { ...event, text: event.text.trim() || last.text }
    else if (event && event.type !== 'stepEnd' && event.type !== 'prompted') kept.push(event)
    if (parent && raw === lastShared) kept.push({ type: 'branched', parent, time: raw.time ?? 0 })
  }
  return kept
}

/** Where to fork a session so that it ends just before `turn`, and the message that began that turn.
 * @param {readonly SessionEvent[]} events @param {number} turn */
export function forkPoint(events, turn) {
  const start = events.findIndex(({ type, data }) => type === 'turn/start' && data.turn === turn)
  if (start < 0) return null
  const ofTurn = events.slice(start)
  const next = ofTurn.find(
    ({ type, data }) => type === 'turn/end' || (type === 'user/message' && data.source?.kind === 'user'),
  )
  const atSeq = events.slice(0, start).findLast(({ type }) => type === 'turn/end')?.seq ?? 0
  return { atSeq, message: textOf(next?.data.content) }
}
