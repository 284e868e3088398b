// The row that a `/guard` command leaves in the chat.
import { createElement as h, useState } from 'react'
import { prose, toggle } from './elements.js'
import { isFromButton } from './host.js'
import { say } from './words.js'

/** A button's command leaves no row, since its answer is shown above the composer.
 * @param {{ node: { name: string, args?: string, outcome: { kind: string, text?: string } | null } }} props */
export function CommandRow({ node: { name, args, outcome } }) {
  const [isOpen, setOpen] = useState(true)
  if (isFromButton(args ?? '')) return null
  const [first, ...rest] = (outcome ? (outcome.text ?? '') : say('working')).split('\n')
  const summary = [h('span', { className: 'sg-quiet' }, `/${name} · `), h('span', null, prose(first))]
  return h(
    'div',
    { className: `sg ${outcome?.kind === 'error' ? 'sg-alert' : ''}` },
    rest.length > 0 ? toggle({ isOpen, setOpen }, ...summary) : h('p', null, ...summary),
    isOpen && rest.length > 0 && h('pre', { tabIndex: 0 }, rest.join('\n')),
  )
}
