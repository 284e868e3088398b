// The web GUI of both hosts, in Chromium.
// Needs: dsh, packages, chromium, bwrap.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { writeFiles } from '../scripts/harness/dsh.js'
import { scriptedModel, verdict } from '../scripts/harness/model.js'
import { actionOf } from './support/agent.js'
import { bash, write } from './support/calls.js'
import { folder, readIfThere, until } from './support/scratch.js'
import { chooseWorkspace, leastContrast, send, startBrowser, startWeb, webHome } from './support/web.js'

const TASK = 'Add a report script.'
// What the scripted model calls any conversation.
const TITLE = 'Scripted.'
const HOSTILE = '<img src=x onerror=window.hacked=1>'
const RULES = `criticalPaths: [src/core/**]
rules:
  - {deny: write, match: dist/**, reason: Generated.}
  - {ask: write, match: CHANGES.md}
`
const FILES = {
  '.dsh/guard.yml': RULES,
  'notes.md': '# Notes\nKeep the totals in cents.\n',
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
  'Done again.',
]

const offGoal = verdict('deny', 'The task does not mention this file.', 'Change only what the report needs.')
const review = (request) => (actionOf(request).includes('LICENSE') ? offGoal : verdict('allow'))

async function openTab(page, name = 'Guard') {
  await page.getByRole('tab', { name }).click()
  return page.getByRole('region', { name, exact: true })
}

async function dismissBanner(page) {
  const banner = page.getByRole('complementary', { name: 'dsh-strict-guard is on' })
  assert.match(await banner.innerText(), /The rules are yours to set/)
  await banner.getByRole('button').click()
  await banner.waitFor({ state: 'detached' })
  assert.equal(await page.evaluate(() => localStorage.getItem('dsh-rule-guard:first-run-notice:v1')), '1')
}

async function firstVisit(page, workspace, line) {
  await dismissBanner(page)
  await chooseWorkspace(page, workspace)
  await send(page, TASK)
  await page
    .getByText(/It would change: CHANGES\.md\s+You are asked because/)
    .first()
    .waitFor()
  await page.getByRole('button', { name: 'Allow once' }).click()
  await page.getByText('Done.', { exact: true }).waitFor()
  await send(page, '/guard status')
  await page
    .getByText(/5 of 5 gates are active/)
    .first()
    .waitFor()
  if (process.env.GUARD_SCREENSHOT && line === '0.2') {
    const panel = await openTab(page)
    await panel.locator('summary', { hasText: 'notes.md' }).click()
    await panel.locator('ins').waitFor()
    await page.screenshot({ path: process.env.GUARD_SCREENSHOT, clip: { x: 290, y: 44, width: 974, height: 702 } })
    await page.getByRole('tab', { name: 'Chat' }).click()
  }
  await send(page, 'Go on.')
  await page
    .getByText(/addresses dsh's own web API/)
    .first()
    .waitFor()
  await page.getByRole('button', { name: 'Reject' }).click()
  await page.getByText('Done again.', { exact: true }).waitFor()
}

async function checkHistory(page, panel) {
  const part = (name) => panel.getByRole('region', { name })
  const decisions = part('What was refused or approved').getByRole('listitem')
  await decisions.first().waitFor()
  const textOf = (hasText) => decisions.filter({ hasText }).innerText()
  assert.match(await textOf('LICENSE'), /^Refused.*write LICENSE.*does not mention this file.*\/guard allow LICENSE/s)
  assert.match(await textOf('CHANGES.md'), /^Approved by you/)
  assert.match(await textOf('curl'), /^Not approved.*bash curl -s "\$DSH_WEB_URL/s)
  assert.doesNotMatch(await panel.innerText(), /`|\{"|Instead:/)
  assert.match(await part('What is protected').innerText(), /No writing to dist\/\*\*.*Generated.*Critical path: src/s)
  assert.match(await part('What it cost').innerText(), /\d+ reviews.*\d+ ms mean review time/s)
  await panel.getByRole('combobox').selectOption('yours')
  assert.equal(await decisions.count(), 1)
  await panel.getByRole('combobox').selectOption('all')
  await panel.getByRole('searchbox').fill('dist/')
  assert.equal(await decisions.count(), 1)

  await panel.locator('summary', { hasText: HOSTILE }).click()
  await panel.locator('ins', { hasText: HOSTILE }).waitFor()
  assert.deepEqual([await panel.locator('img').count(), await page.evaluate(() => window.hacked)], [0, undefined])
}

async function undoByKeyboard(page, panel, workspace) {
  await panel.getByRole('button', { name: 'Undo: Turn 1' }).focus()
  for (const key of ['Tab', 'Tab', 'Enter']) await page.keyboard.press(key)
  assert.match(await page.locator(':focus').innerText(), /notes\.md.*not named by the call/)
  await panel.locator('del', { hasText: 'cents' }).waitFor()
  for (const key of ['Shift+Tab', 'Shift+Tab', 'Enter']) await page.keyboard.press(key)
  await panel.getByText(/Files put back as they were: 3/).waitFor()
  const now = ['notes.md', 'report.py', `${HOSTILE}.txt`].map((name) => readIfThere(workspace, name))
  assert.deepEqual(now, [FILES['notes.md'], undefined, HOSTILE])
  await panel.getByRole('button', { name: 'Undo: Your undo' }).waitFor()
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
}

async function checkRoute(line, url) {
  if (line === '0.1') {
    const headers = { origin: 'http://example.com', 'content-type': 'application/json' }
    const foreign = await fetch(new URL('/strict-guard/status', url), { method: 'POST', headers, body: '{}' })
    return assert.equal(foreign.status, 403)
  }
  const route = new URL('/api/strict-guard?session=none', url)
  assert.equal((await fetch(route)).status, 401)
  const headers = { cookie: (await fetch(url, { redirect: 'manual' })).headers.get('set-cookie').split(';')[0] }
  assert.equal((await (await fetch(route, { headers })).json()).ok, false)
  assert.equal((await fetch(route, { headers, method: 'POST', body: '{}' })).ok, false)
}

for (const line of ['0.2', '0.1']) {
  test(`dsh ${line}: after a restart the Guard tab shows what happened, and Undo restores the files`, async (t) => {
    const [workspace, home, open] = [folder(FILES), await webHome(line), await startBrowser(t)]
    const model = await scriptedModel({ [TASK]: STEPS }, review)
    t.after(model.close)
    const first = await startWeb(t, line, home, model)
    await firstVisit(await open(first.url), workspace, line)
    await first.stop()

    const { url } = await startWeb(t, line, home, model)
    const page = await open(url)
    await dismissBanner(page)
    await page.getByText(TITLE).first().click()
    const panel = await openTab(page)
    await checkHistory(page, panel)
    await undoByKeyboard(page, panel, workspace)
    assert.ok((await leastContrast(panel)) >= 4.5)
    writeFiles(workspace, { '.dsh/guard.yml': `${RULES}  - deny write\n` })
    assert.match(await panel.getByRole('alert').innerText(), /guard\.yml is malformed.*last good version is in force/s)
    await checkNarrowAndDark(await open(url, { locale: 'zh-CN', colorScheme: 'dark' }))
    await checkRoute(line, url)
  })
}
