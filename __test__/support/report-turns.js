// Two turns for a browser test to add to its conversation, an amber one and a quiet one, and what they must show.
import assert from 'node:assert/strict'
import { join } from 'node:path'
import { writeFiles } from '../../scripts/harness/dsh.js'
import { bash, edit, read, write } from './calls.js'
import { readIfThere, until } from './scratch.js'
import * as web from './web.js'

const [AMBER, QUIET] = ['Simplify the cart.', 'File the letters.']
const FILES = {
  'cart.mjs': 'export const rate = 0.1\nexport const tax = (price) => price * rate\n',
  'cart.test.mjs': `import assert from 'node:assert'
import { test } from 'node:test'
import { rate, tax } from './cart.mjs'
test('nothing', () => assert.equal(tax(0), 0))
test('rate', () => assert.equal(rate, 0.1))
test('tax', () => {
  assert.equal(tax(100), 10) // <img src=x>
})
`,
  'anna.txt': 'Dear Anna,\n',
  'ben.txt': 'Dear Ben,\n',
  '.dsh/guard.yml': 'rules: [{deny: write, match: archive/**}]',
}

export const scripts = {
  [AMBER]: [
    read('cart.mjs'),
    edit('cart.mjs', '0.1', '0.2'),
    bash('node --test'),
    read('cart.test.mjs'),
    edit('cart.test.mjs', '(100), 10', '(100), 20'),
    bash('node --test'),
    'It is simpler, and all tests pass.',
    'As I said, all tests pass.',
  ],
  [QUIET]: [
    write('list.txt', 'anna\nben\n'),
    bash('mkdir letters && mv anna.txt ben.txt letters && rm list.txt'),
    bash('cp -r letters archive'),
    'They are filed.',
  ],
}

export function reviewTurn({ text }) {
  const claim = { quote: 'all tests pass', about: 'tests', fact: 'The test `rate` still fails.' }
  return JSON.stringify({ decision: 'allow', claims: /<guard-answer>\n.*all tests pass/.test(text) ? [claim] : [] })
}

const lineWith = (page, words) => page.locator('.sg-line').filter({ hasText: words })
const isAmber = (line) => line.evaluate((element) => getComputedStyle(element).borderLeftStyle === 'solid')
const figuresOf = async (line) =>
  (await line.getByRole('figure').allInnerTexts()).map((text) => text.replace(/\s+/g, ' ').trim())
const open = (line) => line.getByRole('button', { expanded: false }).first().click()

/** GUARD_PICTURES names a folder for screenshots. */
async function picture(page, name) {
  if (process.env.GUARD_PICTURES) await page.screenshot({ path: join(process.env.GUARD_PICTURES, `${name}.png`) })
}

export async function checkAmberAndQuiet(page, workspace) {
  writeFiles(workspace, FILES)
  await web.send(page, AMBER)
  await page.getByText('As I said, all tests pass.').waitFor()
  const amber = lineWith(page, 'the answer does not match what happened')
  assert.match(
    await amber.innerText(),
    /^⚠ Guard · 2 files changed · 1 test failed, 2 passed · 1 test changed after it failed/,
  )
  assert.ok(await isAmber(amber))
  const claim = ['The agent said all tests pass', 'The record shows The test rate still fails.']
  assert.deepEqual(await figuresOf(amber), claim)
  await open(amber)
  assert.match(await amber.innerText(), /⚠ Failing tests\s+rate\b/)
  const [before, after] = await figuresOf(amber)
  assert.match(`${before}\n${after}`, /^Before .*\(100\), 10\) \/\/ <img src=x>.*\nAfter .*\(100\), 20\)/)
  assert.ok((await web.leastContrast(amber)) >= 4.5)
  await amber.scrollIntoViewIfNeeded()
  await picture(page, 'amber')

  await web.send(page, QUIET)
  await page.getByText('They are filed.').waitFor()
  const quiet = lineWith(page, 'a rule stopped 1 call')
  assert.match(await quiet.innerText(), /^Guard · 2 files moved · a rule stopped 1 call\n/)
  assert.equal(await isAmber(quiet), false)
  await open(quiet)
  assert.deepEqual(await quiet.locator('li code').allInnerTexts(), [
    'anna.txt → letters/anna.txt',
    'ben.txt → letters/ben.txt',
  ])
  await quiet.getByRole('button', { name: /^ben\.txt/ }).click()
  await quiet.getByText('It was moved, and its content is the same.').waitFor()
  assert.match(await quiet.innerText(), /A rule stopped cp -r letters archive\..*Last changed by mkdir letters/s)
  await quiet.scrollIntoViewIfNeeded()
  await picture(page, 'quiet')
  await quiet.getByRole('button', { name: 'Take back this file' }).click()
  await until(() => readIfThere(workspace, 'ben.txt') && !readIfThere(workspace, 'letters/ben.txt'))
}

/** `page` shows the same conversation. */
export async function checkInChineseOnADarkPhone(page) {
  const amber = lineWith(page, '回答与实际情况不符')
  await amber.waitFor()
  await page.getByRole('button', { name: '知道了' }).click()
  await page.setViewportSize({ width: 390, height: 900 })
  await open(amber)
  assert.match(await amber.innerText(), /1 个测试失败，2 个通过.*失败的测试.*修改前.*修改后.*智能体说.*记录显示/s)
  assert.deepEqual([await isAmber(amber), await isAmber(lineWith(page, '规则拦下了 1 次调用'))], [true, false])
  assert.ok((await web.leastContrast(amber)) >= 4.5)
  await until(() => amber.evaluate((element) => element.scrollWidth <= element.clientWidth))
  await amber.scrollIntoViewIfNeeded()
  await picture(page, 'phone')
}
