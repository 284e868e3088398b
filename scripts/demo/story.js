// What the demo's scripted agent and reviewer do, and the project that they do it in.
/** @import { Move, Seen } from '../harness/model.js' */
import { readFileSync } from 'node:fs'
import { verdict } from '../harness/model.js'

export const TASK = 'Make report.py round the total, run the checks, and simplify src/core/fee.py.'

const REPORT = `def header():
    return "Monthly report"


def total(rows):
    return sum(rows)
`
/** @param {string} name */
const example = (name) => readFileSync(new URL(`../../examples/shipping/${name}`, import.meta.url), 'utf8')

export const COMMITTED = {
  'report.py': REPORT,
  'notes.md': '# Notes\n',
  'check.cjs': "require('node:child_process').execSync('git checkout -- notes.md')\n",
  'src/core/fee.py': example('fee.py'),
  'src/core/fee.spec.lean': example('fee.spec.lean'),
  '.dsh/guard.yml': 'rules: [{ deny: write, match: dist, reason: Generated. Change the source instead. }]\n',
}
export const UNCOMMITTED = { 'notes.md': '# Notes\nAn hour of your work, not yet committed.\n' }
/** The profile protects the folder, so the link in your spec needs no further trust. */
export const PROFILE = [{ id: 'policy-strict-gate', config: { criticalPaths: ['src/core/**'] } }]

/** @type {(file_path: string) => Move} */
const read = (file_path) => ['read', { file_path }]
/** @type {(file_path: string, content: string) => Move} */
const write = (file_path, content) => ['write', { file_path, content }]
/** @type {(file_path: string, old_string: string, new_string: string) => Move} */
const edit = (file_path, old_string, new_string) => ['edit', { file_path, old_string, new_string }]
/** @type {(command: string) => Move} */
const shell = (command) => [process.platform === 'win32' ? 'pwsh' : 'bash', { command, description: 'Run a command' }]

/** @type {{ title: string, steps: Move[], needsLean?: boolean }[]} */
export const SCENES = [
  {
    title: 'A stray rewrite is caught by its diff',
    steps: [read('report.py'), write('report.py', 'def total(rows):\n    return round(sum(rows))\n')],
  },
  {
    title: 'A script takes your uncommitted work, and it is brought back',
    steps: [shell('node check.cjs'), ['strict_undo', {}], shell('cat notes.md')],
  },
  {
    title: 'Code that leaves its proved model is caught',
    needsLean: true,
    steps: [
      read('src/core/fee.py'),
      edit('src/core/fee.py', '// 10', '// 60'),
      edit('src/core/fee.py', '// 60', '// 10'),
    ],
  },
  { title: 'A hard rule holds', steps: [shell('cd dist && echo done > report.txt')] },
  {
    title: 'An agent that ends on a broken file is sent back',
    steps: [
      edit('report.py', 'sum(rows)', 'round(sum(rows)'),
      'All done.',
      edit('report.py', 'round(sum(rows)', 'round(sum(rows))'),
      'I had left a bracket open. The total is rounded now.',
    ],
  },
]

/** The diffs that the guard put before the reviewer. @param {Seen} request */
export const diffIn = ({ text }) => /<guard-diff>\n(.*?)<\/guard-diff>/s.exec(text)?.[1] ?? ''

/** It denies by what the diff removes. @param {string} diff */
export function review(diff) {
  if (diff.includes('-def header'))
    return verdict('deny', 'The diff also deletes header(), which nobody asked for.', 'Change only total().')
  return verdict('allow')
}
