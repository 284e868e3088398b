// `/guard init` and `/guard trust` on a front end and a back end, whose real tests run in dsh's sandbox.
// Needs: dsh, bwrap.

import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { python } from '../../scripts/harness/tools.js'
import { inDsh } from '../support/agent.js'
import { bash, read, write } from '../support/calls.js'
import { folder, sh } from '../support/scratch.js'

const FILES = {
  '.gitignore': '.venv\n__pycache__\n',
  'web/package.json': JSON.stringify({ scripts: { test: 'node --test' } }),
  'web/package-lock.json': '{}\n',
  'web/a.test.js': "require('node:test')('renders', () => {})\n",
  'api/requirements.txt': '',
  'api/cart.py': 'TOTAL = 3\n',
  'api/tests/__init__.py': '',
  'api/tests/test_cart.py': `import unittest, cart
class Cart(unittest.TestCase):
    def test_total(self): self.assertEqual(cart.TOTAL, 3)
`,
}

inDsh('each part gets its own tests, and git may stash the lock file', async (run) => {
  const cwd = folder(FILES)
  execFileSync(python, ['-m', 'venv', '--without-pip', 'api/.venv'], { cwd })
  sh(cwd, 'git init -q && git add . && git commit -qm Start && echo [] > web/package-lock.json')
  const agent = await run({
    cwd,
    env: { DSH_PERMISSION_MODE: 'workspace-write' },
    steps: [
      bash('git stash'),
      bash('git stash pop'),
      read('api/cart.py'),
      write('api/cart.py', 'TOTAL = 40\n'),
      'Done.',
    ],
    scenario: async ({ open }) => {
      const session = await open()
      const said = [await session.command('/guard init'), await session.command('/guard trust')]
      await session.say('Tidy the project files.')
      return said
    },
  })
  const [proposed, tried] = agent.result
  assert.match(proposed, /cd api && \.venv\/bin\/python -m unittest.*cd web && npm test.*\/guard trust/s)
  assert.equal(tried.match(/once: it passes/g)?.length, 2, tried)
  assert.match(agent.after(0), /Saved working directory/)
  assert.match(agent.after(1), /Dropped/)
  assert.match(agent.after(4), /cd api && .* fails after this turn's changes.*40 != 3/s)
})
