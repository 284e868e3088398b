// In a real dsh and a terminal: a rewind loses nothing of the person's.
// Needs: dsh.
import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { inDsh } from '../support/agent.js'
import { bash } from '../support/calls.js'
import { shell } from '../support/platform.js'
import { cli, folder, sh } from '../support/scratch.js'

inDsh("the agent's line is taken back around the person's, and a conflict waits for their choice", async (run) => {
  const cwd = folder({ other: 'old\n' })
  sh(cwd, 'seq 700 > long')
  const agent = await run({ cwd, steps: [bash('sed -i 92s/92/agent/ long; echo new > other')] })
  sh(cwd, 'sed -i 689s/689/person/ long; echo mine > other')
  const lines = () => sh(cwd, "sed -n '92p;689p' long; cat other")
  const refused = cli(['rewind'], agent)
  assert.match(refused.stdout, /^Nothing was changed.*left other: it has changed since/s)
  assert.deepEqual([refused.status, lines()], [1, 'agent\nperson\nmine\n'])
  assert.deepEqual([cli(['rewind', '--partial'], agent).status, lines()], [1, '92\nperson\nmine\n'])
  assert.deepEqual([cli(['rewind', '--force', 'other'], agent).status, lines()], [0, '92\nperson\nold\n'])
})

inDsh("ignored data that a script deleted comes back, and the agent's own rewind goes to the person", async (run) => {
  const agent = await run({
    files: { '.gitignore': 'data/\n.env\n', 'data/rows': '1\n', '.env': 'KEY=1\n', 'reset.sh': 'rm -rf data .env' },
    steps: [bash('sh reset.sh'), shell('dsh-strict-guard rewind')],
  })
  assert.match(agent.output, /keeps copies of files that git ignores.*ledgerCopies: false/)
  assert.match(agent.after(1), /STRICT_GUARD_FOR_PERSON/)
  assert.deepEqual([agent.file('.env'), cli(['rewind'], agent).status], [undefined, 0])
  assert.deepEqual(['data/rows', '.env'].map(agent.file), ['1\n', 'KEY=1\n'])
})

const sql = (statements) => `import sqlite3, sys; db = sqlite3.connect('dev.db'); db.executescript('${statements}')`

inDsh('a database that is in use is left alone, and goes back once it is closed', async (run) => {
  const cwd = folder({ '.gitignore': '*.db*\n', 'wipe.py': sql('delete from t') })
  sh(cwd, `python3 -c "${sql('pragma journal_mode=wal; create table t(a); insert into t values (1)')}; db.close()"`)
  const agent = await run({ cwd, steps: [bash('python3 wipe.py dev.db; touch made')] })
  const serve = `${sql('insert into t values (2)')}; print(flush=True); sys.stdin.read(); db.execute('delete from t'); db.commit()`
  const server = spawn('python3', ['-c', serve], { cwd })
  await once(server.stdout, 'data')
  const wiped = agent.file('dev.db')
  const { status, stdout } = cli(['rewind'], agent)
  server.kill()
  await once(server, 'exit')
  assert.match(stdout, /left dev\.db: it is in use: python/)
  assert.deepEqual([status, agent.file('dev.db'), agent.file('made')], [0, wiped, undefined])
  sh(cwd, 'rm dev.db-*')
  assert.equal(cli(['undo', 'dev.db'], agent).status, 0)
  assert.equal(sh(cwd, `python3 -c "${sql('')}; print(db.execute('select * from t').fetchall())"`), '[(1,)]\n')
})
