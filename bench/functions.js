// Ten functions for `links.js`: each with its model, its code, and a rewrite that changes nothing.

export const FUNCTIONS = [
  {
    file: 'fee.py',
    model: 'def fee (g : Nat) : Nat := if g = 0 then 0 else min (300 + g / 10) 2000',
    code: 'def fee(g):\n    if g == 0:\n        return 0\n    return min(300 + g // 10, 2000)',
    same: 'def fee(g):\n    return g and (2000 if g >= 17000 else (g + 3000) // 10)',
  },
  {
    file: 'days.py',
    model: 'def days (t : Nat) : Nat × Nat × Nat := (t / 1440, t / 60 % 24, t % 60)',
    code: 'def days(t):\n    m = t % 60\n    t //= 60\n    h = t % 24\n    t //= 24\n    return (t, h, m)',
    same: 'def days(t):\n    d, rest = divmod(t, 1440)\n    return (d, *divmod(rest, 60))',
  },
  {
    file: 'leap.py',
    model: 'def leap (y : Nat) : Bool := y % 4 == 0 && (y % 100 != 0 || y % 400 == 0)',
    code: 'def leap(y):\n    return y % 4 == 0 and (y % 100 != 0 or y % 400 == 0)',
    same: 'import calendar\ndef leap(y):\n    return calendar.isleap(y)',
  },
  {
    file: 'tax.py',
    model:
      'def tax (n : Nat) : Nat := if n ≤ 12000 then 0 else if n ≤ 50000 then (n - 12000) * 20 / 100 + 7 else 7700 + (n - 50000) * 40 / 100',
    code: 'def tax(n):\n    if n <= 12000:\n        return 0\n    if n <= 50000:\n        return (n - 12000) * 20 // 100 + 7\n    return 7700 + (n - 50000) * 40 // 100',
    same: 'def tax(n):\n    if n > 50000:\n        return 2 * n // 5 - 12300\n    return n // 5 - 2393 if n > 12000 else 0',
  },
  {
    file: 'runs.py',
    model:
      'def runs (xs : List Int) : Nat := (xs.foldl (fun (s : Nat × Nat) x => if x > 0 then (max s.1 (s.2 + 1), s.2 + 1) else (s.1, 0)) (0, 0)).1',
    code: 'def runs(xs):\n    best, now = 0, 0\n    for x in xs:\n        now = now + 1 if x > 0 else 0\n        best = max(best, now)\n    return best',
    same: 'def runs(xs):\n    return max(map(len, "".join("x" if x > 0 else " " for x in xs).split(" ")))',
  },
  {
    file: 'mask.py',
    model:
      "def mask (s : String) : String := if s.length ≤ 4 then s else String.ofList (List.replicate (s.length - 4) '*' ++ s.toList.drop (s.length - 4))",
    code: 'def mask(s):\n    if len(s) <= 4:\n        return s\n    return "*" * (len(s) - 4) + s[len(s) - 4:]',
    same: 'def mask(s):\n    return s[-4:].rjust(len(s), "*")',
  },
  {
    file: 'clamp.js',
    model: 'def clamp (x lo hi : Int) : Option Int := if lo > hi then none else some (max lo (min x hi))',
    code: 'export function clamp(x, lo, hi) { return lo > hi ? null : Math.max(lo, Math.min(x, hi)) }',
    same: 'export const clamp = (x, lo, hi) => (hi < lo ? undefined : [x, lo, hi].sort((a, b) => a - b)[1])',
  },
  {
    file: 'pages.js',
    model:
      'def pages (n size : Nat) : Nat := max 1 ((n + size - 1) / size)\ndef pages.pre (n size : Nat) : Bool := 0 < size && n < 1000000000',
    code: 'export function pages(n, size) { return Math.max(1, Math.floor((n + size - 1) / size)) }',
    same: 'export const pages = (n, size) => Math.ceil(n / size) || 1',
  },
  {
    file: 'backoff.ts',
    model:
      'def backoff (n : Nat) (busy : Bool) : Nat := if n ≥ 8 then 30000 else 100 * 2 ^ n + (if busy then 250 else 0)',
    code: 'export function backoff(n: number, busy: boolean) { return n >= 8 ? 30000 : 100 * 2 ** n + (busy ? 250 : 0) }',
    same: 'export const backoff = (n: number, busy: boolean): number => (n > 7 ? 3e4 : (100 << n) + 250 * Number(busy))',
  },
  {
    file: 'total.ts',
    model:
      'def total (items : List (Nat × Nat)) : Nat :=\n  let sum := (items.map fun (p, n) => p * n).sum\n  if sum ≥ 5000 then sum - 500 else sum + 399\ndef total.pre (items : List (Nat × Nat)) : Bool := items.all fun (p, n) => p < 1000000 && n < 1000000',
    code: 'export function total(items: [number, number][]) { const sum = items.reduce((s, [p, n]) => s + p * n, 0); return sum >= 5000 ? sum - 500 : sum + 399 }',
    same: 'export function total(items: number[][]) { let sum = 0; for (const [p, n] of items) sum += n * p; return sum + (sum < 5000 ? 399 : -500) }',
  },
]
