//! Refusals and notices of the hard rules.

crate::messages::messages! {
    applies(subject, rule, file, reason) "`{subject}` falls under the rule `{rule}` in {file}. {reason}"
        "`{subject}` 触发了 {file} 中的规则 `{rule}`。{reason}";
    held(file) "That rule was taken out of {file} while a call or job was running. Approving this also accepts the file as it is now."
        "该规则是在调用或后台任务运行期间从 {file} 中被删去的。批准本次调用，也就接受了该文件现在的内容。";
    held_way_out() "The user can accept the file by typing /guard trust, or by saving it while nothing runs."
        "用户可以输入 /guard trust，或在没有任务运行时保存该文件，以接受它。";
    way_out() "Do the task without it. No other tool or command is allowed to do it either; only the user can change the rule."
        "请不要依赖这一步完成任务。换用其他工具或命令同样不被允许；只有用户可以修改规则。";
    regenerate(commands) "That file is generated. Change its source, and have it written by {commands}"
        "该文件是生成的。请修改它的来源，并让 {commands} 来生成它";
    matches_nothing(rule, file) "`{rule}` in {file} can match nothing. `run` takes a program with its arguments or the bare name of a tool, and `write`, `delete` and `read` take globs of files."
        "{file} 中的 `{rule}` 不可能匹配任何内容。`run` 后面应是程序及其参数，或单独的工具名，`write`、`delete` 和 `read` 后面应是文件模式。";
    runs_init() "This runs `dsh-strict-guard init`, which writes the project's hard rules."
        "这会运行 `dsh-strict-guard init`，它会写入项目的硬性规则。";
    needs_approval() "It needs the user's approval, or the user can do it themselves." "这需要用户批准，或由用户自己执行。";
    edits_file(file) "This changes {file}, the project's hard rules." "这会修改项目的硬性规则 {file}。";
    loosens(rules) "It takes out or loosens:\n{rules}" "它会删除或放宽：\n{rules}";
    loosens_nothing() "It loosens no rule." "它不会放宽任何规则。";
    loosens_unknown() "What it would loosen cannot be told beforehand." "无法事先判断它会放宽什么。";
    would_be_malformed(cause) "It would leave the file malformed: {cause}" "它会使该文件格式有误：{cause}";
    runs_trust() "This runs `dsh-strict-guard trust`, which accepts the project's rules, checks and specs as they are now, in the user's name."
        "这会运行 `dsh-strict-guard trust`，以用户的名义按现状接受项目的规则、检查和规约。";
    runs_undo(command) "This runs `dsh-strict-guard {command}`, which can take back changes of any turn. The agent has `strict_undo` for its own."
        "这会运行 `dsh-strict-guard {command}`，它可以撤销任意一轮的修改。智能体可以用 `strict_undo` 撤销自己的修改。";
    deletes_root() "This deletes all that is on the disk, and cannot be undone." "这会删除磁盘上的全部内容，且无法撤销。";
    deletes_home(folder) "This deletes the home folder ({folder}), and cannot be undone." "这会删除主目录（{folder}），且无法撤销。";
    deletes_above(folder) "This deletes {folder}, a folder above the workspace, and cannot be undone." "这会删除工作区的上级目录 {folder}，且无法撤销。";
    deletes_repository(folder, commits, stashes) "This deletes the git repository {folder}, and cannot be undone. It holds commits that no remote has (commits: {commits}, stashes: {stashes})."
        "这会删除 git 仓库 {folder}，且无法撤销。其中有任何远程仓库都没有的提交（提交：{commits}，贮藏：{stashes}）。";
    deletes_unreadable_repository(folder) "This deletes the git repository {folder}, and cannot be undone. The guard cannot tell whether its commits exist anywhere else."
        "这会删除 git 仓库 {folder}，且无法撤销。守卫无法判断其中的提交是否还存在于别处。";
    since_unset(names, loss) "{names} is not set in this shell. {loss}" "这个 shell 中没有设置 {names}。{loss}";
    switches_guard() "This switches off, removes or replaces the guard itself." "这会关闭、移除或替换守卫本身。";
    writes_data(folder) "This writes in {folder}, where the guard keeps its log, its copies and what the user has trusted."
        "这会写入 {folder}，守卫在那里保存日志、副本以及用户信任过的内容。";
    addresses_gui() "This addresses dsh's own web API, which can send messages and commands in the user's name."
        "这会访问 dsh 自己的 Web API，它可以以用户的名义发送消息和命令。";
    mend_file() "What its rules may forbid is refused until it is fixed. Ask the user to fix that file, or read it and write a repair for them to approve."
        "修复之前，它的规则可能禁止的操作都会被拒绝。请用户修复该文件，或读取它、写入修复并请用户批准。";
    now_malformed(error) "{error}\nRepair it now. The user is asked to approve the repair." "{error}\n请立即修复。修复需要用户批准。";
    undecided(cause) "Refused: the guard cannot tell whether this breaks a rule in .dsh/guard.yml, because {cause}."
        "已拒绝：无法判断它是否违反 .dsh/guard.yml 中的规则，原因：{cause}。";
    not_in_time(cause) "The guard cannot tell whether this breaks a rule in .dsh/guard.yml, because {cause}."
        "无法判断它是否违反 .dsh/guard.yml 中的规则，原因：{cause}。";
    changed_unseen(file, rules) "{file} lost rules while a call or job ran, without the user's approval: {rules}\nThey stay in force until the user saves or accepts the file. Tell the user."
        "调用或后台任务运行期间，{file} 未经用户批准就丢失了规则：{rules}\n在用户保存或接受该文件之前，它们继续有效。请告诉用户。";
    cannot_ask() "Approval prompts are off in this session, so each `ask` rule refuses. Turn prompts on, or lift one with `/guard allow`."
        "本会话已关闭审批提示，因此每条 `ask` 规则都会直接拒绝。请开启提示，或用 `/guard allow` 放行。";
    changed_under(file, rule) "Open problem: {file} changed, although it falls under the rule `{rule}`"
        "未解决的问题：{file} 受规则 `{rule}` 约束，却被修改了";
    changed_meanwhile(files, rule, file, reason) "While this call ran, files changed that fall under the rule `{rule}` in {file}: {files}\n{reason}\nThe user may have saved them, so do not revert them. If your command changed them, tell the user, and do not run it again."
        "这次调用期间，受 {file} 中规则 `{rule}` 约束的文件被修改了：{files}\n{reason}\n这可能是用户保存的，因此不要还原。如果是你的命令修改的，请告诉用户，并且不要再次运行它。";
    got_through(files, rule, file, reason, call) "While this call ran, files changed that fall under the rule `{rule}` in {file}: {files}\n{reason}\nUnless the user asked for that, take it back with `strict_undo` (call=\"{call}\") and do the task without it."
        "这次调用期间，受 {file} 中规则 `{rule}` 约束的文件被修改了：{files}\n{reason}\n除非这是用户要求的，请用 `strict_undo`（call=\"{call}\"）撤销，并且不要依赖这一步完成任务。";
}
