import { once } from 'node:events'
import { createServer } from 'node:http'

/** Serves `handler` on loopback until the test `t` ends, and gives its address. */
export async function serve(t, handler) {
  const server = createServer(handler)
  await once(server.listen(0, '127.0.0.1'), 'listening')
  t.after(() => server.close())
  return `http://127.0.0.1:${server.address().port}`
}
