// What the engine asks of dsh: the model, the sandbox, and whether the person can be prompted.
/** @import { Context, Loose } from './dsh.js' */
/** @import { ModelReply, ModelRequest, Request } from './native.js' */
import { userMessage } from './calls.js'
import { answering } from './requests.js'

/** @param {Context} ctx */
export const servicesOf = (ctx) => answering((request, signal) => serve(ctx, request, signal))

/** @param {Context} ctx @param {Request} request @param {AbortSignal} signal */
async function serve(ctx, request, signal) {
  const session = ctx.get('sessions')?.get?.(request.session)
  if (request.kind === 'model') return askModel(ctx, session, request, signal)
  if (request.kind === 'prompts') {
    const approval = ctx.get('approval')
    return (
      Boolean(approval && session) && (approval.overrideOf?.(session) ?? approval.config?.policy ?? 'ask') !== 'never'
    )
  }
  const policy = request.writable
    ? { mode: request.readonly ? 'read-only' : 'workspace-write', workspaceRoot: request.writable }
    : await ctx.get('sandboxPolicy')?.resolve({ session })
  if (!policy || policy.mode === 'danger-full-access') return request.argv
  return (await ctx.get('sandbox').confine(request.argv, policy)).argv
}

/** @param {Context} ctx @param {Loose} session @param {ModelRequest} request @param {AbortSignal} signal */
async function askModel(ctx, session, request, signal) {
  const llm = ctx.get('llm')
  const own = session?.requestHeader?.()?.config
  const provider = request.provider ?? own?.provider
  const model = request.model ?? own?.model
  if (!llm || !provider || !model) throw new Error('this session has no model route')
  const info = await llm.resolveModelInfo?.(provider, model)
  // Some servers drop the start of a prompt that is too long, and say nothing.
  if ((request.contextTokens ?? 0) > info?.context?.contextWindow) return { text: '', isTooLong: true }
  /** @type {string[]} */
  const offered = info?.reasoning?.efforts?.map((/** @type {Loose} */ effort) => effort.id ?? effort) ?? []
  const wanted = [...(request.think ? [] : ['off', 'minimal']), 'low', 'medium', 'high']
  const reasoningEffort = wanted.find((effort) => offered.includes(effort))
  const thinks = request.think || (offered.length > 0 && reasoningEffort !== 'off')
  const chunks = llm.stream({
    provider,
    model,
    // Some routes need an id. With the session's own, dsh uploads its log, which no other provider may get.
    sessionId: provider === own?.provider ? request.session : `${request.session}-review`,
    system: request.system,
    messages: [userMessage(request.prompt)],
    ...(request.temperature !== undefined && { temperature: request.temperature }),
    maxTokens: thinks ? request.maxTokensThinking : request.maxTokens,
    ...(reasoningEffort && { reasoningEffort }),
    signal,
  })
  /** @type {ModelReply} */
  const reply = { text: '' }
  for await (const chunk of chunks) {
    if (chunk.type === 'text-delta') reply.text += chunk.text
    if (chunk.type === 'reasoning-delta') reply.thought = true
    if (chunk.type === 'finish' && chunk.reason.kind === 'max-tokens') reply.truncated = true
    if (chunk.type === 'usage') reply.usage = chunk.usage
    // A provider's error does not throw.
    if (chunk.type === 'finish' && chunk.reason.failure) reply.failure = chunk.reason.failure
  }
  return reply
}
