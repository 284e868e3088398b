// The buttons that allow, trust or revoke something, and those that set the guard up.
/** @import { Action } from './data.js' */
import { createElement as h, useState } from 'react'
import { press } from './actions.js'
import { button } from './elements.js'
import { canOpenPluginPage, openPluginPage } from './host.js'
import { say } from './words.js'

/** A button, followed by what it would do. That names a file or a command, so it is shown to the letter.
 * @param {{ session: string, action: Action }} props */
export function ActionRow({ session, action: { kind, text, command } }) {
  const [isBusy, setBusy] = useState(false)
  /** @param {MouseEvent} event */
  async function onClick({ detail: clicks }) {
    // By the second click of a double click, another button can have moved under the pointer.
    if (isBusy || clicks > 1) return
    setBusy(true)
    await press(session, command, kind === 'allow' || kind === 'unmask' ? say('askAgain') : undefined)
    setBusy(false)
  }
  const label = say(`do-${kind}`)
  // Unlike `disabled`, this leaves the keyboard's place on the button.
  const states = { 'aria-label': `${label}: ${text}`, 'aria-disabled': isBusy }
  return h(
    'div',
    { className: 'sg-action' },
    button(label, onClick, states),
    h(kind === 'trust' ? 'code' : 'span', null, text),
  )
}

/** @param {string} session */
export const setUp = (session) => press(session, 'init')

export const chooseReviewerButton = () => canOpenPluginPage() && button(say('chooseReviewer'), openPluginPage)
