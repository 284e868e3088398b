// The web GUI: the page in Chromium on dsh 0.1, and the route on 0.2, whose own page does not load.
// Needs: dsh, packages, chromium.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { chromium } from 'playwright-core'
import { addPlugin, startDsh, writeFiles } from '../scripts/harness/dsh.js'
import { scriptedModel, verdict } from '../scripts/harness/model.js'
import { host } from '../scripts/harness/tools.js'
import { actionOf, otherPlugin } from './support/agent.js'
import { bash, write } from './support/calls.js'
import { folder, readIfThere, staged, until } from './support/scratch.js'

const TASK = 'Add a report script.'
const HOSTILE = '<img src=x onerror=window.hacked=1>.txt'

async function startWeb(t, line, steps, patch = []) {
  const home = folder({ 'settings.yaml': 'ui-onboarding: {welcomeNoticeVersion: 2026-08-13.1}\n' })
  await addPlugin(host(line), staged, { home }, 'web')
  writeFiles(home, { 'profiles/web/cordis.patch.yml': JSON.stringify(patch) })
  const offGoal = verdict('deny', 'The task does not mention this file.', 'Change only what the report needs.')
  const review = (request) =>
    /LICENSE|onerror/.test(actionOf(request)) ? offGoal : verdict('allow', 'The report script is what was asked for.')
  const model = await scriptedModel({ [TASK]: steps }, review)
  const env = { ...model.env, DSH_PERMISSION_MODE: 'danger-full-access', SSH_CONNECTION: 'x' }
  const { child, ended } = startDsh(host(line), ['web', '--no-open', '--port', '0'], { home, env })
  t.after(async () => {
    child.kill()
    model.close()
    await ended
  })
  let printed = ''
  child.stdout.on('data', (text) => {
    printed += text
  })
  return { url: await until(() => /dsh web: (\S+)/.exec(printed)?.[1]), printed: () => printed }
}

test('dsh 0.1: the banner, the panel and /guard, in Chromium', async (t) => {
  const workspace = folder({
    '.dsh/guard.yml': 'criticalPaths: [src/core/**]\nrules: [{deny: write, match: dist/**, reason: Generated.}]\n',
  })
  const steps = [
    write('report.py', 'def report(rows:\n'),
    bash('cp report.py dist/'),
    write('LICENSE'),
    'Done.',
    write(HOSTILE),
  ]
  const { url } = await startWeb(t, '0.1', steps)
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM })
  t.after(() => browser.close())
  const page = await browser.newPage({ locale: 'en-US', viewport: { width: 1280, height: 900 } })
  page.setDefaultTimeout(90_000)
  await page.goto(url)

  const banner = page.getByRole('complementary', { name: 'dsh-strict-guard is on' })
  assert.match(await banner.innerText(), /The rules are yours to set/)
  await banner.getByRole('button').click()
  await banner.waitFor({ state: 'detached' })
  assert.equal(await page.evaluate(() => localStorage.getItem('dsh-rule-guard:first-run-notice:v1')), '1')
  await page.reload()
  await page.getByRole('textbox', { name: 'Choose workspace' }).click()
  assert.equal(await banner.count(), 0)

  await page.getByRole('button', { name: 'Edit path' }).click()
  await page.getByRole('textbox', { name: 'Edit path' }).fill(workspace)
  await page.keyboard.press('Enter')
  await page.getByRole('button', { name: 'Open', exact: true }).click()
  const send = async (message) => {
    await page.locator('textarea:enabled').first().fill(message)
    await page.keyboard.press('Enter')
  }
  await page.locator('textarea:enabled[placeholder="Describe what you want to build"]').waitFor()
  await send(TASK)
  await page.getByText('Done.', { exact: true }).waitFor()
  assert.equal(readIfThere(workspace, 'report.py'), 'def report(rows:\n')
  await send('/guard status')
  await page
    .getByText(/5 of 5 gates are active/)
    .first()
    .waitFor()

  await page.getByRole('tab', { name: 'Guard' }).click()
  const panel = page.getByRole('region', { name: 'Guard' })
  const denial = panel.getByRole('listitem').filter({ hasText: 'LICENSE' })
  assert.match(
    await denial.innerText(),
    /denied write LICENSE.*does not mention this file.*Change only what the report needs/s,
  )
  assert.match(
    await panel.innerText(),
    /Critical paths\s+on\s+protects src\/core.*2 reviews.*\d+ ms mean review time.*240 \/ 0 \/ 40 tokens/s,
  )
  if (process.env.GUARD_SCREENSHOT) await page.screenshot({ path: process.env.GUARD_SCREENSHOT })

  await send('Go on.')
  await panel.getByText(HOSTILE).waitFor()
  assert.deepEqual([await panel.locator('img').count(), await page.evaluate(() => window.hacked)], [0, undefined])

  const chinese = await browser.newPage({ locale: 'zh-CN', colorScheme: 'dark' })
  await chinese.goto(url)
  const translated = chinese.getByRole('complementary', { name: 'dsh-strict-guard 已启用' })
  const [red] = (await translated.evaluate((element) => getComputedStyle(element).backgroundColor)).match(/\d+/)
  assert.ok(Number(red) < 128, 'the banner follows the dark theme')

  const foreign = await fetch(`${url.replace(/\/$/, '')}/strict-guard/status`, {
    method: 'POST',
    headers: { origin: 'http://example.com', 'content-type': 'application/json' },
    body: '{}',
  })
  assert.equal(foreign.status, 403)
})

test('dsh 0.2: the route is read-only and behind the login', async (t) => {
  const opener = otherPlugin((ctx) => {
    ctx.inject(['agents', 'agentDefaultModel'], ({ agents, agentDefaultModel }) => {
      setTimeout(async () => {
        await ctx.get('loader').await()
        const { agent } = await agents.create({
          sessionId: 'session-web',
          meta: { cwd: process.cwd() },
          agentOptions: agentDefaultModel.currentSelection(),
        })
        agent.followup({
          id: 'first',
          role: 'user',
          content: [{ type: 'text', text: 'Add a report script.' }],
          source: { kind: 'user' },
        })
        await agent.whenIdle()
        console.log('TURN ENDED')
      })
    })
  })
  const { url, printed } = await startWeb(t, '0.2', [write('LICENSE')], [opener])
  await until(() => printed().includes('TURN ENDED'))
  const route = new URL('/api/strict-guard?session=session-web&locale=zh-CN', url)
  assert.equal((await fetch(route)).status, 401)
  const headers = { cookie: (await fetch(url, { redirect: 'manual' })).headers.get('set-cookie').split(';')[0] }
  const { value } = await (await fetch(route, { headers })).json()
  assert.match(value.text, /^5 个关卡中有/)
  assert.deepEqual([value.decisions[0].event, value.decisions[0].paths], ['deny', ['LICENSE']])
  assert.equal((await fetch(route, { headers, method: 'POST', body: '{}' })).ok, false)
  assert.equal((await (await fetch(new URL('/api/strict-guard?session=none', url), { headers })).json()).ok, false)
})
