// A dsh plugin that plays the person: it opens sessions and speaks in them as a scenario says, and then ends dsh.
/** @import { Context, Loose } from '../../host/dsh.js' */
import { setTimeout as sleep } from 'node:timers/promises'

export const inject = ['agentDefaultModel', 'agents', 'sessions']

/** What a scenario is given. @param {Context} ctx */
function driver(ctx) {
  const { provider, model } = ctx.get('agentDefaultModel').currentSelection()
  const agentOptions = { provider, model }
  /** @param {{ agent: Loose }} opened */
  const seat = ({ agent }) => ({
    agent,
    /** Sends the person's message, and waits for the turn and its subagents to end. @param {string} text */
    async say(text) {
      await agent.whenIdle()
      agent.followup({
        id: crypto.randomUUID(),
        role: 'user',
        content: [{ type: 'text', text }],
        source: { kind: 'user' },
      })
      do await agent.whenIdle()
      while (await ctx.get('subagents')?.waitForChildren?.(agent))
      await agent.whenIdle()
      await ctx.get('sessions').flush(agent.session)
    },
    /** Types a slash command, and gives its text. @param {string} line @returns {Promise<string>} */
    async command(line) {
      return (await ctx.get('commands').execute(agent, line, [], new AbortController().signal)).result.text
    },
  })
  return {
    ctx,
    /** Waits for something that no event tells of. @param {() => unknown} holds */
    async until(holds) {
      while (!(await holds())) await sleep(50)
    },
    /** Switches a row on or off. @param {string} id @param {boolean} on */
    async enable(id, on) {
      const loader = ctx.get('loader')
      await [...loader.entries()].find(({ options }) => options.id === id).update({ disabled: !on })
      await loader.await()
    },
    open: async (sessionId = `session-${crypto.randomUUID()}`, cwd = process.cwd()) =>
      seat(await ctx.get('agents').create({ sessionId, meta: { cwd }, agentOptions })),
    /** @param {string} resumeSessionId */
    resume: async (resumeSessionId) => seat(await ctx.get('agents').resume({ resumeSessionId, agentOptions })),
  }
}

/** @typedef {ReturnType<typeof driver>} Driver */

/** @param {Context} ctx @param {{ scenario: string }} config */
export function apply(ctx, config) {
  const exit = ctx.get('appExit')
  const play = async () => {
    await ctx.get('loader').await()
    await (await import(config.scenario)).default(driver(ctx))
  }
  play().then(
    () => exit(0),
    (error) => {
      console.error(error)
      exit(1)
    },
  )
}
