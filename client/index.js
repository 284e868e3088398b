// The guard in dsh's web GUI: which part fills which of dsh's slots.
/** @import { Loose } from '../host/dsh.js' */
import { useEffect } from 'react'
import { Alerts } from './alerts.js'
import { LastAnswer } from './answer.js'
import { Banner, NoteOpenSession } from './banner.js'
import { TurnLine } from './chat.js'
import { CommandRow } from './command.js'
import { Dialog } from './dialog.js'
import { PACKAGE } from './host.js'
import { SetUpOffer } from './offer.js'
import { useStatus } from './polling.js'
import { ReviewerCard } from './reviewer.js'
import { connect } from './services.js'
import style from './style.css'
import { Tab } from './tab.js'
import { say } from './words.js'

export const inject = ['slots']

/** @param {Loose} ctx */
export function apply(ctx) {
  connect(ctx)
  ctx.effect(() => {
    const element = Object.assign(document.createElement('style'), { textContent: style })
    document.head.append(element)
    return () => element.remove()
  })
  /** @param {string} name @param {Function} component @param {object} [options] */
  const fill = (name, component, options) =>
    ctx.slots.inject(name, () => ctx.slots.register({ name, id: 'strict-guard', ...options }, component))
  fill('shell.overlay', Banner)
  fill('shell.overlay', Dialog, { id: 'strict-guard-dialog' })
  fill('conversation.view', Tab, { order: 60, label: () => say('tab') })
  fill('conversation.input.dock', NoteOpenSession, { id: 'strict-guard-banner' })
  fill('plugins.bundle.config', ReviewerCard, { key: PACKAGE })
  fill('conversation.chat.turnTail', TurnLine, { order: 60 })
  fill('conversation.input.dock', LastAnswer, { id: 'strict-guard-answer' })
  fill('conversation.input.dock', Alerts)
  fill('conversation.input.dock', SetUpOffer, { id: 'strict-guard-offer' })

  // `/guard` may be another plugin's, so its rows are drawn only once the data has said which name is ours.
  let hasCommandRows = false
  /** @param {{ sessionId: string }} props */
  function ClaimCommandRows({ sessionId }) {
    const key = useStatus(sessionId, 'chat').status?.commandName
    useEffect(() => {
      if (!key || hasCommandRows) return
      hasCommandRows = true
      fill('conversation.chat.commandview', CommandRow, { key })
    }, [key])
    return null
  }
  fill('conversation.input.dock', ClaimCommandRows, { id: 'strict-guard-commands' })
}
