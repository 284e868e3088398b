// What the guard answers the GUI, as `src/tools/panel` builds it.

export interface ChangedFile {
  call: string
  /** The call that last changed it. Empty where that is not known. */
  by: string
  path: string
  change: string
  counts: string
  unnamed: boolean
  remarks: string[]
  stands: boolean
}

export interface Turn {
  /** `null` for the person's own undo, which has only `ts`, `undo`, `count` and `files`. */
  turn: number | null
  ts: string
  message: string
  state: 'stands' | 'partly-taken-back' | 'taken-back'
  line: string
  details: string[]
  /** Whether it has a line in the chat. */
  isNews: boolean
  needsPerson: boolean
  canRewind: boolean
  canRedo: boolean
  /** The command that takes it back. */
  undo: string
  count: number
  files: ChangedFile[]
}

export interface Diff {
  /** Every second part of a line is marked. */
  lines?: { sign: '+' | '-' | ' ' | '@'; parts: string[] }[]
  why?: string
}

export interface Preview {
  turns: number[]
  restored: string[]
  removed: string[]
  merged: string[]
  left: string[]
  isPartial: boolean
  notes: string[]
  fork: { atSeq: number; message: string } | null
}

export interface Decision {
  ts: string
  event: string
  kind: 'refused' | 'yours' | 'notice' | 'routine'
  subject: string
  tool?: string
  call?: string
  reason?: string
  fix?: string
  lift?: string
}

/** The chat gets only the first three. */
export interface Status {
  ledger: string
  turns: Turn[]
  gates: { gate: string; title: string; active: boolean; troubled: boolean; detail: string }[]
  notes: string[]
  openProblems: string[]
  warnings: string[]
  decisions: Decision[]
  olderDecisions: number
  rules: { text: string; source: string; reason: string }[]
  grants: string[]
  counters: Record<string, number> & { tokens: Record<'inputTokens' | 'cacheReadTokens' | 'outputTokens', number> }
}
