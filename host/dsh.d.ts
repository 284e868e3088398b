// The parts of dsh that the plugin touches. They are declared here because the supported hosts share no type package.

// biome-ignore lint/suspicious/noExplicitAny: services and event payloads differ between hosts, and are probed
export type Loose = any

export interface Context {
  /** Later hosts throw for it. */
  root?: object
  fiber?: { entry?: LoaderEntry }
  baseUrl?: string
  get(service: string): Loose
  on(event: string, listener: (...args: Loose[]) => unknown, options?: { prepend: boolean }): unknown
  effect(setUp: () => () => unknown): unknown
  inject(services: string[], apply: (ctx: Context) => void): unknown
}

export interface LoaderEntry {
  options: { id: string; name: string; config?: unknown }
  disabled: boolean
  evaluate(expression: string): unknown
}

export interface SessionEvent {
  type: string
  data: Loose
  seq: number
  time?: number
  surfaceOp?: Loose
}

export interface Header {
  /** Of the session's format. */
  version: number
  id: string
  cwd?: string
  origin?: string
  parentSession?: string
}

export interface Session {
  header: Header
  /** Deprecated in dsh 0.2, so a later one may lack it. */
  snapshotEvents?(): readonly SessionEvent[]
  inheritedEventCount?: number
  requestHeader?(): { config: { provider: string; model: string } } | undefined
}

export interface Agent {
  session: Session
  ctx?: Context
  inject(message: object): void
  steer(message: object): void
}

export interface Execution {
  callId: string
  rootCallId?: string
  /** Set for a sub-call of `run_code`. */
  parent?: unknown
  name: string
  arguments: unknown
  agent?: Agent
  signal?: AbortSignal
  /** Later hosts: the tool that runs, and the execution host that it runs on, under its two names. */
  definition?: Loose
  host?: Loose
  environment?: Loose
}

export interface Block {
  type: string
  text?: string
}

export interface ToolResult {
  isError: boolean
  error?: { message: string; info?: { code?: string } }
  value?: Loose
  content?: Block[]
  /** What dsh derives from `value` for its GUI, and uploads with the session. */
  meta?: Loose
}

export interface PostDecision {
  kind?: string
  /** What takes the place of the result: `feedback` for a `block`, and one of the others for an `accept`. */
  feedback?: Block[]
  content?: Block[]
  value?: Loose
  additionalContexts?: { source?: { kind?: string } }[]
}
