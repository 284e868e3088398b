//! The report of a turn, for the person.

messages! {
    heading(turn, line) "Turn {turn}: {line}" "第 {turn} 轮：{line}";
    one_file() "1 file changed" "修改了 1 个文件";
    files(count) "{count} files changed" "修改了 {count} 个文件";
    no_files() "no file changed" "没有修改文件";
    lost(files) "deleted with no copy: {files}" "已删除且没有副本：{files}";
    refused_count(count) "{count} refused" "{count} 次被拒绝";
    todo_count(count) "{count} still to do" "{count} 项待办";
    one_problem() "1 open problem" "1 个问题未解决";
    problem_count(count) "{count} open problems" "{count} 个问题未解决";
    todo(text) "Todo still open: {text}" "待办未完成：{text}";
    refusal(call, reason) "Not run: `{call}`. {reason}" "未执行：`{call}`。{reason}";
    claimed(quote) "The agent said: “{quote}”" "智能体说：“{quote}”";
    fact(fact) "The record shows: {fact}" "记录显示：{fact}";
    no_time_to_compare() "there was no time left to compare it" "没有时间比较它";
    more(count) "…and {count} more." "……另有 {count} 项。";
}
