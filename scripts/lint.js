// `npm run lint`: formatting and lints on all code, and types on the source.
import { run } from './harness/tools.js'

// Clippy links nothing, so libfuzzer-sys need not compile its C++.
process.env.CUSTOM_LIBFUZZER_PATH = 'unused/libfuzzer.a'

for (const manifest of ['Cargo.toml', 'fuzz/Cargo.toml']) {
  run('cargo', ['fmt', '--manifest-path', manifest, '--check'])
  run('cargo', [
    'clippy',
    '--manifest-path',
    manifest,
    '--target-dir',
    'target',
    '--locked',
    '--all-targets',
    '--all-features',
    '--',
    '-D',
    'warnings',
  ])
}
run('npm', ['exec', '--no', '--', 'biome', 'check', '--error-on-warnings'])
run('npm', ['exec', '--no', '--', 'tsc'])
run(process.execPath, ['scripts/bundle.js', '--check'])
