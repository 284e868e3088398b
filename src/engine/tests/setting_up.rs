//! `/guard trust` and `/guard doctor`, checks that cannot start, and checks that have just passed.

use serde_json::json;

use super::agent::{Agent, bash, tool, write};
use super::views::{ask, turn};
use crate::app::trust;

/// It counts its runs outside the workspace, and fails while a source file says `broken`.
const CHECK: &str = "echo run >> ../runs\n! grep -h broken *.js\n";

fn project(command: &str, more: &[(&str, &str)]) -> Agent {
    let rules = format!("finishChecks:\n  - match: ['*.js']\n    command: {command}\n");
    let files = [(".dsh/guard.yml", &*rules), ("test.sh", CHECK), ("a.js", "// a\n")];
    let agent = Agent::new(json!({}), &[&files[..], more].concat());
    agent.sh("git init -q && git add -A && git commit -qm first");
    agent
}

fn trusted() -> Agent {
    let agent = project("[bash, test.sh]", &[]);
    assert!(agent.guard("trust").ends_with("Tried `bash test.sh` once: it passes."));
    agent
}

fn runs(agent: &Agent) -> usize {
    agent.file("../runs").unwrap_or_default().lines().count()
}

#[test]
fn an_id_trusts_only_the_command_that_was_shown() {
    let two = "[bash, test.sh]\n  - match: ['*.js']\n    command: [bash, other.sh]";
    let agent = project(two, &[("other.sh", "")]);
    let ids: Vec<_> = trust::waiting(&agent.context()).into_iter().map(|one| one.id).collect();
    assert_eq!(agent.guard("trust --dry-run").matches("Would trust").count(), 2);
    assert_eq!(agent.guard(&format!("trust {}", ids[0])).matches("Trusted").count(), 1);
    assert_eq!((runs(&agent), trust::waiting(&agent.context()).len()), (1, 1));

    let changed = agent.file(".dsh/guard.yml").unwrap().replace("other.sh", "another.sh");
    agent.save(".dsh/guard.yml", changed);
    assert!(agent.guard(&format!("trust {}", ids[1])).starts_with("Nothing was trusted"));
    assert!(agent.guard("").contains("press Trust or type /guard trust"));
}

#[test]
fn what_fails_when_it_is_trusted_is_old_unless_the_agent_has_been_at_work() {
    let mut agent = project("[bash, test.sh]", &[("b.js", "// error: broken\n")]);
    assert!(agent.guard("trust").contains("the agent has changed nothing yet"));
    agent.call(write("a.js", "// b\n"));
    assert_eq!(agent.end_turn(), None);
    assert_eq!(agent.report().as_json()["surprise"], false);

    let mut agent = project("[bash, test.sh]", &[]);
    agent.call(write("a.js", "// error: broken\n"));
    assert!(agent.guard("trust").contains("once: it fails.\n// error: broken"));
}

/// Whether the agent of a new conversation is sent back after this write.
fn is_sent_back_in(agent: &mut Agent, conversation: &'static str, file: &str, text: &str) -> bool {
    agent.switch_to(conversation);
    agent.say("Go on with the next thing.");
    agent.call(write(file, text));
    agent.end_turn().is_some()
}

#[test]
fn an_old_failure_is_quiet_in_later_conversations_until_it_has_gone() {
    let (old, new) = ("Error: broken before\n", "Error: broken anew\n");
    let mut agent = project("[bash, test.sh]", &[("b.js", old)]);
    agent.guard("trust");
    assert!(!is_sent_back_in(&mut agent, "second", "a.js", "// b\n"));
    assert_eq!(agent.report().as_json()["surprise"], false);
    assert!(agent.guard("").contains("the test command fails as before, and shows no test"));
    agent.save("a.js", "Error: broken so that nothing else runs\n");
    assert!(is_sent_back_in(&mut agent, "ends early", "c.js", "// c\n"));
    assert!(!is_sent_back_in(&mut agent, "goes on", "a.js", "// c\n"));
    assert!(!is_sent_back_in(&mut agent, "mends it", "b.js", "// b\n"));
    assert!(is_sent_back_in(&mut agent, "brings it back", "b.js", old));

    let mut agent = project("[bash, test.sh]", &[("b.js", old)]);
    agent.guard("trust");
    for conversation in ["breaks more", "breaks it again"] {
        assert!(is_sent_back_in(&mut agent, conversation, "a.js", new), "{conversation}");
        agent.save("a.js", "// a\n");
    }
}

#[test]
fn trust_tries_a_check_again_that_has_turned_red_since() {
    let mut agent = trusted();
    agent.save("b.js", "Error: broken by a pull\n");
    agent.switch_to("second");
    assert!(agent.guard("trust").contains("the agent has changed nothing yet"));
    assert!(!is_sent_back_in(&mut agent, "second", "a.js", "// b\n"));
}

/// It fails the tests that the source files name, as pytest would print that.
const PYTEST: &str = "! sed -n 's|// fails |FAILED test_a.py::|p' *.js | grep . || \
                      { echo \"$(cat *.js | grep -c fails) failed in 0.1s\"; exit 1; }\n";

#[test]
fn the_agent_is_told_which_failure_is_new_and_may_take_its_attempt_back() {
    let old = "// fails test_old\n// fails test_slug\n";
    let mut agent = project("[bash, run.sh]", &[("run.sh", PYTEST), ("b.js", old)]);
    assert!(agent.guard("trust").ends_with("Failing: test_old, test_slug"));
    agent.call(write("b.js", "// fails test_old\n// fails test_plain\n"));
    let demand = agent.end_turn().unwrap();
    assert!(demand.contains("To mend: test_plain. The other failures (1)"), "{demand}");
    agent.call(write("b.js", old));
    assert_eq!(agent.end_turn(), None);
    assert_eq!(agent.report().as_json()["surprise"], false);
}

#[test]
fn output_from_before_an_attempt_was_taken_back_makes_no_failure_old() {
    for lines in [
        "bash run.sh; echo '// a' > a.js",
        "bash run.sh > t.log\necho '// a' > a.js\nbash run.sh > /dev/null; cat t.log",
    ] {
        let mut agent = project("[bash, run.sh]", &[("run.sh", PYTEST)]);
        agent.call(write("a.js", "// fails test_new\n"));
        for line in lines.lines() {
            agent.call(bash(line));
        }
        assert_eq!(agent.report().as_json()["failingTests"][0]["age"], "unknown", "{lines}");
    }
}

#[test]
fn a_failing_check_comes_with_the_files_that_the_person_has_saved_in_the_turn() {
    let mut agent = trusted();
    agent.call(bash("echo '// b' > a.js; bash test.sh"));
    agent.save("mine.js", "// Error: broken\n");
    agent.hold("mine.js").set_modified(std::time::SystemTime::now()).unwrap();
    assert!(agent.end_turn().unwrap().contains("meanwhile: mine.js\nDo not revert"));
}

#[test]
fn a_failing_check_comes_with_the_saves_since_it_last_passed_and_with_no_older_deletion() {
    let mut agent = trusted();
    turn(&mut agent, 1, "echo '// b' > b.js");
    agent.save("mine.js", "// Error: broken\n");
    agent.hold("mine.js").set_modified(std::time::SystemTime::now()).unwrap();
    for number in [2, 3] {
        agent.next_turn(number);
        agent.call(write("a.js", &format!("// {number}\n")));
        assert!(agent.end_turn().unwrap().contains("meanwhile: mine.js\nDo not revert"));
    }

    agent.sh("rm mine.js b.js");
    agent.switch_to("second");
    agent.say("Go on with the next thing.");
    agent.hear(json!({ "type": "turnStart", "turn": 1 }));
    agent.call(write("a.js", "// Error: broken\n"));
    let demand = agent.end_turn().unwrap();
    assert!(!demand.contains("Do not revert"), "{demand}");
}

#[test]
fn what_an_attempt_broke_is_no_known_failure_once_the_attempt_is_gone() {
    for (by_hand, commands, is_gone) in [
        ("git checkout -q a.js", "", true),
        ("", "rewind", true),
        ("", "rewind redo", false),
        ("", "", false),
    ] {
        let mut agent = trusted();
        agent.switch_to("second");
        turn(&mut agent, 1, "echo 'Error: broken' >> a.js");
        agent.sh(by_hand);
        for command in commands.split_whitespace() {
            agent.guard(command);
        }
        agent.next_turn(2);
        agent.call(write("a.js", "// once more\nError: broken\n"));
        assert_eq!(agent.end_turn().is_some(), is_gone, "{by_hand}{commands}");
    }
}

#[test]
fn an_old_failure_that_a_rewound_turn_had_mended_is_quiet_until_a_mend_stands() {
    let old = "Error: broken before\n";
    for conversation in ["root", "second"] {
        let mut agent = project("[bash, test.sh]", &[("b.js", old)]);
        agent.guard("trust");
        agent.switch_to(conversation);
        turn(&mut agent, 1, "echo '// mended' > b.js");
        agent.guard("rewind");
        agent.next_turn(2);
        agent.call(write("a.js", "// b\n"));
        assert_eq!(agent.end_turn(), None, "{conversation}");
        assert!(!is_sent_back_in(&mut agent, "third", "a.js", "// c\n"));
        assert!(!is_sent_back_in(&mut agent, "mends it", "b.js", "// b\n"));
        assert!(is_sent_back_in(&mut agent, "brings it back", "b.js", old));
    }
}

#[test]
fn a_second_rewind_leaves_no_problem_of_the_first_ones_turn() {
    let mut agent = trusted();
    turn(&mut agent, 1, "echo '// b' > a.js");
    for number in [2, 3] {
        turn(&mut agent, number, "echo 'Error: broken' >> a.js");
        agent.guard("rewind");
        assert!(agent.guard("").starts_with("No problem is open."), "{}", agent.guard(""));
    }
}

#[test]
fn setting_up_is_offered_until_the_project_has_a_rule_file() {
    let agent = Agent::new(json!({}), &[("AGENTS.md", "Be brief.\n")]);
    let can_set_up = || ask(&agent, json!({ "view": "chat" }))["canSetUp"].clone();
    assert_eq!(can_set_up(), true);
    agent.save(".dsh/guard.yml", "");
    assert_eq!(can_set_up(), false);
}

#[test]
fn a_stash_is_missed_only_if_the_turn_has_not_both_made_and_popped_it() {
    for (last, is_missed) in [("git stash pop", false), ("git stash drop", true)] {
        let mut agent = project("[bash, test.sh]", &[]);
        for line in ["echo '// b' > a.js", "git stash", last] {
            agent.call(bash(line));
        }
        assert_eq!(agent.guard("changes").contains("git stash store"), is_missed, "{last}");
    }
}

#[test]
fn what_passed_when_it_was_trusted_sends_the_agent_back_if_it_then_fails() {
    let mut agent = trusted();
    agent.call(write("a.js", "// error: broken\n"));
    assert!(agent.end_turn().unwrap().contains("`bash test.sh` fails"));
}

#[test]
fn a_check_needs_no_index_in_gos_cache_and_its_output_is_quoted_without_colours() {
    let script = "printf '\\e[31mError: %s\\e[0m' \"$GODEBUG\"; exit 1\n";
    let answer = project("[bash, run.sh]", &[("run.sh", script)]).guard("trust");
    assert!(answer.ends_with("goindex=0"), "{answer}");
}

#[test]
fn a_check_that_cannot_start_is_the_persons_to_mend() {
    let mut agent = project("[bash, run.sh]", &[("run.sh", "no-such-runner\n")]);
    let answer = agent.guard("trust");
    assert!(answer.contains("cannot start") && answer.contains("no-such-runner"), "{answer}");
    agent.call(write("a.js", "// b\n"));
    assert_eq!(agent.end_turn(), None);
    assert_eq!(agent.report().as_json()["tests"], "not-run");
    for command in ["", "doctor"] {
        assert!(agent.guard(command).contains("`bash run.sh` cannot start"), "{command}");
    }

    assert_eq!(agent.guard("trust --retry"), "Tried `bash run.sh` once: it cannot start.");
    assert!(
        ask(&agent, json!({ "view": "chat" }))["alerts"].to_string().contains("no-such-runner")
    );

    agent.save("run.sh", "true\n");
    assert_eq!(agent.guard("trust"), "Tried `bash run.sh` once: it passes.");
    assert!(agent.guard("doctor").starts_with("Nothing needs fixing"));
}

#[test]
fn a_check_that_was_never_tried_and_cannot_start_sends_nobody_back() {
    for key in ["finishChecks", "criticalChecks"] {
        let checks = json!([{ "match": ["*.js"], "command": ["no-such-runner"] }]);
        let mut agent = Agent::new(json!({ "policy-strict-gate": { key: checks } }), &[]);
        agent.call(write("a.js", "// b\n"));
        assert_eq!(agent.end_turn(), None, "{key}");
        assert!(agent.guard("").contains("`no-such-runner` cannot start"), "{key}");
    }
}

#[test]
fn the_agent_answers_for_a_check_that_its_own_change_keeps_from_starting() {
    for change in [bash("rm test.sh"), write("test.sh", "no-such-runner\n")] {
        let mut agent = trusted();
        agent.call(write("a.js", "// b\n"));
        agent.call(change);
        assert!(agent.end_turn().unwrap().contains("`bash test.sh` fails"));
    }
}

#[test]
fn a_check_that_the_agent_has_just_passed_is_not_run_again() {
    for line in ["bash test.sh", "cd . && bash test.sh 2>&1"] {
        let mut agent = trusted();
        agent.call(write("a.js", "// b\n"));
        agent.call(bash(line));
        agent.call(write("README.md", "Notes.\n"));
        agent.call(bash("git commit -qam second"));
        assert_eq!((agent.end_turn(), runs(&agent)), (None, 2), "{line}");
        assert_eq!(agent.report().as_json()["tests"], "passed", "{line}");
    }
}

#[test]
fn any_other_run_of_the_agents_leaves_the_check_to_be_run() {
    type Afterwards = fn(&mut Agent);
    let cases: [(&str, Afterwards); 11] = [
        ("bash test.sh | cat", |_| ()),
        ("bash test.sh; true", |_| ()),
        ("bash test.sh --quick", |_| ()),
        ("SKIP=1 bash test.sh", |_| ()),
        ("export SKIP; bash test.sh", |_| ()),
        ("env -u HOME bash test.sh", |_| ()),
        ("bash test.sh && echo '// c' > a.js", |_| ()),
        ("bash test.sh", |agent| drop(agent.call(write("data.json", "{}")))),
        ("bash test.sh", |agent| drop(agent.during("pip install x", |_| ()))),
        ("bash test.sh", |agent| drop(agent.call(tool("mcp__db__reset", json!({}))))),
        ("bash test.sh", |agent| agent.save("a.js", "// the person's\n")),
    ];
    for (number, (line, afterwards)) in cases.into_iter().enumerate() {
        let mut agent = trusted();
        agent.call(write("a.js", "// b\n"));
        agent.call(bash(line));
        afterwards(&mut agent);
        assert_eq!((agent.end_turn(), runs(&agent)), (None, 3), "case {number}: {line}");
    }
}

#[cfg(unix)]
#[test]
fn a_runner_that_gives_no_verdict_when_it_is_trusted_has_not_started() {
    let mut agent = project("[./pytest]", &[("pytest", "#!/bin/sh\ncat says.js\nexit 3\n")]);
    agent.sh("chmod +x pytest; echo 'The tool is not in the cache.' > says.js");
    assert!(agent.guard("trust").contains("cannot start"));
    agent.call(write("a.js", "// b\n"));
    agent.call(bash("./pytest"));
    assert_eq!((agent.end_turn(), &agent.report().as_json()["tests"]), (None, &json!("not-run")));

    agent.call(write("says.js", "// Another crash.\n"));
    assert!(agent.end_turn().unwrap().contains("`./pytest` fails"));
}

#[test]
fn a_build_and_a_formatter_bring_no_notice_and_no_mark() {
    let rules = "rules: [{deny: write, match: [dist/**], by: [npm run build]}]";
    let scripts = json!({ "scripts": { "build": "tsc", "fix": "eslint --fix ." } }).to_string();
    let files = [(".dsh/guard.yml", rules), (".gitignore", "dist\n"), ("package.json", &scripts)];
    let mut agent = Agent::new(json!({}), &files);
    agent.sh("git init -q && git add -A && git commit -qm first");
    agent.call(write("a.js", "let a=1\n"));
    assert_eq!(
        agent.during("npm run fix", |agent| agent.save("a.js", "const a = 1\n")).notices,
        ""
    );
    agent.during("npm run build", |agent| agent.save("dist/a.js", "const a = 1\n"));
    assert_eq!(agent.report().as_json()["files"].as_array().unwrap().len(), 1);
    let turns = ask(&agent, json!({ "view": "chat" }))["turns"].to_string();
    assert!(turns.contains("dist/a.js") && !turns.contains(r#""unnamed":true"#), "{turns}");
}

#[test]
fn a_later_turns_failure_is_not_laid_on_an_earlier_one_and_goes_with_its_rewind() {
    let mut agent = project("[bash, test.sh]", &[("b.js", "Error: broken before\n")]);
    agent.guard("trust");
    for (turn, file, text) in [(1, "a.js", "// b\n"), (2, "c.js", "// broken\nError: broken\n")] {
        agent.say("Go on with the next thing.");
        agent.hear(json!({ "type": "turnStart", "turn": turn }));
        agent.call(write(file, text));
        assert_eq!(agent.end_turn().is_some(), turn == 2);
        agent.hear(json!({ "type": "turnEnd" }));
    }
    let turns = |agent: &Agent| ask(agent, json!({ "view": "chat" }))["turns"].clone();
    let before = turns(&agent);
    assert_eq!([&before[0]["isSurprise"], &before[1]["isSurprise"]], [true, false]);
    assert!(before[0]["details"].to_string().contains("Error: broken before"), "{before}");

    agent.guard("rewind");
    assert!(turns(&agent).as_array().unwrap().iter().all(|turn| turn["isSurprise"] != true));
    assert!(agent.guard("").starts_with("No problem is open."), "{}", agent.guard(""));
}

#[test]
fn the_preview_of_a_rewind_says_that_commits_stay() {
    let mut agent = project("[bash, test.sh]", &[]);
    agent.call(bash("echo '// b' > a.js && git commit -qam second"));
    let notes = ask(&agent, json!({ "view": "rewind" }))["notes"].to_string();
    assert!(notes.contains("The commits stay in git."), "{notes}");
}
