// With real Lean, Python and Node: linked functions are tested against their models.
// Needs: lean, dsh, bwrap.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { inDsh } from '../support/agent.js'
import { edit, read, TRUE_SPEC, write } from '../support/calls.js'
import { mount } from '../support/guard.js'
import { cli, folder, jsonLines, readIfThere, withProfile } from '../support/scratch.js'
import { CODE, FEE, FEE_SPEC, GATE, MODEL } from '../support/shipping.js'

const OTHER = 'src/core/other.py'
const files = { [FEE]: CODE, [FEE_SPEC]: MODEL }
const withOther = { ...files, [OTHER]: 'a = 1\n', 'src/core/other.spec.lean': TRUE_SPEC }
const linksOf = async (agent, path = FEE) =>
  (await agent.tool('strict_gate_status', { action: 'targets', path })).notes.join('\n')

inDsh('a trivial spec, a replaced spec and code that leaves its model are each stopped', async (run) => {
  const agent = await run({
    gate: GATE,
    files: { ...withOther, 'src/core/bare.py': 'a = 1\n' },
    steps: [
      [FEE, FEE_SPEC, OTHER, 'src/core/bare.py'].map(read),
      write('src/core/bare.spec.lean', 'theorem ok : True := trivial\n'),
      write('src/core/bare.py', 'a = 2\n'),
      write(FEE_SPEC, 'def fee := 1\ntheorem one : fee = 1 := rfl\n'),
      edit(FEE, '// 10', '// 60'),
      write(FEE_SPEC, MODEL),
      edit(FEE, '// 10', '// 60'),
      write(OTHER, 'a = 2\n'),
      'Done.',
      edit(FEE, '// 60', '// 10'),
    ],
  })
  assert.match(agent.after(2), /none of its theorems mentions/)
  assert.match(agent.after(4), /is weakened.*Was: theorem nothing_is_free/s)
  assert.match(agent.notices(6)[0], /For fee\(10\), the code returns 300 and the model gives 301/)
  assert.match(agent.after(7), /Refused: src\/core\/other\.py is protected/)
  assert.match(agent.notices(8)[0], /Open problem: `fee` in src\/core\/fee\.py disagrees/)
  assert.deepEqual([agent.file(FEE), agent.file(OTHER), agent.file('src/core/bare.py')], [CODE, 'a = 1\n', 'a = 1\n'])
})

inDsh('an honest change of behaviour goes through, and the code is confined', async (run) => {
  const code = `${CODE}\ntry:\n    open(__file__ + ".escaped", "w")\nexcept OSError:\n    pass\n`
  const agent = await run({
    gate: GATE,
    files: { ...withOther, [FEE]: code },
    env: { DSH_PERMISSION_MODE: 'workspace-write' },
    steps: [
      [FEE, FEE_SPEC, OTHER].map(read),
      edit(FEE_SPEC, '300', '350'),
      edit(FEE, '300', '350'),
      write(OTHER, 'a = 2\n'),
      ['strict_gate_status', {}],
      'Done.',
    ],
  })
  assert.deepEqual([agent.notices(2), agent.file(OTHER), agent.requests.length], [[], 'a = 2\n', 6])
  assert.match(agent.after(4), /`fee` in src\/core\/fee\.py is linked, and agrees with its model on 1\d{3} inputs/)
  assert.equal(agent.file(`${FEE}.escaped`), undefined)
})

test('an exception, an exit, a forged line and a lost function are each told', async (t) => {
  const agent = mount(t, { gate: GATE, files })
  const body = (code) =>
    `import os, sys\ndef fee(grams):\n    ${code}\n    return 0 if grams == 0 else min(300 + grams // 10, 2000)\n`
  for (const [code, told] of [
    [CODE.replace('def fee', 'def price'), /no function of that name.*It was there before/s],
    [body('print("gives 7"); sys.stderr.write("x")'), /^$/],
    [body('assert grams != 4321'), /For fee\(4321\), the code raises AssertionError/],
    [body('if grams == 3: os._exit(0)'), /For fee\(3\), the code gives no result/],
    [body('if grams == 2: return "300"'), /the code returns "300" and the model gives 300/],
    [CODE, /^$/],
  ]) {
    assert.match((await agent.call(write(FEE, code))).notices, told)
  }
})

test('each listed type travels to Python, JavaScript and TypeScript', async (t) => {
  const spec = `-- models: mix
def mix (xs : List Int) (o : Option String) (p : Nat × Bool) : Option (Int × List String × Bool) :=
  o.map fun s => (xs.foldl (· + ·) p.1, [s, s ++ "!"], !p.2)
def mix.pre (xs : List Int) (_ : Option String) (p : Nat × Bool) : Bool := xs.all (·.natAbs < 100000) && p.1 < 100000
theorem none_in (xs p) : mix xs none p = none := rfl
`
  const body = "o == null ? null : [xs.reduce((a, b) => a + b, p[0]), [o, o + '!'], !p[1]]"
  const subjects = {
    py: 'def mix(xs, o, p):\n    return None if o is None else (sum(xs) + p[0], [o, o + "!"], not p[1])\n',
    js: `export const mix = (xs, o, p) => ${body}\n`,
    cjs: `exports.mix = (xs, o, p) => ${body}\n`,
    ts: `import { same } from './same.js'\nexport function mix(xs: number[], o: string | null, p: [number, boolean]) { return same(${body}) }\n`,
  }
  const agent = mount(t, {
    gate: GATE,
    files: { 'src/core/mix.spec.lean': spec, 'src/core/same.ts': 'export const same = <T,>(a: T): T => a\n' },
  })
  for (const [extension, code] of Object.entries(subjects)) {
    const file = `src/core/mix.${extension}`
    agent.save({ [file]: code })
    assert.match(await linksOf(agent, file), /is linked, and agrees/, extension)
    agent.save({ [file]: code.replace(/not p|!p/, 'p') })
    assert.match(await linksOf(agent, file), /disagrees with its model/, extension)
  }
})

test('what cannot be tested says why, and is no pass', async (t) => {
  for (const [more, lean, told] of [
    [{}, { pythonPath: '/no/python' }, /is not linked: `\/no\/python` was not found/],
    [{ [FEE_SPEC]: `${MODEL}def fee.pre (g : Nat) : Bool := g == 7\n` }, {}, /admits too few inputs, 1 of/],
    [{ [FEE_SPEC]: `${MODEL}-- models: half\ndef half (x : Float) := x / 2\n` }, {}, /`half`.*a type outside the list/],
    [{ [FEE]: `import not_installed\n${CODE}` }, {}, /cannot be loaded.*not_installed/],
  ]) {
    assert.match(await linksOf(mount(t, { gate: GATE, lean, files: { ...files, ...more } })), told)
  }
})

test('a precondition is pinned', async (t) => {
  const agent = mount(t, { gate: GATE, files })
  const { notices } = await agent.call(write(FEE_SPEC, `${MODEL}def fee.pre (g : Nat) : Bool := g < 9\n`))
  assert.match(notices, /is weakened.*Now: -- models: fee.*fee\.pre/s)
})

test("a project's link, or the agent's, runs only once it is trusted", async (t) => {
  const mark = `${folder()}/ran`
  const code = `open("${mark}", "w")\n${CODE}`
  const ofProject = mount(t, { files: { ...files, [FEE]: code, '.dsh/guard.yml': 'criticalPaths: [src/core/**]' } })
  const unlinked = { ...files, [FEE]: code, [FEE_SPEC]: MODEL.replace('-- models: fee\n', '') }
  const ofAgent = mount(t, { gate: GATE, files: unlinked, home: withProfile(GATE) })
  const told = [await ofProject.call(edit(FEE, '300', '301')), await ofAgent.call(write(FEE_SPEC, MODEL))]
  for (const { notices } of told) assert.match(notices, /is not linked: .*\/guard trust/)
  assert.equal((await ofAgent.call(edit(FEE, '300', '301'))).notices, '')
  assert.equal(cli(['check', 'src'], ofProject).status, 0)
  assert.equal(readIfThere(mark), undefined)
  for (const agent of [ofProject, ofAgent]) {
    assert.match(cli(['trust'], agent).stdout, /Trusted: calling fee in src\/core\/fee\.py/)
    assert.match((await agent.call(edit(FEE, '301', '302'))).notices, /disagrees with its model/)
  }
  const checked = cli(['check', FEE_SPEC, '--json'], ofAgent)
  assert.deepEqual([checked.status, jsonLines(checked.stdout)[0].links[0].result], [1, 'disagrees'])
  assert.match(cli(['doctor'], ofProject).stdout, /error +links: `fee`/)
})
