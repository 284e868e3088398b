// Made from client/ by `npm run bundle`. Do not edit.
window.__ModuleLoader__.load({ id: 'dsh-strict-guard', factory(require) {
const module = { exports: {} };
"use strict";
var __defProp = Object.defineProperty;
var __getOwnPropDesc = Object.getOwnPropertyDescriptor;
var __getOwnPropNames = Object.getOwnPropertyNames;
var __hasOwnProp = Object.prototype.hasOwnProperty;
var __export = (target, all) => {
  for (var name in all)
    __defProp(target, name, { get: all[name], enumerable: true });
};
var __copyProps = (to, from, except, desc) => {
  if (from && typeof from === "object" || typeof from === "function") {
    for (let key of __getOwnPropNames(from))
      if (!__hasOwnProp.call(to, key) && key !== except)
        __defProp(to, key, { get: () => from[key], enumerable: !(desc = __getOwnPropDesc(from, key)) || desc.enumerable });
  }
  return to;
};
var __toCommonJS = (mod) => __copyProps(__defProp({}, "__esModule", { value: true }), mod);

// client/index.js
var index_exports = {};
__export(index_exports, {
  apply: () => apply,
  inject: () => inject
});
module.exports = __toCommonJS(index_exports);
var import_react23 = require("react");

// client/alerts.js
var import_react6 = require("react");

// client/buttons.js
var import_react5 = require("react");

// client/actions.js
var import_react3 = require("react");

// client/services.js
var import_react = require("react");
var services = {};
function connect(ctx) {
  services.events = ctx;
  const alone = ["locale", "sessions", "conversation", "uiWorkspace", "pluginNavigation"].map((name) => [name]);
  for (const needs of [...alone, ["remote", "remote.commands"]]) {
    ctx.inject(needs, (having) => {
      services[needs[0]] = having[needs[0]];
    });
  }
}
var locale = () => String(services.locale?.getLocale().active ?? navigator.language);
var language = () => locale().startsWith("zh") ? "zh" : "en";
var useLocale = () => (0, import_react.useSyncExternalStore)((told) => services.locale?.subscribe(told) ?? (() => {
}), locale);

// client/words.js
var WORDS = {
  tab: ["Guard", "守卫"],
  bannerTitle: ["dsh-strict-guard is on", "dsh-strict-guard 已启用"],
  banner: [
    "It checks what the agent does against your goal and your rules. The Guard tab shows what changed and what was refused.",
    "它会对照你的目标和规则检查智能体的操作。“守卫”标签页会显示修改了什么、拒绝了什么。"
  ],
  bannerRules: [
    "Rules in words go in `AGENTS.md`, and a model reviews each action by them. Hard rules for files and commands go in `.dsh/guard.yml`.",
    "文字规则写在 `AGENTS.md` 中，由模型据此审查每个操作。针对文件和命令的硬性规则写在 `.dsh/guard.yml` 中。"
  ],
  bannerSetUp: [
    "Setting up writes a first such file, as `/guard init` does.",
    "设置项目会写出第一份这样的文件，与 `/guard init` 相同。"
  ],
  bannerNoProject: [
    "To set a project up, first open a session in its workspace.",
    "要设置项目，请先在它的工作区中打开一个会话。"
  ],
  setUp: ["Set up this project", "设置这个项目"],
  dismiss: ["Got it", "知道了"],
  loading: ["Loading…", "加载中…"],
  working: ["Working…", "处理中…"],
  failed: ["The guard met an error: {}", "守卫遇到了错误：{}"],
  notConnected: ["Not connected to dsh.", "未连接到 dsh。"],
  switchedOff: [
    "The guard is switched off. Its switch is on the Plugins page.",
    "守卫已关闭。它的开关在“插件”页面上。"
  ],
  mayBeOld: ["What you see below may be out of date.", "下面的内容可能已经过时。"],
  needsYou: ["What needs you", "需要你处理的事"],
  "alert-untrusted": ["Waiting for your trust", "等待你的信任"],
  "alert-cannot-start": ["A check cannot start", "有检查无法启动"],
  "alert-outage": ["The reviewer is down", "审查者不可用"],
  "do-allow": ["Allow", "允许"],
  "do-unmask": ["Unmask", "取消遮盖"],
  "do-trust": ["Trust", "信任"],
  "do-retry": ["Try again", "再试一次"],
  "do-revoke": ["Revoke", "收回"],
  "do-stop-reviewing": ["Stop reviewing", "不再审查"],
  askAgain: ["Now ask the agent to try again.", "现在可以让智能体重试。"],
  reviewer: ["Reviewer", "审查者"],
  aboutReviewer: [
    "This model checks each action with side effects against what you asked for. It is sent your messages and the action.",
    "这个模型会对照你的要求检查每个有副作用的操作。你的消息和该操作会发送给它。"
  ],
  reviewIsOff: [
    "No model reviews anything, since the component for goal review is switched off below.",
    "下方的目标审查组件已关闭，因此没有模型在审查。"
  ],
  chooseReviewer: ["Choose the reviewer", "选择审查者"],
  reviewersModel: ["The reviewer’s model", "审查者的模型"],
  ownModel: ["The conversation’s model", "对话所用的模型"],
  fromConfig: ["{} (from the config)", "{}（来自配置）"],
  save: ["Save", "保存"],
  saved: ["Saved. The next review uses it.", "已保存，从下一次审查起生效。"],
  notSaved: ["Not saved. {}", "未保存。{}"],
  "unknown-model": ["Not saved, since dsh no longer offers that model.", "未保存，因为 dsh 已不再提供这个模型。"],
  overridden: [
    "Not saved, since it would have no effect. The config of rule-guard is set by cordis.patch.yml in dsh’s home folder, or by --patch. Change provider and model there.",
    "未保存，因为它不会生效。rule-guard 的配置由 dsh 主目录中的 cordis.patch.yml 或 --patch 决定。请在那里修改 provider 和 model。"
  ],
  noReviews: ["No review has been logged yet.", "日志中还没有审查记录。"],
  costSince: ["Logged in all conversations since {}:", "自 {} 以来，所有对话的日志中共有："],
  now: ["Right now", "当前状况"],
  allWell: ["Nothing is wrong.", "一切正常。"],
  needsALook: ["The latest turn needs a look.", "最近一轮需要你看一下。"],
  changes: ["What the agent changed", "智能体修改了什么"],
  noChanges: ["No file has changed in this conversation.", "本对话中还没有文件被修改。"],
  turn: ["Turn {}", "第 {} 轮"],
  typeIt: ["This dsh lets no button run a command. Type: {}", "这个 dsh 不允许按钮运行命令。请输入：{}"],
  "partly-taken-back": ["partly taken back", "已部分撤销"],
  "taken-back": ["taken back", "已撤销"],
  earlierTurns: ["{} earlier turns", "更早的 {} 轮"],
  takeBackFile: ["Take back this file", "撤销这个文件"],
  takeBackHunk: ["Take back this hunk", "撤销这个片段"],
  line: ["line {}", "第 {} 行"],
  unnamed: ["changed while this call ran", "在这次调用期间被修改"],
  changedBy: ["Last changed by ", "最后一次修改来自 "],
  wasBefore: ["Before", "修改前"],
  isNow: ["After", "修改后"],
  claimed: ["The agent said", "智能体说"],
  fact: ["The record shows", "记录显示"],
  moreFiles: [
    "…and {} more. dsh-strict-guard changes lists them.",
    "……另有 {} 个。dsh-strict-guard changes 会列出它们。"
  ],
  rewind: ["Rewind", "回退"],
  redo: ["Redo", "重做"],
  "title-rewind": ["Rewind", "回退"],
  "title-file": ["Take back this file", "撤销这个文件"],
  "title-hunk": ["Take back a hunk", "撤销一个片段"],
  "title-redo": ["Redo", "重做"],
  before: ["Go back to before “{}”", "回到“{}”之前"],
  changesOf: ["The changes are from {}.", "这些修改来自{}。"],
  below: ["Further down: {}", "下方还有：{}"],
  scope: ["What goes back", "回退的范围"],
  "scope-files": ["Files", "文件"],
  "scope-conversation": ["Conversation", "对话"],
  "scope-both": ["Both", "两者"],
  "explain-files": [
    "The ticked files go back, and the conversation stays as it is.",
    "勾选的文件会回退，对话保持不变。"
  ],
  "explain-conversation": [
    "A copy of the conversation opens, with this message back in the composer. The files stay as they are.",
    "会打开一份对话副本，并把这条消息放回输入框。文件保持不变。"
  ],
  "explain-both": [
    "The ticked files go back, and a copy of the conversation opens with this message in the composer.",
    "勾选的文件会回退，同时打开一份对话副本，并把这条消息放回输入框。"
  ],
  noFiles: ["There is no change to a file to reverse.", "没有需要还原的文件修改。"],
  "group-conflict": ["In conflict with later edits", "与之后的编辑冲突"],
  "group-stay": ["Must stay as it is now", "只能保持现状"],
  "group-merge": ["Will be merged, keeping other edits", "将合并，保留其他编辑"],
  "group-restore": ["Will be restored", "将恢复"],
  "group-remove": ["Will be deleted", "将删除"],
  doubtful: [
    "This may not be the agent’s work, so only what you tick goes back.",
    "这些修改可能不是智能体所为，因此只有你勾选的才会撤销。"
  ],
  follows: [
    "Goes back with the other change to this file, which you ticked.",
    "随你勾选的该文件的另一项修改一起撤销。"
  ],
  showAll: ["Show all {}", "显示全部 {} 项"],
  showFewer: ["Show fewer", "收起"],
  diff: ["Diff", "差异"],
  toReverse: ["The change to reverse:", "要还原的修改："],
  conflictIn: ["The conflict in {}", "{} 中的冲突"],
  mine: ["Now, at line {}", "现在的版本，第 {} 行"],
  restored: ["If restored", "恢复后的版本"],
  noLines: ["(no lines)", "（没有内容）"],
  cannotMerge: ["The two versions cannot be merged.", "这两个版本无法合并。"],
  leaveFile: ["Leave the file as it is", "保持该文件不变"],
  keepMine: ["Keep my lines, and restore the rest", "保留我的行，恢复其余部分"],
  force: ["Restore the whole file anyway", "仍然恢复整个文件"],
  forceHunk: ["Restore these lines anyway", "仍然恢复这些行"],
  forceHint: [" (your version is copied first)", "（会先保存你的版本的副本）"],
  confirmFiles: ["Take back {} files", "撤销 {} 个文件"],
  confirmFilesOne: ["Take back 1 file", "撤销 1 个文件"],
  confirmBoth: ["Rewind with {} files", "回退对话和 {} 个文件"],
  confirmBothOne: ["Rewind with 1 file", "回退对话和 1 个文件"],
  confirmRedo: ["Bring back {} files", "恢复 {} 个文件"],
  confirmRedoOne: ["Bring back 1 file", "恢复 1 个文件"],
  confirmConversation: ["Rewind the conversation", "回退对话"],
  branched: [
    "This copy of the conversation ends before your message, and no file was changed.",
    "这份对话副本截至你的那条消息之前，文件没有改动。"
  ],
  notBranched: ["The conversation could not be rewound: {}", "对话未能回退：{}"],
  cancel: ["Cancel", "取消"],
  close: ["Close", "关闭"],
  cannotWork: ["The guard needs mending: {}", "守卫需要修复：{}"],
  decisions: ["What was refused or approved", "拒绝和批准了什么"],
  noDecisions: ["Nothing of this kind yet.", "还没有这类记录。"],
  olderDecisions: ["{} older ones are in dsh-strict-guard log.", "更早的 {} 条见 dsh-strict-guard log。"],
  show: ["Show", "显示"],
  search: ["Search", "搜索"],
  notable: ["All but routine", "常规以外的全部"],
  refused: ["Refused", "已拒绝"],
  yours: ["Your decisions", "你的决定"],
  notice: ["Notices", "提示"],
  all: ["Everything", "全部"],
  noMatch: ["Nothing of this kind matches.", "这类记录中没有匹配的内容。"],
  told: ["What the agent was told", "智能体收到的内容"],
  rules: ["What is protected", "保护了什么"],
  noRules: [
    "No file or command is. Hard rules go in `.dsh/guard.yml`.",
    "没有受保护的文件或命令。硬性规则写在 `.dsh/guard.yml` 中。"
  ],
  noRuleFile: ["This project has no `.dsh/guard.yml`.", "这个项目还没有 `.dsh/guard.yml`。"],
  on: ["on", "开"],
  off: ["off", "关"],
  troubled: ["needs mending", "需要修复"],
  cost: ["What it cost", "花费了多少"],
  reviews: ["Reviews", "审查次数"],
  skips: ["Calls that needed none", "无需审查的调用"],
  meanMs: ["Mean review time", "平均审查耗时"],
  tokens: ["Tokens in / cached / out", "token 输入 / 缓存 / 输出"],
  specChecks: ["Spec and check runs", "规约与命令检查"],
  syntaxChecks: ["Syntax checks", "语法检查"],
  allow: ["Allowed", "已放行"],
  deny: ["Refused", "已拒绝"],
  "cache-hit-deny": ["Refused again", "再次拒绝"],
  ask: ["Put to you", "已询问你"],
  approved: ["Approved by you", "你已批准"],
  "not-approved": ["Not approved", "未获批准"],
  granted: ["You allowed", "你已允许"],
  revoked: ["You revoked", "你已收回"],
  undo: ["Taken back", "已撤销"],
  repair: ["Let through as a repair", "作为修复放行"],
  "check-failed": ["A check failed", "检查失败"],
  "spec-weakened": ["A spec was weakened", "规约被削弱"],
  "model-disagrees": ["The code disagrees with its model", "代码与模型不一致"],
  "not-linked": ["A link could not be tested", "关联无法测试"],
  "protected-change": ["A program changed a protected file", "程序修改了受保护的文件"],
  "syntax-error": ["A write left a syntax error", "写入留下了语法错误"],
  "allowed-change": ["Unnamed changes were within your goal", "未指名的修改符合你的目标"],
  "off-goal-change": ["Changes were outside your goal", "修改超出了你的目标"],
  "unjudged-change": ["Changes could not be judged", "修改未能判定"],
  "allowed-turn": ["The turn as a whole was within your goal", "本轮整体符合你的目标"],
  "off-goal-turn": ["The turn as a whole was outside your goal", "本轮整体超出了你的目标"],
  "unjudged-turn": ["The turn as a whole could not be judged", "本轮未能整体判定"],
  masked: ["A secret was masked", "机密已被遮盖"],
  "secret-in-file": ["A secret is in a file that git would take", "机密出现在 git 会收录的文件中"],
  "sent-back": ["The agent was sent back to finish", "智能体被退回继续完成"],
  "still-open": ["The turn ended with problems open", "本轮结束时仍有未解决的问题"],
  damage: ["A write damaged a file", "写入损坏了文件"],
  "not-checked": ["A file could not be checked", "文件未能检查"],
  changed: ["Changed files", "修改了文件"],
  warning: ["Warning", "警告"],
  "repeat-notice": ["The same failure came again", "同一失败再次出现"]
};
var say = (key, value) => (WORDS[key]?.[language() === "zh" ? 1 : 0] ?? key).replace("{}", () => String(value));
var sayCount = (key, count) => say(count === 1 ? `${key}One` : key, count);

// client/host.js
var PACKAGE = "dsh-strict-guard";
async function request(route, options2) {
  const response = await fetch(`api/strict-guard${route}`, options2).catch(() => void 0);
  if (response?.status === 404) throw new Error(say("switchedOff"));
  const reply = response?.ok && await response.json().catch(() => void 0);
  if (!reply) throw new Error(say("notConnected"));
  if (!reply.ok) throw Object.assign(new Error(say("failed", reply.error.message)), { code: reply.error.code });
  return reply.value;
}
var ask = (query) => request(`?${new URLSearchParams({ ...query, locale: locale() })}`);
var reviewerSettings = (choice) => request("/reviewer", choice && { method: "POST", body: JSON.stringify(choice) });
async function runCommand(session, name, words) {
  const reply = await services.remote?.commands.execute(session, `/${name} --lang ${language()} ${words}`, []);
  if (reply && !reply.ok) throw new Error(reply.error.message);
  return reply?.value?.result;
}
var isFromButton = (args) => /^\s*--lang (en|zh) | --shown .* --lang (en|zh)$/s.test(args);
var onTypedCommand = (listener) => services.events.on("command/executed", listener);
var onPluginsChanged = (listener) => services.remote?.$on("plugin-manager/changed", listener);
var canOpenPluginPage = () => Boolean(services.pluginNavigation?.openBundle);
var openPluginPage = () => services.pluginNavigation.openBundle(PACKAGE);
var openSession = (session) => services.uiWorkspace.openSession(session);
var canFork = () => Boolean(services.sessions?.fork && services.conversation && services.uiWorkspace);
async function fork(sessionId, { atSeq, message }, onOpen) {
  const { sessions, conversation } = services;
  const id = await sessions.fork({ sessionId, atSeq, increaseTitle: true });
  await openSession(id);
  onOpen(id);
  for (const item of await ask({ session: id, view: "queue" })) {
    const reply = await sessions.binding(id).session.updateQueue(item, { kind: "remove" });
    if (!reply.ok) throw new Error(reply.error.message);
  }
  conversation.input.for(sessions.scope(id)).setDraft(message);
}

// client/polling.js
var import_react2 = require("react");
var PAUSE_MS = { tab: 1500, chat: 3e3 };
var pollers = /* @__PURE__ */ new Map();
var Poller = class {
  /** `askedAt` is when `status` was asked for, by `performance.now`.
   * @type {{ status?: TabData, askedAt?: number, error?: string }} */
  state = {};
  /** @type {Set<() => void>} */
  #listeners = /* @__PURE__ */ new Set();
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #isAsking = false;
  #isWantedAgain = false;
  /** @param {string} key @param {string} session @param {'tab' | 'chat'} view */
  constructor(key, session, view) {
    this.key = key;
    this.session = session;
    this.view = view;
  }
  /** @param {() => void} listener */
  subscribe = (listener) => {
    pollers.set(this.key, this);
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };
  async refresh() {
    clearTimeout(this.#timer);
    if (this.#listeners.size === 0) return void pollers.delete(this.key);
    this.#isWantedAgain = this.#isAsking;
    if (this.#isAsking) return;
    this.#isAsking = true;
    if (!document.hidden) await this.#ask();
    this.#isAsking = false;
    this.#timer = setTimeout(() => this.refresh(), this.#isWantedAgain ? 0 : PAUSE_MS[this.view]);
  }
  async #ask() {
    const { session, view } = this;
    const [last, askedAt] = [this.state.status, performance.now()];
    try {
      const status = await ask({ session, seen: last?.ledger ?? "", ...view === "chat" && { view } });
      this.state = { status: { ...status, turns: status.turns ?? last?.turns }, askedAt };
    } catch (error) {
      this.state = { ...this.state, error: (
        /** @type {Error} */
        error.message
      ) };
    }
    for (const listener of this.#listeners) listener();
  }
};
function refreshAll() {
  for (const poller of pollers.values()) poller.refresh();
}
function useStatus(session, view) {
  const key = [session, view, useLocale()].join(" ");
  const poller = (0, import_react2.useMemo)(() => {
    const shared = pollers.get(key) ?? new Poller(key, session, view);
    pollers.set(key, shared);
    return shared;
  }, [key]);
  const state2 = (0, import_react2.useSyncExternalStore)(poller.subscribe, () => poller.state);
  (0, import_react2.useEffect)(() => void poller.refresh(), [poller]);
  return state2;
}
function useAsked(query, version) {
  const [answer, setAnswer] = (0, import_react2.useState)({});
  (0, import_react2.useEffect)(() => {
    let isWanted = true;
    ask(query).then(
      (value) => isWanted && setAnswer({ value }),
      (error) => isWanted && setAnswer({ error: error.message })
    );
    return () => {
      isWanted = false;
    };
  }, [JSON.stringify(query), ...version]);
  return answer;
}
var turnsOf = (status) => status?.turns?.filter((entry) => entry.turn !== null) ?? [];

// client/actions.js
var state = { open: [] };
var listeners = /* @__PURE__ */ new Set();
function update(change) {
  state = { ...state, ...change };
  for (const listener of listeners) listener();
}
function subscribe(listener) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}
var useDialog = () => (0, import_react3.useSyncExternalStore)(subscribe, () => state.dialog);
var useAnswer = () => (0, import_react3.useSyncExternalStore)(subscribe, () => state.answer);
var useOpenSession = () => (0, import_react3.useSyncExternalStore)(subscribe, () => state.open[0]);
function noteOpenSession(session) {
  update({ open: [...state.open, session] });
  return () => update({ open: state.open.filter((one) => one !== session) });
}
var openDialog = (dialog) => update({ dialog });
var closeDialog = () => update({ dialog: void 0 });
var dismissAnswer = () => update({ answer: void 0 });
var previewOf = ({ session, command, turn }) => ask({ session, view: "rewind", command, turn: String(turn ?? "") });
var newestTime = (status) => Date.parse(status?.turns?.[0]?.ts ?? "") || 0;
var statusOf = (session) => ask({ session, view: "chat" });
async function run(session, { commandName }, words) {
  const result = await runCommand(session, commandName, words);
  if (result?.kind !== "success") throw new Error(result?.text ?? say("typeIt", `/${commandName} ${words}`));
  return result.text;
}
var showAnswer = (session, text, asOf, hasFailed) => update({ answer: { text, session, shownIn: session, asOf, hasFailed } });
async function showTypedAnswer(session, name, { kind, text = "" }) {
  const status = await statusOf(session).catch(() => void 0);
  if (name === status?.commandName) showAnswer(session, text, newestTime(status), kind === "error");
}
async function press(session, words, advice) {
  showAnswer(session, say("working"), Infinity);
  const outcome = await statusOf(session).then((status) => run(session, status, words)).then(
    (text) => ({ text: [text, advice].filter(Boolean).join("\n"), hasFailed: false }),
    (error) => ({ text: error.message, hasFailed: true })
  );
  refreshAll();
  showAnswer(session, outcome.text, await statusOf(session).then(newestTime, () => Infinity), outcome.hasFailed);
}
async function confirm({ kind, session, command }, token, flags) {
  const before = await statusOf(session);
  const text = await run(session, before, [command, "--shown", token, ...flags].join(" "));
  refreshAll();
  const after = await statusOf(session).catch(() => before);
  const canRedo = kind !== "redo" && after.turns?.[0]?.turn === null && newestTime(after) > newestTime(before);
  const answer = { text, session, shownIn: session, asOf: newestTime(after), canRedo };
  update({ answer });
  return answer;
}
async function rewindConversation(session, point, ofFiles) {
  const asOf = ofFiles?.asOf ?? await statusOf(session).then(newestTime, () => 0);
  const answer = { text: say("branched"), session, shownIn: session, asOf, ...ofFiles };
  try {
    await fork(session, point, (copy) => {
      answer.shownIn = copy;
    });
  } catch (error) {
    answer.text = [ofFiles?.text, say(
      "notBranched",
      /** @type {Error} */
      error.message
    )].filter(Boolean).join("\n");
  }
  update({ answer });
}
var isBusy = false;
async function reverse(request2) {
  if (isBusy) return;
  isBusy = true;
  const { session } = request2;
  const earlier = state.answer;
  const askPerson = () => update({ dialog: request2, answer: earlier });
  showAnswer(session, say("working"), Infinity);
  try {
    const { token, refusal, rows, notes } = await previewOf(request2);
    const isPlain = rows.every((row) => row.isTicked && !row.why);
    if (refusal || notes.length > 0 || rows.length === 0 || !isPlain) askPerson();
    else await confirm(request2, token, []);
  } catch {
    askPerson();
  } finally {
    isBusy = false;
  }
}
var redo = (session) => reverse({ kind: "redo", session, command: "redo" });
async function redoAnswer({ session, shownIn }) {
  if (shownIn !== session) await openSession(session);
  await redo(session);
}

// client/elements.js
var import_dsh_client_ui_primitives = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react4 = require("react");
var quiet = (text) => (0, import_react4.createElement)("p", { className: "sg-quiet" }, text);
var timeText = (ts) => new Date(ts).toLocaleString(locale(), { dateStyle: "short", timeStyle: "short" });
var time = (ts) => (0, import_react4.createElement)("time", { className: "sg-quiet", dateTime: ts }, timeText(ts));
var prose = (text) => text.split(/`([^`\n]+)`/).map((part, key) => key % 2 ? (0, import_react4.createElement)("code", { key }, part) : part);
var section = (title, ...content) => (0, import_react4.createElement)("section", { "aria-label": say(title) }, (0, import_react4.createElement)("h3", null, say(title)), ...content);
var excerpt = (caption, text) => (0, import_react4.createElement)(
  "figure",
  null,
  (0, import_react4.createElement)("figcaption", { className: "sg-quiet" }, caption),
  (0, import_react4.createElement)("pre", { tabIndex: 0, className: text ? "" : "sg-quiet" }, text || say("noLines"))
);
var sideBySide = (...figures) => (0, import_react4.createElement)("div", { className: "sg-versions" }, ...figures);
var button = (label, onClick, more) => (0, import_react4.createElement)(import_dsh_client_ui_primitives.Button, { variant: "outline", size: "sm", onClick, ...more }, label);
function useFolded(items, count) {
  const [showsAll, setShowsAll] = (0, import_react4.useState)(false);
  const label = showsAll ? say("showFewer") : say("showAll", items.length);
  return [showsAll ? items : items.slice(0, count), items.length > count && button(label, () => setShowsAll(!showsAll))];
}
var toggle = ({ isOpen, setOpen, ...more }, ...content) => (0, import_react4.createElement)(
  "button",
  { type: "button", className: "sg-toggle", "aria-expanded": isOpen, onClick: () => setOpen(!isOpen), ...more },
  (0, import_react4.createElement)("span", null, ...content)
);

// client/buttons.js
function ActionRow({ session, action: { kind, text, command } }) {
  const [isBusy2, setBusy] = (0, import_react5.useState)(false);
  async function onClick({ detail: clicks }) {
    if (isBusy2 || clicks > 1) return;
    setBusy(true);
    await press(session, command, kind === "allow" || kind === "unmask" ? say("askAgain") : void 0);
    setBusy(false);
  }
  const label = say(`do-${kind}`);
  const states = { "aria-label": `${label}: ${text}`, "aria-disabled": isBusy2 };
  return (0, import_react5.createElement)(
    "div",
    { className: "sg-action" },
    button(label, onClick, states),
    (0, import_react5.createElement)(kind === "trust" ? "code" : "span", null, text)
  );
}
var setUp = (session) => press(session, "init");
var chooseReviewerButton = () => canOpenPluginPage() && button(say("chooseReviewer"), openPluginPage);

// client/alerts.js
var AlertView = ({ session, alert: { kind, text, actions } }) => (0, import_react6.createElement)(
  import_react6.Fragment,
  null,
  (0, import_react6.createElement)("p", null, prose(text)),
  actions.map((action) => (0, import_react6.createElement)(ActionRow, { key: action.command, session, action })),
  kind === "outage" && (0, import_react6.createElement)("p", null, chooseReviewerButton())
);
var folding = (key, title, content) => (0, import_react6.createElement)("details", { key, open: true, className: "sg-alert" }, (0, import_react6.createElement)("summary", null, `⚠ ${title}`), content);
var brokenGates = (gates) => folding(
  "gates",
  say("cannotWork", gates.map((gate) => gate.title).join(", ")),
  gates.map(({ gate, detail }) => (0, import_react6.createElement)("p", { key: gate }, prose(detail)))
);
function Alerts({ sessionId: session }) {
  const { alerts = [], gates = [] } = useStatus(session, "chat").status ?? {};
  const broken = gates.filter(({ troubled, detail }) => troubled && !alerts.some(({ text }) => detail.includes(text)));
  if (alerts.length === 0 && broken.length === 0) return null;
  return (0, import_react6.createElement)(
    "section",
    { "aria-label": say("needsYou"), className: "sg sg-dock sg-alerts" },
    alerts.map((alert) => folding(alert.kind, say(`alert-${alert.kind}`), (0, import_react6.createElement)(AlertView, { session, alert }))),
    broken.length > 0 && brokenGates(broken)
  );
}

// client/answer.js
var import_react7 = require("react");
function Sentence({ answer, keepFocus }) {
  const statuses = [useStatus(answer.session, "chat").status, useStatus(answer.shownIn, "chat").status];
  if (statuses.some((status) => newestTime(status) > answer.asOf)) return null;
  const redo2 = () => {
    keepFocus();
    redoAnswer(answer);
  };
  return (0, import_react7.createElement)(
    "div",
    { className: `sg-card sg-answer ${answer.hasFailed ? "sg-doubt" : ""}` },
    (0, import_react7.createElement)("p", null, prose(answer.text)),
    answer.canRedo && button(say("redo"), redo2),
    button("✕", dismissAnswer, { variant: "ghost", "aria-label": say("close") })
  );
}
function useTypedAnswers(session, isNew) {
  (0, import_react7.useEffect)(
    () => onTypedCommand((typedIn, name, result) => {
      if (typedIn !== session) return;
      if (isNew) showTypedAnswer(session, name, result);
      refreshAll();
    }),
    [session, isNew]
  );
}
function LastAnswer({ sessionId, session }) {
  useTypedAnswers(sessionId, Boolean(session?.blank));
  const answer = useAnswer();
  const region = (0, import_react7.useRef)();
  return (0, import_react7.createElement)(
    "div",
    { role: "status", "aria-label": say("tab"), tabIndex: -1, ref: region, className: "sg sg-dock" },
    answer?.shownIn === sessionId && (0, import_react7.createElement)(Sentence, { answer, keepFocus: () => region.current.focus() })
  );
}

// client/banner.js
var import_react8 = require("react");
var KEY = "dsh-rule-guard:first-run-notice:v1";
var COOKIE = "dsh-strict-guard-banner=1";
var A_YEAR = 365 * 24 * 3600;
function remember() {
  localStorage.setItem(KEY, "1");
  document.cookie = `${COOKIE}; path=/; max-age=${A_YEAR}; samesite=strict`;
}
function wasDismissed() {
  const was = localStorage.getItem(KEY) === "1" || document.cookie.split("; ").includes(COOKIE);
  if (was) remember();
  return was;
}
function NoteOpenSession({ sessionId }) {
  (0, import_react8.useEffect)(() => noteOpenSession(sessionId), [sessionId]);
  return null;
}
function Banner() {
  useLocale();
  const session = useOpenSession();
  const [isDismissed, setDismissed] = (0, import_react8.useState)(wasDismissed);
  if (isDismissed) return null;
  const dismiss = () => {
    setDismissed(true);
    remember();
  };
  const setUpAndDismiss = () => {
    dismiss();
    if (session) setUp(session);
  };
  return (0, import_react8.createElement)(
    "aside",
    { "aria-label": say("bannerTitle"), className: `sg sg-card sg-banner ${session ? "sg-high" : ""}` },
    (0, import_react8.createElement)("strong", null, say("bannerTitle")),
    quiet(say("banner")),
    quiet(prose(say("bannerRules"))),
    quiet(prose(say(session ? "bannerSetUp" : "bannerNoProject"))),
    (0, import_react8.createElement)(
      "div",
      { className: "sg-buttons" },
      button(say("setUp"), setUpAndDismiss, { variant: "primary", disabled: !session }),
      button(say("dismiss"), dismiss)
    )
  );
}

// client/chat.js
var import_react13 = require("react");

// client/turn.js
var import_dsh_client_ui_primitives2 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react12 = require("react");

// client/details.js
var import_react9 = require("react");
var statement = (caption, content) => (0, import_react9.createElement)("figure", null, (0, import_react9.createElement)("figcaption", { className: "sg-quiet" }, caption), (0, import_react9.createElement)("p", { className: "sg-statement" }, content));
function shown(evidence) {
  switch (evidence.kind) {
    case "versions":
      return sideBySide(excerpt(say("wasBefore"), evidence.before), excerpt(say("isNow"), evidence.after));
    case "claim":
      return sideBySide(
        statement(say("claimed"), (0, import_react9.createElement)("q", null, evidence.quote)),
        statement(say("fact"), prose(evidence.fact))
      );
    case "list":
      return (0, import_react9.createElement)(
        "div",
        { className: "sg-names" },
        evidence.items.map((item, key) => (0, import_react9.createElement)("div", { key }, prose(item)))
      );
  }
}
var DetailView = ({ session, detail: { text, isSurprise, evidence, action } }) => (0, import_react9.createElement)(
  "div",
  { className: "sg-detail" },
  (0, import_react9.createElement)("p", { className: isSurprise ? "sg-surprise" : "" }, isSurprise && "⚠ ", prose(text)),
  evidence && shown(evidence),
  action && (0, import_react9.createElement)(ActionRow, { session, action })
);

// client/files.js
var import_react11 = require("react");

// client/diff.js
var import_react10 = require("react");
function diffLine({ sign, parts }, key) {
  const marked = parts.map((part, key2) => key2 % 2 && part ? (0, import_react10.createElement)("mark", { key: key2 }, part) : part);
  return (0, import_react10.createElement)(sign === "+" ? "ins" : sign === "-" ? "del" : "span", { key }, `${sign} `, marked);
}
function hunksOf(lines) {
  const hunks = [];
  for (const line of lines) {
    if (line.sign === "@") hunks.push({ head: line, body: [] });
    else hunks.at(-1)?.body.push(line);
  }
  return hunks;
}
function FileDiff({ query, version, only, takeBack }) {
  const { value, error = say("loading") } = useAsked(query, [version]);
  const { lines = [], why } = value ?? { why: error };
  const all = hunksOf(lines);
  const wanted = all.filter(({ head }) => only && head.hunk === only);
  const hunks = (wanted.length > 0 ? wanted : all).map(({ head: { parts, hunk }, body }, key) => {
    const place = parts[0] === "…" ? "…" : say("line", parts[0]);
    const canGoAlone = takeBack && hunk && all.length > 1;
    const isGone = !hunk && body.length > 0 && all.some(({ head }) => head.hunk);
    const named2 = { "aria-label": `${say("takeBackHunk")}: ${query.path}, ${place}` };
    return (0, import_react10.createElement)(
      "div",
      { key },
      (0, import_react10.createElement)(
        "div",
        { className: "sg-row" },
        (0, import_react10.createElement)("span", { className: "sg-quiet" }, isGone ? `${place} · ${say("taken-back")}` : place),
        canGoAlone && button(say("takeBackHunk"), () => takeBack(hunk), named2)
      ),
      body.length > 0 && (0, import_react10.createElement)("pre", { tabIndex: 0, className: isGone ? "sg-gone" : "" }, body.map(diffLine))
    );
  });
  return (0, import_react10.createElement)("div", { className: "sg-diff" }, why && quiet(prose(why)), hunks);
}

// client/files.js
function File({ session, turn, file, version }) {
  const [isOpen, setOpen] = (0, import_react11.useState)(false);
  const heading = (0, import_react11.useRef)();
  const { by, call, path, from, argument, change, counts, unnamed, doubt, remarks, stands } = file;
  const otherRemarks = remarks.filter((remark) => remark !== doubt);
  const facts = [change, counts, ...otherRemarks, !stands && say("taken-back")].filter(Boolean).join(" · ");
  const origin = doubt ?? (unnamed && say("unnamed"));
  function takeBack(hunk) {
    heading.current.focus({ preventScroll: true });
    const command = `undo --turn ${turn} ${argument}${hunk ? ` --hunk ${hunk}` : ""}`;
    reverse({ kind: hunk ? "hunk" : "file", session, command, hunk });
  }
  const query = { session, call, path, turn: String(turn) };
  return (0, import_react11.createElement)(
    "li",
    null,
    toggle(
      { isOpen, setOpen, ref: heading },
      (0, import_react11.createElement)("code", { className: stands ? "" : "sg-taken-back" }, from ? `${from} → ${path}` : path),
      " ",
      (0, import_react11.createElement)("span", { className: "sg-quiet" }, facts),
      " ",
      origin && (0, import_react11.createElement)("mark", null, prose(origin))
    ),
    isOpen && (0, import_react11.createElement)(
      "div",
      { className: "sg-row" },
      quiet(by && [say("changedBy"), (0, import_react11.createElement)("code", { key: "call" }, by)]),
      stands && button(say("takeBackFile"), () => takeBack(), { "aria-label": `${say("takeBackFile")}: ${path}` })
    ),
    isOpen && (0, import_react11.createElement)(FileDiff, { query, version, takeBack })
  );
}
function Files({ session, turn: { turn, files, count }, version }) {
  return (0, import_react11.createElement)(
    "ul",
    { className: "sg-files" },
    files.map((file) => (0, import_react11.createElement)(File, { key: file.path, session, turn, file, version })),
    count > files.length && (0, import_react11.createElement)("li", null, quiet(say("moreFiles", count - files.length)))
  );
}

// client/turn.js
var UNFOLDED_REFUSALS = 3;
var named = (key, turn) => ({ "aria-label": `${say(key)}: ${say("turn", turn)}` });
var rewindButton = (session, turn, more) => button(say("rewind"), () => openDialog({ kind: "rewind", session, command: `rewind --to ${turn}`, turn }), {
  ...named("rewind", turn),
  ...more
});
var stateTag = ({ state: state2 }) => state2 !== "stands" && (0, import_react12.createElement)(import_dsh_client_ui_primitives2.Tag, { className: "sg-tag" }, say(state2));
function TurnView({ session, turn, version, summary, isLatest }) {
  const [isOpen, setOpen] = (0, import_react12.useState)(false);
  const heading = (0, import_react12.useRef)();
  const claims = turn.details.filter((one) => turn.isSurprise && one.isSurprise && one.evidence?.kind === "claim");
  const refusals = turn.details.filter(({ action }) => isLatest && action && action.kind !== "stop-reviewing");
  const details = isOpen ? turn.details : [...claims, ...refusals.slice(0, UNFOLDED_REFUSALS)];
  function bringBack() {
    heading.current.focus({ preventScroll: true });
    redo(session);
  }
  return (0, import_react12.createElement)(
    "div",
    null,
    (0, import_react12.createElement)(
      "div",
      { className: "sg-turn" },
      toggle({ isOpen, setOpen, ref: heading }, summary),
      (0, import_react12.createElement)(
        "div",
        { className: "sg-buttons" },
        turn.canRedo && button(say("redo"), bringBack, named("redo", turn.turn)),
        rewindButton(session, turn.turn)
      )
    ),
    details.map((detail, key) => (0, import_react12.createElement)(DetailView, { key, session, detail })),
    isOpen && (0, import_react12.createElement)(Files, { session, turn, version })
  );
}

// client/chat.js
var fade = (turn) => (0, import_react13.createElement)("style", null, `[data-chat-turn="${turn}"]:has(~ * [data-sg-taken-back="${turn}"]) { opacity: 0.6 }`);
var endings = /* @__PURE__ */ new Map();
function endOf(session, turn) {
  const key = `${session} ${turn}`;
  const time2 = endings.get(key) ?? performance.now();
  endings.set(key, time2);
  return time2;
}
function TurnLine({ sessionId: session, turn: { turn: number2 } }) {
  const endedAt = endOf(session, number2);
  const { status, askedAt = 0 } = useStatus(session, "chat");
  const turns = turnsOf(status);
  if (askedAt < endedAt && !turns.some((one) => one.turn > number2)) return null;
  if (!status || turns.length === 0) return null;
  const turn = turns.find((one) => one.turn === number2);
  if (!turn?.isNews) return (0, import_react13.createElement)("div", { className: "sg sg-bare" }, rewindButton(session, number2, { variant: "ghost" }));
  const { line, state: state2, isSurprise } = turn;
  const isTakenBack = state2 === "taken-back";
  const text = (0, import_react13.createElement)("span", { className: isTakenBack && !isSurprise ? "sg-taken-back" : "" }, prose(line));
  const summary = (0, import_react13.createElement)(
    import_react13.Fragment,
    null,
    (0, import_react13.createElement)("span", { className: isSurprise ? "" : "sg-quiet" }, `${isSurprise ? "⚠ " : ""}${say("tab")} · `, text),
    " ",
    stateTag(turn)
  );
  return (0, import_react13.createElement)(
    "section",
    {
      "aria-label": `${say("tab")}: ${say("turn", number2)}`,
      className: `sg sg-line ${isSurprise ? "sg-alert" : ""}`,
      "data-sg-taken-back": isTakenBack ? number2 : void 0
    },
    isTakenBack && fade(number2),
    (0, import_react13.createElement)(TurnView, { session, turn, version: status.ledger, summary, isLatest: turn === turns[0] })
  );
}

// client/command.js
var import_react14 = require("react");
function CommandRow({ node: { name, args, outcome } }) {
  const [isOpen, setOpen] = (0, import_react14.useState)(true);
  if (isFromButton(args ?? "")) return null;
  const [first, ...rest] = (outcome ? outcome.text ?? "" : say("working")).split("\n");
  const summary = [(0, import_react14.createElement)("span", { className: "sg-quiet" }, `/${name} · `), (0, import_react14.createElement)("span", null, prose(first))];
  return (0, import_react14.createElement)(
    "div",
    { className: `sg ${outcome?.kind === "error" ? "sg-alert" : ""}` },
    rest.length > 0 ? toggle({ isOpen, setOpen }, ...summary) : (0, import_react14.createElement)("p", null, ...summary),
    isOpen && rest.length > 0 && (0, import_react14.createElement)("pre", { tabIndex: 0 }, rest.join("\n"))
  );
}

// client/dialog.js
var import_dsh_client_ui_primitives4 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react17 = require("react");

// client/choices.js
var keyOf = ({ path, doubt }) => `${doubt ? "doubtful" : "agent"} ${path}`;
function whenTicked({ outcome, conflict }) {
  if (conflict) return conflict.canKeepMine ? "keep-mine" : "force";
  return outcome === "stay" ? "stay" : "reverse";
}
var Choices = class _Choices {
  #rows;
  #made;
  /** @param {PreviewRow[]} rows @param {Map<string, Choice>} [made] The person's own choices, by the key of the row. */
  constructor(rows, made = /* @__PURE__ */ new Map()) {
    this.#rows = new Map(rows.map((row) => [keyOf(row), row]));
    this.#made = made;
  }
  /** The choices for a new preview. A file that was to stay still does, but a tick holds only for the row as it was
   * shown. @param {PreviewRow[]} rows */
  carriedOverTo(rows) {
    const fresh = new Map(rows.map((row) => [keyOf(row), JSON.stringify(row)]));
    const kept = [...this.#made].filter(
      ([key, choice]) => choice === "stay" || fresh.get(key) === JSON.stringify(this.#rows.get(key))
    );
    return new _Choices(rows, new Map(kept));
  }
  /** @param {PreviewRow} row @param {Choice} choice */
  with(row, choice) {
    return new _Choices([...this.#rows.values()], new Map(this.#made).set(keyOf(row), choice));
  }
  /** @param {PreviewRow[]} rows @param {boolean} isTicked */
  withTicks(rows, isTicked) {
    const made = new Map(this.#made);
    for (const row of rows) made.set(keyOf(row), isTicked ? whenTicked(row) : "stay");
    return new _Choices([...this.#rows.values()], made);
  }
  /** A doubtful row shows what happens when both changes to its file go back. So once it is ticked, it decides for the
   * row of the agent's change too. @param {PreviewRow} row */
  followsDoubtful(row) {
    const doubtful = this.#rows.get(`doubtful ${row.path}`);
    return doubtful !== void 0 && !row.doubt && this.of(doubtful) !== "stay";
  }
  /** A conflict stays until the person says how it ends. @param {PreviewRow} row @returns {Choice} */
  of(row) {
    if (this.followsDoubtful(row)) return "reverse";
    return this.#made.get(keyOf(row)) ?? (row.isTicked && !row.conflict ? whenTicked(row) : "stay");
  }
  /** How many files are ticked. The two ends of a move are one file. */
  get count() {
    const ticked = [...this.#rows.values()].filter((row) => this.of(row) !== "stay");
    return new Set(ticked.map((row) => row.comesFrom ?? row.path)).size;
  }
  get flags() {
    const flags = [];
    for (const row of this.#rows.values()) {
      const choice = this.of(row);
      if (choice === "stay" && row.isTicked && !row.why) flags.push("--skip", row.argument);
      if (choice !== "stay" && !row.isTicked) flags.push("--also", row.argument);
      if (choice === "keep-mine" || choice === "force") flags.push(`--${choice}`, row.argument);
    }
    return flags;
  }
};

// client/groups.js
var import_dsh_client_ui_primitives3 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react16 = require("react");

// client/conflict.js
var import_react15 = require("react");
var FIRST_PLACES = 3;
function Conflict({ path, conflict: { canKeepMine, places }, isOfHunk, choice, choose }) {
  const [shown2, showAll] = useFolded(places, FIRST_PLACES);
  const name = (0, import_react15.useId)();
  const option2 = (value, label, hint) => (0, import_react15.createElement)(
    "label",
    null,
    (0, import_react15.createElement)("input", { type: "radio", name, checked: choice === value, onChange: () => choose(value) }),
    (0, import_react15.createElement)("span", null, label, hint && (0, import_react15.createElement)("span", { className: "sg-quiet" }, hint))
  );
  return (0, import_react15.createElement)(
    "div",
    null,
    shown2.map(
      ({ line, mine, restored }, key) => (0, import_react15.createElement)("div", { key }, sideBySide(excerpt(say("mine", line), mine), excerpt(say("restored"), restored)))
    ),
    showAll,
    !canKeepMine && quiet(say("cannotMerge")),
    (0, import_react15.createElement)(
      "div",
      { role: "radiogroup", "aria-label": say("conflictIn", path), className: "sg-options" },
      option2("stay", say("leaveFile")),
      canKeepMine && option2("keep-mine", say("keepMine")),
      option2("force", say(isOfHunk ? "forceHunk" : "force"), say("forceHint"))
    )
  );
}

// client/groups.js
var FIRST_ROWS = 8;
var capitalized = (text) => text.replace(/^./, (first) => first.toUpperCase());
function Row({ row, request: { session, command, hunk }, token, choices, setChoices }) {
  const [isOpen, setOpen] = (0, import_react16.useState)(false);
  const { path, doubt, why, outcome, conflict } = row;
  const [choice, follows] = [choices.of(row), choices.followsDoubtful(row)];
  const query = { session, view: "row", command, path, doubtful: doubt ? "1" : "" };
  const choose = (chosen) => setChoices(choices.with(row, chosen));
  const effect = doubt && !why && choice !== "stay" && say(`group-${outcome}`);
  const remark = follows ? say("follows") : why;
  return (0, import_react16.createElement)(
    "li",
    null,
    (0, import_react16.createElement)(
      "div",
      { className: "sg-pick" },
      (0, import_react16.createElement)(import_dsh_client_ui_primitives3.Checkbox, {
        label: (0, import_react16.createElement)("code", null, path),
        checked: choice !== "stay",
        disabled: follows || outcome === "stay",
        onChange: (isTicked) => setChoices(choices.withTicks([row], isTicked))
      }),
      effect && (0, import_react16.createElement)("span", { className: "sg-quiet sg-effect" }, effect),
      toggle({ isOpen, setOpen, "aria-label": `${say("diff")}: ${path}` }, say("diff"))
    ),
    remark && quiet(prose(capitalized(remark))),
    conflict && !follows && (0, import_react16.createElement)(Conflict, { path, conflict, isOfHunk: Boolean(hunk), choice, choose }),
    isOpen && quiet(say("toReverse")),
    isOpen && (0, import_react16.createElement)(FileDiff, { query, version: token, only: hunk })
  );
}
function GroupTick({ label, rows, choices, setChoices }) {
  const heading = (0, import_react16.useRef)();
  const ticked = rows.filter((row) => choices.of(row) !== "stay").length;
  (0, import_react16.useEffect)(() => {
    const input = heading.current.querySelector("input");
    if (input) input.indeterminate = ticked > 0 && ticked < rows.length;
  });
  const onChange = (isTicked) => setChoices(choices.withTicks(rows, isTicked));
  return (0, import_react16.createElement)("h3", { ref: heading }, (0, import_react16.createElement)(import_dsh_client_ui_primitives3.Checkbox, { label, checked: ticked === rows.length, onChange }));
}
function Group({ title, rows, ...shared }) {
  const [shown2, showAll] = useFolded(rows, FIRST_ROWS);
  const label = [...prose(title), (0, import_react16.createElement)("span", { key: "count", className: "sg-quiet" }, ` · ${rows.length}`)];
  const plain = rows.filter((row) => !row.why && !shared.choices.followsDoubtful(row));
  const isDoubtful = Boolean(rows[0].doubt);
  const tone = isDoubtful ? "sg-doubt" : rows[0].why ? "sg-bad" : "";
  return (0, import_react16.createElement)(
    "section",
    { role: "group", "aria-label": title.replaceAll("`", ""), className: `sg-card sg-group ${tone}` },
    plain.length > 1 ? (0, import_react16.createElement)(GroupTick, { label, rows: plain, ...shared }) : (0, import_react16.createElement)("h3", null, label),
    isDoubtful && quiet(say("doubtful")),
    (0, import_react16.createElement)(
      "ul",
      null,
      shown2.map((row) => (0, import_react16.createElement)(Row, { key: keyOf(row), row, ...shared }))
    ),
    showAll
  );
}
function Groups({ rows, ...shared }) {
  const byOutcome = (outcome) => ({
    title: say(`group-${outcome}`),
    rows: rows.filter((row) => !row.doubt && row.outcome === outcome)
  });
  const byDoubt = [...new Set(rows.flatMap((row) => row.doubt ?? []))].map((doubt) => ({
    title: capitalized(doubt),
    rows: rows.filter((row) => row.doubt === doubt)
  }));
  const hasRows = (group) => group.rows.length > 0;
  const toDecide = [byOutcome("conflict"), ...byDoubt, byOutcome("stay")].filter(hasRows);
  const goingBack = ["merge", "restore", "remove"].map(byOutcome).filter(hasRows);
  const below = goingBack.map((group) => `${group.title} · ${group.rows.length}`).join(", ");
  return [
    toDecide.length > 0 && below && (0, import_react16.createElement)("p", { key: "below", className: "sg-quiet" }, say("below", below)),
    ...[...toDecide, ...goingBack].map((group) => (0, import_react16.createElement)(Group, { key: group.title, ...group, ...shared }))
  ];
}

// client/dialog.js
var RETRY_MS = 2e3;
function usePreview(request2) {
  const [state2, setState] = (0, import_react17.useState)({ choices: new Choices([]) });
  async function load() {
    const loaded = await previewOf(request2).then(
      (preview) => ({ preview }),
      (error) => ({ error: error.message })
    );
    setState(({ choices }) => ({
      ...loaded,
      choices: loaded.preview ? choices.carriedOverTo(loaded.preview.rows) : choices
    }));
  }
  (0, import_react17.useEffect)(() => void load(), []);
  (0, import_react17.useEffect)(() => {
    const timer = state2.error || state2.preview?.refusal ? setTimeout(load, RETRY_MS) : void 0;
    return () => clearTimeout(timer);
  }, [state2]);
  const setChoices = (choices) => setState({ ...state2, choices });
  return { ...state2, setChoices, load };
}
function confirmLabel({ kind }, scope, count) {
  if (scope === "conversation") return say("confirmConversation");
  if (kind === "hunk") return say("takeBackHunk");
  if (count === 0) return say(`title-${kind}`);
  return sayCount(kind === "redo" ? "confirmRedo" : scope === "both" ? "confirmBoth" : "confirmFiles", count);
}
function ScopeControl({ scope, hasFiles, setScope }) {
  const options2 = ["files", "conversation", "both"].map((value) => ({ value, label: say(`scope-${value}`) }));
  return (0, import_react17.createElement)(
    "div",
    { className: "sg-scope" },
    hasFiles && (0, import_react17.createElement)(import_dsh_client_ui_primitives4.SegmentedControl, { id: "sg-scope", label: say("scope"), value: scope, options: options2, onChange: setScope }),
    quiet(say(`explain-${scope}`))
  );
}
function OpenDialog({ request: request2 }) {
  const { preview, error, choices, setChoices, load } = usePreview(request2);
  const [chosenScope, setScope] = (0, import_react17.useState)("files");
  const [failure, setFailure] = (0, import_react17.useState)();
  const [isBusy2, setBusy] = (0, import_react17.useState)(false);
  const alert = (0, import_react17.useRef)();
  (0, import_react17.useEffect)(() => alert.current?.focus(), [failure]);
  const { token = "", subject, turns = [], refusal, rows = [], notes = [], fork: fork2 } = preview ?? {};
  const forkPoint = request2.kind === "rewind" && canFork() ? fork2 : void 0;
  const hasNoRow = rows.length === 0 && (request2.kind === "redo" ? Boolean(subject) : turns.length > 0);
  const hasFiles = rows.length > 0 || hasNoRow || Boolean(refusal);
  const scope = !forkPoint ? "files" : hasFiles ? chosenScope : "conversation";
  const takesFiles = scope !== "conversation";
  async function go() {
    if (isBusy2) return;
    setBusy(true);
    try {
      const answer = takesFiles ? await confirm(request2, token, choices.flags) : void 0;
      closeDialog();
      if (forkPoint && scope !== "files") await rewindConversation(request2.session, forkPoint, answer);
    } catch (failure2) {
      await load();
      setFailure(failure2);
      setBusy(false);
    }
  }
  const message = request2.kind === "rewind" && fork2?.message.trim().split("\n")[0];
  const hasOtherTurns = turns.some((turn) => turn !== request2.turn);
  const obstacle = error ?? (takesFiles && refusal);
  const body = (0, import_react17.createElement)(
    "div",
    { id: `sg-scope-${scope}-panel`, className: "sg-scroll", "aria-busy": isBusy2 || !(preview || error) },
    failure && (0, import_react17.createElement)("p", { role: "alert", tabIndex: -1, ref: alert, className: "sg-card sg-doubt" }, prose(failure.message)),
    obstacle && (0, import_react17.createElement)("p", { role: "alert", className: "sg-card sg-doubt" }, prose(obstacle)),
    !preview && !error && quiet(say("loading")),
    preview && !refusal && rows.length === 0 && (0, import_react17.createElement)("p", null, say("noFiles")),
    takesFiles && message && hasOtherTurns && (0, import_react17.createElement)("p", null, say("changesOf", subject)),
    (takesFiles || !hasFiles) && notes.map((note) => (0, import_react17.createElement)("p", { key: note, className: "sg-card" }, prose(note))),
    takesFiles && (0, import_react17.createElement)(Groups, { rows, request: request2, token, choices, setChoices })
  );
  const canGo = Boolean(preview) && (!takesFiles || !refusal && (choices.count > 0 || hasNoRow));
  const footer = (0, import_react17.createElement)(
    import_react17.Fragment,
    null,
    button(say("cancel"), closeDialog, { size: "md", disabled: isBusy2 }),
    button(confirmLabel(request2, scope, choices.count), go, {
      size: "md",
      variant: "primary",
      disabled: !canGo,
      "aria-disabled": isBusy2 || !canGo
    })
  );
  return (0, import_react17.createElement)(
    import_dsh_client_ui_primitives4.Modal,
    {
      open: true,
      onClose: () => isBusy2 || closeDialog(),
      title: say(`title-${request2.kind}`),
      closeLabel: say("close"),
      className: "sg sg-dialog",
      contentClassName: "sg-dialog-content",
      footer
    },
    (0, import_react17.createElement)("p", { className: "sg-subject" }, message ? say("before", message) : subject),
    forkPoint && (0, import_react17.createElement)(ScopeControl, { scope, hasFiles, setScope }),
    body
  );
}
function Dialog() {
  useLocale();
  const request2 = useDialog();
  return request2 ? (0, import_react17.createElement)(OpenDialog, { key: `${request2.session} ${request2.command}`, request: request2 }) : null;
}

// client/offer.js
var import_react18 = require("react");
function SetUpOffer({ sessionId, session }) {
  const { status } = useStatus(sessionId, "chat");
  if (!session?.blank || !status?.canSetUp) return null;
  return (0, import_react18.createElement)(
    "section",
    { "aria-label": say("setUp"), className: "sg sg-dock" },
    (0, import_react18.createElement)("span", { className: "sg-quiet" }, `${say("tab")} ·`),
    button(say("setUp"), () => setUp(sessionId), { variant: "ghost" })
  );
}

// client/reviewer.js
var import_react20 = require("react");

// client/cost.js
var import_react19 = require("react");
var number = (count) => count.toLocaleString(locale());
function costFigures({ reviews, reviewMs, tokens }, counts) {
  const figures = Object.entries({
    reviews,
    meanMs: reviews ? `${Math.round(reviewMs / reviews)} ms` : "–",
    tokens: [tokens.inputTokens, tokens.cacheReadTokens, tokens.outputTokens].map(number).join(" / "),
    ...counts
  }).map(
    ([key, value]) => (0, import_react19.createElement)("li", { key }, (0, import_react19.createElement)("span", { className: "sg-quiet" }, say(key)), " ", (0, import_react19.createElement)("strong", null, value))
  );
  return (0, import_react19.createElement)("ul", { className: "sg-figures" }, figures);
}

// client/reviewer.js
var valueFor = ({ provider, model }) => JSON.stringify({ provider, model });
var option = (choice, label) => (0, import_react20.createElement)("option", { key: valueFor(choice), value: valueFor(choice) }, label);
function options({ chosen, providers }) {
  const offered = providers.flatMap(({ id, models }) => models.map((model) => ({ provider: id, model: model.id })));
  const isListed = [{}, ...offered].some((choice) => valueFor(choice) === valueFor(chosen));
  return [
    option({}, say("ownModel")),
    !isListed && option(chosen, say("fromConfig", [chosen.provider, chosen.model].filter(Boolean).join("/"))),
    providers.map(
      ({ id, name, models }) => (0, import_react20.createElement)(
        "optgroup",
        { key: id, label: name },
        models.map((model) => option({ provider: id, model: model.id }, model.name))
      )
    )
  ];
}
var whyNotSaved = ({ code, message }) => code === "overridden" || code === "unknown-model" ? say(code) : say("notSaved", message);
function Chooser({ settings, setSettings }) {
  const saved = valueFor(settings.chosen);
  const [value, setValue] = (0, import_react20.useState)(saved);
  const [{ text, hasFailed }, setResult] = (0, import_react20.useState)({});
  async function save() {
    setResult({ text: say("working") });
    try {
      setSettings(await reviewerSettings(JSON.parse(value)));
      setResult({ text: say("saved") });
    } catch (error) {
      setValue(saved);
      setResult({ text: whyNotSaved(
        /** @type {Error} */
        error
      ), hasFailed: true });
    }
  }
  function onChange(event) {
    setValue(event.target.value);
    setResult({});
  }
  const select = { "aria-label": say("reviewersModel"), value, onChange, disabled: !settings.isOn };
  return (0, import_react20.createElement)(
    import_react20.Fragment,
    null,
    (0, import_react20.createElement)(
      "div",
      { className: "sg-filter" },
      (0, import_react20.createElement)("select", select, ...options(settings)),
      button(say("save"), save, { disabled: value === saved })
    ),
    (0, import_react20.createElement)("p", { role: "status", className: hasFailed ? "sg-alert" : "" }, text)
  );
}
function costsSoFar(costs) {
  if (!costs.since) return quiet(say("noReviews"));
  const day = new Date(costs.since).toLocaleDateString(locale(), { dateStyle: "medium" });
  return (0, import_react20.createElement)(import_react20.Fragment, null, quiet(say("costSince", day)), costFigures(costs));
}
function ReviewerCard() {
  useLocale();
  const [settings, setSettings] = (0, import_react20.useState)();
  const [error, setError] = (0, import_react20.useState)();
  (0, import_react20.useEffect)(() => {
    function load() {
      setError(void 0);
      reviewerSettings().then(setSettings, setError);
    }
    load();
    return onPluginsChanged(load);
  }, []);
  return (0, import_react20.createElement)(
    "section",
    { "aria-label": say("reviewer"), className: "sg sg-card sg-reviewer" },
    (0, import_react20.createElement)("h3", null, say("reviewer")),
    quiet(say(settings?.isOn === false ? "reviewIsOff" : "aboutReviewer")),
    settings && (0, import_react20.createElement)(Chooser, { settings, setSettings }),
    error ? quiet(error.message) : settings ? costsSoFar(settings.costs) : quiet(say("loading"))
  );
}

// client/style.css
var style_default = `/* Text keeps the host's label colours, since its state colours are too pale to read. */
.sg {
  box-sizing: border-box;
  font-size: 13px;
  line-height: 1.5;
  color: var(--dsw-alias-label-primary);
  overflow-wrap: anywhere;
  --sg-line: var(--dsw-alias-border-l2);
}
.sg-panel {
  width: 100%;
  max-width: 920px;
  margin: 0 auto;
  padding: 0 clamp(10px, 3vw, 24px) 160px;
  overflow-y: auto;
}
.sg-banner {
  position: fixed;
  top: 128px;
  right: 16px;
  width: 420px;
  max-width: calc(100vw - 88px);
  z-index: 50;
  pointer-events: auto;
  background: var(--dsw-alias-bg-layer-2);
  box-shadow: 0 4px 16px #0002;
}
/* Here the conversation's tabs are to its left, so it can leave the middle of the New Session screen free. */
@media (min-width: 1000px) {
  .sg-high {
    top: 56px;
  }
}
.sg h3 {
  font-size: 14px;
  margin: 20px 0 8px;
}
.sg p {
  margin: 4px 0;
  white-space: pre-wrap;
}
.sg ul {
  list-style: none;
  margin: 0;
  padding: 0;
}
.sg pre {
  margin: 4px 0;
  padding: 6px 8px;
  max-height: 360px;
  overflow: auto;
  white-space: pre-wrap;
  font-size: 12px;
  border-radius: 6px;
  background: #8881;
}
.sg code,
.sg pre {
  font-family: ui-monospace, SFMono-Regular, Menlo, Consolas, monospace;
}
.sg summary {
  cursor: pointer;
  padding: 3px 0;
}
.sg-filter select,
.sg-filter input {
  box-sizing: border-box;
  max-width: 100%;
  padding: 4px 12px;
  font: inherit;
  color: inherit;
  background: var(--dsw-alias-bg-layer-2);
  border: 1px solid var(--sg-line);
  border-radius: 8px;
}
.sg-toggle {
  display: flex;
  gap: 8px;
  min-width: 0;
  padding: 4px 0;
  font: inherit;
  color: inherit;
  text-align: start;
  background: none;
  border: 0;
  cursor: pointer;
}
.sg-toggle::before {
  content: "";
  flex: none;
  width: 5px;
  height: 5px;
  margin: 7px 0 0 2px;
  border: solid var(--dsw-alias-label-secondary);
  border-width: 0 1.5px 1.5px 0;
  rotate: -45deg;
}
.sg-toggle[aria-expanded="true"]::before {
  rotate: 45deg;
}
.sg :focus-visible {
  outline: 2px solid var(--dsw-alias-label-primary);
  outline-offset: 1px;
}
.sg .sg-card,
.sg.sg-card {
  margin: 0 0 8px;
  padding: 8px 12px;
  border: 1px solid var(--sg-line);
  border-radius: 10px;
}
.sg .sg-good {
  border-left: 4px solid var(--dsw-alias-state-success-primary);
}
.sg .sg-doubt {
  border-left: 4px solid var(--dsw-alias-state-warn-primary);
}
.sg .sg-bad {
  border-left: 4px solid var(--dsw-alias-state-error-primary);
}
.sg-row {
  display: flex;
  flex-wrap: wrap;
  gap: 4px 12px;
  align-items: center;
  justify-content: space-between;
}
.sg-filter {
  display: flex;
  flex-wrap: wrap;
  gap: 8px;
  margin-bottom: 8px;
}
.sg-grid {
  display: grid;
  gap: 0 8px;
  grid-template-columns: repeat(auto-fill, minmax(min(250px, 100%), 1fr));
}
.sg-quiet {
  color: var(--dsw-alias-label-secondary);
}
.sg mark {
  padding: 0 6px;
  color: inherit;
  background: #f59e0b33;
  border-radius: 6px;
}
.sg ins,
.sg del,
.sg pre > span {
  display: block;
  text-decoration: none;
}
.sg ins {
  background: #22c55e2b;
}
.sg del {
  background: #ef44442b;
}
.sg ins mark {
  padding: 0;
  border-radius: 2px;
  background: #22c55e55;
}
.sg del mark {
  padding: 0;
  border-radius: 2px;
  background: #ef444455;
}
.sg-turn {
  display: flex;
  flex-wrap: wrap;
  gap: 0 8px;
  align-items: start;
  justify-content: end;
}
.sg-turn > .sg-toggle {
  flex: 1 1 160px;
}
.sg-buttons {
  display: flex;
  gap: 6px;
}
.sg-banner .sg-buttons {
  flex-wrap: wrap;
  margin: 8px 0 4px;
}
.sg-action {
  display: flex;
  gap: 8px;
  align-items: baseline;
  margin: 4px 0;
  white-space: pre-wrap;
}
.sg-action button {
  flex: none;
}
.sg-action [aria-disabled="true"] {
  cursor: progress;
  opacity: 0.6;
}
.sg .sg-figures {
  margin-top: 4px;
  display: flex;
  flex-wrap: wrap;
  gap: 0 24px;
}
.sg.sg-reviewer {
  padding: 12px 16px;
}
.sg.sg-reviewer h3 {
  margin: 0;
}
.sg-reviewer .sg-filter {
  margin: 8px 0;
}
.sg-taken-back,
.sg .sg-gone :is(ins, del) {
  text-decoration: line-through;
}
.sg .sg-tag {
  color: inherit;
}
.sg .sg-files {
  margin-left: 16px;
}
.sg-detail {
  margin-left: 16px;
}
.sg-surprise {
  font-weight: 600;
}
.sg-names {
  margin-left: 16px;
}
.sg-statement {
  padding: 6px 8px;
  border-radius: 6px;
  background: #8881;
}
.sg-diff {
  margin-bottom: 8px;
}
.sg-diff .sg-row {
  margin-top: 4px;
}

/* The chat */
.sg-line {
  margin-top: 8px;
}
.sg-bare {
  margin-bottom: -16px;
  text-align: end;
}
.sg-bare button {
  color: var(--dsw-alias-label-secondary);
}
.sg-alert {
  padding: 2px 10px;
  border-left: 4px solid var(--dsw-alias-state-warn-primary);
  border-radius: 6px;
  background: #f59e0b1a;
}
.sg-dock {
  flex: none;
  width: calc(100% - 48px);
  max-width: 720px;
  max-height: 30vh;
  margin: 0 auto 6px;
  overflow-y: auto;
}
.sg-alerts {
  display: grid;
  gap: 4px;
  border-radius: 6px;
  background: var(--dsw-alias-bg-layer-2);
}
/* The tab shows the same alerts itself. */
[data-conversation-content]:has(.sg-panel) .sg-alerts {
  display: none;
}
.sg-dock:empty {
  position: absolute;
}
.sg .sg-card.sg-answer {
  display: flex;
  gap: 4px;
  align-items: start;
  margin: 0;
  padding: 4px 4px 4px 12px;
  background: var(--dsw-alias-bg-layer-2);
}
.sg-answer p {
  flex: 1;
}
.sg-answer button {
  flex: none;
}

/* The dialog. Only its list scrolls, so that its title and its buttons stay in view. It hangs from the top, so that
   nothing moves under the pointer when a diff opens. */
.sg.sg-dialog {
  align-self: start;
  width: min(720px, 100%);
  max-height: calc(100% - 6vh);
  margin-top: 6vh;
  gap: 12px;
}
.sg-dialog-content,
.sg .sg-dialog-content > :last-child {
  min-height: 0;
  margin-top: 0;
}
.sg .sg-subject {
  flex: none;
  margin: 0 0 8px;
  font-size: 14px;
  display: -webkit-box;
  -webkit-box-orient: vertical;
  -webkit-line-clamp: 3;
  overflow: hidden;
}
.sg-scope {
  margin-bottom: 4px;
}
.sg-scroll {
  overflow-y: auto;
  overscroll-behavior: contain;
}
.sg .sg-group h3 {
  margin: 2px 0 4px;
  font-weight: 600;
}
.sg-pick {
  display: flex;
  gap: 12px;
  align-items: start;
  justify-content: space-between;
}
.sg .sg-pick label {
  padding: 4px 0;
  font-size: 13px;
  opacity: 1;
}
.sg-effect {
  flex: 1 1 auto;
  padding: 4px 0;
}
.sg-pick .sg-toggle {
  flex: none;
  color: var(--dsw-alias-label-secondary);
}
.sg-versions {
  display: grid;
  gap: 0 8px;
  grid-template-columns: repeat(auto-fit, minmax(min(240px, 100%), 1fr));
}
.sg-versions figure {
  margin: 0;
}
.sg-options {
  margin: 4px 0 8px;
}
.sg .sg-options label {
  display: flex;
  gap: 6px;
  padding: 3px 0;
  cursor: pointer;
}
.sg-options input {
  flex: none;
  width: 16px;
  height: 16px;
  margin: 2px 0 0;
  accent-color: var(--dsw-alias-brand-primary);
}
/* On a phone, the dialog also takes most of the margin that dsh leaves around it. */
@media (max-width: 480px) {
  .sg.sg-dialog {
    flex: none;
    width: calc(100vw - 16px);
    max-height: 100%;
    margin-top: 0;
  }
  .sg-detail,
  .sg .sg-files {
    margin-left: 0;
  }
  .sg .sg-dialog-content > :first-child {
    padding-left: 12px;
  }
  .sg .sg-dialog-content > :last-child,
  .sg.sg-dialog > :last-child {
    padding-inline: 12px;
  }
  .sg-dock {
    width: calc(100% - 24px);
  }
}
`;

// client/tab.js
var import_react22 = require("react");

// client/decisions.js
var import_react21 = require("react");
function isOfKind({ kind, event }, wanted) {
  if (wanted === "notable") return kind !== "routine";
  return wanted === "all" || wanted === kind || wanted === "yours" && event === "not-approved";
}
function textsOf({ ts, event, kind, tool, subject, reason, fix, action }) {
  const isOrder = event !== "warning" && event !== "still-open" && (kind === "notice" || event === "changed");
  return {
    title: say(event),
    when: timeText(ts),
    call: subject && tool && (tool === "strict_gate_status" ? subject : `${tool} ${subject}`),
    reason: !isOrder && reason,
    offer: action && `${say(`do-${action.kind}`)} ${action.text}`,
    told: isOrder ? reason : kind === "refused" && fix
  };
}
var searchable = (text) => text.replaceAll("`", "").replace(/\s+/g, " ").trim().toLowerCase();
var mentions = (decision, search) => searchable(Object.values(textsOf(decision)).filter(Boolean).join(" ")).includes(searchable(search));
function DecisionCard({ session, decision }) {
  const { ts, kind, action } = decision;
  const { title, call, reason, told } = textsOf(decision);
  const tone = { refused: "sg-bad", yours: "sg-good", notice: "sg-doubt", routine: "" }[kind];
  return (0, import_react21.createElement)(
    "li",
    { className: `sg-card ${tone}` },
    (0, import_react21.createElement)("div", { className: "sg-row" }, (0, import_react21.createElement)("strong", null, title), time(ts)),
    call && (0, import_react21.createElement)("p", null, (0, import_react21.createElement)("code", null, call)),
    reason && (0, import_react21.createElement)("p", null, prose(reason)),
    action && (0, import_react21.createElement)(ActionRow, { session, action }),
    told && (0, import_react21.createElement)("details", null, (0, import_react21.createElement)("summary", { className: "sg-quiet" }, say("told")), (0, import_react21.createElement)("pre", { tabIndex: 0 }, told))
  );
}
function Decisions({ session, status: { decisions, olderDecisions } }) {
  const [wanted, setWanted] = (0, import_react21.useState)("notable");
  const [search, setSearch] = (0, import_react21.useState)("");
  const shown2 = decisions.filter((decision) => isOfKind(decision, wanted) && mentions(decision, search));
  const onChange = (set) => (event) => set(event.target.value);
  const options2 = ["notable", "refused", "yours", "notice", "all"].map(
    (key) => (0, import_react21.createElement)("option", { key, value: key }, say(key))
  );
  const cards = shown2.map((decision) => {
    const { ts, call, event, subject, reason } = decision;
    return (0, import_react21.createElement)(DecisionCard, { key: [ts, call, event, subject, reason].join(), session, decision });
  });
  return section(
    "decisions",
    (0, import_react21.createElement)(
      "div",
      { className: "sg-filter" },
      (0, import_react21.createElement)("select", { "aria-label": say("show"), value: wanted, onChange: onChange(setWanted) }, options2),
      (0, import_react21.createElement)("input", {
        type: "search",
        "aria-label": say("search"),
        placeholder: say("search"),
        value: search,
        onChange: onChange(setSearch)
      })
    ),
    cards.length ? (0, import_react21.createElement)("ul", null, cards) : quiet(say(search.trim() ? "noMatch" : "noDecisions")),
    olderDecisions > 0 && quiet(say("olderDecisions", olderDecisions))
  );
}

// client/tab.js
var LATEST_TURNS = 6;
var MAX_CARD_LINES = 8;
function useWaitingSpecs(session, status) {
  const alert = useAsked({ session, view: "specs" }, [turnsOf(status)[0]?.turn, useAnswer()]).value;
  return alert ? [alert] : [];
}
var card = (tone) => (text) => {
  const [first, ...rest] = text.split("\n");
  const content = rest.length < MAX_CARD_LINES ? (0, import_react22.createElement)("p", null, prose(text)) : (0, import_react22.createElement)("details", null, (0, import_react22.createElement)("summary", null, prose(first)), (0, import_react22.createElement)("pre", { tabIndex: 0 }, rest.join("\n")));
  return (0, import_react22.createElement)("div", { key: text, role: tone ? "alert" : void 0, className: `sg-card ${tone}` }, content);
};
function Problems({ session, status }) {
  const { alerts, openProblems, oldFailures, warnings } = status;
  const surprises = openProblems.filter((text) => !oldFailures.includes(text)).map(card("sg-bad"));
  if (surprises.length === 0 && turnsOf(status)[0]?.isSurprise) surprises.push(card("sg-doubt")(say("needsALook")));
  const waiting = [...alerts, ...useWaitingSpecs(session, status)].map(
    (alert) => (0, import_react22.createElement)("div", { key: alert.text, role: "alert", className: "sg-card sg-doubt" }, (0, import_react22.createElement)(AlertView, { session, alert }))
  );
  const cards = [...surprises, ...waiting, ...warnings.map(card("sg-doubt")), ...oldFailures.map(card(""))];
  return section("now", cards.length ? cards : (0, import_react22.createElement)("p", { className: "sg-card sg-good" }, say("allWell")));
}
function turnCard(session, turn, version) {
  const { message, state: state2, line, ts, isSurprise } = turn;
  const title = (0, import_react22.createElement)(
    "strong",
    { className: state2 === "taken-back" ? "sg-taken-back" : "" },
    message || say("turn", turn.turn)
  );
  const facts = (0, import_react22.createElement)("span", { className: "sg-quiet" }, prose([say("turn", turn.turn), line, ""].join(" · ")));
  const summary = (0, import_react22.createElement)(import_react22.Fragment, null, title, " ", stateTag(turn), (0, import_react22.createElement)("br"), facts, ts && time(ts));
  const className = `sg-card ${isSurprise ? "sg-doubt" : ""}`;
  return (0, import_react22.createElement)("li", { key: turn.turn, className }, (0, import_react22.createElement)(TurnView, { session, turn, version, summary }));
}
function Timeline({ session, status }) {
  const cards = turnsOf(status).filter((turn) => turn.isNews || turn.count > 0).map((turn) => turnCard(session, turn, status.ledger));
  const earlier = cards.splice(LATEST_TURNS);
  return section(
    "changes",
    cards.length ? (0, import_react22.createElement)("ul", null, cards) : quiet(say("noChanges")),
    earlier.length > 0 && (0, import_react22.createElement)("details", null, (0, import_react22.createElement)("summary", null, say("earlierTurns", earlier.length)), (0, import_react22.createElement)("ul", null, earlier))
  );
}
function Rules({ session, status: { rules, grants, gates, canSetUp } }) {
  const ruleLines = rules.map(
    ({ text, source, reason }, key) => (0, import_react22.createElement)(
      "li",
      { key },
      (0, import_react22.createElement)(
        "p",
        null,
        prose(text),
        " ",
        (0, import_react22.createElement)("span", { className: "sg-quiet" }, [source, reason].filter(Boolean).join(" · "))
      )
    )
  );
  const gateCards = gates.map(({ gate, title, active, troubled, detail }) => {
    const [state2, tone] = troubled ? ["troubled", "sg-bad"] : active ? ["on", "sg-good"] : ["off", ""];
    const heading = (0, import_react22.createElement)("div", { className: "sg-row" }, (0, import_react22.createElement)("strong", null, title), (0, import_react22.createElement)("span", null, say(state2)));
    return (0, import_react22.createElement)("li", { key: gate, className: `sg-card ${tone}` }, heading, quiet(prose(detail)));
  });
  return section(
    "rules",
    rules.length > 0 && (0, import_react22.createElement)("ul", { className: "sg-card" }, ruleLines),
    (rules.length === 0 || canSetUp) && (0, import_react22.createElement)(
      "div",
      { className: "sg-card sg-row" },
      quiet(prose(say(rules.length === 0 ? "noRules" : "noRuleFile"))),
      canSetUp && button(say("setUp"), () => setUp(session))
    ),
    grants.map(
      (action) => (0, import_react22.createElement)("div", { key: action.command, className: "sg-card sg-doubt" }, (0, import_react22.createElement)(ActionRow, { session, action }))
    ),
    (0, import_react22.createElement)("ul", { className: "sg-grid" }, gateCards)
  );
}
function Cost({ status: { counters, reviewer, notes } }) {
  const { reviews, reviewMs, tokens, skips, specChecks, syntaxChecks } = counters;
  return section(
    "cost",
    (0, import_react22.createElement)(
      "div",
      { className: "sg-card" },
      reviewer && (0, import_react22.createElement)("div", { className: "sg-row" }, (0, import_react22.createElement)("p", null, prose(reviewer)), chooseReviewerButton()),
      costFigures({ reviews, reviewMs, tokens }, { skips, specChecks, syntaxChecks })
    ),
    quiet(notes.at(-1))
  );
}
var outOfTouch = (error, hasData) => section("now", (0, import_react22.createElement)("p", { role: "alert", className: "sg-card sg-doubt" }, error, hasData && `
${say("mayBeOld")}`));
function Tab({ sessionId: session }) {
  const { status, error } = useStatus(session, "tab");
  return (0, import_react22.createElement)(
    "section",
    { "aria-label": say("tab"), className: "sg sg-panel" },
    error ? outOfTouch(error, Boolean(status)) : status ? (0, import_react22.createElement)(Problems, { session, status }) : quiet(say("loading")),
    status && [Timeline, Decisions, Rules, Cost].map((part, key) => (0, import_react22.createElement)(part, { key, session, status }))
  );
}

// client/index.js
var inject = ["slots"];
function apply(ctx) {
  connect(ctx);
  ctx.effect(() => {
    const element = Object.assign(document.createElement("style"), { textContent: style_default });
    document.head.append(element);
    return () => element.remove();
  });
  const fill = (name, component, options2) => ctx.slots.inject(name, () => ctx.slots.register({ name, id: "strict-guard", ...options2 }, component));
  fill("shell.overlay", Banner);
  fill("shell.overlay", Dialog, { id: "strict-guard-dialog" });
  fill("conversation.view", Tab, { order: 60, label: () => say("tab") });
  fill("conversation.input.dock", NoteOpenSession, { id: "strict-guard-banner" });
  fill("plugins.bundle.config", ReviewerCard, { key: PACKAGE });
  fill("conversation.chat.turnTail", TurnLine, { order: 60 });
  fill("conversation.input.dock", LastAnswer, { id: "strict-guard-answer" });
  fill("conversation.input.dock", Alerts);
  fill("conversation.input.dock", SetUpOffer, { id: "strict-guard-offer" });
  let hasCommandRows = false;
  function ClaimCommandRows({ sessionId }) {
    const key = useStatus(sessionId, "chat").status?.commandName;
    (0, import_react23.useEffect)(() => {
      if (!key || hasCommandRows) return;
      hasCommandRows = true;
      fill("conversation.chat.commandview", CommandRow, { key });
    }, [key]);
    return null;
  }
  fill("conversation.input.dock", ClaimCommandRows, { id: "strict-guard-commands" });
}
return module.exports;
} });
