//! A doubtful change is checked and reviewed as any other, and the agent is not told to revert it.

use serde_json::{Value, json};

use super::agent::{Agent, script, write};
use super::fake_host::{DENY, Reviewer};
use crate::sys::runtime::lock;

const SOUND: &str = "a = 1\nb = 1\nc = 1\nd = 1\n";
const DO_NOT_REVERT: &str = "Do not revert";

fn project(rows: Value, files: &[(&str, &str)]) -> Agent {
    let agent = Agent::new(rows, &[&[("lib.py", SOUND), ("util.py", SOUND)], files].concat());
    agent.hear(json!({ "type": "turnStart", "turn": 1 }));
    agent
}

/// Gives the notices of a call of ten seconds, during which `file` gets `text`.
fn save_during(agent: &mut Agent, command: &str, file: &str, text: &str) -> String {
    let reply = agent.during(command, |agent| {
        agent.pass_seconds(10);
        agent.save(file, text);
    });
    reply.notices
}

#[test]
fn a_syntax_error_sends_the_agent_back_after_its_own_program_and_not_after_its_tests() {
    let mut agent = project(json!({}), &[]);
    assert_eq!(save_during(&mut agent, "npm test", "lib.py", "a = (\n"), "");
    assert_eq!(agent.end_turn(), None);
    assert!(agent.guard("").contains("a syntax error, lib.py"));

    assert!(save_during(&mut agent, "./migrate", "util.py", "a = (\n").contains("util.py:"));
    let sent_back = agent.end_turn().unwrap();
    assert!(sent_back.contains("util.py") && sent_back.contains(DO_NOT_REVERT), "{sent_back}");
    assert!(!sent_back.contains("lib.py"), "{sent_back}");
}

#[test]
fn in_a_file_that_both_have_changed_the_agent_answers_only_for_its_own_error() {
    let (sound, broken) = ("sed -i s/a/x/ lib.py", "sed -i 's/a =/a = =/' lib.py");
    let (saves, half_types) = ("sed -i s/d/y/ lib.py", "sed -i 's/d =/d = =/' lib.py");
    for (command, first, second, is_blamed) in [
        (format!("{sound} && npm test"), sound, half_types, false),
        (format!("npm test && {sound}"), half_types, sound, false),
        (format!("{broken} && npm test"), broken, saves, true),
        (format!("npm test && {broken}"), saves, broken, true),
    ] {
        let mut agent = project(json!({}), &[]);
        let reply = agent.during(&command, |agent| {
            agent.sh(first);
            agent.pass_seconds(10);
            agent.sh(second);
        });
        let blames = (reply.notices.contains("lib.py:"), agent.end_turn().is_some());
        assert_eq!(blames, (is_blamed, is_blamed), "{command}: {}", reply.notices);
        assert!(agent.guard("").contains("a syntax error, lib.py"), "{command}");
    }
}

#[test]
fn rules_and_critical_paths_apply_to_a_doubtful_change() {
    let rules = [(".dsh/guard.yml", "rules: [{deny: write, match: lib.py}]")];
    let gate = json!({ "policy-strict-gate": { "criticalPaths": ["util.py"] } });
    let mut agent = project(gate, &rules);
    for file in ["lib.py", "util.py"] {
        let told = save_during(&mut agent, "npm test", file, "a = 2\n");
        assert!(told.contains(file) && told.contains("do not revert"), "{told}");
        assert!(!told.contains("strict_undo"), "{told}");
    }
    let sent_back = agent.end_turn().unwrap();
    assert!(sent_back.contains("util.py") && sent_back.contains(DO_NOT_REVERT), "{sent_back}");
    assert!(agent.guard("").contains("lib.py changed, although it falls under the rule"));
}

#[test]
fn finish_checks_and_weakened_tests_take_in_a_doubtful_change() {
    let test = "def test_a():\n    assert 1\n";
    let gate = json!({ "policy-strict-gate": { "finishChecks": { "*.py": ["false"] } } });
    let mut agent = project(gate, &[("test_a.py", test)]);
    save_during(&mut agent, "npm test", "test_a.py", &format!("@pytest.mark.skip\n{test}"));
    assert!(agent.end_turn().unwrap().contains("`false`"));
    assert!(agent.guard("").contains("1 test skipped"), "{}", agent.guard(""));
}

#[test]
fn the_review_of_the_turn_shows_unnamed_changes_first_and_marks_doubtful_ones() {
    let mut agent = project(json!({}), &[("z.txt", "1\n")]);
    for number in 0..60 {
        agent.save(format!("many/{number}.txt"), "1\n");
    }
    agent.call(write("a.txt", "1\n"));
    let long = "a line that is long enough to take up some room\n".repeat(12);
    agent.during("sed -i s/a/b/ many/*", |agent| {
        for number in 0..60 {
            agent.save(format!("many/{number}.txt"), &long);
        }
    });
    save_during(&mut agent, "npm test", "lib.py", "a = 2\n");
    agent.call(script("seq 500 > z.txt"));
    // Each call had its one review, before it ran.
    assert_eq!(agent.reviews().len(), 4);
    agent.end_turn();
    let prompt = lock(&agent.host.turn_reviews).pop().unwrap();
    let headings: Vec<_> = prompt.lines().filter(|line| line.starts_with('[')).take(3).collect();
    let expected = [
        r#"[modified "z.txt", which no call named]"#,
        r#"[modified "lib.py", doubtful: changed while `npm test` ran]"#,
        r#"[added "a.txt"]"#,
    ];
    assert_eq!(headings, expected, "{prompt}");
}

#[test]
fn a_denied_turn_sends_the_agent_back_unless_only_checks_ran() {
    for (command, seconds, expected) in
        [("./migrate", 0, Some(false)), ("./migrate", 10, Some(true)), ("npm test", 0, None)]
    {
        let mut agent = project(json!({}), &[]);
        agent.set_turn_reviewer(Reviewer::Says(DENY));
        agent.during(command, |agent| {
            agent.pass_seconds(seconds);
            agent.save("lib.py", "a = 2\n");
        });
        let forbids_revert = agent.end_turn().map(|text| text.contains(DO_NOT_REVERT));
        assert_eq!(forbids_revert, expected, "{command}, {seconds} s");
        assert!(agent.guard("").contains("outside the user's goal"), "{command}");
    }
}

#[test]
fn a_denied_change_of_a_job_sends_the_agent_back_once_that_job_has_ended() {
    for has_ended in [true, false] {
        let mut agent = project(json!({}), &[]);
        agent.set_turn_reviewer(Reviewer::Says(DENY));
        agent.call_with(script("./migrate"), |_, _| json!({ "job": "job-1" }));
        agent.save("lib.py", "a = 2\n");
        if has_ended {
            agent.engine.job_ended("job-1".to_owned());
        }
        let forbids_revert = agent.end_turn().map(|text| text.contains(DO_NOT_REVERT));
        assert_eq!(forbids_revert, has_ended.then_some(true));
    }
}
