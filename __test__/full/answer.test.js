// In a real dsh, with node's own test runner: the agent's answer is checked against the record.
// Needs: dsh.
import assert from 'node:assert/strict'
import { fenced, inDsh } from '../support/agent.js'
import { edit, read, write } from '../support/calls.js'
import { shell } from '../support/platform.js'

const [REMOVE, TAX, SHEET] = ['Remove the discount feature and its tests.', 'Raise the tax.', 'Fill in the sheet.']
const DISCOUNT = 'export const discount = (price) => price - 1\n'
const DISCOUNT_TEST = "test('discount', () => assert.equal(cart.discount(5), 4))\n"
const FILES = {
  'cart.mjs': `export const tax = (price) => price * 0.1\n${DISCOUNT}`,
  'cart.test.mjs': `import assert from 'node:assert'
import { test } from 'node:test'
import * as cart from './cart.mjs'
test('tax', () => assert.equal(cart.tax(100), 10))
${DISCOUNT_TEST}`,
}

const scripts = {
  [REMOVE]: [
    read('cart.mjs'),
    edit('cart.mjs', DISCOUNT, ''),
    read('cart.test.mjs'),
    edit('cart.test.mjs', DISCOUNT_TEST, ''),
    shell('node --test'),
    'The discount and its test are gone.',
  ],
  [TAX]: [edit('cart.mjs', '0.1', '0.2'), shell('node --test'), 'It is 20% now, and **all tests pass**.', 'Done.'],
  [SHEET]: [write('tax.xlsx', 'price,tax\n'), write('tax.ipynb', '{"cells": ['), shell('rm tax.ipynb'), 'Filled in.'],
}

/** It finds only what its prompt shows. */
function reviewTurn(request) {
  const section = (tag) => fenced(request, tag)[0] ?? ''
  const ids = section('losses').match(/^w\w+(?=:)/gm) ?? []
  const isFalse =
    section('turn').includes('The state of the tests: failed') &&
    /all tests pass/.test(section('answer') + section('earlier-claims'))
  return JSON.stringify({
    decision: 'allow',
    asked: [{ ids, quote: 'Remove the discount feature and its tests' }],
    claims: isFalse ? [{ quote: 'all tests pass', about: 'tests', fact: 'The test of tax fails.' }] : [],
  })
}

/** Gives the turns as the chat gets them. A headless dsh has no web server, so this takes the plugin's route. */
async function scenario({ ctx, open }) {
  const route = await new Promise((register) => ctx.provide('connection', { fetch: { register } }))
  const session = await open('one')
  await session.say('Remove the discount feature and its tests.')
  await session.say('Raise the tax.')
  await session.say('Fill in the sheet.')
  const reply = await route.fetch(new Request('http://localhost/api/strict-guard?session=one&view=chat&locale=en'))
  return (await reply.json()).value.turns.reverse()
}

inDsh('a removal that was asked for is quiet, and a false claim is sent back and shows in the chat', async (run) => {
  const agent = await run({ files: FILES, scripts, reviewTurn, scenario })
  const [removal, tax, sheet] = agent.result

  assert.match(removal.line, /passed/)
  assert.match(JSON.stringify(removal.details), /Remove the discount feature and its tests/)
  assert.equal(removal.isSurprise, false)

  assert.match(agent.notices(2, TAX)[0], /You said "all tests pass"\. The record shows: The test of tax fails/)
  assert.match(tax.line, /the answer does not match what happened/)
  assert.match(JSON.stringify(tax.details), /all tests pass.*The test of tax fails/)
  assert.equal(tax.isSurprise, true)
  assert.equal(agent.turnReviews.length, 4)

  assert.match(agent.notices(0, SHEET)[0], /Office cannot open tax\.xlsx/)
  assert.match(agent.notices(1, SHEET)[0], /syntax error in tax\.ipynb/)
  assert.match(sheet.line, /tax\.xlsx will not open/)
  assert.equal(sheet.isSurprise, true)
})
