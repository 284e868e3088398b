// One turn, in the chat and in the tab alike: a summary that opens to the details, its buttons, and their answer.
/** @import { Loose } from '../host/dsh.js' */
/** @import { Turn } from './data.js' */
/** @import { ForkPoint } from './host.js' */
import { createElement as h, useRef, useState } from 'react'
import { button, prose } from './elements.js'
import { Files } from './files.js'
import { fork, runCommand } from './host.js'
import { refreshAll } from './polling.js'
import { RewindPreview } from './rewind.js'
import { say } from './words.js'

/** Runs one command at a time, and keeps its answer. @param {string} session */
function useCommand(session) {
  const [answer, setAnswer] = useState('')
  const isBusy = useRef(false)
  /** Says whether it worked. @param {string} command */
  async function run(command) {
    if (isBusy.current) return false
    isBusy.current = true
    const result = await runCommand(session, command).catch((error) => ({
      kind: 'error',
      text: say('failed', error.message),
    }))
    isBusy.current = false
    setAnswer(result?.text ?? say('typeIt', command))
    refreshAll()
    return result?.kind === 'success'
  }
  return { answer, setAnswer, run }
}

/** @param {{ session: string, turn: Turn, summary: unknown }} props */
export function TurnView({ session, turn, summary }) {
  const [isOpen, setOpen] = useState(false)
  const [isPreviewing, setPreviewing] = useState(false)
  const { answer, setAnswer, run } = useCommand(session)
  const status = useRef()
  // `undo` starts with the name that `/guard` has in this dsh.
  const [guard] = turn.undo.split(' ')
  /** The button that was pressed is about to go, so the keyboard's place moves to the answer. @param {string} command */
  const act = (command) => {
    status.current.focus()
    return run(command)
  }
  /** @param {string} flags @param {ForkPoint} [point] */
  async function rewind(flags, point) {
    setPreviewing(false)
    if ((await act(`${guard} rewind ${flags}`)) && point)
      await fork(session, point).catch((error) => setAnswer(say('notBranched', error.message)))
  }
  /** @param {string} key */
  const named = (key) => ({ key, 'aria-label': `${say(key)}: ${say('turn', turn.turn)}` })
  return h(
    'div',
    { className: 'sg-turn' },
    h(
      'details',
      { onToggle: (/** @type {Loose} */ event) => setOpen(event.currentTarget.open) },
      summary,
      isOpen && turn.details.map((line, key) => h('p', { key }, prose(line))),
      isOpen && h(Files, { session, turn, run: act }),
    ),
    h(
      'div',
      { className: 'sg-buttons' },
      turn.canRewind &&
        button(say('rewind'), () => setPreviewing(!isPreviewing), {
          ...named('rewind'),
          'aria-expanded': isPreviewing,
        }),
      turn.canRedo && button(say('redo'), () => act(`${guard} redo`), named('redo')),
    ),
    isPreviewing && h(RewindPreview, { session, turn: turn.turn, cancel: () => setPreviewing(false), confirm: rewind }),
    h('p', { role: 'status', tabIndex: -1, ref: status }, answer && prose(answer)),
  )
}
