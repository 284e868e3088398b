// One mounted engine, and the translation between it and dsh's objects.
/** @import { Agent, Context, Execution, Loose, PostDecision, Session, SessionEvent, ToolResult } from './dsh.js' */
/** @import { Addon, Call, CallKey, Callback, Decision, Place, View } from './native.js' */
import { fileURLToPath } from 'node:url'
import { dshHome } from './binary/names.js'
import { outcomeOf, userMessage, withoutDefaults } from './calls.js'
import { history, reduce } from './events.js'
import { currentRows } from './rows.js'

export class Mount {
  #ctx
  #guard
  #questions
  #ticket = 0
  #rows = ''
  /** The tools that are declared, each with what withdraws it. @type {Map<string, () => void>} */
  #tools = new Map()
  /** The calls between their two hooks. @type {WeakMap<Execution, { key: CallKey, decision: Decision }>} */
  #open = new WeakMap()

  /** @param {Context} ctx @param {Addon} addon */
  constructor(ctx, addon) {
    this.#ctx = ctx
    this.#questions = addon.questionTools()
    // What an unloaded engine has left to write is waited for only when dsh ends.
    if (!process.listeners('exit').includes(addon.finish)) process.on('exit', addon.finish)
    /** Imported at the first request, to keep dsh's start short. @type {Promise<Callback> | undefined} */
    let services
    this.#guard = new addon.Guard(async (message) => {
      services ??= import('./services.js').then(({ servicesOf }) => servicesOf(ctx))
      return (await services)(message)
    }, dshHome())
  }

  /** Hands the rows to the engine if they have changed, and declares the tools that they expose. */
  configure() {
    const rows = currentRows(this.#ctx)
    if (JSON.stringify(rows) === this.#rows) return
    const profile = this.#ctx.baseUrl?.startsWith('file:') ? fileURLToPath(this.#ctx.baseUrl) : undefined
    const declared = this.#guard.configure(rows, profile)
    this.#rows = JSON.stringify(rows)
    for (const [name, withdraw] of this.#tools) {
      if (!declared.some((tool) => tool.name === name) && this.#tools.delete(name)) withdraw()
    }
    const tools = this.#ctx.get('tools')
    // An old plugin that is still installed keeps its own tool.
    for (const tool of declared.filter((tool) => !tools.get(tool.name))) {
      /** @param {unknown} _ @param {object} value */
      const render = (_, value) => [{ type: 'text', text: JSON.stringify(value, null, 1) }]
      /** @param {unknown} _ @param {Execution} exec */
      const execute = async (_, exec) => {
        const call = await this.#call(exec)
        return this.#run(exec.signal, (ticket) => this.#guard.tool(ticket, call))
      }
      this.#tools.set(tool.name, tools.register({ ...tool, output: { schema: { type: 'object' }, render }, execute }))
    }
  }

  /** Runs one hook of the engine, and cancels it on `signal`.
   * @template T @param {AbortSignal | undefined} signal @param {(ticket: number) => T | Promise<T>} hook */
  #run(signal, hook) {
    const ticket = ++this.#ticket >>> 0
    const answer = hook(ticket)
    if (!(answer instanceof Promise) || !signal) return answer
    const cancel = () => this.#guard.cancel(ticket)
    if (signal.aborted) cancel()
    signal.addEventListener('abort', cancel)
    return answer.finally(() => signal.removeEventListener('abort', cancel))
  }

  /** Lets the engine hear a session that is new to it. Says whether it had to. @param {Session} session */
  #replay(session) {
    const unknown = !this.#guard.knows(session.header.id)
    if (unknown) this.#guard.observe(session.header.id, history(session, this.#questions))
    return unknown
  }

  /** A live session, or else a stored one. @param {string} id @returns {Promise<Session | undefined>} */
  async #find(id) {
    const live = this.#ctx.get('sessions')?.get(id)
    const stored = live
      ? undefined
      : await this.#ctx
          .get('sessionQuery')
          ?.readSession(id)
          .catch(() => undefined)
    return stored ? { header: stored.session, events: stored.events } : live
  }

  /** @param {Session} session @param {Agent} [agent] @param {AbortSignal} [signal] @returns {Promise<Place>} */
  async #place(session, agent, signal) {
    this.#replay(session)
    let root = session.header.id
    // A parent that cannot be found has said nothing, so its subagent's actions are refused.
    for (let above = /** @type {Session | undefined} */ (session); above?.header.origin === 'subagent'; ) {
      root = above.header.parentSession ?? ''
      above = await this.#find(root)
      if (above) this.#replay(above)
    }
    const workspace = session.header.cwd ?? process.cwd()
    const cwd = (agent && (await this.#ctx.get('workingDirectory')?.ensure(agent, signal))) ?? workspace
    const shell = this.#ctx.get('tools').get(process.platform === 'win32' ? 'pwsh' : 'bash', agent)
    const persistentShell = Boolean(shell && !shell.parameters?.properties?.workdir)
    const webPort = this.#ctx.get('webServer')?.port
    return { session: session.header.id, root, workspace, cwd, ...withoutDefaults({ persistentShell, webPort }) }
  }

  /** @param {Execution} exec @returns {Promise<Call>} */
  async #call({ agent, signal, callId, rootCallId, name, arguments: args }) {
    const place = await this.#place(agent?.session ?? { header: { version: 0, id: '' } }, agent, signal)
    return { place, id: callId, rootId: rootCallId ?? callId, tool: name, arguments: args }
  }

  /** @param {Session} session @param {SessionEvent} raw */
  async hear(session, raw) {
    if (raw.type === 'turn/start' || raw.type === 'step/start') this.configure()
    if (raw.type === 'approval/asked' && raw.data.callId) {
      this.#replay(session)
      this.#guard.observe(session.header.id, [{ type: 'prompted', call: raw.data.callId }])
    }
    const event = reduce(session, raw, this.#questions)
    if (!event) return
    if (!this.#replay(session)) this.#guard.observe(session.header.id, [event])
    if (event.type === 'assistant' && event.calls.length > 1) {
      const place = await this.#place(session, this.#ctx.get('agents')?.get(session.header.id))
      // A review that could not start early starts when its call arrives.
      await Promise.allSettled([this.#run(undefined, (ticket) => this.#guard.reviewEarly(ticket, place))])
    }
  }

  /** @param {Execution} exec */
  async before(exec) {
    const call = await this.#call(exec)
    const decision = await this.#run(exec.signal, (ticket) => this.#guard.before(ticket, call))
    this.#open.set(exec, { key: { place: { session: call.place.session }, id: call.id }, decision })
    return decision
  }

  /** Whether the call was allowed, and the engine need not hear of its start. @param {Execution} exec */
  isSettled(exec) {
    const decision = this.#open.get(exec)?.decision
    return decision?.kind === 'allow' && !decision.followed
  }

  /** The last word on a call that dsh is about to run. @param {Execution} exec */
  async start(exec) {
    if (!this.isOpen(exec)) await this.before(exec)
    return this.resume(exec.agent, exec.callId, exec.signal)
  }

  /** @param {Agent | undefined} agent @param {string} id @param {AbortSignal} [signal] */
  async resume(agent, id, signal) {
    const key = { place: { session: agent?.session.header.id ?? '' }, id }
    return this.#run(signal, (ticket) => this.#guard.start(ticket, key))
  }

  /** Whether `before` has judged this call and `after` has not heard how it ended. @param {Execution} exec */
  isOpen(exec) {
    return this.#open.has(exec)
  }

  /** With no `decision`, the notices wait for the session's next result.
   * @param {Execution} exec @param {ToolResult} result @param {PostDecision} [decision] */
  async after(exec, result, decision) {
    const call = this.#open.get(exec)?.key ?? (await this.#call(exec))
    const outcome = outcomeOf(result, !this.isSettled(exec), decision)
    this.#open.delete(exec)
    return this.#run(exec.signal, (ticket) => this.#guard.after(ticket, call, outcome))
  }

  /** The panel's data. @param {string} id @param {View} view */
  async status(id, view) {
    const session = await this.#find(id)
    if (!session) throw new Error('there is no such session')
    const place = await this.#place(session)
    return this.#run(undefined, (ticket) => this.#guard.status(ticket, { ...view, place }))
  }

  /** `/guard`. @param {Agent} agent @param {string} input */
  async command(agent, input) {
    const place = await this.#place(agent.session)
    const { failed, text, notice } = await this.#run(undefined, (ticket) =>
      this.#guard.command(ticket, { place, input }),
    )
    if (notice) agent.inject(userMessage(agent.session.header, notice.text, notice.summary))
    return { kind: failed ? 'error' : 'success', text }
  }

  /** @param {string} job */
  async jobEnded(job) {
    await this.#run(undefined, (ticket) => this.#guard.jobEnded(ticket, job))
  }

  /** @param {Agent} agent @param {AbortSignal} [signal] */
  async turnStopping(agent, signal) {
    const place = await this.#place(agent.session)
    const notice = await this.#run(signal, (ticket) => this.#guard.turnStopping(ticket, place))
    if (notice && !signal?.aborted) agent.steer(userMessage(agent.session.header, notice.text, notice.summary))
  }

  unload() {
    this.#guard.unload()
  }

  /** Unloads, and blocks until all is written. */
  close() {
    this.#guard.close()
  }
}

/** Tells the engine when work that no tool hook shows starts and ends. No listener here throws, since that would fail
 * the turn. @param {Context} ctx @param {() => Mount | undefined} mount @param {(error: unknown) => void} report */
export function watchWork(ctx, mount, report) {
  ctx.on('agent/turn-stopping', ({ agent, signal }) =>
    mount()
      ?.turnStopping(agent, signal)
      .catch((error) => void (signal?.aborted || report(error))),
  )
  // A tool can ask from inside its own body, and the person may edit files before they answer.
  ctx.on(
    'approval/request',
    async ({ agent, callId }, next) => {
      const outcome = await next()
      if (outcome === 'allowed-once' && callId) await mount()?.resume(agent, callId).catch(report)
      return outcome
    },
    { prepend: true },
  )
  ctx.inject(['jobs'], (ctx) => {
    const jobs = ctx.get('jobs')
    /** @param {Loose} job */
    const ended = (job) => void mount()?.jobEnded(String(job.id)).catch(report)
    /** @param {Loose} event */
    const hear = (event) => event.type === 'settled' && ended(event.job)
    ctx.effect(() => (jobs.events ? jobs.events.subscribe({ owners: 'all' }, hear) : jobs.onJobDone(ended)))
  })
}
