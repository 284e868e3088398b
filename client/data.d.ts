// biome-ignore-all format: this file is generated.
// What the guard answers the GUI, generated from the types in `src/app`. To update it, run
// `INSTA_UPDATE=always cargo test --lib typescript`.

/**
 * What the chat shows.
 */
export type ChatData = {
/**
 * Newest first. It is `null` if nothing has changed since the answer that `seen` names.
 */
turns: Array<TimelineEntry> | null,
/**
 * A hash of all that `turns` is built from.
 */
ledger: string, gates: Array<Gate>, alerts: Array<Alert>,
/**
 * The project has no rule file, so `/guard init` can write one.
 */
canSetUp: boolean,
/**
 * `guard`, or `strict-guard` where another plugin has that name.
 */
commandName: string, };

/**
 * What the Guard tab shows.
 */
export type TabData = {
/**
 * What `/guard` prints, without the latest turn.
 */
text: string,
/**
 * The problems, the warnings, and last where the log is.
 */
notes: Array<string>, openProblems: Array<string>,
/**
 * Those of `openProblems` that are no surprise.
 */
oldFailures: Array<string>,
/**
 * Those that `alerts` do not cover.
 */
warnings: Array<string>, decisions: Array<Decision & Record<'ts' | 'event', string> & Partial<Record<'tool' | 'call' | 'reason' | 'fix', string>>>, olderDecisions: number, rules: Array<RuleInForce>, grants: Array<Action>,
/**
 * Names the reviewer's model. It is `null` if goal review is off.
 */
reviewer: string | null, counters: Record<string, number> & { tokens: Record<'inputTokens' | 'cacheReadTokens' | 'outputTokens', number> },
/**
 * Newest first. It is `null` if nothing has changed since the answer that `seen` names.
 */
turns: Array<TimelineEntry> | null,
/**
 * A hash of all that `turns` is built from.
 */
ledger: string, gates: Array<Gate>, alerts: Array<Alert>,
/**
 * The project has no rule file, so `/guard init` can write one.
 */
canSetUp: boolean,
/**
 * `guard`, or `strict-guard` where another plugin has that name.
 */
commandName: string, };

export type Gate = {
/**
 * Its name for scripts, which is the same in every language.
 */
gate: string, title: string, active: boolean,
/**
 * It is active, but does not work as the person meant it to.
 */
troubled: boolean, detail: string, };

/**
 * Something that waits for the person.
 */
export type Alert = { kind: AlertKind, text: string, actions: Array<Action>, };

export type AlertKind = "outage" | "untrusted" | "cannot-start";

export type Action = { kind: ActionKind,
/**
 * What the button acts on, and for how long.
 */
text: string,
/**
 * The words after `/guard`.
 */
command: string, };

export type ActionKind = "allow" | "unmask" | "revoke" | "trust" | "retry" | "stop-reviewing";

/**
 * The reviews that the audit log still holds.
 */
export type ReviewCosts = {
/**
 * The time of the first. It is `null` if there is none.
 */
since: string | null, reviews: number, reviewMs: number, tokens: Record<'inputTokens' | 'cacheReadTokens' | 'outputTokens', number>, };

export type RuleInForce = { text: string,
/**
 * The file that it is in, or the profile.
 */
source: string, reason: string, };

/**
 * What the tab adds to an entry of the audit log.
 */
export type Decision = { version: string, shell: boolean, kind: 'refused' | 'yours' | 'notice' | 'routine',
/**
 * The command or the files that it is about.
 */
subject: string, action: Action | null, };

export type TimelineEntry = Turn | PersonsUndo;

export type Turn = { turn: number, ts: string | null,
/**
 * The start of the person's message.
 */
message: string, state: TurnState,
/**
 * The report in one line.
 */
line: string,
/**
 * Whether it gets a line in the chat.
 */
isNews: boolean,
/**
 * Whether that line is amber.
 */
isSurprise: boolean, details: Array<Detail>, canRedo: boolean,
/**
 * The command that takes it back.
 */
undo: string,
/**
 * How many files it changed. `files` may list fewer.
 */
count: number, files: Array<ChangedFile>, };

export type Detail = { text: string,
/**
 * It is one of the reasons why the turn is amber.
 */
isSurprise: boolean, evidence: ShownEvidence | null, action: Action | null, };

/**
 * What lets the person check a detail for themselves.
 */
export type ShownEvidence = { "kind": "versions", before: string, after: string, } | { "kind": "claim", quote: string, fact: string, } | { "kind": "list", items: Array<string>, };

export type TurnState = "stands" | "partly-taken-back" | "taken-back";

/**
 * The person's own undo, rewind or redo.
 */
export type PersonsUndo = { turn: null, ts: string, undo: string, count: number, files: Array<ChangedFile>, };

/**
 * A turn's net change to one file, in the reader's words.
 */
export type ChangedFile = { call: string,
/**
 * The call that last changed it. Empty if someone else may have.
 */
by: string, path: string,
/**
 * Where it was moved from.
 */
from: string | null,
/**
 * The path, or both paths of a move, quoted for a command line.
 */
argument: string, change: string, counts: string, unnamed: boolean,
/**
 * If it may not be the agent's, what was running. `remarks` says that too.
 */
doubt: string | null, remarks: Array<string>, stands: boolean, };

export type Diff = { diff?: string,
/**
 * Every second part of a line is marked as changed. `hunk` is the id for `--hunk`.
 */
lines?: Array<{ sign: '+' | '-' | ' ' | '@', parts: string[], hunk?: string }>,
/**
 * Why there are no lines, or what they do not show.
 */
why: string | null, };

/**
 * What an undo, a rewind or a redo would do now.
 */
export type Preview = {
/**
 * For `--shown`. The person's choices do not change it.
 */
token: string,
/**
 * The turns, named by the person's message. Empty if there is nothing to take back.
 */
subject: string,
/**
 * The turns that it takes back whole, newest first.
 */
turns: Array<number>,
/**
 * Why it cannot run now.
 */
refusal: string | null,
/**
 * Sorted by path. A file with the agent's change and a doubtful one has a row for each.
 */
rows: Array<PreviewRow>, notes: Array<string>, };

export type PreviewRow = { path: string,
/**
 * The path, quoted for a command line.
 */
argument: string,
/**
 * What happens if it is ticked.
 */
outcome: RowOutcome,
/**
 * The path of the row that is the other end of its move. The two count as one file.
 */
comesFrom: string | null, isTicked: boolean,
/**
 * For a change that may not be the agent's, what was running.
 */
doubt: string | null,
/**
 * Why it is a conflict, or must stay.
 */
why: string | null, conflict: RowConflict | null, };

export type RowOutcome = "restore" | "remove" | "merge" | "conflict" | "stay";

export type RowConflict = {
/**
 * False if nothing can be merged, so that the file can only be left or restored whole.
 */
canKeepMine: boolean,
/**
 * Empty if the file is secret or is not text.
 */
places: Array<ConflictLines>, };

/**
 * Both versions of one conflict.
 */
export type ConflictLines = { line: number, mine: string, restored: string, };
