//! What the report says of a turn's test runs.

messages! {
    passed() "tests passed" "测试通过";
    failed() "tests failed" "测试失败";
    stale() "code changed after the last test run" "上次测试之后代码又有改动";
    not_run() "tests not run" "未运行测试";
    test_run(state, command) "Last run: `{command}` ({state})" "最近一次运行：`{command}`（{state}）";
}
