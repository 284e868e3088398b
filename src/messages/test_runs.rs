//! What the report says of a turn's runs of tests, linters and builds.

messages! {
    tests() "tests" "测试";
    one_test() "1 test" "1 个测试";
    test_count(count) "{count} tests" "{count} 个测试";
    passed(tests) "{tests} passed" "{tests}通过";
    failed(tests) "{tests} failed" "{tests}失败";
    and_passed(failed, count) "{failed}, {count} passed" "{failed}，{count} 个通过";
    all_old(failed) "{failed} (already failing before)" "{failed}（之前就已失败）";
    all_seen(failed) "{failed} (as in an earlier run)" "{failed}（与之前的运行相同）";
    fails_without_result() "the test command fails as before, and shows no test's result" "测试命令像之前一样失败，且没有给出任何测试的结果";
    some_old(failed, count) "{failed} ({count} already failing before)" "{failed}（其中 {count} 个之前就已失败）";
    partial(count) "only some tests ran: {count} passed" "只运行了部分测试：{count} 个通过";
    partial_uncounted() "only some tests ran, and they passed" "只运行了部分测试，均已通过";
    perhaps_partial(passed) "{passed}, but they may not be all" "{passed}，但可能不是全部测试";
    stale() "code changed after the last test run" "上次测试之后代码又有改动";
    unknown() "test result not seen" "未看到测试结果";
    no_tests() "no test ran" "没有测试被执行";
    not_run() "tests not run" "未运行测试";
    lint_failing() "lint failing" "代码检查未通过";
    build_failing() "build failing" "构建失败";
    left_failing(command, age) "Left failing: `{command}` ({age})" "仍未通过：`{command}`（{age}）";
    failing_tests() "Failing tests" "失败的测试";
    failing_test(name, age) "{name} ({age})" "{name}（{age}）";
    failing_test_in(name, file, age) "{name} in {file} ({age})" "{file} 中的 {name}（{age}）";
    unnamed_failure(age) "A failure that the output does not name ({age})" "输出中没有给出名称的失败（{age}）";
    old() "an old failure" "旧的失败";
    new() "a new failure" "新的失败";
    recurring() "age unknown, and it failed in an earlier run too" "不知从何时开始，之前的运行中也失败过";
    unknown_age() "age unknown: it did not run before the agent's changes" "不知从何时开始：智能体修改之前没有运行过";
    run(command, result) "Ran `{command}`: {result}" "运行了 `{command}`：{result}";
    finish_check(command, result) "Finish check `{command}`: {result}" "结束检查 `{command}`：{result}";
    printed(command) "`{command}` printed" "`{command}` 的输出";
    before_changes(result) "{result}, before later changes" "{result}，此后又有修改";
    on_other_files(result) "{result}, on another version of the files, so it does not count" "{result}，但运行时的文件与现在不同，因此不计入";
}
