// The pages of the manual, and a project to try its examples in.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { staged } from './scratch.js'

export const page = (name) => readFileSync(join(staged, name), 'utf8')
export const blocks = (name, kind) =>
  [...page(name).matchAll(new RegExp(`^\`{3}${kind}\n(.*?)^\`{3}`, 'gms'))].map(([, text]) => text)

export const PROJECT = {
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
