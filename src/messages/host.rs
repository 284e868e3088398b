//! What the person is told of a dsh that lacks something, or whose files are elsewhere.

messages! {
    no_before_call() "This dsh has not run the hook `tools/pre-execute` for the guard, so a call that needs your approval is refused."
        "这个 dsh 没有为守卫运行 `tools/pre-execute` 钩子，因此需要你批准的调用会被拒绝。";
    no_call_start() "This dsh has not run the hook `tools/execute` for the guard, so another plugin can overrule a refusal. Without `tools/pre-execute` either, no call is judged."
        "这个 dsh 没有为守卫运行 `tools/execute` 钩子，因此其他插件可以推翻拒绝。如果 `tools/pre-execute` 也没有运行，则任何调用都不会被判断。";
    no_after_call() "This dsh has not run the hook `tools/post-execute` for the guard, so the model gets no notice after a call."
        "这个 dsh 没有为守卫运行 `tools/post-execute` 钩子，因此模型在调用之后收不到提示。";
    no_call_result() "This dsh has no hook `tools/result`, so the changes of a call that is cut short may be recorded late."
        "这个 dsh 没有 `tools/result` 钩子，因此被中断的调用所做的修改可能会延迟记录。";
    no_session_events() "This dsh has not run the hook `session/event` for the guard, so the reviewer does not see your later messages, and turns are not told apart."
        "这个 dsh 没有为守卫运行 `session/event` 钩子，因此审查者看不到你之后的消息，也无法区分各轮。";
    no_turn_stopping() "This dsh has not run the hook `agent/turn-stopping` for the guard, so `finishChecks` do not run and the agent is not sent back to open problems."
        "这个 dsh 没有为守卫运行 `agent/turn-stopping` 钩子，因此 `finishChecks` 不会运行，智能体也不会被要求回去解决未决问题。";
    no_history() "This dsh gives no history of a conversation (`snapshotEvents`, `sessionQuery`). After a restart, say again what you want, or reviewed actions are denied."
        "这个 dsh 不提供对话历史（`snapshotEvents`、`sessionQuery`）。重启之后请重新说明你的要求，否则需要审查的操作会被拒绝。";
    no_model() "This dsh gives the guard no model to ask (`llm.stream`, `sessions.get`), so each action that needs review is denied."
        "这个 dsh 没有给守卫提供可询问的模型（`llm.stream`、`sessions.get`），因此每个需要审查的操作都会被拒绝。";
    no_loader() "This dsh does not list its rows (`loader.entries`), so a row of the guard that you have disabled still runs."
        "这个 dsh 不列出它的配置行（`loader.entries`），因此你禁用的守卫配置行仍会运行。";
    no_tools() "This dsh did not take the guard's tools (`tools.register`), so the model cannot use `strict_undo`, `strict_check` or `strict_gate_status`."
        "这个 dsh 没有接受守卫的工具（`tools.register`），因此模型无法使用 `strict_undo`、`strict_check` 和 `strict_gate_status`。";
    no_commands() "This dsh takes no slash command (`commands`), so there is no /guard. `dsh-strict-guard` lists and undoes changes in a terminal."
        "这个 dsh 不接受斜杠命令（`commands`），因此没有 /guard。可在终端用 `dsh-strict-guard` 查看和撤销修改。";
    command_taken() "Another plugin has registered /guard. Type /strict-guard in its place."
        "另一个插件已注册了 /guard。请改用 /strict-guard。";
    no_approval() "This dsh has no approval prompt (`approval`), so a call that needs your approval is refused."
        "这个 dsh 没有批准提示（`approval`），因此需要你批准的调用会被拒绝。";
    no_jobs() "This dsh does not say when a background job ends (`jobs`), so changes after one has started may count as of unknown author."
        "这个 dsh 不报告后台任务何时结束（`jobs`），因此任务启动之后的修改可能被记为作者不明。";
    no_sandbox() "This dsh's sandbox cannot be used by the guard (`sandboxPolicy.resolve`, `sandbox.confine`), so your checks cannot run, and have not passed."
        "守卫无法使用这个 dsh 的沙箱（`sandboxPolicy.resolve`、`sandbox.confine`），因此你的检查无法运行，也不算通过。";
    no_working_directory() "This dsh does not say where a session stands (`workingDirectory.ensure`), so relative paths may be judged from the wrong folder."
        "这个 dsh 不报告会话所在的目录（`workingDirectory.ensure`），因此相对路径可能按错误的目录来判断。";
    no_panel() "This dsh did not take the route of the Guard tab (`connection`), so the tab is empty. /guard shows the same."
        "这个 dsh 没有接受守卫标签页的路由（`connection`），因此该标签页是空的。/guard 会显示同样的内容。";

    remote() "This conversation's files are on another machine, so the ledger and the file checks are off: changes are not recorded, checked or undoable. Goal review goes on, with the rule files of this machine only."
        "本对话的文件在另一台机器上，因此变更记录和文件检查已关闭：修改不会被记录、检查，也无法撤销。目标审查照常进行，但只使用本机上的规则文件。";
    files_elsewhere() "the files are on another machine" "文件在另一台机器上";
    remote_file(file) "{file} is on a critical path and on another machine, where its spec or check cannot be run"
        "{file} 位于关键路径上，且在另一台机器上，无法在那里运行它的规约或检查";
    remote_way_out() "Ask the user to make this change, or to allow it." "请用户自己修改，或请用户允许这项修改。";
}
