// Linked functions: how many mutations are caught, false alarms, and the cost of one check.
import { execFileSync, spawnSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import ts from 'typescript'
import { write } from '../__test__/support/calls.js'
import { folder } from '../__test__/support/scratch.js'
import { FUNCTIONS } from './functions.js'
import { mountPlugin } from './plugin.js'
import { duration, median, percent, report, timed } from './report.js'

const SWAPS = {
  '+': ['-'],
  '-': ['+'],
  '*': ['+'],
  '%': ['+'],
  '/': ['*'],
  '//': ['%'],
  '<=': ['<', '>'],
  '>=': ['>', '<'],
  '>': ['>=', '<'],
  '==': ['!='],
  '!=': ['=='],
  and: ['or'],
  or: ['and'],
  min: ['max'],
  max: ['min'],
  floor: ['ceil'],
}

/** Each number made one more, one less and doubled, and each operator swapped. */
function mutations(code) {
  return [...code.matchAll(/\b\d+\b|(?<= )[-+*%/<>=!]+(?= )|\b(?:and|or|min|max|floor)\b/g)].flatMap((found) => {
    const n = Number(found[0])
    const others = Number.isNaN(n) ? (SWAPS[found[0]] ?? []) : new Set([n + 1, Math.abs(n - 1), 2 * n || 2])
    return [...others].map((other) => code.slice(0, found.index) + other + code.slice(found.index + found[0].length))
  })
}

/** Inputs that owe nothing to the guard's own: small ones exhaustively, and each number to 60,000. */
function inputsOf(name) {
  const range = (from, to) => Array.from({ length: to - from }, (_, n) => from + n)
  const product = (...sets) => sets.reduce((all, set) => all.flatMap((some) => set.map((x) => [...some, x])), [[]])
  const lists = (items) => range(0, 5).flatMap((length) => product(...Array(length).fill(items)))
  const special = {
    runs: lists([-1, 0, 1, 2, 3]).map((list) => [list]),
    mask: range(0, 12).map((length) => ['abcdefghijkl'.slice(0, length)]),
    clamp: product(range(-3, 4), range(-3, 4), range(-3, 4)),
    pages: product(range(0, 40), range(1, 9)),
    backoff: product(range(0, 20), [true, false]),
    total: range(0, 11_000).map((price) => [
      [
        [price, 1],
        [2, 4],
      ],
    ]),
  }
  return special[name] ?? range(0, 60_000).map((n) => [n])
}

/** What `code` gives for all those inputs, as text. */
function behaviour(file, name, code) {
  const inputs = inputsOf(name)
  if (file.endsWith('.py')) {
    const program = `${code}\nimport json, sys\nprint([${name}(*x) for x in json.load(sys.stdin)])`
    return String(spawnSync('python3', ['-c', program], { input: JSON.stringify(inputs), maxBuffer: 1 << 28 }).stdout)
  }
  const call = new Function(`${ts.transpile(code.replace('export ', ''), { target: 'esnext' })}; return ${name}`)()
  return JSON.stringify(inputs.map((input) => call(...input) ?? null))
}

const root = folder()
const plugin = await mountPlugin(root, ['rule-guard'], { gate: { criticalPaths: ['**'] } })
const change = async (file, code) => {
  const notices = await plugin.call(write(file, code), () => writeFileSync(join(root, file), code))
  return notices.join('\n')
}
const counts = { changing: 0, caught: 0, neutral: 0, alarms: 0 }
for (const { file, model, code, same } of FUNCTIONS) {
  const [name] = file.split('.')
  writeFileSync(join(root, file), code)
  writeFileSync(join(root, `${name}.spec.lean`), `-- models: ${name}\n${model}\ntheorem t : ${name} = ${name} := rfl\n`)
  const original = behaviour(file, name, code)
  for (const variant of [...mutations(code), same, code]) {
    const notices = await change(file, variant)
    if (behaviour(file, name, variant) === original) {
      counts.neutral++
      counts.alarms += notices !== ''
      if (notices) console.log(`    alarm: ${variant}\n    ${notices}`)
    } else {
      counts.changing++
      counts.caught += notices.includes('disagrees')
      if (!notices.includes('disagrees')) console.log(`    missed: ${variant}`)
    }
  }
}
const { changing, caught, neutral, alarms } = counts
report(
  'mutations that change a result, caught',
  percent(caught, changing),
  '95%',
  changing >= 100 && caught >= 0.95 * changing,
)
report(`alarms on ${neutral} rewrites that change nothing`, alarms, 'none', alarms === 0)

for (const [{ file, code }, comment, ...start] of [
  [FUNCTIONS[0], '#', 'python3', '-c', ''],
  [FUNCTIONS[8], '//', 'node', '-e', ''],
]) {
  const [ours, theirs] = [[], []]
  for (let n = 0; n < 21; n++) {
    ours.push(await timed(() => change(file, `${code}\n${comment} ${'x'.repeat(n)}\n`)))
    theirs.push(await timed(() => execFileSync(start[0], start.slice(1))))
  }
  const result = `${duration(median(ours))}; ${start[0]} starts in ${duration(median(theirs))}`
  report(`a write to ${file} with its check`, result, 'under 3 times that', median(ours) < 3 * median(theirs))
}
plugin.close()
