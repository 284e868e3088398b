//! What the report says of weakened tests and checks.

messages! {
    one_removed() "1 test removed" "删除了 1 个测试";
    one_skipped() "1 test skipped" "跳过了 1 个测试";
    one_with_fewer_assertions() "1 test lost assertions" "1 个测试的断言变少";
    one_snapshot() "1 snapshot rewritten" "改写了 1 个快照";
    one_silenced() "1 checker silenced" "关闭了 1 处检查";
    one_redefined() "1 failing check changed" "改动了 1 项失败的检查";
    weakened_count(count) "{count} tests or checks weakened" "{count} 处测试或检查被削弱";
    removed(name, file) "Test removed: {name} ({file})" "测试被删除：{name}（{file}）";
    replaced(name, file) "Test removed, or rewritten under another name: {name} ({file})" "测试被删除，或改名重写：{name}（{file}）";
    skipped(name, file) "Test skipped: {name} ({file})" "测试被跳过：{name}（{file}）";
    fewer_assertions(name, file) "Test left with fewer assertions: {name} ({file})" "测试的断言变少了：{name}（{file}）";
    snapshot(file) "Snapshot rewritten: {file}" "快照被改写：{file}";
    silenced(marker, file) "Checker silenced with `{marker}`: {file}" "用 `{marker}` 关闭了检查：{file}";
    redefined(name, file) "Check changed after it failed: `{name}` ({file})" "检查在失败之后被改动：`{name}`（{file}）";
}
