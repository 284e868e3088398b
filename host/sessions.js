// Keeps the engine up to date with dsh's sessions: their history, their parents, and where each one works.
/** @import { Agent, Context, Execution, Loose, Session, SessionEvent } from './dsh.js' */
/** @import { Features } from './features.js' */
/** @import { Event, Guard, Place } from './native.js' */
import { resolve } from 'node:path'
import { withoutDefaults } from './calls.js'
import { forkPoint, history, reduce } from './events.js'
import { ifAnswered, service } from './features.js'

const SHELL = process.platform === 'win32' ? 'pwsh' : 'bash'

/** @param {Session | undefined} session */
const eventsOf = (session) => ifAnswered(() => session?.snapshotEvents?.())

/** Whether a file service puts `folder` anywhere but on this disk. One that cannot be asked counts as local.
 * @param {Loose} fs @param {string} folder */
const isElsewhere = (fs, folder) =>
  Boolean(fs?.processPathFromHostPath) &&
  ifAnswered(() => resolve(fs.processPathFromHostPath(folder))) !== resolve(folder)

/** Whether a call runs on an execution host. One that is not plainly this machine counts as another.
 * @param {Execution | undefined} exec @param {string} folder */
function runsElsewhere(exec, folder) {
  const host = exec?.host ?? exec?.environment
  if (!host || [host, host.kind, host.id, host.name, host.handle].includes('local')) return false
  return !host.fs?.processPathFromHostPath || isElsewhere(host.fs, folder)
}

export class Sessions {
  #ctx
  #guard
  #features
  #reader
  /** The sessions whose stored history is being read, each with the events that have come since.
   * @type {Map<string, { read: Promise<void>, since: SessionEvent[] }>} */
  #reading = new Map()
  /** @type {Session['header'] | undefined} */
  #lastStored

  /** @param {Context} ctx @param {Guard} guard @param {Features} features @param {string[]} questions */
  constructor(ctx, guard, features, questions) {
    this.#ctx = ctx
    this.#guard = guard
    this.#features = features
    /** @param {Loose} block */
    const pathOf = ({ type, attachment }) =>
      ifAnswered(() => service(ctx, 'attachments')[type === 'image' ? 'imageHostPath' : 'fileHostPath'](attachment))
    this.#reader = { questions, pathOf }
  }

  /** @param {string} id @returns {Promise<Session | undefined>} */
  async #stored(id) {
    try {
      const { session, events, inheritedEventCount } = await service(this.#ctx, 'sessionQuery').readSession(id)
      return { header: session, snapshotEvents: () => events, inheritedEventCount }
    } catch {
      return undefined
    }
  }

  /** A live session, or else a stored one. @param {string} id @returns {Promise<Session | undefined>} */
  async find(id) {
    const live = service(this.#ctx, 'sessions')?.get?.(id)
    if (live) return live
    // The GUI asks every few seconds, and once the engine has heard a history, its header will do.
    if (this.#lastStored?.id === id && this.#guard.knows(id)) return { header: this.#lastStored }
    const stored = await this.#stored(id)
    this.#lastStored = stored?.header
    return stored
  }

  /** @param {Session} session @param {number} turn */
  async forkPoint(session, turn) {
    return forkPoint(eventsOf(session) ?? eventsOf(await this.#stored(session.header.id)) ?? [], turn)
  }

  /** The ids of the messages that wait for a turn of their own. @param {string} id @returns {string[]} */
  queued(id) {
    const waiting = service(this.#ctx, 'agents')?.get?.(id)?.inbox?.nextTurn ?? []
    return waiting.map((/** @type {Loose} */ message) => message.id)
  }

  /** Lets the engine hear the history of a session that is new to it. That gives a promise only where the history must
   * be read from dsh's store. @param {Session} session */
  #replay(session) {
    const { id } = session.header
    if (this.#reading.has(id) || this.#guard.knows(id)) return this.#reading.get(id)?.read
    /** @param {readonly SessionEvent[]} events */
    const observe = (events) => this.#guard.observe(id, history(session, events, this.#reader))
    const events = eventsOf(session)
    if (Array.isArray(events)) return observe(events)
    /** @type {SessionEvent[]} */
    const since = []
    const read = this.#stored(id).then((stored) => {
      this.#reading.delete(id)
      if (!stored) this.#features.lacks('history')
      const earlier = eventsOf(stored) ?? []
      const last = earlier.at(-1)?.seq ?? -1
      observe([...earlier, ...since.filter(({ seq }) => seq > last)])
    })
    this.#reading.set(id, { read, since })
    return read
  }

  /** Gives the event as the engine heard it. @param {Session} session @param {SessionEvent} raw
   * @returns {Promise<Event | undefined>} */
  async hear(session, raw) {
    const { id } = session.header
    const event = reduce(session, raw, this.#reader)
    if (!event) return undefined
    if (this.#guard.knows(id)) {
      this.#guard.observe(id, [event])
      return event
    }
    // The history holds this event too, or soon will.
    const read = this.#replay(session)
    this.#reading.get(id)?.since.push(raw)
    await read
    if (event.type === 'prompted') this.#guard.observe(id, [event])
    return event
  }

  /** The id of the session that the person talks to. @param {Session} session */
  async #root(session) {
    let root = session.header.id
    // A parent that cannot be found has said nothing, so its subagent's actions are refused.
    for (let above = /** @type {Session | undefined} */ (session); above?.header.origin === 'subagent'; ) {
      root = above.header.parentSession ?? ''
      above = await this.find(root)
      if (above) await this.#replay(above)
    }
    return root
  }

  /** Whether the shell tool keeps its directory. @param {Agent | undefined} agent @param {Execution} [exec] */
  #hasPersistentShell(agent, exec) {
    const own = exec?.name === SHELL ? exec.definition : undefined
    const shell = own ?? ifAnswered(() => this.#ctx.get('tools').get(SHELL, agent))
    return Boolean(shell && !shell.parameters?.properties?.workdir)
  }

  /** Where a session works, or where its call `exec` runs. Without a call, nothing in dsh is changed.
   * @param {Session} session @param {Execution} [exec] @returns {Promise<Place>} */
  async place(session, exec) {
    await this.#replay(session)
    const ctx = this.#ctx
    const { id, cwd: workspace = process.cwd(), origin } = session.header
    const root = origin === 'subagent' ? await this.#root(session) : id
    const agent = exec ? exec.agent : service(ctx, 'agents')?.get?.(id)
    const directory = service(ctx, 'workingDirectory')
    const ensured = exec && agent && (await directory?.ensure?.(agent, exec.signal))
    const movedTo = ifAnswered(() => directory?.rootOf?.(session))
    const cwd = ensured ?? ifAnswered(() => directory?.get?.(session)) ?? movedTo ?? workspace
    const route = ifAnswered(() => session.requestHeader?.()?.config)
    const fs = service(agent?.ctx ?? ctx, 'fs')
    const optional = withoutDefaults({
      movedTo: movedTo === workspace ? undefined : movedTo,
      remote: isElsewhere(fs, workspace) || runsElsewhere(exec, workspace),
      model: route && `${route.provider}/${route.model}`,
      persistentShell: this.#hasPersistentShell(agent, exec),
      webPort: service(ctx, 'webServer')?.port,
    })
    return { session: id, root, workspace, cwd, ...optional }
  }
}
