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
var import_react18 = require("react");

// client/answer.js
var import_react5 = require("react");

// client/actions.js
var import_react3 = require("react");

// client/host.js
var import_react = require("react");
var services = {};
function connect(ctx) {
  const wanted = [["locale"], ["remote", "remote.commands"], ["sessions"], ["conversation"], ["uiWorkspace"]];
  for (const needs of wanted) {
    ctx.inject(needs, (having) => {
      services[needs[0]] = having[needs[0]];
    });
  }
}
var locale = () => String(services.locale?.getLocale().active ?? navigator.language);
var useLocale = () => (0, import_react.useSyncExternalStore)((told) => services.locale?.subscribe(told) ?? (() => {
}), locale);
async function ask(query) {
  const reply = await (await fetch(`api/strict-guard?${new URLSearchParams({ ...query, locale: locale() })}`)).json();
  if (!reply.ok) throw new Error(reply.error.message);
  return reply.value;
}
async function runCommand(session, line) {
  const language = locale().startsWith("zh") ? "zh" : "en";
  const reply = await services.remote?.commands.execute(session, `${line} --lang ${language}`, []);
  if (reply && !reply.ok) throw new Error(reply.error.message);
  return reply?.value?.result;
}
var isFromButton = (args) => / --shown .* --lang (en|zh)$/s.test(args);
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
  /** @type {{ status?: TabData, error?: string }} */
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
    const last = this.state.status;
    try {
      const status = await ask({ session, seen: last?.ledger ?? "", ...view === "chat" && { view } });
      this.state = { status: { ...status, turns: status.turns ?? last?.turns } };
    } catch (error) {
      this.state = { status: last, error: (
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
var turnsOf = (status) => status?.turns?.filter((entry) => entry.turn !== null) ?? [];
var commandName = (status) => status?.turns?.[0]?.undo.split(" ")[0].slice(1);

// client/words.js
var WORDS = {
  tab: ["Guard", "守卫"],
  bannerTitle: ["dsh-strict-guard is on", "dsh-strict-guard 已启用"],
  banner: [
    "It checks what the agent does against your goal and your rules. The Guard tab shows what changed and what was refused, and so does `/guard`. The rules are yours to set: `/guard init` writes the first ones.",
    "它会对照你的目标和规则检查智能体的操作。“守卫”标签页和 `/guard` 会显示修改了什么、拒绝了什么。规则由你来定：`/guard init` 会写出第一批规则。"
  ],
  dismiss: ["Got it", "知道了"],
  loading: ["Loading…", "加载中…"],
  working: ["Working…", "处理中…"],
  failed: ["The guard did not answer: {}", "守卫没有响应：{}"],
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
  toAllow: ["To allow it, type: ", "要允许它，请输入："],
  told: ["What the agent was told", "智能体收到的内容"],
  rules: ["What is protected", "保护了什么"],
  noRules: [
    "No file or command is. Rules go in .dsh/guard.yml.",
    "没有受保护的文件或命令。规则写在 .dsh/guard.yml 中。"
  ],
  on: ["on", "开"],
  off: ["off", "关"],
  troubled: ["needs mending", "需要修复"],
  cost: ["What it cost", "花费了多少"],
  reviews: ["reviews", "次审查"],
  skips: ["calls needed none", "次调用无需审查"],
  meanMs: ["mean review time", "平均审查耗时"],
  tokens: ["tokens in / cached / out", "token 输入 / 缓存 / 输出"],
  specChecks: ["spec and check runs", "次规约与命令检查"],
  syntaxChecks: ["syntax checks", "次语法检查"],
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
var say = (key, value) => (WORDS[key]?.[locale().startsWith("zh") ? 1 : 0] ?? key).replace("{}", () => String(value));
var sayCount = (key, count) => say(count === 1 ? `${key}One` : key, count);

// client/actions.js
var state = {};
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
var openDialog = (dialog) => update({ dialog });
var closeDialog = () => update({ dialog: void 0 });
var dismissAnswer = () => update({ answer: void 0 });
var previewOf = ({ session, command, turn }) => ask({ session, view: "rewind", command, turn: String(turn ?? "") });
var newestTime = (status) => Date.parse(status?.turns?.[0]?.ts ?? "") || 0;
var statusOf = (session) => ask({ session, view: "chat" });
async function confirm({ kind, session, command }, token, flags) {
  const before = await statusOf(session);
  const line = [`/${commandName(before)}`, command, "--shown", token, ...flags].join(" ");
  const result = await runCommand(session, line);
  if (result?.kind !== "success") throw new Error(result?.text ?? say("typeIt", line));
  refreshAll();
  const after = await statusOf(session).catch(() => before);
  const canRedo = kind !== "redo" && after.turns?.[0]?.turn === null && newestTime(after) > newestTime(before);
  const answer = { text: result.text, session, shownIn: session, asOf: newestTime(after), canRedo };
  update({ answer });
  return answer;
}
async function rewindConversation(session, point, ofFiles) {
  const asOf = ofFiles?.asOf ?? await statusOf(session).then(newestTime, () => 0);
  const answer = { text: say("branched"), session, shownIn: session, asOf, canRedo: false, ...ofFiles };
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
async function reverse(request) {
  if (isBusy) return;
  isBusy = true;
  const { session } = request;
  const earlier = state.answer;
  const askPerson = () => update({ dialog: request, answer: earlier });
  update({ answer: { text: say("working"), session, shownIn: session, asOf: Infinity, canRedo: false } });
  try {
    const { token, refusal, rows, notes } = await previewOf(request);
    const isPlain = rows.every((row) => row.isTicked && !row.why);
    if (refusal || notes.length > 0 || rows.length === 0 || !isPlain) askPerson();
    else await confirm(request, token, []);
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
var time = (ts) => (0, import_react4.createElement)(
  "time",
  { className: "sg-quiet", dateTime: ts },
  new Date(ts).toLocaleString(locale(), { dateStyle: "short", timeStyle: "short" })
);
var prose = (text) => text.split(/`([^`\n]+)`/).map((part, key) => key % 2 ? (0, import_react4.createElement)("code", { key }, part) : part);
var section = (title, ...content) => (0, import_react4.createElement)("section", { "aria-label": say(title) }, (0, import_react4.createElement)("h3", null, say(title)), ...content);
var version = (caption, text) => (0, import_react4.createElement)(
  "figure",
  null,
  (0, import_react4.createElement)("figcaption", { className: "sg-quiet" }, caption),
  (0, import_react4.createElement)("pre", { tabIndex: 0, className: text ? "" : "sg-quiet" }, text || say("noLines"))
);
var sideBySide = (...figures) => (0, import_react4.createElement)("div", { className: "sg-versions" }, ...figures);
var button = (label, onClick, more) => (0, import_react4.createElement)(import_dsh_client_ui_primitives.Button, { variant: "outline", size: "sm", onClick, ...more }, label);
var toggle = ({ isOpen, setOpen, ...more }, ...content) => (0, import_react4.createElement)(
  "button",
  { type: "button", className: "sg-toggle", "aria-expanded": isOpen, onClick: () => setOpen(!isOpen), ...more },
  (0, import_react4.createElement)("span", null, ...content)
);

// client/answer.js
function Sentence({ answer, keepFocus }) {
  const statuses = [useStatus(answer.session, "chat").status, useStatus(answer.shownIn, "chat").status];
  if (statuses.some((status) => newestTime(status) > answer.asOf)) return null;
  const redo2 = () => {
    keepFocus();
    redoAnswer(answer);
  };
  return (0, import_react5.createElement)(
    "div",
    { className: "sg-card sg-answer" },
    (0, import_react5.createElement)("p", null, prose(answer.text)),
    answer.canRedo && button(say("redo"), redo2),
    button("✕", dismissAnswer, { variant: "ghost", "aria-label": say("close") })
  );
}
function LastAnswer({ sessionId }) {
  const answer = useAnswer();
  const region = (0, import_react5.useRef)();
  return (0, import_react5.createElement)(
    "div",
    { role: "status", "aria-label": say("tab"), tabIndex: -1, ref: region, className: "sg sg-dock" },
    answer?.shownIn === sessionId && (0, import_react5.createElement)(Sentence, { answer, keepFocus: () => region.current.focus() })
  );
}

// client/banner.js
var import_react6 = require("react");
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
function Banner() {
  useLocale();
  const [isDismissed, setDismissed] = (0, import_react6.useState)(wasDismissed);
  if (isDismissed) return null;
  const dismiss = () => {
    setDismissed(true);
    remember();
  };
  return (0, import_react6.createElement)(
    "aside",
    { "aria-label": say("bannerTitle"), className: "sg sg-card sg-banner" },
    (0, import_react6.createElement)("strong", null, say("bannerTitle")),
    quiet(prose(say("banner"))),
    button(say("dismiss"), dismiss)
  );
}

// client/chat.js
var import_react11 = require("react");

// client/turn.js
var import_dsh_client_ui_primitives2 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react10 = require("react");

// client/details.js
var import_react7 = require("react");
var statement = (caption, content) => (0, import_react7.createElement)("figure", null, (0, import_react7.createElement)("figcaption", { className: "sg-quiet" }, caption), (0, import_react7.createElement)("p", { className: "sg-statement" }, content));
function shown(evidence) {
  switch (evidence.kind) {
    case "versions":
      return sideBySide(version(say("wasBefore"), evidence.before), version(say("isNow"), evidence.after));
    case "claim":
      return sideBySide(
        statement(say("claimed"), (0, import_react7.createElement)("q", null, evidence.quote)),
        statement(say("fact"), prose(evidence.fact))
      );
    case "list":
      return (0, import_react7.createElement)(
        "div",
        { className: "sg-names" },
        evidence.items.map((item, key) => (0, import_react7.createElement)("div", { key }, prose(item)))
      );
  }
}
var DetailView = ({ detail: { text, isSurprise, evidence } }) => (0, import_react7.createElement)(
  "div",
  { className: "sg-detail" },
  (0, import_react7.createElement)("p", { className: isSurprise ? "sg-surprise" : "" }, isSurprise && "⚠ ", prose(text)),
  evidence && shown(evidence)
);

// client/files.js
var import_react9 = require("react");

// client/diff.js
var import_react8 = require("react");
function diffLine({ sign, parts }, key) {
  const marked = parts.map((part, key2) => key2 % 2 && part ? (0, import_react8.createElement)("mark", { key: key2 }, part) : part);
  return (0, import_react8.createElement)(sign === "+" ? "ins" : sign === "-" ? "del" : "span", { key }, `${sign} `, marked);
}
function hunksOf(lines) {
  const hunks = [];
  for (const line of lines) {
    if (line.sign === "@") hunks.push({ head: line, body: [] });
    else hunks.at(-1)?.body.push(line);
  }
  return hunks;
}
function FileDiff({ query, version: version2, only, takeBack }) {
  const [{ lines = [], why }, setDiff] = (0, import_react8.useState)({ why: say("loading") });
  (0, import_react8.useEffect)(() => {
    let isWanted = true;
    ask(query).catch((error) => ({ why: say("failed", error.message) })).then((diff) => isWanted && setDiff(diff));
    return () => {
      isWanted = false;
    };
  }, [JSON.stringify(query), version2]);
  const all = hunksOf(lines);
  const wanted = all.filter(({ head }) => only && head.hunk === only);
  const hunks = (wanted.length > 0 ? wanted : all).map(({ head: { parts, hunk }, body }, key) => {
    const place = parts[0] === "…" ? "…" : say("line", parts[0]);
    const canGoAlone = takeBack && hunk && all.length > 1;
    const isGone = !hunk && body.length > 0 && all.some(({ head }) => head.hunk);
    const named2 = { "aria-label": `${say("takeBackHunk")}: ${query.path}, ${place}` };
    return (0, import_react8.createElement)(
      "div",
      { key },
      (0, import_react8.createElement)(
        "div",
        { className: "sg-row" },
        (0, import_react8.createElement)("span", { className: "sg-quiet" }, isGone ? `${place} · ${say("taken-back")}` : place),
        canGoAlone && button(say("takeBackHunk"), () => takeBack(hunk), named2)
      ),
      body.length > 0 && (0, import_react8.createElement)("pre", { tabIndex: 0, className: isGone ? "sg-gone" : "" }, body.map(diffLine))
    );
  });
  return (0, import_react8.createElement)("div", { className: "sg-diff" }, why && quiet(prose(why)), hunks);
}

// client/files.js
function File({ session, turn, file, version: version2 }) {
  const [isOpen, setOpen] = (0, import_react9.useState)(false);
  const heading = (0, import_react9.useRef)();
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
  return (0, import_react9.createElement)(
    "li",
    null,
    toggle(
      { isOpen, setOpen, ref: heading },
      (0, import_react9.createElement)("code", { className: stands ? "" : "sg-taken-back" }, from ? `${from} → ${path}` : path),
      " ",
      (0, import_react9.createElement)("span", { className: "sg-quiet" }, facts),
      " ",
      origin && (0, import_react9.createElement)("mark", null, prose(origin))
    ),
    isOpen && (0, import_react9.createElement)(
      "div",
      { className: "sg-row" },
      quiet(by && [say("changedBy"), (0, import_react9.createElement)("code", { key: "call" }, by)]),
      stands && button(say("takeBackFile"), () => takeBack(), { "aria-label": `${say("takeBackFile")}: ${path}` })
    ),
    isOpen && (0, import_react9.createElement)(FileDiff, { query, version: version2, takeBack })
  );
}
function Files({ session, turn: { turn, files, count }, version: version2 }) {
  return (0, import_react9.createElement)(
    "ul",
    { className: "sg-files" },
    files.map((file) => (0, import_react9.createElement)(File, { key: file.path, session, turn, file, version: version2 })),
    count > files.length && (0, import_react9.createElement)("li", null, quiet(say("moreFiles", count - files.length)))
  );
}

// client/turn.js
var named = (key, turn) => ({ "aria-label": `${say(key)}: ${say("turn", turn)}` });
var rewindButton = (session, turn, more) => button(say("rewind"), () => openDialog({ kind: "rewind", session, command: `rewind --to ${turn}`, turn }), {
  ...named("rewind", turn),
  ...more
});
var stateTag = ({ state: state2 }) => state2 !== "stands" && (0, import_react10.createElement)(import_dsh_client_ui_primitives2.Tag, { className: "sg-tag" }, say(state2));
function TurnView({ session, turn, version: version2, summary }) {
  const [isOpen, setOpen] = (0, import_react10.useState)(false);
  const heading = (0, import_react10.useRef)();
  const details = turn.details.filter(
    ({ isSurprise, evidence }) => isOpen || turn.isSurprise && isSurprise && evidence?.kind === "claim"
  );
  function bringBack() {
    heading.current.focus({ preventScroll: true });
    redo(session);
  }
  return (0, import_react10.createElement)(
    "div",
    null,
    (0, import_react10.createElement)(
      "div",
      { className: "sg-turn" },
      toggle({ isOpen, setOpen, ref: heading }, summary),
      (0, import_react10.createElement)(
        "div",
        { className: "sg-buttons" },
        turn.canRedo && button(say("redo"), bringBack, named("redo", turn.turn)),
        rewindButton(session, turn.turn)
      )
    ),
    details.map((detail, key) => (0, import_react10.createElement)(DetailView, { key, detail })),
    isOpen && (0, import_react10.createElement)(Files, { session, turn, version: version2 })
  );
}

// client/chat.js
var fade = (turn) => (0, import_react11.createElement)("style", null, `[data-chat-turn="${turn}"]:has(~ * [data-sg-taken-back="${turn}"]) { opacity: 0.6 }`);
function TurnLine({ sessionId: session, turn: { turn: number } }) {
  const { status } = useStatus(session, "chat");
  const turns = turnsOf(status);
  if (!status || turns.length === 0) return null;
  const turn = turns.find((one) => one.turn === number);
  if (!turn?.isNews) return (0, import_react11.createElement)("div", { className: "sg sg-bare" }, rewindButton(session, number, { variant: "ghost" }));
  const { line, state: state2, isSurprise } = turn;
  const isTakenBack = state2 === "taken-back";
  const text = (0, import_react11.createElement)("span", { className: isTakenBack && !isSurprise ? "sg-taken-back" : "" }, prose(line));
  const summary = (0, import_react11.createElement)(
    import_react11.Fragment,
    null,
    (0, import_react11.createElement)("span", { className: isSurprise ? "" : "sg-quiet" }, `${isSurprise ? "⚠ " : ""}${say("tab")} · `, text),
    " ",
    stateTag(turn)
  );
  return (0, import_react11.createElement)(
    "section",
    {
      "aria-label": `${say("tab")}: ${say("turn", number)}`,
      className: `sg sg-line ${isSurprise ? "sg-alert" : ""}`,
      "data-sg-taken-back": isTakenBack ? number : void 0
    },
    isTakenBack && fade(number),
    (0, import_react11.createElement)(TurnView, { session, turn, version: status.ledger, summary })
  );
}
function BrokenGates({ sessionId }) {
  const broken = useStatus(sessionId, "chat").status?.gates.filter((gate) => gate.troubled) ?? [];
  if (broken.length === 0) return null;
  return (0, import_react11.createElement)(
    "details",
    { className: "sg sg-dock sg-alert" },
    (0, import_react11.createElement)("summary", null, `⚠ ${say("cannotWork", broken.map((gate) => gate.title).join(", "))}`),
    broken.map(({ gate, detail }) => (0, import_react11.createElement)("p", { key: gate }, prose(detail)))
  );
}

// client/command.js
var import_react12 = require("react");
function CommandRow({ node: { name, args, outcome } }) {
  const [isOpen, setOpen] = (0, import_react12.useState)(false);
  if (isFromButton(args ?? "")) return null;
  const [first, ...rest] = (outcome ? outcome.text ?? "" : say("working")).split("\n");
  const summary = [(0, import_react12.createElement)("span", { className: "sg-quiet" }, `/${name} · `), (0, import_react12.createElement)("span", null, prose(first))];
  return (0, import_react12.createElement)(
    "div",
    { className: `sg ${outcome?.kind === "error" ? "sg-alert" : ""}` },
    rest.length > 0 ? toggle({ isOpen, setOpen }, ...summary) : (0, import_react12.createElement)("p", null, ...summary),
    isOpen && (0, import_react12.createElement)("pre", { tabIndex: 0 }, rest.join("\n"))
  );
}

// client/dialog.js
var import_dsh_client_ui_primitives4 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react15 = require("react");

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
var import_react14 = require("react");

// client/conflict.js
var import_react13 = require("react");
var FIRST_PLACES = 3;
function Conflict({ path, conflict: { canKeepMine, places }, isOfHunk, choice, choose }) {
  const [showsAll, setShowsAll] = (0, import_react13.useState)(false);
  const name = (0, import_react13.useId)();
  const option = (value, label, hint) => (0, import_react13.createElement)(
    "label",
    null,
    (0, import_react13.createElement)("input", { type: "radio", name, checked: choice === value, onChange: () => choose(value) }),
    (0, import_react13.createElement)("span", null, label, hint && (0, import_react13.createElement)("span", { className: "sg-quiet" }, hint))
  );
  const shown2 = showsAll ? places : places.slice(0, FIRST_PLACES);
  return (0, import_react13.createElement)(
    "div",
    null,
    shown2.map(
      ({ line, mine, restored }, key) => (0, import_react13.createElement)("div", { key }, sideBySide(version(say("mine", line), mine), version(say("restored"), restored)))
    ),
    places.length > FIRST_PLACES && button(showsAll ? say("showFewer") : say("showAll", places.length), () => setShowsAll(!showsAll)),
    !canKeepMine && quiet(say("cannotMerge")),
    (0, import_react13.createElement)(
      "div",
      { role: "radiogroup", "aria-label": say("conflictIn", path), className: "sg-options" },
      option("stay", say("leaveFile")),
      canKeepMine && option("keep-mine", say("keepMine")),
      option("force", say(isOfHunk ? "forceHunk" : "force"), say("forceHint"))
    )
  );
}

// client/groups.js
var FIRST_ROWS = 8;
var capitalized = (text) => text.replace(/^./, (first) => first.toUpperCase());
function Row({ row, request: { session, command, hunk }, token, choices, setChoices }) {
  const [isOpen, setOpen] = (0, import_react14.useState)(false);
  const { path, doubt, why, outcome, conflict } = row;
  const [choice, follows] = [choices.of(row), choices.followsDoubtful(row)];
  const query = { session, view: "row", command, path, doubtful: doubt ? "1" : "" };
  const choose = (chosen) => setChoices(choices.with(row, chosen));
  const effect = doubt && !why && choice !== "stay" && say(`group-${outcome}`);
  const remark = follows ? say("follows") : why;
  return (0, import_react14.createElement)(
    "li",
    null,
    (0, import_react14.createElement)(
      "div",
      { className: "sg-pick" },
      (0, import_react14.createElement)(import_dsh_client_ui_primitives3.Checkbox, {
        label: (0, import_react14.createElement)("code", null, path),
        checked: choice !== "stay",
        disabled: follows || outcome === "stay",
        onChange: (isTicked) => setChoices(choices.withTicks([row], isTicked))
      }),
      effect && (0, import_react14.createElement)("span", { className: "sg-quiet sg-effect" }, effect),
      toggle({ isOpen, setOpen, "aria-label": `${say("diff")}: ${path}` }, say("diff"))
    ),
    remark && quiet(prose(capitalized(remark))),
    conflict && !follows && (0, import_react14.createElement)(Conflict, { path, conflict, isOfHunk: Boolean(hunk), choice, choose }),
    isOpen && quiet(say("toReverse")),
    isOpen && (0, import_react14.createElement)(FileDiff, { query, version: token, only: hunk })
  );
}
function GroupTick({ label, rows, choices, setChoices }) {
  const heading = (0, import_react14.useRef)();
  const ticked = rows.filter((row) => choices.of(row) !== "stay").length;
  (0, import_react14.useEffect)(() => {
    const input = heading.current.querySelector("input");
    if (input) input.indeterminate = ticked > 0 && ticked < rows.length;
  });
  const onChange = (isTicked) => setChoices(choices.withTicks(rows, isTicked));
  return (0, import_react14.createElement)("h3", { ref: heading }, (0, import_react14.createElement)(import_dsh_client_ui_primitives3.Checkbox, { label, checked: ticked === rows.length, onChange }));
}
function Group({ title, rows, ...shared }) {
  const [showsAll, setShowsAll] = (0, import_react14.useState)(false);
  const label = [...prose(title), (0, import_react14.createElement)("span", { key: "count", className: "sg-quiet" }, ` · ${rows.length}`)];
  const plain = rows.filter((row) => !row.why && !shared.choices.followsDoubtful(row));
  const isDoubtful = Boolean(rows[0].doubt);
  const tone = isDoubtful ? "sg-doubt" : rows[0].why ? "sg-bad" : "";
  return (0, import_react14.createElement)(
    "section",
    { role: "group", "aria-label": title.replaceAll("`", ""), className: `sg-card sg-group ${tone}` },
    plain.length > 1 ? (0, import_react14.createElement)(GroupTick, { label, rows: plain, ...shared }) : (0, import_react14.createElement)("h3", null, label),
    isDoubtful && quiet(say("doubtful")),
    (0, import_react14.createElement)(
      "ul",
      null,
      (showsAll ? rows : rows.slice(0, FIRST_ROWS)).map((row) => (0, import_react14.createElement)(Row, { key: keyOf(row), row, ...shared }))
    ),
    rows.length > FIRST_ROWS && button(showsAll ? say("showFewer") : say("showAll", rows.length), () => setShowsAll(!showsAll))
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
    toDecide.length > 0 && below && (0, import_react14.createElement)("p", { key: "below", className: "sg-quiet" }, say("below", below)),
    ...[...toDecide, ...goingBack].map((group) => (0, import_react14.createElement)(Group, { key: group.title, ...group, ...shared }))
  ];
}

// client/dialog.js
var RETRY_MS = 2e3;
function usePreview(request) {
  const [state2, setState] = (0, import_react15.useState)({ choices: new Choices([]) });
  async function load() {
    const loaded = await previewOf(request).then(
      (preview) => ({ preview }),
      (error) => ({ error: say("failed", error.message) })
    );
    setState(({ choices }) => ({
      ...loaded,
      choices: loaded.preview ? choices.carriedOverTo(loaded.preview.rows) : choices
    }));
  }
  (0, import_react15.useEffect)(() => void load(), []);
  (0, import_react15.useEffect)(() => {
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
  const options = ["files", "conversation", "both"].map((value) => ({ value, label: say(`scope-${value}`) }));
  return (0, import_react15.createElement)(
    "div",
    { className: "sg-scope" },
    hasFiles && (0, import_react15.createElement)(import_dsh_client_ui_primitives4.SegmentedControl, { id: "sg-scope", label: say("scope"), value: scope, options, onChange: setScope }),
    quiet(say(`explain-${scope}`))
  );
}
function OpenDialog({ request }) {
  const { preview, error, choices, setChoices, load } = usePreview(request);
  const [chosenScope, setScope] = (0, import_react15.useState)("files");
  const [failure, setFailure] = (0, import_react15.useState)();
  const [isBusy2, setBusy] = (0, import_react15.useState)(false);
  const alert = (0, import_react15.useRef)();
  (0, import_react15.useEffect)(() => alert.current?.focus(), [failure]);
  const { token = "", subject, turns = [], refusal, rows = [], notes = [], fork: fork2 } = preview ?? {};
  const forkPoint = request.kind === "rewind" && canFork() ? fork2 : void 0;
  const hasNoRow = rows.length === 0 && (request.kind === "redo" ? Boolean(subject) : turns.length > 0);
  const hasFiles = rows.length > 0 || hasNoRow || Boolean(refusal);
  const scope = !forkPoint ? "files" : hasFiles ? chosenScope : "conversation";
  const takesFiles = scope !== "conversation";
  async function go() {
    if (isBusy2) return;
    setBusy(true);
    try {
      const answer = takesFiles ? await confirm(request, token, choices.flags) : void 0;
      closeDialog();
      if (forkPoint && scope !== "files") await rewindConversation(request.session, forkPoint, answer);
    } catch (failure2) {
      await load();
      setFailure(failure2);
      setBusy(false);
    }
  }
  const message = request.kind === "rewind" && fork2?.message.trim().split("\n")[0];
  const hasOtherTurns = turns.some((turn) => turn !== request.turn);
  const obstacle = error ?? (takesFiles && refusal);
  const body = (0, import_react15.createElement)(
    "div",
    { id: `sg-scope-${scope}-panel`, className: "sg-scroll", "aria-busy": isBusy2 || !(preview || error) },
    failure && (0, import_react15.createElement)("p", { role: "alert", tabIndex: -1, ref: alert, className: "sg-card sg-doubt" }, prose(failure.message)),
    obstacle && (0, import_react15.createElement)("p", { role: "alert", className: "sg-card sg-doubt" }, prose(obstacle)),
    !preview && !error && quiet(say("loading")),
    preview && !refusal && rows.length === 0 && (0, import_react15.createElement)("p", null, say("noFiles")),
    takesFiles && message && hasOtherTurns && (0, import_react15.createElement)("p", null, say("changesOf", subject)),
    (takesFiles || !hasFiles) && notes.map((note) => (0, import_react15.createElement)("p", { key: note, className: "sg-card" }, prose(note))),
    takesFiles && (0, import_react15.createElement)(Groups, { rows, request, token, choices, setChoices })
  );
  const canGo = Boolean(preview) && (!takesFiles || !refusal && (choices.count > 0 || hasNoRow));
  const footer = (0, import_react15.createElement)(
    import_react15.Fragment,
    null,
    button(say("cancel"), closeDialog, { size: "md", disabled: isBusy2 }),
    button(confirmLabel(request, scope, choices.count), go, {
      size: "md",
      variant: "primary",
      disabled: !canGo,
      "aria-disabled": isBusy2 || !canGo
    })
  );
  return (0, import_react15.createElement)(
    import_dsh_client_ui_primitives4.Modal,
    {
      open: true,
      onClose: () => isBusy2 || closeDialog(),
      title: say(`title-${request.kind}`),
      closeLabel: say("close"),
      className: "sg sg-dialog",
      contentClassName: "sg-dialog-content",
      footer
    },
    (0, import_react15.createElement)("p", { className: "sg-subject" }, message ? say("before", message) : subject),
    forkPoint && (0, import_react15.createElement)(ScopeControl, { scope, hasFiles, setScope }),
    body
  );
}
function Dialog() {
  useLocale();
  const request = useDialog();
  return request ? (0, import_react15.createElement)(OpenDialog, { key: `${request.session} ${request.command}`, request }) : null;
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
  width: 340px;
  max-width: calc(100vw - 88px);
  z-index: 50;
  pointer-events: auto;
  background: var(--dsw-alias-bg-layer-2);
  box-shadow: 0 4px 16px #0002;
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
var import_react17 = require("react");

// client/decisions.js
var import_react16 = require("react");
function isOfKind({ kind, event }, wanted) {
  if (wanted === "notable") return kind !== "routine";
  return wanted === "all" || wanted === kind || wanted === "yours" && event === "not-approved";
}
var mentions = ({ event, tool, subject, reason }, search) => [say(event), tool, subject, reason].join(" ").toLowerCase().includes(search.trim().toLowerCase());
function DecisionCard({ decision: { ts, event, kind, tool, subject, reason, fix, lift } }) {
  const isOrder = event !== "warning" && event !== "still-open" && (kind === "notice" || event === "changed");
  const told = isOrder ? reason : kind === "refused" && fix;
  const tone = { refused: "sg-bad", yours: "sg-good", notice: "sg-doubt", routine: "" }[kind];
  return (0, import_react16.createElement)(
    "li",
    { className: `sg-card ${tone}` },
    (0, import_react16.createElement)("div", { className: "sg-row" }, (0, import_react16.createElement)("strong", null, say(event)), time(ts)),
    subject && tool && (0, import_react16.createElement)("p", null, (0, import_react16.createElement)("code", null, tool === "strict_gate_status" ? subject : `${tool} ${subject}`)),
    !isOrder && reason && (0, import_react16.createElement)("p", null, prose(reason)),
    kind === "refused" && lift && (0, import_react16.createElement)("p", { className: "sg-quiet" }, say("toAllow"), (0, import_react16.createElement)("code", null, lift)),
    told && (0, import_react16.createElement)("details", null, (0, import_react16.createElement)("summary", { className: "sg-quiet" }, say("told")), (0, import_react16.createElement)("pre", { tabIndex: 0 }, told))
  );
}
function Decisions({ status: { decisions, olderDecisions } }) {
  const [wanted, setWanted] = (0, import_react16.useState)("notable");
  const [search, setSearch] = (0, import_react16.useState)("");
  const shown2 = decisions.filter((decision) => isOfKind(decision, wanted) && mentions(decision, search));
  const onChange = (set) => (event) => set(event.target.value);
  const options = ["notable", "refused", "yours", "notice", "all"].map(
    (key) => (0, import_react16.createElement)("option", { key, value: key }, say(key))
  );
  const cards = shown2.map((decision) => {
    const { ts, call, event, subject, reason } = decision;
    return (0, import_react16.createElement)(DecisionCard, { key: [ts, call, event, subject, reason].join(), decision });
  });
  return section(
    "decisions",
    (0, import_react16.createElement)(
      "div",
      { className: "sg-filter" },
      (0, import_react16.createElement)("select", { "aria-label": say("show"), value: wanted, onChange: onChange(setWanted) }, options),
      (0, import_react16.createElement)("input", {
        type: "search",
        "aria-label": say("search"),
        placeholder: say("search"),
        value: search,
        onChange: onChange(setSearch)
      })
    ),
    cards.length ? (0, import_react16.createElement)("ul", null, cards) : quiet(say("noDecisions")),
    olderDecisions > 0 && quiet(say("olderDecisions", olderDecisions))
  );
}

// client/tab.js
var LATEST_TURNS = 6;
function Problems({ status }) {
  const { openProblems, oldFailures, warnings } = status;
  const card = (tone) => (text) => (0, import_react17.createElement)("p", { key: text, role: tone ? "alert" : void 0, className: `sg-card ${tone}` }, prose(text));
  const surprises = openProblems.filter((text) => !oldFailures.includes(text)).map(card("sg-bad"));
  if (surprises.length === 0 && turnsOf(status)[0]?.isSurprise) surprises.push(card("sg-doubt")(say("needsALook")));
  const cards = [...surprises, ...warnings.map(card("sg-doubt")), ...oldFailures.map(card(""))];
  return section("now", cards.length ? cards : (0, import_react17.createElement)("p", { className: "sg-card sg-good" }, say("allWell")));
}
function turnCard(session, turn, version2) {
  const { message, state: state2, line, ts, isSurprise } = turn;
  const title = (0, import_react17.createElement)(
    "strong",
    { className: state2 === "taken-back" ? "sg-taken-back" : "" },
    message || say("turn", turn.turn)
  );
  const facts = (0, import_react17.createElement)("span", { className: "sg-quiet" }, prose([say("turn", turn.turn), line, ""].join(" · ")));
  const summary = (0, import_react17.createElement)(import_react17.Fragment, null, title, " ", stateTag(turn), (0, import_react17.createElement)("br"), facts, ts && time(ts));
  const className = `sg-card ${isSurprise ? "sg-doubt" : ""}`;
  return (0, import_react17.createElement)("li", { key: turn.turn, className }, (0, import_react17.createElement)(TurnView, { session, turn, version: version2, summary }));
}
function Timeline({ session, status }) {
  const cards = turnsOf(status).filter((turn) => turn.isNews || turn.count > 0).map((turn) => turnCard(session, turn, status.ledger));
  const earlier = cards.splice(LATEST_TURNS);
  return section(
    "changes",
    cards.length ? (0, import_react17.createElement)("ul", null, cards) : quiet(say("noChanges")),
    earlier.length > 0 && (0, import_react17.createElement)("details", null, (0, import_react17.createElement)("summary", null, say("earlierTurns", earlier.length)), (0, import_react17.createElement)("ul", null, earlier))
  );
}
function Rules({ status: { rules, grants, gates } }) {
  const ruleLines = rules.map(
    ({ text, source, reason }, key) => (0, import_react17.createElement)(
      "li",
      { key },
      (0, import_react17.createElement)("p", null, text, " ", (0, import_react17.createElement)("span", { className: "sg-quiet" }, [source, reason].filter(Boolean).join(" · ")))
    )
  );
  const gateCards = gates.map(({ gate, title, active, troubled, detail }) => {
    const [state2, tone] = troubled ? ["troubled", "sg-bad"] : active ? ["on", "sg-good"] : ["off", ""];
    const heading = (0, import_react17.createElement)("div", { className: "sg-row" }, (0, import_react17.createElement)("strong", null, title), (0, import_react17.createElement)("span", null, say(state2)));
    return (0, import_react17.createElement)("li", { key: gate, className: `sg-card ${tone}` }, heading, quiet(prose(detail)));
  });
  return section(
    "rules",
    rules.length ? (0, import_react17.createElement)("ul", { className: "sg-card" }, ruleLines) : quiet(say("noRules")),
    grants.map((grant) => (0, import_react17.createElement)("p", { key: grant, className: "sg-card sg-doubt" }, grant)),
    (0, import_react17.createElement)("ul", { className: "sg-grid" }, gateCards)
  );
}
function Cost({ status: { counters, notes } }) {
  const { reviews, reviewMs, skips, specChecks, syntaxChecks, tokens } = counters;
  const figures = Object.entries({
    reviews,
    meanMs: reviews ? `${Math.round(reviewMs / reviews)} ms` : "–",
    tokens: `${tokens.inputTokens} / ${tokens.cacheReadTokens} / ${tokens.outputTokens}`,
    skips,
    specChecks,
    syntaxChecks
  }).map(
    ([key, value]) => (0, import_react17.createElement)("li", { key }, (0, import_react17.createElement)("strong", null, value), " ", (0, import_react17.createElement)("span", { className: "sg-quiet" }, say(key)))
  );
  return section("cost", (0, import_react17.createElement)("ul", { className: "sg-card sg-grid" }, figures), quiet(notes.at(-1)));
}
function Tab({ sessionId: session }) {
  const { status, error } = useStatus(session, "tab");
  return (0, import_react17.createElement)(
    "section",
    { "aria-label": say("tab"), className: "sg sg-panel" },
    error && (0, import_react17.createElement)("p", { role: "alert", className: "sg-card sg-bad" }, say("failed", error)),
    !status && !error && quiet(say("loading")),
    status && [Problems, Timeline, Decisions, Rules, Cost].map((part, key) => (0, import_react17.createElement)(part, { key, session, status }))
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
  const fill = (name, component, options) => ctx.slots.inject(name, () => ctx.slots.register({ name, id: "strict-guard", ...options }, component));
  fill("shell.overlay", Banner);
  fill("shell.overlay", Dialog, { id: "strict-guard-dialog" });
  fill("conversation.view", Tab, { order: 60, label: () => say("tab") });
  fill("conversation.input.dock", BrokenGates);
  fill("conversation.chat.turnTail", TurnLine, { order: 60 });
  fill("conversation.input.dock", LastAnswer, { id: "strict-guard-answer" });
  let hasCommandRows = false;
  function ClaimCommandRows({ sessionId }) {
    const key = commandName(useStatus(sessionId, "chat").status);
    (0, import_react18.useEffect)(() => {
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
