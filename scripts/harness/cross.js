// A Rust toolchain that compiles for another system.
// If rustup has not installed the target, its standard library is built from source, for a copy of the toolchain.
import { cpSync, existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { writeFiles } from './dsh.js'
import { cached, condaPrefix, outputOf, pathWith, run } from './tools.js'

export const WINDOWS = 'x86_64-pc-windows-gnu'
export const MACOS = 'aarch64-apple-darwin'

const sysroot = () => outputOf('rustc', ['--print', 'sysroot'])
const rustVersion = () => outputOf('rustc', ['--version']).split(' ')[1]

/** @param {string} target */
export const isInstalled = (target) => existsSync(join(sysroot(), 'lib/rustlib', target))

/** @param {string} folder @param {string} target */
function buildStandardLibrary(folder, target) {
  const [project, libraries] = [join(folder, 'empty'), join(folder, 'lib/rustlib', target, 'lib')]
  // Only this variable lets a stable compiler build its own library.
  const env = { ...process.env, PATH: pathWith(join(folder, 'bin')), RUSTC_BOOTSTRAP: '1' }
  writeFiles(project, { 'Cargo.toml': '[package]\nname = "empty"\nedition = "2024"\n[workspace]\n', 'src/lib.rs': '' })
  const flags = ['--release', '--target', target, '--target-dir', 'target', '-Zbuild-std=std,panic_unwind,test']
  run('cargo', ['build', ...flags], { cwd: project, env })

  const built = join(project, 'target', target, 'release/deps')
  mkdirSync(libraries, { recursive: true })
  for (const name of readdirSync(built))
    if (/\.(rlib|rmeta)$/.test(name) && !name.startsWith('libempty')) cpSync(join(built, name), join(libraries, name))
  rmSync(project, { recursive: true })

  // MinGW links these two around each program.
  for (const name of target === WINDOWS ? ['rsbegin', 'rsend'] : []) {
    const source = join(folder, `lib/rustlib/src/rust/library/rtstartup/${name}.rs`)
    run('rustc', ['--target', target, '--emit=obj', '-o', join(libraries, `${name}.o`), source], { env })
  }
}

/** @param {string} target */
function pathForTarget(target) {
  if (isInstalled(target)) return pathWith()
  const source = condaPrefix(`rust-src=${rustVersion()}`, 'noarch')
  const toolchain = cached(`rust-${rustVersion()}-${target}`, (folder) => {
    for (const name of ['bin', 'lib']) cpSync(join(sysroot(), name), join(folder, name), { recursive: true })
    cpSync(join(source, 'lib/rustlib/src'), join(folder, 'lib/rustlib/src'), { recursive: true })
    buildStandardLibrary(folder, target)
  })
  return pathWith(join(toolchain, 'bin'))
}

/** For MinGW, napi's build script demands Node's library, though the addon imports nothing from it. */
const emptyLibnode = () => cached('libnode-win-64', (folder) => writeFileSync(join(folder, 'libnode.dll'), '!<arch>\n'))

/** The environment in which cargo can compile for `target`. @param {string} target */
export const envForTarget = (target) => ({ ...process.env, PATH: pathForTarget(target), LIBNODE_PATH: emptyLibnode() })
