// The addon on its own, with nothing but Node. The release workflow runs this file on every platform.
import assert from 'node:assert/strict'
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'

const root = process.env.GUARD_TEST_DIR ? join(process.env.GUARD_TEST_DIR, 'package') : process.cwd()
const { loadAddon } = await import(pathToFileURL(join(root, 'host/binary/load.js')))

test("each gate acts on this platform's own paths", async (t) => {
  const { addon } = await loadAddon()
  const workspace = mkdtempSync(join(tmpdir(), 'strict-guard-'))
  mkdirSync(join(workspace, 'core'))
  writeFileSync(join(workspace, 'core', 'x.ts'), '')
  const guard = new addon.Guard(
    async ({ request }) => ({ value: request?.argv ?? { text: '{"decision":"deny"}' } }),
    join(workspace, 'home'),
  )
  // The addon never keeps Node alive by itself while it asks the host.
  const alive = setInterval(() => {}, 1000)
  t.after(() => {
    clearInterval(alive)
    guard.close()
    rmSync(workspace, { recursive: true })
  })
  const config = {
    criticalPaths: ['core'],
    repeatThreshold: 1,
    postWriteCheckers: { '*.txt': [process.execPath, '-e', 'process.exit(3)'] },
  }
  guard.configure([{ id: 'policy-strict-gate', config }])
  guard.observe('one', [{ type: 'message', source: 'user', text: 'Tidy up.' }])
  const place = { session: 'one', root: 'one', workspace, cwd: workspace }
  const call = (tool, args) => ({ place, id: JSON.stringify(args), tool, arguments: args })
  const code = async (tool, args) => (await guard.before(0, call(tool, args))).info?.code

  assert.equal(await code('read', { file_path: join(workspace, 'core', 'x.ts') }), undefined)
  assert.equal(await code('write', { file_path: join(workspace, 'core', 'x.ts') }), 'STRICT_GATE_CRITICAL_PATH')
  assert.equal(await code('pwsh', { command: 'Remove-Item core\\x.ts' }), 'STRICT_GATE_CRITICAL_PATH')
  const otherCase = process.platform === 'linux' ? 'RULE_GUARD_OFF_GOAL' : 'STRICT_GATE_CRITICAL_PATH'
  assert.equal(await code('write', { file_path: 'Core/X.ts' }), otherCase)

  const notice = async (tool, args, outcome) => (await guard.after(0, call(tool, args), outcome))[0].text
  const afterWriting = (file, text) => {
    writeFileSync(join(workspace, file), text)
    return notice('write', { file_path: file }, { after: text })
  }
  assert.match(await afterWriting('a.py', '('), /a\.py:1:/)
  assert.match(await afterWriting('a.js', 'if (a)\n'.repeat(50_000)), /a\.js:50000:/)
  assert.match(await afterWriting('a.txt', ''), /exited with 3/)
  assert.match(await notice('read', { file_path: 'gone' }, { isError: true, code: 'FS_NOT_FOUND' }), /no such file/)
})
