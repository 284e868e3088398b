// All that the GUI's parts need of dsh: its language, the guard's data, commands, and forking.
/** @import { Loose } from '../host/dsh.js' */
import { useSyncExternalStore } from 'react'

/** dsh's services, each once it is there. @type {Record<string, Loose>} */
const services = {}

/** @param {Loose} ctx */
export function connect(ctx) {
  const wanted = [['locale'], ['remote', 'remote.commands'], ['sessions'], ['conversation'], ['uiWorkspace']]
  for (const needs of wanted) {
    ctx.inject(needs, (/** @type {Loose} */ having) => {
      services[needs[0]] = having[needs[0]]
    })
  }
}

export const locale = () => String(services.locale?.getLocale().active ?? navigator.language)

/** @returns {string} */
export const useLocale = () =>
  useSyncExternalStore((/** @type {Function} */ told) => services.locale?.subscribe(told) ?? (() => {}), locale)

/** Reads, and changes nothing. @param {Record<string, string>} query */
export async function ask(query) {
  const reply = await (await fetch(`api/strict-guard?${new URLSearchParams({ ...query, locale: locale() })}`)).json()
  if (!reply.ok) throw new Error(reply.error.message)
  return reply.value
}

/** Runs a command as if the person had typed it. Gives `undefined` if this dsh cannot.
 * @param {string} session @param {string} line @returns {Promise<{ kind: string, text: string } | undefined>} */
export async function runCommand(session, line) {
  const language = locale().startsWith('zh') ? 'zh' : 'en'
  const reply = await services.remote?.commands.execute(session, `${line} --lang ${language}`, [])
  if (reply && !reply.ok) throw new Error(reply.error.message)
  return reply?.value?.result
}

/** Whether `runCommand` typed these arguments, and not the person. @param {string} args */
export const isFromButton = (args) => / --shown .* --lang (en|zh)$/s.test(args)

/** @param {string} session */
export const openSession = (session) => services.uiWorkspace.openSession(session)

export const canFork = () => Boolean(services.sessions?.fork && services.conversation && services.uiWorkspace)

/** @typedef {{ atSeq: number, message: string }} ForkPoint */

/** Opens a copy of the conversation that ends at `atSeq`, with `message` in its composer.
 * @param {string} sessionId @param {ForkPoint} point
 * @param {(copy: string) => void} onOpen Told once the copy is on screen, since a later step can still fail. */
export async function fork(sessionId, { atSeq, message }, onOpen) {
  const { sessions, conversation } = services
  const id = await sessions.fork({ sessionId, atSeq, increaseTitle: true })
  await openSession(id)
  onOpen(id)
  // A message that was typed during the turn before is still queued in the copy, and would run with the next prompt.
  for (const item of await ask({ session: id, view: 'queue' })) {
    const reply = await sessions.binding(id).session.updateQueue(item, { kind: 'remove' })
    if (!reply.ok) throw new Error(reply.error.message)
  }
  conversation.input.for(sessions.scope(id)).setDraft(message)
}
