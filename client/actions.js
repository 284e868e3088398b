// What the buttons do: open the dialog, or run a command and keep its answer. The page has one dialog and one answer.
/** @import { ChatData, Preview } from './data.js' */
import { useSyncExternalStore } from 'react'
import { ask, fork, openSession, runCommand } from './host.js'
import { commandName, refreshAll } from './polling.js'
import { say } from './words.js'

/**
 * @typedef {object} Request What the person wants to have reversed.
 * @property {'rewind' | 'file' | 'hunk' | 'redo'} kind
 * @property {string} session
 * @property {string} command The words after `/guard`.
 * @property {number} [turn] The turn before which a rewind can cut the conversation.
 * @property {string} [hunk] The id of the only hunk that `command` takes back.
 *
 * @typedef {object} Answer
 * @property {string} text
 * @property {string} session The conversation that was acted on.
 * @property {string} shownIn That conversation, or the copy of it that a rewind has opened.
 * @property {number} asOf The time of the newest turn or undo. A newer one makes the answer obsolete.
 * @property {boolean} canRedo
 */

/** @type {{ dialog?: Request, answer?: Answer }} */
let state = {}
/** @type {Set<() => void>} */
const listeners = new Set()

/** @param {typeof state} change */
function update(change) {
  state = { ...state, ...change }
  for (const listener of listeners) listener()
}

/** @param {() => void} listener */
function subscribe(listener) {
  listeners.add(listener)
  return () => listeners.delete(listener)
}

/** @returns {Request | undefined} */
export const useDialog = () => useSyncExternalStore(subscribe, () => state.dialog)
/** @returns {Answer | undefined} */
export const useAnswer = () => useSyncExternalStore(subscribe, () => state.answer)

/** @param {Request} dialog */
export const openDialog = (dialog) => update({ dialog })
export const closeDialog = () => update({ dialog: undefined })
export const dismissAnswer = () => update({ answer: undefined })

/** @param {Request} request @returns {Promise<Preview & { fork?: import('./host.js').ForkPoint }>} */
export const previewOf = ({ session, command, turn }) =>
  ask({ session, view: 'rewind', command, turn: String(turn ?? '') })

/** When the newest turn began or the newest undo ran, by the server's clock. @param {ChatData} [status] */
export const newestTime = (status) => Date.parse(status?.turns?.[0]?.ts ?? '') || 0

/** @param {string} session @returns {Promise<ChatData>} */
const statusOf = (session) => ask({ session, view: 'chat' })

/** Does what the preview with `token` showed. If it rejects, the error says why, in words for the person.
 * @param {Request} request @param {string} token @param {string[]} flags @returns {Promise<Answer>} */
export async function confirm({ kind, session, command }, token, flags) {
  const before = await statusOf(session)
  const line = [`/${commandName(before)}`, command, '--shown', token, ...flags].join(' ')
  const result = await runCommand(session, line)
  if (result?.kind !== 'success') throw new Error(result?.text ?? say('typeIt', line))
  refreshAll()
  // The files have changed by now, so the answer is shown even if this request fails.
  const after = await statusOf(session).catch(() => before)
  // After a command that changed no file, `redo` would reverse an earlier one.
  const canRedo = kind !== 'redo' && after.turns?.[0]?.turn === null && newestTime(after) > newestTime(before)
  const answer = { text: result.text, session, shownIn: session, asOf: newestTime(after), canRedo }
  update({ answer })
  return answer
}

/** Opens a copy of the conversation that ends at `point`, and never rejects.
 * @param {string} session @param {import('./host.js').ForkPoint} point
 * @param {Answer} [ofFiles] The answer of the rewind of the files, if there was one. */
export async function rewindConversation(session, point, ofFiles) {
  const asOf = ofFiles?.asOf ?? (await statusOf(session).then(newestTime, () => 0))
  const answer = { text: say('branched'), session, shownIn: session, asOf, canRedo: false, ...ofFiles }
  try {
    await fork(session, point, (copy) => {
      answer.shownIn = copy
    })
  } catch (error) {
    answer.text = [ofFiles?.text, say('notBranched', /** @type {Error} */ (error).message)].filter(Boolean).join('\n')
  }
  update({ answer })
}

let isBusy = false

/** Reverses a change at once if there is nothing to choose and nothing to be told first. Otherwise, or if that fails,
 * the dialog shows what is in the way. @param {Request} request */
export async function reverse(request) {
  if (isBusy) return
  isBusy = true
  const { session } = request
  const earlier = state.answer
  const askPerson = () => update({ dialog: request, answer: earlier })
  update({ answer: { text: say('working'), session, shownIn: session, asOf: Infinity, canRedo: false } })
  try {
    const { token, refusal, rows, notes } = await previewOf(request)
    const isPlain = rows.every((row) => row.isTicked && !row.why)
    if (refusal || notes.length > 0 || rows.length === 0 || !isPlain) askPerson()
    else await confirm(request, token, [])
  } catch {
    askPerson()
  } finally {
    isBusy = false
  }
}

/** @param {string} session */
export const redo = (session) => reverse({ kind: 'redo', session, command: 'redo' })

/** Where the conversation went back too, Redo returns to the original, which has the turns that come back.
 * @param {Answer} answer */
export async function redoAnswer({ session, shownIn }) {
  if (shownIn !== session) await openSession(session)
  await redo(session)
}
