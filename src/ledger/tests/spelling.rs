//! Names that differ only in case or in Unicode form. These hold on any disk, and on one that
//! ignores case they are about one place with two names.

use std::fs;

use serde_json::json;

use super::{recorded, snapshot, wait_for_locks, with_limits};
use crate::engine::tests::agent::{Agent, tool, write};
use crate::sys::faults;

/// In two steps, as one must with `git mv`.
fn rename(agent: &Agent, from: &str, to: &str) {
    let [from, aside, to] = [from, "t", to].map(|name| agent.root().join(name));
    fs::rename(from, &aside).unwrap();
    fs::rename(aside, to).unwrap();
}

fn agent_renames(agent: &mut Agent, from: &str, to: &str) {
    agent.during(&format!("mv {from} t; mv t {to}"), |agent| rename(agent, from, to));
}

fn names(agent: &Agent) -> Vec<String> {
    let all = snapshot(&agent.root()).into_keys().skip(1);
    all.map(|name| name.to_str().unwrap().replace('\\', "/")).collect()
}

/// Rewinds what `work` does, and brings it back.
fn goes_back_and_forth(agent: &mut Agent, work: impl FnOnce(&mut Agent)) {
    let before = snapshot(&agent.root());
    work(agent);
    let after = snapshot(&agent.root());
    assert_ne!(before, after);
    for (command, expected) in [("rewind", &before), ("redo", &after), ("rewind", &before)] {
        let said = agent.guard(command);
        assert_eq!(snapshot(&agent.root()), *expected, "{command}: {said}");
        assert!(!said.contains("\nleft "), "{command}: {said}");
    }
}

#[test]
fn a_rename_of_case_goes_back_with_or_without_copies() {
    for rows in [json!({}), with_limits(json!({ "ledgerCopies": false }))] {
        for (from, to) in [("button.js", "Button.js"), ("lib", "Lib"), ("Ui", "ui")] {
            let files =
                [("button.js", "1"), ("lib/m.js", "2"), ("lib/in/n.js", "3"), ("Ui/a", "4")];
            let mut agent = Agent::new(rows.clone(), &files);
            goes_back_and_forth(&mut agent, |agent| agent_renames(agent, from, to));
        }
    }
}

#[test]
fn a_rename_of_case_goes_back_with_the_edits_around_it() {
    let mut agent = Agent::new(json!({}), &[("a.js", "1"), ("lib/m.js", "2"), ("lib/old.js", "3")]);
    goes_back_and_forth(&mut agent, |agent| {
        agent.call(write("a.js", "4"));
        agent.during("rm lib/old.js", |agent| {
            fs::remove_file(agent.root().join("lib/old.js")).unwrap();
        });
        agent_renames(agent, "a.js", "A.js");
        agent_renames(agent, "lib", "Lib");
        agent.call(write("Lib/m.js", "5"));
        agent.call(write("Lib/new/n.js", "6"));
    });
}

#[test]
fn a_rewind_of_a_rename_of_case_that_is_killed_at_any_write_can_be_finished() {
    for (from, to) in [("button.js", "Button.js"), ("lib", "Lib")] {
        for writes in 0.. {
            let mut agent = Agent::new(json!({}), &[("button.js", "1"), ("lib/m.js", "2")]);
            let before = snapshot(&agent.root());
            agent_renames(&mut agent, from, to);
            let scratch = agent.scratch();
            faults::kill_after(writes, &scratch);
            agent.guard("rewind");
            let has_survived = faults::about_to_write(&scratch).is_ok();
            faults::revive(&scratch);
            wait_for_locks(&agent);
            let said = agent.another_dsh().guard("rewind");
            // Where the disk tells the two names apart, the kill can leave the new folder, empty.
            let _ = std::fs::remove_dir(agent.root().join(to));
            assert_eq!(snapshot(&agent.root()), before, "{to} after {writes} writes: {said}");
            if has_survived {
                break;
            }
        }
    }
}

#[test]
fn the_agent_takes_back_its_own_rename_of_case() {
    let mut agent = Agent::new(json!({}), &[("button.js", "1")]);
    agent_renames(&mut agent, "button.js", "Button.js");
    assert_eq!(agent.use_tool("strict_undo", json!({}))["ok"], true);
    assert_eq!(
        (names(&agent), agent.file("button.js")),
        (vec!["button.js".into()], Some("1".into()))
    );
}

#[test]
fn the_persons_later_edit_goes_back_to_the_old_spelling() {
    let mut agent = Agent::new(json!({}), &[("button.js", "1\n")]);
    agent_renames(&mut agent, "button.js", "Button.js");
    agent.save("Button.js", "1\n2\n");
    let said = agent.guard("rewind");
    assert_eq!(names(&agent), ["button.js"], "{said}");
    assert_eq!(agent.file("button.js").unwrap(), "1\n2\n");
}

#[test]
fn a_file_that_is_made_anew_in_another_case_gives_way_to_the_old_one() {
    let mut agent = Agent::new(json!({}), &[("Both.txt", "old")]);
    goes_back_and_forth(&mut agent, |agent| {
        let command = json!({ "command": "Remove-Item Both.txt; Set-Content both.txt x" });
        agent.call_with(tool("pwsh", command), |agent, _| {
            fs::remove_file(agent.root().join("Both.txt")).unwrap();
            agent.save("both.txt", "x");
            json!({ "exitCode": 0 })
        });
    });
}

#[test]
fn a_file_and_a_folder_of_one_name_in_two_cases_change_places() {
    let mut agent = Agent::new(json!({}), &[("docs", "a file")]);
    goes_back_and_forth(&mut agent, |agent| {
        agent.during("rm docs; mkdir Docs; echo > Docs/a", |agent| {
            fs::remove_file(agent.root().join("docs")).unwrap();
            agent.save("Docs/a", "\n");
        });
    });
}

#[test]
fn a_rule_and_a_typed_path_find_a_name_that_is_stored_decomposed() {
    let (typed, stored) = ("caf\u{e9}/\u{30ac}", "cafe\u{301}/\u{30ab}\u{3099}");
    let rules = format!("rules:\n  - deny: write\n    match: {typed}.md\n");
    let [ruled, free] = ["md", "txt"].map(|extension| format!("{stored}.{extension}"));
    let mut agent =
        Agent::new(json!({}), &[(".dsh/guard.yml", &rules), (&ruled, "1"), (&free, "2")]);
    assert_eq!(agent.call(write(&ruled, "x")).kind, "deny");
    assert_eq!(agent.during("rm -r ./c*", |_| ()).kind, "deny");
    agent.call(write(&free, "x"));
    agent.guard(&format!("undo {typed}.txt"));
    assert_eq!(agent.file(&free).unwrap(), "2");
}

#[test]
fn another_case_is_the_same_file_only_if_the_disk_says_so() {
    let files =
        [(".dsh/guard.yml", "rules:\n  - deny: write\n    match: core/**\n"), ("core/a", "1")];
    let mut agent =
        Agent::new(json!({}), &[files[0], files[1], ("Lib/m.js", "1"), ("Gone.js", "2")]);
    let is_one = agent.file("lib/M.js").is_some();
    assert_eq!(agent.call(write("CORE/b", "")).kind == "deny", is_one);

    agent.say("Next.");
    agent.call(write("lib/M.js", "3"));
    let expected = if is_one { "modified Lib/m.js Agent Person" } else { "added lib/M.js Agent" };
    assert_eq!(recorded(&agent).last().unwrap(), expected);
    agent.during("rm Gone.js", |agent| fs::remove_file(agent.root().join("Gone.js")).unwrap());
    let said = agent.guard("undo LIB/M.JS gone.JS");
    assert_eq!(said.contains("restored Gone.js\nrestored Lib/m.js"), is_one, "{said}");
    assert_eq!(agent.file("lib/M.js").unwrap(), if is_one { "1" } else { "3" });
}

#[test]
fn a_broken_file_is_listed_once_after_a_rename_of_case() {
    let mut agent = Agent::new(json!({}), &[]);
    agent.call(write("broken.py", "a = = 1\n"));
    agent_renames(&mut agent, "broken.py", "Broken.py");
    let told = agent.end_turn().unwrap();
    assert!(told.contains("Broken.py") && !told.contains("broken.py"), "{told}");
}

#[test]
fn a_gitignore_is_read_as_git_reads_it_on_this_disk() {
    let mut agent = Agent::new(json!({}), &[(".gitignore", "Private.txt\n")]);
    let is_one = agent.file(".GITIGNORE").is_some();
    agent.call(write("private.txt", "1"));
    assert_eq!(super::records(&agent)[0].files[0].ignored, is_one);
}

#[test]
#[cfg(windows)]
fn a_folder_that_is_new_in_the_root_of_a_drive_is_outside() {
    let mut agent = Agent::new(json!({}), &[]);
    let name = agent.root().parent().unwrap().file_name().unwrap().to_str().unwrap().to_owned();
    let drive = agent.root().ancestors().last().unwrap().to_owned();
    let workspace = crate::workspace::Workspace::new(agent.root().to_str().unwrap());
    let file = drive.join(format!("made{name}")).join("a.txt");
    let real = workspace.resolve(&workspace.absolute(file.to_str().unwrap()));
    assert_eq!(*real, crate::workspace::path::from_native(&file));

    agent.call(write(file.to_str().unwrap(), "x"));
    let said = agent.guard("rewind");
    let is_left = fs::remove_dir_all(file.parent().unwrap()).is_ok();
    assert!(said.contains(&format!("removed {}", &*real)) && !is_left, "{said}");
}

#[test]
#[cfg(windows)]
fn a_typed_path_may_have_backslashes() {
    let mut agent = Agent::new(json!({}), &[("Lib/m.js", "1")]);
    agent.call(write("Lib/m.js", "2"));
    assert!(agent.guard(r"undo Lib\M.js").contains("restored Lib/m.js"));
}
