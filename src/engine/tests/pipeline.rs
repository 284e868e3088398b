//! How the gates' answers combine, and what becomes of them.

use serde_json::{Value, json};

use super::agent::{Agent, bash, from_json, write};
use super::fake_host::{ALLOW, DENY, Reviewer};
use crate::sys::runtime::block_on;

const ASK: [(&str, &str); 1] = [(".dsh/guard.yml", "rules: [{ ask: write, match: asked }]")];

fn events(log: &[Value]) -> Vec<&str> {
    log.iter().skip(2).filter_map(|entry| entry["event"].as_str()).collect()
}

#[test]
fn a_check_that_takes_a_file_runs_for_each_and_is_cleared_by_each() {
    let check = json!({ "core": ["sh", "-c", "! grep -H bad \"$0\"", "{file}"] });
    let rows = json!({ "policy-strict-gate": { "criticalChecks": check } });
    let mut agent = Agent::new(rows, &[("core/other", "")]);
    let told = agent.call(bash("echo good > core/a; echo bad > core/b; echo bad > core/c")).notices;
    assert!(
        told.contains("may change are: core/b, core/c\n") && told.contains("core/c:bad"),
        "{told}"
    );
    agent.call(write("core/b", "good"));
    assert_eq!(agent.call(write("core/other", "good")).kind, "deny");
    agent.call(bash("rm core/c"));
    assert_eq!(agent.call(write("core/other", "good")).kind, "allow");
}

#[test]
fn a_denial_and_a_question_hold_when_the_host_starts_the_call_anyway() {
    let mut agent = Agent::new(json!({}), &ASK);
    agent.set_prompts(true);
    agent.set_reviewer(Reviewer::Says(DENY));
    for file in ["denied", "asked"] {
        let (call, _) = agent.begin(&write(file, ""));
        assert_eq!(json!(agent.engine.start(from_json(call)))["kind"], "deny", "{file}");
    }
    assert_eq!(events(&agent.close()), ["deny", "ask", "deny"]);
}

#[test]
fn an_approval_is_recorded_as_one_and_is_no_denial() {
    let mut agent = Agent::new(json!({ "rule-guard": { "askAfter": 0 } }), &[]);
    agent.set_prompts(true);
    agent.set_reviewer(Reviewer::Says(DENY));
    agent.call(write("a", ""));
    assert_eq!([agent.counter("approvals"), agent.counter("review denials")], [1, 0]);
    agent.approves = false;
    agent.call(write("b", ""));
    assert_eq!([agent.counter("approvals"), agent.counter("review denials")], [1, 1]);
    assert_eq!(events(&agent.close()), ["ask", "approved", "ask", "not-approved"]);
}

#[test]
fn a_call_that_goes_to_the_person_is_reviewed_neither_early_nor_late() {
    let mut agent = Agent::new(json!({}), &ASK);
    agent.set_prompts(true);
    let listed = |id: &str, file: &str| {
        let arguments = write(file, "").arguments.to_string();
        json!({ "id": id, "name": "write", "arguments": arguments })
    };
    let calls = [listed("call-1", "asked"), listed("call-2", "plain")];
    agent.hear(json!({ "type": "assistant", "text": "", "calls": calls }));
    block_on(agent.engine.review_early(from_json(agent.place())));
    assert_eq!(
        [agent.call(write("asked", "")).kind, agent.call(write("plain", "")).kind],
        ["ask", "allow"]
    );
    assert_eq!(agent.reviews().len(), 1);
}

/// A Lean that finds the same error in every spec, and counts its runs.
fn failing_lean(agent: &Agent) {
    let error = r#"{"severity":"error","pos":{"line":1,"column":0},"data":"false"}"#;
    let runs = agent.root().join("runs").display().to_string();
    let lean = agent.root().join(if cfg!(windows) { "lean.cmd" } else { "lean" });
    if cfg!(windows) {
        let version = r#"@if "%~1"=="--version" (echo 4.33.1& exit /b 0)"#;
        agent.save(&lean, format!("{version}\r\n@echo.>>\"{runs}\"\r\n@echo {error}\r\n"));
    } else {
        let script = format!(
            "#!/bin/sh\n[ $1 = --version ] && exec echo 4.33.1\necho >> {runs}\nsleep 0.2\necho '{error}'"
        );
        agent.save("script", script);
        // Made by another process, since a file that this one has had open for writing may be busy.
        agent.sh("cp script lean && chmod +x lean");
    }
    let rows = [
        json!({ "id": "policy-strict-gate", "config": { "criticalPaths": "core" } }),
        json!({ "id": "tool-strict-check", "config": { "leanPath": lean } }),
    ];
    agent.engine.configure(&rows.map(from_json), None);
}

const SPECIFIED: [(&str, &str); 2] = [("core/x", ""), ("core/x.lean", "theorem t : False := rfl")];

#[test]
fn a_subagent_shares_the_repair_budget_and_the_counters() {
    let mut agent = Agent::new(json!({}), &SPECIFIED);
    failing_lean(&agent);
    assert_eq!(
        [agent.call(write("core/x", "1")).kind, agent.call(write("core/x", "2")).kind],
        ["deny", "allow"]
    );
    agent.session = "child";
    assert_eq!(
        [agent.call(write("core/x", "3")).kind, agent.call(write("core/x", "4")).kind],
        ["deny", "deny"]
    );
    agent.session = "root";
    assert_eq!(agent.counter("critical-path refusals"), 3);
}

#[test]
fn a_repair_is_not_charged_when_its_review_is_stopped_or_denies() {
    let mut agent = Agent::new(json!({}), &SPECIFIED);
    failing_lean(&agent);
    agent.call(write("core/x", "1"));
    agent.set_reviewer(Reviewer::Hangs);
    let call = from_json(agent.announce(&write("core/x", "2")));
    block_on(async {
        let is_under_review = async {
            while agent.reviews().is_empty() {
                tokio::task::yield_now().await;
            }
        };
        tokio::select! {
            _ = agent.engine.before(call) => panic!("answered"),
            () = is_under_review => {}
        }
    });
    agent.set_reviewer(Reviewer::Says(DENY));
    assert!(agent.call(write("core/x", "3")).reason.contains("OFF_GOAL"));
    agent.set_reviewer(Reviewer::Says(ALLOW));
    assert!(agent.call(write("core/x", "4")).notices.contains("as a repair"));
}

#[test]
fn twelve_sessions_on_one_spec_run_one_lean() {
    let agent = Agent::new(json!({}), &SPECIFIED);
    failing_lean(&agent);
    std::thread::scope(|scope| {
        for session in 0..12 {
            let (id, root) = (session.to_string(), agent.root());
            let place = json!({ "session": id, "root": id, "workspace": root, "cwd": root });
            let call =
                json!({ "place": place, "tool": "write", "arguments": { "file_path": "core/x" } });
            let engine = &agent.engine;
            scope.spawn(move || {
                assert_eq!(json!(block_on(engine.before(from_json(call))))["kind"], "deny");
            });
        }
    });
    assert_eq!(agent.file("runs").unwrap().lines().count(), 1);
}

#[test]
fn a_log_lock_that_is_held_elsewhere_loses_no_line() {
    let mut agent = Agent::new(json!({}), &[]);
    let elsewhere = crate::sys::private::open(agent.data_dir().join(".log.lock")).unwrap();
    elsewhere.lock().unwrap();
    agent.call(bash("ls"));
    agent.call(bash("ls"));
    assert_eq!(events(&agent.close()), ["skip", "skip"]);
}
