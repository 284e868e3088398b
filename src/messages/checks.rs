//! What is said of the person's commands.

crate::messages::messages! {
    cannot_start(command, file, cause) "The check `{command}` cannot start, so it checks nothing: {cause}\nIt runs in the agent's sandbox, which may forbid writes outside the workspace. Install what it needs, or correct it in {file}. Then /guard trust tries it again."
        "检查 `{command}` 无法启动，因此没有检查任何内容：{cause}\n它在智能体的沙箱中运行，沙箱可能禁止写入工作区之外。请安装它所需的程序，或在 {file} 中更正它，然后用 /guard trust 再试一次。";
    finish_check(command, globs) "`{command}`, at the end of a turn that changed {globs}" "`{command}`，在修改了 {globs} 的一轮结束时运行";
    critical_check(command, globs) "`{command}`, after each write to {globs}" "`{command}`，在每次写入 {globs} 之后运行";
    failing(tests) "Failing: {tests}" "未通过：{tests}";
    not_run(command) "the check `{command}` has not run since its files changed" "相关文件修改之后，检查 `{command}` 还没有运行过";
    output(code, output) "Exit code {code}:\n{output}" "退出码 {code}：\n{output}";
    finish_failed(command) "Open problem: the check `{command}` fails after this turn's changes" "未解决的问题：本轮修改之后，检查 `{command}` 没有通过";
    new_among_old(tests, old) "To mend: {tests}. The other failures ({old}) were there in an earlier run."
        "需要修复：{tests}。其余 {old} 个失败在之前的运行中就已存在。";
    old_failure(command) "Open problem: the check `{command}` has an old failure. It failed before the agent's changes"
        "未解决的问题：检查 `{command}` 存在旧的失败。在智能体修改之前它就已失败";
    recurring_failure(command) "Open problem: the check `{command}` still fails as in an earlier run. It did not run before the agent's changes, so the failure's age is unknown"
        "未解决的问题：检查 `{command}` 仍像之前的运行那样失败。智能体修改之前它没有运行过，因此无法得知失败从何时开始";
    finish_skipped(check)
        "A check of this project was skipped, since you have not trusted it: {check}\nTo let it run, type /guard trust, or run dsh-strict-guard trust in the project."
        "本项目的一项检查被跳过，因为你尚未信任它：{check}\n输入 /guard trust，或在项目中运行 dsh-strict-guard trust，即可允许它运行。";
}
