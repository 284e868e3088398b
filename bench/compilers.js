// Real files of each language, and that language's own tool as the judge of them.
import { execFileSync, spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { compileFunction, SourceTextModule } from 'node:vm'
import ts from 'typescript'
import { cached, conda, npmInstall, npmPackages, onPath, outdatedDshModules, run } from '../scripts/harness/tools.js'

export const python = join(conda('python=3.14'), 'python3')
// The packages that dsh 0.1 depends on serve only as a large sample of real JavaScript, TypeScript, JSON and YAML.
const hostModules = join(outdatedDshModules(), '.pnpm')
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
    `import sys, tomllib, pyexpat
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

const go = conda('go-nocgo')
const jdk = conda('openjdk=21')
const javaSources = cached('java-sources', (folder) => {
  const [archive] = under([join(jdk, '..')], /\/src\.zip$/)
  run(python, ['-m', 'zipfile', '-e', archive, folder])
})
const judges = npmInstall('markup-judges', '@vue/compiler-sfc@3', 'svelte@5', 'parse5@7')
const [vue, svelte, parse5] = ['@vue/compiler-sfc', 'svelte/compiler', 'parse5'].map(
  createRequire(join(judges, '../any.js')),
)
const components = npmPackages([
  ...['primevue@4.2.5', 'reka-ui@2.0.0', '@nuxt/ui@3.0.0', 'vitepress@1.5.0', 'element-ui@2.15.14', 'buefy@0.9.29'],
  ...[
    'flowbite-svelte@0.47.4',
    'carbon-components-svelte@0.87.0',
    'bits-ui@2.22.0',
    'svelte-ux@1.0.11',
    'layerchart@2.5.0',
  ],
  ...['reveal.js@5.1.0', 'codemirror@5.65.18', 'dojo@1.17.3', 'dijit@1.17.3', 'dojox@1.17.3'],
])
const icons = npmPackages(['feather-icons@4.29.2'])
const withScript = (files) => files.filter((file) => /<script[^>]*>\s*[^\s<]/.test(readFileSync(file, 'utf8')))

function gofmt(files) {
  const { stderr } = spawnSync(join(go, 'gofmt'), ['-l', ...files], { encoding: 'utf8', maxBuffer: 1 << 28 })
  const rejected = new Set(stderr.split('\n').map((line) => line.split(':')[0]))
  return files.map((file) => !rejected.has(file))
}

function vueScripts(text) {
  const { descriptor, errors } = vue.parse(text)
  for (const { content, lang = 'js' } of [descriptor.script, descriptor.scriptSetup].filter(Boolean)) {
    const plugins = [
      ...(lang.startsWith('ts') ? ['typescript', 'decorators-legacy'] : []),
      ...(lang === 'ts' ? [] : ['jsx']),
    ]
    vue.babelParse(content, { sourceType: 'module', plugins, allowUndeclaredExports: true })
  }
  return errors.length === 0
}

function htmlScripts(node) {
  const attribute = (name) => node.attrs.find((one) => one.name === name)?.value
  if (node.tagName !== 'script') return (node.childNodes ?? []).every(htmlScripts)
  const runs = !attribute('src') && /^(module|(text|application)\/javascript)?$/i.test(attribute('type') ?? '')
  return !runs || v8(node.childNodes[0]?.value ?? '', 'a.js')
}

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
  Go: [under([join(go, '..')], /^(?!.*\/(testdata|go\/test)\/).*\.go$/), gofmt],
  Java: [
    under([javaSources], /\.java$/),
    answers(join(jdk, 'java'), [fileURLToPath(new URL('ParseJava.java', import.meta.url))]),
  ],
  XML: [
    under([...sources, ...components, ...icons, '/usr/share'], /\.(xml|xsd|xslt?|svg)$/),
    inPython("pyexpat.ParserCreate(namespace_separator=' ').ParseFile(open(name, 'rb'))"),
  ],
  HTML: [withScript(under([...sources, ...components], /\.html$/)), each((text) => htmlScripts(parse5.parse(text)))],
  Vue: [withScript(under(components, /\.vue$/)), each(vueScripts)],
  Svelte: [withScript(under(components, /\.svelte$/)), each((text) => void svelte.parse(text))],
  bash: [under([...sources, '/usr/share', '/usr/lib'], /\.(ba)?sh$/), spawning('bash', '-O', 'extglob', '-n')],
  PowerShell: [under(sources, /\.ps[dm]?1$/), answers('pwsh', ['-NoProfile', '-Command', pwsh])],
}

/** They are full of hashes, which a search for secrets must leave alone. */
export const LOCK_FILES = under([...sources, ...components, join(go, '..')], /(\.lock|lock\.(json|yaml)|\/go\.sum)$/)
