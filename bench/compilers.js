// Real files of each language, and that language's own tool as the judge of them.
import { execFileSync, spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { compileFunction, SourceTextModule } from 'node:vm'
import ts from 'typescript'
import { conda, host, onPath } from '../scripts/harness/tools.js'

export const python = join(conda('python=3.14'), 'python3')
const hostModules = join(dirname(host('0.1').dsh), '../.pnpm')
const yaml = createRequire(join(hostModules, 'any.js'))('yaml')
const crates = join(process.env.CARGO_HOME ?? join(homedir(), '.cargo'), 'registry/src')

// Node's recursive listing follows symlinks, and never ends on the cycles in pnpm's store.
function under(roots, pattern) {
  const { stdout } = spawnSync('find', [...roots, '-type', 'f'], { encoding: 'utf8', maxBuffer: 1 << 28 })
  return stdout
    .split('\n')
    .filter((file) => pattern.test(file))
    .sort()
}

function succeeds(work) {
  try {
    return work() !== false
  } catch {
    return false
  }
}

const each = (accepts) => (files) =>
  files.map((file) => succeeds(() => accepts(readFileSync(file, 'utf8').replace(/^\uFEFF/, ''), file)))
const spawning = (program, ...args) =>
  each((_, file) => spawnSync(program, [...args, file], { env: { ...process.env, RUSTC_BOOTSTRAP: '1' } }).status === 0)
const answers = (program, args) => (files) =>
  execFileSync(program, args, { input: files.join('\n'), encoding: 'utf8' })
    .trim()
    .split('\n')
    .map((line) => line === 'True')
const inPython = (call) =>
  answers(python, [
    '-W',
    'ignore',
    '-c',
    `import sys, tomllib
for name in sys.stdin.read().split('\\n'):
    try: print(${call} is not None)
    except Exception: print(False)`,
  ])

function v8(text, file) {
  const asModule = !file.endsWith('.cjs') && succeeds(() => new SourceTextModule(text))
  return asModule || (!file.endsWith('.mjs') && succeeds(() => compileFunction(text)))
}

const pwsh =
  '$input | % { $e = $null; $null = [Management.Automation.Language.Parser]::ParseFile($_, [ref]$null, [ref]$e); $e.Count -eq 0 }'
const sources = [hostModules, crates, join(dirname(python), '../lib'), join(dirname(onPath('pwsh')), '../powershell')]

/** For each language: its files, and a function that says which of some files its own tool accepts. */
export const LANGUAGES = {
  Python: [under(sources, /\.py$/), inPython("compile(open(name, 'rb').read(), name, 'exec')")],
  JavaScript: [under(sources, /\.[cm]?js$/), each(v8)],
  TypeScript: [
    under(sources, /\.[cm]?tsx?$/),
    each((text, file) => ts.createSourceFile(file, text, ts.ScriptTarget.Latest).parseDiagnostics.length === 0),
  ],
  JSON: [under(sources, /\.json$/), each((text) => void JSON.parse(text))],
  YAML: [
    under(sources, /\.ya?ml$/),
    each((text) => yaml.parseAllDocuments(text).every((document) => document.errors.length === 0)),
  ],
  TOML: [under(sources, /\.toml$/), inPython("tomllib.load(open(name, 'rb'))")],
  Rust: [
    under(sources, /\.rs$/),
    spawning(
      execFileSync('rustup', ['which', 'rustc'], { encoding: 'utf8' }).trim(),
      '--edition=2021',
      '-Zparse-crate-root-only',
    ),
  ],
  bash: [under([...sources, '/usr/share', '/usr/lib'], /\.(ba)?sh$/), spawning('bash', '-O', 'extglob', '-n')],
  PowerShell: [under(sources, /\.ps[dm]?1$/), answers('pwsh', ['-NoProfile', '-Command', pwsh])],
}
