//! Secrets stay put. Each value here is made up when the test runs.

mod copies;
mod masks;
mod oracle;

use serde_json::json;

use super::agent::{Agent, Reply, ToolCall, from_json};
use crate::engine::masking::ResultTexts;
use crate::secrets::samples::made_up;

const MASK: &str = "[masked secret: API_KEY]";

fn key() -> String {
    made_up("live-{a26}")
}

/// A repository with one commit, and an ignored `.env` as Notepad saves it.
fn with_a_key() -> Agent {
    let env = format!("\u{feff}PORT=3000\r\nAPI_KEY={}\r\n", key());
    let files = [(".gitignore", ".env\n"), (".env", &env), ("README.md", "Hello\n")];
    let agent = Agent::new(json!({}), &files);
    agent.sh("git init -q && git add -A && git commit -qm first");
    agent
}

/// Makes a call whose output is `printed`, or else its own. Gives that as the model gets it.
fn masked_call(agent: &mut Agent, call: ToolCall, printed: Option<&str>) -> (String, Reply) {
    let (mut shown, is_stream) = (String::new(), call.tool == "job_output");
    let announced = agent.next_call(&call);
    let reply = agent.call_with(call, |agent, call| {
        let outcome = printed.map_or_else(|| agent.execute(call), |text| json!({ "output": text }));
        let output = vec![outcome["output"].as_str().unwrap_or_default().to_owned()];
        let mut texts = ResultTexts::default();
        *(if is_stream { &mut texts.streamed } else { &mut texts.shown }) = output.clone();
        let mut masked = agent.engine.mask(from_json(announced), &texts);
        shown = masked.pop().map_or_else(|| output.concat(), |(_, text)| text);
        outcome
    });
    (shown, reply)
}

fn shown(agent: &mut Agent, call: ToolCall) -> String {
    let (shown, reply) = masked_call(agent, call, None);
    assert_eq!(reply.kind, "allow", "{}", reply.reason);
    shown
}
