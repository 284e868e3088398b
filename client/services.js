// dsh's services in the page, and the language that it is in.
/** @import { Loose } from '../host/dsh.js' */
import { useSyncExternalStore } from 'react'

/** Each once it is there. `events` is the plugin's own context. @type {Record<string, Loose>} */
export const services = {}

/** @param {Loose} ctx */
export function connect(ctx) {
  services.events = ctx
  const alone = ['locale', 'sessions', 'conversation', 'uiWorkspace', 'pluginNavigation'].map((name) => [name])
  for (const needs of [...alone, ['remote', 'remote.commands']]) {
    ctx.inject(needs, (/** @type {Loose} */ having) => {
      services[needs[0]] = having[needs[0]]
    })
  }
}

export const locale = () => String(services.locale?.getLocale().active ?? navigator.language)
/** Of the two that the guard speaks. */
export const language = () => (locale().startsWith('zh') ? 'zh' : 'en')

/** @returns {string} */
export const useLocale = () =>
  useSyncExternalStore((/** @type {Function} */ told) => services.locale?.subscribe(told) ?? (() => {}), locale)
