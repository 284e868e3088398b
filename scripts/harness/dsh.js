// Starts a real dsh in a home of its own.
/** @import { Host } from './tools.js' */
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, linkSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { name } from '../../host/binary/names.js'
import { pathWith } from './tools.js'

/** @typedef {{ home: string, cwd?: string, env?: NodeJS.ProcessEnv, timeout?: number }} Setting */

/** @param {Host} host @param {string[]} args @param {Setting} setting */
export function startDsh(host, args, { home, cwd = home, env, timeout }) {
  const all = {
    ...process.env,
    PATH: pathWith(...host.folders),
    DSH_HOME: home,
    DSH_TELEMETRY_MODE: 'DISABLED',
    // With this, a project's own `node --test` would report to our test runner, and print nothing.
    NODE_TEST_CONTEXT: undefined,
    ...env,
  }
  const child = spawn(host.dsh, args, { cwd, env: all, timeout, stdio: ['ignore', 'pipe', 'pipe'] })
  let output = ''
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', (text) => {
      output += text
    })
  return { child, ended: once(child, 'close').then(([code]) => ({ code, output })) }
}

/** `dsh plugin add`. @param {Host} host @param {string} spec @param {Setting} setting */
export async function addPlugin(host, spec, setting, profile = 'headless') {
  mkdirSync(setting.home, { recursive: true })
  const { code, output } = await startDsh(host, ['plugin', '--profile', profile, 'add', spec], setting).ended
  if (code !== 0) throw new Error(`dsh plugin add ${spec} failed:\n${output}`)
}

/** Gives the profile `headless` the plugin in `folder`, without pnpm. @param {string} folder @param {string} home */
export function copyPlugin(folder, home) {
  const profile = join(home, 'profiles/headless')
  const bundles = ['@deepseek-ai/dsh-base', '@deepseek-ai/dsh-headless', name]
  const manifest = { private: true, dependencies: { [name]: '*' }, dsh: { profile: { bundles } } }
  writeFiles(profile, { 'package.json': JSON.stringify(manifest) })
  mkdirSync(join(profile, 'node_modules', name), { recursive: true })
  for (const entry of readdirSync(folder).filter((entry) => !['src', 'docs', 'examples'].includes(entry))) {
    const [from, to] = [join(folder, entry), join(profile, 'node_modules', name, entry)]
    // The addon is too large to copy for each test.
    if (entry.endsWith('.node')) linkSync(from, to)
    else cpSync(from, to, { recursive: true })
  }
}

/** @param {string} folder @param {Record<string, string>} files */
export function writeFiles(folder, files) {
  mkdirSync(folder, { recursive: true })
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), text)
  }
}

/** The patch entries that put `driver.js`, playing the module `scenario`, in the place of dsh's one-task runner.
 * @param {string} scenario */
export function drivenBy(scenario) {
  const driver = {
    id: 'driver',
    name: new URL('driver.js', import.meta.url).href,
    config: { scenario: pathToFileURL(scenario).href },
  }
  return [{ id: 'headless-runner', disabled: true }, { insert: [driver] }]
}
