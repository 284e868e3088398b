// Setting the guard up with no terminal, in Chromium and under dsh's sandbox.
// Needs: dsh, packages, chromium, bwrap.
import assert from 'node:assert/strict'
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { writeFiles } from '../../scripts/harness/dsh.js'
import { scriptedModel, verdict } from '../../scripts/harness/model.js'
import { actionOf } from '../support/agent.js'
import { bash, edit, read, write } from '../support/calls.js'
import { folder, readIfThere } from '../support/scratch.js'
import * as web from '../support/web.js'

const { answerOf, isInView, lineOf, send } = web
const FILES = {
  '.gitignore': 'runs.log\n',
  'package.json': '{"type": "module", "scripts": {"test": "node --test"}}\n',
  'cart.js': 'export const total = (price) => price + 1\n',
  'cart.test.js': `import assert from 'node:assert/strict'
import { appendFileSync } from 'node:fs'
import { test } from 'node:test'
import { total } from './cart.js'

appendFileSync('runs.log', 'x')
test('adds the tax', () => assert.equal(total(10), 11))
`,
}
const PATCH = 'profiles/web/cordis.patch.yml'
const NOTES = "it's --lang zh.md"
const [TIDY, NOTE, AGAIN, BOTH, RETRY, SWITCH] = [
  'Tidy the cart.',
  'Explain the tax.',
  'Try that again.',
  'Add two helpers.',
  'Go on with the helpers.',
  'Check the settings.',
]
const SAVE_OWN_MODEL = `node -e "fetch(new URL('/api/strict-guard/reviewer', process.env.DSH_WEB_URL), {method: 'POST', body: '{}'}).then((reply) => console.log('status', reply.status))"`

/** `meanwhile` can hold the first turn open. */
const scripts = (meanwhile) => ({
  [TIDY]: [read('cart.js'), edit('cart.js', 'price + 1', '1 + price'), () => meanwhile().then(() => 'Tidied.')],
  [NOTE]: [write(NOTES), 'I may not write that.'],
  [AGAIN]: [write(NOTES), 'Written.'],
  [BOTH]: [write('one.txt'), write('two.txt'), 'Both were refused.'],
  [RETRY]: [write('one.txt'), write('two.txt'), 'Both are there.'],
  [SWITCH]: [bash(SAVE_OWN_MODEL), 'Checked.'],
})

const needsYou = (page, name = 'What needs you') => page.getByRole('region', { name })
const cardOf = (page, name = 'Reviewer') => page.getByRole('region', { name, exact: true })
const answered = (page, text) => answerOf(page).getByText(text).waitFor()
// That is what the scripted model calls any conversation.
const openConversation = (page) => page.getByText('Scripted.').first().click()

/** `GUARD_SCREENSHOTS=DIR` keeps a picture of each screen. */
async function picture(page, name) {
  const dir = process.env.GUARD_SCREENSHOTS
  if (dir) await page.screenshot({ path: join(dir, `${name}.png`) })
}

async function fromBannerToTrust(page, workspace) {
  const banner = page.getByRole('complementary', { name: 'dsh-strict-guard is on' })
  assert.match(await banner.innerText(), /in words go in AGENTS\.md.*Hard rules.*\.dsh\/guard\.yml/s)
  await web.chooseWorkspace(page, workspace)
  await send(page, '/guard status')
  await answered(page, /review/i)
  await picture(page, 'new-session')
  assert.ok(await isInView(answerOf(page)))

  await banner.getByRole('button', { name: 'Set up this project' }).click()
  await answered(page, /guard\.yml.*npm test/s)
  // A later project gets no banner, so the screen has the button too, for as long as there is no rule file.
  const offer = page.getByRole('region', { name: 'Set up this project' })
  await offer.waitFor({ state: 'detached' })
  rmSync(join(workspace, '.dsh/guard.yml'))
  await offer.waitFor()
  await picture(page, 'offer')
  await offer.getByRole('button').click()
  await offer.waitFor({ state: 'detached' })
  const trust = needsYou(page).getByRole('button', { name: /^Trust: .*npm test/ })
  await trust.waitFor()
  await picture(page, 'set-up')
  assert.ok(await isInView(trust))
  assert.equal(readIfThere(workspace, 'runs.log'), undefined)
  await trust.dblclick()
  await answered(page, /Tried npm test once: it passes/)
  await needsYou(page).waitFor({ state: 'detached' })
  assert.equal(readIfThere(workspace, 'runs.log'), 'x')
}

async function breakAndMendRules(page, workspace) {
  const rules = readIfThere(workspace, '.dsh/guard.yml')
  writeFiles(workspace, { '.dsh/guard.yml': 'criticalPaths: [src/**\nrules: []\n' })
  const cause = needsYou(page).getByText(/guard\.yml is malformed/)
  await cause.waitFor()
  await picture(page, 'broken-rules')
  assert.ok(await isInView(cause))
  writeFiles(workspace, { '.dsh/guard.yml': rules })
  await needsYou(page).waitFor({ state: 'detached' })
}

async function testsRunAtTheEnd(page, workspace) {
  // Each text that the line shows is noted, since one from the middle of the turn would soon be replaced.
  await page.evaluate(() => {
    window.lines = new Set()
    const note = () => window.lines.add(document.querySelector('.sg-line .sg-toggle')?.textContent.trim())
    new MutationObserver(note).observe(document.body, { subtree: true, childList: true, characterData: true })
  })
  await send(page, TIDY)
  await lineOf(page, 1).filter({ hasText: 'passed' }).waitFor()
  const lines = (await page.evaluate(() => [...window.lines])).filter(Boolean)
  assert.match(lines.join('\n'), /^Guard · 1 file changed · [^·\n]*passed[^·\n]*$/)
  assert.equal(readIfThere(workspace, 'runs.log'), 'xx')
}

/** Resolves once the page has been sent the first turn as it stands before its tests have run. */
const pageHasSeenTheEdit = (page) =>
  page.waitForResponse(async (response) => {
    const isOurs = response.url().includes('api/strict-guard?')
    return isOurs && (await response.json()).value.turns?.[0]?.count === 1
  })

async function liftARefusal(page, workspace) {
  await send(page, NOTE)
  const name = `Allow: writes to ${NOTES}, until the end of the next turn`
  const allow = lineOf(page, 2).getByRole('button', { name })
  await allow.waitFor()
  await picture(page, 'refusal')
  await allow.click()
  await answered(page, /^Allowed: writes to it's --lang zh\.md.*try again/s)
  await lineOf(page, 2).getByRole('button', { name: 'Revoke' }).waitFor()
  await picture(page, 'allowed')
  assert.equal(await page.getByText('/guard · Allowed').count(), 0)
  await send(page, AGAIN)
  await lineOf(page, 3).waitFor()
  assert.notEqual(readIfThere(workspace, NOTES), undefined)
}

async function searchAllowAndRevokeInTab(page) {
  const tab = await web.openTab(page)
  const cards = tab.getByRole('region', { name: 'What was refused or approved' }).getByRole('listitem')
  const refusal = cards.filter({ hasText: /^Refused/ })
  const shown = (await refusal.innerText()).split('\n').filter((line) => line && line !== 'What the agent was told')
  for (const line of shown) {
    await tab.getByRole('searchbox').fill(line)
    assert.equal(await refusal.count(), 1, line)
  }
  await tab.getByRole('searchbox').fill('')
  await refusal.getByRole('button', { name: 'Allow' }).click()
  const revoke = tab.getByRole('region', { name: 'What is protected' }).getByRole('button', { name: 'Revoke' })
  await revoke.scrollIntoViewIfNeeded()
  await picture(page, 'tab')
  await revoke.click()
  await answered(page, /^No longer allowed: writes to it's/)
  await revoke.waitFor({ state: 'detached' })
  await page.getByRole('tab', { name: 'Chat' }).click()
}

async function choose(page, label, expected) {
  await cardOf(page).getByRole('combobox').selectOption({ label })
  await cardOf(page).getByRole('button', { name: 'Save' }).click()
  await cardOf(page).getByRole('status').getByText(expected).waitFor()
}

async function meetAnOutage(page) {
  await send(page, BOTH)
  await lineOf(page, 4).getByRole('button', { name: 'Allow: writes to two.txt' }).waitFor()
  await needsYou(page).getByText('The reviewer is down').waitFor()
  await picture(page, 'outage')
  assert.match(await needsYou(page).innerText(), /a scripted failure/)
  assert.doesNotMatch(await needsYou(page).innerText(), /needs mending/)
}

async function chooseAnotherReviewer(page, { workspace, home, model }) {
  await needsYou(page).getByRole('button', { name: 'Choose the reviewer' }).click()
  await cardOf(page)
    .getByText(/Logged in all conversations/)
    .waitFor()
  await choose(page, 'spare', /^Saved/)
  await picture(page, 'card')
  assert.match(readIfThere(home, PATCH), /askAfter"?: 9.*provider"?: "?gateway.*model"?: "?spare/s)
  await page
    .getByText(/first component is the master switch/)
    .first()
    .waitFor()

  await openConversation(page)
  const earlier = model.reviews.length
  await send(page, RETRY)
  await lineOf(page, 5).filter({ hasText: '2 files changed' }).waitFor()
  assert.deepEqual(
    model.reviews.slice(earlier).map(({ body }) => body.model),
    ['spare', 'spare'],
  )
  assert.notEqual(readIfThere(workspace, 'two.txt'), undefined)
  assert.equal(await needsYou(page).count(), 0)
}

async function onlyThePersonChooses(page, { home, model }) {
  const saved = readIfThere(home, PATCH)
  await send(page, SWITCH)
  await page.getByText(/addresses dsh's own web API/).waitFor()
  await page.getByRole('button', { name: 'Allow once' }).click()
  await page.getByText('Checked.', { exact: true }).waitFor()
  assert.match(model.steps[SWITCH][1].text, /status 401/)

  const save = (body) =>
    page.evaluate(async (body) => (await fetch('api/strict-guard/reviewer', { method: 'POST', body })).json(), body)
  for (const body of ['{"provider": "gateway", "model": "gone"}', '{"model": "spare"}', 'null', '{'])
    assert.equal((await save(body)).ok, false, body)
  assert.equal(readIfThere(home, PATCH), saved)

  const cost = (await web.openTab(page)).getByRole('region', { name: 'What it cost' })
  await cost.getByText(/gateway\/spare/).waitFor()
  await cost.getByRole('button', { name: 'Choose the reviewer' }).click()
  await choose(page, 'The conversation’s model', /^Saved/)
  assert.match(readIfThere(home, PATCH), /askAfter"?: 9(?!.*spare)/s)
  writeFiles(home, { 'cordis.patch.yml': '- {id: rule-guard, config: {askAfter: 5}}\n' })
  await choose(page, 'spare', /^Not saved, since it would have no effect/)
  await picture(page, 'overridden')
  await page.getByRole('switch', { name: 'goal review' }).click()
  await cardOf(page)
    .getByText(/goal review is switched off/)
    .waitFor()
}

async function lookInChinese(page) {
  await openConversation(page)
  await page.getByRole('button', { name: '允许: 写入 one.txt，到下一轮结束为止' }).waitFor()
  await needsYou(page, '需要你处理的事').getByText('审查者不可用').waitFor()
  await picture(page, 'outage-zh')
  assert.ok((await web.leastContrast(needsYou(page, '需要你处理的事'))) >= 4.5)
  await page.getByRole('button', { name: '选择审查者' }).click()
  await cardOf(page, '审查者').getByRole('combobox').waitFor()
  await picture(page, 'card-zh')
  assert.ok((await web.leastContrast(cardOf(page, '审查者'))) >= 4.5)
  await page
    .getByRole('button', { name: /新建?会话/ })
    .last()
    .click()
  await send(page, '/guard init')
  await answerOf(page, '守卫')
    .getByText(/guard\.yml.*\p{Script=Han}/u)
    .waitFor()
  await picture(page, 'new-session-zh')
  await page.close()
}

async function cutTheConnection(page, stop) {
  await openConversation(page)
  const now = (await web.openTab(page)).getByRole('region', { name: 'Right now' })
  await now.getByText('Nothing is wrong.').waitFor()
  await stop()
  await now.getByRole('alert').waitFor()
  await picture(page, 'cut')
  assert.match(await now.innerText(), /^Right now\s+Not connected to dsh\.\nWhat you see below may be out of date\.$/)
}

test('dsh 0.2: a person with no terminal sets up, lifts a refusal, and gets past an outage', async (t) => {
  const [workspace, home, open] = [folder(FILES), await web.webHome(), await web.startBrowser(t)]
  const review = (request) => {
    if (request.body.model !== 'spare' && /(one|two)\.txt/.test(actionOf(request))) return 401
    return actionOf(request).includes(NOTES) ? verdict('deny', 'You asked for no `.md` file.') : verdict('allow')
  }
  const model = await scriptedModel(
    scripts(() => seen),
    review,
  )
  t.after(model.close)
  const baseURL = model.env.DEEPSEEK_BASE_URL
  const gateway = { apiKeyEnv: 'DEEPSEEK_API_KEY', api: 'openai-completions', baseURL, models: [{ id: 'spare' }] }
  const rows = [
    { id: 'llm-pi-ai', config: { providers: { gateway } } },
    { id: 'rule-guard', config: { askAfter: 9 } },
  ]
  writeFiles(home, { [PATCH]: JSON.stringify(rows) })
  const { url, stop } = await web.startWeb(t, home, model)
  const page = await open(url)

  await fromBannerToTrust(page, workspace)
  await breakAndMendRules(page, workspace)
  const seen = pageHasSeenTheEdit(page)
  await testsRunAtTheEnd(page, workspace)
  await liftARefusal(page, workspace)
  await searchAllowAndRevokeInTab(page)
  await meetAnOutage(page)
  await lookInChinese(await open(url, { locale: 'zh-CN', colorScheme: 'dark' }))
  await chooseAnotherReviewer(page, { workspace, home, model })
  await onlyThePersonChooses(page, { home, model })
  await cutTheConnection(page, stop)
})
