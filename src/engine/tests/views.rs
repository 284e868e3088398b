//! What the person is shown: the GUI's data, and the answers of `/guard`.

use serde_json::{Value, json};

use super::agent::{Agent, bash, from_json};
use crate::app::{command, panel};
use crate::sys::runtime::block_on;

pub(super) fn ask(agent: &Agent, mut query: Value) -> Value {
    query["place"] = agent.place();
    block_on(panel::data(&agent.engine, from_json(query)))
}

/// One field of each turn, newest first.
pub(super) fn column(agent: &Agent, field: &str) -> Value {
    let data = ask(agent, json!({ "view": "chat" }));
    let turns = data["turns"].as_array().unwrap().iter().filter(|turn| !turn["turn"].is_null());
    turns.map(|turn| turn[field].clone()).collect()
}

pub(super) fn turn(agent: &mut Agent, number: u64, command: &str) {
    agent.say(&format!("Message {number}."));
    agent.hear(json!({ "type": "turnStart", "turn": number }));
    agent.call(bash(command));
    agent.end_turn();
    agent.hear(json!({ "type": "turnEnd" }));
}

/// Whether `/guard` and `input` failed, and what it said.
pub(super) fn typed(agent: &Agent, input: &str) -> (bool, String) {
    let typed = from_json(json!({ "place": agent.place(), "input": input }));
    let reply = json!(block_on(command::run(&agent.engine, typed)));
    (reply["failed"] == true, reply["text"].as_str().unwrap().to_owned())
}
