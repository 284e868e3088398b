// A copy of what would be published, with a fresh addon, and a dsh home for each host that has added it.
// Tests and benchmarks use the copy, so they leave the checkout's own binary alone.
import { execFileSync } from 'node:child_process'
import { cpSync, existsSync, mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { build } from '../../host/binary/build.js'
import { binaryName, packageDir } from '../../host/binary/names.js'
import { addPlugin } from './dsh.js'
import { host, need, pathWith, run } from './tools.js'

/** Names its folder in GUARD_TEST_DIR, and removes it at exit. @param {string[]} cargoFlags */
export async function stage(cargoFlags) {
  if (!existsSync(join(packageDir, 'node_modules/typescript')))
    run('npm', ['ci', '--no-audit', '--no-fund'], { cwd: packageDir })
  process.env.PATH = pathWith(need('lean', 'lean4=4.33.0'), need('pwsh', 'powershell'))
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'strict-guard-test-')))
  process.on('exit', () => rmSync(scratch, { recursive: true, force: true }))
  process.env.GUARD_TEST_DIR = scratch
  const copy = join(scratch, 'package')
  const [{ files }] = JSON.parse(
    execFileSync('npm', ['pack', '--dry-run', '--json'], { cwd: packageDir, encoding: 'utf8' }),
  )
  for (const { path } of files) if (!path.endsWith('.node')) cpSync(join(packageDir, path), join(copy, path))
  await build(join(copy, binaryName), cargoFlags)
  for (const line of ['0.2', '0.1']) await addPlugin(host(line), copy, { home: join(scratch, `home-${line}`) })
}
