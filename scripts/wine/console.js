// `node console.js PROGRAM ARGS…`, in the Windows Node: runs a program with a hidden console, and passes its output on.
// Under Wine, PowerShell does nothing without a console, and Node cannot make a stream of a Linux pipe.
import { spawn } from 'node:child_process'
import { writeSync } from 'node:fs'

// Node looks at this stream whenever it closes a pipe, and so would make it.
Object.defineProperty(process, 'stderr', { value: undefined })

const [program, ...args] = process.argv.slice(2)
const child = spawn(program, args, { windowsHide: true })
child.stdin.end()
child.stdout.on('data', (bytes) => writeSync(1, bytes))
child.stderr.on('data', (bytes) => writeSync(2, bytes))
child.on('close', (code) => process.exit(code ?? 1))
