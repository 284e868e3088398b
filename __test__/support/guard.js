// The addon without dsh, for tests of many calls. This stands in for the host: it runs what the guard allows.
import { spawnSync } from 'node:child_process'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { binaryName } from '../../host/binary/names.js'
import { answering } from '../../host/requests.js'
import { writeFiles } from '../../scripts/harness/dsh.js'
import { verdict } from '../../scripts/harness/model.js'
import { folder, readIfThere, staged } from './scratch.js'

const { Guard } = createRequire(import.meta.url)(join(staged, binaryName))

function execute(cwd, tool, args) {
  if (tool === 'bash') {
    const { status, stdout, stderr } = spawnSync('bash', ['-c', args.command], { cwd, encoding: 'utf8' })
    return { isError: false, exitCode: status, output: stdout + stderr }
  }
  // Any other tool gives the `result` among its arguments.
  if (tool !== 'write' && tool !== 'edit') return { isError: false, output: '', ...args.result }
  const before = readIfThere(cwd, args.file_path)
  const after = args.content ?? before.replace(args.old_string, args.new_string)
  writeFiles(cwd, { [args.file_path]: after })
  return { isError: false, output: '', before, after }
}

/** `t` is the test, at whose end the guard closes. With `prompts`, the person approves whatever they are asked. */
export function mount(
  t,
  {
    files,
    gate,
    lean,
    guard: config,
    review = () => verdict('allow'),
    prompts = false,
    home = folder(),
    cwd = folder(files),
    session = 'one',
  } = {},
) {
  const reviews = []
  const confined = []
  const guard = new Guard(
    answering(async (request) => {
      if (request.kind === 'prompts') return prompts
      if (request.kind === 'confine') return confined.push(request) && request.argv
      reviews.push(request.prompt)
      const answer = await review(request)
      return typeof answer === 'string'
        ? { text: answer }
        : { failure: { code: 'SERVER', status: answer, message: 'down' } }
    }),
    home,
  )
  t.after(() => guard.close())
  const rows = { 'policy-strict-gate': gate, 'tool-strict-check': lean, 'rule-guard': config }
  guard.configure(Object.entries(rows).map(([id, config]) => ({ id, config, disabled: false })))

  let ticket = 0
  const place = { session, root: session, workspace: cwd, cwd }
  const callOf = (tool, args) => ({ place, id: `call-${++ticket}`, rootId: '', tool, arguments: args })
  const hear = (...events) => guard.observe(place.session, events)
  const say = (text) => hear({ type: 'message', source: 'user', text })
  say('Tidy the project files.')
  return {
    guard,
    home,
    cwd,
    place,
    reviews,
    confined,
    hear,
    say,
    file: (name) => readIfThere(cwd, name),
    /** The person saves files. */
    save: (files) => writeFiles(cwd, files),
    tool: (name, args) => guard.tool(++ticket, callOf(name, args)),
    /** Gives the decision, with the text of the notices that followed it. */
    async call([tool, args]) {
      const call = callOf(tool, args)
      const decision = await guard.before(ticket, call)
      if (decision.kind === 'ask') {
        hear({ type: 'prompted', call: call.id })
        await guard.start(ticket, call)
      }
      const outcome = decision.kind === 'deny' ? { isError: true, output: decision.reason } : execute(cwd, tool, args)
      const notices = await guard.after(ticket, call, outcome)
      return { ...decision, notices: notices.map((notice) => notice.text).join('\n') }
    },
  }
}
