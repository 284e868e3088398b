//! What the report says of the review of a whole turn.

messages! {
    not_reviewed() "not reviewed" "未经审查";
    undone(text) "Asked for and not done, by the reviewer: {text}" "审查者认为尚未完成：{text}";
    why_not_reviewed(cause) "The turn as a whole was not reviewed: {cause}" "本轮未经整体审查：{cause}";
}
