// The tab's list of what was refused or approved, with its filter and its search.
/** @import { Loose } from '../host/dsh.js' */
/** @import { TabData } from './data.js' */
/** @typedef {TabData['decisions'][number]} Decision */
import { createElement as h, useState } from 'react'
import { prose, quiet, section, time } from './elements.js'
import { say } from './words.js'

/** @param {Decision} decision @param {string} wanted */
function isOfKind({ kind, event }, wanted) {
  if (wanted === 'notable') return kind !== 'routine'
  // A rejection is both a refusal and the person's decision.
  return wanted === 'all' || wanted === kind || (wanted === 'yours' && event === 'not-approved')
}

/** @param {Decision} decision @param {string} search */
const mentions = ({ event, tool, subject, reason }, search) =>
  [say(event), tool, subject, reason].join(' ').toLowerCase().includes(search.trim().toLowerCase())

/** @param {{ decision: Decision }} props */
function DecisionCard({ decision: { ts, event, kind, tool, subject, reason, fix, lift } }) {
  // A notice and a way out are orders to the model, so they are folded away.
  const isOrder = event !== 'warning' && event !== 'still-open' && (kind === 'notice' || event === 'changed')
  const told = isOrder ? reason : kind === 'refused' && fix
  const tone = { refused: 'sg-bad', yours: 'sg-good', notice: 'sg-doubt', routine: '' }[kind]
  return h(
    'li',
    { className: `sg-card ${tone}` },
    h('div', { className: 'sg-row' }, h('strong', null, say(event)), time(ts)),
    subject && tool && h('p', null, h('code', null, tool === 'strict_gate_status' ? subject : `${tool} ${subject}`)),
    !isOrder && reason && h('p', null, prose(reason)),
    kind === 'refused' && lift && h('p', { className: 'sg-quiet' }, say('toAllow'), h('code', null, lift)),
    told && h('details', null, h('summary', { className: 'sg-quiet' }, say('told')), h('pre', { tabIndex: 0 }, told)),
  )
}

/** @param {{ status: TabData }} props */
export function Decisions({ status: { decisions, olderDecisions } }) {
  const [wanted, setWanted] = useState('notable')
  const [search, setSearch] = useState('')
  const shown = decisions.filter((decision) => isOfKind(decision, wanted) && mentions(decision, search))
  /** @param {Function} set */
  const onChange = (set) => (/** @type {Loose} */ event) => set(event.target.value)
  const options = ['notable', 'refused', 'yours', 'notice', 'all'].map((key) =>
    h('option', { key, value: key }, say(key)),
  )
  const cards = shown.map((decision) => {
    const { ts, call, event, subject, reason } = decision
    return h(DecisionCard, { key: [ts, call, event, subject, reason].join(), decision })
  })
  return section(
    'decisions',
    h(
      'div',
      { className: 'sg-filter' },
      h('select', { 'aria-label': say('show'), value: wanted, onChange: onChange(setWanted) }, options),
      h('input', {
        type: 'search',
        'aria-label': say('search'),
        placeholder: say('search'),
        value: search,
        onChange: onChange(setSearch),
      }),
    ),
    cards.length ? h('ul', null, cards) : quiet(say('noDecisions')),
    olderDecisions > 0 && quiet(say('olderDecisions', olderDecisions)),
  )
}
