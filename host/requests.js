// Answers the addon's requests. It never rejects, and aborts a request that the addon has given up.
/** @import { Callback, Request } from './native.js' */
import { describe } from './binary/load.js'

/** @param {(request: Request, signal: AbortSignal) => unknown} answer @returns {Callback} */
export function answering(answer) {
  /** @type {Map<number, AbortController>} */
  const running = new Map()
  return async ({ id, request }) => {
    if (!request) {
      running.get(id)?.abort()
      return {}
    }
    const controller = new AbortController()
    running.set(id, controller)
    try {
      return { value: await answer(request, controller.signal) }
    } catch (error) {
      return { error: describe(error) }
    } finally {
      running.delete(id)
    }
  }
}
