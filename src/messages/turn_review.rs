//! What the report says of the review of a whole turn.

messages! {
    not_reviewed() "not reviewed" "未经审查";
    answer_contradicted() "the answer does not match what happened" "回答与实际情况不符";
    answer_corrected() "a claim was corrected" "有说法已更正";
    one_undone() "1 request not done" "1 项要求未完成";
    undone_count(count) "{count} requests not done" "{count} 项要求未完成";
    claim() "The record contradicts the agent's answer" "记录与智能体的回答不符";
    corrected_claim() "The record contradicted an earlier answer, which the agent has since put right" "记录与先前的回答不符，智能体随后已更正";
    undone(text) "Asked for and not done, by the reviewer: {text}" "审查者认为尚未完成：{text}";
    why_not_reviewed(cause) "The turn as a whole was not reviewed: {cause}" "本轮未经整体审查：{cause}";
    changed_since() "files changed after its last review" "最近一次审查之后文件又有改动";
}
