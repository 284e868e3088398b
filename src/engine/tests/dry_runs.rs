//! Ways to see what the guard makes of a call, without running it.

use serde_json::json;

use super::agent::{Agent, ToolCall};
use crate::sys::runtime::lock;

/// `allow`, `ask` or `deny`.
pub(super) fn decision(agent: &mut Agent, call: &ToolCall) -> String {
    let (announced, kind) = agent.begin(call);
    agent.end(announced, json!({ "isError": true, "code": "ABORTED" }));
    kind
}

/// `free`, `review`, `ask` or `deny`.
pub(super) fn route(agent: &mut Agent, call: &ToolCall) -> String {
    lock(&agent.host.reviews).clear();
    let (announced, kind) = agent.begin(call);
    agent.end(announced, json!({}));
    match kind.as_str() {
        "allow" if agent.reviews().is_empty() => "free".to_owned(),
        "allow" => "review".to_owned(),
        _ => kind,
    }
}

/// What the reviewer is shown.
pub(super) fn prompt(agent: &mut Agent, call: &ToolCall) -> String {
    let (announced, _) = agent.begin(call);
    agent.end(announced, json!({}));
    agent.reviews().pop().unwrap()
}
