// The Guard tab, the banner and the approval prompts, in Chromium and under dsh's sandbox.
// Needs: dsh, packages, chromium, bwrap, lean.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { writeFiles } from '../../scripts/harness/dsh.js'
import { scriptedModel, verdict } from '../../scripts/harness/model.js'
import { actionOf } from '../support/agent.js'
import { bash, edit, read, write } from '../support/calls.js'
import { folder, readIfThere, until } from '../support/scratch.js'
import { CODE, FEE, FEE_SPEC, MODEL } from '../support/shipping.js'
import {
  answerOf,
  chooseWorkspace,
  dismissBanner,
  isInView,
  leastContrast,
  openTab,
  send,
  startBrowser,
  startWeb,
  webHome,
} from '../support/web.js'

const TASK = 'Add a report script.'
// What the scripted model calls any conversation.
const TITLE = 'Scripted.'
const HOSTILE = '<img src=x onerror=window.hacked=1>'
const RULES = `criticalPaths: [src/core/**]
criticalChecks: {billing/**: [sh, check.sh]}
rules:
  - {deny: write, match: dist/**, reason: Generated.}
  - {ask: write, match: CHANGES.md}
`
const FILES = {
  '.dsh/guard.yml': RULES,
  'notes.md': '# Notes\nKeep the totals in cents.\n',
  'billing/rates.txt': '1\n',
  'check.sh': '',
  [FEE]: CODE,
  [FEE_SPEC]: MODEL.replace(/^-- models.*/m, ''),
  'tidy.sh': `sed -i 's/cents/euros/' notes.md\n`,
}
const STEPS = [
  write('report.py', 'def report(rows):\n    print(rows)\n'),
  bash('sh tidy.sh'),
  bash('cp report.py dist/'),
  write('CHANGES.md'),
  'Done.',
  bash('curl -s "$DSH_WEB_URL/api/commands"'),
  write(`${HOSTILE}.txt`, HOSTILE),
  write('LICENSE'),
  bash('echo 2 > billing/rates.txt'),
  read(FEE_SPEC),
  edit(FEE_SPEC, '≤ 2000', '≤ 9000'),
  bash(`echo >> ${FEE}`),
  'Done again.',
]

const offGoal = verdict('deny', 'The task does not mention this file.', 'Change only what the report needs.')
const review = (request) => (actionOf(request).includes('LICENSE') ? offGoal : verdict('allow'))

async function answerPrompt(page, text, button) {
  await page.getByText(text).first().waitFor()
  await page.getByRole('button', { name: button }).click()
}

async function firstVisit(page, workspace) {
  assert.match(await dismissBanner(page), /The Guard tab.*\/guard/s)
  assert.equal(await page.evaluate(() => localStorage.getItem('dsh-rule-guard:first-run-notice:v1')), '1')
  await chooseWorkspace(page, workspace)
  await send(page, TASK)
  await answerPrompt(page, /It would change: CHANGES\.md\.\s+You are asked because/, 'Allow once')
  await page.getByText('Done.', { exact: true }).waitFor()
  await send(page, '/guard status')
  await page.locator('pre', { hasText: 'dist/**' }).waitFor()
  await send(page, 'Go on.')
  await answerPrompt(page, /addresses dsh's own web API/, 'Reject')
  await answerPrompt(page, /is not trusted yet:.*sh check\.sh.*Allowing this trusts/s, 'Allow once')
  await answerPrompt(page, /Was: .*≤ 2000.*Now: .*≤ 9000.*also accepts the new spec/s, 'Allow once')
  await page.getByText('Done again.', { exact: true }).waitFor()
  assert.deepEqual([readIfThere(workspace, 'billing/rates.txt'), readIfThere(workspace, FEE)], ['2\n', `${CODE}\n`])
}

async function checkHistory(page, panel) {
  const part = (name) => panel.getByRole('region', { name })
  const decisions = part('What was refused or approved').getByRole('listitem')
  await decisions.first().waitFor()
  const textOf = (hasText) => decisions.filter({ hasText }).innerText()
  assert.match(
    await textOf('LICENSE'),
    /^Refused.*write LICENSE.*does not mention this file.*Allow\s+writes to LICENSE/s,
  )
  assert.match(await textOf('CHANGES.md'), /^Approved by you/)
  assert.match(await textOf('curl'), /^Not approved.*bash curl -s "\$DSH_WEB_URL/s)
  assert.doesNotMatch(await panel.innerText(), /`|\{"|Instead:/)
  assert.match(await part('What is protected').innerText(), /No writing to dist\/\*\*.*Generated.*Critical path: src/s)
  assert.match(await part('What it cost').innerText(), /Reviews \d+.*Mean review time \d+ ms/s)
  await panel.getByRole('combobox').selectOption('yours')
  assert.deepEqual([await decisions.count(), await decisions.filter({ hasText: 'curl' }).count()], [4, 1])
  await panel.getByRole('combobox').selectOption('all')
  for (const wanted of ['dist/', 'Not approved']) {
    await panel.getByRole('searchbox').fill(wanted)
    assert.equal(await decisions.count(), 1)
  }

  await panel.getByRole('button', { name: 'Go on.' }).click()
  await panel.getByRole('button', { name: HOSTILE }).click()
  await panel.locator('ins', { hasText: HOSTILE }).waitFor()
  assert.deepEqual([await panel.locator('img').count(), await page.evaluate(() => window.hacked)], [0, undefined])
}

async function takeBackOneFileByKeyboard(page, panel, workspace) {
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key)
  }
  await panel.getByRole('button', { name: TASK }).focus()
  await press('Enter')
  await panel.getByRole('button', { name: /^notes\.md/ }).waitFor()
  // The way leads over Rewind, and over the refusal's Allow.
  await press('Tab', 'Tab', 'Tab', 'Enter')
  assert.match(await page.locator(':focus').innerText(), /notes\.md modified · \+1 −1.*changed while this call ran/)
  assert.equal(await panel.locator('del mark').innerText(), 'cents')
  await press('Tab', 'Enter')
  await panel.getByText(/partly taken back/).waitFor()
  assert.match(await page.locator(':focus').innerText(), /^notes\.md.*taken back/)
  await answerOf(page)
    .getByText(/^Took back 1 file/)
    .waitFor()
  assert.ok(await isInView(answerOf(page)))
  assert.equal(readIfThere(workspace, 'notes.md'), FILES['notes.md'])
  assert.ok(readIfThere(workspace, 'report.py'))
}

async function trustALink(page, workspace) {
  writeFiles(workspace, { [FEE_SPEC]: MODEL })
  await page.getByRole('tab', { name: 'Chat' }).click()
  const trust = (await openTab(page)).getByRole('button', { name: /^Trust: .*fee\.py/ })
  await trust.click()
  await answerOf(page)
    .getByText(/^Trusted: .*fee\.py/)
    .waitFor()
  await trust.waitFor({ state: 'detached' })
}

async function checkNarrowAndDark(page) {
  await page.getByText(TITLE).first().click()
  await page.getByRole('tab', { name: '守卫' }).waitFor()
  await page.setViewportSize({ width: 390, height: 800 })
  // A click fails if the banner covers the tab.
  await page.getByRole('complementary', { name: 'dsh-strict-guard 已启用' }).waitFor()
  const panel = await openTab(page, '守卫')
  await panel.getByText('禁止写入 dist/**').waitFor()
  await until(() =>
    panel.evaluate((element) => element.clientWidth > 300 && element.scrollWidth <= element.clientWidth),
  )
  assert.ok((await leastContrast(panel)) >= 4.5)
  await page.getByRole('button', { name: '知道了' }).click()
  // The conversation is in English, and the answer to a button follows the GUI.
  await panel.getByRole('button', { name: '重做: 第 1 轮' }).click()
  await answerOf(page, '守卫').getByText(/恢复/).waitFor()
}

async function checkRoute(url) {
  const route = new URL('/api/strict-guard?session=none', url)
  assert.equal((await fetch(route)).status, 401)
  const headers = { cookie: (await fetch(url, { redirect: 'manual' })).headers.get('set-cookie').split(';')[0] }
  assert.equal((await (await fetch(route, { headers })).json()).ok, false)
  assert.equal((await fetch(route, { headers, method: 'POST', body: '{}' })).ok, false)
}

test('dsh 0.2: after a restart the Guard tab shows what happened, and takes back a file', async (t) => {
  const [workspace, home, open] = [folder(FILES), await webHome(), await startBrowser(t)]
  const model = await scriptedModel({ [TASK]: STEPS }, review)
  t.after(model.close)
  const first = await startWeb(t, home, model)
  const page = await open(first.url)
  await firstVisit(page, workspace)
  await first.stop()

  const { url } = await startWeb(t, home, model)
  await page.goto(url)
  await page.getByText(TITLE).first().click()
  const panel = await openTab(page)
  await checkHistory(page, panel)
  assert.equal(await page.getByRole('complementary', { name: 'dsh-strict-guard is on' }).count(), 0)
  await takeBackOneFileByKeyboard(page, panel, workspace)
  assert.ok((await leastContrast(panel)) >= 4.5)
  await trustALink(page, workspace)
  writeFiles(workspace, { '.dsh/guard.yml': `${RULES}  - deny write\n` })
  assert.match(
    await panel.getByRole('alert').filter({ hasText: 'guard.yml' }).innerText(),
    /guard\.yml is malformed.*last good version is in force/s,
  )
  await checkNarrowAndDark(await open(url, { locale: 'zh-CN', colorScheme: 'dark' }))
  await checkRoute(url)
})
