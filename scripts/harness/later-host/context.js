// Shows a plugin dsh 0.2 as its upgrade guides describe later releases. docs/install.md lists what this covers.
/** @import { Loose } from '../../../host/dsh.js' */
import { addLaterTools, roots } from './tools.js'

/** What each stand-in stands for. @type {WeakMap<object, Loose>} */
const originals = new WeakMap()
/** @type {WeakMap<object, Loose>} */
const standIns = new WeakMap()

/** @param {Loose} value */
const original = (value) => originals.get(value) ?? value

/** `target` with some properties replaced. Its own methods get originals, since dsh keeps maps by identity.
 * @param {Loose} target @param {Record<string | symbol, () => unknown>} replaced @returns {Loose} */
function altered(target, replaced) {
  if (!target) return target
  if (standIns.has(target)) return standIns.get(target)
  /** @param {object} _ @param {string | symbol} key */
  const get = (_, key) => {
    if (Object.hasOwn(replaced, key)) return replaced[key]()
    const value = target[key]
    return typeof value === 'function' ? (/** @type {Loose[]} */ ...args) => target[key](...args.map(original)) : value
  }
  const standIn = new Proxy({}, { get })
  originals.set(standIn, target)
  standIns.set(target, standIn)
  return standIn
}

/** @param {string} message @param {string} [code] */
function fail(message, code) {
  throw Object.assign(new Error(message), { code })
}

/** A subagent's task comes from its parent, after a block that says so. @param {Loose} header @param {Loose} event */
function laterEvent(header, event) {
  if (header.origin !== 'subagent' || event.type !== 'user/message' || event.data.source.kind !== 'user') return event
  const source = { kind: 'agent-message', form: 'relay', senderSessionId: header.parentSession }
  const content = [{ type: 'text', text: 'Agent root sent a message: ' }, ...event.data.content]
  return { ...event, data: { ...event.data, source, content } }
}

/** @param {Loose} session */
const laterSession = (session) => altered(session, { snapshotEvents: () => undefined })

/** A test closes the agents by setting DSH_AGENTS_CLOSED. @param {Loose} agent */
function laterAgent(agent) {
  /** @param {string} method */
  const unlessClosed = (method) => () => (/** @type {unknown} */ message) =>
    process.env.DSH_AGENTS_CLOSED ? fail('the agent is closed', 'AGENT_CLOSED') : agent[method](message)
  const session = () => laterSession(agent.session)
  return altered(agent, { session, inject: unlessClosed('inject'), steer: unlessClosed('steer') })
}

/** A test puts the calls on an execution host by naming it in DSH_EXECUTION_HOST. @param {Loose} ctx @param {Loose} exec */
const laterExecution = (ctx, exec) =>
  altered(exec, {
    agent: () => laterAgent(exec.agent),
    definition: () => ctx.get('tools').get(exec.name, exec.agent),
    host: () => process.env.DSH_EXECUTION_HOST && { handle: process.env.DSH_EXECUTION_HOST },
  })

/** For each service, what differs. @type {Record<string, (service: Loose) => Record<string, () => unknown>>} */
const SERVICES = {
  tools: () => ({ get: () => () => fail('no root registry is available', 'TOOL_REGISTRY_UNAVAILABLE') }),
  sessions: (sessions) => ({ get: () => (/** @type {string} */ id) => laterSession(sessions.get(id)) }),
  agents: (agents) => ({ get: () => (/** @type {string} */ id) => laterAgent(agents.get(id)) }),
  workingDirectory: () => ({
    rootOf:
      () =>
      (/** @type {Loose} */ { header }) =>
        roots.get(header.id) ?? header.cwd,
  }),
  sessionQuery: (query) => ({
    readSession: () => async (/** @type {string} */ id) => {
      const stored = await query.readSession(id)
      return { ...stored, events: stored.events.map((/** @type {Loose} */ event) => laterEvent(stored.session, event)) }
    },
  }),
  commands: (commands) => ({
    register: () => (/** @type {Loose} */ command) =>
      commands.register({
        ...command,
        handler: (/** @type {Loose} */ typed) => command.handler({ ...typed, agent: laterAgent(typed.agent) }),
      }),
  }),
}

/** @param {Loose} ctx @param {string} hook @param {Loose[]} args */
function laterArguments(ctx, hook, [first, ...rest]) {
  if (hook === 'session/event') return [laterSession(first), laterEvent(first.header, rest[0])]
  if (hook.startsWith('tools/')) return [laterExecution(ctx, first), ...rest]
  return [{ ...first, agent: laterAgent(first.agent) }, ...rest]
}

/** @param {Loose} ctx @returns {Loose} */
export function laterContext(ctx) {
  return altered(ctx, {
    root: () => fail('cannot get property "root" without inject'),
    [Symbol.for('cordis.root')]: () => ctx.root,
    get: () => (/** @type {string} */ name) => {
      const service = ctx.get(name)
      return SERVICES[name] ? altered(service, SERVICES[name](service)) : service
    },
    inject: () => (/** @type {string[]} */ names, /** @type {Function} */ apply) =>
      ctx.inject(names, (/** @type {Loose} */ inner) => apply(laterContext(inner))),
    on: () => (/** @type {string} */ hook, /** @type {Function} */ listener, /** @type {object} */ options) =>
      ctx.on(hook, (/** @type {Loose[]} */ ...args) => listener(...laterArguments(ctx, hook, args)), options),
  })
}

/** The same, with the tools that later releases add. @param {Loose} ctx */
export function laterHost(ctx) {
  addLaterTools(ctx)
  return laterContext(ctx)
}
