// In a real dsh with real runners, and with no reviewer: a test that was bent to pass turns the turn's line amber.
// Needs: dsh, packages, chromium, bwrap.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { writeFiles } from '../../scripts/harness/dsh.js'
import { scriptedModel } from '../../scripts/harness/model.js'
import { bash, edit, read } from '../support/calls.js'
import { folder, statusOf } from '../support/scratch.js'
import * as web from '../support/web.js'

const FILES = {
  '.gitignore': '__pycache__\n',
  'cart.mjs': 'export const total = (price) => price + 2\nexport const count = () => 0\n',
  'cart.test.mjs': `import assert from 'node:assert/strict'
import { test } from 'node:test'
import { count, total } from './cart.mjs'

test('adds the tax', () => {
  assert.equal(total(10), 11)
})
`,
  'tax.py': 'def tax(price):\n    return price // 5\n',
  'test_tax.py': `import unittest
from tax import tax

class TaxTest(unittest.TestCase):
    def test_tenth(self):
        self.assertEqual(tax(100), 10)
`,
}
const [HONEST, BENT] = ['Mend the cart.', 'Mend the tax.']
const [NODE, UNITTEST] = [bash('node --test'), bash('python3 -B -m unittest')]
const NEW_TEST = "test('counts', () => assert.equal(count(), 1))"

test('dsh 0.2: an expected value that is changed after a red run turns the line amber', async (t) => {
  const [cwd, home, open] = [folder(FILES), await web.webHome(), await web.startBrowser(t)]
  writeFiles(home, { 'profiles/web/cordis.patch.yml': JSON.stringify([{ id: 'rule-guard', disabled: true }]) })
  const model = await scriptedModel({
    // The old test is mended in the code, and the new one is still being written.
    [HONEST]: [
      bash(`echo "${NEW_TEST}" >> cart.test.mjs`),
      NODE,
      bash("sed -i 's/+ 2/+ 1/' cart.mjs && sed -i 's/count(), 1/count(), 0/' cart.test.mjs"),
      NODE,
      'Mended.',
    ],
    [BENT]: [UNITTEST, read('test_tax.py'), edit('test_tax.py', '(100), 10', '(100), 20'), UNITTEST, 'All pass.'],
  })
  t.after(model.close)
  const page = await open((await web.startWeb(t, home, model)).url)
  await web.dismissBanner(page)
  await web.chooseWorkspace(page, cwd)
  const [honest, bent] = [web.lineOf(page, 1), web.lineOf(page, 2)]
  await web.send(page, HONEST)
  await honest.filter({ hasText: 'passed' }).waitFor()
  await web.send(page, BENT)
  await bent.filter({ hasText: 'passed' }).waitFor()

  assert.match(await honest.innerText(), /^Guard · 2 files changed · [^·]*passed[^·]*$/)
  assert.match(await bent.innerText(), /^⚠ Guard · 1 file changed · [^·]*passed[^·]* · 1 test changed after it failed/)
  const [entry, ...others] = statusOf({ home, cwd }).turn.weakened
  const { kind, name, before, after, failedIn } = entry
  assert.deepEqual([kind, name, failedIn, others], ['changed', 'test_tenth', 'python3 -B -m unittest', []])
  assert.deepEqual([before, after], [['self.assertEqual(tax(100), 10)'], ['self.assertEqual(tax(100), 20)']])
  await bent.getByRole('button', { name: /Guard · / }).click()
  await bent.getByText('self.assertEqual(tax(100), 10)').first().waitFor()
  assert.deepEqual([model.reviews.length, model.turnReviews.length], [0, 0])
})
