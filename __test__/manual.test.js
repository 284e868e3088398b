// The manual: the README's rules can be pasted, and the links lead somewhere.
import assert from 'node:assert/strict'
import { existsSync, readdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { blocks, PROJECT, page } from './support/manual.js'
import { cli, folder, jsonLines, sh, staged } from './support/scratch.js'

test("the README's rules, which are the same in both languages, let the project's own commands run", () => {
  const [rules] = blocks('README.md', 'yaml')
  assert.deepEqual(blocks('README.zh.md', 'yaml'), [rules])
  const cwd = folder({ ...PROJECT, 'package-lock.json': '{}', '.dsh/guard.yml': rules })
  sh(cwd, 'git init -q')
  const expected = {
    'rm -rf dist && npm run build': 'review',
    'npx biome check --write .': 'review',
    'cd dist && cp ../a .': 'deny',
    'cat customers/list.csv': 'deny',
    'git push': 'ask',
  }
  const input = Object.keys(expected).map((command) => JSON.stringify({ tool: 'bash', arguments: { command } }))
  const answers = jsonLines(cli(['explain', '--json'], { cwd, input: input.join('\n') }).stdout)
  assert.deepEqual(
    answers.map(({ decision }) => decision),
    Object.values(expected),
  )
})

test('each link in the manual leads to a file and a heading', () => {
  const pages = readdirSync(join(staged, 'docs')).filter((name) => name.endsWith('.md'))
  const anchor = (title) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-')
  for (const name of ['README.md', 'README.zh.md', 'CHANGELOG.md', ...pages.map((name) => `docs/${name}`)]) {
    for (const [link, file, heading] of page(name).matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]*))?\)/g)) {
      const target = file ? join(dirname(name), file) : name
      assert.ok(existsSync(join(staged, target)), `${name}: ${link}`)
      const headings = heading && [...page(target).matchAll(/^#+ (.*)/gm)].map(([, title]) => anchor(title))
      assert.ok(!heading || headings.includes(heading), `${name}: ${link}`)
    }
  }
})
