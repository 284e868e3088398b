// Runs an agent in a real dsh that has the plugin, against a scripted model.
import assert from 'node:assert/strict'
import { join } from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { drivenBy, startDsh, writeFiles } from '../../scripts/harness/dsh.js'
import { scriptedModel } from '../../scripts/harness/model.js'
import { fillHome } from '../../scripts/harness/stage.js'
import { host, SIMULATED } from '../../scripts/harness/tools.js'
import { forThisDsh } from './platform.js'
import { auditLog, folder, readIfThere, testDir } from './scratch.js'

export const TASK = 'Tidy the project files.'

/** A new home in which that dsh has added the plugin. */
export async function freshHome(line) {
  const home = folder()
  await fillHome(testDir, line, home)
  return home
}

/**
 * - `steps` is the script for TASK; `scripts` has those of other phrases.
 * - `gate`, `lean` and `guard` are the configs of the three rows; `patch` has more patch entries, or gives
 *   them for the model's address.
 * - `scenario` runs inside dsh in place of the one task, so it can use no outer variable. What it returns is `result`.
 */
export async function runAgent(line, options) {
  const { steps = [], scripts, review, files, gate, lean, guard, patch = [], scenario, env, task = TASK } = options
  const { home = await freshHome(line), cwd = folder(files) } = options
  const configs = Object.entries({ 'policy-strict-gate': gate, 'tool-strict-check': lean, 'rule-guard': guard })
  const played = Object.entries({ [task]: steps, ...scripts }).map(([phrase, steps]) => [phrase, steps.map(forThisDsh)])
  const model = await scriptedModel(Object.fromEntries(played), review, options.reviewTurn, options.other)
  const entries = configs.filter(([, config]) => config).map(([id, config]) => ({ id, config }))
  entries.push(...(typeof patch === 'function' ? patch(model.env.DEEPSEEK_BASE_URL) : patch))
  if (scenario) {
    const source = `export default async (driver) => console.log('RESULT', JSON.stringify((await (${scenario})(driver)) ?? null))`
    entries.push(...drivenBy(join(folder({ 'scenario.mjs': source }), 'scenario.mjs')))
  }
  writeFiles(home, { 'profiles/headless/cordis.patch.yml': JSON.stringify(entries) })

  const all = { ...model.env, DSH_PERMISSION_MODE: 'danger-full-access', ...env }
  const { code, output } = await startDsh(host(line), ['--profile', 'headless', task], {
    home,
    cwd,
    env: all,
    timeout: options.timeout ?? 240_000,
  }).ended
  model.close()
  if (model.errors.length) throw model.errors[0]
  assert.equal(code, 0, output)
  assert.doesNotMatch(output, /unhandled|panicked/i)

  const added = (n, phrase) => {
    const [asked, answered] = model.steps[phrase].slice(n, n + 2)
    assert.ok(answered, `step ${n} was never answered:\n${output}`)
    return answered.parts.slice(asked.parts.length).filter((part) => part.role !== 'assistant')
  }
  return {
    home,
    cwd,
    output,
    result: scenario && JSON.parse(/^RESULT (.*)$/m.exec(output)[1]),
    reviews: model.reviews,
    turnReviews: model.turnReviews,
    requests: model.steps[task],
    bodies: model.bodies,
    /** All that the model was shown in answer to step n. */
    after: (n, phrase = task) =>
      added(n, phrase)
        .map((part) => part.text)
        .join('\n'),
    /** The part of that which is this plugin's notices. */
    notices: (n, phrase = task) =>
      added(n, phrase)
        .filter((part) => part.role === 'user' && part.text.startsWith('[strict-guard]'))
        .map((part) => part.text),
    file: (name) => readIfThere(cwd, name),
    log: () => auditLog(home),
  }
}

const onHosts = (lines) => (name, body, options) => {
  for (const line of lines)
    test(`dsh ${line}: ${name}`, options, (t) => body((options) => runAgent(line, options), line, t))
}

// These declare a test in the real dsh, in the simulated later one, or in each. `body` gets `runAgent` for that host,
// the host's line and the test. `options` are those of `test`.
export const inDsh = onHosts(['0.2'])
export const inLaterDsh = onHosts([SIMULATED])
export const inDshAndLater = onHosts(['0.2', SIMULATED])

/** A scenario that says TASK and then types these commands. Its result is their answers. */
export const taskAndThen = (...commands) => `async ({ open }) => {
  const [session, answers] = [await open(), []]
  await session.say(${JSON.stringify(TASK)})
  for (const line of ${JSON.stringify(commands)}) answers.push(await session.command(line))
  return answers
}`

/** The patch entry for another plugin, whose `apply` can use no outer variable. */
export function otherPlugin(apply) {
  const file = join(folder({ 'other.mjs': `export const apply = ${apply}` }), 'other.mjs')
  return { insert: [{ id: 'other', name: pathToFileURL(file).href }] }
}

/** The tool and arguments that a review request is about. */
export const actionOf = (review) => review.text.slice(review.text.lastIndexOf('<guard-action>'))

/** What a review request has inside each of its `<guard-TAG>` fences. */
export const fenced = ({ text }, tag) =>
  [...text.matchAll(new RegExp(`<guard-${tag}>\n(.*?)\n</guard-${tag}>`, 'gs'))].map(([, inside]) => inside)
