// `npm start [-- "task"]`: builds the addon and shows it guarding a real dsh agent.
import { demo } from './demo/run.js'
import { stage } from './harness/stage.js'

const task = process.argv.slice(2).join(' ')
if (task && !process.env.DEEPSEEK_API_KEY) {
  console.error('A task needs a real model: set DEEPSEEK_API_KEY. Without a task, `npm start` uses a scripted one.')
  process.exit(2)
}
console.error('[1/4] Building the addon, as `npm test` does. The first build takes a few minutes.')
process.exitCode = await demo(await stage([], []), task)
