//! The language of what the model is told.

use serde_json::json;

use super::assert_matches;
use crate::engine::tests::agent::{Agent, write};
use crate::engine::tests::fake_host::{DENY, Reviewer};

#[test]
fn notices_and_refusals_follow_the_persons_language() {
    let mut agent = Agent::told("请整理项目文件", json!({}), &[]);
    assert_matches(&agent.call(write("a.py", "(")).notices, "语法错误");
    agent.set_reviewer(Reviewer::Says(DENY));
    assert_matches(&agent.call(write("b.txt", "")).reason, r"\[strict-guard\] 已拒绝");
}
