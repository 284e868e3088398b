import { row } from './config.js'

export const { name, apply } = row('policy-strict-gate')
