// Finds out which of the hooks and services that the guard relies on this dsh lacks. `src/context/host_gaps.rs` says
// what each one costs.
/** @import { Context, Loose } from './dsh.js' */
/** @import { Gap } from './native.js' */

/** @param {Loose} service @param {string} method */
const has = (service, method) => typeof service?.[method] === 'function'

/** Whether a service that a profile may go without is either absent or usable.
 * @param {Loose} service @param {string} method */
const usableIfThere = (service, method) => !service || has(service, method)

/** For each gap, whether dsh has what is needed. @type {[Gap, (get: (service: string) => Loose) => boolean][]} */
const SERVICES = [
  ['model', (get) => has(get('llm'), 'stream') && has(get('sessions'), 'get')],
  ['loader', (get) => has(get('loader'), 'entries')],
  ['commands', (get) => has(get('commands'), 'register')],
  ['approval', (get) => Boolean(get('approval'))],
  ['jobs', (get) => has(get('jobs')?.events, 'subscribe')],
  ['sandbox', (get) => usableIfThere(get('sandboxPolicy'), 'resolve') && usableIfThere(get('sandbox'), 'confine')],
  ['working-directory', (get) => usableIfThere(get('workingDirectory'), 'ensure')],
]

/** What `ask` gives, or `undefined` if it throws. For what only some hosts or some sessions can answer.
 * @template T @param {() => T} ask */
export function ifAnswered(ask) {
  try {
    return ask()
  } catch {
    return undefined
  }
}

/** A service, or `undefined` where dsh has none or throws for it. @param {Context} ctx @param {string} name */
export const service = (ctx, name) => ifAnswered(() => ctx.get(name))

export class Features {
  #ctx
  /** What has been found missing by using it. @type {Set<Gap>} */
  #found = new Set()
  /** The hooks that have fired, each by the gap that its absence would be. @type {Set<Gap>} */
  #fired = new Set()
  /** Services load in any order, so none is missing until dsh has loaded them all. */
  #isSettled = false
  changed = () => {}

  /** @param {Context} ctx */
  constructor(ctx) {
    this.#ctx = ctx
  }

  /** Waits until dsh has loaded its plugins, and then looks for the services. */
  async probe() {
    await service(this.#ctx, 'loader')
      ?.await?.()
      .catch(() => {})
    this.#isSettled = true
    this.changed()
  }

  /** `undefined` while dsh is still loading. */
  gaps() {
    if (!this.#isSettled) return undefined
    const absent = SERVICES.filter(([, isThere]) => !isThere((name) => service(this.#ctx, name)))
    return [...new Set([...absent.map(([gap]) => gap), ...this.#found])].sort()
  }

  /** @param {Gap} gap */
  lacks(gap) {
    if (this.#found.has(gap)) return
    this.#found.add(gap)
    this.changed()
  }

  /** Sets one feature up, so that its failure costs no other. @param {Gap} gap @param {() => unknown} setUp */
  #attempt(gap, setUp) {
    try {
      setUp()
    } catch {
      this.lacks(gap)
    }
  }

  /** Runs `setUp` whenever dsh has the service.
   * @param {Gap} gap @param {string} name @param {(service: Loose, ctx: Context) => void} setUp */
  use(gap, name, setUp) {
    this.#attempt(gap, () => this.#ctx.inject([name], (ctx) => this.#attempt(gap, () => setUp(ctx.get(name), ctx))))
  }

  /** @param {Gap} gap @param {string} hook @param {(...args: Loose[]) => unknown} listener
   * @param {{ prepend: boolean }} [options] */
  listen(gap, hook, listener, options) {
    /** @param {Loose[]} args */
    const heard = (...args) => {
      this.#fired.add(gap)
      if (this.#found.delete(gap)) this.changed()
      return listener(...args)
    }
    this.#attempt(gap, () => this.#ctx.on(hook, heard, options))
  }

  /** cordis takes a listener for any name, so a hook that is gone shows only by its silence. Call this at a moment by
   * which the hooks must have fired. @param {Gap[]} hooks */
  expect(...hooks) {
    for (const hook of hooks) if (!this.#fired.has(hook)) this.lacks(hook)
  }
}
