// The cordis plugin: it registers the listeners and forwards each hook. The addon makes the decisions.
/** @import { Context, Execution, Loose, ToolResult } from './host/dsh.js' */
/** @import { Decision } from './host/native.js' */
import { describe, loadAddon } from './host/binary/load.js'
import { userMessage } from './host/calls.js'
import { Mount } from './host/mount.js'
import { watchRows } from './host/rows.js'
import { serveStatus } from './host/web.js'

export const name = 'strict-guard'
export const inject = ['tools']

/** The one decision made here: a call that the addon cannot judge is refused. @param {unknown} error @returns {Decision} */
function refusal(error) {
  const reason =
    `[strict-guard] Refused, because the guard could not judge this call: ${describe(error)}.\n` +
    'If a simpler call is refused too, stop and tell the user; `dsh-strict-guard doctor` shows what to fix.\n' +
    '守卫无法判断这次调用，因此已拒绝。如果更简单的调用也被拒绝，请停下来告诉用户；`dsh-strict-guard doctor` 会给出修复方法。'
  return { kind: 'deny', reason, info: { name: 'StrictGuardDenial', code: 'STRICT_GUARD_UNAVAILABLE' } }
}

/** Never throws, since dsh would go on without the plugin. @param {Context} ctx */
export async function apply(ctx) {
  const unloaded = new AbortController()
  /** @type {Mount | undefined} */
  let mount
  const ready = loadAddon(unloaded.signal).then(({ addon }) => {
    unloaded.signal.throwIfAborted()
    mount = new Mount(ctx, addon)
    mount.configure()
    return mount
  })
  /** @param {unknown} error */
  const report = (error) => {
    if (!unloaded.signal.aborted) console.error(`[strict-guard] ${describe(error)}`)
  }
  const loaded = ready.catch((error) => report(`Every tool call will be refused: ${describe(error)}`))
  /** @param {Execution} exec */
  const judge = (exec) => ready.then((mount) => mount.before(exec)).catch(refusal)

  try {
    ctx.effect(() => {
      const close = () => {
        process.off('exit', close)
        unloaded.abort()
        mount?.close()
      }
      process.on('exit', close)
      return close
    })
    const first = { prepend: true }

    ctx.on(
      'tools/pre-execute',
      async (/** @type {Execution} */ exec, /** @type {() => Promise<Decision>} */ next) => {
        const ours = await judge(exec)
        if (ours.kind === 'deny') return ours
        const theirs = await next()
        if (ours.kind === 'allow' || theirs.kind === 'deny') return theirs
        return theirs.kind === 'ask' ? { ...theirs, reason: `${ours.reason}\n${theirs.reason ?? ''}` } : ours
      },
      first,
    )

    // A plugin ahead of this one can answer pre-execute without passing it on.
    ctx.on(
      'tools/execute',
      async (/** @type {Execution} */ exec, /** @type {() => unknown} */ next) => {
        const ours = mount?.isOpen(exec) ? undefined : await judge(exec)
        if (!ours || ours.kind === 'allow') return next()
        return {
          isError: true,
          error: { message: ours.reason },
          content: [{ type: 'text', text: `Error: ${ours.reason}` }],
        }
      },
      first,
    )

    ctx.on(
      'tools/post-execute',
      async (/** @type {Execution} */ exec, /** @type {ToolResult} */ result, /** @type {() => Loose} */ next) => {
        const decision = await next()
        const notices = await mount
          ?.after(exec, result, decision)
          .catch((error) => (exec.signal?.aborted ? undefined : report(error)))
        if (!notices?.length) return decision
        const messages = notices.map(({ text, summary }) => userMessage(exec.agent?.session.header, text, summary))
        return { ...decision, additionalContexts: [...(decision.additionalContexts ?? []), ...messages] }
      },
      first,
    )

    // Some results bypass post-execute.
    ctx.on('tools/result', (/** @type {Execution} */ exec, /** @type {ToolResult} */ result) => {
      if (mount?.isOpen(exec)) mount.after(exec, result).catch((error) => exec.signal?.aborted || report(error))
    })
    ctx.on('session/event', (session, event) => void mount?.hear(session, event).catch(report))
    watchRows(ctx, () =>
      queueMicrotask(
        () =>
          void ready
            .then(
              (mount) => mount.configure(),
              () => {},
            )
            .catch(report),
      ),
    )
    serveStatus(ctx, async (session, locale) => (await ready).status(session, locale))
  } catch (error) {
    report(error)
  }
  await loaded
}
