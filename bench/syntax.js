// The syntax checks against each language's own tool: false alarms, broken copies caught, speed and scaling.
// BENCH_LANGUAGES, a regex, picks some languages and leaves out the timings.

import { spawnSync } from 'node:child_process'
import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { write } from '../__test__/support/calls.js'
import { chooser } from '../__test__/support/chooser.js'
import { cli, folder, jsonLines } from '../__test__/support/scratch.js'
import { LANGUAGES, python } from './compilers.js'
import { mountPlugin } from './plugin.js'
import { duration, evenly, median, percent, report, timed } from './report.js'

const FILES_PER_LANGUAGE = 4000
const COPIES_PER_LANGUAGE = 600
const pick = chooser(1)

function check(files) {
  const batches = Array.from({ length: Math.ceil(files.length / 500) }, (_, n) => files.slice(500 * n, 500 * n + 500))
  return batches.flatMap((batch) => jsonLines(cli(['check', '--json', ...batch], { maxBuffer: 1 << 28 }).stdout))
}

/** One slip at a random mark: it is dropped or doubled, another is put before it, or its line or the rest is lost. */
function damage(text, file) {
  // Of a page or a component, only the scripts are checked.
  const [, script] = (/\.(html|vue|svelte)$/.test(file) && /<script[^>]*>(\s*[^\s<].*?)<\/script/s.exec(text)) || []
  if (script) return text.replace(script, () => damage(script, ''))
  const at = pick([...text.matchAll(/[()[\]{}'",:;=]/g)])?.index ?? 0
  const [head, tail] = [text.slice(0, at), text.slice(at)]
  return pick([
    head + tail.slice(1),
    head + tail[0] + tail,
    head + pick([...'()[]{}"']) + tail,
    head + tail.replace(/.*/, ''),
    head,
  ])
}

const accepted = {}
const totals = { files: 0, alarms: 0, broken: 0, caught: 0 }
for (const [language, [found, judge]] of Object.entries(LANGUAGES)) {
  if (!RegExp(process.env.BENCH_LANGUAGES ?? '').test(language)) continue
  const keep = (files, wanted) =>
    (files.length ? judge(files) : []).flatMap((verdict, n) => (verdict === wanted ? files[n] : []))
  const files = keep(evenly(found, FILES_PER_LANGUAGE), true)
  const verdicts = check(files)
  const alarms = verdicts.filter(({ verdict }) => verdict === 'error')
  const unchecked = verdicts.filter(({ verdict }) => verdict === 'not-checked')
  const small = verdicts
    .filter(({ path, verdict }) => verdict === 'ok' && statSync(path).size < 100_000)
    .map(({ path }) => path)
  const originals = Array.from({ length: Math.min(COPIES_PER_LANGUAGE, 4 * small.length) }, () => pick(small))
  const copies = Object.fromEntries(
    originals.map((file, n) => [`${n}/${basename(file)}`, damage(readFileSync(file, 'utf8'), file)]),
  )
  const root = folder(copies)
  const broken = check(
    keep(
      Object.keys(copies).map((name) => join(root, name)),
      false,
    ),
  )
  const caught = broken.filter(({ verdict }) => verdict === 'error')
  report(
    language,
    `${files.length} files, ${alarms.length} false alarms, ${unchecked.length} not checked; caught ${percent(caught.length, broken.length)}`,
    'no alarm; 95%',
    alarms.length === 0 && caught.length >= 0.95 * broken.length,
  )
  for (const { path, diagnostics } of alarms)
    console.log(`    ${path}:${diagnostics[0].line}: ${diagnostics[0].message}`)
  for (const [name, more] of Object.entries({ files, alarms, broken, caught })) totals[name] += more.length
  accepted[language] = small
}
report(
  'false alarms',
  `${totals.alarms} in ${totals.files} files`,
  'none in 10,000',
  totals.alarms === 0 && totals.files >= 10_000,
)
report('broken copies caught', percent(totals.caught, totals.broken), '98%', totals.caught >= 0.98 * totals.broken)

if (process.env.BENCH_LANGUAGES) process.exit()

const workspace = folder()
const plugin = await mountPlugin(workspace, ['rule-guard'])
/** The file is written beforehand, so that the time is the guard's alone. */
async function afterWrite(name, text) {
  writeFileSync(join(workspace, name), text)
  const time = await timed(() => plugin.call(write(name, text), { after: text }))
  rmSync(join(workspace, name))
  return time
}
for (const [language, tool, ...argv] of [
  ['JavaScript', 'node --check', process.execPath, '--check'],
  ['Python', 'python -m py_compile', python, '-m', 'py_compile'],
]) {
  const [checked, unchecked, theirs] = [[], [], []]
  const files = evenly(accepted[language], 200)
  for (const file of files) {
    const text = readFileSync(file, 'utf8')
    checked.push(await afterWrite(basename(file), text))
    // The same write with no checker: the ledger's part, and the other gates'.
    unchecked.push(await afterWrite(`${basename(file)}.txt`, text))
  }
  // Nothing else from the environment, where a variable can make either tool start several times slower.
  const env = { PYTHONPYCACHEPREFIX: folder() }
  for (const file of files) theirs.push(await timed(() => spawnSync(argv[0], [...argv.slice(1), file], { env })))
  const [whole, rest, slow] = [checked, unchecked, theirs].map(median)
  const fast = whole - rest
  report(
    `${language}, median of ${files.length} files`,
    `${duration(fast)} of a write's ${duration(whole)}; ${tool} ${duration(slow)}; ${(slow / fast).toFixed(0)} times`,
    '100 times',
    slow >= 100 * fast,
  )
}

const UNITS = {
  py: (n) => `def f${n}(a, b):\n    return [a + b for a in range(${n})]\n`,
  js: (n) => `function f${n}(a, b) { return [a + b, ${n}] }\n`,
  ts: (n) => `function f${n}(a: number, b: A<B>) { return [a + b, ${n}] }\n`,
  jsonl: (n) => `{"a": [${n}, "b"]}\n`,
  json: (n, last) => `${n ? '' : '['}{"a": [${n}, "b"]}${last ? ']' : ','}\n`,
  yaml: (n) => `a${n}:\n  - b: [1, 2]\n`,
  toml: (n) => `[a${n}]\nb = [1, 2]\n`,
  rs: (n) => `fn f${n}(a: u8) -> u8 { a + 1 }\n`,
  sh: (n) => `f${n}() { echo "$a" | wc -l; }\n`,
  ps1: (n) => `function f${n}($a) { Write-Output $a }\n`,
}

/** In a fresh process: the time of one check, and how far it raises the peak of memory.
 * That is VmHWM, since a child's maxRSS starts at its parent's. */
function measure(extension, bytes) {
  const count = Math.floor(bytes / UNITS[extension](10_000).length)
  const [small, large] = [`small.${extension}`, `large.${extension}`]
  const root = folder({
    [small]: UNITS[extension](0, true),
    [large]: Array.from({ length: count }, (_, n) => UNITS[extension](n, n === count - 1)).join(''),
  })
  const script = `const { mountPlugin } = await import(${JSON.stringify(import.meta.resolve('./plugin.js'))})
    const plugin = await mountPlugin(${JSON.stringify(root)}, ['rule-guard'])
    const check = (file_path) => plugin.call(['write', { file_path }], { after: '' })
    const { readFileSync } = await import('node:fs')
    const peakKb = () => parseInt(readFileSync('/proc/self/status', 'utf8').split('VmHWM:')[1])
    await check('${small}')
    const [peak, started] = [peakKb(), performance.now()]
    if ((await check('${large}')).length) throw new Error('not checked')
    console.log(JSON.stringify([performance.now() - started, (peakKb() - peak) / 1024]))`
  const runs = [1, 2, 3].map(() =>
    JSON.parse(
      spawnSync(process.execPath, ['--input-type=module', '-e', script], {
        encoding: 'utf8',
        stdio: ['ignore', 'pipe', 2],
      }).stdout,
    ),
  )
  return [0, 1].map((n) => median(runs.map((run) => run[n])))
}

for (const extension of Object.keys(UNITS)) {
  const most = ['rs', 'sh', 'ps1'].includes(extension) ? 250 : 1000
  const [[shortMs, shortMb], [longMs, longMb]] = [most * 100, most * 1000].map((bytes) => measure(extension, bytes))
  const deep = Math.max(
    await afterWrite(`a.${extension}`, '['.repeat(100_000) + ']'.repeat(100_000)),
    await afterWrite(`b.${extension}`, `${'- '.repeat(100_000)}a`),
  )
  const figure = `${duration(shortMs)} to ${duration(longMs)}, ${shortMb.toFixed(1)} to ${longMb.toFixed(1)} MB; 100,000 deep ${duration(deep)}`
  report(
    `.${extension}, ${most / 10} KB to ${most} KB`,
    figure,
    'linear; 1 s',
    longMs < 20 * shortMs && longMb < 20 * Math.max(shortMb, 1) && deep < 1000,
  )
}
plugin.close()
