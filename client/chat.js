// The guard in the chat: a line under each turn, and a warning by the composer.
/** @import { Loose } from '../host/dsh.js' */
import { createElement as h, useState } from 'react'
import { createPortal } from 'react-dom'
import { prose } from './elements.js'
import { useStatus } from './polling.js'
import { TurnView } from './turn.js'
import { say } from './words.js'

/** @param {{ sessionId: string, turn: { turn: number } }} props */
export function TurnLine({ sessionId: session, turn: { turn: number } }) {
  const turn = useStatus(session, 'chat').status?.turns.find((one) => one.turn === number)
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

/** On dsh 0.1 the slot under a turn holds one entry only, which is dsh's own card. So this starts in the row of
 * buttons below it, and draws the line at the end of the element around both. @param {{ sessionId: string }} props */
export function TurnLineBesideCard({ sessionId }) {
  const [anchor, setAnchor] = useState(null)
  const tail = /** @type {Loose} */ (anchor)?.closest('[data-turn-tail]')
  const line = tail && h(TurnLine, { sessionId, turn: { turn: Number(tail.dataset.turnTail) } })
  return h('span', { hidden: true, ref: setAnchor }, line && createPortal(line, tail))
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
