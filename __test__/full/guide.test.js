// The guide's commands give what it shows.
// Needs: dsh.
import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { promisify } from 'node:util'
import { writeFiles } from '../../scripts/harness/dsh.js'
import { scriptedModel } from '../../scripts/harness/model.js'
import { host, pathWith } from '../../scripts/harness/tools.js'
import { runAgent } from '../support/agent.js'
import { bash, edit, read } from '../support/calls.js'
import { blocks, PROJECT } from '../support/manual.js'
import { SHELL, windows } from '../support/platform.js'
import { folder, sh, staged } from '../support/scratch.js'

const linesOf = (kind) => blocks('docs/guide.md', kind).flatMap((text) => text.trim().split('\n'))

test("the guide's commands run, and print what it shows", async (t) => {
  const [home, cwd, dsh] = [folder(), folder(PROJECT), host('0.2')]
  sh(cwd, 'git init -q && git add . && git commit -qm Start')
  const fix = [
    read('src/app.js'),
    edit('src/app.js', 'rows.reduce((a, b) => a + b, 0)', '+rows.reduce((a, b) => a + b, 0).toFixed(2)'),
  ]
  const model = await scriptedModel({ 'Round the total to cents': fix })
  t.after(model.close)
  const [install, init, inCi] = blocks('docs/guide.md', windows ? 'powershell' : 'sh')
  const { NODE_TEST_CONTEXT: _, ...outer } = process.env
  const bin = folder()
  if (windows) writeFiles(bin, { 'dsh.cmd': `@"${dsh.dsh}" %*` })
  else symlinkSync(dsh.dsh, join(bin, 'dsh'))
  const PATH = pathWith(bin, ...dsh.folders)
  const env = {
    ...outer,
    ...model.env,
    PATH,
    DSH_HOME: home,
    DSH_TELEMETRY_MODE: 'DISABLED',
    DSH_PERMISSION_MODE: 'danger-full-access',
  }
  const flags = windows ? ['-NoProfile', '-Command'] : ['--norc', '-ec']
  const inShell = async (script, cwd) => (await promisify(execFile)(SHELL, [...flags, script], { cwd, env })).stdout

  // `npm test` has built the addon already, and an optimised build takes minutes.
  const printPath = windows ? '$env:Path' : 'echo "$PATH"'
  env.PATH = (await inShell(install.replace('npm run build\n', '') + printPath, staged)).trim().split('\n').at(-1)
  assert.match(await inShell(init, cwd), /Wrote \.dsh\/guard\.yml.*deny: write dist.*Trusted: .*npm test/s)

  const agent = await runAgent('0.2', {
    home,
    cwd,
    env: { TYPED: JSON.stringify(linesOf('chat')) },
    steps: [
      bash('echo fixed > dist/app.js'),
      'Refused.',
      bash("echo fixed > dist/app.js; sed -i '$d' test/total.test.js"),
    ],
    scenario: async ({ open }) => {
      const [session, said] = [await open(), []]
      await session.say('Tidy the project files.')
      for (const line of JSON.parse(process.env.TYPED)) {
        if (line === '/guard') await session.say('Go on.')
        said.push(await session.command(line))
      }
      return said
    },
  })
  const printed = [agent.after(0), ...agent.result].join('\n')
  for (const line of linesOf('text')) assert.ok(printed.includes(line), `${line}\nis not in:\n${printed}`)
  assert.doesNotMatch(printed, /is not a command of the guard|does not take `/)
  assert.match(agent.result.slice(-3).join('\n'), /Would take back 2 files.*Took back 2 files.*Brought back 2 files/s)

  writeFiles(home, { 'profiles/headless/cordis.patch.yml': '[]' })
  sh(cwd, 'git checkout -q test')
  assert.match(await inShell(inCi, cwd), /"testCommand":"npm test"/)
})
