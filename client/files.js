// The files of a turn, each of which opens to its net diff.
/** @import { ChangedFile, Turn } from './data.js' */
import { createElement as h, useRef, useState } from 'react'
import { reverse } from './actions.js'
import { FileDiff } from './diff.js'
import { button, prose, quiet, toggle } from './elements.js'
import { say } from './words.js'

/** @param {{ session: string, turn: number, file: ChangedFile, version: string }} props */
function File({ session, turn, file, version }) {
  const [isOpen, setOpen] = useState(false)
  const heading = useRef()
  const { by, call, path, from, argument, change, counts, unnamed, doubt, remarks, stands } = file
  const otherRemarks = remarks.filter((remark) => remark !== doubt)
  const facts = [change, counts, ...otherRemarks, !stands && say('taken-back')].filter(Boolean).join(' · ')
  const origin = doubt ?? (unnamed && say('unnamed'))
  /** @param {string} [hunk] */
  function takeBack(hunk) {
    // The button that was pressed is about to go, so the keyboard's place moves to the file's name.
    heading.current.focus({ preventScroll: true })
    const command = `undo --turn ${turn} ${argument}${hunk ? ` --hunk ${hunk}` : ''}`
    reverse({ kind: hunk ? 'hunk' : 'file', session, command, hunk })
  }
  const query = { session, call, path, turn: String(turn) }
  return h(
    'li',
    null,
    toggle(
      { isOpen, setOpen, ref: heading },
      h('code', { className: stands ? '' : 'sg-taken-back' }, from ? `${from} → ${path}` : path),
      ' ',
      h('span', { className: 'sg-quiet' }, facts),
      ' ',
      origin && h('mark', null, prose(origin)),
    ),
    isOpen &&
      h(
        'div',
        { className: 'sg-row' },
        quiet(by && [say('changedBy'), h('code', { key: 'call' }, by)]),
        stands && button(say('takeBackFile'), () => takeBack(), { 'aria-label': `${say('takeBackFile')}: ${path}` }),
      ),
    isOpen && h(FileDiff, { query, version, takeBack }),
  )
}

/** @param {{ session: string, turn: Turn, version: string }} props */
export function Files({ session, turn: { turn, files, count }, version }) {
  return h(
    'ul',
    { className: 'sg-files' },
    files.map((file) => h(File, { key: file.path, session, turn, file, version })),
    count > files.length && h('li', null, quiet(say('moreFiles', count - files.length))),
  )
}
