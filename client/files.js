// The files of a turn, each of which opens to its net diff.
/** @import { Loose } from '../host/dsh.js' */
/** @import { ChangedFile, Diff, Turn } from './data.js' */
import { createElement as h, useEffect, useState } from 'react'
import { button, prose, quiet } from './elements.js'
import { ask } from './host.js'
import { say } from './words.js'

/** @param {NonNullable<Diff['lines']>[number]} line @param {number} key */
function diffLine({ sign, parts }, key) {
  if (sign === '@') return h('span', { key, className: 'sg-quiet' }, parts[0] === '…' ? '…' : say('line', parts[0]))
  const marked = parts.map((part, key) => (key % 2 && part ? h('mark', { key }, part) : part))
  return h({ '+': 'ins', '-': 'del', ' ': 'span' }[sign], { key }, `${sign} `, marked)
}

/** @param {{ session: string, turn: Turn, file: ChangedFile }} props */
function NetDiff({ session, turn: { turn }, file: { call, path } }) {
  /** @type {[Diff, (diff: Diff) => void]} */
  const [{ lines, why }, setDiff] = useState({ why: say('loading') })
  useEffect(() => {
    ask({ session, call, path, turn: String(turn) }).then(setDiff, (error) =>
      setDiff({ why: say('failed', error.message) }),
    )
  }, [session, call, path, turn])
  return h(
    'div',
    null,
    why && quiet(prose(why)),
    Boolean(lines?.length) && h('pre', { tabIndex: 0 }, lines?.map(diffLine)),
  )
}

/** The name as `/guard` reads it: quoted, and never taken for a flag. @param {string} path */
const asArgument = (path) => `'${path.replace(/^-/, './-').replaceAll("'", `'"'"'`)}'`

/** @param {{ session: string, turn: Turn, file: ChangedFile, run: (command: string) => unknown }} props */
function File({ session, turn, file, run }) {
  const [isOpen, setOpen] = useState(false)
  const { by, path, change, counts, unnamed, remarks, stands } = file
  const facts = [change, counts, ...remarks, !stands && say('taken-back')].filter(Boolean).join(' · ')
  const takeBack = () => run(`${turn.undo} ${asArgument(path)}`)
  return h(
    'details',
    { onToggle: (/** @type {Loose} */ event) => setOpen(event.currentTarget.open) },
    h(
      'summary',
      null,
      h('code', { className: stands ? '' : 'sg-taken-back' }, path),
      ' ',
      h('span', { className: 'sg-quiet' }, facts),
      ' ',
      unnamed && h('mark', null, say('unnamed')),
    ),
    isOpen && by && quiet(say('changedBy', by)),
    isOpen && h(NetDiff, { session, turn, file }),
    isOpen && stands && button(say('takeBackFile'), takeBack, { 'aria-label': `${say('takeBackFile')}: ${path}` }),
  )
}

/** @param {{ session: string, turn: Turn, run: (command: string) => unknown }} props */
export function Files({ session, turn, run }) {
  const { files, count } = turn
  return h(
    'div',
    null,
    files.map((file) => h(File, { key: file.path, session, turn, file, run })),
    count > files.length && quiet(say('moreFiles', count - files.length)),
  )
}
