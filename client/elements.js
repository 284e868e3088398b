// Small pieces of markup that all parts share.
import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { createElement as h, useState } from 'react'
import { locale } from './services.js'
import { say } from './words.js'

/** @param {unknown} text */
export const quiet = (text) => h('p', { className: 'sg-quiet' }, text)

/** @param {string} ts */
export const timeText = (ts) => new Date(ts).toLocaleString(locale(), { dateStyle: 'short', timeStyle: 'short' })
/** @param {string} ts */
export const time = (ts) => h('time', { className: 'sg-quiet', dateTime: ts }, timeText(ts))
/** A message's backticks become code. The rest stays text. @param {string} text */
export const prose = (text) => text.split(/`([^`\n]+)`/).map((part, key) => (key % 2 ? h('code', { key }, part) : part))
/** @param {string} title @param {unknown[]} content */
export const section = (title, ...content) =>
  h('section', { 'aria-label': say(title) }, h('h3', null, say(title)), ...content)

/** One version of some lines of a file. @param {string} caption @param {string} text */
export const excerpt = (caption, text) =>
  h(
    'figure',
    null,
    h('figcaption', { className: 'sg-quiet' }, caption),
    h('pre', { tabIndex: 0, className: text ? '' : 'sg-quiet' }, text || say('noLines')),
  )
/** In a narrow window, one goes below the other. @param {unknown[]} figures */
export const sideBySide = (...figures) => h('div', { className: 'sg-versions' }, ...figures)

/** @param {string} label @param {(event: MouseEvent) => unknown} onClick @param {object} [more] */
export const button = (label, onClick, more) => h(Button, { variant: 'outline', size: 'sm', onClick, ...more }, label)

/** The first `count` of `items`, and the button that shows the rest, if there are more.
 * @template T @param {T[]} items @param {number} count @returns {[T[], unknown]} */
export function useFolded(items, count) {
  const [showsAll, setShowsAll] = useState(false)
  const label = showsAll ? say('showFewer') : say('showAll', items.length)
  return [showsAll ? items : items.slice(0, count), items.length > count && button(label, () => setShowsAll(!showsAll))]
}

/** A heading that opens and closes what follows it. Unlike `details`, it can share its line with buttons while what it
 * opens has the whole width.
 * @param {{ isOpen: boolean, setOpen: (isOpen: boolean) => void } & Record<string, unknown>} props
 * @param {unknown[]} content */
export const toggle = ({ isOpen, setOpen, ...more }, ...content) =>
  h(
    'button',
    { type: 'button', className: 'sg-toggle', 'aria-expanded': isOpen, onClick: () => setOpen(!isOpen), ...more },
    h('span', null, ...content),
  )
