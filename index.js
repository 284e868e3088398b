// The cordis plugin: it registers the listeners and forwards each hook. The addon makes the decisions.
/** @import { Context, Execution, Loose, Session, ToolResult } from './host/dsh.js' */
/** @import { Decision } from './host/native.js' */
import { describe, loadAddon } from './host/binary/load.js'
import { failure, strictest, userMessage } from './host/calls.js'
import { Features } from './host/features.js'
import { Mount } from './host/mount.js'
import { isOnOutdatedDsh, UPGRADE_DSH } from './host/outdated.js'
import { watchRows } from './host/rows.js'
import { servePerson } from './host/web.js'

export const name = 'strict-guard'
export const inject = ['tools']

/** Refuses a call that the guard cannot judge. @param {string} reason @returns {Decision} */
function unavailable(reason) {
  return { kind: 'deny', reason, info: { name: 'StrictGuardDenial', code: 'STRICT_GUARD_UNAVAILABLE' } }
}

/** @param {unknown} error */
const couldNotJudge = (error) =>
  `[strict-guard] Refused, because the guard could not judge this call: ${describe(error)}.\n` +
  'If a simpler call is refused too, stop and tell the user; `dsh-strict-guard doctor` shows what to fix.\n' +
  '守卫无法判断这次调用，因此已拒绝。如果更简单的调用也被拒绝，请停下来告诉用户；`dsh-strict-guard doctor` 会给出修复方法。'

/** A result that could not be searched for secrets does not reach the model. @param {unknown} error */
function withheld(error) {
  const text = `[strict-guard] The call has run, but its result could not be checked for secrets: ${describe(error)}.`
  return { kind: 'block', feedback: [{ type: 'text', text }] }
}

/** Tells the engine when work that no tool hook shows starts and ends. No listener here throws, since that would fail
 * the turn.
 * @param {Features} features @param {(session?: Session) => Mount | undefined} mountFor
 * @param {(error: unknown) => void} report */
function watchWork(features, mountFor, report) {
  features.listen('turn-stopping', 'agent/turn-stopping', ({ agent, signal }) =>
    mountFor(agent?.session)
      ?.turnStopping(agent, signal)
      .catch((error) => void (signal?.aborted || report(error))),
  )
  // A tool can ask from inside its own body, and the person may edit files before they answer.
  features.listen(
    'approval',
    'approval/request',
    async ({ agent, callId }, next) => {
      const outcome = await next()
      if (outcome === 'allowed-once' && callId) await mountFor(agent?.session)?.resume(agent, callId).catch(report)
      return outcome
    },
    { prepend: true },
  )
  features.use('jobs', 'jobs', (jobs, ctx) => {
    /** @param {Loose} event */
    const hear = (event) => {
      if (event.type === 'settled') mountFor()?.jobEnded(String(event.job.id)).catch(report)
    }
    ctx.effect(() => jobs.events.subscribe({ owners: 'all' }, hear))
  })
}

/** Never throws, since dsh would go on without the plugin. @param {Context} ctx */
export async function apply(ctx) {
  const unloaded = new AbortController()
  const features = new Features(ctx)
  /** @type {Mount | undefined} */
  let mount
  const ready = loadAddon(unloaded.signal).then(({ addon }) => {
    unloaded.signal.throwIfAborted()
    mount = new Mount(ctx, addon, features)
    mount.configure()
    return mount
  })
  /** @param {unknown} error */
  const report = (error) => {
    if (!unloaded.signal.aborted) console.error(`[strict-guard] ${describe(error)}`)
  }
  const loaded = ready.catch((error) => report(`Every tool call will be refused: ${describe(error)}`))
  /** The engine, if it has loaded and can follow this session. @param {Session | undefined} session */
  const mountFor = (session) => (isOnOutdatedDsh(session) ? undefined : mount)
  /** @param {'before' | 'start'} hook @param {Execution} exec @returns {Promise<Decision>} */
  const judge = async (hook, exec) => {
    try {
      if (isOnOutdatedDsh(exec.agent?.session)) return unavailable(UPGRADE_DSH)
      return await (await ready)[hook](exec)
    } catch (error) {
      // A call that the person has stopped needs no refusal: dsh ends it as cancelled.
      return exec.signal?.aborted ? { kind: 'cancel' } : unavailable(couldNotJudge(error))
    }
  }

  try {
    ctx.effect(() => {
      const close = () => {
        unloaded.abort()
        mount?.close()
      }
      process.on('exit', close)
      return () => {
        process.off('exit', close)
        unloaded.abort()
        mount?.unload()
      }
    })
    const first = { prepend: true }

    features.listen(
      'before-call',
      'tools/pre-execute',
      async (/** @type {Execution} */ exec, /** @type {() => Promise<Decision>} */ next) => {
        const ours = await judge('before', exec)
        return ours.kind === 'deny' || ours.kind === 'cancel' ? ours : strictest(ours, await next())
      },
      first,
    )

    // A plugin ahead of this one can answer pre-execute without passing it on, or overrule its answer.
    features.listen(
      'call-start',
      'tools/execute',
      async (/** @type {Execution} */ exec, /** @type {() => unknown} */ next) => {
        const ours = mount?.isSettled(exec) ? undefined : await judge('start', exec)
        return !ours || ours.kind === 'allow' ? next() : failure(ours)
      },
      first,
    )

    features.listen(
      'after-call',
      'tools/post-execute',
      async (/** @type {Execution} */ exec, /** @type {ToolResult} */ result, /** @type {() => Loose} */ next) => {
        if (!result.isError) features.expect('before-call', 'call-start')
        const theirs = await next()
        const mounted = mountFor(exec.agent?.session)
        const decision = (await mounted?.mask(exec, result, theirs).catch(withheld)) ?? theirs
        const notices = await mounted
          ?.after(exec, result, decision)
          .catch((error) => (exec.signal?.aborted ? undefined : report(error)))
        if (!notices?.length) return decision
        const messages = notices.map(({ text, summary }) => userMessage(text, summary))
        return { ...decision, additionalContexts: [...(decision.additionalContexts ?? []), ...messages] }
      },
      first,
    )

    // Some results bypass post-execute.
    features.listen(
      'call-result',
      'tools/result',
      (/** @type {Execution} */ exec, /** @type {ToolResult} */ result) => {
        if (!result.isError) features.expect('after-call')
        if (mount?.isOpen(exec)) mount.after(exec, result).catch((error) => exec.signal?.aborted || report(error))
      },
    )
    features.listen(
      'session-events',
      'session/event',
      (session, event) => void mountFor(session)?.hear(session, event).catch(report),
    )
    watchWork(features, mountFor, report)
    servePerson(ctx, features, ready)
    const reconfigure = () => queueMicrotask(() => void loaded.then(() => mount?.configure()).catch(report))
    features.changed = reconfigure
    features.probe().catch(report)
    watchRows(ctx, reconfigure)
  } catch (error) {
    report(error)
  }
  await loaded
}
