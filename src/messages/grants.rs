//! `/guard allow` and `/guard revoke`.

messages! {
    of_path(glob) "writes to {glob}, until the end of the next turn" "写入 {glob}，到下一轮结束为止";
    of_command(command) "the command {command}, for this conversation" "命令 {command}，在本对话中有效";
    of_tool(name) "the tool {name} with any arguments, for this conversation" "工具 {name}（任意参数），在本对话中有效";
    of_lasting_tool(name) "the tool {name} with no review, in all conversations in this project" "工具 {name} 免于审查，在本项目的所有对话中有效";
    matches_nothing(typed) "{typed} can match nothing, so nothing was allowed. Type a command as it is run, with ... for any further arguments, or the bare name of a tool."
        "{typed} 不可能匹配任何内容，因此没有允许任何操作。请按实际运行的样子输入命令（用 ... 表示后续任意参数），或单独输入工具名。";
    no_such_tool(typed, known) "{typed} matches no tool of this conversation, so nothing was allowed. {known}"
        "{typed} 与本对话的任何工具都不匹配，因此没有允许任何操作。{known}";
    mcp_tools(names) "Its MCP tools are: {names}" "本对话的 MCP 工具有：{names}";
    no_mcp_tools() "No MCP server is connected." "当前没有连接任何 MCP 服务器。";
    of_call(fingerprint) "the call {fingerprint} once, until the end of the next turn" "调用 {fingerprint} 一次，到下一轮结束为止";
    allowed(what) "Allowed: {what}." "已允许：{what}。";
    revoked(what) "No longer allowed: {what}." "不再允许：{what}。";
    still(grant, command) "{grant} To end it: /guard {command}" "{grant}要结束它：/guard {command}";
    all_of_what() "Nothing was allowed. What did you mean? For writes to any file in the next turn, type /guard allow **. For one command, type /guard allow run COMMAND. For a refused action, press Allow beside it."
        "没有允许任何操作。你指的是什么？要在下一轮允许写入任何文件，请输入 /guard allow **。要允许一条命令，请输入 /guard allow run 命令。对被拒绝的操作，请点击它旁边的“允许”。";
    tell_model(what) "The user has allowed {what}. That covers nothing else." "用户已允许{what}。这不包括任何其他操作。";
    none() "Nothing is allowed beyond the rules." "没有规则之外的额外允许。";
    no_such(typed) "There is no grant for {typed}. /guard allow lists them." "没有针对 {typed} 的允许。/guard allow 会列出全部。";
    too_many(limit) "At most {limit} grants stand at once. End some with /guard revoke." "同时最多存在 {limit} 项允许。请用 /guard revoke 结束一些。";
    needs_command() "Say which command: /guard allow run COMMAND" "请指明命令：/guard allow run 命令";
    needs_fingerprint() "Copy the line /guard allow call … from the refusal." "请从拒绝信息中复制 /guard allow call … 这一行。";
    needs_run() "Only a command can be allowed for good: /guard allow always run COMMAND" "只有命令可以长期允许：/guard allow always run 命令";
    not_a_path(word, typed) "`{word}` is no file here, so nothing was allowed. For a command or a tool, type /guard allow run {typed}. For a new file, type ./{word}, and put a path with a space in quotes. For a read, copy the line from its refusal."
        "这里没有文件 `{word}`，因此没有允许任何操作。如果是命令或工具，请输入 /guard allow run {typed}。如果是新文件，请写成 ./{word}；含空格的路径请用引号括起来。如果是读取，请从拒绝信息中复制那一行。";
    of_lasting(command) "the command {command} with no review, in all conversations in this project" "命令 {command} 免于审查，在本项目的所有对话中有效";
    lapsed(command) "The grant for {command} has lapsed, since its script has changed. To renew it: /guard allow always run {command}"
        "命令 {command} 的脚本已改变，因此对它的允许已失效。要续期：/guard allow always run {command}";
    not_stored(cause) "The grant could not be stored: {cause}" "无法保存这项允许：{cause}";
    offer_paths(line) "The user can lift this, until the end of the next turn, by typing: {line}" "用户可以输入以下内容来解除，到下一轮结束为止：{line}";
    offer_command(line) "The user can lift this, for the rest of this conversation, by typing: {line}" "用户可以输入以下内容来解除，在本对话中有效：{line}";
    offer_call(line) "The user can lift this once, until the end of the next turn, by typing: {line}" "用户可以输入以下内容来解除一次，到下一轮结束为止：{line}";
}
