// The guard in the chat: a line under each turn, and a warning by the composer.
import { createElement as h } from 'react'
import { prose } from './elements.js'
import { turnsOf, useStatus } from './polling.js'
import { TurnView } from './turn.js'
import { say } from './words.js'

/** @param {{ sessionId: string, turn: { turn: number } }} props */
export function TurnLine({ sessionId: session, turn: { turn: number } }) {
  const turn = turnsOf(useStatus(session, 'chat').status).find((one) => one.turn === number)
  if (!turn?.isNews) return null
  const { line, state, needsPerson } = turn
  const text = [say('tab'), line, state !== 'stands' && say(state)].filter(Boolean).join(' · ')
  const summary = h('summary', { className: needsPerson ? '' : 'sg-quiet' }, needsPerson ? `⚠ ${text}` : text)
  return h(
    'section',
    { 'aria-label': `${say('tab')}: ${say('turn', number)}`, className: `sg sg-line ${needsPerson ? 'sg-alert' : ''}` },
    h(TurnView, { session, turn, summary }),
  )
}

/** @param {{ sessionId: string }} props */
export function BrokenGates({ sessionId }) {
  const broken = useStatus(sessionId, 'chat').status?.gates.filter((gate) => gate.troubled) ?? []
  if (broken.length === 0) return null
  return h(
    'details',
    { className: 'sg sg-dock' },
    h('summary', null, `⚠ ${say('cannotWork', broken.map((gate) => gate.title).join(', '))}`),
    broken.map(({ gate, detail }) => h('p', { key: gate }, prose(detail))),
  )
}
