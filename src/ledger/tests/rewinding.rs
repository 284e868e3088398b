//! Turns go back and forth, around the person's edits.

use serde_json::json;

use super::{
    project, recorded, records, says, tracker, turn, wait_for_locks, with_limits, without_git,
};
use crate::engine::tests::agent::{Agent, bash, script, write};
use crate::ledger::timeline::Timeline;
use crate::sys::faults;

#[test]
fn turns_are_rewound_one_by_one_or_together_and_redone() {
    let mut agent = project(json!({}));
    let mut trees = vec![without_git(&agent.root())];
    for command in ["echo 1 > src/a.txt", "mv src lib", "mkdir new; rm notes.txt"] {
        turn(&mut agent, command);
        trees.push(without_git(&agent.root()));
    }
    for (input, expected) in [
        ("rewind", 2),
        ("rewind", 1),
        ("redo", 2),
        ("rewind --to 2", 0),
        ("rewind", 0),
        ("redo", 2),
        ("redo", 3),
        ("redo", 3),
        ("rewind", 2),
    ] {
        let said = agent.guard(input);
        assert_eq!(without_git(&agent.root()), trees[expected], "{input}: {said}");
    }
    says(&agent, "changes", "“Please run mkdir new; rm notes.txt” (taken back)");
    says(&agent, "changes", "“Please run mv src lib”\n");
}

#[test]
fn redo_outlasts_later_turns_and_merges_and_a_path_brings_back_one_file() {
    for (input, has_other) in [("redo", true), ("redo n", false), ("undo n", false)] {
        let mut agent = Agent::new(json!({}), &[("n", "1\n2\n3\n4\n"), ("m", "1\n2\n3\n4\n")]);
        turn(&mut agent, "sed -i 1s/1/first/ n m; touch other");
        agent.guard("rewind");
        turn(&mut agent, "sed -i 4s/4/later/ m");
        says(&agent, input, "Brought back");
        assert_eq!(agent.file("n").unwrap(), "first\n2\n3\n4\n", "{input}");
        assert_eq!(agent.file("other").is_some(), has_other, "{input}");
        agent.guard("redo");
        assert_eq!(agent.file("m").unwrap(), "first\n2\n3\nlater\n", "{input}");
        says(&agent, "redo", "nothing to redo");
    }
}

#[test]
fn no_answer_shows_the_id_of_an_undo_or_of_the_conversation() {
    let mut agent = Agent::new(json!({}), &[]);
    agent.switch_to("session-c17d");
    turn(&mut agent, "touch a");
    for input in ["rewind --dry-run", "rewind", "redo", "undo", "redo", "undo a", "changes"] {
        let said = agent.guard(input);
        assert!(said.contains("“Please run touch a”"), "{input}: {said}");
        assert!(!said.contains("undo-") && !said.contains("session-"), "{input}: {said}");
    }
}

#[test]
fn paths_that_were_last_changed_in_different_turns_all_go_back() {
    let mut agent = Agent::new(json!({}), &[("a", "0\n"), ("b", "0\n"), ("c", "0\n")]);
    turn(&mut agent, "echo 1 | tee a b");
    turn(&mut agent, "echo 2 > b");
    says(&agent, "undo a b c", "There is nothing to take back in: c");
    assert_eq!(agent.sh("cat a b"), "0\n1\n");
}

#[test]
fn a_rewind_that_left_a_file_is_finished_by_the_same_command() {
    for first in ["rewind --partial", "undo"] {
        let mut agent = Agent::new(json!({}), &[("a", "old\n"), ("b", "old\n")]);
        turn(&mut agent, "touch earlier");
        turn(&mut agent, "echo new | tee a b");
        agent.save("b", "mine\n");
        says(&agent, first, "The same command tries again");
        agent.save("b", "new\n");
        agent.guard(first.trim_end_matches(" --partial"));
        assert_eq!(agent.sh("echo *; cat a b"), "a b earlier\nold\nold\n", "{first}");
    }
}

#[test]
fn a_lost_or_damaged_record_is_told_and_no_older_turn_goes_back_in_its_place() {
    for damage in ["echo '{' >", "rm"] {
        let mut agent = Agent::new(json!({}), &[]);
        turn(&mut agent, "touch older");
        turn(&mut agent, "touch newer");
        let newest = records(&agent).pop().unwrap().name;
        agent.sh(&format!("cd ../home/rule-guard/ledger/1/workspaces/*/ && {damage} {newest}"));
        for input in ["rewind", "undo"] {
            says(&agent, input, "the record of the newest changes is missing or damaged");
        }
        assert!(agent.file("older").is_some(), "{damage}");
        let said = agent.guard("rewind");
        says(&agent, said.rsplit_once("/guard ").unwrap().1, "missing or damaged");
        assert_eq!(agent.sh("echo *"), "newer\n", "{damage}");
    }
}

#[test]
fn turns_go_by_their_numbers_when_the_clock_has_gone_back() {
    let mut agent = Agent::new(json!({}), &[]);
    turn(&mut agent, "touch older");
    turn(&mut agent, "touch newer");
    let [older, newer] = <[_; 2]>::try_from(records(&agent)).unwrap();
    let folder = &tracker(&agent).records.folder;
    let mut earlier = newer.clone();
    earlier.call.started -= jiff::SignedDuration::from_hours(1);
    std::fs::write(format!("{folder}/{}", newer.name), json!(earlier).to_string()).unwrap();
    agent.guard("rewind");
    assert_eq!(agent.sh("echo *"), "older\n");
    let timeline = Timeline::new(vec![earlier, older]);
    let order: Vec<_> = timeline.turns(|_| true).iter().map(|call| call.turn).collect();
    assert_eq!(order, [Some(3), Some(2)]);
}

#[test]
fn each_undo_walks_back_a_turn_and_redo_or_its_id_reverses_it() {
    let mut agent = Agent::new(json!({}), &[("n", "0\n")]);
    for n in 1..=3 {
        turn(&mut agent, &format!("echo {n} > n"));
    }
    says(&agent, "undo", "To reverse this: /guard redo");
    for (input, expected) in
        [("undo", 1), ("redo", 2), ("undo", 1), ("undo", 0), ("undo", 0), ("redo", 1), ("undo", 0)]
    {
        let said = agent.guard(input);
        assert_eq!(agent.file("n").unwrap(), format!("{expected}\n"), "{input}: {said}");
    }
    let last_undo = records(&agent).pop().unwrap().call.id;
    says(&agent, &format!("undo --call {last_undo}"), "To reverse this: /guard redo");
    assert_eq!(agent.file("n").unwrap(), "1\n");
    agent.guard("redo");
    assert_eq!(agent.file("n").unwrap(), "0\n");
}

#[test]
fn an_undo_that_names_no_call_never_reverses_an_earlier_undo() {
    let mut agent = Agent::new(json!({}), &[("db", "rows")]);
    turn(&mut agent, "rm db");
    agent.guard("undo");
    says(&agent, "undo --dry-run", "nothing to undo");
    turn(&mut agent, "true");
    says(&agent, "undo", "nothing to undo");
    for n in 1..=3 {
        turn(&mut agent, &format!("echo {n} > b"));
    }
    agent.guard("undo --turn 6");
    agent.guard("undo --turn 5");
    agent.guard("undo b");
    assert_eq!((agent.file("b"), agent.file("db").is_some()), (None, true));
    agent.say("Next.");
    for text in ["bad", "worse"] {
        agent.call(write("db", text));
    }
    let oks = [(); 3].map(|()| agent.use_tool("strict_undo", json!({}))["ok"] == true);
    assert_eq!((oks, agent.file("db").unwrap()), ([true, true, false], "rows".to_owned()));
}

#[test]
fn later_edits_are_merged_for_the_person_and_a_conflict_stops_a_rewind() {
    let mut agent = Agent::new(json!({}), &[]);
    agent.sh("seq 700 | sed 's/$/\\r/' > long; echo old > main");
    turn(&mut agent, "sed -i 92s/92/agent/ long");
    agent.sh("sed -i 689s/689/person/ long");
    assert_eq!(agent.use_tool("strict_undo", json!({}))["ok"], false);
    says(&agent, "rewind", "restored long (other edits are kept)");
    assert_eq!(agent.sh("sed -n '92p;689p' long"), "92\r\nperson\r\n");

    turn(&mut agent, "touch helper; echo import > main");
    turn(&mut agent, "echo again > main");
    says(
        &agent,
        "undo --turn 3 --dry-run",
        "left main: it has changed since, in “Please run echo again",
    );
    agent.guard("rewind");
    agent.save("main", "mine");
    says(&agent, "rewind", "Nothing was changed");
    assert!(agent.file("helper").is_some());
    says(&agent, "rewind --partial", "removed helper");
    says(&agent, "rewind", "add --skip main");
    agent.guard("rewind --skip main");
    says(&agent, "rewind", "Nothing left to rewind");
    assert_eq!(agent.file("main").unwrap(), "mine");
}

#[test]
fn a_folder_in_a_files_place_is_a_conflict() {
    let mut agent = Agent::new(json!({}), &[("a", "old"), ("b", "old")]);
    turn(&mut agent, "rm a b");
    agent.save("b/mine", "mine");
    says(&agent, "rewind", "Nothing was changed");
    assert_eq!(agent.file("a"), None);
}

#[test]
fn a_file_that_became_a_folder_goes_back_whole_or_not_at_all() {
    let mut agent = Agent::new(json!({}), &[("util", "old")]);
    turn(&mut agent, "rm util; mkdir util; touch util/index other");
    agent.save("util/mine", "mine");
    let before = without_git(&agent.root());
    says(&agent, "rewind", "left util: a folder has taken its place");
    assert_eq!(without_git(&agent.root()), before);
    agent.sh("mv util/mine mine");
    agent.guard("rewind");
    assert_eq!(agent.sh("echo *; cat util"), "mine util\nold");
}

#[test]
fn an_archive_stays_if_a_later_call_of_its_turn_deleted_the_original_for_good() {
    for input in ["undo", "rewind --partial", "undo --call call-1", "undo big.csv.gz"] {
        let mut agent = Agent::new(with_limits(json!({ "ledgerMaxFileBytes": 1000 })), &[]);
        agent.sh("yes | head -5000 > big.csv");
        agent.call(script("gzip -k big.csv"));
        agent.call(script("rm big.csv"));
        says(&agent, input, "left big.csv.gz: something that its turn deleted");
        assert_eq!(agent.sh("echo *"), "big.csv.gz\n", "{input}");
        says(&agent, "undo big.csv.gz --force big.csv.gz", "removed big.csv.gz");
    }
}

#[test]
fn a_hard_link_that_is_split_is_told() {
    let mut agent = Agent::new(json!({}), &[("linked", "old\n"), ("single", "old\n")]);
    agent.sh("ln linked ../other-name");
    turn(&mut agent, "echo new | tee linked single");
    says(
        &agent,
        "rewind",
        "no longer hard-linked to its other names, and those keep what they hold: linked\n",
    );
    assert_eq!(agent.sh("cat linked single"), "old\nold\n");
}

#[test]
#[cfg(unix)]
fn an_owner_is_kept() {
    use std::os::unix::fs::MetadataExt;
    let mut agent = Agent::new(json!({}), &[("owned", "old\n")]);
    // Only root can give a file away. Anyone else can give it to another of their groups, if any.
    agent.sh("chown 1234:1234 owned || chgrp $(id -G | awk '{ print $NF }') owned");
    let root = agent.root();
    let owner = || root.join("owned").metadata().map(|file| (file.uid(), file.gid())).unwrap();
    let before = owner();
    turn(&mut agent, "echo new > owned");
    agent.guard("rewind");
    assert_eq!((agent.sh("cat owned").as_str(), owner()), ("old\n", before));
}

#[test]
fn what_a_call_added_stays_if_what_it_deleted_cannot_come_back() {
    let mut agent = Agent::new(with_limits(json!({ "ledgerMaxFileBytes": 1000 })), &[]);
    agent.sh("yes | head -5000 > results.csv; mkdir node_modules; echo patched > node_modules/a");
    turn(&mut agent, "gzip results.csv");
    for input in ["undo results.csv.gz", "rewind --partial"] {
        says(&agent, input, "left results.csv.gz: something that its turn deleted");
    }
    turn(&mut agent, "tar czf packed.tgz node_modules; rm -r node_modules");
    says(&agent, "rewind", "cannot be brought back: node_modules");
    assert_eq!(agent.sh("echo *"), "packed.tgz results.csv.gz\n");
}

#[test]
fn a_last_turn_with_no_files_or_a_stray_number_takes_no_older_turn_back() {
    let mut agent = project(json!({}));
    turn(&mut agent, "touch kept");
    for command in ["mkdir folder", "git commit -qm more"] {
        turn(&mut agent, command);
        says(&agent, "undo", "so nothing was changed");
    }
    for input in ["undo #2", "undo 3", "rewind 3"] {
        says(&agent, input, "rewind");
    }
    let (running, _) = agent.begin(&script("sleep 100"));
    says(&agent, "undo", "still running");
    let scratch = agent.scratch();
    faults::kill_after(0, &scratch);
    agent.end(running, json!({}));
    faults::revive(&scratch);
    wait_for_locks(&agent);
    says(&agent.another_dsh(), "changes", "dsh was killed during the call");
    assert!(agent.file("kept").is_some());
}

#[test]
fn a_killed_rewind_is_told_and_can_be_finished_and_leaves_nothing_behind() {
    let mut first = Agent::new(json!({}), &[("a", "old"), ("b", "old")]);
    turn(&mut first, "echo new | tee a b");
    first.close();
    let (agent, store) = (first.another_dsh(), first.data_dir().join("ledger"));
    // The intent, and then two staged files and one rename. The session's state is not counted,
    // since another thread writes it at a time of its own.
    faults::kill_after(1, &store);
    faults::kill_after(3, &agent.root());
    agent.guard("rewind");
    faults::revive(&store);
    faults::revive(&agent.root());
    wait_for_locks(&agent);
    agent.save(".strict-undo-AbCdEf", "staged");
    says(&agent, "changes", "was interrupted. Files that it had changed by then: 1");
    agent.guard("rewind");
    assert_eq!(agent.sh("ls -A; cat a b"), "a\nb\noldold");
}

#[test]
fn the_persons_work_stays_theirs_through_a_stash_and_beside_a_job() {
    let mut agent = project(json!({}));
    for command in ["git stash -q", "git stash pop -q", "rm src/c.txt"] {
        agent.call(bash(command));
    }
    assert_eq!(recorded(&agent).last().unwrap(), "deleted src/c.txt Agent Person");
    agent.start_job(&bash("prettier --write src && npm run dev"));
    agent.save("src/a.txt", "mine");
    agent.guard("undo");
    assert_eq!(agent.file("src/a.txt").unwrap(), "mine");
}

#[test]
fn neither_a_finished_rebase_nor_a_pull_is_unpicked() {
    let mut agent = project(json!({}));
    agent.sh("seq 9 > n; git add -A; git commit -qm n; git clone -q . ../up; cd ../up; sed -i 1s/1/up/ n; git commit -qam up");
    agent.sh("sed -i 9s/9/mine/ n");
    turn(&mut agent, "git pull -q --rebase --autostash ../up main");
    agent.guard("rewind");
    assert_eq!(agent.sh("sed -n '1p;9p' n"), "up\nmine\n");

    agent.sh("git commit -qam mine; cd ../up; sed -i 9s/9/theirs/ n; git commit -qam theirs");
    turn(&mut agent, "git pull -q --rebase ../up main");
    agent.call(script("echo resolved > n; git add n; GIT_EDITOR=true git rebase --continue"));
    let said = agent.guard("undo");
    assert!(
        said.contains("left n: that would bring back") && !said.contains("Kept, since"),
        "{said}"
    );
}

#[test]
fn nothing_is_made_or_merged_on_another_branch() {
    let mut agent = project(json!({}));
    agent.sh("seq 9 > n; git add -A; git commit -qm n; git branch other; touch only; git add .; git commit -qm only");
    turn(&mut agent, "rm only; sed -i 1s/1/agent/ n");
    agent.sh("git checkout -qf other; sed -i '1s/1/agent/;9s/9/mine/' n");
    assert_eq!(agent.guard("undo").matches("on the branch main").count(), 2);
}

#[test]
fn a_branch_that_was_renamed_or_started_from_the_agents_is_merged_into() {
    for command in
        ["git branch -m new", "git switch -qc new", "git switch -qc new; git commit -qam more"]
    {
        let mut agent = project(json!({}));
        agent.sh("seq 9 > n; git add -A; git commit -qm n");
        turn(&mut agent, "sed -i 1s/1/agent/ n");
        agent.sh(&format!("{command}; sed -i 9s/9/mine/ n"));
        let said = agent.guard("rewind");
        assert_eq!(agent.sh("sed -n '1p;9p' n"), "1\nmine\n", "{command}: {said}");
    }
}

#[test]
fn no_advice_about_a_ref_drops_a_commit_of_the_persons() {
    let mut agent = project(json!({}));
    turn(&mut agent, "git commit -qm agent");
    agent.sh("git commit -qam mine");
    let said = agent.guard("rewind");
    assert!(said.starts_with("No file was taken back") && !said.contains("To bring"), "{said}");

    let dropped = agent.sh("git rev-parse HEAD");
    turn(&mut agent, "git reset -q --soft HEAD~");
    let mine = agent.sh("git commit -qm again; git rev-parse HEAD");
    let said = agent.guard("rewind");
    agent.sh(said.lines().find_map(|line| line.split_once("that back: ")).expect(&said).1);
    assert_eq!(agent.sh("git rev-parse main"), mine);
    assert!(agent.sh("git rev-parse --branches").contains(&dropped));
}

#[test]
fn a_dropped_branch_or_stash_is_listed_with_the_command_that_brings_it_back() {
    let mut agent = project(json!({}));
    agent.sh("git branch idea; git pack-refs --all; git stash -q");
    let refs = agent.sh("git for-each-ref");
    turn(&mut agent, "git branch -qD idea; git stash drop -q; git commit -q --amend -m other");
    for (_, command) in agent.guard("changes").lines().filter_map(|line| line.split_once("back: "))
    {
        agent.sh(command);
    }
    assert_eq!(agent.sh("git for-each-ref"), refs);
}
