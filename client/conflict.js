// A conflict in the dialog: both versions, and the ways to end it.
/** @import { Choice } from './choices.js' */
/** @import { RowConflict } from './data.js' */
import { createElement as h, useId } from 'react'
import { excerpt, quiet, sideBySide, useFolded } from './elements.js'
import { say } from './words.js'

/** Further places are folded, so that the choice stays near the file's name. */
const FIRST_PLACES = 3

/** @param {{ path: string, conflict: RowConflict, isOfHunk: boolean, choice: Choice,
 *   choose: (choice: Choice) => void }} props */
export function Conflict({ path, conflict: { canKeepMine, places }, isOfHunk, choice, choose }) {
  const [shown, showAll] = useFolded(places, FIRST_PLACES)
  const name = useId()
  /** @param {Choice} value @param {string} label @param {string} [hint] */
  const option = (value, label, hint) =>
    h(
      'label',
      null,
      h('input', { type: 'radio', name, checked: choice === value, onChange: () => choose(value) }),
      h('span', null, label, hint && h('span', { className: 'sg-quiet' }, hint)),
    )
  return h(
    'div',
    null,
    shown.map(({ line, mine, restored }, key) =>
      h('div', { key }, sideBySide(excerpt(say('mine', line), mine), excerpt(say('restored'), restored))),
    ),
    showAll,
    !canKeepMine && quiet(say('cannotMerge')),
    h(
      'div',
      { role: 'radiogroup', 'aria-label': say('conflictIn', path), className: 'sg-options' },
      option('stay', say('leaveFile')),
      canKeepMine && option('keep-mine', say('keepMine')),
      option('force', say(isOfHunk ? 'forceHunk' : 'force'), say('forceHint')),
    ),
  )
}
