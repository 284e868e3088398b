//! Repositories whose objects are named by SHA-256.

use serde_json::json;

use super::agent::{Agent, bash, script};
use crate::sys::runtime::lock;

const RULES: &str = "rules:\n  - deny: write\n    match: a\n";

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
