// Lets dsh 0.2.1-rc.2 serve its GUI. Its wheel nests the folder picker under a sibling, where the GUI does not look.
const { registerHooks } = require('node:module')

const PICKER = '@deepseek-ai/dsh-host-directory-picker'
const NESTED = `file:///snapshot/node/node_modules/@deepseek-ai/dsh/node_modules/${PICKER}-native/node_modules/${PICKER}`

registerHooks?.({
  resolve(specifier, context, nextResolve) {
    if (specifier !== PICKER) return nextResolve(specifier, context)
    return { url: `${NESTED}/lib/index.js`, format: 'module', shortCircuit: true }
  },
})
