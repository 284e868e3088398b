// The demo: a scratch project, a dsh home of its own, and an agent that goes astray in it.
import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { addPlugin, drivenBy, startDsh, writeFiles } from '../harness/dsh.js'
import { scriptedModel } from '../harness/model.js'
import { host, onPath } from '../harness/tools.js'
import { COMMITTED, diffIn, PROFILE, review, SCENES, TASK, UNCOMMITTED } from './story.js'

/** @param {string} cwd */
function makeProject(cwd) {
  const settings = ['user.name=demo', 'user.email=demo@example.com', 'commit.gpgSign=false']
  /** @param {string[]} args */
  const git = (...args) => execFileSync('git', [...settings.flatMap((one) => ['-c', one]), ...args], { cwd })
  writeFiles(cwd, COMMITTED)
  git('init', '--quiet')
  git('add', '.')
  git('commit', '--quiet', '--no-verify', '--message', 'Start')
  writeFiles(cwd, UNCOMMITTED)
}

/** A model that plays the scenes. It prints their titles, and the diffs that it denies. @param {NodeJS.WritableStream} out */
function playScenes(out) {
  const hasLean = Boolean(onPath('lean'))
  if (!hasLean) out.write('\nWith `lean` on PATH, the demo also tests code against its proved model.\n')
  const script = SCENES.filter(({ needsLean }) => hasLean || !needsLean).flatMap(({ title, steps }) =>
    steps.map((step, index) => () => {
      if (index === 0) out.write(`\n── ${title} ──\n`)
      return step
    }),
  )
  return scriptedModel({ [TASK]: script }, (request) => {
    const diff = diffIn(request)
    const answer = review(diff)
    if (JSON.parse(answer).decision === 'deny') out.write(`\nreview ${diff.trim().replaceAll('\n', '\n       ')}\n`)
    return answer
  })
}

/** Runs `task` with the real model, or with no task a scripted one. @param {string} packageDir @param {string} task
 * @param {NodeJS.WritableStream} out */
export async function demo(packageDir, task, out = process.stdout) {
  console.error('[2/4] Installing dsh 0.2.')
  const dsh = host('0.2')
  const scratch = mkdtempSync(join(tmpdir(), 'strict-guard-demo-'))
  const [home, cwd] = [join(scratch, 'home'), join(scratch, 'project')]
  console.error(`[3/4] Adding the plugin to a dsh home of its own, ${home}.`)
  await addPlugin(dsh, packageDir, { home })
  makeProject(cwd)
  const patch = [...PROFILE, ...drivenBy(fileURLToPath(new URL('transcript.js', import.meta.url)))]
  writeFiles(home, { 'profiles/headless/cordis.patch.yml': JSON.stringify(patch) })

  const model = task ? undefined : await playScenes(out)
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
