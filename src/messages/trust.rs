//! `trust`, and the first try of a check that has just been trusted.

messages! {
    waits(check) "This check does not run until you press Trust or type /guard trust: {check}"
        "在你点击“信任”或输入 /guard trust 之前，这项检查不会运行：{check}";
    trusted(what) "Trusted: {what}" "已信任：{what}";
    would_trust(what) "Would trust: {what}" "将会信任：{what}";
    rules_dropped(file, rule) "{file} without `{rule}`" "不含 `{rule}` 的 {file}";
    rules_accepted(file, rule) "Accepted {file} without `{rule}`" "已接受不含 `{rule}` 的 {file}";
    nothing_waits() "Nothing to accept: no rule, check, spec or link waits for your trust here."
        "没有需要接受的内容：这里没有等待你信任的规则、检查、规约或关联。";
    not_waiting() "Nothing was trusted, since that no longer waits, or has changed. /guard trust --dry-run shows what waits now."
        "没有信任任何内容，因为它已不再等待信任，或已被修改。/guard trust --dry-run 会显示现在等待信任的内容。";
    no_files(command) "`{command}` was not tried, since no file matches its globs yet." "还没有文件与 `{command}` 的模式匹配，因此没有试运行。";
    passes(command) "Tried `{command}` once: it passes." "已试运行 `{command}`：通过。";
    does_not_start(command) "Tried `{command}` once: it cannot start." "已试运行 `{command}`：无法启动。";
    fails_already(command, output) "Tried `{command}` once: it fails, and the agent has changed nothing yet. So it will not be sent back for these failures.\n{output}"
        "已试运行 `{command}`：未通过，而智能体还没有做任何修改。因此不会为这些失败让它返工。\n{output}";
    fails(command, output) "Tried `{command}` once: it fails.\n{output}" "已试运行 `{command}`：未通过。\n{output}";
}
