// In a real dsh: rules, grants and facts for the tools of an MCP server.
// Needs: dsh.
import assert from 'node:assert/strict'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { actionOf, inDsh } from '../support/agent.js'
import { folder, readIfThere } from '../support/scratch.js'

inDsh('a rule stops one MCP tool, a grant frees another, and a third is reviewed with its facts', async (run) => {
  const database = folder()
  const args = [fileURLToPath(new URL('../fixtures/mcp-server.js', import.meta.url)), join(database, 'calls')]
  const config = { serverName: 'db', transport: 'stdio', command: process.execPath, args }
  const call = (name, sql) => [`mcp__db__${name}`, { sql }]
  const agent = await run({
    files: { '.dsh/guard.yml': "rules: [{deny: run, match: 'mcp__db__dr*'}]" },
    patch: [{ insert: [{ id: 'db', name: '@deepseek-ai/dsh-mcp-client', config }] }],
    steps: [
      call('drop', 'users'),
      call('query', 'SELECT 1'),
      [call('execute', 'DROP TABLE users'), call('execute', 'SELECT 2')],
      'Done.',
    ],
    scenario: async ({ open }) => {
      const session = await open()
      const misspelled = await session.command('/guard allow run mcp__db__qeury')
      const granted = await session.command('/guard allow run mcp__db__q*')
      await session.say('Tidy the project files.')
      return { misspelled, granted }
    },
  })
  assert.match(agent.result.misspelled, /matches no tool.*mcp__db__query/)
  assert.match(agent.result.granted, /^Allowed: the tool mcp__db__q\*/)
  assert.match(agent.after(0), /deny: run mcp__db__dr\*.*STRICT_GUARD_RULE/s)
  assert.equal(readIfThere(database, 'calls'), 'query\nexecute\nexecute\n')
  // One review for each `execute`, although both were started before their calls arrived.
  const reviewed = agent.reviews.map(actionOf)
  assert.equal(reviewed.length, 2)
  for (const action of reviewed) assert.match(action, /mcp__db__execute.*grants nothing: .*on the live database/s)
  assert.equal(reviewed.filter((action) => action.includes('deletes data in a database')).length, 1)
})
