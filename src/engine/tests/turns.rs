//! The report of a turn, its review as a whole, and old failures.

use serde_json::{Value, json};

use super::agent::{Agent, bash, tool, write};
use super::fake_host::{ALLOW, DENY, Reviewer};
use crate::sys::runtime::lock;

/// It fails once for each line of `red`.
const RUNNER: &str = "[ -s red ] || { echo '2 passed in 0.1s'; exit; }
    sed 's/.*/FAILED t.py::& - assert 1 == 2/' red; exit 1";

fn project(rows: Value, files: &[(&str, &str)]) -> Agent {
    let agent = Agent::new(rows, &[&[("test.sh", RUNNER), ("lib.py", "a = 1\n")], files].concat());
    agent.hear(json!({ "type": "turnStart", "turn": 1 }));
    agent
}

#[test]
fn the_report_has_the_net_change_and_what_is_left() {
    let files =
        [(".dsh/guard.yml", "rules: [{deny: write, match: locked}]"), ("long", "1\n2\n3\n4\n5\n")];
    let mut agent = project(json!({}), &files);
    agent.call(write("long", "one\n2\n3\n4\n5\n"));
    agent.save("long", "one\n2\n3\n4\n5\nthe person's\n");
    agent.call(bash("sed -i s/one/uno/ long; touch scratch; rm lib.py"));
    agent.call(bash("rm scratch"));
    agent.call(write("locked", ""));
    let todos = json!([
        { "content": "Docs", "status": "pending" },
        { "content": "Code", "status": "completed" },
    ]);
    agent.call(tool("todo_write", json!({ "todos": todos })));
    assert_eq!(agent.end_turn(), None);
    let report = agent.report().as_json();
    let files = json!([
        { "path": "lib.py", "change": "deleted", "added": 0, "removed": 1 },
        { "path": "long", "change": "modified", "added": 1, "removed": 1 },
    ]);
    assert_eq!([&report["files"], &report["todos"]], [&files, &json!(["Docs"])]);
    assert_eq!(report["refused"][0]["call"], "write locked");
    assert!(agent.guard("").contains("Turn 1: 2 files changed · tests not run · a rule stopped 1"));
}

#[test]
fn a_check_that_is_changed_after_it_failed_is_weakened() {
    let files = [("Makefile", "test:\n\tsh test.sh\nother:\n\ttrue\n"), ("red", "test_a")];
    let mut agent =
        project(json!({ "policy-strict-gate": { "finishChecks": { "**": "make test" } } }), &files);
    agent.call(bash("sed -i s/true/false/ Makefile"));
    assert!(agent.end_turn().is_some());
    assert_eq!(agent.report().as_json()["weakened"], json!([]));
    agent.call(bash("sed -i 's/sh test.sh/true/' Makefile"));
    assert!(lock(&agent.host.reviews).last().unwrap().contains("the check `make test` fails"));
    assert_eq!(agent.end_turn(), None);
    let entry = &agent.report().as_json()["weakened"][0];
    assert_eq!([&entry["kind"], &entry["file"]], ["redefined", "Makefile"]);
    assert_eq!([&entry["name"], &entry["after"][0]], ["make test", "true"]);
    assert!(agent.turn_reviews()[0].contains("Check changed after it failed"));
}

#[test]
fn a_turn_is_reviewed_once_if_it_has_changed_anything() {
    let mut agent = project(json!({}), &[]);
    agent.call(bash("touch scratch"));
    agent.call(bash("rm scratch"));
    agent.end_turn();
    assert_eq!(agent.turn_reviews().len(), 0);
    agent.call(write("lib.py", "a = 2\n"));
    agent.end_turn();
    agent.end_turn();
    assert_eq!(agent.turn_reviews().len(), 1);
}

#[test]
fn the_prompt_has_the_prefix_of_the_others_and_a_diff_within_its_limit() {
    let mut agent = project(json!({}), &[(".gitignore", "local"), ("AGENTS.md", "Be brief.")]);
    agent.sh("git init -q");
    agent.call(bash("for n in $(seq 60); do seq 3000 > big$n; done; echo hidden$((1+1)) > local"));
    agent.call(bash("sed -i s/1/2/ lib.py; echo locked$((1+1)) > yarn.lock"));
    agent.end_turn();
    let (prompt, action) = (&agent.turn_reviews()[0], lock(&agent.host.reviews)[0].clone());
    assert!(prompt.starts_with(action.split_once("<guard-action>").unwrap().0));
    let diff = prompt.split_once("<guard-turn>").unwrap().1.split_once("The report:").unwrap().0;
    assert!(diff.len() <= 24_000 && diff.contains("-a = 1\n+a = 2"), "{diff}");
    assert!(!prompt.contains("hidden2") && !prompt.contains("locked2"));
}

#[test]
fn a_denial_sends_the_agent_back_once_and_closes_in_three_ways() {
    type Close = fn(&mut Agent);
    let ways: [Close; 3] = [
        |agent| drop(agent.call(bash("rm one two"))),
        |agent| {
            agent.set_turn_reviewer(Reviewer::Says(ALLOW));
            agent.call(bash("rm one"));
            agent.end_turn();
        },
        |agent| agent.say("Keep those."),
    ];
    for close in ways {
        let mut agent = project(json!({}), &[]);
        agent.set_turn_reviewer(Reviewer::Says(DENY));
        agent.call(bash("touch one two"));
        assert!(agent.end_turn().unwrap().contains("Nobody asked for it"));
        assert_eq!((agent.end_turn(), agent.turn_reviews().len()), (None, 1));
        assert!(agent.guard("").contains("taken as a whole"));
        close(&mut agent);
        assert!(!agent.guard("").contains("taken as a whole"));
    }
}

#[test]
fn nothing_else_sends_it_back() {
    let undone = r#"{"decision":"allow","undone":["the docs"],"told":true}"#;
    for (reviewer, shown) in [
        (Reviewer::FailsWith(500), "not reviewed"),
        (Reviewer::Says(r#"{"decision":"unsure"}"#), "not reviewed"),
        (Reviewer::Says(undone), "not done, by the reviewer: the docs"),
    ] {
        let mut agent = project(json!({}), &[]);
        agent.set_turn_reviewer(reviewer);
        agent.call(bash("touch one"));
        assert_eq!((agent.end_turn(), agent.turn_reviews().len()), (None, 1), "{shown}");
        assert!(agent.guard("").contains(shown), "{shown}");
    }
}

fn with_a_finish_check(red: &str) -> Agent {
    project(
        json!({ "policy-strict-gate": { "finishChecks": { "**": "sh test.sh" } } }),
        &[("red", red)],
    )
}

#[test]
fn a_failure_from_before_the_first_change_is_old_until_a_new_one_joins_it() {
    let mut agent = with_a_finish_check("test_old\n");
    agent.call(bash("sh test.sh"));
    agent.call(write("lib.py", "a = 2\n"));
    assert_eq!(agent.end_turn(), None);
    assert!(
        agent.turn_reviews()[0].contains("old failure") && agent.guard("").contains("old failure")
    );
    agent.next_turn(2);
    agent.call(bash("echo test_new >> red"));
    assert!(agent.end_turn().is_some());
    agent.next_turn(3);
    agent.call(bash("sh test.sh"));
    agent.call(write("lib.py", "a = 3\n"));
    assert!(agent.end_turn().is_some(), "what the agent caused has become old");
}
