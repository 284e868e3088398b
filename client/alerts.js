// What waits for the person, with the way on. The tab shows it as cards, and the chat above the composer.
/** @import { Alert, Gate } from './data.js' */
import { Fragment, createElement as h } from 'react'
import { ActionRow, chooseReviewerButton } from './buttons.js'
import { prose } from './elements.js'
import { useStatus } from './polling.js'
import { say } from './words.js'

/** @param {{ session: string, alert: Alert }} props */
export const AlertView = ({ session, alert: { kind, text, actions } }) =>
  h(
    Fragment,
    null,
    h('p', null, prose(text)),
    actions.map((action) => h(ActionRow, { key: action.command, session, action })),
    kind === 'outage' && h('p', null, chooseReviewerButton()),
  )

/** It starts open, and the person can fold it. @param {string} key @param {string} title @param {unknown} content */
const folding = (key, title, content) =>
  h('details', { key, open: true, className: 'sg-alert' }, h('summary', null, `⚠ ${title}`), content)

/** @param {Gate[]} gates */
const brokenGates = (gates) =>
  folding(
    'gates',
    say('cannotWork', gates.map((gate) => gate.title).join(', ')),
    gates.map(({ gate, detail }) => h('p', { key: gate }, prose(detail))),
  )

/** @param {{ sessionId: string }} props */
export function Alerts({ sessionId: session }) {
  const { alerts = [], gates = [] } = useStatus(session, 'chat').status ?? {}
  const broken = gates.filter(({ troubled, detail }) => troubled && !alerts.some(({ text }) => detail.includes(text)))
  if (alerts.length === 0 && broken.length === 0) return null
  return h(
    'section',
    { 'aria-label': say('needsYou'), className: 'sg sg-dock sg-alerts' },
    alerts.map((alert) => folding(alert.kind, say(`alert-${alert.kind}`), h(AlertView, { session, alert }))),
    broken.length > 0 && brokenGates(broken),
  )
}
