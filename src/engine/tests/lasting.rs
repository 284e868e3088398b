//! What is stored and outlasts an engine, and what becomes of a file that cannot be read whole.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use super::agent::{Agent, bash, from_json, script, write};
use crate::sys::runtime::block_on;

const FILES: [(&str, &str); 2] = [("core/a", "good"), ("core/b", "good")];

fn checked() -> Value {
    let checks = json!({ "core": ["sh", "-c", "! grep bad core/*"] });
    json!({ "policy-strict-gate": { "criticalChecks": checks } })
}

fn state_files(agent: &Agent) -> Vec<PathBuf> {
    let files =
        fs::read_dir(agent.data_dir().join("sessions")).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|file| !file.ends_with(".lock")).collect()
}

#[test]
fn a_failing_check_blocks_in_the_next_dsh_even_if_this_one_never_closed() {
    let mut agent = Agent::new(checked(), &FILES);
    agent.call(write("core/a", "bad"));
    let mut next = agent.another_dsh();
    assert_eq!(next.call(write("core/b", "new")).kind, "deny");
    next.call(write("core/a", "mended"));
    assert_eq!(next.call(write("core/b", "new")).kind, "allow");
}

#[test]
fn two_dsh_on_one_session_keep_each_others_state() {
    let mut one = Agent::new(checked(), &FILES);
    let mut two = one.another_dsh();
    two.call(bash("ls"));
    one.call(write("core/a", "bad"));
    assert_eq!(two.call(write("core/b", "new")).kind, "deny");
    two.close();
    assert_eq!(one.another_dsh().call(write("core/b", "new")).kind, "deny");
}

#[test]
fn a_check_and_a_shells_folder_survive_300_other_sessions_and_a_reload() {
    let mut agent = Agent::new(checked(), &FILES);
    agent.persistent_shell = true;
    agent.call(write("core/a", "bad"));
    agent.call(bash("cd core"));
    for n in 0..300 {
        let place = json!({ "session": n.to_string(), "root": n.to_string(), "workspace": "/ws" });
        block_on(agent.engine.before(from_json(json!({ "place": place, "tool": "todo_write" }))));
    }
    agent.say("Go on.");
    assert!(agent.call(bash("exit; rm b")).reason.contains("core/b is protected"));
    agent.close();
    let mut reloaded = agent.another_dsh();
    assert!(reloaded.call(bash("exit; rm b")).reason.contains("core/b is protected"));
    assert_eq!(reloaded.counter("critical-path refusals"), 2);
}

#[test]
fn a_damaged_file_is_set_aside_and_reported_once() {
    for damage in ["", "{\"format\":1,\"sta", r#"{"format":1,"state":{"shells":7}}"#] {
        let mut agent = Agent::new(checked(), &FILES);
        agent.call(write("core/a", "bad"));
        agent.close();
        let file = state_files(&agent).remove(0);
        fs::write(&file, damage).unwrap();
        for _ in 0..2 {
            let mut next = agent.another_dsh();
            next.persistent_shell = true;
            assert_eq!(next.guard("").matches("was set aside").count(), 1, "{damage}");
            // The shell's folder was lost, so this may read anywhere.
            next.call(bash("cat a"));
            assert_eq!(next.close().last().unwrap()["event"], "allow");
        }
        assert_eq!(fs::read_to_string(file.with_extension("json.damaged")).unwrap(), damage);
    }
}

#[test]
fn state_is_pruned_after_90_days() {
    let mut agent = Agent::new(json!({}), &[]);
    agent.call(bash("ls"));
    agent.close();
    for (name, days) in [("old.json", 91), ("young.json", 89)] {
        let file = fs::File::create(agent.data_dir().join("sessions").join(name)).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_hours(24 * days)).unwrap();
    }
    let mut next = agent.another_dsh();
    next.call(bash("ls"));
    next.close();
    let exists = |name| agent.data_dir().join("sessions").join(name).exists();
    assert_eq!([exists("old.json"), exists("young.json")], [false, true]);
}

#[test]
fn a_state_of_format_1_opens_whole() {
    let mut agent = Agent::new(checked(), &[("core/a", "bad"), ("core/b", "good")]);
    agent.call(bash("ls"));
    agent.close();
    fs::write(state_files(&agent).remove(0), include_str!("state-1.json")).unwrap();
    let mut next = agent.another_dsh();
    assert_eq!([next.counter("reviews"), next.counter("critical-path refusals")], [2, 1]);
    assert_eq!(next.call(write("core/b", "new")).kind, "deny");
}

/// A closed conversation in which the check of `core` fails.
fn with_open_problem() -> Agent {
    let mut agent = Agent::new(checked(), &FILES);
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
    let rules = "rules:\n  - deny: write\n    match: a\n";
    let mut agent = Agent::new(json!({}), &[(".dsh/guard.yml", rules)]);
    agent.call(script("echo > .dsh/guard.yml"));
    edit_stored(&agent, "trust/*.json", r#""texts":\["#, r#""texts":[7,"#);
    assert_eq!(agent.call(write("a", "new")).kind, "deny");
    assert!(agent.guard("").contains("was set aside"));
    assert_eq!(agent.another_dsh().call(write("a", "new")).kind, "deny");
}
