//! The report of a turn, for the person.

messages! {
    heading(turn, line) "Turn {turn}: {line}" "第 {turn} 轮：{line}";
    one_file() "1 file changed" "修改了 1 个文件";
    files(count) "{count} files changed" "修改了 {count} 个文件";
    no_files() "no file changed" "没有修改文件";
    lost(files) "deleted with no copy: {files}" "已删除且没有副本：{files}";
    one_moved() "1 file moved" "移动了 1 个文件";
    moved(count) "{count} files moved" "移动了 {count} 个文件";
    one_commit() "1 commit" "1 次提交";
    commits(count) "{count} commits" "{count} 次提交";
    commit(id, subject) "Commit `{id}`: {subject}" "提交 `{id}`：{subject}";
    one_unexamined() "1 file not examined" "1 个文件未经检查";
    unexamined(count) "{count} files not examined" "{count} 个文件未经检查";
    not_examined(files, why) "Not examined: {files} ({why})" "未经检查：{files}（{why}）";

    secret_in(files) "Secret in {files}" "{files} 中有机密";
    unproved(files) "Unchecked change to protected {files}" "受保护的 {files} 被修改且未通过检查";
    spec_problem(files) "Spec problem in {files}" "{files} 的规约有问题";
    critical_check_fails(files) "Check fails for {files}" "{files} 的检查未通过";
    finish_check_fails() "Finish check fails" "结束检查未通过";
    merge_marker_in(files) "Merge conflict left in {files}" "{files} 中留有合并冲突";
    syntax_error_in(files) "Syntax error in {files}" "{files} 有语法错误";
    off_goal(files) "Change not asked for in {files}" "{files} 中有你没有要求的修改";
    rule_broken(files) "Change against a rule in {files}" "{files} 的修改违反了规则";
    unknown(files) "Could not check {files}" "未能检查 {files}";
    too_many() "Too many changes to check" "修改太多，未能全部检查";

    one_call() "1 call" "1 次调用";
    calls(count) "{count} calls" "{count} 次调用";
    you_rejected(calls) "you rejected {calls}" "你拒绝了 {calls}";
    got_no_answer(calls) "{calls} got no approval" "{calls}没有得到审批";
    rule_stopped(calls) "a rule stopped {calls}" "规则拦下了 {calls}";
    reviewer_stopped(calls) "the reviewer stopped {calls}" "审查者拦下了 {calls}";
    outage_stopped(calls) "{calls} stopped with no reviewer available" "审查不可用，{calls}未执行";
    did_not_run(calls) "{calls} did not run" "{calls}未执行";
    you_rejected_it(call) "You rejected {call}" "你拒绝了 {call}";
    it_got_no_answer(call) "Nobody answered the prompt for {call}" "没有人回应 {call} 的审批提示";
    rule_stopped_it(call) "A rule stopped {call}" "规则拦下了 {call}";
    reviewer_stopped_it(call) "The reviewer stopped {call}" "审查者拦下了 {call}";
    outage_stopped_it(call) "No reviewer was available for {call}" "审查不可用，未执行 {call}";
    because(what, reason) "{what}. {reason}" "{what}。{reason}";

    todo_count(count) "{count} still to do" "{count} 项待办";
    todo(text) "Todo still open: {text}" "待办未完成：{text}";
    claimed(quote) "The agent said: “{quote}”" "智能体说：“{quote}”";
    fact(fact) "The record shows: {fact}" "记录显示：{fact}";
    no_time_to_compare() "there was no time left to compare it" "没有时间比较它";
    more(count) "…and {count} more." "……另有 {count} 项。";
}
