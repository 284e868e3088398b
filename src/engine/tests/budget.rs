//! What becomes of a call once its time for facts is spent. None of these commands is run.

use std::time::Duration;

use serde_json::json;

use super::agent::{Agent, bash};
use super::dry_runs::{prompt, route};
use crate::sys::budget::TIME_IN_TESTS;

const WIDE: [&str; 4] =
    ["find . -name '*.orig' -delete", "rm -r src", "rm src/*.orig", "git clean -fd"];

fn project(rule_file: &str) -> Agent {
    let files = [(".dsh/guard.yml", rule_file), ("src/a.orig", "a"), ("db/a.sql", "b")];
    let agent = Agent::new(json!({}), &files);
    agent.sh("git init -q; git add .dsh db; git commit -qm Start");
    agent.set_prompts(true);
    agent
}

#[test]
fn the_reviewer_hears_that_the_files_are_too_many_to_list() {
    let mut agent = project("");
    for command in WIDE {
        assert!(!prompt(&mut agent, &bash(command)).contains("too many"), "{command}");
    }
    TIME_IN_TESTS.set(Duration::ZERO);
    for command in WIDE.into_iter().chain(["find / -name '*.orig' -delete"]) {
        let prompt = prompt(&mut agent, &bash(command));
        assert!(prompt.contains("too many to list"), "{command}: {prompt}");
        assert!(!prompt.contains("(can be undone)"), "{command}: {prompt}");
    }
    assert!(prompt(&mut agent, &bash("rm src/a.orig")).contains("(can be undone)"));
}

#[test]
fn the_home_and_the_root_go_to_the_person_with_no_time_for_a_walk() {
    let mut agent = project("");
    TIME_IN_TESTS.set(Duration::ZERO);
    for command in ["find / -delete", "find ~ -mindepth 1 -delete", "find ~ -type f | xargs rm"] {
        assert_eq!(route(&mut agent, &bash(command)), "ask", "{command}");
    }
}

#[test]
fn an_undecided_rule_or_critical_path_goes_to_the_person_or_is_refused_with_a_way_out() {
    for rule_file in [
        "rules: [{deny: write, match: '**/*.sql'}]",
        "rules: [{deny: delete, match: '**/*.sql'}]",
        "criticalPaths: ['**/*.sql']",
    ] {
        let mut agent = project(rule_file);
        for (time, expected) in [(Duration::from_hours(1), "review"), (Duration::ZERO, "ask")] {
            TIME_IN_TESTS.set(time);
            for command in WIDE {
                assert_eq!(route(&mut agent, &bash(command)), expected, "{rule_file}: {command}");
            }
        }
        assert_eq!(route(&mut agent, &bash("rm src/a.orig")), "review");
        agent.set_prompts(false);
        let refusal = agent.during("rm -r src", |_| panic!("it ran")).reason;
        for part in ["too many files to list in 2 s", "a smaller folder", "/guard allow src"] {
            assert!(refusal.contains(part), "{refusal}");
        }
        agent.guard("allow src");
        assert_eq!(route(&mut agent, &bash("rm -r src")), "free");
    }
}

#[test]
fn a_rule_that_needs_no_walk_still_refuses() {
    let mut agent = project("rules: [{deny: write, match: '**/*.sql'}, {deny: run, match: make}]");
    TIME_IN_TESTS.set(Duration::ZERO);
    for command in ["rm -r a* db/a.sql", "rm -r src; make"] {
        assert_eq!(route(&mut agent, &bash(command)), "deny", "{command}");
    }
}

#[test]
fn files_that_could_not_be_checked_for_secrets_are_not_staged_unasked() {
    let mut agent = project("");
    assert_eq!(route(&mut agent, &bash("git add -A")), "review");
    TIME_IN_TESTS.set(Duration::ZERO);
    assert_eq!(route(&mut agent, &bash("git add -A")), "ask");
    assert_eq!(route(&mut agent, &bash("git commit -am x")), "review");
}

#[test]
fn an_ignored_file_that_was_not_listed_in_time_can_still_be_put_back() {
    let mut agent = project("");
    agent.save(".gitignore", "*.orig\n");
    TIME_IN_TESTS.set(Duration::ZERO);
    let delete = |agent: &Agent| std::fs::remove_file(agent.root().join("src/a.orig")).unwrap();
    agent.during("find .. -name '*.orig' -delete", delete);
    agent.guard("undo src/a.orig");
    assert_eq!(agent.file("src/a.orig").as_deref(), Some("a"));
}
