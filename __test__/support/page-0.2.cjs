// Lets dsh 0.2.1-rc.2 serve its GUI. Its wheel nests the folder picker under a sibling, where the GUI does not look.
const { registerHooks } = require('node:module')

// The agent's commands must not inherit this preload, since the sandbox may hide the checkout from them.
delete process.env.NODE_OPTIONS

const PICKER = '@deepseek-ai/dsh-host-directory-picker'
const NESTED = `file:///snapshot/node/node_modules/@deepseek-ai/dsh/node_modules/${PICKER}-native/node_modules/${PICKER}`

registerHooks?.({
  resolve(specifier, context, nextResolve) {
    if (specifier !== PICKER) return nextResolve(specifier, context)
    return { url: `${NESTED}/lib/index.js`, format: 'module', shortCircuit: true }
  },
})
