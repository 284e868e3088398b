// The demo's scenario. It runs inside dsh: it gives the task, prints what happens, and then reports and rewinds the turn.
/** @import { Driver } from '../harness/driver.js' */
/** @import { Loose } from '../../host/dsh.js' */
import { textOf } from '../../host/calls.js'

/** @param {string} who @param {string} text */
function print(who, text) {
  console.log(`${who.padEnd(7)}${text.trim().replaceAll('\n', `\n${' '.repeat(7)}`)}`)
}

/** @param {Loose} value */
function outcome(value) {
  if (value?.exitCode) return `exit ${value.exitCode}: ${value.stderr.text}`
  return value?.summary || value?.stdout?.text || 'ok'
}

/** @param {Driver} driver */
export default async function transcript({ ctx, open }) {
  /** @type {string | undefined} */
  let failure
  ctx.on('tools/result', (exec, result) => {
    const { file_path, command } = exec.arguments ?? {}
    print('\nagent  ', `${exec.name} ${file_path ?? command ?? ''}`)
    if (result.isError) print('error', result.error.message)
    else print('', outcome(result.value))
    for (const notice of result.additionalContexts ?? []) print('notice', textOf(notice.content))
  })
  ctx.on('session/event', (_, { type, data }) => {
    if (type === 'assistant/message' && textOf(data.message.content)) print('\nagent  ', textOf(data.message.content))
    if (type === 'user/message' && /Before you finish/.test(textOf(data.content))) print('notice', textOf(data.content))
    if (type === 'turn/end') failure = data.reason.error?.message
  })
  const session = await open()
  const task = process.env.DEMO_TASK ?? ''
  print('\nyou    ', task)
  await session.say(task)
  if (failure) throw new Error(failure)
  // The report of the turn is the part of `/guard` from its heading to the rules.
  const report = /^Turn \d.*(\n- .*)*/m.exec(await session.command('/guard'))
  console.log('\n── The report of the turn ──')
  print('\nguard  ', report?.[0] ?? 'The turn changed nothing.')
  console.log('\n── You take the whole turn back, and then change your mind ──')
  for (const command of ['/guard rewind', '/guard redo']) {
    print('\nyou    ', command)
    print('guard', await session.command(command))
  }
}
