// The guard's data of one conversation, asked for again and again while anything on the page shows it.
/** @import { ChatData, TabData, Turn } from './data.js' */
import { useEffect, useMemo, useState, useSyncExternalStore } from 'react'
import { ask } from './host.js'
import { useLocale } from './services.js'

const PAUSE_MS = { tab: 1500, chat: 3000 }

/** @type {Map<string, Poller>} */
const pollers = new Map()

class Poller {
  /** `askedAt` is when `status` was asked for, by `performance.now`.
   * @type {{ status?: TabData, askedAt?: number, error?: string }} */
  state = {}
  /** @type {Set<() => void>} */
  #listeners = new Set()
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer
  #isAsking = false
  #isWantedAgain = false

  /** @param {string} key @param {string} session @param {'tab' | 'chat'} view */
  constructor(key, session, view) {
    this.key = key
    this.session = session
    this.view = view
  }

  /** @param {() => void} listener */
  subscribe = (listener) => {
    pollers.set(this.key, this)
    this.#listeners.add(listener)
    return () => this.#listeners.delete(listener)
  }

  async refresh() {
    clearTimeout(this.#timer)
    if (this.#listeners.size === 0) return void pollers.delete(this.key)
    this.#isWantedAgain = this.#isAsking
    if (this.#isAsking) return
    this.#isAsking = true
    if (!document.hidden) await this.#ask()
    this.#isAsking = false
    this.#timer = setTimeout(() => this.refresh(), this.#isWantedAgain ? 0 : PAUSE_MS[this.view])
  }

  async #ask() {
    const { session, view } = this
    const [last, askedAt] = [this.state.status, performance.now()]
    try {
      const status = await ask({ session, seen: last?.ledger ?? '', ...(view === 'chat' && { view }) })
      this.state = { status: { ...status, turns: status.turns ?? last?.turns }, askedAt }
    } catch (error) {
      this.state = { ...this.state, error: /** @type {Error} */ (error).message }
    }
    for (const listener of this.#listeners) listener()
  }
}

/** After an action, its effect should not wait for the next round. */
export function refreshAll() {
  for (const poller of pollers.values()) poller.refresh()
}

/** @param {string} session @param {'tab' | 'chat'} view @returns {Poller['state']} */
export function useStatus(session, view) {
  const key = [session, view, useLocale()].join(' ')
  const poller = useMemo(() => {
    const shared = pollers.get(key) ?? new Poller(key, session, view)
    pollers.set(key, shared)
    return shared
  }, [key])
  const state = useSyncExternalStore(poller.subscribe, () => poller.state)
  useEffect(() => void poller.refresh(), [poller])
  return state
}

/** The guard's answer to `query`, which is asked for at first and again when `version` changes.
 * @template T @param {Record<string, string>} query @param {unknown[]} version
 * @returns {{ value?: T, error?: string }} */
export function useAsked(query, version) {
  const [answer, setAnswer] = useState({})
  useEffect(() => {
    let isWanted = true
    ask(query).then(
      (value) => isWanted && setAnswer({ value }),
      (error) => isWanted && setAnswer({ error: error.message }),
    )
    return () => {
      isWanted = false
    }
  }, [JSON.stringify(query), ...version])
  return answer
}

/** Newest first, without the person's own undos. @param {ChatData} [status] @returns {Turn[]} */
export const turnsOf = (status) => status?.turns?.filter((entry) => entry.turn !== null) ?? []
