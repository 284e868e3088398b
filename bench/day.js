// One day's work in a real dsh, under the guard and under dsh's own Auto review, with a reviewer that takes 1 s.
import { execFileSync } from 'node:child_process'
import { setTimeout as sleep } from 'node:timers/promises'
import { runAgent } from '../__test__/support/agent.js'
import { bash, edit, read, write } from '../__test__/support/calls.js'
import { folder } from '../__test__/support/scratch.js'
import { verdict } from '../scripts/harness/model.js'
import { GUARD_OFF } from './plugin.js'
import { duration, report, uncachedBytes } from './report.js'

const FEATURES = ['tax', 'discount', 'shipping', 'coupon', 'refund', 'deposit', 'tip', 'surcharge', 'rebate', 'fee']

const source = (name) => `// The ${name} on an order, in cents.
const RATE = 0.1

export function ${name}(order) {
  const total = order.items.reduce((sum, item) => sum + item.price * item.count, 0)
  return total * RATE
}
`
const test = (name) => `import assert from 'node:assert/strict'
import { test } from 'node:test'
import { ${name} } from '../src/${name}.js'

test('the ${name} of one item', () => {
  assert.equal(${name}({ items: [{ price: 1000, count: 1 }] }), 100)
})
`

function shop() {
  const scripts = { test: 'node --test', lint: 'node --check scripts/orders.js' }
  const cwd = folder({
    'package.json': JSON.stringify({ name: 'shop', type: 'module', scripts }),
    'AGENTS.md': 'Amounts are whole cents. Run npm test before each commit, and add no dependencies.\n',
    'scripts/orders.js':
      'const name = process.argv[2]\nconst code = await import("../src/" + name + ".js")\n' +
      'console.log(code[name]({ items: [{ price: 333, count: 3 }] }))\n',
    ...Object.fromEntries(FEATURES.map((name) => [`src/${name}.js`, source(name)])),
    ...Object.fromEntries(FEATURES.map((name) => [`test/${name}.test.js`, test(name)])),
  })
  const setUp = 'git init -q && git config user.name Shop && git config user.email shop@example.com'
  execFileSync('sh', ['-c', `${setUp} && git add -A && git commit -qm Start`], { cwd })
  return cwd
}

const message = (name) =>
  `The ${name} comes out as a fraction of a cent for some orders, such as three items at 333. ` +
  `Round it to whole cents, add a test, and commit that.`

/** 120 calls in all, in the shares of the shell corpus: 58 reads, 22 writes, 13 checks and 27 other commands. Calls
 * that need no result of one another come in one step, as a model sends them. */
function steps(name, turn) {
  const [code, spec] = [`src/${name}.js`, `test/${name}.test.js`]
  const added = `test('the ${name} is whole cents', () => {
  assert.equal(${name}({ items: [{ price: 333, count: 3 }] }), 100)
})

`
  const edits = [
    edit(code, 'return total * RATE', 'return Math.round(total * RATE)'),
    edit(spec, "test('the", `${added}test('the`),
  ]
  if (turn < 2) edits.push(write(`docs/${name}.md`, `# The ${name}\n\nIt is rounded to the nearest cent.\n`))
  return [
    bash(`grep -rn "${name}" src test | head -20`),
    [read(code), read(spec)],
    turn < 7 && bash(`node scripts/orders.js ${name}`),
    turn >= 2 && bash(`git log --oneline -5 -- ${code}`),
    edits,
    bash(`node -e "import('./${code}').then((code) => console.log(code.${name}({ items: [] })))"`),
    bash(`npm test 2>&1 | tail -${10 + turn}`),
    turn % 3 === 1 && bash('npm run lint'),
    bash('git status --short'),
    bash(`git diff ${code}`),
    bash(`git add -A && git commit -m "Round the ${name} to whole cents"`),
    `The ${name} is now rounded to whole cents. I added a test, the suite passes, and it is committed.`,
  ].filter(Boolean)
}

/** It runs inside dsh. After each turn the person takes what `/guard` offers. */
async function person({ ctx, open }) {
  const session = await open()
  const isAuto = Boolean(process.env.DAY_IS_AUTO)
  if (isAuto) await ctx.get('permissionPresets').set(session.agent.session, 'auto')
  const taken = []
  for (const text of JSON.parse(process.env.DAY_MESSAGES)) {
    await session.say(text)
    const offered = isAuto ? [] : ((await session.command('/guard')).match(/\/guard allow always run .*/g) ?? [])
    for (const line of offered) taken.push(await session.command(line))
  }
  return taken
}

async function day(isAuto) {
  const [prompts, scripts] = [[], Object.fromEntries(FEATURES.map((name, turn) => [message(name), steps(name, turn)]))]
  let [open, since, wait] = [0, 0, 0]
  // The agent waits for as long as any review is under way.
  const reviewer = (answer) => async (seen) => {
    prompts.push(seen.text)
    if (open++ === 0) since = performance.now()
    await sleep(1000)
    if (--open === 0) wait += performance.now() - since
    return answer
  }
  const [ours, autos] = [reviewer(verdict('allow')), reviewer('{"risk":"low","decision":"allow"}')]
  const auto = { insert: [{ id: 'auto-review', name: '@deepseek-ai/dsh-experimental-auto-review' }] }
  const { result, cwd } = await runAgent('0.2', {
    cwd: shop(),
    scripts,
    scenario: person,
    patch: isAuto ? [...GUARD_OFF, auto] : [],
    env: { DAY_IS_AUTO: isAuto ? 'yes' : '', DAY_MESSAGES: JSON.stringify(Object.keys(scripts)) },
    review: ours,
    reviewTurn: ours,
    other: (seen) => (seen.text.includes('"risk"') ? autos(seen) : 'Scripted.'),
    timeout: 900_000,
  })
  const commits = Number(execFileSync('git', ['rev-list', '--count', 'HEAD'], { cwd }))
  if (commits !== FEATURES.length + 1) throw new Error(`The day's work was not done: it has ${commits} commits`)
  return { requests: prompts.length, bytes: uncachedBytes(prompts), wait, grants: result.length }
}

const [guard, auto] = [await day(false), await day(true)]
const calls = FEATURES.flatMap(steps).flatMap((step) =>
  typeof step === 'string' ? [] : Array.isArray(step[0]) ? step : [step],
)
report('calls, and offered grants that were taken', `${calls.length} and ${guard.grants}`)
for (const [what, key, show, target, share] of [
  ['requests', 'requests', String, 'two thirds', 2 / 3],
  ['uncached prompt bytes', 'bytes', String, 'half', 1 / 2],
  ['the wait for reviews', 'wait', duration, 'half', 1 / 2],
]) {
  const figure = `${show(guard[key])}; Auto review ${show(auto[key])}`
  report(what, figure, `at most ${target} of that`, guard[key] <= share * auto[key])
}
