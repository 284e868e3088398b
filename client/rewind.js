// What a rewind would do, with the choice between the files alone and the conversation too.
/** @import { RewindPreview as Plan } from './data.js' */
/** @import { ForkPoint } from './host.js' */
import { createElement as h, useEffect, useState } from 'react'
import { button, prose, quiet } from './elements.js'
import { ask, canFork } from './host.js'
import { say } from './words.js'

const MAX_NAMED = 12

/** @param {string} key @param {string[]} files */
function group(key, files) {
  const named = files.slice(0, MAX_NAMED).map((file) => h('li', { key: file }, h('code', null, file)))
  const more = files.length > MAX_NAMED && quiet(say('andMore', files.length - MAX_NAMED))
  return files.length > 0 && h('div', { key }, h('strong', null, say(key, files.length)), h('ul', null, named), more)
}

/** @param {{ session: string, turn: number, cancel: () => void,
 *   confirm: (flags: string, fork?: ForkPoint) => unknown }} props */
export function RewindPreview({ session, turn, cancel, confirm }) {
  /** @type {[{ preview?: Plan & { fork?: ForkPoint }, why?: string }, Function]} */
  const [{ preview, why }, setState] = useState({ why: say('loading') })
  useEffect(() => {
    ask({ session, view: 'rewind', turn: String(turn) }).then(
      (preview) => setState({ preview }),
      (error) => setState({ why: say('failed', error.message) }),
    )
  }, [session, turn])
  const { turns = [], notes = [], fork, isPartial } = preview ?? {}
  // The person has seen what stays, so it need not hold up the rest.
  const flags = `--to ${turn}${isPartial ? ' --partial' : ''}`
  const canBranch = turns.length > 0 && fork && canFork()
  const kinds = /** @type {const} */ (['left', 'merged', 'restored', 'removed'])
  return h(
    'div',
    { role: 'group', 'aria-label': say('rewind'), className: 'sg-card' },
    why && quiet(why),
    turns.length > 0 && h('p', null, say(turns.length > 1 ? 'rewindsMany' : 'rewinds', turns.toReversed().join(', '))),
    preview && kinds.map((kind) => group(kind, preview[kind])),
    notes.map((note) => h('p', { key: note }, prose(note))),
    canBranch && quiet(say('branches')),
    h(
      'div',
      { className: 'sg-buttons' },
      turns.length > 0 && button(say('filesOnly'), () => confirm(flags)),
      canBranch && button(say('withConversation'), () => confirm(flags, fork)),
      button(say('cancel'), cancel),
    ),
  )
}
