// Each way to install, in a fresh dsh home. A built folder is how every other test installs.
// Needs: dsh, lean, packages, nodes, actionlint.

import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { appendFileSync, cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { PassThrough } from 'node:stream'
import { text } from 'node:stream/consumers'
import { test } from 'node:test'
import { binaryName, packageDir, version } from '../../host/binary/names.js'
import { demo } from '../../scripts/demo/run.js'
import { addPlugin } from '../../scripts/harness/dsh.js'
import { conda, host, onPath, pathWith } from '../../scripts/harness/tools.js'
import { runAgent } from '../support/agent.js'
import { write } from '../support/calls.js'
import { folder, sh, staged } from '../support/scratch.js'
import { serve } from '../support/server.js'

const run = (program, args, cwd, env) =>
  execFileSync(program, args, { cwd, env: { ...process.env, ...env }, encoding: 'utf8', stdio: 'pipe' })
const withoutRust = {
  PATH: pathWith(...host('0.2').folders)
    .split(delimiter)
    .filter((folder) => !existsSync(join(folder, 'cargo')))
    .join(delimiter),
}
const cacheOf = (home) => join(home, 'rule-guard/bin', version)

function sourceOnly() {
  const copy = folder()
  cpSync(staged, copy, { recursive: true })
  rmSync(join(copy, binaryName))
  return copy
}

async function installed(spec, env) {
  const home = folder()
  await addPlugin(host('0.2'), spec, { home, env })
  return home
}

const brokenWrite = (home, env) => runAgent('0.2', { home, env, steps: [write('a.py', '(')], timeout: 1_200_000 })

/** `npm install` on each Node gives the command and typed imports. */
function assertUsable(spec, home) {
  for (const major of [20, 22, 24]) {
    const project = folder({
      'package.json': '{"type":"module"}',
      'use.ts': `import { apply, type RuleGuardConfig } from 'dsh-strict-guard'
        export const good: [RuleGuardConfig, (ctx: object) => Promise<void>] = [{ askAfter: 0 }, apply]
        // @ts-expect-error
        export const bad: RuleGuardConfig = { askAfter: true }`,
    })
    const env = { PATH: [conda(`nodejs=${major}`), withoutRust.PATH].join(delimiter), DSH_HOME: home }
    assert.match(run('node', ['--version'], project, env), new RegExp(`^v${major}\\.`))
    run('npm', ['install', '--no-audit', '--no-fund', spec], project, env)
    assert.match(run('node_modules/.bin/dsh-strict-guard', ['explain', 'rm a'], project, env), /writes +a/)
    assert.equal(
      run(
        'node',
        ['-e', "import('dsh-strict-guard').then((plugin) => console.log(Object.keys(plugin).join()))"],
        project,
        env,
      ),
      'apply,inject,name\n',
    )
    run(
      'node',
      [
        join(packageDir, 'node_modules/typescript/bin/tsc'),
        '--noEmit',
        '--strict',
        '--module',
        'nodenext',
        '--lib',
        'es2022',
        'use.ts',
      ],
      project,
      env,
    )
  }
}

test('the packed tarball works with no Rust on PATH', async () => {
  const out = folder()
  const tarball = join(out, run('npm', ['pack', '--silent', '--pack-destination', out], staged).trim())
  assert.match((await brokenWrite(await installed(tarball, withoutRust), withoutRust)).notices(0)[0], /a\.py:1:/)
  assertUsable(tarball, folder())
})

test('a git URL builds from the shipped source once, and is cached', async () => {
  const repository = sourceOnly()
  sh(repository, 'git init -q && git add . && git commit -qm first')
  const spec = `git+file://${repository}`
  const home = await installed(spec)
  // In the checkout's own debug build, so that only the shipped source is compiled, and not each dependency again.
  const shim = folder()
  const cargo = `#!/bin/bash\nexec ${JSON.stringify(onPath('cargo'))} "\${@/#quick/dev}"\n`
  writeFileSync(join(shim, 'cargo'), cargo, { mode: 0o755 })
  const agent = await brokenWrite(home, {
    CARGO_TARGET_DIR: process.env.CARGO_TARGET_DIR ?? join(packageDir, 'target'),
    PATH: pathWith(shim, ...host('0.2').folders),
  })
  assert.match(agent.output, /Building one with cargo[\s\S]*Compiling dsh-strict-guard/)
  assert.match(agent.notices(0)[0], /a\.py:1:/)
  assert.deepEqual(readdirSync(cacheOf(home)), [binaryName])
  assertUsable(spec, home)

  const updated = sourceOnly()
  appendFileSync(join(updated, 'src/lib.rs'), '// A later commit of the same version.\n')
  await addPlugin(host('0.2'), updated, { home })
  assert.match((await brokenWrite(home, withoutRust)).after(0), /is for another commit.*cargo is not on PATH/)
})

test("the release's binary is downloaded once, by two dsh at a time too, and a wrong checksum is refused", async (t) => {
  const binary = readFileSync(join(staged, binaryName))
  const served = { bytes: Buffer.concat([binary, Buffer.from('tampered')]), urls: [] }
  const url = await serve(t, (request, response) => served.urls.push(request.url) && response.end(served.bytes))
  const source = sourceOnly()
  run(process.execPath, [join(packageDir, 'scripts/release/describe.js'), `${url}/v1`, staged], source)
  const home = await installed(source, withoutRust)

  const refused = await brokenWrite(home, withoutRust)
  assert.match(refused.after(0), /SHA-256 checksum is \w+, not \w+.*cargo is not on PATH/)
  assert.deepEqual([refused.file('a.py'), existsSync(join(cacheOf(home), binaryName))], [undefined, false])

  served.bytes = binary
  for (const agent of await Promise.all([brokenWrite(home, withoutRust), brokenWrite(home, withoutRust)]))
    assert.match(agent.notices(0)[0], /a\.py:1:/)
  assert.deepEqual(readdirSync(cacheOf(home)), [binaryName])
  assert.equal(served.urls[0], `/v1/${binaryName}`)
  const downloads = served.urls.length
  assert.match((await brokenWrite(home, withoutRust)).notices(0)[0], /a\.py:1:/)
  assert.equal(served.urls.length, downloads)
})

test('the workflows pass actionlint', () => {
  assert.equal(
    run(
      'actionlint',
      readdirSync('.github/workflows').map((name) => `.github/workflows/${name}`),
      packageDir,
    ),
    '',
  )
})

test('the demo says that it is scripted, and each scene shows what its title says', async () => {
  const out = new PassThrough()
  const printed = text(out)
  assert.equal(await demo(staged, '', out), 0)
  out.end()
  for (const expected of [
    /SCRIPTED/,
    /-def header.*outside the user's goal/s,
    /did not name: notes\.md.*strict_undo.*cat notes\.md\s+# Notes\s+An hour of your work/s,
    /For fee\(10\), the code returns 300 and the model gives 301/,
    /deny: write/,
    /All done\..*Before you finish.*report\.py:\d+:\d+.*rounded now\./s,
    /Turn 1: 1 file changed · .*stopped/,
    /\/guard rewind\s+guard +Took back 1 file.*restored report\.py.*\/guard redo/s,
  ])
    assert.match(await printed, expected)
})
