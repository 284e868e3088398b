//! What the report says of the review of a whole turn.

messages! {
    not_reviewed() "not reviewed" "未经审查";
    answer_contradicted() "the answer does not match what happened" "回答与实际情况不符";
    answer_corrected() "a claim was corrected" "有说法已更正";
    one_undone() "1 request not done" "1 项要求未完成";
    undone_count(count) "{count} requests not done" "{count} 项要求未完成";
    claim(quote, fact) "The agent said \"{quote}\". The record shows: {fact}" "智能体称“{quote}”。记录显示：{fact}";
    corrected_claim(quote, fact) "The agent first said \"{quote}\", and has put that right. The record then showed: {fact}"
        "智能体起初称“{quote}”，现已更正。当时的记录显示：{fact}";
    undone(text) "Asked for and not done, by the reviewer: {text}" "审查者认为尚未完成：{text}";
    why_not_reviewed(cause) "The turn as a whole was not reviewed: {cause}" "本轮未经整体审查：{cause}";
    changed_since() "files changed after its last review" "最近一次审查之后文件又有改动";
}
