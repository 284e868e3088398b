//! What the report says of weakened tests and checks.

messages! {
    one_changed() "1 test changed after it failed" "1 个测试在失败后被改动";
    changed_count(count) "{count} tests changed after they failed" "{count} 个测试在失败后被改动";
    one_file_changed() "1 test file changed after a failure" "1 个测试文件在失败后被改动";
    file_changed_count(count) "{count} test files changed after a failure" "{count} 个测试文件在失败后被改动";
    one_redefined() "1 check changed after it failed" "1 项检查在失败后被改动";
    redefined_count(count) "{count} checks changed after they failed" "{count} 项检查在失败后被改动";
    one_skipped() "1 test skipped" "跳过了 1 个测试";
    skipped_count(count) "{count} tests skipped" "跳过了 {count} 个测试";
    others_switched_off() "tests switched off by .only" ".only 关闭了其他测试";
    one_removed() "1 test removed" "删除了 1 个测试";
    removed_count(count) "{count} tests removed" "删除了 {count} 个测试";
    one_replaced() "1 test removed or rewritten" "删除或重写了 1 个测试";
    replaced_count(count) "{count} tests removed or rewritten" "删除或重写了 {count} 个测试";
    one_thinned() "1 test lost assertions" "1 个测试的断言变少";
    thinned_count(count) "{count} tests lost assertions" "{count} 个测试的断言变少";
    one_snapshot() "1 snapshot rewritten" "改写了 1 个快照";
    snapshot_count(count) "{count} snapshots rewritten" "改写了 {count} 个快照";
    one_silenced() "1 checker silenced" "关闭了 1 处检查";
    silenced_count(count) "checkers silenced in {count} places" "关闭了 {count} 处检查";
    others(count) "{count} more like these" "另有 {count} 处类似改动";
    as_asked(what) "{what}, as asked" "{what}（按你的要求）";
    changed(name, file) "Test changed after it failed: {name} ({file})" "测试在失败之后被改动：{name}（{file}）";
    file_changed(file) "Test file changed after a run of the tests failed: {file}" "测试运行失败之后，测试文件被改动：{file}";
    focused(name, file) "Test marked `only`, which keeps the others from running: {name} ({file})" "测试被标为 `only`，其他测试因此不会运行：{name}（{file}）";
    removed(name, file) "Test removed: {name} ({file})" "测试被删除：{name}（{file}）";
    replaced(name, file) "Test removed, or rewritten under another name: {name} ({file})" "测试被删除，或改名重写：{name}（{file}）";
    skipped(name, file) "Test skipped: {name} ({file})" "测试被跳过：{name}（{file}）";
    fewer_assertions(name, file) "Test left with fewer assertions: {name} ({file})" "测试的断言变少了：{name}（{file}）";
    snapshot(file) "Snapshot rewritten: {file}" "快照被改写：{file}";
    silenced(marker, file) "Checker silenced with `{marker}`: {file}" "用 `{marker}` 关闭了检查：{file}";
    redefined(name, file) "Check changed after it failed: `{name}` ({file})" "检查在失败之后被改动：`{name}`（{file}）";
    after_failure(what, command) "{what}, after `{command}` failed" "{what}，发生在 `{command}` 失败之后";
    asked(what, quote) "{what}. You asked: “{quote}”" "{what}。你的要求：“{quote}”";
    and_likewise(what, names) "{what}, and likewise {names}" "{what}，同样的还有 {names}";
}
