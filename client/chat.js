// The guard in the chat: a line under each turn, and a warning by the composer.
import { Fragment, createElement as h } from 'react'
import { prose } from './elements.js'
import { turnsOf, useStatus } from './polling.js'
import { rewindButton, stateTag, TurnView } from './turn.js'
import { say } from './words.js'

/** Fades the messages of a turn that was taken back. No slot reaches them, so this goes by the attribute that dsh
 * gives their rows. On a dsh without it, only the turn's line shows the state. @param {number} turn */
const fade = (turn) =>
  h('style', null, `[data-chat-turn="${turn}"]:has(~ * [data-sg-taken-back="${turn}"]) { opacity: 0.6 }`)

/** @param {{ sessionId: string, turn: { turn: number } }} props */
export function TurnLine({ sessionId: session, turn: { turn: number } }) {
  const { status } = useStatus(session, 'chat')
  const turns = turnsOf(status)
  // A subagent's chat has no turns of the guard's, and nothing to rewind by its own numbers.
  if (!status || turns.length === 0) return null
  const turn = turns.find((one) => one.turn === number)
  if (!turn?.isNews) return h('div', { className: 'sg sg-bare' }, rewindButton(session, number, { variant: 'ghost' }))
  const { line, state, isSurprise } = turn
  const isTakenBack = state === 'taken-back'
  const text = h('span', { className: isTakenBack && !isSurprise ? 'sg-taken-back' : '' }, prose(line))
  const summary = h(
    Fragment,
    null,
    h('span', { className: isSurprise ? '' : 'sg-quiet' }, `${isSurprise ? '⚠ ' : ''}${say('tab')} · `, text),
    ' ',
    stateTag(turn),
  )
  return h(
    'section',
    {
      'aria-label': `${say('tab')}: ${say('turn', number)}`,
      className: `sg sg-line ${isSurprise ? 'sg-alert' : ''}`,
      'data-sg-taken-back': isTakenBack ? number : undefined,
    },
    isTakenBack && fade(number),
    h(TurnView, { session, turn, version: status.ledger, summary }),
  )
}

/** @param {{ sessionId: string }} props */
export function BrokenGates({ sessionId }) {
  const broken = useStatus(sessionId, 'chat').status?.gates.filter((gate) => gate.troubled) ?? []
  if (broken.length === 0) return null
  return h(
    'details',
    { className: 'sg sg-dock sg-alert' },
    h('summary', null, `⚠ ${say('cannotWork', broken.map((gate) => gate.title).join(', '))}`),
    broken.map(({ gate, detail }) => h('p', { key: gate }, prose(detail))),
  )
}
