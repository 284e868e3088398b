// Builds the addon and the Rust tests for Windows, with MinGW.
import { execFileSync } from 'node:child_process'
import { packageDir } from '../../host/binary/names.js'
import { envForTarget, WINDOWS } from '../harness/cross.js'

export const cargoFlags = ['--target', WINDOWS]
export const cargoEnv = () => envForTarget(WINDOWS)

/** Gives the program that holds the Rust tests. @returns {string} */
export function buildRustTests() {
  const args = ['test', '--locked', '--lib', '--no-run', '--message-format=json-render-diagnostics', ...cargoFlags]
  const messages = execFileSync('cargo', args, {
    cwd: packageDir,
    env: cargoEnv(),
    stdio: ['ignore', 'pipe', 'inherit'],
    maxBuffer: 1 << 26,
  })
  return `${messages}`
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .findLast((message) => message.executable).executable
}
