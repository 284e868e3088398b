// What people see inside dsh: the `/guard` command, and the read-only route behind the GUI's panel.
/** @import { Loose } from './dsh.js' */
/** @import { Features } from './features.js' */
/** @import { Mount } from './mount.js' */
import { describe } from './binary/load.js'

/** @param {Features} features @param {Promise<Mount>} ready */
export function servePerson(features, ready) {
  /** Never rejects. @param {(key: string) => unknown} given */
  const answer = (given) =>
    ready
      .then((mount) => {
        const keys = ['locale', 'seen', 'view', 'call', 'path', 'turn'].filter((key) => typeof given(key) === 'string')
        return mount.status(String(given('session')), Object.fromEntries(keys.map((key) => [key, String(given(key))])))
      })
      .then(
        (value) => /** @type {const} */ ({ ok: true, value }),
        (error) =>
          /** @type {const} */ ({ ok: false, error: { code: 'internal', message: describe(error), details: {} } }),
      )

  features.use('commands', 'commands', (commands) => {
    const command = {
      description: "Show the guard's status, list or undo the agent's changes, or allow what it refuses",
      // Without an input, `/guard status` would go to the model.
      input: { hint: 'status | changes | undo | rewind | redo | allow | revoke | init' },
      handler: (/** @type {Loose} */ { agent, rawInput }) =>
        ready
          .then((mount) => mount.command(agent, rawInput ?? ''))
          .catch((error) => ({ kind: 'error', text: describe(error) })),
    }
    try {
      commands.register({ ...command, name: 'guard' })
    } catch {
      commands.register({ ...command, name: 'strict-guard' })
      features.lacks('command-name')
    }
  })

  features.use('panel', 'connection', (connection) => {
    if (connection.fetch) {
      /** @param {Request} request */
      const fetch = async (request) => {
        const query = new URL(request.url).searchParams
        return Response.json(await answer((key) => query.get(key)), {
          headers: { 'cache-control': 'no-store' },
        })
      }
      connection.fetch.register({ path: '/api/strict-guard', methods: ['GET'], requestBody: 'buffered', fetch })
    } else {
      /** @param {string} _endpoint @param {Loose} payload */
      const handle = (_endpoint, payload) => answer((key) => payload?.[key])
      connection.rpc.handle('/strict-guard', handle, { authority: 'loopback' })
    }
  })
}
