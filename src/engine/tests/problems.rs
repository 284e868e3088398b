//! "Nothing is wrong" is said only when it is true.

use serde_json::json;

use super::agent::{Agent, bash, from_json, read, script, tool, with_gate, write};
use super::fake_host::{ALLOW, Reviewer};
use super::views::ask;
use crate::sys::runtime::block_on;

const RULES: &str = ".dsh/guard.yml";

fn next_turn(agent: &Agent, turn: u64) {
    agent.hear(json!({ "type": "turnEnd" }));
    agent.hear(json!({ "type": "turnStart", "turn": turn }));
    agent.say("Go on with the work.");
}

fn told_person(agent: &Agent) -> String {
    let entries = agent.close_and_find("still-open").into_iter();
    entries.map(|entry| entry["reason"].to_string()).collect()
}

#[test]
fn an_error_follows_a_rename_with_an_edit_and_an_inherited_one_is_not_blamed() {
    let mut agent = with_gate(json!({}), &[("old.py", "a = = 1\n")]);
    agent.call(bash("mv old.py older.py && echo 'b = 1' >> older.py"));
    assert_eq!(agent.end_turn(), None);
    agent.call(write("b.py", "x = = 1\n"));
    agent.call(bash("mv b.py c.py && echo 'y = 1' >> c.py"));
    assert!(agent.end_turn().unwrap().contains("c.py:1"));
}

#[test]
fn a_job_sends_the_agent_back_only_if_it_began_and_ended_in_the_turn() {
    let rules = "rules:\n  - deny: write\n    match: gen/**\n";
    let gate = json!({ "finishChecks": { "src/**": ["sh", "-c", "! grep -r BAD src"] } });
    let mut agent = with_gate(gate.clone(), &[(RULES, rules), ("gen/a", "")]);
    agent.start_job(&script("serve"));
    agent.save("src/a.js", "BAD (");
    agent.save("gen/a", "changed");
    assert_eq!(agent.end_turn(), None);
    let told = told_person(&agent);
    for part in ["may not have caused", "src/a.js:1", "grep -r BAD", "gen/a changed"] {
        assert!(told.contains(part), "{part}: {told}");
    }

    let mut agent = with_gate(gate, &[]);
    let job = agent.start_job(&script("serve"));
    agent.save("src/a.js", "BAD (");
    agent.engine.job_ended(job);
    assert!(agent.end_turn().unwrap().contains("src/a.js:1"));
}

#[test]
fn a_finish_check_that_stop_cancelled_runs_at_the_end_of_the_next_turn() {
    let mut agent = with_gate(json!({ "finishChecks": { "src/**": ["false"] } }), &[]);
    agent.call(write("src/a", "a"));
    assert!(agent.guard("").contains("has not run since"));
    next_turn(&agent, 5);
    assert!(agent.end_turn().unwrap().contains("`false` fails"));
    next_turn(&agent, 6);
    assert_eq!(agent.end_turn(), None);
    assert!(agent.guard("").contains("`false` fails"));
    agent.save("src/b", "the person's mending");
    assert!(agent.guard("").contains("is unknown: src/a"));
}

#[test]
fn a_checker_that_times_out_closes_nothing() {
    let command = ["sh", "-c", "test -e slow && sleep 5; ! grep -n BAD \"$0\"", "{file}"];
    let checker = json!([{ "match": "*.x", "command": command, "timeoutMs": 700 }]);
    let mut agent = with_gate(json!({ "postWriteCheckers": checker }), &[]);
    agent.call(write("a.x", "BAD\n"));
    agent.save("slow", "");
    assert_eq!(agent.end_turn(), None);
    assert!(agent.guard("").contains("Open problem"));
    agent.sh("rm slow");
    assert!(agent.end_turn().unwrap().contains("a.x"));
}

#[test]
fn each_of_many_files_is_followed_and_checked() {
    let each = json!({ "src/**": ["sh", "-c", "! grep BAD \"$0\"", "{file}"] });
    let mut agent = with_gate(json!({ "criticalPaths": ["core/**"], "finishChecks": each }), &[]);
    agent.sh("mkdir core src; for n in $(seq 100 299); do echo a > core/$n; done");
    agent.call(script("for f in core/*; do echo b > $f; done; for n in $(seq 100 249); do echo a > src/$n; done; echo BAD > src/249"));
    agent.sh("for n in $(seq 101 299); do echo a > core/$n; done");
    let told = agent.end_turn().unwrap();
    assert!(told.contains("as they were: core/100\n") && told.contains("BAD"), "{told}");
}

#[test]
fn the_last_good_rules_outlast_a_restart_and_without_them_the_person_is_told() {
    let mut agent = with_gate(json!({}), &[(RULES, "rules:\n  - deny: read\n    match: .env\n")]);
    assert_eq!(agent.call(read(".env")).kind, "deny");
    agent.save(RULES, "rulez: []\n");
    assert_eq!(agent.another_dsh().call(read(".env")).kind, "deny");
    assert!(
        with_gate(json!({}), &[(RULES, "rulez: []\n")])
            .guard("")
            .contains("side effects are refused")
    );
}

#[test]
fn only_a_grant_that_names_the_rule_file_covers_it() {
    for (grant, kind) in [("**", "deny"), (".", "deny"), (".dsh", "deny"), (RULES, "allow")] {
        for call in [write(RULES, ""), bash("rm -r .dsh")] {
            let mut agent =
                with_gate(json!({}), &[(RULES, "rules:\n  - deny: write\n    match: a\n")]);
            agent.guard(&format!("allow {grant}"));
            let is_folder = call.tool == "bash";
            assert_eq!(agent.call(call).kind, if is_folder { "deny" } else { kind }, "{grant}");
        }
    }
}

#[test]
fn a_gate_that_cannot_work_is_not_counted_as_active() {
    let says = |agent: &Agent, part: &str| {
        let status = agent.guard("");
        assert!(status.starts_with("Warnings: 1.") && status.contains(part), "{status}");
        let gates = ask(agent, json!({ "view": "chat" }))["gates"].to_string();
        assert!(gates.contains(r#""troubled":true"#), "{gates}");
    };
    let latin = with_gate(json!({}), &[]);
    latin.save("AGENTS.md", b"caf\xe9");
    says(&latin, "AGENTS.md");
    says(
        &with_gate(json!({}), &[(RULES, "rules:\n  - ask: write\n    match: a\n")]),
        "prompts are off",
    );
    for stray in [".dsh/guard.yaml", "app/.dsh/guard.yml", "../.dsh/guard.yml"] {
        says(
            &with_gate(json!({}), &[(RULES, "rules: []"), (stray, "rules: []")]),
            "not in force here",
        );
    }
    let mut down = with_gate(json!({}), &[]);
    down.set_reviewer(Reviewer::FailsWith(401));
    for name in ["a", "b"] {
        down.call(write(name, ""));
    }
    says(&down, "The last 2 reviews failed");
    says(&down, "choose another reviewer");
    assert_eq!(down.counter("review denials"), 0);
    down.set_reviewer(Reviewer::Says(ALLOW));
    down.call(write("c", ""));
    assert!(!down.guard("").contains("Warning"));
}

#[test]
fn the_ledger_widens_again() {
    let mut agent = with_gate(json!({ "ledgerMaxFiles": 20 }), &[("a", "old")]);
    agent.call(script("mkdir many; cd many; touch $(seq 50)"));
    assert!(agent.guard("").contains("ledgerMaxFiles"));
    agent.sh("rm -r many");
    next_turn(&agent, 7);
    agent.call(script("echo new > a"));
    assert!(!agent.guard("").contains("ledgerMaxFiles"));
    agent.guard("undo a");
    assert_eq!(agent.file("a").unwrap(), "old");
}

#[test]
fn two_processes_keep_each_others_grants_and_revocations() {
    let one = with_gate(json!({}), &[]);
    one.guard("allow run make");
    let other = one.another_dsh();
    other.guard("");
    let cx = one.context();
    other.guard("allow run make test");
    cx.state.update(|state| state.grants.clear());
    cx.state.flush();
    assert_eq!(other.guard("allow"), "Allowed: the command make test, for this conversation.");
}

#[test]
fn trust_in_a_later_format_is_refused_said_and_left() {
    let mut agent = with_gate(json!({}), &[(RULES, "rules:\n  - deny: write\n    match: a\n")]);
    agent.call(script("echo > .dsh/guard.yml"));
    agent.sh("sed -i.old 's/\"format\":1/\"format\":2/' ../home/rule-guard/trust/*.json");
    let status = agent.another_dsh().guard("");
    assert!(status.contains("it has format 2") && !status.contains("No writing to a"), "{status}");
    agent.sh("grep -q '\"format\":2' ../home/rule-guard/trust/*.json");
}

#[test]
fn a_repository_that_cannot_be_read_is_not_taken_for_a_clean_one() {
    let files = [(RULES, "rules:\n  - deny: write\n    match: a\n"), ("a", "a")];
    let mut agent = with_gate(json!({}), &files);
    agent.sh("git init -q --ref-format=reftable && git add . && git commit -qm a && echo b > a");
    let reason = agent.call(bash("git reset --hard")).reason;
    assert!(reason.contains("cannot tell") && reason.contains("reftable"), "{reason}");
    assert_eq!(agent.call(bash("git checkout -qb other")).kind, "allow");
}

#[test]
fn the_warning_of_more_changes_than_can_be_listed_closes() {
    let mut agent = with_gate(json!({ "finishChecks": { "**": ["true"] } }), &[]);
    let limit = crate::session::problems::MAX_LISTED;
    let warns = |agent: &Agent| agent.guard("").contains("50 more changes");
    next_turn(&agent, 1);
    agent.call(script(&format!("touch $(seq {})", limit + 50)));
    agent.end_turn();
    agent.hear(json!({ "type": "turnEnd" }));
    assert!(warns(&agent));
    agent.guard("rewind");
    assert!(!warns(&agent));
}

#[test]
fn the_warning_of_a_killed_call_lasts_for_one_turn() {
    let mut killed = with_gate(json!({}), &[]);
    next_turn(&killed, 1);
    let (call, _) = killed.begin(&script("make"));
    // What a killed dsh leaves: the note that the call has begun, with no lock on it.
    killed.sh("cp -r ../home ../left");
    killed.end(call, json!({}));
    killed.close();
    killed.sh("cp -r ../left/rule-guard/ledger ../home/rule-guard");
    let agent = killed.another_dsh();
    for (turn, is_shown) in [(2, true), (3, false)] {
        next_turn(&agent, turn);
        agent.end_turn();
        let status = agent.guard("");
        assert_eq!(status.contains("Warning"), is_shown, "{status}");
    }
}

#[test]
fn calls_with_one_id_are_told_apart() {
    let mut agent = with_gate(json!({}), &[]);
    next_turn(&agent, 1);
    for file in ["a", "b"] {
        let call = write(file, "text");
        let mut announced = agent.announce(&call);
        announced["id"] = "call_0".into();
        block_on(agent.engine.before(from_json(announced.clone())));
        agent.end(announced, agent.execute(&call));
    }
    agent.end_turn();
    assert_eq!(agent.turn_reviews().len(), 1);
    agent.use_tool("strict_undo", json!({}));
    assert_eq!((agent.file("a").as_deref(), agent.file("b")), (Some("text"), None));
}

#[test]
fn a_terminal_that_is_never_closed_is_followed_only_in_its_turn() {
    let mut agent = with_gate(json!({}), &[(RULES, "rules:\n  - deny: write\n    match: a\n")]);
    next_turn(&agent, 1);
    agent.call(tool("terminal_send", json!({ "sessionId": "1", "text": "make" })));
    agent.save("built", "");
    agent.hear(json!({ "type": "turnEnd" }));
    assert!(agent.guard("changes").contains("built"));
    agent.save("mine", "");
    agent.save(RULES, "rules: []\n");
    next_turn(&agent, 2);
    assert_eq!(agent.call(write("a", "")).kind, "allow");
    assert!(!agent.guard("changes").contains("mine"));
}
