// The guard in dsh's web GUI: which part fills which of dsh's slots.
/** @import { Loose } from '../host/dsh.js' */
import { Banner } from './banner.js'
import { BrokenGates, TurnLine } from './chat.js'
import { connect } from './host.js'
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
  fill('conversation.view', Tab, { order: 60, label: () => say('tab') })
  fill('conversation.input.dock', BrokenGates)
  fill('conversation.chat.turnTail', TurnLine, { order: 60 })
}
