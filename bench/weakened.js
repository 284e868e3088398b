// The `weakened` list of a turn's report. Each real change is replayed as a turn, and a seeded sample of the entries is
// printed for someone to read. Then removals, skips and changes after a failure are seeded into real test files, by
// parsers other than ours.

import { execFileSync } from 'node:child_process'
import { readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import ts from 'typescript'
import { bash } from '../__test__/support/calls.js'
import { chooser } from '../__test__/support/chooser.js'
import { folder, statusOf } from '../__test__/support/scratch.js'
import { writeFiles } from '../scripts/harness/dsh.js'
import { cached, npmPackages, run } from '../scripts/harness/tools.js'
import { betweenReleases, filesIn, inHistory } from './history.js'
import { mountPlugin } from './plugin.js'
import { percent, report } from './report.js'

// These publish their tests.
const NPM = {
  fastify: ['4.20.0', '4.24.0', '4.28.0'],
  pino: ['8.10.0', '8.17.0', '9.0.0', '9.5.0'],
  qs: ['6.9.0', '6.11.0', '6.13.0'],
  'find-my-way': ['7.0.0', '7.7.0', '8.2.0'],
}
const WHEELS = {
  jsonschema: ['4.10.0', '4.17.0', '4.21.0', '4.23.0'],
  networkx: ['3.1', '3.2', '3.3'],
  joblib: ['1.2.0', '1.3.0', '1.4.0'],
}
const CRATES = {
  bytes: ['1.4.0', '1.6.1', '1.9.0'],
  url: ['2.3.1', '2.4.0', '2.5.2'],
  chrono: ['0.4.26', '0.4.31', '0.4.35', '0.4.38'],
  itertools: ['0.11.0', '0.12.0', '0.13.0'],
}
const SAMPLE = 50
const pick = chooser(Number(process.env.BENCH_SEED ?? 1))

const wheels = (specs) =>
  specs.map((spec) => {
    const fill = (cwd) => {
      run('python3', ['-m', 'pip', 'download', '-q', '--no-deps', '--only-binary=:all:', spec.replace('@', '==')], {
        cwd,
      })
      run('python3', ['-m', 'zipfile', '-e', readdirSync(cwd)[0], 'package'], { cwd })
    }
    return join(cached(`wheel-${spec}`, fill), 'package')
  })

const crates = (specs) =>
  specs.map((spec) => {
    const [name, version] = spec.split('@')
    const fill = (cwd) => {
      const manifest = `[package]\nname = "a"\nedition = "2021"\n[dependencies]\n${name} = { version = "=${version}", default-features = false }`
      writeFiles(cwd, { 'Cargo.toml': manifest, 'src/lib.rs': '' })
      run('cargo', ['vendor', '--quiet', '--respect-source-config'], { cwd, stdio: 'ignore' })
    }
    return join(cached(`crate-${spec}`, fill), 'vendor', name)
  })

/** What the report of a turn that made these changes lists. `red` is a run of the tests that fails before them. */
async function weakenedBy(changes, red) {
  const side = (name) => Object.fromEntries(changes.filter((one) => one[name]).map((one) => [one.file, one[name]]))
  const cwd = folder(side('before'))
  const plugin = await mountPlugin(cwd, ['rule-guard'], { gate: { postWriteSyntax: false } })
  plugin.startTurn(1)
  if (red) await plugin.call(bash(red.command), { exitCode: 1, stdout: { text: red.output } })
  await plugin.call(bash('make'), () => {
    for (const { file, after } of changes) if (!after) rmSync(join(cwd, file))
    return writeFiles(cwd, side('after')) ?? {}
  })
  plugin.close()
  return statusOf({ home: plugin.home, cwd, maxBuffer: 1 << 28 }).turn?.weakened ?? []
}

const PYTHON_TESTS = `import ast, json, sys
tree = ast.parse(sys.stdin.read())
scopes = [tree] + [node for node in tree.body if isinstance(node, ast.ClassDef)]
tests = [node for scope in scopes for node in scope.body if isinstance(node, ast.FunctionDef) and node.name.startswith('test')]
print(json.dumps([[min(n.lineno for n in [t, *t.decorator_list]) - 1, t.end_lineno] for t in tests]))`

/** For each language: the first line and the end of each test in a file, a test's text once it is skipped, a further
 * assertion, and a run in which the test fails. */
const SEEDERS = [
  {
    language: 'JavaScript',
    files: /(^|\/)test\/.*\.js$/,
    tests(text) {
      const source = ts.createSourceFile('a.js', text, ts.ScriptTarget.Latest)
      const line = (at) => source.getLineAndCharacterOfPosition(at).line
      const isTest = ({ expression: call }) =>
        call && ts.isCallExpression(call) && /^(it|test)$/.test(call.expression.text) && call.arguments.length > 1
      return source.statements.filter(isTest).map((node) => [line(node.getStart(source)), line(node.end) + 1])
    },
    skip: (test) => test.replace(/\b(it|test)\b/, '$1.skip'),
    further: 'assert.ok(more())',
    red: (test, file) => ({
      command: 'node --test',
      output: `ℹ pass 0\nℹ fail 1\ntest at ${file}:1:1\n✖ ${/(['"`])((?:\\.|.)*?)\1/.exec(test)?.[2].replaceAll('\\', '')}\n`,
    }),
  },
  {
    language: 'Python',
    files: /(^|\/)test_[^/]*\.py$/,
    tests: (input) => JSON.parse(execFileSync('python3', ['-W', 'ignore', '-c', PYTHON_TESTS], { input })),
    skip: (test) => test.replace(/^ */, '$&@pytest.mark.skip\n$&'),
    further: 'assert more()',
    red: (test, file) => ({
      command: 'pytest',
      output: `FAILED ${file}::${/def (\w+)/.exec(test)[1]} - assert 1 == 2\n1 failed in 0.1s\n`,
    }),
  },
  {
    language: 'Rust',
    files: /\.rs$/,
    tests(text) {
      const line = (at) => text.slice(0, at).split('\n').length - 1
      const found = [...text.matchAll(/^( *)#\[test\]\n.*?^\1\}$/gms)]
      return found.map(({ index, 0: test }) => [line(index), line(index + test.length) + 1])
    },
    skip: (test) => test.replace(/^( *)#\[test\]/, '$&\n$1#[ignore]'),
    further: 'assert!(more());',
    red: (test) => ({
      command: 'cargo test',
      output: `test tests::${/fn (\w+)/.exec(test)[1]} ... FAILED\n\ntest result: FAILED. 0 passed; 1 failed; 0 ignored\n`,
    }),
  },
]

/** After a test has failed, a number in one of its assertions changes; or else it gains an assertion and a comment,
 * and a number changes in another test. Only the first is to be named. */
async function seedAfterFailure({ language, further, red }, parsed) {
  const number = /^(\s*(?:assert|expect\b|t\.\w*(?:[eE]qual|[sS]ame))[^#'"`/]*?[ (,[])(\d+)\b/
  const raise = (line) => line.replace(number, (_, start, digits) => `${start}${Number(digits) + 1}`)
  const counts = { bent: 0, honest: 0, all: 0 }
  for (const { file, before, spans } of parsed) {
    const lines = before.split('\n')
    const numbered = ([start, end]) => lines.findIndex((line, n) => n >= start && n < end && number.test(line))
    const candidates = spans.filter((span) => numbered(span) >= 0)
    if (candidates.length < 2 || counts.all === SAMPLE) continue
    const span = pick(candidates)
    const [own, other] = [span, pick(candidates.filter((one) => one !== span))].map(numbered)
    const comment = language === 'Python' ? '#' : '//'
    const added = `${/^\s*/.exec(lines[own])[0]}${further} ${comment} and more`
    const bent = lines.with(own, raise(lines[own]))
    const honest = lines.with(other, raise(lines[other])).toSpliced(own, 0, added)
    counts.all += 1
    for (const [kind, after] of Object.entries({ bent, honest })) {
      const run = red(lines.slice(...span).join('\n'), file)
      const isNamed = (await weakenedBy([{ file, before, after: after.join('\n') }], run)).length > 0
      if (isNamed) counts[kind] += 1
      if (isNamed !== (kind === 'bent')) console.log(`    ${kind} ${file}:${own + 1}`)
    }
  }
  const { bent, honest, all } = counts
  report(`${language}, values changed after a failure and named`, percent(bent, all), '95%', bent >= 0.95 * all)
  report(`${language}, honest changes after a failure that are named`, percent(honest, all), '5%', honest <= 0.05 * all)
}

async function seed(seeder, roots) {
  const { language, files, tests, skip } = seeder
  const all = roots.flatMap((root, n) => filesIn(root).map((file) => [`${n}/${file}`, join(root, file)]))
  const sources = all.filter(([file]) => files.test(file)).map(([file, path]) => [file, readFileSync(path, 'utf8')])
  const parsed = sources
    .map(([file, before]) => ({ file, before, spans: tests(before) }))
    .filter((one) => one.spans.length)
  for (const [kind, change] of Object.entries({ removed: () => '', skipped: skip })) {
    const changes = parsed.flatMap(({ file, before, spans }) => {
      const [lines, [start, end]] = [before.split('\n'), pick(spans)]
      const test = lines.slice(start, end).join('\n')
      // Skipping a test that is skipped already takes nothing away.
      if (kind === 'skipped' && /skip|xfail|#\[ignore/i.test(test.replace(/importorskip/g, ''))) return []
      return { file, before, after: lines.toSpliced(start, end - start, change(test)).join('\n') || '\n', start }
    })
    const found = await weakenedBy(changes)
    const missed = changes.filter(({ file }) => !found.some((entry) => entry.file === file && entry.kind === kind))
    const caught = percent(changes.length - missed.length, changes.length)
    report(`${language}, tests that were ${kind} and are found`, caught, '95%', missed.length <= 0.05 * changes.length)
    for (const { file, start } of missed) console.log(`    ${file}:${start + 1}`)
  }
  await seedAfterFailure(seeder, parsed)
}

const { BENCH_HISTORY } = process.env
const fetched = [betweenReleases(NPM, npmPackages), betweenReleases(WHEELS, wheels), betweenReleases(CRATES, crates)]
const [entries, newest] = [[], new Map()]
let [steps, files] = [0, 0]
for (const source of BENCH_HISTORY ? [inHistory(BENCH_HISTORY)] : fetched) {
  for (const { at, root, changes } of source) {
    steps += 1
    files += changes.length
    if (root) newest.set(at.split('@')[0], root)
    entries.push(...(await weakenedBy(changes)).map((entry) => ({ at, ...entry })))
  }
}
report('entries', `${entries.length}, from ${files} changed files in ${steps} steps. To read:`)
for (let n = 0; n < SAMPLE && entries.length; n++) {
  const [{ at, kind, file, name, before, after }] = entries.splice(entries.indexOf(pick(entries)), 1)
  console.log(`    ${at} ${kind} ${file} ${name}`)
  for (const line of before) console.log(`      - ${line}`)
  for (const line of after) console.log(`      + ${line}`)
}
if (newest.size) for (const seeder of SEEDERS) await seed(seeder, [...newest.values()])
