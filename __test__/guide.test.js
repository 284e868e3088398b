// The manual: the guide's commands give what it shows, the README's rules can be pasted, and the links lead somewhere.
// Needs: dsh.
import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { promisify } from 'node:util'
import { writeFiles } from '../scripts/harness/dsh.js'
import { scriptedModel } from '../scripts/harness/model.js'
import { host, pathWith } from '../scripts/harness/tools.js'
import { runAgent } from './support/agent.js'
import { bash, edit, read } from './support/calls.js'
import { cli, folder, jsonLines, sh, staged } from './support/scratch.js'

const page = (name) => readFileSync(join(staged, name), 'utf8')
const blocks = (name, kind) =>
  [...page(name).matchAll(new RegExp(`^\`{3}${kind}\n(.*?)^\`{3}`, 'gms'))].map(([, text]) => text)
const linesOf = (kind) => blocks('docs/guide.md', kind).flatMap((text) => text.trim().split('\n'))

const PROJECT = {
  'package.json': JSON.stringify({ scripts: { build: 'cp src/app.js dist/', test: 'node test/total.test.js' } }),
  '.gitignore': 'dist\n.env\n',
  '.env': 'API_KEY=sk-4fT9xQ2mZ7pL1vB8nR6c\n',
  'src/app.js': 'exports.total = (rows) => rows.reduce((a, b) => a + b, 0)\n',
  'dist/app.js': '',
  'test/total.test.js': `const { test } = require('node:test')
test('adds', (t) => require('node:assert').equal(require('../src/app.js').total([1, 2]), 3))
test('rounds cents', (t) => require('node:assert').equal(require('../src/app.js').total([0.1, 0.2]), 0.3))
`,
}

test("the guide's commands run, and print what it shows", async (t) => {
  const [home, cwd, dsh] = [folder(), folder(PROJECT), host('0.2')]
  sh(cwd, 'git init -q && git add . && git commit -qm Start')
  const fix = [
    read('src/app.js'),
    edit('src/app.js', 'rows.reduce((a, b) => a + b, 0)', '+rows.reduce((a, b) => a + b, 0).toFixed(2)'),
  ]
  const model = await scriptedModel({ 'Round the total to cents': fix })
  t.after(model.close)
  const [install, init, inCi] = blocks('docs/guide.md', 'sh')
  const { NODE_TEST_CONTEXT: _, ...outer } = process.env
  const bin = folder()
  symlinkSync(dsh.dsh, join(bin, 'dsh'))
  const PATH = pathWith(bin, ...dsh.folders)
  const env = {
    ...outer,
    ...model.env,
    PATH,
    DSH_HOME: home,
    DSH_TELEMETRY_MODE: 'DISABLED',
    DSH_PERMISSION_MODE: 'danger-full-access',
  }
  const inShell = async (script, cwd) =>
    (await promisify(execFile)('bash', ['--norc', '-ec', script], { cwd, env })).stdout

  // `npm test` has built the addon already, and a release build takes minutes.
  env.PATH = (await inShell(`${install.replace('npm run build\n', '')}echo "$PATH"`, staged)).trim().split('\n').at(-1)
  assert.match(await inShell(init, cwd), /Wrote \.dsh\/guard\.yml.*deny: write dist.*Trusted: .*npm test/s)

  const agent = await runAgent('0.2', {
    home,
    cwd,
    env: { TYPED: JSON.stringify(linesOf('chat')) },
    steps: [
      bash('echo fixed > dist/app.js'),
      'Refused.',
      bash("echo fixed > dist/app.js; sed -i '$d' test/total.test.js"),
    ],
    scenario: async ({ open }) => {
      const [session, said] = [await open(), []]
      await session.say('Tidy the project files.')
      for (const line of JSON.parse(process.env.TYPED)) {
        if (line === '/guard') await session.say('Go on.')
        said.push(await session.command(line))
      }
      return said
    },
  })
  const printed = [agent.after(0), ...agent.result].join('\n')
  for (const line of linesOf('text')) assert.ok(printed.includes(line), `${line}\nis not in:\n${printed}`)
  assert.doesNotMatch(printed, /Use \/guard/)
  assert.match(agent.result.slice(-3).join('\n'), /would be put back: 2.*as they were: 2.*as they were: 2/s)

  writeFiles(home, { 'profiles/headless/cordis.patch.yml': '[]' })
  sh(cwd, 'git checkout -q test')
  assert.match(await inShell(inCi, cwd), /"testCommand":"npm test"/)
})

test("the README's rules, which are the same in both languages, let the project's own commands run", () => {
  const [rules] = blocks('README.md', 'yaml')
  assert.deepEqual(blocks('README.zh.md', 'yaml'), [rules])
  const cwd = folder({ ...PROJECT, 'package-lock.json': '{}', '.dsh/guard.yml': rules })
  sh(cwd, 'git init -q')
  const expected = {
    'rm -rf dist && npm run build': 'review',
    'npx biome check --write .': 'review',
    'cd dist && cp ../a .': 'deny',
    'cat .env': 'deny',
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
  for (const name of ['README.md', 'README.zh.md', ...pages.map((name) => `docs/${name}`)]) {
    for (const [link, file, heading] of page(name).matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]*))?\)/g)) {
      const target = file ? join(dirname(name), file) : name
      assert.ok(existsSync(join(staged, target)), `${name}: ${link}`)
      const headings = heading && [...page(target).matchAll(/^#+ (.*)/gm)].map(([, title]) => anchor(title))
      assert.ok(!heading || headings.includes(heading), `${name}: ${link}`)
    }
  }
})
