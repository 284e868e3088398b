// dsh's web GUI with the plugin, and a person at it in Chromium.
import { fileURLToPath } from 'node:url'
import { chromium } from 'playwright-core'
import { addPlugin, startDsh } from '../../scripts/harness/dsh.js'
import { host } from '../../scripts/harness/tools.js'
import { folder, staged, until } from './scratch.js'

export async function webHome() {
  const home = folder()
  await addPlugin(host('0.2'), staged, { home }, 'web')
  return home
}

/** `model` is a scripted one. Gives the GUI's address, and a way to stop it. */
export async function startWeb(t, home, model) {
  const NODE_OPTIONS = `--require ${fileURLToPath(new URL('page-0.2.cjs', import.meta.url))}`
  const env = { ...model.env, DSH_PERMISSION_MODE: 'workspace-write', SSH_CONNECTION: 'x', NODE_OPTIONS }
  const { child, ended } = startDsh(host('0.2'), ['web', '--no-open', '--port', '0'], { home, env })
  const stop = () => {
    child.kill()
    return ended
  }
  t.after(stop)
  let printed = ''
  child.stdout.on('data', (text) => {
    printed += text
  })
  return { url: await until(() => /dsh web: (\S+)/.exec(printed)?.[1]), stop }
}

/** dsh shows this notice once. It can come late, and then closes whatever the person has begun. */
async function acceptWelcome(page) {
  const button = page.getByRole('button', { name: /^(Continue|继续)$/ })
  await button.click()
  await button.waitFor({ state: 'detached' })
}

export async function startBrowser(t) {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM })
  t.after(() => browser.close())
  let isFirstPage = true
  return async (url, options) => {
    const page = await browser.newPage({ locale: 'en-US', viewport: { width: 1280, height: 900 }, ...options })
    page.setDefaultTimeout(60_000)
    await page.goto(url)
    if (isFirstPage) await acceptWelcome(page)
    isFirstPage = false
    return page
  }
}

export async function chooseWorkspace(page, workspace) {
  await page.getByText('Choose workspace').first().click()
  await page.getByRole('button', { name: 'Edit path' }).click()
  await page.getByRole('textbox', { name: 'Edit path' }).fill(workspace)
  await page.keyboard.press('Enter')
  await page.getByRole('button', { name: 'Open', exact: true }).click()
  await page.getByRole('dialog').waitFor({ state: 'detached' })
}

const composer = (page) => page.locator('[contenteditable=true]').first()

export const draft = (page) => composer(page).evaluate((box) => box.textContent.trim())

export async function send(page, message) {
  await composer(page).fill(message)
  await page.keyboard.press('Enter')
}

export async function openTab(page, name = 'Guard') {
  await page.getByRole('tab', { name }).click()
  return page.getByRole('region', { name, exact: true })
}

export async function dismissBanner(page) {
  const banner = page.getByRole('complementary', { name: 'dsh-strict-guard is on' })
  const text = await banner.innerText()
  await banner.getByRole('button', { name: 'Got it' }).click()
  await banner.waitFor({ state: 'detached' })
  return text
}

/** The least contrast of any visible text in `region` against what lies behind it. */
export const leastContrast = (region) =>
  region.evaluate((root) => {
    const channels = (colour) => colour.match(/[\d.]+/g).map(Number)
    const over = ([r, g, b, alpha = 1], below) => [r, g, b].map((value, n) => value * alpha + below[n] * (1 - alpha))
    const behind = (element) =>
      element
        ? over(channels(getComputedStyle(element).backgroundColor), behind(element.parentElement))
        : [255, 255, 255]
    const linear = (value) => (value <= 10 ? value / 3294.6 : ((value / 255 + 0.055) / 1.055) ** 2.4)
    const light = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05
    const hasText = (element) => element.checkVisibility() && [...element.childNodes].some((node) => node.data?.trim())
    const ratios = [...root.querySelectorAll('*')].filter(hasText).map((element) => {
      const ground = behind(element)
      const ratio = light(over(channels(getComputedStyle(element).color), ground)) / light(ground)
      return Math.max(ratio, 1 / ratio)
    })
    if (ratios.length === 0) throw new Error('It shows no text')
    return Math.min(...ratios)
  })

/** The guard's line under a turn in the chat. */
export const lineOf = (page, turn) => page.getByRole('region', { name: `Guard: Turn ${turn}`, exact: true })

/** The answer to the last button, above the composer. */
export const answerOf = (page, name = 'Guard') => page.getByRole('status', { name, exact: true })

/** The dialog, once its preview has come. */
export async function dialogOf(page) {
  const dialog = page.getByRole('dialog')
  await dialog.locator('[aria-busy=false]').waitFor()
  return dialog
}

export async function openRewind(page, turn) {
  await page.getByRole('button', { name: `Rewind: Turn ${turn}`, exact: true }).click()
  return dialogOf(page)
}

/** Presses the dialog's button of this name, and waits until the dialog has done its work. */
export async function confirm(dialog, name) {
  await dialog.getByRole('button', { name, exact: true }).click()
  await dialog.waitFor({ state: 'detached' })
}

/** The dialog's groups by their names, each with its files. A ticked one has an `x` before it. */
export const groupsOf = (dialog) =>
  dialog.getByRole('group').evaluateAll((groups) => {
    const row = (box) => `${box.checked ? 'x' : '-'} ${box.labels[0].textContent}`
    const rows = (group) => [...group.querySelectorAll('li [type=checkbox]')].map(row)
    return Object.fromEntries(groups.map((group) => [group.ariaLabel, rows(group)]))
  })

/** Whether all of an element is within the window, with nothing over its middle. */
export const isInView = (locator) =>
  locator.evaluate((element) => {
    const { left, top, right, bottom } = element.getBoundingClientRect()
    const onTop = document.elementFromPoint((left + right) / 2, (top + bottom) / 2)
    return left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight && element.contains(onTop)
  })
