// The worked example, as the tests of specs and links lay it out.
import { readFileSync } from 'node:fs'

const example = (name) => readFileSync(new URL(`../../examples/shipping/${name}`, import.meta.url), 'utf8')

export const GATE = { criticalPaths: ['src/core/**'] }
export const FEE = 'src/core/fee.py'
export const FEE_SPEC = 'src/core/fee.spec.lean'
export const CODE = example('fee.py')
export const MODEL = example('fee.spec.lean')
