// The tests that cannot run under Wine. Each key is a reason, and its list has a part of each test's name.

/** @type {Record<string, string[]>} */
export const RUST_LIMITS = {}

/** @type {Record<string, string[]>} */
export const NODE_LIMITS = {}
