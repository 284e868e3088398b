// Small pieces of markup that all parts share.
import { createElement as h } from 'react'
import { locale } from './host.js'
import { say } from './words.js'

/** @param {unknown} text */
export const quiet = (text) => h('p', { className: 'sg-quiet' }, text)

/** @param {string} ts */
export const time = (ts) =>
  h(
    'time',
    { className: 'sg-quiet', dateTime: ts },
    new Date(ts).toLocaleString(locale(), { dateStyle: 'short', timeStyle: 'short' }),
  )
/** A message's backticks become code. The rest stays text. @param {string} text */
export const prose = (text) => text.split(/`([^`\n]+)`/).map((part, key) => (key % 2 ? h('code', { key }, part) : part))
/** @param {string} title @param {unknown[]} content */
export const section = (title, ...content) =>
  h('section', { 'aria-label': say(title) }, h('h3', null, say(title)), ...content)

/** @param {string} label @param {() => unknown} onClick @param {object} [more] */
export const button = (label, onClick, more) => h('button', { type: 'button', onClick, ...more }, label)
