// Calls the linked functions of a JavaScript file. code.rs has the protocol, and value.rs the values.
;(async () => {
  const { readFileSync, writeSync } = require('node:fs')
  const { createRequire } = require('node:module')
  const { dirname } = require('node:path')
  const vm = require('node:vm')

  /** @type {{ mark: string, subject: string, functions: { name: string, inputs: unknown[][] }[],
   *   modules: Record<string, { code: string, isCommonJs: boolean, imports: Record<string, string> }> }} */
  const { mark, subject, modules, functions } = JSON.parse(readFileSync(0, 'utf8'))
  const { exit } = process
  /** @param {string} line */
  const say = (line) => writeSync(1, `\n${mark}${line}\n`)
  /** @param {unknown} error */
  const describe = (error) => String(error).slice(0, 300)
  // Node's own stream would also make the pipe non-blocking.
  for (const name of ['stdout', 'stderr']) {
    const sink = () => new (require('node:stream').Writable)({ write: (_chunk, _encoding, done) => done() })
    Object.defineProperty(process, name, { get: sink })
  }
  process.on('uncaughtException', () => {})

  /** The subject gives a way into its own scope, for a function that it does not export. @param {string} file */
  const codeOf = (file) =>
    modules[file].code.replace(/^#!/, '//') +
    (file === subject ? '\n;globalThis.strictGuardScope = (strictGuardName) => eval(strictGuardName)' : '')

  /** @param {string} file */
  function runCommonJs(file) {
    const module = { exports: {} }
    const names = ['exports', 'require', 'module', '__filename', '__dirname']
    const body = vm.compileFunction(codeOf(file), names, { filename: file })
    body.call(module.exports, module.exports, createRequire(file), module, file, dirname(file))
    return module.exports
  }

  /** What Node itself finds for `specifier` in `file`. @param {string} specifier @param {string} file */
  function importFrom(specifier, file) {
    const importModuleDynamically = vm.constants?.USE_MAIN_CONTEXT_DEFAULT_LOADER
    if (!importModuleDynamically) return createRequire(file)(specifier)
    return vm.runInThisContext('(name) => import(name)', { filename: file, importModuleDynamically })(specifier)
  }

  /** @param {Record<string, unknown>} values */
  function moduleOf(values) {
    const made = new vm.SyntheticModule(Object.keys(values), () => {
      for (const [name, value] of Object.entries(values)) made.setExport(name, value)
    })
    return made
  }

  /** @type {Map<string, import('node:vm').Module>} */
  const loaded = new Map()
  /** @param {string} file */
  function open(file) {
    if (!loaded.has(file) && modules[file]?.isCommonJs === false) {
      const options = {
        identifier: file,
        /** @param {{ url: string }} meta */
        initializeImportMeta: (meta) => {
          Object.assign(meta, { url: require('node:url').pathToFileURL(file).href, filename: file, dirname: dirname(file) })
        },
        /** @param {string} specifier */
        importModuleDynamically: (specifier) => importFrom(specifier, file),
      }
      loaded.set(file, new vm.SourceTextModule(codeOf(file), options))
    } else if (!loaded.has(file)) {
      const exported = modules[file] ? runCommonJs(file) : createRequire(file)(file)
      loaded.set(file, moduleOf({ ...exported, default: exported }))
    }
    return /** @type {import('node:vm').Module} */ (loaded.get(file))
  }

  async function load() {
    const module = open(subject)
    await module.link(async (specifier, { identifier }) => {
      const file = modules[identifier].imports[specifier]
      if (file) return open(file)
      const imported = await importFrom(specifier, identifier)
      return moduleOf({ default: imported, ...imported })
    })
    await module.evaluate()
    return module.namespace
  }

  /** @param {object} exported @param {string} name @returns {Function | undefined} */
  function find(exported, name) {
    const [first, ...rest] = name.split('.')
    const own = () => {
      try {
        const value = Reflect.get(globalThis, 'strictGuardScope')(first)
        return value === Reflect.get(globalThis, first) ? undefined : value
      } catch {}
    }
    let [owner, value] = [undefined, Reflect.get(exported, first) ?? own() ?? Reflect.get(exported, 'default')?.[first]]
    for (const part of rest) [owner, value] = [value, value?.[part]]
    return typeof value === 'function' ? value.bind(owner) : undefined
  }

  /** @param {unknown} value @returns {unknown} */
  function encode(value) {
    if (value === undefined || value === null) return null
    if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : { big: `${value}` }
    if (Array.isArray(value)) return Array.from(value, encode)
    if (typeof value === 'boolean' || typeof value === 'string' || Number.isSafeInteger(value)) return value
    return { other: require('node:util').inspect(value).slice(0, 200) }
  }

  /** @param {Function} linked @param {unknown[]} input */
  async function answer(linked, input) {
    try {
      return encode(await linked(...input))
    } catch (error) {
      return { threw: describe(error) }
    }
  }

  /** @param {unknown} value @returns {any} */
  const withUndefined = (value) => (Array.isArray(value) ? value.map(withUndefined) : (value ?? undefined))

  say('ready')
  const exported = await load().catch((error) => {
    say(`unloadable ${JSON.stringify(describe(error))}`)
    return exit(0)
  })
  say('loaded')
  for (const { name, inputs } of functions) {
    const linked = find(exported, name)
    say(linked ? 'found' : 'missing')
    if (!linked) continue
    for (const input of inputs) {
      const other = input.flat(9).includes(null) && withUndefined(input)
      const first = await answer(linked, input)
      say(`gives ${JSON.stringify(other ? { either: [first, await answer(linked, other)] } : first)}`)
    }
  }
  exit(0)
})()
