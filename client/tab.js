// The Guard tab. Its sections come in the order of a person's questions.
/** @import { Alert, TabData, Turn } from './data.js' */
import { Fragment, createElement as h } from 'react'
import { useAnswer } from './actions.js'
import { AlertView } from './alerts.js'
import { ActionRow, chooseReviewerButton, setUp } from './buttons.js'
import { costFigures } from './cost.js'
import { Decisions } from './decisions.js'
import { button, prose, quiet, section, time } from './elements.js'
import { turnsOf, useAsked, useStatus } from './polling.js'
import { stateTag, TurnView } from './turn.js'
import { say } from './words.js'

/** Earlier turns are folded, so that the sections below them stay near. */
const LATEST_TURNS = 6
const MAX_CARD_LINES = 8

/** Finding these may run Lean, so they are asked for only as the tab opens, and after a button or in a new turn.
 * @param {string} session @param {TabData} status @returns {Alert[]} */
function useWaitingSpecs(session, status) {
  const alert = useAsked({ session, view: 'specs' }, [turnsOf(status)[0]?.turn, useAnswer()]).value
  return alert ? [alert] : []
}

/** Of a long text, such as a check's output, the first line shows and the rest is folded.
 * @param {string} tone @returns {(text: string) => unknown} */
const card = (tone) => (text) => {
  const [first, ...rest] = text.split('\n')
  const content =
    rest.length < MAX_CARD_LINES
      ? h('p', null, prose(text))
      : h('details', null, h('summary', null, prose(first)), h('pre', { tabIndex: 0 }, rest.join('\n')))
  return h('div', { key: text, role: tone ? 'alert' : undefined, className: `sg-card ${tone}` }, content)
}

/** @param {{ session: string, status: TabData }} props */
function Problems({ session, status }) {
  const { alerts, openProblems, oldFailures, warnings } = status
  const surprises = openProblems.filter((text) => !oldFailures.includes(text)).map(card('sg-bad'))
  if (surprises.length === 0 && turnsOf(status)[0]?.isSurprise) surprises.push(card('sg-doubt')(say('needsALook')))
  const waiting = [...alerts, ...useWaitingSpecs(session, status)].map((alert) =>
    h('div', { key: alert.text, role: 'alert', className: 'sg-card sg-doubt' }, h(AlertView, { session, alert })),
  )
  const cards = [...surprises, ...waiting, ...warnings.map(card('sg-doubt')), ...oldFailures.map(card(''))]
  return section('now', cards.length ? cards : h('p', { className: 'sg-card sg-good' }, say('allWell')))
}

/** @param {string} session @param {Turn} turn @param {string} version */
function turnCard(session, turn, version) {
  const { message, state, line, ts, isSurprise } = turn
  const title = h(
    'strong',
    { className: state === 'taken-back' ? 'sg-taken-back' : '' },
    message || say('turn', turn.turn),
  )
  const facts = h('span', { className: 'sg-quiet' }, prose([say('turn', turn.turn), line, ''].join(' · ')))
  const summary = h(Fragment, null, title, ' ', stateTag(turn), h('br'), facts, ts && time(ts))
  const className = `sg-card ${isSurprise ? 'sg-doubt' : ''}`
  return h('li', { key: turn.turn, className }, h(TurnView, { session, turn, version, summary }))
}

/** @param {{ session: string, status: TabData }} props */
function Timeline({ session, status }) {
  const cards = turnsOf(status)
    .filter((turn) => turn.isNews || turn.count > 0)
    .map((turn) => turnCard(session, turn, status.ledger))
  const earlier = cards.splice(LATEST_TURNS)
  return section(
    'changes',
    cards.length ? h('ul', null, cards) : quiet(say('noChanges')),
    earlier.length > 0 &&
      h('details', null, h('summary', null, say('earlierTurns', earlier.length)), h('ul', null, earlier)),
  )
}

/** @param {{ session: string, status: TabData }} props */
function Rules({ session, status: { rules, grants, gates, canSetUp } }) {
  const ruleLines = rules.map(({ text, source, reason }, key) =>
    h(
      'li',
      { key },
      h(
        'p',
        null,
        prose(text),
        ' ',
        h('span', { className: 'sg-quiet' }, [source, reason].filter(Boolean).join(' · ')),
      ),
    ),
  )
  const gateCards = gates.map(({ gate, title, active, troubled, detail }) => {
    const [state, tone] = troubled ? ['troubled', 'sg-bad'] : active ? ['on', 'sg-good'] : ['off', '']
    const heading = h('div', { className: 'sg-row' }, h('strong', null, title), h('span', null, say(state)))
    return h('li', { key: gate, className: `sg-card ${tone}` }, heading, quiet(prose(detail)))
  })
  return section(
    'rules',
    rules.length > 0 && h('ul', { className: 'sg-card' }, ruleLines),
    (rules.length === 0 || canSetUp) &&
      h(
        'div',
        { className: 'sg-card sg-row' },
        quiet(prose(say(rules.length === 0 ? 'noRules' : 'noRuleFile'))),
        canSetUp && button(say('setUp'), () => setUp(session)),
      ),
    grants.map((action) =>
      h('div', { key: action.command, className: 'sg-card sg-doubt' }, h(ActionRow, { session, action })),
    ),
    h('ul', { className: 'sg-grid' }, gateCards),
  )
}

/** @param {{ status: TabData }} props */
function Cost({ status: { counters, reviewer, notes } }) {
  const { reviews, reviewMs, tokens, skips, specChecks, syntaxChecks } = counters
  return section(
    'cost',
    h(
      'div',
      { className: 'sg-card' },
      reviewer && h('div', { className: 'sg-row' }, h('p', null, prose(reviewer)), chooseReviewerButton()),
      costFigures({ reviews, reviewMs, tokens }, { skips, specChecks, syntaxChecks }),
    ),
    quiet(notes.at(-1)),
  )
}

/** Without an answer from the guard, nothing is said about the present. @param {string} error @param {boolean} hasData */
const outOfTouch = (error, hasData) =>
  section('now', h('p', { role: 'alert', className: 'sg-card sg-doubt' }, error, hasData && `\n${say('mayBeOld')}`))

/** @param {{ sessionId: string }} props */
export function Tab({ sessionId: session }) {
  const { status, error } = useStatus(session, 'tab')
  return h(
    'section',
    { 'aria-label': say('tab'), className: 'sg sg-panel' },
    error ? outOfTouch(error, Boolean(status)) : status ? h(Problems, { session, status }) : quiet(say('loading')),
    status && [Timeline, Decisions, Rules, Cost].map((part, key) => h(part, { key, session, status })),
  )
}
