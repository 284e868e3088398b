// A scripted model on loopback. It speaks Anthropic Messages, as dsh does, and chat completions, as its adapters do.
/** @import { Loose } from '../../host/dsh.js' */
import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'

/**
 * @typedef {[tool: string, args: object]} Call
 * @typedef {Call | Call[] | string | undefined} Move Calls to make, or text that ends the turn.
 * @typedef {Move | ((request: Seen) => Move | Promise<Move>)} Step
 * @typedef {{ body: Loose, parts: { role: string, text: string }[], text: string, gone: Promise<unknown> }} Seen
 *   A request. `gone` settles when its connection closes.
 * @typedef {{ thinksFor: number, text: string }} Thought An answer that comes after that many tokens of reasoning.
 * @typedef {string | number | Thought} Answer A number is an HTTP status.
 * @typedef {(request: Seen) => Answer | Promise<Answer>} Reviewer
 */

/** @param {string} decision @param {string} [reason] @param {string} [fix] */
export const verdict = (decision, reason = '', fix = '') => JSON.stringify({ decision, reason, fix })

/** @param {string} role @param {Loose} content @returns {Seen['parts']} */
function flatten(role, content) {
  if (typeof content === 'string') return [{ role, text: content }]
  return (content ?? []).flatMap((/** @type {Loose} */ block) =>
    flatten(block.type === 'tool_result' ? 'tool' : role, block.content ?? block.text),
  )
}

const USAGE = { input: 120, output: 20 }

/** @param {string} text @param {{ id: string, name: string, input: string }[]} calls */
function* anthropicEvents(text, calls) {
  yield {
    type: 'message_start',
    message: { id: 'scripted', role: 'assistant', content: [], usage: { input_tokens: USAGE.input } },
  }
  for (const [index, call] of (calls.length ? calls : [undefined]).entries()) {
    yield {
      type: 'content_block_start',
      index,
      content_block: call ? { type: 'tool_use', id: call.id, name: call.name, input: {} } : { type: 'text', text: '' },
    }
    yield {
      type: 'content_block_delta',
      index,
      delta: call ? { type: 'input_json_delta', partial_json: call.input } : { type: 'text_delta', text },
    }
    yield { type: 'content_block_stop', index }
  }
  yield {
    type: 'message_delta',
    delta: { stop_reason: calls.length ? 'tool_use' : 'end_turn' },
    usage: { output_tokens: USAGE.output },
  }
  yield { type: 'message_stop' }
}

/** @param {string} text @param {{ id: string, name: string, input: string }[]} calls */
function* chatEvents(text, calls) {
  for (const [index, { id, name, input }] of calls.entries()) {
    yield {
      choices: [{ delta: { tool_calls: [{ index, id, type: 'function', function: { name, arguments: input } }] } }],
    }
  }
  const last = { delta: calls.length ? {} : { content: text }, finish_reason: calls.length ? 'tool_calls' : 'stop' }
  yield { choices: [last], usage: { prompt_tokens: USAGE.input, completion_tokens: USAGE.output } }
}

/** As chat completions. A cap that is too low cuts the answer off. @param {Thought} thought @param {Loose} body */
function* thinkingEvents({ thinksFor, text }, body) {
  yield { choices: [{ delta: { reasoning_content: 'Let me see.' } }] }
  if ((body.max_tokens ?? body.max_completion_tokens) > thinksFor) yield* chatEvents(text, [])
  else yield { choices: [{ delta: {}, finish_reason: 'length' }] }
}

/**
 * `scripts` maps a phrase to the steps of the session that was last told it.
 * @param {Record<string, Step[]>} scripts @param {Reviewer} [review] @param {Reviewer} [reviewTurn]
 * @param {Reviewer} [other] Answers the requests that are no step and no review of the guard's.
 */
export async function scriptedModel(
  scripts,
  review = () => verdict('allow'),
  reviewTurn = () => verdict('allow'),
  other = () => 'Scripted.',
) {
  /** @type {Record<string, Seen[]>} */
  const steps = Object.fromEntries(Object.keys(scripts).map((phrase) => [phrase, []]))
  /** @type {Seen[]} */
  const reviews = []
  /** @type {Seen[]} */
  const turnReviews = []
  /** @type {unknown[]} */
  const errors = []
  /** Of every request, whoever made it. @type {Loose[]} */
  const bodies = []

  /** @param {Seen} seen @returns {Promise<Move | Answer>} */
  async function reply(seen) {
    if (seen.text.includes('<guard-action>')) {
      reviews.push(seen)
      return review(seen)
    }
    if (seen.text.includes('<guard-turn>')) {
      turnReviews.push(seen)
      return reviewTurn(seen)
    }
    const told = seen.parts.filter((part) => part.role === 'user').reverse()
    const [phrase] = told.flatMap((part) => Object.keys(scripts).filter((phrase) => part.text.includes(phrase)))
    if (!seen.body.tools?.length || phrase === undefined) return other(seen)
    const step = scripts[phrase][steps[phrase].push(seen) - 1]
    return typeof step === 'function' ? step(seen) : step
  }

  let ids = 0
  const server = createServer(async (request, response) => {
    try {
      /** @type {Loose} */
      const body = await json(request)
      bodies.push(body)
      const parts = [{ role: 'system', content: body.system }, ...body.messages].flatMap(({ role, content }) =>
        flatten(role, content),
      )
      const move =
        (await reply({
          body,
          parts,
          text: parts.map((part) => part.text).join('\n'),
          gone: once(response, 'close'),
        })) ?? 'Done.'
      if (typeof move === 'number')
        return void response
          .writeHead(move, move === 429 ? { 'retry-after': '1' } : {})
          .end('{"error":{"message":"a scripted failure"}}')
      const listed = /** @type {Call[]} */ (!Array.isArray(move) ? [] : typeof move[0] === 'string' ? [move] : move)
      const calls = listed.map(([name, args]) => ({
        id: `call_${Date.now()}_${ids++}`,
        name,
        input: JSON.stringify(args),
      }))
      response.writeHead(200, { 'content-type': 'text/event-stream' })
      if (request.url?.includes('/messages')) {
        for (const event of anthropicEvents(String(move), calls))
          response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
        response.end()
      } else {
        const thinks = typeof move === 'object' && 'thinksFor' in move
        for (const event of thinks ? thinkingEvents(move, body) : chatEvents(String(move), calls))
          response.write(`data: ${JSON.stringify(event)}\n\n`)
        response.end('data: [DONE]\n\n')
      }
    } catch (error) {
      if (request.method === 'POST') errors.push(error)
      response.writeHead(400).end()
    }
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address())
  const env = { DEEPSEEK_BASE_URL: `http://127.0.0.1:${port}`, DEEPSEEK_API_KEY: 'scripted' }
  return { env, steps, reviews, turnReviews, bodies, errors, close: () => server.close().closeAllConnections() }
}
