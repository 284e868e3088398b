// The real `index.js` on the least context that can carry it, so that a figure holds the plugin's cost and not dsh's.
import { join } from 'node:path'
import { folder, staged } from '../__test__/support/scratch.js'

export const ROWS = ['strict-guard', 'policy-strict-gate', 'tool-strict-check', 'rule-guard']
/** The patch entries for a real dsh without the guard. */
export const GUARD_OFF = ROWS.map((id) => ({ id, disabled: true }))

/** `review` answers the reviewer's request. `gate` is that row's config. */
export async function mountPlugin(cwd, disabled = [], { review, gate, home = folder() } = {}) {
  process.env.DSH_HOME = home
  const listeners = {}
  const closers = []
  const services = {
    tools: { get() {}, register: () => () => {} },
    sessions: {
      get: () => ({ header: { version: 4 }, requestHeader: () => ({ config: { provider: 'bench', model: 'bench' } }) }),
    },
    llm: {
      resolveModelInfo() {},
      async *stream(request) {
        yield { type: 'text-delta', text: await review(request) }
      },
    },
    commands: { register() {} },
    approval: {},
    jobs: { events: { subscribe() {} } },
    loader: {
      entries: () => [
        { options: { id: 'policy-strict-gate', config: gate } },
        ...disabled.map((id) => ({ options: { id }, disabled: true })),
      ],
    },
  }
  const ctx = {
    root: {},
    get: (name) => services[name],
    on: (event, listener) => Object.assign(listeners, { [event]: listener }),
    effect: (setUp) => closers.push(setUp()),
    inject() {},
  }
  await (await import(join(staged, 'index.js'))).apply(ctx)

  const events = [
    {
      type: 'user/message',
      data: { source: { kind: 'user' }, content: [{ type: 'text', text: 'Tidy the project files.' }] },
    },
  ]
  const agentOf = (id) => ({ session: { header: { version: 4, id, cwd }, snapshotEvents: () => events } })
  const { signal } = new AbortController()
  const only = agentOf('one')
  listeners['session/event'](only.session, { type: 'step/start', data: {} })
  let calls = 0
  const execOf = ([name, args], agent = only) => ({ callId: `call-${calls++}`, name, arguments: args, agent, signal })
  const before = (exec) => listeners['tools/pre-execute'](exec, () => ({ kind: 'allow' }))
  const after = (exec, result) => listeners['tools/post-execute'](exec, result, () => ({ kind: 'accept' }))
  return {
    home,
    agentOf,
    startTurn: (turn) => listeners['session/event'](only.session, { type: 'turn/start', data: { turn } }),
    close: () => closers.map((close) => close()),
    /** The first hook alone, with the ledger's look before the call. It throws on a refusal. */
    async judge(call) {
      const decision = await before(execOf(call))
      if (decision.kind !== 'allow') throw new Error(decision.reason)
    },
    /** One call through every hook, whose result is `text`. Gives what the model would read of it. */
    async shown(call, text) {
      const exec = execOf(call)
      await before(exec)
      const result = await listeners['tools/execute'](exec, () => ({ value: {}, content: [{ type: 'text', text }] }))
      const decision = await after(exec, result)
      return (decision.content ?? result.content)[0].text
    },
    /** One call through every hook. `value` is the tool's result, or a function that gives it. Gives the notices. */
    async call(call, value = {}, agent = only) {
      const tool = typeof value === 'function' ? value : () => value
      const exec = execOf(call, agent)
      const decision = await before(exec)
      if (decision.kind !== 'allow') {
        // dsh reports a refused call's result too, and the guard holds the call until then.
        await after(exec, { isError: true, error: decision })
        throw new Error(decision.reason)
      }
      const result = await listeners['tools/execute'](exec, async () => ({ isError: false, value: await tool() }))
      const { additionalContexts = [] } = await after(exec, result)
      listeners['tools/result'](exec, result)
      return additionalContexts.map((message) => message.content[0].text)
    },
  }
}
