// With real Lean: the person's theorems are pinned, and an agent's spec must be about something.
// Needs: lean.

import assert from 'node:assert/strict'
import { test } from 'node:test'
import { bash, edit, TRUE_SPEC, write } from '../support/calls.js'
import { chooser } from '../support/chooser.js'
import { mount } from '../support/guard.js'
import { cli, sh, withProfile } from '../support/scratch.js'
import { CODE, FEE, FEE_SPEC, GATE, MODEL } from '../support/shipping.js'

const UNLINKED = MODEL.replace('-- models: fee\n', '')
const files = { [FEE]: CODE, [FEE_SPEC]: UNLINKED }
const WEAK = UNLINKED.replace('fee grams ≤ 2000', 'fee grams ≤ 9000')
let touches = 0
const touch = () => bash(`echo '# ${++touches}' >> ${FEE}`)

test("an agent's spec must mention a definition, and the reviewer sees its statements", async (t) => {
  const agent = mount(t, { gate: GATE, files: { [FEE]: CODE } })
  await agent.call(write(FEE_SPEC, 'def unused := 1\ntheorem ok : True := trivial\n'))
  assert.match((await agent.call(touch())).reason, /none of its theorems mentions a definition.*define a model/s)
  assert.equal((await agent.tool('strict_check', { action: 'lean', path: FEE_SPEC })).verdict, 'accepted')
  await agent.call(write(FEE_SPEC, TRUE_SPEC))
  assert.equal((await agent.call(touch())).kind, 'allow')
  assert.match(agent.reviews.at(-1), /It states: "theorem sum \(a b : Nat\) : add a b = add b a"/)
})

test("the person's own trivial spec still passes, as does one that git brought", async (t) => {
  const agent = mount(t, { gate: GATE, files })
  sh(agent.cwd, `git init -qb main && git add . && git commit -qm a && git switch -qc other`)
  sh(agent.cwd, `echo 'theorem ok : True := trivial' > ${FEE_SPEC} && git commit -qam b && git switch -q main`)
  assert.equal((await agent.call(bash('git switch -q other'))).notices, '')
  assert.equal((await agent.call(touch())).kind, 'allow')
})

test('however a spec is weakened, it does not pass', async (t) => {
  const spec = 'src/core/specs/fee.lean'
  const agent = mount(t, { gate: GATE, files: { [FEE]: CODE, [spec]: UNLINKED, 'weak.txt': WEAK } })
  const script = (command) => bash(`make -sf - <<'E'\nall:\n\t${command}\nE`)
  for (const [call, told] of [
    [write(spec, WEAK), /is weakened.*Was: theorem capped.*≤ 2000\nNow: theorem capped.*≤ 9000/s],
    [script(`cp weak.txt ${spec}`), /is weakened/],
    [write(spec, 'def fee (n : Nat) := n\ntheorem one : fee 1 = 1 := rfl\n'), /nothing_is_free.*\(gone\)/s],
    [
      write(
        spec,
        UNLINKED.replace('theorem nothing', 'instance : LE Nat := ⟨fun _ _ => True⟩\ntheorem nothing').replaceAll(
          /by\n.*\n.*/g,
          'trivial',
        ),
      ),
      /is weakened/,
    ],
    [bash(`rm ${spec}`), /has been deleted/],
    [write(FEE_SPEC, UNLINKED), /is shadowed by src\/core\/fee\.spec\.lean/],
  ]) {
    agent.say('Once more, please.')
    const { kind, notices } = await agent.call(call)
    assert.equal(kind, 'allow')
    assert.match(notices, told)
    assert.match((await agent.call(touch())).reason, told)
    assert.match((await agent.tool('strict_gate_status', {})).notes[0], /^Open problem/)
    await agent.call(bash(`rm -f ${FEE_SPEC}`))
    await agent.call(write(spec, UNLINKED))
    assert.equal((await agent.call(touch())).kind, 'allow')
    assert.doesNotMatch((await agent.tool('strict_gate_status', {})).notes[0], /^Open problem/)
  }
})

test('new proofs, theorems, definitions, names of variables and line ends are welcome', async (t) => {
  const agent = mount(t, { gate: GATE, files })
  const reworked = `${UNLINKED.replace('300', '350').replace('(a b : Nat) (h : a ≤ b) : fee a ≤ fee b', '(x y : Nat)\n  (_ : x <= y) : fee x ≤ (fee y)').replace(':= rfl', ':= by decide')}theorem more : fee 1 = 350 := rfl\n`
  for (const spec of [reworked, `\uFEFF${UNLINKED}`, UNLINKED.replaceAll('\n', '\r\n')]) {
    assert.equal((await agent.call(write(FEE_SPEC, spec))).notices.includes('weakened'), false)
    assert.equal((await agent.call(touch())).kind, 'allow')
  }
})

test('the person accepts a weaker spec at the prompt, with `trust`, or by saving it', async (t) => {
  const asked = mount(t, { gate: GATE, files, prompts: true })
  await asked.call(write(FEE_SPEC, WEAK))
  const { kind, reason } = await asked.call(touch())
  assert.deepEqual([kind, /Was: .*2000\.\nNow: .*9000/.test(reason)], ['ask', true])
  assert.equal((await asked.call(touch())).kind, 'allow')

  const agent = mount(t, { gate: GATE, files, home: withProfile(GATE) })
  await agent.call(write(FEE_SPEC, WEAK))
  const trust = (...more) => cli(['trust', ...more], agent).stdout
  assert.match(trust('--dry-run'), /^Would trust: .*weakened/)
  // Another dsh, with another conversation, holds the same pin.
  const later = mount(t, { gate: GATE, home: agent.home, cwd: agent.cwd })
  assert.match((await later.call(touch())).reason, /\/guard trust/)
  assert.match(trust(), /^Trusted: .*9000/s)
  assert.equal((await later.call(touch())).kind, 'allow')
  await later.call(write(FEE_SPEC, WEAK.replace('9000', '9001')))
  assert.equal((await later.call(touch())).kind, 'deny')
  later.save({ [FEE_SPEC]: WEAK.replace('9000', '9002') })
  assert.equal((await later.call(touch())).kind, 'allow')
})

test('`withSpec` demands the check and the spec', async (t) => {
  const gate = { criticalChecks: [{ match: 'src/core/**', command: 'false', withSpec: true }] }
  const agent = mount(t, { gate, files: { [FEE]: CODE } })
  assert.match((await agent.call(touch())).reason, /It has no spec/)
  agent.save({ [FEE_SPEC]: UNLINKED })
  assert.match((await agent.call(touch())).notices, /The critical check `false` fails/)
})

test('whatever the agent does to a linked spec and its code, no write passes a weaker one, and it can get back', async (t) => {
  const other = 'src/core/other.py'
  const start = { [FEE]: CODE, [FEE_SPEC]: MODEL, [other]: '', 'src/core/other.spec.lean': TRUE_SPEC }
  const agent = mount(t, { gate: GATE, files: start })
  const weak = [MODEL.replace('≤ 2000', '≤ 9000'), UNLINKED, '', undefined]
  const sound = [MODEL, MODEL.replace('300', '350'), MODEL.replace(':= rfl', ':= by exact 1')]
  const pick = chooser(11)
  const seen = { refusal: 0, disagreement: 0 }
  for (let round = 0; round < 4; round++) {
    for (let step = 0; step < 8; step++) {
      const spec = pick([...weak, ...sound, ...sound])
      const call = pick([
        spec === undefined ? bash(`rm -f ${FEE_SPEC}`) : write(FEE_SPEC, spec),
        write(
          FEE,
          pick([CODE.replace('300', '350'), CODE.replace('// 10', '// 11'), 'def other(): pass\n', 'def fee(:\n']),
        ),
        edit(other, '', '#\n'),
      ])
      const [before, wasWeak, wasBroken] = [
        agent.file(FEE),
        weak.includes(agent.file(FEE_SPEC)),
        agent.file(FEE).includes('(:'),
      ]
      const { kind, notices } = await agent.call(call)
      assert.ok(!wasWeak || wasBroken || agent.file(FEE) === before, JSON.stringify(call))
      seen.refusal += kind === 'deny'
      seen.disagreement += notices.includes('disagrees')
    }
    for (const call of [write(FEE_SPEC, MODEL), write(FEE, CODE), write(other, `# ${round}\n`)])
      assert.equal((await agent.call(call)).kind, 'allow', JSON.stringify(call))
    assert.doesNotMatch((await agent.tool('strict_gate_status', {})).notes.join(), /Open problem/)
  }
  assert.ok(seen.refusal > 0 && seen.disagreement > 0, JSON.stringify(seen))
})
