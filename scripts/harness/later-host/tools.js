// Small stand-ins for the tools that later releases of dsh add, with their arguments and the shape of their results.
/** @import { Loose } from '../../../host/dsh.js' */
import { execFileSync } from 'node:child_process'
import { readFileSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'

/** By session, the workspace that it has moved to. @type {Map<string, string>} */
export const roots = new Map()

/** Adds files and updates them by one hunk each. After an operation fails, the rest are skipped.
 * @param {string} patch @param {string} cwd */
function applyPatch(patch, cwd) {
  let hasFailed = false
  const sections = [...patch.matchAll(/^\*\*\* (Add|Update) File: (.*)\n((?:[^*].*\n)*)/gm)]
  const operations = sections.map(([, verb, path, body], index) => {
    const operation = { index, kind: verb.toLowerCase(), path, patchLine: index + 2 }
    if (hasFailed) return { ...operation, status: 'skipped' }
    /** @param {string} mark */
    const side = (mark) =>
      body
        .split('\n')
        .flatMap((line) => (line.startsWith(mark) ? `${line.slice(1)}\n` : []))
        .join('')
    const before = verb === 'Add' ? null : readFileSync(resolve(cwd, path), 'utf8')
    hasFailed = before !== null && !before.includes(side('-'))
    if (hasFailed) return { ...operation, status: 'failed', code: 'FS_EDIT_NOT_FOUND', message: 'no such lines' }
    const after = before?.replace(side('-'), () => side('+')) ?? side('+')
    writeFileSync(resolve(cwd, path), after)
    return { ...operation, status: 'completed', changes: [{ path, before, after }] }
  })
  return { phase: 'commit', cancelled: false, operations, affectedPaths: operations.map(({ path }) => path) }
}

/** @param {Loose} ctx */
export function addLaterTools(ctx) {
  const directory = () => ctx.get('workingDirectory')
  /** @param {Loose} agent @param {string} path */
  const move = async (agent, path) => {
    roots.set(agent.session.header.id, path)
    return { path: await directory().set(agent, path) }
  }
  /** @type {Record<string, (args: Loose, exec: Loose) => Promise<object>>} */
  const tools = {
    apply_patch: async ({ input }, { agent }) => applyPatch(input, await directory().ensure(agent)),
    enter_worktree({ name }, { agent }) {
      const { cwd } = agent.session.header
      /** @param {string[]} args */
      const git = (...args) => execFileSync('git', args, { cwd, encoding: 'utf8' }).trim()
      const path = join(git('rev-parse', '--show-toplevel'), '.agents/worktrees', name)
      git('worktree', 'add', '--quiet', '-b', name, path)
      return move(agent, path)
    },
    exit_worktree: (_, { agent }) => move(agent, agent.session.header.cwd),
  }
  /** @param {unknown} _ @param {object} value */
  const render = (_, value) => [{ type: 'text', text: JSON.stringify(value) }]
  for (const [name, execute] of Object.entries(tools)) {
    const output = { schema: { type: 'object' }, render }
    ctx.get('tools').register({ name, description: name, parameters: { type: 'object' }, output, execute })
  }
}
