// The Guard tab. Its sections come in the order of a person's questions.
/** @import { TabData, Turn } from './data.js' */
import { Fragment, createElement as h } from 'react'
import { Decisions } from './decisions.js'
import { prose, quiet, section, time } from './elements.js'
import { turnsOf, useStatus } from './polling.js'
import { stateTag, TurnView } from './turn.js'
import { say } from './words.js'

/** Earlier turns are folded, so that the sections below them stay near. */
const LATEST_TURNS = 6

/** @param {{ status: TabData }} props */
function Problems({ status }) {
  const { openProblems, oldFailures, warnings } = status
  /** @param {string} tone @returns {(text: string) => unknown} */
  const card = (tone) => (text) =>
    h('p', { key: text, role: tone ? 'alert' : undefined, className: `sg-card ${tone}` }, prose(text))
  const surprises = openProblems.filter((text) => !oldFailures.includes(text)).map(card('sg-bad'))
  if (surprises.length === 0 && turnsOf(status)[0]?.isSurprise) surprises.push(card('sg-doubt')(say('needsALook')))
  const cards = [...surprises, ...warnings.map(card('sg-doubt')), ...oldFailures.map(card(''))]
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

/** @param {{ status: TabData }} props */
function Rules({ status: { rules, grants, gates } }) {
  const ruleLines = rules.map(({ text, source, reason }, key) =>
    h(
      'li',
      { key },
      h('p', null, text, ' ', h('span', { className: 'sg-quiet' }, [source, reason].filter(Boolean).join(' · '))),
    ),
  )
  const gateCards = gates.map(({ gate, title, active, troubled, detail }) => {
    const [state, tone] = troubled ? ['troubled', 'sg-bad'] : active ? ['on', 'sg-good'] : ['off', '']
    const heading = h('div', { className: 'sg-row' }, h('strong', null, title), h('span', null, say(state)))
    return h('li', { key: gate, className: `sg-card ${tone}` }, heading, quiet(prose(detail)))
  })
  return section(
    'rules',
    rules.length ? h('ul', { className: 'sg-card' }, ruleLines) : quiet(say('noRules')),
    grants.map((grant) => h('p', { key: grant, className: 'sg-card sg-doubt' }, grant)),
    h('ul', { className: 'sg-grid' }, gateCards),
  )
}

/** @param {{ status: TabData }} props */
function Cost({ status: { counters, notes } }) {
  const { reviews, reviewMs, skips, specChecks, syntaxChecks, tokens } = counters
  const figures = Object.entries({
    reviews,
    meanMs: reviews ? `${Math.round(reviewMs / reviews)} ms` : '–',
    tokens: `${tokens.inputTokens} / ${tokens.cacheReadTokens} / ${tokens.outputTokens}`,
    skips,
    specChecks,
    syntaxChecks,
  }).map(([key, value]) =>
    h('li', { key }, h('strong', null, value), ' ', h('span', { className: 'sg-quiet' }, say(key))),
  )
  return section('cost', h('ul', { className: 'sg-card sg-grid' }, figures), quiet(notes.at(-1)))
}

/** @param {{ sessionId: string }} props */
export function Tab({ sessionId: session }) {
  const { status, error } = useStatus(session, 'tab')
  return h(
    'section',
    { 'aria-label': say('tab'), className: 'sg sg-panel' },
    error && h('p', { role: 'alert', className: 'sg-card sg-bad' }, say('failed', error)),
    !status && !error && quiet(say('loading')),
    status && [Problems, Timeline, Decisions, Rules, Cost].map((part, key) => h(part, { key, session, status })),
  )
}
