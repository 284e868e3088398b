//! A moved file goes back as one file, with the edits that it has had since.

use serde_json::json;

use super::{says, turn, without_git};
use crate::engine::tests::agent::Agent;

/// Two of the files are empty, so that only their folders tell them apart.
fn project() -> Agent {
    let agent = Agent::new(json!({}), &[("test/x/init", ""), ("test/y/init", "")]);
    agent.sh("seq 9 > test/a; seq 20 > test/b; printf '\\0' > test/image; sleep 0.1");
    agent
}

#[test]
fn a_file_that_was_moved_and_replaced_by_a_shim_leaves_no_copy_behind() {
    let mut agent = project();
    let before = without_git(&agent.root());
    turn(&mut agent, "mkdir lib && mv test/a lib/a && echo shim > test/a");
    assert!(!agent.guard("changes").contains("cannot be undone"));
    let said = agent.guard("rewind");
    assert_eq!(without_git(&agent.root()), before, "{said}");
}

#[test]
fn a_renamed_folder_goes_back_with_the_persons_edits_and_each_file_counts_once() {
    for edit in
        ["echo mine >> $d/a", "echo mine > $d/y/init", "echo mine >> $d/image", "seq 400000 > $d/a"]
    {
        let (mut agent, expected) = (project(), project());
        turn(&mut agent, "mv test tests");
        agent.sh(&format!("d=tests; {edit}"));
        expected.sh(&format!("d=test; {edit}"));
        let edited = without_git(&agent.root());
        let said = agent.guard("rewind");
        assert!(said.starts_with("Took back 5 files"), "{edit}: {said}");
        assert!(said.contains("\nmoved tests/b to test/b\n"), "{edit}: {said}");
        assert!(without_git(&agent.root()) == without_git(&expected.root()), "{edit}: {said}");
        let said = agent.guard("redo");
        assert!(without_git(&agent.root()) == edited, "{edit}: {said}");
    }
}

#[test]
fn a_file_that_the_agent_moved_and_edited_goes_back_with_only_the_persons_edit() {
    let (rename, edit) = ("mv test tests", "sed -i 1s/1/agent/ tests/a");
    for commands in [&[rename, edit][..], &[&*format!("{rename}; {edit}")]] {
        let mut agent = project();
        for command in commands {
            turn(&mut agent, command);
        }
        agent.sh("echo mine >> tests/a");
        let said = agent.guard("rewind --to 1");
        assert_eq!(agent.file("test/a"), Some(agent.sh("seq 9; echo mine")), "{said}");
        assert_eq!(agent.sh("echo *"), "test\n", "{said}");
    }
}

#[test]
fn a_conflict_in_a_moved_file_does_not_split_it_in_two() {
    for (flag, first_line) in [("--keep-mine", "mine\n"), ("--force", "1\n")] {
        let mut agent = project();
        turn(&mut agent, "mv test tests; sed -i 1s/1/agent/ tests/a");
        agent.sh("sed -i 1s/agent/mine/ tests/a");
        says(&agent, "rewind --partial", "line 1 is now:\n    | mine");
        assert_eq!(agent.sh("echo test*/[ab]"), "test/b tests/a\n");
        let said = agent.guard(&format!("rewind {flag} tests/a"));
        assert_eq!(
            agent.sh("echo test*/a; head -1 test/a"),
            format!("test/a\n{first_line}"),
            "{said}"
        );
    }
}

#[test]
fn an_edit_to_a_copy_or_to_a_namesake_is_not_carried_into_another_file() {
    for command in ["cp test/a a; echo agent >> test/a", "rm test/a; seq 50 60 > a"] {
        let mut agent = project();
        turn(&mut agent, command);
        agent.sh("echo mine >> a");
        says(&agent, "undo", "left a: it has changed since");
        assert_eq!(agent.file("test/a"), Some(agent.sh("seq 9")), "{command}");
    }
}

#[test]
fn a_dry_run_does_not_count_a_folder_whose_file_is_left() {
    let mut agent = project();
    turn(&mut agent, "mkdir lib; echo agent > lib/a");
    agent.save("lib/a", "mine");
    says(&agent, "undo lib/a --dry-run", "No file was taken back");
}

#[test]
fn a_file_that_a_later_turn_has_changed_keeps_its_new_name() {
    let mut agent = project();
    turn(&mut agent, "mv test/a a");
    turn(&mut agent, "echo later >> a");
    says(&agent, "undo --call call-1", "left a: it has changed since, in");
    assert_eq!(agent.file("test/a"), None);
    agent.guard("rewind --to 1");
    assert_eq!([agent.file("test/a"), agent.file("a")], [Some(agent.sh("seq 9")), None]);
}
