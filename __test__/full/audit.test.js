// The audit log under load and faults.
import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { promisify } from 'node:util'
import { binaryName } from '../../host/binary/names.js'
import { onlyOn } from '../support/platform.js'
import { folder, jsonLines, staged } from '../support/scratch.js'

/** In a process of its own, makes `count` calls as the session `name`. Odd ones are reads, and even ones refused writes. */
function callMany(home, name, count) {
  const script = `
    const guard = new (require(${JSON.stringify(join(staged, binaryName))}).Guard)(async () => ({}), ${JSON.stringify(home)})
    const place = { session: '${name}', root: '${name}', workspace: '/ws', cwd: '/ws' }
    const call = (n) => ({ place, id: String(n), tool: n % 2 ? 'read' : 'write', arguments: { file_path: 'a'.repeat(200), more: 'b'.repeat(200) } })
    const alive = setInterval(() => {}, 1000)
    const kinds = new Set()
    ;(async () => {
      for (let n = 0; n < ${count}; n++) kinds.add(n % 2 + (await guard.before(n, call(n))).kind)
      guard.close()
      clearInterval(alive)
      console.log([...kinds].join())
    })()`
  return promisify(execFile)(process.execPath, ['-e', script])
}

test('8 processes share one log through rotations, with no line torn or lost', async () => {
  const home = folder()
  const names = [...'abcdefgh']
  await Promise.all(names.map((name) => callMany(home, name, 1500)))
  const files = readdirSync(join(home, 'rule-guard'))
    .filter((name) => name.startsWith('rule-guard.log'))
    .sort()
    .reverse()
    .map((name) => join(home, 'rule-guard', name))
  assert.ok(files.length >= 3 && files.every((file) => statSync(file).size <= 5 << 20), String(files))
  const entries = files.flatMap((file) => jsonLines(readFileSync(file, 'utf8')))
  const everyCall = Array.from({ length: 1500 }, (_, n) => String(n))
  for (const name of names)
    assert.deepEqual(
      entries.filter((entry) => entry.session === name).map((entry) => entry.call),
      everyCall,
    )
  assert.equal(entries.filter((entry) => entry.event === 'first-run-notice').length, 1)
})

test(
  'a full disk or an unwritable data dir changes no decision, and is reported once',
  onlyOn(['linux'], 'It writes to /dev/full'),
  async () => {
    const full = folder()
    mkdirSync(join(full, 'rule-guard'))
    symlinkSync('/dev/full', join(full, 'rule-guard/rule-guard.log'))
    // Permissions do not stop root, and a file in the folder's place stops everyone.
    const blocked = folder({ 'rule-guard': '' })
    const healthy = await callMany(folder(), 'a', 600)
    assert.deepEqual(healthy, { stdout: '0deny,1allow\n', stderr: '' })
    for (const home of [full, blocked]) {
      const { stdout, stderr } = await callMany(home, 'a', 600)
      assert.equal(stdout, healthy.stdout)
      assert.match(stderr, /^\[strict-guard\] The audit log in .* cannot be written .*\n$/)
    }
  },
)
