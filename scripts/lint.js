// `npm run lint`: formatting and lints on all code, and types on the source.
// On Linux, clippy also checks the Windows and macOS code, if rustup has installed those targets.
// `npm run lint -- TARGET…` gets a target that it has not, which takes some minutes.
import { envForTarget, isInstalled, MACOS, WINDOWS } from './harness/cross.js'
import { onPath, run } from './harness/tools.js'

// Clippy links nothing, so libfuzzer-sys need not compile its C++.
process.env.CUSTOM_LIBFUZZER_PATH = 'unused/libfuzzer.a'

/** @param {string[]} flags @param {NodeJS.ProcessEnv} [env] */
function clippy(flags, env) {
  const all = ['--target-dir', 'target', '--locked', '--all-targets', '--all-features']
  run('cargo', ['clippy', ...flags, ...all, '--', '-D', 'warnings'], { env })
}

/** @param {string} target */
function clippyFor(target) {
  // Nor need the grammars' C be compiled. MinGW does so where it is there, since `test:windows` shares the result.
  const hasCompiler = target === WINDOWS && onPath('x86_64-w64-mingw32-gcc')
  const noCompiler = { [`CC_${target}`]: 'true', [`AR_${target}`]: 'true', CRATE_CC_NO_DEFAULTS: '1' }
  clippy(['--target', target], { ...envForTarget(target), ...(hasCompiler ? {} : noCompiler) })
}

for (const manifest of ['Cargo.toml', 'fuzz/Cargo.toml']) {
  run('cargo', ['fmt', '--manifest-path', manifest, '--check'])
  clippy(['--manifest-path', manifest])
}

const named = process.argv.slice(2)
for (const target of new Set([...(process.platform === 'linux' ? [WINDOWS, MACOS] : []), ...named])) {
  if (named.includes(target) || isInstalled(target)) clippyFor(target)
  else console.error(`Not checked: the code for ${target}, which rustup lacks. Run: npm run lint -- ${target}`)
}

run('npm', ['exec', '--no', '--', 'biome', 'check', '--error-on-warnings'])
run('npm', ['exec', '--no', '--', 'tsc'])
run(process.execPath, ['scripts/bundle.js', '--check'])
