// What dsh finds in the package, and where the package finds dsh's home.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { asHome } from './support/platform.js'
import { folder, readIfThere, sh, staged } from './support/scratch.js'

test("on Windows the home is dsh's own, and a data dir under the desktop app's folder still opens", () => {
  const [user, appData] = [folder(), folder()]
  const script = `const { dataHome, dshHome } = await import('${pathToFileURL(join(staged, 'host/binary/names.js'))}')
    Object.defineProperty(process, 'platform', { value: 'win32' })
    console.log(JSON.stringify([dshHome(), dataHome()]))`
  const env = { ...asHome(user), APPDATA: appData }
  const homes = () => JSON.parse(execFileSync(process.execPath, ['--input-type=module', '-e', script], { env }))
  assert.deepEqual(homes(), [join(user, '.dsh'), join(user, '.dsh')])
  sh(appData, 'mkdir -p dsh-desktop/harness/rule-guard')
  assert.deepEqual(homes(), [join(user, '.dsh'), join(appData, 'dsh-desktop/harness')])
})

test("the package and each row have an icon, and a title in both languages, where dsh's plugin page looks", () => {
  const require = createRequire(join(staged, 'index.js'))
  const { icon } = require('dsh-strict-guard/package.json')
  for (const row of ['', '/policy-strict-gate', '/tool-strict-check', '/rule-guard']) {
    const [english, chinese] = ['en', 'zh'].map((name) => require(`dsh-strict-guard${row}/locale/${name}.json`).meta)
    assert.match(`${english.title} ${chinese.title}`, /^Strict Guard.* 严格守卫/)
    assert.match(readIfThere(row ? require.resolve(`dsh-strict-guard${row}/icon`) : join(staged, icon)), /^<svg/)
  }
})

// dsh skips a plugin whose range it does not meet, and the agent then runs unguarded.
test('the range of dsh admits each prerelease of 0.2, and has no upper bound', () => {
  assert.equal(JSON.parse(readIfThere(staged, 'package.json')).engines.dsh, '>=0.2.0-0')
})
