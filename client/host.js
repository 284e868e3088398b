// All that the GUI's parts ask of dsh: the guard's data, commands, other pages, and forking.
import { language, locale, services } from './services.js'
import { say } from './words.js'

export const PACKAGE = 'dsh-strict-guard'

/** If it rejects, the error's message is for the person. @param {string} route @param {RequestInit} [options] */
async function request(route, options) {
  /** @type {Response | undefined} */
  const response = await fetch(`api/strict-guard${route}`, options).catch(() => undefined)
  if (response?.status === 404) throw new Error(say('switchedOff'))
  // A proxy answers for a dsh that is gone, and a dsh that was started anew may not know this page's login.
  const reply = response?.ok && (await response.json().catch(() => undefined))
  if (!reply) throw new Error(say('notConnected'))
  if (!reply.ok) throw Object.assign(new Error(say('failed', reply.error.message)), { code: reply.error.code })
  return reply.value
}

/** Reads, and changes nothing. @param {Record<string, string>} query */
export const ask = (query) => request(`?${new URLSearchParams({ ...query, locale: locale() })}`)

/** Saves `choice` first, if there is one. @param {import('../host/reviewer.js').Choice} [choice]
 * @returns {Promise<import('../host/reviewer.js').ReviewerSettings>} */
export const reviewerSettings = (choice) =>
  request('/reviewer', choice && { method: 'POST', body: JSON.stringify(choice) })

/** Runs a command as if the person had typed it. Gives `undefined` if this dsh cannot.
 * @param {string} session @param {string} name @param {string} words
 * @returns {Promise<{ kind: string, text: string } | undefined>} */
export async function runCommand(session, name, words) {
  const reply = await services.remote?.commands.execute(session, `/${name} --lang ${language()} ${words}`, [])
  if (reply && !reply.ok) throw new Error(reply.error.message)
  return reply?.value?.result
}

/** Whether a button typed these arguments, and not the person. Releases up to 0.6 put the language last.
 * @param {string} args */
export const isFromButton = (args) => /^\s*--lang (en|zh) | --shown .* --lang (en|zh)$/s.test(args)

/** Tells `listener` of each command that the person has typed, and gives a way to stop that.
 * @param {(session: string, name: string, result: { kind: string, text?: string }) => void} listener
 * @returns {() => void} */
export const onTypedCommand = (listener) => services.events.on('command/executed', listener)

/** Tells `listener` when a plugin or a component is switched, and gives a way to stop that.
 * @param {() => void} listener @returns {(() => void) | undefined} */
export const onPluginsChanged = (listener) => services.remote?.$on('plugin-manager/changed', listener)

export const canOpenPluginPage = () => Boolean(services.pluginNavigation?.openBundle)
export const openPluginPage = () => services.pluginNavigation.openBundle(PACKAGE)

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
