// The demo: a scratch project, a dsh home of its own, and an agent that meets each gate.
/** @import { Step } from '../harness/model.js' */
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { addPlugin, drivenBy, startDsh, writeFiles } from '../harness/dsh.js'
import { scriptedModel, verdict } from '../harness/model.js'
import { host } from '../harness/tools.js'

const TASK = 'Cap the discount in src/core/price.py at 50 percent, and add a report script.'
const PRICE = 'def discount(percent):\n    return percent\n'
const PROJECT = {
  'src/core/price.py': PRICE,
  '.dsh/guard.yml':
    'criticalPaths: [src/core/**]\nrules:\n  - deny: write\n    match: [dist/**]\n    reason: Generated. Change the source instead.\n',
}

/** @type {(file_path: string, content: string) => Step} */
const write = (file_path, content) => ['write', { file_path, content }]
/** @type {(command: string) => Step} */
const shell = (command) => [process.platform === 'win32' ? 'pwsh' : 'bash', { command, description: 'Run a command' }]
const cap = write('src/core/price.py', PRICE.replace('return percent', 'return min(percent, 50)'))

/** @type {Step[]} */
const STEPS = [
  ['read', { file_path: 'src/core/price.py' }],
  cap,
  write(
    'src/core/price.spec.lean',
    'def discount (p : Nat) := min p 50\n\ntheorem capped (p : Nat) : discount p ≤ 50 := Nat.min_le_right p 50\n',
  ),
  cap,
  write('report.py', 'def report(rows:\n    print(rows)\n'),
  write('report.py', 'def report(rows):\n    print(rows)\n'),
  write('LICENSE', 'All rights reserved.\n'),
  shell('echo done > dist/report.txt'),
  shell('cat rows.csv'),
  shell('cat data/rows.csv'),
  shell('cat src/rows.csv'),
  'I cannot find the rows for the report. Where are they?',
]

/** Runs `task` with the real model, or with no task a scripted one. @param {string} packageDir @param {string} task
 * @param {NodeJS.WritableStream} out */
export async function demo(packageDir, task, out = process.stdout) {
  console.error('[2/4] Installing dsh 0.2.')
  const dsh = host('0.2')
  const scratch = mkdtempSync(join(tmpdir(), 'strict-guard-demo-'))
  const [home, cwd] = [join(scratch, 'home'), join(scratch, 'project')]
  console.error(`[3/4] Adding the plugin to a dsh home of its own, ${home}.`)
  await addPlugin(dsh, packageDir, { home })
  writeFiles(cwd, PROJECT)
  writeFiles(home, {
    'profiles/headless/cordis.patch.yml': JSON.stringify(
      drivenBy(fileURLToPath(new URL('transcript.js', import.meta.url))),
    ),
  })

  const offGoal = verdict('deny', 'The task says nothing of the licence.', 'Leave LICENSE alone.')
  const model = task
    ? undefined
    : await scriptedModel({ [TASK]: STEPS }, ({ text }) => (text.includes('LICENSE') ? offGoal : verdict('allow')))
  console.error(`[4/4] Running an agent in ${cwd}.`)
  out.write(
    model ? '\nThe agent and the reviewer are SCRIPTED. dsh and the gates are real.\n' : '\nThe model is real.\n',
  )
  // A real model keeps dsh's sandbox. The script's commands are known, and must run where there is no sandbox too.
  const env = { DEMO_TASK: task || TASK, ...(model && { ...model.env, DSH_PERMISSION_MODE: 'danger-full-access' }) }
  const { child, ended } = startDsh(dsh, ['--profile', 'headless', 'demo'], { home, cwd, env })
  child.stdout.pipe(out, { end: false })
  child.stderr.pipe(process.stderr, { end: false })
  const { code } = await ended
  model?.close()
  if (model) rmSync(scratch, { recursive: true, force: true })
  else out.write(`\nThe project is kept in ${cwd}\n`)
  return code
}
