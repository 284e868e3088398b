// Rewind's dialog, in Chromium and under dsh's sandbox. The steps share one dsh, and each builds on the one before.
// Needs: dsh, packages, chromium, bwrap.
import assert from 'node:assert/strict'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { writeFiles } from '../../scripts/harness/dsh.js'
import { scriptedModel } from '../../scripts/harness/model.js'
import { bash, write } from '../support/calls.js'
import { folder, readIfThere, sh, until } from '../support/scratch.js'
import * as web from '../support/web.js'

const { answerOf, confirm, dialogOf, groupsOf, isInView, lineOf, openRewind, send } = web

const QUESTION = 'What is in the cart?'
const TAX = 'Raise the tax.'
const PRICES = 'Double the prices.'
const PAGES = 'Translate the pages.'
const LICENCE = 'Add a licence.'
const ELSEWHERE = 'Think it over.'

/** Lines that are far enough apart for each to be a hunk of its own. */
const apart = (...lines) =>
  lines.map((line, n) => `${line}\n${[...'abcdefgh'].map((c) => `// ${c}${n}\n`).join('')}`).join('')
const cart = (tax, limit) => apart(`const tax = ${tax}`, `const limit = ${limit}`)
const prices = (tea, milk, rice) => apart(`const tea = ${tea}`, `const milk = ${milk}`, `const rice = ${rice}`)

// The name needs quoting in a command.
const LIST = "price's list.js"
const FILES = {
  'package.json': '{"scripts": {"test": "sh test.sh"}}',
  // The tests run until the person has saved. The guard does not follow node_modules.
  'test.sh': 'sleep 1; touch node_modules/running; until [ -e node_modules/saved ]; do sleep 0.1; done; echo 2 passed',
  'node_modules/.keep': '',
  'stamp.sh': 'echo 2 > "$(echo NOISREV | rev)"',
  VERSION: '1\n',
  'cart.js': cart(5, 10),
  'util.js': '// Old.\n',
  [LIST]: prices(1, 2, 3),
  ...Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`pages/${100 + n}.txt`, 'Hello, and welcome.\n'])),
}

const SCRIPTS = {
  [QUESTION]: ['Tea and rice.'],
  [TAX]: [bash('sh stamp.sh'), bash("sed -i 's/tax = 5/tax = 7/' cart.js && npm test"), 'The tax is raised.'],
  [PRICES]: [bash(`sed -i 's/= 3/= 6/; s/= 2/= 4/; s/= 1/= 2/' "${LIST}"`), 'They are doubled.'],
  [PAGES]: [bash('sed -i s/Hello/Hallo/ pages/*.txt'), 'They are translated.'],
  [LICENCE]: [write('LICENSE'), 'It is added.'],
  [ELSEWHERE]: [
    bash('touch node_modules/thinking; until [ -e node_modules/thought ]; do sleep 0.1; done'),
    'It is fine.',
  ],
}

/** Presses Tab until `target` has the focus. */
async function tabTo(page, target, key = 'Tab') {
  for (let presses = 0; presses < 40; presses++) {
    if (await target.evaluate((element) => element === document.activeElement)) return
    await page.keyboard.press(key)
  }
  assert.fail(`the keyboard does not reach ${target}`)
}

async function redo(page) {
  await answerOf(page).getByRole('button', { name: 'Redo' }).click()
  await answerOf(page)
    .getByText(/^Brought back/)
    .waitFor()
}

async function savesDuringTestsSurvive({ page, workspace, file }) {
  await send(page, TAX)
  await until(() => file('node_modules/running') !== undefined)
  writeFiles(workspace, { 'cart.js': cart(7, 99), 'util.js': '// Mine.\n', 'notes.md': 'Mine.\n' })
  writeFiles(workspace, { 'node_modules/saved': '' })
  await lineOf(page, 2).waitFor()
  const rewind = lineOf(page, 2).getByRole('button', { name: 'Rewind' })
  await rewind.press('Enter')
  const dialog = await dialogOf(page)
  const [[whatRan, doubtful], ...others] = Object.entries(await groupsOf(dialog))
  assert.match(whatRan, /^Changed while .*npm test ran/)
  assert.deepEqual(doubtful, ['- cart.js', '- notes.md', '- util.js'])
  assert.deepEqual(others, [
    ['Will be merged, keeping other edits', ['x cart.js']],
    ['Will be restored', ['x VERSION']],
  ])
  await tabTo(page, dialog.getByRole('button', { name: 'Diff: cart.js' }).first())
  await page.keyboard.press('Enter')
  assert.equal(await dialog.locator('ins').innerText(), '+ const limit = 99')
  assert.ok((await web.leastContrast(dialog)) >= 4.5)
  await tabTo(page, dialog.getByRole('button', { name: 'Take back 2 files' }), 'Shift+Tab')
  await page.keyboard.press('Enter')
  await dialog.waitFor({ state: 'detached' })
  const all = () => ['VERSION', 'cart.js', 'util.js', 'notes.md'].map(file)
  assert.deepEqual(all(), ['1\n', cart(5, 99), '// Mine.\n', 'Mine.\n'])
  assert.ok(await rewind.evaluate((button) => button === document.activeElement))
}

async function oneSentenceAndRedo({ page, file }) {
  const opacity = (text) =>
    page
      .locator('[data-chat-turn]', { hasText: text })
      .first()
      .evaluate((row) => getComputedStyle(row).opacity)
  await lineOf(page, 2).getByText('taken back', { exact: true }).waitFor()
  assert.match(
    await answerOf(page).locator('p').innerText(),
    /^Took back 2 files from “Raise the tax\.?” \([\w ]+\)\.$/,
  )
  assert.ok(await isInView(answerOf(page)))
  assert.equal(await page.getByText(/Took back/).count(), 1)
  assert.deepEqual([await opacity('Tea and rice.'), await opacity('The tax is raised.')], ['1', '0.6'])
  await redo(page)
  await lineOf(page, 2).getByText('taken back').waitFor({ state: 'detached' })
  assert.deepEqual(['VERSION', 'cart.js'].map(file), ['2\n', cart(7, 99)])
  assert.equal(await page.getByText(/Took back/).count(), 0)
}

async function ticksDecide({ page, file }) {
  const dialog = await openRewind(page, 2)
  await dialog.getByRole('checkbox', { name: 'VERSION' }).uncheck()
  await dialog.getByRole('checkbox', { name: 'notes.md' }).check()
  await dialog.getByRole('checkbox', { name: 'cart.js', exact: true }).first().check()
  await confirm(dialog, 'Take back 2 files')
  const all = ['VERSION', 'cart.js', 'util.js', 'notes.md'].map(file)
  assert.deepEqual(all, ['2\n', cart(5, 10), '// Mine.\n', undefined])
}

async function oneHunkGoesBack({ page, file }) {
  await send(page, PRICES)
  await lineOf(page, 3)
    .getByRole('button', { name: /1 file changed/ })
    .click()
  // The answer was about the turn before.
  assert.equal(await answerOf(page).innerText(), '')
  await lineOf(page, 3).getByRole('button', { name: LIST }).click()
  await lineOf(page, 3).getByRole('button', { name: 'Take back this hunk' }).nth(1).click()
  await lineOf(page, 3).getByText('partly taken back').first().waitFor()
  await lineOf(page, 3).getByText('line 7 · taken back').waitFor()
  await answerOf(page)
    .getByText(/^Took back part of 1 file/)
    .waitFor()
  assert.equal(file(LIST), prices(2, 2, 6))
  await redo(page)
  assert.equal(file(LIST), prices(2, 4, 6))
}

async function conflictIsFinished({ page, workspace, file }) {
  writeFiles(workspace, { [LIST]: prices(2, 50, 6) })
  const dialog = await openRewind(page, 3)
  assert.deepEqual(await groupsOf(dialog), { 'In conflict with later edits': [`- ${LIST}`] })
  const versions = await dialog.getByRole('figure').allInnerTexts()
  assert.deepEqual(
    versions.map((text) => text.trim().split(/\n+/)),
    [
      ['Now, at line 10', 'const milk = 50'],
      ['If restored', 'const milk = 2'],
    ],
  )
  assert.ok(await dialog.getByRole('button', { name: 'Rewind', exact: true }).isDisabled())
  await tabTo(page, dialog.getByRole('radio', { name: 'Leave the file' }))
  await page.keyboard.press('ArrowDown')
  await confirm(dialog, 'Take back 1 file')
  assert.equal(file(LIST), prices(1, 50, 3))
  await redo(page)

  await (await openRewind(page, 3)).getByRole('radio', { name: 'Restore the whole file anyway' }).check()
  await confirm(dialog, 'Take back 1 file')
  assert.equal(file(LIST), FILES[LIST])
  await redo(page)
  assert.equal(file(LIST), prices(2, 50, 6))

  await lineOf(page, 3).getByRole('button', { name: 'Take back this hunk' }).nth(1).click()
  await (await dialogOf(page)).getByRole('radio', { name: 'Restore these lines anyway' }).check()
  await confirm(dialog, 'Take back this hunk')
  assert.equal(file(LIST), prices(2, 2, 6))
  await lineOf(page, 3)
    .getByRole('button', { name: /1 file changed/ })
    .click()
}

async function placeIsKept({ page, file }) {
  await send(page, PAGES)
  const summary = lineOf(page, 4).getByRole('button', { name: /300 files changed/ })
  await summary.click()
  const name = lineOf(page, 4).getByRole('button', { name: /^pages\/250\.txt/ })
  await name.click()
  await lineOf(page, 4).locator('ins').waitFor()
  await lineOf(page, 4).getByRole('button', { name: 'Take back this file' }).click()
  await name.getByText('taken back').waitFor()
  assert.deepEqual([await isInView(name), await isInView(answerOf(page))], [true, true])
  assert.deepEqual(['pages/250.txt', 'pages/251.txt'].map(file), ['Hello, and welcome.\n', 'Hallo, and welcome.\n'])
  await redo(page)
  assert.ok(await isInView(await openRewind(page, 4)))
  await page.keyboard.press('Escape')
  await page.getByRole('dialog').waitFor({ state: 'detached' })
  await summary.click()
}

async function narrowDarkAndChinese({ phone }) {
  const widthOf = async (part) => (await part.boundingBox()).width
  await phone.getByRole('button', { name: /守卫 · .*300/ }).click()
  await phone.getByRole('button', { name: /^pages\/100\.txt/ }).click()
  await phone.locator('ins').waitFor()
  const line = phone.getByRole('region', { name: '守卫: 第 4 轮' })
  assert.equal(await widthOf(line.locator('pre')), await widthOf(line))
  await phone.getByRole('button', { name: '回退: 第 4 轮' }).click()
  const dialog = await dialogOf(phone)
  await dialog.getByRole('button', { name: '显示全部 300 项' }).click()
  await dialog.getByRole('button', { name: '差异: pages/399.txt' }).click()
  await dialog.locator('ins').scrollIntoViewIfNeeded()
  assert.equal((await groupsOf(dialog)).将恢复.length, 300)
  assert.ok((await widthOf(dialog.locator('pre'))) > 300)
  assert.ok((await web.leastContrast(dialog)) >= 4.5)
  for (const part of [dialog, dialog.getByRole('button', { name: '撤销 300 个文件' })]) assert.ok(await isInView(part))
  assert.ok(await dialog.locator('[aria-busy]').evaluate((list) => list.scrollWidth <= list.clientWidth))
  await phone.keyboard.press('Escape')
}

async function stalePreviewShowsAnew({ page, phone, workspace, file }) {
  const dialog = await openRewind(page, 4)
  await dialog.getByRole('checkbox', { name: 'pages/100.txt' }).uncheck()
  await send(phone, LICENCE)
  await phone.getByRole('region', { name: '守卫: 第 5 轮' }).waitFor()
  await dialog.getByRole('button', { name: 'Take back 299 files' }).click()
  await dialog
    .getByRole('alert')
    .getByText(/^Nothing was changed.*no longer as the preview showed/)
    .waitFor()
  // A second press must not confirm what nobody has read.
  await page.keyboard.press('Enter')
  assert.deepEqual(['LICENSE', 'pages/101.txt'].map(file), ['text\n', 'Hallo, and welcome.\n'])
  assert.deepEqual((await groupsOf(dialog))['Will be deleted'], ['x LICENSE'])
  await confirm(dialog, 'Take back 300 files')
  assert.deepEqual([file('LICENSE'), sh(workspace, 'grep -l Hallo pages/*')], [undefined, 'pages/100.txt\n'])
  assert.equal(readdirSync(join(workspace, 'pages')).length, 300)
  await redo(page)
}

async function anotherConversationRuns({ page, phone, workspace, file }) {
  await phone.setViewportSize({ width: 1280, height: 900 })
  await phone
    .getByRole('button', { name: /新会话|新建会话/ })
    .first()
    .click()
  await phone.getByRole('tab').first().waitFor({ state: 'detached' })
  await send(phone, ELSEWHERE)
  await until(() => file('node_modules/thinking') !== undefined)
  await confirm(await openRewind(page, 5), 'Take back 1 file')
  assert.equal(file('LICENSE'), undefined)
  writeFiles(workspace, { 'node_modules/thought': '' })
  await phone.getByText('It is fine.').waitFor()
  await redo(page)
}

async function bothAndRedo({ page, file }) {
  const dialog = await openRewind(page, 5)
  await dialog.getByRole('tab', { name: 'Both' }).click()
  await confirm(dialog, 'Rewind with 1 file')
  await until(async () => (await web.draft(page)) === LICENCE)
  await answerOf(page)
    .getByText(/^Took back 1 file/)
    .waitFor()
  assert.deepEqual([file('LICENSE'), await page.getByText('It is added.').count()], [undefined, 0])
  await redo(page)
  await page.getByText('It is added.').waitFor()
  assert.equal(file('LICENSE'), 'text\n')
}

async function conversationAlone({ page, file }) {
  const dialog = await openRewind(page, 1)
  await dialog.getByRole('tab', { name: 'Files' }).press('ArrowRight')
  assert.deepEqual(await groupsOf(dialog), {})
  await confirm(dialog, 'Rewind the conversation')
  await until(async () => (await web.draft(page)) === QUESTION)
  assert.ok(await isInView(answerOf(page).getByText(/no file was changed/)))
  assert.deepEqual([file('LICENSE'), await page.getByText('Tea and rice.').count()], ['text\n', 0])
}

test('the dialog of Rewind', async (t) => {
  const [workspace, home, open] = [folder(FILES), await web.webHome(), await web.startBrowser(t)]
  const model = await scriptedModel(SCRIPTS)
  t.after(model.close)
  const { url } = await web.startWeb(t, home, model)
  const page = await open(url)
  await web.dismissBanner(page)
  await web.chooseWorkspace(page, workspace)
  await send(page, QUESTION)
  const scene = { page, workspace, file: (name) => readIfThere(workspace, name) }

  let hasFailed = false
  /** A step after a failed one would only wait for its timeouts, so the test ends there. */
  async function step(name, run) {
    hasFailed = true
    await t.test(name, async () => {
      await run(scene)
      hasFailed = false
    })
    assert.ok(!hasFailed, `the steps after “${name}” have not run`)
  }

  await step('a turn that changed no file offers the conversation alone', async () => {
    const dialog = await openRewind(page, 1)
    assert.match(await dialog.innerText(), /“What is in the cart\?”.*no change to a file.*Rewind the conversation/s)
    await confirm(dialog, 'Cancel')
  })
  await step('saves during a test run come unticked and survive, by keyboard', savesDuringTestsSurvive)
  await step('afterwards there is one sentence and Redo, and the turn looks taken back', oneSentenceAndRedo)
  await step('a ticked doubtful change goes back, and an unticked file stays', ticksDecide)
  await step('one hunk goes back', oneHunkGoesBack)
  await step('a conflict on one line shows both versions, and ends either way', conflictIsFinished)
  await step('among 300 files the place is kept, and the dialog is in view', placeIsKept)
  scene.phone = await open(url, { locale: 'zh-CN', colorScheme: 'dark' })
  await scene.phone.getByRole('button', { name: '知道了' }).click()
  await scene.phone.getByText('Scripted.').first().click()
  await scene.phone.getByRole('tab', { name: '守卫' }).waitFor()
  await scene.phone.setViewportSize({ width: 390, height: 800 })
  await step('at 390 px, in Chinese and in the dark, diffs have the whole width', narrowDarkAndChinese)
  await step('a preview that a new turn has outdated shows itself anew', stalePreviewShowsAnew)
  await step('a rewind works while another conversation runs a command', anotherConversationRuns)
  await step('files and conversation go back together, and Redo returns to both', bothAndRedo)
  await step('the conversation goes back alone, to a message that changed no file', conversationAlone)
})
