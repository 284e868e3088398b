// The answer to the last button, above the composer, where it is in view wherever that button was.
/** @import { Answer } from './actions.js' */
import { createElement as h, useRef } from 'react'
import { dismissAnswer, newestTime, redoAnswer, useAnswer } from './actions.js'
import { button, prose } from './elements.js'
import { useStatus } from './polling.js'
import { say } from './words.js'

/** @param {{ answer: Answer, keepFocus: () => void }} props */
function Sentence({ answer, keepFocus }) {
  const statuses = [useStatus(answer.session, 'chat').status, useStatus(answer.shownIn, 'chat').status]
  if (statuses.some((status) => newestTime(status) > answer.asOf)) return null
  const redo = () => {
    keepFocus()
    redoAnswer(answer)
  }
  return h(
    'div',
    { className: 'sg-card sg-answer' },
    h('p', null, prose(answer.text)),
    answer.canRedo && button(say('redo'), redo),
    button('✕', dismissAnswer, { variant: 'ghost', 'aria-label': say('close') }),
  )
}

/** A screen reader announces only what appears in a live region that was there before, so this one always is.
 * @param {{ sessionId: string }} props */
export function LastAnswer({ sessionId }) {
  const answer = useAnswer()
  const region = useRef()
  return h(
    'div',
    { role: 'status', 'aria-label': say('tab'), tabIndex: -1, ref: region, className: 'sg sg-dock' },
    answer?.shownIn === sessionId && h(Sentence, { answer, keepFocus: () => region.current.focus() }),
  )
}
