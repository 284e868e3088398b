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

// client/banner.js
var import_react3 = require("react");

// client/elements.js
var import_react2 = require("react");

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
var canFork = () => Boolean(services.sessions?.fork && services.conversation && services.uiWorkspace);
async function fork(sessionId, { atSeq, message }) {
  const { sessions, conversation, uiWorkspace } = services;
  const id = await sessions.fork({ sessionId, atSeq, increaseTitle: true });
  await uiWorkspace.openSession(id);
  for (const item of await ask({ session: id, view: "queue" })) {
    const reply = await sessions.binding(id).session.updateQueue(item, { kind: "remove" });
    if (!reply.ok) throw new Error(reply.error.message);
  }
  conversation.input.for(sessions.scope(id)).setDraft(message);
}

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
  failed: ["The guard did not answer: {}", "守卫没有响应：{}"],
  now: ["Right now", "当前状况"],
  allWell: ["Nothing is wrong.", "一切正常。"],
  changes: ["What the agent changed", "智能体修改了什么"],
  noChanges: ["No file has changed in this conversation.", "本对话中还没有文件被修改。"],
  turn: ["Turn {}", "第 {} 轮"],
  typeIt: ["This dsh lets no button run a command. Type: {}", "这个 dsh 不允许按钮运行命令。请输入：{}"],
  stands: ["stands", "仍然有效"],
  "partly-taken-back": ["partly taken back", "已部分撤销"],
  "taken-back": ["taken back", "已撤销"],
  earlierTurns: ["{} earlier turns", "更早的 {} 轮"],
  takeBackFile: ["Take back this file", "撤销这个文件"],
  line: ["line {}", "第 {} 行"],
  unnamed: ["changed while this call ran", "在这次调用期间被修改"],
  changedBy: ["By: {}", "来自：{}"],
  moreFiles: [
    "…and {} more. dsh-strict-guard changes lists them.",
    "……另有 {} 个。dsh-strict-guard changes 会列出它们。"
  ],
  rewind: ["Rewind", "回退"],
  redo: ["Redo", "重做"],
  rewinds: ["This takes back turn {}.", "这会撤销第 {} 轮。"],
  rewindsMany: ["This takes back turns {}.", "这会撤销第 {} 轮。"],
  restored: ["Put back as they were: {}", "恢复原样：{}"],
  removed: ["Removed, since they were new: {}", "新建的文件将被删除：{}"],
  merged: ["Merged, keeping later edits: {}", "合并，保留之后的编辑：{}"],
  left: ["Cannot be taken back, and stay as they are: {}", "无法撤销，将保持现状：{}"],
  andMore: ["…and {} more.", "……另有 {} 个。"],
  filesOnly: ["Files only", "仅文件"],
  withConversation: ["Files and conversation", "文件和对话"],
  branches: [
    "With the conversation, dsh opens a copy of it that ends before this turn, with your message back in the composer.",
    "连同对话一起回退时，dsh 会打开一份截至本轮之前的对话副本，并把你的消息放回输入框。"
  ],
  notBranched: ["The files are back, but the conversation is not: {}", "文件已回退，但对话没有：{}"],
  cancel: ["Cancel", "取消"],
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

// client/elements.js
var quiet = (text) => (0, import_react2.createElement)("p", { className: "sg-quiet" }, text);
var time = (ts) => (0, import_react2.createElement)(
  "time",
  { className: "sg-quiet", dateTime: ts },
  new Date(ts).toLocaleString(locale(), { dateStyle: "short", timeStyle: "short" })
);
var prose = (text) => text.split(/`([^`\n]+)`/).map((part, key) => key % 2 ? (0, import_react2.createElement)("code", { key }, part) : part);
var section = (title, ...content) => (0, import_react2.createElement)("section", { "aria-label": say(title) }, (0, import_react2.createElement)("h3", null, say(title)), ...content);
var button = (label, onClick, more) => (0, import_react2.createElement)("button", { type: "button", onClick, ...more }, label);

// client/banner.js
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
  const [isDismissed, setDismissed] = (0, import_react3.useState)(wasDismissed);
  if (isDismissed) return null;
  const dismiss = () => {
    setDismissed(true);
    remember();
  };
  return (0, import_react3.createElement)(
    "aside",
    { "aria-label": say("bannerTitle"), className: "sg sg-card sg-banner" },
    (0, import_react3.createElement)("strong", null, say("bannerTitle")),
    quiet(prose(say("banner"))),
    button(say("dismiss"), dismiss)
  );
}

// client/chat.js
var import_react8 = require("react");

// client/polling.js
var import_react4 = require("react");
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
  const poller = (0, import_react4.useMemo)(() => {
    const shared = pollers.get(key) ?? new Poller(key, session, view);
    pollers.set(key, shared);
    return shared;
  }, [key]);
  const state = (0, import_react4.useSyncExternalStore)(poller.subscribe, () => poller.state);
  (0, import_react4.useEffect)(() => void poller.refresh(), [poller]);
  return state;
}
var turnsOf = (status) => status?.turns?.filter((entry) => entry.turn !== null) ?? [];

// client/turn.js
var import_react7 = require("react");

// client/files.js
var import_react5 = require("react");
function diffLine({ sign, parts }, key) {
  if (sign === "@") return (0, import_react5.createElement)("span", { key, className: "sg-quiet" }, parts[0] === "…" ? "…" : say("line", parts[0]));
  const marked = parts.map((part, key2) => key2 % 2 && part ? (0, import_react5.createElement)("mark", { key: key2 }, part) : part);
  return (0, import_react5.createElement)({ "+": "ins", "-": "del", " ": "span" }[sign], { key }, `${sign} `, marked);
}
function NetDiff({ session, turn: { turn }, file: { call, path } }) {
  const [{ lines, why }, setDiff] = (0, import_react5.useState)({ why: say("loading") });
  (0, import_react5.useEffect)(() => {
    ask({ session, call, path, turn: String(turn) }).then(
      setDiff,
      (error) => setDiff({ why: say("failed", error.message) })
    );
  }, [session, call, path, turn]);
  return (0, import_react5.createElement)(
    "div",
    null,
    why && quiet(prose(why)),
    Boolean(lines?.length) && (0, import_react5.createElement)("pre", { tabIndex: 0 }, lines?.map(diffLine))
  );
}
var asArgument = (path) => `'${path.replace(/^-/, "./-").replaceAll("'", `'"'"'`)}'`;
function File({ session, turn, file, run }) {
  const [isOpen, setOpen] = (0, import_react5.useState)(false);
  const { by, path, change, counts, unnamed, remarks, stands } = file;
  const facts = [change, counts, ...remarks, !stands && say("taken-back")].filter(Boolean).join(" · ");
  const takeBack = () => run(`${turn.undo} ${asArgument(path)}`);
  return (0, import_react5.createElement)(
    "details",
    { onToggle: (event) => setOpen(event.currentTarget.open) },
    (0, import_react5.createElement)(
      "summary",
      null,
      (0, import_react5.createElement)("code", { className: stands ? "" : "sg-taken-back" }, path),
      " ",
      (0, import_react5.createElement)("span", { className: "sg-quiet" }, facts),
      " ",
      unnamed && (0, import_react5.createElement)("mark", null, say("unnamed"))
    ),
    isOpen && by && quiet(say("changedBy", by)),
    isOpen && (0, import_react5.createElement)(NetDiff, { session, turn, file }),
    isOpen && stands && button(say("takeBackFile"), takeBack, { "aria-label": `${say("takeBackFile")}: ${path}` })
  );
}
function Files({ session, turn, run }) {
  const { files, count } = turn;
  return (0, import_react5.createElement)(
    "div",
    null,
    files.map((file) => (0, import_react5.createElement)(File, { key: file.path, session, turn, file, run })),
    count > files.length && quiet(say("moreFiles", count - files.length))
  );
}

// client/rewind.js
var import_react6 = require("react");
var MAX_NAMED = 12;
function group(key, files) {
  const named = files.slice(0, MAX_NAMED).map((file) => (0, import_react6.createElement)("li", { key: file }, (0, import_react6.createElement)("code", null, file)));
  const more = files.length > MAX_NAMED && quiet(say("andMore", files.length - MAX_NAMED));
  return files.length > 0 && (0, import_react6.createElement)("div", { key }, (0, import_react6.createElement)("strong", null, say(key, files.length)), (0, import_react6.createElement)("ul", null, named), more);
}
function RewindPreview({ session, turn, cancel, confirm }) {
  const [{ preview, why }, setState] = (0, import_react6.useState)({ why: say("loading") });
  (0, import_react6.useEffect)(() => {
    ask({ session, view: "rewind", turn: String(turn) }).then(
      (preview2) => setState({ preview: preview2 }),
      (error) => setState({ why: say("failed", error.message) })
    );
  }, [session, turn]);
  const { turns = [], notes = [], fork: fork2, isPartial } = preview ?? {};
  const flags = `--to ${turn}${isPartial ? " --partial" : ""}`;
  const canBranch = turns.length > 0 && fork2 && canFork();
  const kinds = (
    /** @type {const} */
    ["left", "merged", "restored", "removed"]
  );
  return (0, import_react6.createElement)(
    "div",
    { role: "group", "aria-label": say("rewind"), className: "sg-card" },
    why && quiet(why),
    turns.length > 0 && (0, import_react6.createElement)("p", null, say(turns.length > 1 ? "rewindsMany" : "rewinds", turns.toReversed().join(", "))),
    preview && kinds.map((kind) => group(kind, preview[kind])),
    notes.map((note) => (0, import_react6.createElement)("p", { key: note }, prose(note))),
    canBranch && quiet(say("branches")),
    (0, import_react6.createElement)(
      "div",
      { className: "sg-buttons" },
      turns.length > 0 && button(say("filesOnly"), () => confirm(flags)),
      canBranch && button(say("withConversation"), () => confirm(flags, fork2)),
      button(say("cancel"), cancel)
    )
  );
}

// client/turn.js
function useCommand(session) {
  const [answer, setAnswer] = (0, import_react7.useState)("");
  const isBusy = (0, import_react7.useRef)(false);
  async function run(command) {
    if (isBusy.current) return false;
    isBusy.current = true;
    const result = await runCommand(session, command).catch((error) => ({
      kind: "error",
      text: say("failed", error.message)
    }));
    isBusy.current = false;
    setAnswer(result?.text ?? say("typeIt", command));
    refreshAll();
    return result?.kind === "success";
  }
  return { answer, setAnswer, run };
}
function TurnView({ session, turn, summary }) {
  const [isOpen, setOpen] = (0, import_react7.useState)(false);
  const [isPreviewing, setPreviewing] = (0, import_react7.useState)(false);
  const { answer, setAnswer, run } = useCommand(session);
  const status = (0, import_react7.useRef)();
  const [guard] = turn.undo.split(" ");
  const act = (command) => {
    status.current.focus();
    return run(command);
  };
  async function rewind(flags, point) {
    setPreviewing(false);
    if (await act(`${guard} rewind ${flags}`) && point)
      await fork(session, point).catch((error) => setAnswer(say("notBranched", error.message)));
  }
  const named = (key) => ({ key, "aria-label": `${say(key)}: ${say("turn", turn.turn)}` });
  return (0, import_react7.createElement)(
    "div",
    { className: "sg-turn" },
    (0, import_react7.createElement)(
      "details",
      { onToggle: (event) => setOpen(event.currentTarget.open) },
      summary,
      isOpen && turn.details.map((line, key) => (0, import_react7.createElement)("p", { key }, prose(line))),
      isOpen && (0, import_react7.createElement)(Files, { session, turn, run: act })
    ),
    (0, import_react7.createElement)(
      "div",
      { className: "sg-buttons" },
      turn.canRewind && button(say("rewind"), () => setPreviewing(!isPreviewing), {
        ...named("rewind"),
        "aria-expanded": isPreviewing
      }),
      turn.canRedo && button(say("redo"), () => act(`${guard} redo`), named("redo"))
    ),
    isPreviewing && (0, import_react7.createElement)(RewindPreview, { session, turn: turn.turn, cancel: () => setPreviewing(false), confirm: rewind }),
    (0, import_react7.createElement)("p", { role: "status", tabIndex: -1, ref: status }, answer && prose(answer))
  );
}

// client/chat.js
function TurnLine({ sessionId: session, turn: { turn: number } }) {
  const turn = turnsOf(useStatus(session, "chat").status).find((one) => one.turn === number);
  if (!turn?.isNews) return null;
  const { line, state, needsPerson } = turn;
  const text = [say("tab"), line, state !== "stands" && say(state)].filter(Boolean).join(" · ");
  const summary = (0, import_react8.createElement)("summary", { className: needsPerson ? "" : "sg-quiet" }, needsPerson ? `⚠ ${text}` : text);
  return (0, import_react8.createElement)(
    "section",
    { "aria-label": `${say("tab")}: ${say("turn", number)}`, className: `sg sg-line ${needsPerson ? "sg-alert" : ""}` },
    (0, import_react8.createElement)(TurnView, { session, turn, summary })
  );
}
function BrokenGates({ sessionId }) {
  const broken = useStatus(sessionId, "chat").status?.gates.filter((gate) => gate.troubled) ?? [];
  if (broken.length === 0) return null;
  return (0, import_react8.createElement)(
    "details",
    { className: "sg sg-dock" },
    (0, import_react8.createElement)("summary", null, `⚠ ${say("cannotWork", broken.map((gate) => gate.title).join(", "))}`),
    broken.map(({ gate, detail }) => (0, import_react8.createElement)("p", { key: gate }, prose(detail)))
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
.sg button,
.sg select,
.sg input {
  box-sizing: border-box;
  max-width: 100%;
  padding: 4px 12px;
  font: inherit;
  color: inherit;
  background: var(--dsw-alias-bg-layer-2);
  border: 1px solid var(--sg-line);
  border-radius: 8px;
}
.sg button {
  cursor: pointer;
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
  display: grid;
  grid-template-columns: minmax(0, 1fr) auto;
  gap: 0 8px;
  align-items: start;
}
.sg-turn > :nth-child(n + 3) {
  grid-column: 1 / -1;
}
.sg-turn details details {
  margin-left: 14px;
}
.sg-buttons {
  display: flex;
  flex-wrap: wrap;
  gap: 6px;
}
.sg .sg-turn > .sg-buttons button {
  padding: 2px 10px;
}
.sg-taken-back {
  text-decoration: line-through;
}
.sg-line {
  margin-top: 8px;
}
.sg-line.sg-alert,
.sg-dock {
  padding: 2px 10px;
  border-left: 4px solid var(--dsw-alias-state-warn-primary);
  border-radius: 6px;
  background: #f59e0b1a;
}
.sg-dock {
  width: calc(100% - 48px);
  max-width: 720px;
  max-height: 30vh;
  margin: 0 auto 6px;
  overflow-y: auto;
}
.sg [role="status"] {
  max-height: 200px;
  overflow-y: auto;
}
.sg [role="status"]:empty {
  margin: 0;
}
`;

// client/tab.js
var import_react10 = require("react");

// client/decisions.js
var import_react9 = require("react");
function isOfKind({ kind, event }, wanted) {
  if (wanted === "notable") return kind !== "routine";
  return wanted === "all" || wanted === kind || wanted === "yours" && event === "not-approved";
}
var mentions = ({ event, tool, subject, reason }, search) => [say(event), tool, subject, reason].join(" ").toLowerCase().includes(search.trim().toLowerCase());
function DecisionCard({ decision: { ts, event, kind, tool, subject, reason, fix, lift } }) {
  const isOrder = event !== "warning" && event !== "still-open" && (kind === "notice" || event === "changed");
  const told = isOrder ? reason : kind === "refused" && fix;
  const tone = { refused: "sg-bad", yours: "sg-good", notice: "sg-doubt", routine: "" }[kind];
  return (0, import_react9.createElement)(
    "li",
    { className: `sg-card ${tone}` },
    (0, import_react9.createElement)("div", { className: "sg-row" }, (0, import_react9.createElement)("strong", null, say(event)), time(ts)),
    subject && tool && (0, import_react9.createElement)("p", null, (0, import_react9.createElement)("code", null, tool === "strict_gate_status" ? subject : `${tool} ${subject}`)),
    !isOrder && reason && (0, import_react9.createElement)("p", null, prose(reason)),
    kind === "refused" && lift && (0, import_react9.createElement)("p", { className: "sg-quiet" }, say("toAllow"), (0, import_react9.createElement)("code", null, lift)),
    told && (0, import_react9.createElement)("details", null, (0, import_react9.createElement)("summary", { className: "sg-quiet" }, say("told")), (0, import_react9.createElement)("pre", { tabIndex: 0 }, told))
  );
}
function Decisions({ status: { decisions, olderDecisions } }) {
  const [wanted, setWanted] = (0, import_react9.useState)("notable");
  const [search, setSearch] = (0, import_react9.useState)("");
  const shown = decisions.filter((decision) => isOfKind(decision, wanted) && mentions(decision, search));
  const onChange = (set) => (event) => set(event.target.value);
  const options = ["notable", "refused", "yours", "notice", "all"].map(
    (key) => (0, import_react9.createElement)("option", { key, value: key }, say(key))
  );
  const cards = shown.map((decision) => {
    const { ts, call, event, subject, reason } = decision;
    return (0, import_react9.createElement)(DecisionCard, { key: [ts, call, event, subject, reason].join(), decision });
  });
  return section(
    "decisions",
    (0, import_react9.createElement)(
      "div",
      { className: "sg-filter" },
      (0, import_react9.createElement)("select", { "aria-label": say("show"), value: wanted, onChange: onChange(setWanted) }, options),
      (0, import_react9.createElement)("input", {
        type: "search",
        "aria-label": say("search"),
        placeholder: say("search"),
        value: search,
        onChange: onChange(setSearch)
      })
    ),
    cards.length ? (0, import_react9.createElement)("ul", null, cards) : quiet(say("noDecisions")),
    olderDecisions > 0 && quiet(say("olderDecisions", olderDecisions))
  );
}

// client/tab.js
var LATEST_TURNS = 6;
function Problems({ status: { openProblems, warnings } }) {
  const card = (tone) => (text) => (0, import_react10.createElement)("p", { key: text, role: "alert", className: `sg-card ${tone}` }, prose(text));
  const cards = [...openProblems.map(card("sg-bad")), ...warnings.map(card("sg-doubt"))];
  return section("now", cards.length ? cards : (0, import_react10.createElement)("p", { className: "sg-card sg-good" }, say("allWell")));
}
function turnCard(session, turn) {
  const { message, state, line, ts, needsPerson } = turn;
  const title = (0, import_react10.createElement)(
    "strong",
    { className: state === "taken-back" ? "sg-taken-back" : "" },
    message || say("turn", turn.turn)
  );
  const facts = (0, import_react10.createElement)("span", { className: "sg-quiet" }, [say("turn", turn.turn), say(state), line, ""].join(" · "));
  const summary = (0, import_react10.createElement)("summary", null, title, (0, import_react10.createElement)("br"), facts, ts && time(ts));
  const className = `sg-card ${needsPerson ? "sg-doubt" : ""}`;
  return (0, import_react10.createElement)("li", { key: turn.turn, className }, (0, import_react10.createElement)(TurnView, { session, turn, summary }));
}
function Timeline({ session, status }) {
  const cards = turnsOf(status).map((turn) => turnCard(session, turn));
  const earlier = cards.splice(LATEST_TURNS);
  return section(
    "changes",
    cards.length ? (0, import_react10.createElement)("ul", null, cards) : quiet(say("noChanges")),
    earlier.length > 0 && (0, import_react10.createElement)("details", null, (0, import_react10.createElement)("summary", null, say("earlierTurns", earlier.length)), (0, import_react10.createElement)("ul", null, earlier))
  );
}
function Rules({ status: { rules, grants, gates } }) {
  const ruleLines = rules.map(
    ({ text, source, reason }, key) => (0, import_react10.createElement)(
      "li",
      { key },
      (0, import_react10.createElement)("p", null, text, " ", (0, import_react10.createElement)("span", { className: "sg-quiet" }, [source, reason].filter(Boolean).join(" · ")))
    )
  );
  const gateCards = gates.map(({ gate, title, active, troubled, detail }) => {
    const [state, tone] = troubled ? ["troubled", "sg-bad"] : active ? ["on", "sg-good"] : ["off", ""];
    const heading = (0, import_react10.createElement)("div", { className: "sg-row" }, (0, import_react10.createElement)("strong", null, title), (0, import_react10.createElement)("span", null, say(state)));
    return (0, import_react10.createElement)("li", { key: gate, className: `sg-card ${tone}` }, heading, quiet(prose(detail)));
  });
  return section(
    "rules",
    rules.length ? (0, import_react10.createElement)("ul", { className: "sg-card" }, ruleLines) : quiet(say("noRules")),
    grants.map((grant) => (0, import_react10.createElement)("p", { key: grant, className: "sg-card sg-doubt" }, grant)),
    (0, import_react10.createElement)("ul", { className: "sg-grid" }, gateCards)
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
    ([key, value]) => (0, import_react10.createElement)("li", { key }, (0, import_react10.createElement)("strong", null, value), " ", (0, import_react10.createElement)("span", { className: "sg-quiet" }, say(key)))
  );
  return section("cost", (0, import_react10.createElement)("ul", { className: "sg-card sg-grid" }, figures), quiet(notes.at(-1)));
}
function Tab({ sessionId: session }) {
  const { status, error } = useStatus(session, "tab");
  return (0, import_react10.createElement)(
    "section",
    { "aria-label": say("tab"), className: "sg sg-panel" },
    error && (0, import_react10.createElement)("p", { role: "alert", className: "sg-card sg-bad" }, say("failed", error)),
    !status && !error && quiet(say("loading")),
    status && [Problems, Timeline, Decisions, Rules, Cost].map((part, key) => (0, import_react10.createElement)(part, { key, session, status }))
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
  fill("conversation.view", Tab, { order: 60, label: () => say("tab") });
  fill("conversation.input.dock", BrokenGates);
  fill("conversation.chat.turnTail", TurnLine, { order: 60 });
}
return module.exports;
} });
