//! The report of a turn, for the person.

messages! {
    heading(turn, line) "Turn {turn}: {line}" "第 {turn} 轮：{line}";
    one_file() "1 file changed" "修改了 1 个文件";
    files(count) "{count} files changed" "修改了 {count} 个文件";
    no_files() "no file changed" "没有修改文件";
    lost(files) "deleted with no copy: {files}" "已删除且没有副本：{files}";
    passed() "tests passed" "测试通过";
    failed() "tests failed" "测试失败";
    stale() "code changed after the last test run" "上次测试之后代码又有改动";
    not_run() "tests not run" "未运行测试";
    one_removed() "1 test removed" "删除了 1 个测试";
    one_skipped() "1 test skipped" "跳过了 1 个测试";
    one_with_fewer_assertions() "1 test lost assertions" "1 个测试的断言变少";
    one_snapshot() "1 snapshot rewritten" "改写了 1 个快照";
    one_silenced() "1 checker silenced" "关闭了 1 处检查";
    one_redefined() "1 failing check changed" "改动了 1 项失败的检查";
    weakened_count(count) "{count} tests or checks weakened" "{count} 处测试或检查被削弱";
    refused_count(count) "{count} refused" "{count} 次被拒绝";
    todo_count(count) "{count} still to do" "{count} 项待办";
    one_problem() "1 open problem" "1 个问题未解决";
    problem_count(count) "{count} open problems" "{count} 个问题未解决";
    not_reviewed() "not reviewed" "未经审查";
    test_run(state, command) "Last run: `{command}` ({state})" "最近一次运行：`{command}`（{state}）";
    removed(name, file) "Test removed: {name} ({file})" "测试被删除：{name}（{file}）";
    replaced(name, file) "Test removed, or rewritten under another name: {name} ({file})" "测试被删除，或改名重写：{name}（{file}）";
    skipped(name, file) "Test skipped: {name} ({file})" "测试被跳过：{name}（{file}）";
    fewer_assertions(name, file) "Test left with fewer assertions: {name} ({file})" "测试的断言变少了：{name}（{file}）";
    snapshot(file) "Snapshot rewritten: {file}" "快照被改写：{file}";
    silenced(marker, file) "Checker silenced with `{marker}`: {file}" "用 `{marker}` 关闭了检查：{file}";
    redefined(name, file) "Check changed after it failed: `{name}` ({file})" "检查在失败之后被改动：`{name}`（{file}）";
    todo(text) "Todo still open: {text}" "待办未完成：{text}";
    undone(text) "Asked for and not done, by the reviewer: {text}" "审查者认为尚未完成：{text}";
    refusal(call, reason) "Not run: `{call}`. {reason}" "未执行：`{call}`。{reason}";
    why_not_reviewed(cause) "The turn as a whole was not reviewed: {cause}" "本轮未经整体审查：{cause}";
    more(count) "…and {count} more." "……另有 {count} 项。";
}
