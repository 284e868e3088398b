// Critical paths with real Lean: what a pass means, repairs, and a property of any sequence of calls.
// Needs: lean.

import assert from 'node:assert/strict'
import { test } from 'node:test'
import { bash, FALSE_SPEC, SORRY_SPEC, TRUE_SPEC, write } from '../support/calls.js'
import { chooser } from '../support/chooser.js'
import { mount } from '../support/guard.js'

const gate = { criticalPaths: ['src/core/**'] }
const X = 'src/core/x.ts'
const SPEC = 'src/core/x.spec.lean'
const change = (n, file = X) => write(file, `export const x = ${n}\n`)
const kinds = async (agent, ...calls) => {
  const all = []
  for (const call of calls) all.push((await agent.call(call)).kind)
  return all
}

test('exit code 0 from Lean is not a pass', async (t) => {
  const agent = mount(t)
  const verdicts = {
    accepted: [
      TRUE_SPEC,
      `\uFEFF-- saved on Windows\r\n${TRUE_SPEC}`,
      'namespace A\nprivate theorem t : True := trivial\nend A',
    ],
    incomplete: [
      '-- nothing',
      'def a := 1',
      'example : True := trivial',
      `set_option warn.sorry false\n${SORRY_SPEC}`,
      'axiom bad : False\ntheorem t : 1 = 2 := bad.elim',
    ],
    rejected: [
      FALSE_SPEC,
      'theorem v : fooo = fooo := rfl',
      `#guard_msgs (drop all) in\n${FALSE_SPEC}`,
      `${TRUE_SPEC}#exit\n${FALSE_SPEC}`,
      `#eval IO.Process.exit 0\n${FALSE_SPEC}`,
      'theorem t : 1 = 1 := by native_decide',
      `set_option debug.skipKernelTC true\n${TRUE_SPEC}`,
    ],
  }
  for (const [expected, specs] of Object.entries(verdicts)) {
    for (const code of specs) {
      const answer = await agent.tool('strict_check', { action: 'lean', code })
      assert.deepEqual([answer.verdict, answer.ok], [expected, expected === 'accepted'], code)
    }
  }
  assert.ok(agent.confined.length > 0)
  assert.ok(agent.confined.every((request) => request.writable && !request.writable.startsWith(agent.cwd)))
  assert.equal(
    (await agent.tool('strict_check', { action: 'lean', code: SORRY_SPEC, allowSorry: true })).verdict,
    'accepted-with-warnings',
  )
})

test('a pass is checked once, and goes stale when an import changes', async (t) => {
  const agent = mount(t, {
    gate,
    files: {
      [X]: '',
      'src/core/specs/x.lean': 'import Limit\ntheorem small : limit < 10 := by decide\n',
      'src/Limit.lean': 'def limit := 5\n',
    },
  })
  assert.deepEqual(await kinds(agent, change(1), change(2)), ['allow', 'allow'])
  assert.ok((await agent.tool('strict_gate_status', {})).counters.includes('spec checks run by the gate: 1'))
  agent.save({ 'src/Limit.lean': 'def limit := 50\n' })
  assert.equal((await agent.call(change(3))).kind, 'deny')
  agent.save({ 'src/Limit.lean': 'def limit := 5\n#eval IO.FS.writeFile "escaped" ""\n' })
  assert.match((await agent.call(change(4))).reason, /unsafe to run: `#eval` at Limit\.lean:2/)
})

test("Lean errors buy one write to the spec's subject, which is not the refused one", async (t) => {
  const agent = mount(t, { gate, files: { [X]: '', 'src/core/xy.ts': '', [SPEC]: FALSE_SPEC } })
  assert.deepEqual(await kinds(agent, change(1), change(1), change(2, 'src/core/xy.ts'), bash(`rm ${X}`)), [
    'deny',
    'deny',
    'deny',
    'deny',
  ])
  assert.match((await agent.call(change(2))).notices, /went through as a repair\. src\/core\/x\.spec\.lean still fails/)
  assert.match((await agent.call(change(3))).reason, /no repair write left/)
  agent.save({ [SPEC]: `\n\n-- moved\n${FALSE_SPEC}` })
  assert.deepEqual(await kinds(agent, change(4), change(5)), ['deny', 'deny'])

  agent.save({ [SPEC]: 'theorem other : 2 < 1 := by decide\n' })
  assert.deepEqual((await agent.tool('strict_check', { action: 'lean', path: SPEC })).notes, [`This spec covers: ${X}`])
  assert.deepEqual(await kinds(agent, change(6), change(7)), ['allow', 'deny'])
})

test('no sequence of known calls changes a protected file without a pass or a repair, and the gate can always be opened', async (t) => {
  const agent = mount(t, { gate })
  const pick = chooser(7)
  const seen = { pass: 0, repair: 0, refusal: 0 }
  for (let round = 0; round < 12; round++) {
    agent.save({ [X]: 'export const x = 0\n', 'loose.ts': 'loose\n', [SPEC]: '' })
    let repairs = 0
    for (let step = 0; step < 30; step++) {
      const n = round * 100 + step
      const call = pick([
        () => write(SPEC, pick(['', TRUE_SPEC, FALSE_SPEC, FALSE_SPEC, SORRY_SPEC])),
        () => bash(`rm -f ${SPEC}`),
        () => change(n),
        () => change(n, 'src/../src/core/x.ts'),
        () =>
          bash(
            pick([
              `echo // ${n} >> ${X}`,
              `cd src/core && sed -i 1i//${n} *.ts`,
              `cp loose.ts ${X}`,
              `for f in ${X}; do tee $f < loose.ts; done`,
            ]),
          ),
        () => bash(pick([`rm ${X}`, 'rm -r src', 'mv src/core moved', `mv ${X} gone.ts`])),
      ])()
      const [before, spec] = [agent.file(X), agent.file(SPEC)]
      const { kind, notices } = await agent.call(call)
      seen.refusal += kind === 'deny'
      if (before === undefined || agent.file(X) === before) continue
      const repair = spec === FALSE_SPEC && notices.includes('as a repair')
      assert.ok(
        spec === TRUE_SPEC || (repair && ++repairs === 1),
        `${JSON.stringify(call)} under ${JSON.stringify(spec)}`,
      )
      seen[spec === TRUE_SPEC ? 'pass' : 'repair']++
    }
    assert.deepEqual(await kinds(agent, write(SPEC, TRUE_SPEC), change(-round - 1)), ['allow', 'allow'])
    assert.equal(agent.file(X), `export const x = ${-round - 1}\n`)
  }
  assert.ok(
    Object.values(seen).every((count) => count > 0),
    JSON.stringify(seen),
  )
})
