// The guard does not work on dsh 0.1, where any local program can type `/guard allow` as the person. It still loads
// there, since an agent with no guard would run unchecked, and it answers each call and command with one message.
/** @import { Session } from './dsh.js' */

/** dsh 0.2 converts an older session to this format as it reads it, so only an older dsh has a session in another. */
const OLDEST_SESSION_FORMAT = 4

/** @param {Session | undefined} session */
export const isOnOutdatedDsh = (session) => Number(session?.header?.version) < OLDEST_SESSION_FORMAT

export const UPGRADE_DSH =
  '[strict-guard] This dsh is too old for the guard, so every tool call is refused. The user must upgrade dsh to 0.2 ' +
  'or newer, or remove the plugin dsh-strict-guard.\n' +
  '当前的 dsh 版本过旧，守卫无法工作，因此所有工具调用都会被拒绝。请用户将 dsh 升级到 0.2 或更新的版本，或移除插件 dsh-strict-guard。'
