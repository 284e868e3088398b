// What people see inside dsh: the `/guard` command, and the read-only route behind the GUI's panel.
/** @import { Context, Loose } from './dsh.js' */
/** @import { Mount } from './mount.js' */
import { describe } from './binary/load.js'

/** @param {Context} ctx @param {Promise<Mount>} ready */
export function servePerson(ctx, ready) {
  /** Never rejects. @param {unknown} session @param {unknown} [locale] */
  const answer = (session, locale) =>
    ready
      .then((mount) => mount.status(String(session), typeof locale === 'string' ? locale : undefined))
      .then(
        (value) => /** @type {const} */ ({ ok: true, value }),
        (error) =>
          /** @type {const} */ ({ ok: false, error: { code: 'internal', message: describe(error), details: {} } }),
      )

  ctx.inject(['commands'], (ctx) => {
    ctx.get('commands').register({
      name: 'guard',
      description: "Show the guard's status, list the agent's changes, or undo them",
      // Without an input, `/guard status` would go to the model.
      input: { hint: 'status | changes | undo' },
      handler: (/** @type {Loose} */ { agent, rawInput }) =>
        ready
          .then((mount) => mount.command(agent, rawInput ?? ''))
          .catch((error) => ({ kind: 'error', text: describe(error) })),
    })
  })

  ctx.inject(['connection'], (ctx) => {
    const connection = ctx.get('connection')
    if (connection.fetch) {
      /** @param {Request} request */
      const fetch = async (request) => {
        const query = new URL(request.url).searchParams
        return Response.json(await answer(query.get('session'), query.get('locale')), {
          headers: { 'cache-control': 'no-store' },
        })
      }
      connection.fetch.register({ path: '/api/strict-guard', methods: ['GET'], requestBody: 'buffered', fetch })
    } else {
      /** @param {string} _endpoint @param {Loose} payload */
      const handle = (_endpoint, payload) => answer(payload?.session, payload?.locale)
      connection.rpc.handle('/strict-guard', handle, { authority: 'loopback' })
    }
  })
}
