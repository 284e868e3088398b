// The status for people: the `/guard` command, and the read-only route behind the GUI's panel.
/** @import { Context, Loose } from './dsh.js' */
/** @import { Status } from './native.js' */
import { describe } from './binary/load.js'

/** @param {Context} ctx @param {(session: string, locale?: string) => Promise<Status>} status */
export function serveStatus(ctx, status) {
  /** Never rejects. @param {unknown} session @param {unknown} [locale] */
  const answer = (session, locale) =>
    status(String(session), typeof locale === 'string' ? locale : undefined).then(
      (value) => /** @type {const} */ ({ ok: true, value }),
      (error) =>
        /** @type {const} */ ({ ok: false, error: { code: 'internal', message: describe(error), details: {} } }),
    )

  ctx.inject(['commands'], (ctx) => {
    ctx.get('commands').register({
      name: 'guard',
      description: "Show the guard's gates and counters",
      // Without an input, `/guard status` would go to the model.
      input: { hint: 'status' },
      async handler(/** @type {Loose} */ { agent }) {
        const reply = await answer(agent.session.header.id)
        return reply.ok ? { kind: 'success', text: reply.value.text } : { kind: 'error', text: reply.error.message }
      },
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
