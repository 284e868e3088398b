//! `/guard allow` and `/guard revoke`.

messages! {
    of_path(glob) "writes to {glob}, until the end of the next turn" "写入 {glob}，到下一轮结束为止";
    of_command(command) "the command {command}, for this conversation" "命令 {command}，在本对话中有效";
    of_call(fingerprint) "the call {fingerprint}, until the end of the next turn" "调用 {fingerprint}，到下一轮结束为止";
    allowed(what) "Allowed: {what}." "已允许：{what}。";
    revoked(what) "No longer allowed: {what}." "不再允许：{what}。";
    tell_model(what) "The user has allowed {what}. That covers nothing else." "用户已允许{what}。这不包括任何其他操作。";
    none() "Nothing is allowed beyond the rules." "没有规则之外的额外允许。";
    no_such(typed) "There is no grant for {typed}. /guard allow lists them." "没有针对 {typed} 的允许。/guard allow 会列出全部。";
    too_many(limit) "At most {limit} grants stand at once. End some with /guard revoke." "同时最多存在 {limit} 项允许。请用 /guard revoke 结束一些。";
    needs_command() "Say which command: /guard allow run COMMAND" "请指明命令：/guard allow run 命令";
    needs_fingerprint() "Copy the line /guard allow call … from the refusal." "请从拒绝信息中复制 /guard allow call … 这一行。";
    line(typed) "The user can lift this by typing: /guard allow {typed}" "用户可以输入以下内容来解除：/guard allow {typed}";
}
