//! What `init` says, and the comments that it writes.

crate::messages::messages! {
    heading() "Hard rules for dsh-strict-guard. They take effect on save.\nTry one with: dsh-strict-guard explain 'COMMAND'"
        "dsh-strict-guard 的硬性规则，保存后立即生效。\n可这样试验：dsh-strict-guard explain '命令'";
    from_lock_file(file) "{file} is a lock file, which its package manager keeps." "{file} 是锁文件，由它的包管理器维护。";
    from_output(folder) "{folder} is build output, by .gitignore or the project's config." "根据 .gitignore 或项目配置，{folder} 是构建产物。";
    from_marks() "These files say that they are generated, or .gitattributes does." "这些文件自称是生成的，或 .gitattributes 这样标记了它们。";
    from_secrets() "Files of a kind that holds secrets, which git does not track." "通常存放机密且未被 git 跟踪的文件。";
    from_claude(list) "From the {list} list of .claude/settings.json." "来自 .claude/settings.json 的 {list} 列表。";
    from_tests(file) "The project's tests, by {file}. They run once you have trusted them." "项目的测试，来自 {file}。你信任之后才会运行。";
    no_generator(files) "Left out, since no command was found that generates them: {files}" "没有找到生成它们的命令，因此未写入规则：{files}";
    not_carried(permission) "Left out, since no hard rule can say it: {permission}" "硬性规则无法表达，因此未写入：{permission}";
    unreadable_settings(cause) "Left out, since it is not valid JSON: .claude/settings.json ({cause})" "不是有效的 JSON，因此未写入：.claude/settings.json（{cause}）";
    exists(file) "{file} exists, and was left as it is. To start afresh, move it away first." "{file} 已存在，未作改动。要重新开始，请先把它移走。";
    not_written(file, cause) "{file} could not be written: {cause}" "无法写入 {file}：{cause}";
    written(file, count) "Wrote {file}. Rules in it: {count}. They are in force now, so read them." "已写入 {file}，其中有 {count} 条规则。它们现已生效，请过目。";
    trust_next(command) "Its finish check, `{command}`, runs only after you have run `dsh-strict-guard trust`." "其中的结束检查 `{command}` 要在你运行 `dsh-strict-guard trust` 之后才会运行。";
    commit_next() "Commit the file to share it with your team." "提交该文件即可与团队共用。";
}
