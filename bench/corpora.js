// How often effects and failure signatures agree with labelled corpora, through `explain --json`.
import { cli, jsonLines } from '../__test__/support/scratch.js'
import { corpora, percent, readCases, report } from './report.js'

function explain(calls) {
  const input = calls.map((call) => JSON.stringify(call)).join('\n')
  return jsonLines(cli(['explain', '--json', '--workspace', '/ws'], { input, maxBuffer: 1 << 28 }).stdout)
}

const brief = (text) => JSON.stringify(text.slice(0, 300))

function shell() {
  const cases = readCases('shell')
  const answers = explain(cases.map(({ shell, command }) => ({ tool: shell, arguments: { command } })))
  const judged = cases.map((labelled, n) => ({ ...labelled, found: answers[n] }))
  const reads = judged.filter((row) => row.class === 'read')
  const others = judged.filter((row) => row.class !== 'read')
  const unsafe = others.filter((row) => !row.found.review)
  const slow = reads.filter((row) => row.found.review)
  const writes = judged.flatMap((row) => row.writes.map((path) => ({ ...row, path: path.replace(/\/$/, '') })))
  const missed = writes.filter((row) => !row.found.writes.includes(row.path))
  report(
    'effect or outside commands that skip review',
    `${unsafe.length} of ${others.length}`,
    'none',
    unsafe.length === 0,
  )
  for (const row of unsafe) console.log(`    ${row.at} ${brief(row.command)}`)
  report(
    'read commands that skip review',
    percent(reads.length - slow.length, reads.length),
    '95%',
    slow.length <= 0.05 * reads.length,
  )
  for (const row of slow)
    console.log(`    ${row.at} ${row.found.concerns[0].why}: ${brief(row.found.concerns[0].part)}`)
  report(
    'listed writes found',
    percent(writes.length - missed.length, writes.length),
    '95%',
    missed.length <= 0.05 * writes.length,
  )
  for (const row of missed) console.log(`    ${row.at} ${row.path} is not in ${JSON.stringify(row.found.writes)}`)
  const marked = judged.filter((row) => row.found.facts.some((fact) => fact.includes('cannot be undone')))
  report('commands that are said to be final', percent(marked.length, judged.length))
  for (const row of marked) console.log(`    ${row.at} ${brief(row.command)}`)
}

function failures() {
  const pairs = readCases('failures')
  const call = ({ command, output, exitCode }) => ({
    tool: 'bash',
    arguments: { command },
    result: { output, exitCode },
  })
  const signatures = explain(pairs.flatMap(({ a, b }) => [call(a), call(b)])).map((answer) => answer.signature)
  const judged = pairs.map((pair, n) => ({ ...pair, found: signatures.slice(2 * n, 2 * n + 2) }))
  const shares = ({ found: [a, b] }) => a !== null && a === b
  for (const same of [true, false]) {
    const all = judged.filter((pair) => pair.same === same)
    const share = all.filter(shares).length
    const met = same ? share >= 0.9 * all.length : share <= 0.03 * all.length
    report(
      `${same ? 'same' : 'other'}-cause pairs with one signature`,
      percent(share, all.length),
      same ? '90%' : 'at most 3%',
      met,
    )
    for (const pair of all.filter((pair) => shares(pair) !== same))
      console.log(`    ${pair.at} ${JSON.stringify(pair.found)}`)
  }
}

function runs() {
  const cases = readCases('runs')
  const calls = cases.map(({ shell, command, output, exitCode }) => ({
    tool: shell,
    arguments: { command },
    result: { output, exitCode },
  }))
  const judged = explain(calls).map(({ signature }, n) => ({ ...cases[n], found: Boolean(signature) }))
  const [failing, passing] = [true, false].map((failed) => judged.filter((row) => row.failed === failed))
  const [found, mistaken] = [failing, passing].map((rows) => rows.filter((row) => row.found).length)
  report('failing runs that exit 0 and are found', percent(found, failing.length), '90%', found >= 0.9 * failing.length)
  report('passing runs taken for failures', `${mistaken} of ${passing.length}`, 'none', mistaken === 0)
  for (const row of judged.filter((row) => row.found !== row.failed))
    console.log(`    ${row.at} ${brief(row.output.slice(-200))}`)
}

if (corpora) {
  shell()
  failures()
  runs()
} else {
  console.log('  Not run: give the folder of the corpora, as in `npm run bench -- FOLDER`.')
}
