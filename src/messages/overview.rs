//! `/guard` and the panel, for the person.

messages! {
    with_problems(count, summary) "Open problems: {count}. {summary}" "有 {count} 个未解决的问题。{summary}";
    with_warnings(count, summary) "Warnings: {count}. {summary}" "有 {count} 条警告。{summary}";
    nothing_needed() "No problem is open." "没有未解决的问题。";
    needs_a_look() "The latest turn needs a look." "最近一轮需要你看一下。";
    in_words() "Rules in words, for the reviewer" "供审查者使用的文字规则";
    warning(text) "Warning: {text}" "警告：{text}";
    conversation(id) "Conversation {id}:" "会话 {id}：";
    nothing_open(id) "Nothing is open in conversation {id}." "会话 {id} 中没有未解决的问题。";
    no_conversation(workspace) "No conversation is recorded in {workspace}." "{workspace} 中没有会话记录。";
    more_in_tab() "- The Guard tab has the rest." "- 其余内容见“守卫”标签页。";
    rules(source) "Rules ({source}):" "规则（{source}）：";
    no_rules() "No file or command is protected. /guard init writes a first .dsh/guard.yml." "没有受保护的文件或命令。/guard init 会写出第一份 .dsh/guard.yml。";
    profile() "your profile" "你的配置";
    held(file) "taken out of {file}, and still in force" "已从 {file} 中删去，但仍然生效";
    except(rule, exceptions) "{rule}, except {exceptions}" "{rule}，{exceptions} 除外";
    deny_write(what) "No writing to {what}" "禁止写入 {what}";
    deny_read(what) "No reading of {what}" "禁止读取 {what}";
    deny_delete(what) "No deleting of {what}" "禁止删除 {what}";
    ask_delete(what) "Ask before deleting {what}" "删除 {what} 前先询问";
    but_by(rule, commands) "{rule}, other than by {commands}" "{rule}，由 {commands} 生成时除外";
    deny_run(what) "No running of {what}" "禁止运行 {what}";
    ask_write(what) "Ask before writing to {what}" "写入 {what} 前先询问";
    ask_read(what) "Ask before reading {what}" "读取 {what} 前先询问";
    ask_run(what) "Ask before running {what}" "运行 {what} 前先询问";
    critical(what) "Critical path: {what}" "关键路径：{what}";
    gate_off(title, why) "Off: {title}, since {why}." "已关闭：{title}，因为{why}。";
    reviewer(model) "Reviewer: {model}." "审查者：{model}。";
    own_model() "the conversation's model" "本对话的模型";
    own_model_named(name) "{name}, the conversation's model" "{name}，即本对话的模型";
    cost(reviewer, reviews, seconds, tokens) "{reviewer} Reviews so far: {reviews}, which took {seconds} s and {tokens} tokens."
        "{reviewer}已审查 {reviews} 次，共用时 {seconds} 秒、{tokens} 个 token。";
    see_help() "/guard help lists the commands." "/guard help 会列出所有命令。";
    no_switch(mistake) "{mistake} The guard is switched on and off on its page under Plugins. To let one thing through, use /guard allow."
        "{mistake}守卫的开关在“插件”中它的页面上。要放行某一项操作，请使用 /guard allow。";
    unknown_command(word) "`{word}` is not a command of the guard." "`{word}` 不是守卫的命令。";
    unknown_argument(word) "This command does not take `{word}`." "这个命令不接受 `{word}`。";
    bad_value(flag) "The value of `{flag}` is missing or not valid." "`{flag}` 的值缺失或无效。";
    did_you_mean(mistake, meant) "{mistake} Did you mean `{meant}`?" "{mistake}你是想输入 `{meant}` 吗？";
    open_quote() "A quote is not closed. If a name has a ' in it, put the name in double quotes." "有引号没有闭合。如果名称中含有 '，请用双引号把名称括起来。";
    help_status() "On its own or with `status`, this command shows open problems, the latest turn and the rules."
        "单独输入这个命令，或加上 `status`，会显示未解决的问题、最近一轮和规则。";
    help_changes() "/guard changes [PATH…] [--turn N] [--call ID] lists what the agent changed." "/guard changes [路径…] [--turn N] [--call ID] 列出智能体的修改。";
    help_undo() "/guard undo [PATH…] [--turn N] [--call ID] [--dry-run] takes back the last turn that changed files, or what you name."
        "/guard undo [路径…] [--turn N] [--call ID] [--dry-run] 撤销最近修改了文件的一轮，或你指定的修改。";
    help_rewind() "/guard rewind [--to N] [--partial] [--dry-run] takes back the newest turn, or turn N and all after it."
        "/guard rewind [--to N] [--partial] [--dry-run] 回退最新的一轮，或第 N 轮及其后的所有轮次。";
    help_redo() "/guard redo [PATH…] [--partial] [--dry-run] reverses the newest rewind or undo, or brings back what one took from PATH."
        "/guard redo [路径…] [--partial] [--dry-run] 取消最近一次回退或撤销，或恢复它从该路径撤销的内容。";
    help_choices() "With undo, rewind and redo: --skip PATH leaves a file, --also PATH takes a doubtful change too, --keep-mine PATH or --force PATH ends a conflict, and --hunk ID takes only part of a file."
        "undo、rewind 和 redo 还可使用：--skip 路径 保留某个文件，--also 路径 同时撤销存疑的修改，--keep-mine 路径 或 --force 路径 解决冲突，--hunk ID 只撤销文件的一部分。";
    help_allow() "/guard allow [GLOB… | call ID | [always] run COMMAND] allows what the guard would refuse. On its own, it lists what is allowed."
        "/guard allow [模式… | call ID | [always] run 命令] 允许守卫本会拒绝的操作。不带参数时列出全部允许。";
    help_revoke() "/guard revoke [GLOB | COMMAND] ends that grant. On its own, it ends those of this conversation, and with `all` the lasting ones too."
        "/guard revoke [模式 | 命令] 结束这项允许。不带参数时结束本对话的全部允许，加上 `all` 时连长期允许一并结束。";
    help_init() "/guard init writes a first .dsh/guard.yml." "/guard init 写出第一份 .dsh/guard.yml。";
    help_trust() "/guard trust [--dry-run] lets the project's checks run and tries each once. It also accepts the rules and specs that wait for you."
        "/guard trust [--dry-run] 允许项目的检查运行，并各试运行一次；同时接受等待你确认的规则和规约。";
    help_doctor() "/guard doctor looks over the installation and this project, and says what to fix." "/guard doctor 检查安装和本项目，并说明需要修复什么。";
}
