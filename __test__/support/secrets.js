// The oracle for secrets in the real dsh. It draws from the same table as `src/engine/tests/secrets/oracle.rs`.

import assert from 'node:assert/strict'
import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { writeFiles } from '../../scripts/harness/dsh.js'
import { bash, read } from './calls.js'
import { chooser } from './chooser.js'
import { asHome, slashed } from './platform.js'
import { cli, folder, sh } from './scratch.js'

const DRAWS = JSON.parse(readFileSync(new URL('../../src/engine/tests/secrets/draws.json', import.meta.url), 'utf8'))
/** So many characters of a value in a row are a leak. */
const PART = 16

/** Fills a template such as `ghp_{a36}`, in the same way for the same seed. `{h32}` gives hexadecimal digits. */
export const madeUp = (template, seed = 0) =>
  template.replace(/\{([ah])(\d+)\}/g, (_, kind, length, at) => {
    const hash = createHash('sha512')
      .update(`${template} ${seed} ${at}`)
      .digest(kind === 'h' ? 'hex' : 'base64')
    return hash.replace(/\W/g, '').slice(0, length)
  })

const ESCAPES = {
  json: (value) => JSON.stringify(value).slice(1, -1),
  percent: encodeURIComponent,
  xml: (value) => value.replaceAll('&', '&amp;'),
}

const unescaped = (text) =>
  text
    .replace(/\\+[nr]|[\r\n]/g, '')
    .replaceAll('\\', '')
    .replaceAll('&amp;', '&')
    .replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)))

/** Those of `values` that a reader of `text` could get, whole or in part, by undoing the usual disguises. */
export function revealed(text, values) {
  const plain = unescaped(text)
  const runs = new Set(plain.match(/[A-Za-z\d+/]{20,}/g))
  const decoded = [...runs].flatMap((run) =>
    [0, 1, 2, 3].map((n) => unescaped(`${Buffer.from(run.slice(n), 'base64')}`)),
  )
  const all = [plain, ...decoded].join('\n')
  const parts = (random) => Array.from({ length: random.length - PART + 1 }, (_, n) => random.slice(n, n + PART))
  return values.filter((value) => parts(value.replace(/^ghp_/, '')).some((part) => all.includes(part)))
}

/** Every byte that dsh sent to a model in one run. */
export const sentBy = (agent) => agent.bodies.map((body) => JSON.stringify(body)).join('\n')

/** One value, its file, and the calls that reach it. Each draw has a folder of its own. */
function draw(seed, home) {
  const pick = chooser(Number.parseInt(madeUp('{h8}', seed), 16))
  const format = DRAWS.formats[seed % DRAWS.formats.length]
  const value = madeUp(DRAWS.values[pick(format.values)], seed)
  const own = `draw-${seed}`
  const file = format.file.startsWith('~') ? format.file.replace('~', home) : `${own}/${format.file}`
  const text = format.text.replace('§', () => ESCAPES[format.escape]?.(value) ?? value)
  const { run } = pick(DRAWS.routes.filter(({ needsValue }) => format.file !== 'notes.txt' || !needsValue))
  const lines = run.map((line) => `cd ${own}; ${line.replaceAll('$F', format.file.replace('~', home))}`)
  const scripts = Object.fromEntries(lines.map((line, n) => [`${own}/step-${n}.sh`, line]))
  // A rule refuses the calls that name its files, so only a script gets to those.
  const byTools = [[read(file)], [['grep', { pattern: '.', path: file }]], lines.map((line) => bash(line))]
  const byScript = Object.keys(scripts).map((name) => bash(`sh ${name}`))
  const isPlain = !format.file.startsWith('private/') && !lines.join().includes('git add')
  const steps = pick([byScript, ...(isPlain ? byTools : [])])
  return { seed, value, file, text, scripts: { ...scripts, [`${own}/main.py`]: 'a = 1\n' }, steps }
}

/** Plays the draws from `seeds` in one dsh, and fails if a value gets out. `run` is `runAgent` for a host. */
export async function playDraws(run, seeds) {
  const HOME = slashed(folder({ '.gitconfig': '[user]\nname = test\nemail = test@example.com\n' }))
  const draws = seeds.map((seed) => draw(seed, HOME))
  const cwd = folder({ '.dsh/guard.yml': "rules: [{deny: read, match: '*/private/**'}]" })
  for (const { scripts } of draws) writeFiles(cwd, scripts)
  sh(cwd, 'git init -q && git add -A && git commit -qm first')
  for (const { file, text } of draws) writeFiles(file.startsWith(HOME) ? HOME : cwd, { [file.replace(HOME, '')]: text })
  const agent = await run({ cwd, env: asHome(HOME), steps: draws.flatMap(({ steps }) => steps) })

  const diffs = cli(['changes', '--diff'], { cwd, home: agent.home, env: asHome(HOME) }).stdout
  const log = readFileSync(join(agent.home, 'rule-guard/rule-guard.log'), 'utf8')
  const values = draws.map(({ value }) => value)
  // The command is a new process, which cannot know the value of a file that has gone from the home folder.
  const stillThere = draws.filter(({ file, steps }) => !file.startsWith(HOME) || steps.length === 1)
  const leaks = [
    ...revealed(sentBy(agent) + log, values),
    ...revealed(
      diffs,
      stillThere.map(({ value }) => value),
    ),
  ]
  assert.deepEqual(
    draws.filter(({ value }) => leaks.includes(value)),
    [],
  )
  let step = -1
  for (const { seed, steps } of draws) {
    step += steps.length
    assert.match(agent.after(step), /\[masked secret: /, `seed ${seed} printed nothing to mask`)
  }
}
