//! `strict_check` and `strict_gate_status`, as far as they need neither Lean nor PowerShell.

use serde_json::json;

use super::{assert_matches, with_gate};
use crate::engine::tests::agent::{Agent, bash, write};

#[test]
fn checks_of_files_and_commands_give_their_verdicts_and_run_nothing() {
    let files = [("a.py", "a = 1"), ("b.py", "("), ("c.md", ""), ("script", "a = 1")];
    let mut agent = Agent::new(json!({}), &files);
    for (arguments, verdict) in [
        (json!({ "action": "batch", "path": "a.py" }), "accepted"),
        (json!({ "action": "batch", "path": "script", "language": "python" }), "accepted"),
        (json!({ "action": "batch", "path": "a.py, b.py" }), "rejected"),
        (json!({ "action": "batch", "path": "gone.py,lost.py" }), "rejected"),
        (json!({ "action": "batch", "path": "a.py,c.md" }), "partial"),
        (json!({ "action": "commands", "command": "touch ran" }), "clean"),
        (json!({ "action": "commands", "command": "if true; then" }), "rejected"),
        (json!({ "action": "commands", "command": "cd x && rm -fr y" }), "rejected"),
        (json!({ "action": "commands", "command": "rm -rf y", "relaxed": true }), "noted"),
    ] {
        let answer = agent.use_tool("strict_check", arguments.clone());
        assert_eq!(answer["verdict"], verdict, "{arguments}");
    }
    assert_eq!(agent.file("ran"), None);
}

#[test]
fn the_status_names_the_gates_the_globs_and_the_counters() {
    let mut agent = with_gate(json!({ "criticalPaths": [r".\src\core\"] }), &[("src/core/x", "")]);
    for call in [write("src/core/x", "text\n"), write("a.py", ""), bash("ls")] {
        agent.call(call);
    }
    let status = agent.use_tool("strict_gate_status", json!({ "action": "status" }));
    let keys: Vec<_> = status.as_object().unwrap().keys().collect();
    assert_eq!(keys, ["action", "summary", "gates", "counters", "notes"]);
    let gate = json!({ "gate": "critical paths", "active": true, "detail": "protects src/core" });
    assert_eq!(status["gates"][1], gate);
    assert_eq!(
        status["counters"].as_array().unwrap()[..6],
        [
            "failures observed: 1",
            "repeat notices sent: 0",
            "critical-path refusals: 1",
            "repair writes allowed through: 0",
            "spec checks run by the gate: 0",
            "post-write checks run: 1",
        ]
    );
    assert_eq!([agent.counter("reviews"), agent.counter("reviews skipped")], [1, 1]);
    let asked = json!({ "action": "targets", "path": "src/cor/x" });
    let targets = agent.use_tool("strict_gate_status", asked);
    assert_matches(targets["summary"].as_str().unwrap(), "not protected");
}
