// The details of a turn's report, each with its evidence and its button.
/** @import { Detail, ShownEvidence } from './data.js' */
import { createElement as h } from 'react'
import { ActionRow } from './buttons.js'
import { excerpt, prose, sideBySide } from './elements.js'
import { say } from './words.js'

/** @param {string} caption @param {unknown} content */
const statement = (caption, content) =>
  h('figure', null, h('figcaption', { className: 'sg-quiet' }, caption), h('p', { className: 'sg-statement' }, content))

/** @param {ShownEvidence} evidence */
function shown(evidence) {
  switch (evidence.kind) {
    case 'versions':
      return sideBySide(excerpt(say('wasBefore'), evidence.before), excerpt(say('isNow'), evidence.after))
    case 'claim':
      return sideBySide(
        statement(say('claimed'), h('q', null, evidence.quote)),
        statement(say('fact'), prose(evidence.fact)),
      )
    case 'list':
      return h(
        'div',
        { className: 'sg-names' },
        evidence.items.map((item, key) => h('div', { key }, prose(item))),
      )
  }
}

/** @param {{ session: string, detail: Detail }} props */
export const DetailView = ({ session, detail: { text, isSurprise, evidence, action } }) =>
  h(
    'div',
    { className: 'sg-detail' },
    h('p', { className: isSurprise ? 'sg-surprise' : '' }, isSurprise && '⚠ ', prose(text)),
    evidence && shown(evidence),
    action && h(ActionRow, { session, action }),
  )
