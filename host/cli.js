#!/usr/bin/env node
// The `dsh-strict-guard` command. Its logic is in `src/cli`.
/** @import { ModelReply, ModelRequest } from './native.js' */
import { describe, loadAddon } from './binary/load.js'
import { dataHome, dshHome } from './binary/names.js'
import { answering } from './requests.js'

/** One chat completion, for `eval`. @param {ModelRequest} request @param {AbortSignal} signal @returns {Promise<ModelReply>} */
async function complete(request, signal) {
  const { model, system, prompt, think, temperature, maxTokens, maxTokensThinking } = request
  const { DEEPSEEK_API_KEY, DEEPSEEK_BASE_URL, OPENAI_API_KEY } = process.env
  // dsh may be set to DeepSeek's other protocol, whose address ends in /anthropic.
  const deepseek = (DEEPSEEK_BASE_URL || 'https://api.deepseek.com').replace(/\/anthropic(\/v1)?\/?$/, '')
  const baseUrl = request.baseUrl ?? deepseek
  const isDeepSeek = `${baseUrl}/`.startsWith('https://api.deepseek.com/') || baseUrl === deepseek
  const key = isDeepSeek ? DEEPSEEK_API_KEY : OPENAI_API_KEY
  /** @param {object} extra */
  const post = (extra) =>
    fetch(`${baseUrl.replace(/\/+$/, '')}/chat/completions`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) },
      body: JSON.stringify({
        model,
        messages: [
          { role: 'system', content: system },
          { role: 'user', content: prompt },
        ],
        temperature,
        max_tokens: think ? maxTokensThinking : maxTokens,
        ...extra,
      }),
      signal,
    })
  // DeepSeek's switches for thinking, set as a review in dsh sets them. A server that rejects them is asked without.
  let response = await post(
    think ? { thinking: { type: 'enabled' }, reasoning_effort: 'low' } : { thinking: { type: 'disabled' } },
  )
  let body = await response.text()
  if (!response.ok && /thinking|reasoning_effort/.test(body)) {
    response = await post({})
    body = await response.text()
  }
  if (!response.ok) {
    const providerRetryAfterMs = Number(response.headers.get('retry-after')) * 1000 || undefined
    return { text: '', failure: { code: 'HTTP', status: response.status, message: body, providerRetryAfterMs } }
  }
  const { choices, usage } = JSON.parse(body)
  const cached = usage?.prompt_tokens_details?.cached_tokens ?? usage?.prompt_cache_hit_tokens ?? 0
  return {
    text: choices?.[0]?.message?.content ?? '',
    truncated: choices?.[0]?.finish_reason === 'length',
    usage: {
      inputTokens: Math.max(0, (usage?.prompt_tokens ?? 0) - cached),
      outputTokens: usage?.completion_tokens ?? 0,
      cacheReadTokens: cached,
    },
  }
}

const args = process.argv.slice(2)
try {
  const { addon, file } = await loadAddon()
  // There is no session here, so no sandbox and nobody to prompt.
  const host = answering((request, signal) =>
    request.kind === 'model' ? complete(request, signal) : request.kind === 'confine' && request.argv,
  )
  const command = new addon.Command(host, dshHome(), dataHome())
  // Lean and the checkers run in process groups of their own, which Ctrl-C does not reach.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.once(signal, () => {
      command.killChildren()
      process.kill(process.pid, signal)
    })
  }
  process.exitCode = await command.run(args, file)
} catch (error) {
  console.error(`[strict-guard] ${describe(error)}`)
  process.exitCode = 2
}
