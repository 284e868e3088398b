// The offer to set up a project that has no rule file. The New Session screen has no Guard tab to hold it.
import { createElement as h } from 'react'
import { setUp } from './buttons.js'
import { button } from './elements.js'
import { useStatus } from './polling.js'
import { say } from './words.js'

/** @param {{ sessionId: string, session?: { blank?: boolean } }} props */
export function SetUpOffer({ sessionId, session }) {
  const { status } = useStatus(sessionId, 'chat')
  if (!session?.blank || !status?.canSetUp) return null
  return h(
    'section',
    { 'aria-label': say('setUp'), className: 'sg sg-dock' },
    h('span', { className: 'sg-quiet' }, `${say('tab')} ·`),
    button(say('setUp'), () => setUp(sessionId), { variant: 'ghost' }),
  )
}
