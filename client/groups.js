// The files in the dialog, grouped by what will happen to them.
/** @import { Request } from './actions.js' */
/** @import { Choice, Choices } from './choices.js' */
/** @import { Preview, PreviewRow } from './data.js' */
/** @typedef {{ request: Request, token: string, choices: Choices, setChoices: (choices: Choices) => void }} Shared */
import { Checkbox } from '@deepseek-ai/dsh-client-ui-primitives'
import { createElement as h, useEffect, useRef, useState } from 'react'
import { keyOf } from './choices.js'
import { Conflict } from './conflict.js'
import { FileDiff } from './diff.js'
import { prose, quiet, toggle, useFolded } from './elements.js'
import { say } from './words.js'

/** The rest of a group is folded, so that the groups below it stay near. */
const FIRST_ROWS = 8

/** The guard's reasons are worded to follow a file's name. @param {string} text */
const capitalized = (text) => text.replace(/^./, (first) => first.toUpperCase())

/** @param {Shared & { row: PreviewRow }} props */
function Row({ row, request: { session, command, hunk }, token, choices, setChoices }) {
  const [isOpen, setOpen] = useState(false)
  const { path, doubt, why, outcome, conflict } = row
  const [choice, follows] = [choices.of(row), choices.followsDoubtful(row)]
  const query = { session, view: 'row', command, path, doubtful: doubt ? '1' : '' }
  const choose = (/** @type {Choice} */ chosen) => setChoices(choices.with(row, chosen))
  // The heading of a doubtful group says what was running, so its rows must say what a tick does.
  const effect = doubt && !why && choice !== 'stay' && say(`group-${outcome}`)
  const remark = follows ? say('follows') : why
  return h(
    'li',
    null,
    h(
      'div',
      { className: 'sg-pick' },
      h(Checkbox, {
        label: h('code', null, path),
        checked: choice !== 'stay',
        disabled: follows || outcome === 'stay',
        onChange: (/** @type {boolean} */ isTicked) => setChoices(choices.withTicks([row], isTicked)),
      }),
      effect && h('span', { className: 'sg-quiet sg-effect' }, effect),
      toggle({ isOpen, setOpen, 'aria-label': `${say('diff')}: ${path}` }, say('diff')),
    ),
    remark && quiet(prose(capitalized(remark))),
    conflict && !follows && h(Conflict, { path, conflict, isOfHunk: Boolean(hunk), choice, choose }),
    isOpen && quiet(say('toReverse')),
    isOpen && h(FileDiff, { query, version: token, only: hunk }),
  )
}

/** Ticks or unticks a whole group. @param {Shared & { label: unknown, rows: PreviewRow[] }} props */
function GroupTick({ label, rows, choices, setChoices }) {
  const heading = useRef()
  const ticked = rows.filter((row) => choices.of(row) !== 'stay').length
  // dsh's checkbox has no property for this state.
  useEffect(() => {
    const input = heading.current.querySelector('input')
    if (input) input.indeterminate = ticked > 0 && ticked < rows.length
  })
  const onChange = (/** @type {boolean} */ isTicked) => setChoices(choices.withTicks(rows, isTicked))
  return h('h3', { ref: heading }, h(Checkbox, { label, checked: ticked === rows.length, onChange }))
}

/** @param {Shared & { title: string, rows: PreviewRow[] }} props */
function Group({ title, rows, ...shared }) {
  const [shown, showAll] = useFolded(rows, FIRST_ROWS)
  const label = [...prose(title), h('span', { key: 'count', className: 'sg-quiet' }, ` · ${rows.length}`)]
  // A conflict is ended only by a choice that was made for it, so no group's tick reaches it.
  const plain = rows.filter((row) => !row.why && !shared.choices.followsDoubtful(row))
  const isDoubtful = Boolean(rows[0].doubt)
  const tone = isDoubtful ? 'sg-doubt' : rows[0].why ? 'sg-bad' : ''
  return h(
    'section',
    { role: 'group', 'aria-label': title.replaceAll('`', ''), className: `sg-card sg-group ${tone}` },
    plain.length > 1 ? h(GroupTick, { label, rows: plain, ...shared }) : h('h3', null, label),
    isDoubtful && quiet(say('doubtful')),
    h(
      'ul',
      null,
      shown.map((row) => h(Row, { key: keyOf(row), row, ...shared })),
    ),
    showAll,
  )
}

/** What needs a decision comes first. @param {Shared & { rows: Preview['rows'] }} props */
export function Groups({ rows, ...shared }) {
  /** @param {string} outcome */
  const byOutcome = (outcome) => ({
    title: say(`group-${outcome}`),
    rows: rows.filter((row) => !row.doubt && row.outcome === outcome),
  })
  const byDoubt = [...new Set(rows.flatMap((row) => row.doubt ?? []))].map((doubt) => ({
    title: capitalized(doubt),
    rows: rows.filter((row) => row.doubt === doubt),
  }))
  /** @param {{ rows: PreviewRow[] }} group */
  const hasRows = (group) => group.rows.length > 0
  const toDecide = [byOutcome('conflict'), ...byDoubt, byOutcome('stay')].filter(hasRows)
  const goingBack = ['merge', 'restore', 'remove'].map(byOutcome).filter(hasRows)
  // The first groups can fill the dialog, so a line above them tells what follows.
  const below = goingBack.map((group) => `${group.title} · ${group.rows.length}`).join(', ')
  return [
    toDecide.length > 0 && below && h('p', { key: 'below', className: 'sg-quiet' }, say('below', below)),
    ...[...toDecide, ...goingBack].map((group) => h(Group, { key: group.title, ...group, ...shared })),
  ]
}
