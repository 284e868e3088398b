//! Repeat notices. The classes and their hints are in `failures.toml`.

crate::messages::messages! {
    notice(count, class, evidence, hint) "Repeated failure, {count} times with one cause ({class}): {evidence}\nHint: {hint}"
        "重复失败：同一原因已失败 {count} 次（{class}）：{evidence}\n提示：{hint}";
    change_something() "Trying again unchanged will fail again. Change something first." "原样重试还会失败。请先做出改变。";
    stop() "Stop retrying. Tell the user what fails, what you tried and what you need." "请停止重试，告诉用户哪里失败了、你试过什么、需要什么。";
}
