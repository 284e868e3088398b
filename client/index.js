// The guard in dsh's web GUI: which part fills which of dsh's slots.
/** @import { Loose } from '../host/dsh.js' */
import { Banner } from './banner.js'
import { BrokenGates, TurnLine, TurnLineBesideCard } from './chat.js'
import { connect } from './host.js'
import style from './style.css'
import { Tab } from './tab.js'
import { say } from './words.js'

const UNDER_TURN = 'conversation.chat.turnTail'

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
  fill('conversation.view', Tab, { order: 60, label: () => say('tab') })
  fill('conversation.input.dock', BrokenGates)
  ctx.slots.inject(UNDER_TURN, () =>
    ctx.slots.spec?.(UNDER_TURN)?.kind === 'chain'
      ? fill('conversation.chat.assistant-actions', TurnLineBesideCard)
      : fill(UNDER_TURN, TurnLine, { order: 60 }),
  )
}
