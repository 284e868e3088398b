// One turn, in the chat and in the tab alike: a summary that opens to the details, and its buttons.
/** @import { Turn } from './data.js' */
import { Tag } from '@deepseek-ai/dsh-client-ui-primitives'
import { createElement as h, useRef, useState } from 'react'
import { openDialog, redo } from './actions.js'
import { DetailView } from './details.js'
import { button, toggle } from './elements.js'
import { Files } from './files.js'
import { say } from './words.js'

/** @param {string} key @param {number} turn */
const named = (key, turn) => ({ 'aria-label': `${say(key)}: ${say('turn', turn)}` })

/** @param {string} session @param {number} turn @param {object} [more] */
export const rewindButton = (session, turn, more) =>
  button(say('rewind'), () => openDialog({ kind: 'rewind', session, command: `rewind --to ${turn}`, turn }), {
    ...named('rewind', turn),
    ...more,
  })

/** @param {Turn} turn */
export const stateTag = ({ state }) => state !== 'stands' && h(Tag, { className: 'sg-tag' }, say(state))

/** `version` changes with the ledger, so that open diffs are asked for again.
 * @param {{ session: string, turn: Turn, version: string, summary: unknown }} props */
export function TurnView({ session, turn, version, summary }) {
  const [isOpen, setOpen] = useState(false)
  const heading = useRef()
  // The agent's answer stands just above, so a claim that the record contradicts does not wait for a click.
  const details = turn.details.filter(
    ({ isSurprise, evidence }) => isOpen || (turn.isSurprise && isSurprise && evidence?.kind === 'claim'),
  )
  function bringBack() {
    // The button is about to go, so the keyboard's place moves to the summary.
    heading.current.focus({ preventScroll: true })
    redo(session)
  }
  return h(
    'div',
    null,
    h(
      'div',
      { className: 'sg-turn' },
      toggle({ isOpen, setOpen, ref: heading }, summary),
      h(
        'div',
        { className: 'sg-buttons' },
        turn.canRedo && button(say('redo'), bringBack, named('redo', turn.turn)),
        rewindButton(session, turn.turn),
      ),
    ),
    details.map((detail, key) => h(DetailView, { key, detail })),
    isOpen && h(Files, { session, turn, version }),
  )
}
