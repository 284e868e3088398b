// The diff of one file, which is asked for when it is first shown.
/** @import { Diff } from './data.js' */
/** @typedef {NonNullable<Diff['lines']>[number]} Line */
import { createElement as h } from 'react'
import { button, prose, quiet } from './elements.js'
import { useAsked } from './polling.js'
import { say } from './words.js'

/** @param {Line} line @param {number} key */
function diffLine({ sign, parts }, key) {
  const marked = parts.map((part, key) => (key % 2 && part ? h('mark', { key }, part) : part))
  return h(sign === '+' ? 'ins' : sign === '-' ? 'del' : 'span', { key }, `${sign} `, marked)
}

/** Each hunk as its `@` line, and the lines below that. @param {Line[]} lines */
function hunksOf(lines) {
  /** @type {{ head: Line, body: Line[] }[]} */
  const hunks = []
  for (const line of lines) {
    if (line.sign === '@') hunks.push({ head: line, body: [] })
    else hunks.at(-1)?.body.push(line)
  }
  return hunks
}

/**
 * @param {object} props
 * @param {Record<string, string>} props.query
 * @param {string} [props.version] The diff is asked for again when this changes.
 * @param {string} [props.only] The id of the only hunk to show.
 * @param {(hunk: string) => unknown} [props.takeBack] Gives each hunk a button.
 */
export function FileDiff({ query, version, only, takeBack }) {
  /** @type {{ value?: Diff, error?: string }} */
  const { value, error = say('loading') } = useAsked(query, [version])
  const { lines = [], why } = value ?? { why: error }
  const all = hunksOf(lines)
  const wanted = all.filter(({ head }) => only && head.hunk === only)
  const hunks = (wanted.length > 0 ? wanted : all).map(({ head: { parts, hunk }, body }, key) => {
    const place = parts[0] === '…' ? '…' : say('line', parts[0])
    // A file's only hunk is the file, which has its own button.
    const canGoAlone = takeBack && hunk && all.length > 1
    // Beside hunks that can go back, one without an id has gone back already.
    const isGone = !hunk && body.length > 0 && all.some(({ head }) => head.hunk)
    const named = { 'aria-label': `${say('takeBackHunk')}: ${query.path}, ${place}` }
    return h(
      'div',
      { key },
      h(
        'div',
        { className: 'sg-row' },
        h('span', { className: 'sg-quiet' }, isGone ? `${place} · ${say('taken-back')}` : place),
        canGoAlone && button(say('takeBackHunk'), () => takeBack(hunk), named),
      ),
      body.length > 0 && h('pre', { tabIndex: 0, className: isGone ? 'sg-gone' : '' }, body.map(diffLine)),
    )
  })
  return h('div', { className: 'sg-diff' }, why && quiet(prose(why)), hunks)
}
