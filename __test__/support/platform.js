// What differs for a test between Linux, macOS and Windows.
import { windows } from '../../scripts/harness/tools.js'

export { windows }

/** dsh's shell tool. */
export const SHELL = windows ? 'pwsh' : 'bash'

/** A call of dsh's shell tool. `pwsh` is the line for PowerShell, where that would not read `line` as bash does. */
export function shell(line, { pwsh = line, ...more } = {}) {
  return [SHELL, { command: windows ? pwsh : line, description: 'Run a command', ...more }]
}

/** A step of a script, as this system's dsh can play it. On Windows it has no tool `bash`, so there its PowerShell
 * hands the line to the bash of Git for Windows. */
export function forThisDsh(step) {
  if (!windows) return step
  if (typeof step === 'function') return async (request) => forThisDsh(await step(request))
  if (!Array.isArray(step)) return step
  if (Array.isArray(step[0])) return step.map(forThisDsh)
  const [tool, args] = step
  return tool === 'bash' ? [SHELL, { ...args, command: `bash -c '${args.command.replaceAll("'", "''")}'` }] : step
}

/** A step that reads the output of the newest background job that the model has been told of. */
export const readJob =
  ({ wait = true } = {}) =>
  ({ text }) => ['job_output', { job_id: text.match(new RegExp(`\\b${SHELL}-[\\da-f]+\\b`, 'g')).at(-1), wait }]

/** A path with forward slashes, which bash and PowerShell both take, and which the guard prints. */
export const slashed = (path) => (windows ? path.replaceAll('\\', '/') : path)

/** The variables that make `folder` the person's home. */
export const asHome = (folder) => ({ HOME: folder, USERPROFILE: folder })

/** The options of a test that is about something which only some systems have. */
export const onlyOn = (platforms, reason) => ({ skip: !platforms.includes(process.platform) && reason })
