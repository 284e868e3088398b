// Reviewers behind dsh's `llm-pi-ai` adapter, which gives a failure's code but no status and no `Retry-After`.
// Needs: dsh.
import assert from 'node:assert/strict'
import { verdict } from '../../scripts/harness/model.js'
import { inDsh } from '../support/agent.js'
import { write } from '../support/calls.js'

function behindAdapter(baseURL) {
  const models = ['picky', 'plain'].map((id) => ({ id, contextWindow: 65_536, maxTokens: 16_384 }))
  const gateway = { api: 'openai-completions', apiKeyEnv: 'DEEPSEEK_API_KEY', baseURL, models }
  return [{ id: 'llm-pi-ai', config: { providers: { gateway } } }]
}
const reviewedBy = (model, review, more) => ({
  patch: behindAdapter,
  guard: { provider: 'gateway', model },
  steps: [write('a'), write('b')],
  review,
  ...more,
})
const written = (agent) => ['a', 'b'].filter(agent.file)

inDsh('a model that takes no temperature is asked without, from then on and after a restart', async (run) => {
  const review = ({ body }) => (body.model === 'picky' && 'temperature' in body ? 400 : verdict('allow'))
  const temperatures = ({ reviews }) => reviews.map(({ body }) => body.temperature)
  const first = await run(reviewedBy('picky', review))
  assert.deepEqual(
    [written(first), temperatures(first)],
    [
      ['a', 'b'],
      [0, undefined, undefined],
    ],
  )
  assert.deepEqual(temperatures(await run(reviewedBy('picky', review, { home: first.home }))), [undefined, undefined])
  assert.deepEqual(temperatures(await run(reviewedBy('plain', review, { home: first.home }))), [0, 0])
})

inDsh('a rate limit of two seconds is waited out', async (run) => {
  let since
  const review = () => {
    since ??= Date.now()
    return Date.now() - since < 2000 ? 429 : verdict('allow')
  }
  assert.deepEqual(written(await run(reviewedBy('plain', review))), ['a', 'b'])
})

inDsh('a model that thinks unasked gets room to answer, and only its first review pays', async (run) => {
  const agent = await run(reviewedBy('picky', () => ({ thinksFor: 1500, text: verdict('allow') })))
  assert.deepEqual([written(agent), agent.reviews.length], [['a', 'b'], 3])
})
