// Copies what the engine needs out of dsh's results, and puts its notices in dsh's shape.
/** @import { Agent, Block, Context, Loose, PostDecision, ToolResult } from './dsh.js' */
/** @import { Decision, Outcome, Place } from './native.js' */
import { ifAnswered } from './features.js'

/** @param {readonly Block[] | undefined} blocks @returns {string} */
export function textOf(blocks = []) {
  return blocks.flatMap((block) => (block.type === 'text' ? (block.text ?? '') : [])).join('\n')
}

/** @param {unknown} value */
const string = (value) => (typeof value === 'string' ? value : undefined)

/** Leaves out what is undefined or false. The engine has those as defaults, and each field that it is handed
 * costs about a microsecond. @template {object} T @param {T} fields @returns {Partial<T>} */
export function withoutDefaults(fields) {
  /** @type {Partial<T>} */
  const kept = {}
  for (const name in fields) {
    const value = fields[name]
    if (value !== undefined && value !== false) kept[name] = value
  }
  return kept
}

/** What MCP servers say of those of these tools that are theirs. dsh 0.2 keeps a tool's description, and drops its
 * annotations. @param {Context} ctx @param {Agent | undefined} agent @param {{ name: string, definition?: Loose }[]} calls
 * @returns {Pick<Place, 'tools'>} */
export function serversHints(ctx, agent, calls) {
  const hints = calls
    .filter(({ name }) => name?.startsWith('mcp__'))
    .map(({ name, definition }) => {
      const { description, annotations } = definition ?? fromRegistry(ctx, (tools) => tools.get(name, agent)) ?? {}
      return [name, withoutDefaults({ description: string(description), annotations })]
    })
  return hints.length > 0 ? { tools: Object.fromEntries(hints) } : {}
}

/** The names of the agent's tools. In code mode, dsh may list only `run_code`, so there are none then.
 * @param {Context} ctx @param {Agent} agent @returns {Pick<Place, 'tools'>} */
export function allTools(ctx, agent) {
  /** @type {{ name: string }[]} */
  const listed = fromRegistry(ctx, (tools) => tools.schemas(agent)) ?? []
  return listed.length > 1 ? { tools: Object.fromEntries(listed.map(({ name }) => [name, {}])) } : {}
}

/** A later dsh throws where it has no registry at its root. @param {Context} ctx @param {(tools: Loose) => Loose} ask */
const fromRegistry = (ctx, ask) => ifAnswered(() => ask(ctx.get('tools')))

/** A tool's value can have any shape. `mayWrite` says that the call is no plain read, so its output may tell of a failure.
 * @param {ToolResult} result @param {boolean} mayWrite @param {PostDecision} [decision] @returns {Outcome} */
export function outcomeOf({ isError, error, value, content }, mayWrite, decision) {
  const exitCode = Number.isInteger(value?.exitCode) ? value.exitCode : undefined
  const streams = value?.stdout && `${value.stdout.text ?? ''}\n${value.stderr?.text ?? ''}`
  // A long-lived shell and a job give their exit code only in their text.
  const mayHideFailure = (mayWrite && streams) || typeof value === 'string' || value?.job
  // dsh reports a patch that stopped halfway as a success.
  const operations = Array.isArray(value?.operations) && value.phase === 'commit' ? value.operations : []
  const stopped = operations.find((/** @type {Loose} */ operation) => operation.status !== 'completed')
  const silent = !isError && !stopped && !exitCode && !value?.signal && !value?.timedOut && !mayHideFailure
  const lastRead = Array.isArray(value?.lines) && value.lines.at(-1)?.number
  return withoutDefaults({
    isError,
    code: string(error?.info?.code ?? stopped?.code),
    partial: Boolean(stopped),
    output: silent ? undefined : (error?.message ?? streams ?? textOf(content)),
    exitCode,
    signal: string(value?.signal),
    timedOut: value?.timedOut === true,
    before: string(value?.before),
    after: string(value?.after),
    read: [lastRead, value?.totalLines].every((n) => Number.isSafeInteger(n) && n >= 0)
      ? { last: lastRead, total: value.totalLines }
      : undefined,
    terminal: string(value?.sessionId),
    job: value?.kind === 'background' || value?.kind === 'promoted' ? string(value.jobId) : undefined,
    reminded: decision?.additionalContexts?.some(({ source }) => source?.kind?.includes('repeat-tool-reminder')),
    late: !decision,
  })
}

/** Our allow or ask, together with what the plugins after this one say.
 * @param {Decision} ours @param {Decision} theirs @returns {Decision} */
export function strictest(ours, theirs) {
  if (ours.kind !== 'ask' || (theirs.kind !== 'ask' && theirs.kind !== 'allow')) return theirs
  if (theirs.kind === 'allow') return ours
  const both = (reason = '') => `${ours.reason}\n${reason}`.trim()
  // Where there is a `displayReason`, the prompt shows only that.
  const shown = Object.entries(theirs.displayReason ?? {}).map(([locale, reason]) => [locale, both(reason)])
  return { ...theirs, reason: both(theirs.reason), ...(shown.length && { displayReason: Object.fromEntries(shown) }) }
}

/** The result of a call that is stopped as it starts. @param {Exclude<Decision, { kind: 'allow' }>} decision */
export function failure(decision) {
  const error =
    decision.kind === 'cancel'
      ? { message: 'tool call aborted before dispatch', info: { name: 'AbortError', code: 'ABORTED_BEFORE_DISPATCH' } }
      : { message: decision.reason }
  return { isError: true, error, content: [{ type: 'text', text: `Error: ${error.message}` }] }
}

/** A user-role message from this plugin. With a `summary`, the GUI shows it as a notice.
 * @param {string} text @param {string} [summary] */
export function userMessage(text, summary) {
  const form = summary === undefined ? {} : { form: 'notice', summary }
  const source = { kind: 'plugin:strict-guard', ...form }
  return { id: crypto.randomUUID(), role: 'user', content: [{ type: 'text', text }], source }
}
