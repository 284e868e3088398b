// What reviews have cost, for the tab and for the plugin's page.
/** @import { ReviewCosts } from './data.js' */
import { createElement as h } from 'react'
import { locale } from './services.js'
import { say } from './words.js'

/** @param {number} count */
const number = (count) => count.toLocaleString(locale())

/** `counts` are further figures, each under its key in `words.js`.
 * @param {Omit<ReviewCosts, 'since'>} costs @param {Record<string, number>} [counts] */
export function costFigures({ reviews, reviewMs, tokens }, counts) {
  const figures = Object.entries({
    reviews,
    meanMs: reviews ? `${Math.round(reviewMs / reviews)} ms` : '–',
    tokens: [tokens.inputTokens, tokens.cacheReadTokens, tokens.outputTokens].map(number).join(' / '),
    ...counts,
  }).map(([key, value]) =>
    h('li', { key }, h('span', { className: 'sg-quiet' }, say(key)), ' ', h('strong', null, value)),
  )
  return h('ul', { className: 'sg-figures' }, figures)
}
