import { row } from './config.js'

export const { name, apply } = row('tool-strict-check')
