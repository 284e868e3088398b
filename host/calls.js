// Copies what the engine needs out of dsh's results, and puts its notices in dsh's shape.
/** @import { Block, Header, PostDecision, ToolResult } from './dsh.js' */
/** @import { Outcome } from './native.js' */

/** @param {readonly Block[] | undefined} blocks @returns {string} */
export function textOf(blocks = []) {
  const parts = blocks.flatMap((block) =>
    block.type === 'tool-result' ? textOf(block.content) : block.type === 'text' ? (block.text ?? '') : [],
  )
  return parts.join('\n')
}

/** @param {unknown} value */
const string = (value) => (typeof value === 'string' ? value : undefined)

/** A tool's value can have any shape. @param {ToolResult} result @param {PostDecision} [decision] @returns {Outcome} */
export function outcomeOf({ isError, error, value, content }, decision) {
  const exitCode = Number.isInteger(value?.exitCode) ? value.exitCode : undefined
  const streams = value?.stdout && `${value.stdout.text ?? ''}\n${value.stderr?.text ?? ''}`
  const silent = !isError && !exitCode && !value?.signal && !value?.timedOut
  return {
    isError,
    code: string(error?.info?.code),
    output: silent ? '' : (error?.message ?? streams ?? textOf(content)),
    exitCode,
    signal: string(value?.signal),
    timedOut: value?.timedOut === true,
    before: string(value?.before),
    after: string(value?.after),
    terminal: string(value?.sessionId),
    reminded: decision?.additionalContexts?.some(({ source }) =>
      `${source?.kind} ${source?.plugin}`.includes('repeat-tool-reminder'),
    ),
    late: !decision,
  }
}

/** A user-role message from this plugin. With a `summary`, the GUI shows it as a notice.
 * @param {Header | undefined} header @param {string} text @param {string} [summary] */
export function userMessage(header, text, summary) {
  // The older form fails the whole turn in a newer session.
  const source =
    (header?.version ?? 0) >= 4 ? { kind: 'plugin:strict-guard' } : { kind: 'plugin', plugin: 'strict-guard' }
  const form = summary === undefined ? {} : { form: 'notice', summary }
  return { id: crypto.randomUUID(), role: 'user', content: [{ type: 'text', text }], source: { ...source, ...form } }
}
