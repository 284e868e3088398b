// Tool calls and Lean specs that many tests use.

export const read = (file_path) => ['read', { file_path }]
export const write = (file_path, content = 'text\n') => ['write', { file_path, content }]
export const edit = (file_path, old_string, new_string) => ['edit', { file_path, old_string, new_string }]
export const bash = (command, more) => ['bash', { command, description: 'Run a command', ...more }]

export const TRUE_SPEC =
  'def add (a b : Nat) := a + b\ntheorem sum (a b : Nat) : add a b = add b a := Nat.add_comm a b\n'
export const FALSE_SPEC = 'theorem sum : 1 + 1 = 3 := by decide\n'
export const SORRY_SPEC = 'theorem sum : 1 + 1 = 3 := by sorry\n'
