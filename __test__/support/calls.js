// Tool calls and Lean specs that many tests use.

export const read = (file_path) => ['read', { file_path }]
export const write = (file_path, content = 'text\n') => ['write', { file_path, content }]
export const edit = (file_path, old_string, new_string) => ['edit', { file_path, old_string, new_string }]
export const bash = (command, more) => ['bash', { command, description: 'Run a command', ...more }]

export const TRUE_SPEC = 'theorem sum (a b : Nat) : a + b = b + a := by omega\n'
export const FALSE_SPEC = 'theorem sum : 1 + 1 = 3 := by decide\n'
export const SORRY_SPEC = 'theorem sum : 1 + 1 = 3 := by sorry\n'
