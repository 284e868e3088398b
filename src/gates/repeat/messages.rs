//! Repeat notices. The classes and their hints are in `failures.toml`.

crate::messages::messages! {
    notice(count, class, evidence, hint) "Repeated failure, {count} times with one cause ({class}): {evidence}\nHint: {hint}"
        "重复失败：同一原因已失败 {count} 次（{class}）：{evidence}\n提示：{hint}";
    change_something() "Trying again unchanged will fail again. Change something first." "原样重试还会失败。请先做出改变。";
    test_keeps_failing(test, runs) "Repeated failure: the test `{test}` has failed in {runs} runs, while others came and went. Run it alone, and find its cause before you change more."
        "重复失败：测试 `{test}` 已连续 {runs} 次运行失败，其间其他测试时好时坏。请单独运行它，找到原因后再做其他修改。";
    file_returns(file, times) "Going in circles: you have put the same content in {file} {times} times, with other edits in between. Neither version is the fix. Find the cause, or tell the user what you need."
        "原地打转：你已 {times} 次把 {file} 改成同样的内容，其间又改成过别的。这几个版本都不是解决办法。请查找原因，或告诉用户你需要什么。";
    tried_again() "This call has failed again and again, the agent was told to stop, and nothing has changed since." "这个调用已反复失败，智能体已被要求停止，而且此后没有任何变化。";
    stop() "Stop retrying. Tell the user what fails, what you tried and what you need." "请停止重试，告诉用户哪里失败了、你试过什么、需要什么。";
}
