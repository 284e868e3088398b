//! What `init` says, and the comments that it writes.

crate::messages::messages! {
    heading() "Hard rules for dsh-strict-guard. They take effect on save.\nIn a terminal, try one with: dsh-strict-guard explain 'COMMAND'"
        "dsh-strict-guard 的硬性规则，保存后立即生效。\n可在终端中这样试验：dsh-strict-guard explain '命令'";
    written(file) "Wrote {file}. Commit it to share it with your team." "已写入 {file}。提交该文件即可与团队共用。";
    rules() "Rules, in force now:" "规则（现已生效）：";
    checks() "Checks, which run at the end of a turn once you trust them:" "检查（你信任之后，在每轮结束时运行）：";
    notes() "Notes:" "说明：";
    item(text) "- {text}" "- {text}";
    trust_in_chat() "To switch the checks on, press Trust or type `/guard trust`." "要启用这些检查，请点击“信任”或输入 `/guard trust`。";
    trust_in_terminal() "To switch the checks on, run `dsh-strict-guard trust`." "要启用这些检查，请运行 `dsh-strict-guard trust`。";
    nothing_found(file) "Wrote nothing, since no tests that it can run, lock files, generated files or Claude Code rules were found here. The guard works without {file}; rules in words go in AGENTS.md."
        "没有写入任何内容，因为这里没有找到可运行的测试、锁文件、生成的文件或 Claude Code 规则。没有 {file} 守卫也能工作；用文字描述的规则请写在 AGENTS.md 中。";
    exists(file) "{file} exists, and was left as it is. To start afresh, move it away first." "{file} 已存在，未作改动。要重新开始，请先把它移走。";
    not_written(file, cause) "{file} could not be written: {cause}" "无法写入 {file}：{cause}";

    lock_file(files, program) "The agent may not hand-edit {files}, which {program} keeps." "智能体不得手动修改 {files}，它由 {program} 维护。";
    output(folders, command) "The agent may not hand-edit {folders}, which {command} builds." "智能体不得手动修改 {folders}，它由 {command} 构建。";
    generated(files, command) "The agent may not hand-edit generated files, which commands such as {command} write: {files}"
        "智能体不得手动修改生成的文件，它们由 {command} 等命令写入：{files}";
    denied(verb, what) "As in .claude/settings.json, the agent may not {verb} {what}." "按照 .claude/settings.json，智能体不得{verb} {what}。";
    asked(verb, what) "As in .claude/settings.json, you are asked before the agent may {verb} {what}." "按照 .claude/settings.json，智能体{verb} {what} 之前要先问你。";
    except(what, others) "{what}, except {others}" "{what}（{others} 除外）";
    read() "read" "读取";
    change() "change" "修改";
    delete() "delete" "删除";
    run() "run" "运行";

    check(command, ecosystem) "`{command}`, if {ecosystem} code has changed." "`{command}`：{ecosystem} 代码有改动时运行。";
    check_in(command, ecosystem, folder) "`{command}`, if {ecosystem} code in {folder}/ has changed." "`{command}`：{folder}/ 中的 {ecosystem} 代码有改动时运行。";
    missing(program) "`{program}` is not installed yet, so install it first." "`{program}` 尚未安装，请先安装。";
    cannot_run(program) "`{program}` is not executable, so make it so first." "`{program}` 不可执行，请先为它加上执行权限。";
    no_packages() "Its packages are not installed yet, so install them first." "它的依赖包尚未安装，请先安装。";

    no_tests() "There is no check, since no tests were found that can run." "没有找到可运行的测试，因此没有写入检查。";
    no_runner(ecosystem, file) "There is no check for {ecosystem} tests such as {file}, since no command was found that runs them to their end without a server."
        "没有为 {file} 等 {ecosystem} 测试写入检查，因为没有找到无需服务器就能把它们运行完的命令。";
    too_many_parts(count, folders) "Only {count} parts got a check. These have tests too: {folders}" "只为 {count} 个部分写入了检查。以下目录也有测试：{folders}";
    unreadable(file, cause) "{file} could not be read ({cause}), so nothing was taken from it. Mend it, delete any .dsh/guard.yml that this wrote, and run init again."
        "无法读取 {file}（{cause}），因此没有采用其中的内容。请修复它，删除本次写入的 .dsh/guard.yml（如有），再重新运行 init。";
    no_generator(files) "There is no rule for these generated files, since no command was found that writes them: {files}" "没有找到写入这些生成文件的命令，因此没有为它们写入规则：{files}";
    too_many_generated(files) "There is no rule for the generated files, since they are too many to list. Give them a glob of your own: {files}"
        "生成的文件太多，无法逐一列出，因此没有写入规则。请自行为它们写一个模式：{files}";
    not_carried(permission) "Left out, since no hard rule can say it: {permission}" "硬性规则无法表达，因此未写入：{permission}";
    narrows_nothing(permission) "Left out, since it narrows no rule in Claude Code either: {permission}" "它在 Claude Code 中也不会缩小任何规则，因此未写入：{permission}";
    bulky(permissions) "Left out, since they only save tokens, and as hard rules would refuse the project's own commands: {permissions}"
        "它们只是为了节省 token，作为硬性规则却会拒绝项目自己的命令，因此未写入：{permissions}";
    env_rule(permission) "{permission} also refuses commands such as `node --env-file=.env`. Secrets are masked with no rule, so delete it if it gets in the way."
        "{permission} 也会拒绝 `node --env-file=.env` 之类的命令。没有规则时机密同样会被遮盖，如有妨碍可以删掉它。";
}
