// One mounted engine, and the translation between it and dsh's objects.
/** @import { Agent, Context, Execution, Loose, PostDecision, Session, SessionEvent, ToolResult } from './dsh.js' */
/** @import { Features } from './features.js' */
/** @import { Addon, Call, CallKey, Callback, Decision, Notice, View } from './native.js' */
import { fileURLToPath } from 'node:url'
import { dataHome, dshHome } from './binary/names.js'
import { allTools, outcomeOf, serversHints, userMessage } from './calls.js'
import { withoutSecrets } from './masking.js'
import { currentRows } from './rows.js'
import { Sessions } from './sessions.js'

/** Stands for the session of a call that a plugin makes with no agent. @type {Session} */
const NO_SESSION = { header: { version: 0, id: '' }, snapshotEvents: () => [] }

/** Hands the model a notice, unless dsh is shutting its agent down.
 * @param {Agent} agent @param {'inject' | 'steer'} how @param {Notice} notice */
function tell(agent, how, { text, summary }) {
  try {
    agent[how](userMessage(text, summary))
  } catch (error) {
    if (/** @type {Loose} */ (error)?.code !== 'AGENT_CLOSED') throw error
  }
}

export class Mount {
  #ctx
  #guard
  #features
  #sessions
  #ticket = 0
  #rows = ''
  /** The tools that are declared, each with what withdraws it. @type {Map<string, () => void>} */
  #tools = new Map()
  /** The calls between their two hooks. `ending` is there once `mask` has told the engine how the call ended.
   * @type {WeakMap<Execution, { key: CallKey, decision: Decision, ending?: Promise<[unknown, Notice[]]> }>} */
  #open = new WeakMap()
  /** The sessions whose model has answered with no call, so that their turn is stopping. @type {WeakSet<Session>} */
  #stopping = new WeakSet()
  /** The language of the page that shows each session, since dsh does not say in which one a command was typed.
   * @type {WeakMap<Session, string | undefined>} */
  #locales = new WeakMap()

  /** @param {Context} ctx @param {Addon} addon @param {Features} features */
  constructor(ctx, addon, features) {
    this.#ctx = ctx
    this.#features = features
    // What an unloaded engine has left to write is waited for only when dsh ends.
    if (!process.listeners('exit').includes(addon.finish)) process.on('exit', addon.finish)
    /** Imported at the first request, to keep dsh's start short. @type {Promise<Callback> | undefined} */
    let services
    /** @type {Callback} */
    const serve = async (message) => {
      services ??= import('./services.js').then(({ servicesOf }) => servicesOf(ctx))
      return (await services)(message)
    }
    this.#guard = new addon.Guard(serve, dshHome(), dataHome())
    this.#sessions = new Sessions(ctx, this.#guard, features, addon.questionTools())
  }

  /** Tells the engine what dsh lacks and, if they have changed, the rows. */
  configure() {
    const profile = this.#ctx.baseUrl?.startsWith('file:') ? fileURLToPath(this.#ctx.baseUrl) : undefined
    const rows = currentRows(this.#ctx)
    if (JSON.stringify(rows) !== this.#rows) {
      const declared = this.#guard.configure(rows, profile)
      this.#rows = JSON.stringify(rows)
      this.#declare(declared)
    }
    const gaps = this.#features.gaps()
    if (gaps) this.#guard.hostLacks(gaps, profile)
  }

  /** @param {{ name: string }[]} declared */
  #declare(declared) {
    for (const [name, withdraw] of this.#tools) {
      if (!declared.some((tool) => tool.name === name) && this.#tools.delete(name)) withdraw()
    }
    /** @param {unknown} _ @param {object} value */
    const render = (_, value) => [{ type: 'text', text: JSON.stringify(value, null, 1) }]
    /** @param {unknown} _ @param {Execution} exec */
    const execute = async (_, exec) => {
      const call = await this.#call(exec)
      return this.#run(exec.signal, (ticket) => this.#guard.tool(ticket, call))
    }
    // Without `host`, a tool fails in a session that runs on an execution host.
    const shared = { output: { schema: { type: 'object' }, render }, execute, host: 'independent' }
    for (const tool of declared.filter(({ name }) => !this.#tools.has(name))) {
      try {
        this.#tools.set(tool.name, this.#ctx.get('tools').register({ ...tool, ...shared }))
      } catch (error) {
        // An old plugin that is still installed keeps its own tool.
        if (!/already|duplicate/i.test(String(error))) this.#features.lacks('tools')
      }
    }
  }

  /** Runs one hook of the engine, and cancels it on `signal`.
   * @template T @param {AbortSignal | undefined} signal @param {(ticket: number) => Promise<T>} hook */
  async #run(signal, hook) {
    const ticket = ++this.#ticket >>> 0
    const answer = hook(ticket)
    const cancel = () => this.#guard.cancel(ticket)
    if (signal?.aborted) cancel()
    signal?.addEventListener('abort', cancel)
    try {
      return await answer
    } finally {
      signal?.removeEventListener('abort', cancel)
    }
  }

  /** @param {Execution} exec @returns {Promise<Call>} */
  async #call(exec) {
    const { agent, callId, rootCallId, name, arguments: args } = exec
    if (agent) this.#features.expect('session-events')
    const where = await this.#sessions.place(agent?.session ?? NO_SESSION, exec)
    const place = { ...where, ...serversHints(this.#ctx, agent, [exec]) }
    return { place, id: callId, rootId: rootCallId ?? callId, tool: name, arguments: args }
  }

  /** @param {Session} session @param {SessionEvent} raw */
  async hear(session, raw) {
    const isStart = raw.type === 'turn/start' || raw.type === 'step/start'
    if (isStart) this.configure()
    if (raw.type === 'turn/end' && this.#stopping.delete(session) && raw.data.reason?.kind === 'completed')
      this.#features.expect('turn-stopping')
    const event = await this.#sessions.hear(session, raw)
    if (isStart) this.#guard.findSecretFiles(await this.#sessions.place(session), raw.type === 'turn/start')
    if (event?.type !== 'assistant') return
    if (event.calls.length === 0) this.#stopping.add(session)
    if (event.calls.length > 1) {
      const agent = this.#ctx.get('agents')?.get?.(session.header.id)
      const place = { ...(await this.#sessions.place(session)), ...serversHints(this.#ctx, agent, event.calls) }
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

  /** `decision`, with the secrets masked in the result.
   * @param {Execution} exec @param {ToolResult} result @param {PostDecision} decision @returns {Promise<PostDecision>} */
  async mask(exec, result, decision) {
    const open = this.#open.get(exec)
    const wasStoppedBeforehand = !open && result.isError && exec.signal?.aborted
    if (wasStoppedBeforehand) return decision
    const call = open?.key ?? (await this.#call(exec))
    return withoutSecrets(exec, result, decision, async (texts) => {
      // Stop does not cancel this, since dsh may still record the result.
      const maskAlone = () => this.#run(undefined, (ticket) => this.#guard.mask(ticket, call, texts))
      if (!open) return maskAlone()
      const outcome = outcomeOf(result, !this.isSettled(exec), decision)
      const ending = this.#run(exec.signal, (ticket) => this.#guard.maskThenAfter(ticket, open.key, texts, outcome))
      open.ending = ending
      return ending.then(([masked]) => masked, maskAlone)
    })
  }

  /** With no `decision`, the notices wait for the session's next result.
   * @param {Execution} exec @param {ToolResult} result @param {PostDecision} [decision] */
  async after(exec, result, decision) {
    const open = this.#open.get(exec)
    if (open?.ending) {
      this.#open.delete(exec)
      return (await open.ending)[1]
    }
    const call = open?.key ?? (await this.#call(exec))
    const outcome = outcomeOf(result, !this.isSettled(exec), decision)
    this.#open.delete(exec)
    return this.#run(exec.signal, (ticket) => this.#guard.after(ticket, call, outcome))
  }

  /** The panel's data. @param {string} id @param {View} view */
  async status(id, view) {
    const session = await this.#sessions.find(id)
    if (!session) throw new Error('there is no such session')
    this.#locales.set(session, view.locale)
    if (view.view === 'queue') return this.#sessions.queued(id)
    const place = await this.#sessions.place(session)
    const data = await this.#run(undefined, (ticket) => this.#guard.status(ticket, { ...view, place }))
    return view.view === 'rewind' ? { ...data, fork: await this.#sessions.forkPoint(session, Number(view.turn)) } : data
  }

  reviewCosts() {
    return this.#run(undefined, (ticket) => this.#guard.reviewCosts(ticket))
  }

  /** `/guard`. @param {Agent} agent @param {string} input */
  async command(agent, input) {
    this.configure()
    const place = { ...(await this.#sessions.place(agent.session)), ...allTools(this.#ctx, agent) }
    const { failed, text, notice } = await this.#run(undefined, (ticket) =>
      this.#guard.command(ticket, { place, input, locale: this.#locales.get(agent.session) }),
    )
    if (notice) tell(agent, 'inject', notice)
    return { kind: failed ? 'error' : 'success', text }
  }

  /** @param {string} job */
  async jobEnded(job) {
    await this.#run(undefined, (ticket) => this.#guard.jobEnded(ticket, job))
  }

  /** @param {Agent} agent @param {AbortSignal} [signal] */
  async turnStopping(agent, signal) {
    const place = await this.#sessions.place(agent.session)
    const notice = await this.#run(signal, (ticket) => this.#guard.turnStopping(ticket, place))
    if (notice && !signal?.aborted) tell(agent, 'steer', notice)
  }

  unload() {
    this.#guard.unload()
  }

  /** Unloads, and blocks until all is written. */
  close() {
    this.#guard.close()
  }
}
