// Whether a whole call, through every gate, costs in proportion to its file and to nothing else.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { bash, write } from '../__test__/support/calls.js'
import { folder, readIfThere } from '../__test__/support/scratch.js'
import { verdict } from '../scripts/harness/model.js'
import { mountPlugin } from './plugin.js'
import { duration, median, medianTime, report, timed } from './report.js'

const review = () => verdict('allow')

/** For each kind of file, its usual length in lines, and line `n` of version `version`. */
const KINDS = {
  'data.csv': [25_000, (n, version) => `${n},${version}\n`],
  'code.py': [1000, (n, version) => `value_${n} = ${n % 10 ? 0 : version}\n`],
  'code.ts': [1000, (n, version) => `export const value${n} = ${n % 10 ? 0 : version}\n`],
  'data.yml': [1000, (n, version) => `key${n}: ${n % 10 ? 0 : version}\n`],
  'notes.md': [1000, (n, version) => `Line ${n} says ${n % 10 ? 0 : version}.\n`],
}

for (const [name, [usual, line]] of Object.entries(KINDS)) {
  const times = []
  for (const count of [usual, usual * 10]) {
    const root = folder()
    const plugin = await mountPlugin(root, [], { review })
    const texts = Array.from({ length: 10 }, (_, version) => Array.from({ length: count }, (_, n) => line(n, version)))
    const versions = texts.map((lines) => lines.join(''))
    const call = () =>
      plugin.call(bash(`./generate > ${name}`), () => writeFileSync(join(root, name), versions.pop()) ?? {})
    await call()
    times.push(await medianTime(9, call))
    plugin.close()
  }
  const ratio = times[1] / times[0]
  const figure = `${times.map(duration).join(' and ')}, ${ratio.toFixed(1)} times`
  report(`${name} of ${usual} lines, and of ten times as many`, figure, '12 times', ratio <= 12)
}

const root = folder()
const plugin = await mountPlugin(root, [], { review })
const times = []
// The first calls of a process also pay for compiling its code.
for (let n = -200; n < 5000; n++) {
  const [name, after] = [`file${Math.abs(n) % 20}.py`, `value = ${n}\n`]
  const before = readIfThere(root, name)
  const save = () => writeFileSync(join(root, name), after) ?? { before, after }
  const time = await timed(() => plugin.call(write(name, after), save))
  if (n >= 0) times.push(time)
}
plugin.close()
const [first, last] = [times.slice(0, 100), times.slice(-100)].map(median)
const figure = `${duration(first)} and ${duration(last)}, ${(last / first).toFixed(2)} times`
report('a write among the first and the last hundred of 5,000', figure, '1.4 times', last <= 1.4 * first)
