//! An answer says what is so, and nothing that is needless.

use serde_json::json;

use super::{project, records, says, turn};
use crate::engine::tests::agent::{Agent, bash};

#[test]
fn a_conflict_has_the_number_of_its_line_on_disk() {
    let (shorten, collide) = ("sed -i 2,7d n", "sed -i s/^20$/agent/ n");
    for commands in [[shorten, collide], [collide, shorten]] {
        for between in ["true", "sed -i s/^12$/mine/ n"] {
            let mut agent = Agent::new(json!({}), &[]);
            agent.sh("seq 30 > n");
            agent.call(bash(commands[0]));
            agent.sh(between);
            agent.call(bash(commands[1]));
            agent.end_turn();
            agent.sh("sed -i s/agent/mine/ n");
            says(&agent, "rewind", "line 14 is now:\n    | mine\n");
        }
    }
}

#[test]
fn keeping_the_only_lines_that_changed_finishes_the_turn_and_offers_no_redo() {
    for command in ["echo agent > n", "rm n"] {
        let mut agent = Agent::new(json!({}), &[("n", "old\n")]);
        turn(&mut agent, command);
        agent.save("n", "mine\n");
        says(&agent, "undo --keep-mine n --dry-run", "Would keep your lines in n");
        assert_eq!(
            agent.guard("undo --keep-mine n"),
            format!(
                "Kept your lines in n, where nothing else was left to change. \
                 That finishes “Please run {command}” (just now)."
            )
        );
        says(&agent, "rewind", "Nothing left to rewind");
    }
}

#[test]
fn packages_are_to_be_reinstalled_only_if_other_ones_are_asked_for() {
    let manifest =
        "\u{feff}{ \"scripts\": { \"test\": \"tape\" }, \"devDependencies\": { \"a\": \"1\" } }";
    for (command, is_told) in [
        ("sed -i s/tape/ava/ package.json", false),
        ("sed -i s/1/2/ package.json", true),
        ("echo a > requirements.txt", true),
    ] {
        let mut agent = Agent::new(json!({}), &[("package.json", manifest)]);
        turn(&mut agent, command);
        for input in ["rewind", "redo"] {
            let said = agent.guard(input);
            assert_eq!(said.contains("Reinstall"), is_told, "{command}: {said}");
        }
    }
}

#[test]
fn an_ordinary_commit_needs_no_notice() {
    for (commands, is_told) in [
        (&["echo x > src/a.txt; git commit -qam x"][..], false),
        (&["echo x > src/a.txt; git add src", "git commit -qm x"], false),
        (&["git commit -qm x", "echo x > src/a.txt; git add src"], true),
        (&["echo x > src/a.txt; git commit -qam x --amend"], true),
        (&["git switch -qc other; echo x > src/a.txt; git commit -qam x"], true),
    ] {
        let mut agent = project(json!({}));
        for command in commands {
            agent.call(bash(command));
        }
        let said = agent.guard("undo");
        assert_eq!(said.contains("git's"), is_told, "{commands:?}: {said}");
        assert_eq!(agent.file("src/a.txt").unwrap(), "a\n");
    }
}

#[test]
fn a_call_with_several_records_is_listed_once() {
    let mut agent = Agent::new(json!({}), &[("n", "old\n")]);
    agent.during("sed -i s/old/agent/ n && npm test", |agent| {
        agent.save("n", "agent\n");
        agent.pass_seconds(10);
        agent.save("n", "agent\nmine\n");
    });
    assert_eq!(records(&agent).len(), 2);
    let said = agent.guard("changes");
    assert_eq!(["call-1", "modified n"].map(|part| said.matches(part).count()), [1, 2], "{said}");
    says(&agent, "undo --force n", "Took back 1 file");
    says(&agent, "changes", "in calls: 1.");
}

#[test]
fn undo_says_that_it_leaves_the_index_alone_only_if_the_call_changed_it() {
    for (command, changes_index) in
        [("sh rewrite.sh", false), ("git reset --hard && git clean -fd", true), ("rm .env", false)]
    {
        let files = [("a.txt", "a\n"), (".gitignore", ".env\n"), ("rewrite.sh", "echo x > a.txt")];
        let mut agent = Agent::new(json!({}), &files);
        agent.sh("git init -q && git add . && git commit -qm first");
        agent.sh("echo staged >> a.txt && git add a.txt && echo KEY=1 > .env");
        agent.call(bash(command));
        let said = agent.guard("undo");
        assert_eq!(agent.sh("cat a.txt .env"), "a\nstaged\nKEY=1\n", "{said}");
        assert_eq!(said.contains("index or stash changed"), changes_index, "{command}: {said}");
    }
}
