//! What the engine makes of stored files that it cannot read whole, and of SHA-256 repositories.

use serde_json::json;

use crate::engine::tests::agent::{Agent, bash, script, write};
use crate::sys::runtime::lock;
use crate::workspace::{disk, path};

const RULES: &str = "rules:\n  - deny: write\n    match: a\n";

/// A closed conversation in which the check of `core` fails.
fn with_open_problem() -> Agent {
    let checks = json!({ "core": ["sh", "-c", "! grep bad core/*"] });
    let rows = json!({ "policy-strict-gate": { "criticalChecks": checks } });
    let mut agent = Agent::new(rows, &[("core/a", "good"), ("core/b", "good")]);
    agent.call(write("core/a", "bad"));
    agent.call(write("core/b", "new"));
    agent.close();
    agent
}

fn edit_stored(agent: &Agent, files: &str, from: &str, to: &str) {
    let files = format!("../home/rule-guard/{files}");
    agent.sh(&format!("grep -q '{from}' {files} && sed -i.old 's/{from}/{to}/' {files}"));
}

#[test]
fn a_session_with_an_unknown_event_and_kind_of_problem_keeps_all_else() {
    let agent = with_open_problem();
    edit_stored(&agent, "sessions/*.json", r#""event":"deny""#, r#""event":"new""#);
    edit_stored(&agent, "sessions/*.json", r#""open":{"#, r#""open":{"new":{},"#);
    let mut next = agent.another_dsh();
    assert_eq!(next.counter("critical-path refusals"), 1);
    assert_eq!(next.call(write("core/b", "new")).kind, "deny");
    assert!(!next.guard("").contains("set aside"));
}

#[test]
fn a_session_of_a_later_release_is_left_alone() {
    let agent = with_open_problem();
    edit_stored(&agent, "sessions/*.json", r#""format":1"#, r#""format":2"#);
    let stored = || agent.sh("cat ../home/rule-guard/sessions/*.json*");
    let (before, mut next) = (stored(), agent.another_dsh());
    next.call(write("notes", "a"));
    next.call(write("notes", "b"));
    assert_eq!(next.guard("").matches("it has format 2").count(), 1);
    next.close();
    assert_eq!(stored(), before);
}

#[test]
fn damage_does_not_release_the_rules_that_a_program_removed() {
    let mut agent = Agent::new(json!({}), &[(".dsh/guard.yml", RULES)]);
    agent.call(script("echo > .dsh/guard.yml"));
    edit_stored(&agent, "trust/*.json", r#""texts":\["#, r#""texts":[7,"#);
    assert_eq!(agent.call(write("a", "new")).kind, "deny");
    assert!(agent.guard("").contains("was set aside"));
    assert_eq!(agent.another_dsh().call(write("a", "new")).kind, "deny");
}

fn sha256(rows: serde_json::Value, files: &[(&str, &str)]) -> Agent {
    let agent = Agent::new(rows, files);
    agent.sh("git init -q --object-format=sha256 && git add . && git commit -qm first");
    agent
}

#[test]
fn what_git_would_change_in_a_sha256_repository_is_known() {
    let mut agent = sha256(json!({}), &[(".dsh/guard.yml", RULES), ("a", "a"), ("b", "b")]);
    agent.sh("touch a && echo edited > b");
    assert_eq!(agent.call(bash("git reset --hard")).kind, "allow");
    agent.save("a", "edited");
    let refused = agent.call(bash("git reset --hard"));
    assert!(refused.kind == "deny" && !refused.reason.contains("cannot tell"), "{refused:?}");
}

#[test]
fn a_committed_file_of_a_sha256_repository_comes_back_from_a_copy() {
    let mut agent = sha256(json!({}), &[("a", "committed\n")]);
    agent.call(script("rm a"));
    let record = agent.sh("cat ../home/rule-guard/ledger/1/workspaces/*/*.json");
    assert!(record.contains(r#""owner":"committed""#), "{record}");
    agent.sh("rm -rf .git");
    agent.guard("undo");
    assert_eq!(agent.file("a").as_deref(), Some("committed\n"));
}

#[test]
fn without_copies_a_sha256_repository_is_not_relied_on_for_an_undo() {
    let rows = json!({ "policy-strict-gate": { "ledgerCopies": false } });
    let mut agent = sha256(rows, &[("a", "committed\n")]);
    agent.call(bash("rm a"));
    let prompt = lock(&agent.host.reviews).first().unwrap().clone();
    let facts = prompt.rsplit_once("</guard-person>").unwrap().1;
    assert!(facts.contains("committed") && facts.contains("cannot be undone"), "{facts}");
}

#[test]
fn conversations_are_listed_from_links_and_from_records_that_have_none() {
    let mut agent = Agent::new(json!({}), &[]);
    for session in ["old", "first", "second"] {
        (agent.root_session, agent.session) = (session, session);
        agent.say("Write a note.");
        agent.call(write(session, "text"));
        if session == "old" {
            agent.sh("rm -r ../home/rule-guard/ledger/1/workspaces/*/links");
        }
        agent.sh("sleep 0.05");
    }
    let root = disk::resolve(&path::from_native(&agent.root()));
    let listed = agent.engine.builder.services.ledger.conversations(&root);
    assert_eq!(listed, ["second", "first", "old"]);
}
