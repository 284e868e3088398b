//! "Can be undone" is said only of what comes back. The store here holds 4 MB, so a photo of 80 KB
//! is to it what one of 20 MB is to the real one.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::json;

use super::{project, says, snapshot, tracker, turn, with_limits, without_git};
use crate::engine::tests::agent::{Agent, bash, script, write};
use crate::engine::tests::fake_host::{ALLOW, DENY, Reviewer};
use crate::sys::faults;
use crate::sys::runtime::lock;
use crate::workspace::git::BlobId;

const STORE: usize = 4_000_000;
const PHOTO: usize = 80_000;
const THESIS: &str = "Years of work.\n";

fn with_small_store() -> Agent {
    Agent::new(with_limits(json!({ "ledgerMaxBytes": STORE })), &[])
}

/// Saves files of `size` bytes, no two alike, that add up to this share of the store.
fn fill(agent: &Agent, folder: &str, percent: usize, size: usize) {
    for n in 0..STORE * percent / 100 / size {
        let mut bytes = format!("{folder} {n}").into_bytes();
        bytes.resize(size, 0);
        agent.save(format!("{folder}/{n:04}.jpg"), bytes);
    }
}

/// Runs `command` in a turn of its own, and gives what the reviewer was told of it.
fn reviewed(agent: &mut Agent, command: &str) -> String {
    agent.say(&format!("Please run {command}"));
    lock(&agent.host.reviews).clear();
    assert_eq!(agent.call(bash(command)).kind, "allow");
    let prompt = lock(&agent.host.reviews)[0].clone();
    agent.end_turn();
    prompt.split_once("</guard-action>").unwrap().1.to_owned()
}

/// How many files the line with `words` stands for.
fn count_told(facts: &str, words: &str) -> usize {
    let line = facts.lines().find(|line| line.contains(words)).unwrap_or_default();
    let more = line.split_once("(+").map(|(_, rest)| rest.trim_end_matches(')').parse().unwrap());
    line.matches('"').count() / 2 + more.unwrap_or(0)
}

fn used(agent: &Agent) -> usize {
    agent.engine.builder.services.ledger.bytes_used() as usize
}

fn copy_of(agent: &Agent, content: &[u8]) -> String {
    tracker(agent).blobs.file(BlobId::of(content))
}

/// Each copy, with what tells it from the same content written again.
fn copies(agent: &Agent) -> BTreeMap<PathBuf, impl PartialEq + use<>> {
    let all = walkdir::WalkDir::new(agent.data_dir().join("ledger/1/blobs")).min_depth(2);
    let describe = |entry: walkdir::DirEntry| {
        #[cfg(unix)]
        let identity = entry.metadata().unwrap().created().ok();
        // Windows gives a new file the time of the one whose name it takes.
        #[cfg(windows)]
        let identity = crate::sys::windows::file_index(entry.path()).unwrap();
        (entry.path().to_owned(), identity)
    };
    all.into_iter().map(|entry| describe(entry.unwrap())).collect()
}

fn warnings(agent: &Agent, part: &str) -> usize {
    let warnings = agent.close_and_find("warning").into_iter();
    warnings.filter(|entry| entry.to_string().contains(part)).count()
}

/// Goes on in another conversation, whose workspace is the folder of the same name.
fn open_project(agent: &mut Agent, name: &'static str) {
    (agent.root_session, agent.session, agent.starts_in) = (name, name, name);
}

#[test]
fn a_folder_just_under_the_stores_size_comes_back_whole_after_more_turns_and_a_restart() {
    let mut agent = with_small_store();
    fill(&agent, "photos", 88, PHOTO);
    let before = snapshot(&agent.root());
    turn(&mut agent, "true");
    assert_eq!(count_told(&reviewed(&mut agent, "rm -r photos"), "(can be undone)"), 44);
    turn(&mut agent, "echo more > notes.txt");
    agent.another_dsh().call(script("true"));
    agent.guard("rewind --to 2");
    assert!(snapshot(&agent.root()) == before);
    assert_eq!(warnings(&agent, "gave up"), 0);
}

#[test]
fn what_does_not_fit_is_called_final_beforehand_and_the_rest_comes_back() {
    for is_scanned_first in [true, false] {
        let mut agent = with_small_store();
        fill(&agent, "photos", 150, PHOTO);
        agent.save("photos/z-captions.txt", THESIS);
        if is_scanned_first {
            turn(&mut agent, "true");
        }
        let facts = reviewed(&mut agent, "rm -r photos");
        let promised = count_told(&facts, "(can be undone)");
        assert_eq!((promised, count_told(&facts, "cannot be undone, as the store")), (46, 30));
        assert!(used(&agent) <= STORE);
        says(&agent, "", "deleted with no copy: photos/");
        turn(&mut agent, "true");
        agent.guard("undo photos");
        assert_eq!(agent.file("photos/z-captions.txt").unwrap(), THESIS);
        assert!((0..45).all(|n| agent.file(&format!("photos/{n:04}.jpg")).is_some()));
    }
}

#[test]
fn content_that_git_or_the_store_has_lost_between_turns_is_copied_again() {
    let harms = [
        "rm -rf .git; git init -q",
        "rm -rf .git",
        "rm -rf .git/objects/*",
        "git rm -qr --cached work; git commit -q --amend -m less; \
            git reflog expire --expire=now --all; git gc -q --prune=now",
        "rm -r ../home/rule-guard/ledger",
        "rm -r ../home/rule-guard/ledger/1/blobs/*",
        "for f in ../home/rule-guard/ledger/1/blobs/*/*; do \
            n=$(wc -c < $f); head -c $n /dev/zero > $f; done",
        "for f in ../home/rule-guard/ledger/1/blobs/*/*; do : > $f; done",
    ];
    for harm in harms {
        for is_named in [true, false] {
            let mut agent = Agent::new(json!({}), &[("a", "a"), ("work/in/thesis.txt", THESIS)]);
            agent.sh("git init -q; git add .; git commit -qm all; seq 30000 > work/long.txt");
            agent.save("work/draft.txt", "Not committed.\n");
            let before = without_git(&agent.root());
            // A file that was written a moment ago would be read again in any case.
            agent.sh("sleep 0.05");
            turn(&mut agent, "true");
            agent.sh(harm);
            if is_named {
                let facts = reviewed(&mut agent, "rm -r work");
                assert!(facts.contains("(can be undone)") && !facts.contains("cannot"), "{facts}");
            } else {
                turn(&mut agent, "rm -r work");
            }
            let said = agent.guard("undo");
            assert!(without_git(&agent.root()) == before, "{harm}, named: {is_named}: {said}");
        }
    }
}

#[test]
fn a_copy_that_a_power_cut_left_as_zeros_is_made_again_after_the_restart() {
    let long = THESIS.repeat(10_000);
    let mut agent = Agent::new(json!({}), &[("short", THESIS), ("long", &long)]);
    agent.sh("sleep 0.05");
    turn(&mut agent, "true");
    for text in [THESIS, &long] {
        std::fs::write(copy_of(&agent, text.as_bytes()), vec![0; text.len()]).unwrap();
    }
    let mut restarted = agent.another_dsh();
    turn(&mut restarted, "rm short long");
    restarted.guard("undo");
    assert!(agent.file("short").unwrap() == THESIS && agent.file("long").unwrap() == long);
}

#[test]
fn a_damaged_copy_is_neither_listed_as_undoable_nor_trusted_by_an_undo() {
    let mut agent = Agent::new(json!({}), &[("a", "old a"), ("b", "old b")]);
    turn(&mut agent, "rm a; printf 'new b' > b");
    for text in ["old a", "new b"] {
        std::fs::write(copy_of(&agent, text.as_bytes()), [0; 5]).unwrap();
    }
    says(&agent, "changes a", "cannot be undone");
    says(&agent, "undo b", "restored b");
    agent.guard("redo");
    assert_eq!(agent.file("b").unwrap(), "new b");
}

#[test]
fn a_call_that_collects_the_commit_along_with_the_file_can_be_undone() {
    let mut agent = Agent::new(json!({}), &[("a", "a"), ("thesis.txt", THESIS)]);
    agent.sh("git init -q; git add .; git commit -qm all");
    let command = "rm thesis.txt && git commit -qa --amend -m less \
        && git reflog expire --expire=now --all && git gc -q --prune=now";
    assert_eq!(count_told(&reviewed(&mut agent, command), "(can be undone)"), 1);
    agent.guard("undo thesis.txt");
    assert_eq!(agent.file("thesis.txt").unwrap(), THESIS);
}

#[test]
fn nothing_is_called_undoable_while_the_stores_disk_is_full() {
    let mut agent = project(json!({}));
    turn(&mut agent, "true");
    let store = agent.data_dir().join("ledger");
    faults::kill_after(0, &store);
    let facts = reviewed(&mut agent, "rm notes.txt src/a.txt");
    faults::revive(&store);
    assert!(facts.contains("cannot be undone") && !facts.contains("(can be undone)"), "{facts}");
    assert_eq!(count_told(&reviewed(&mut agent, "rm src/b.txt"), "(can be undone)"), 1);
}

#[test]
fn renaming_more_than_the_store_holds_costs_another_project_nothing_and_rewrites_nothing() {
    let mut agent = with_small_store();
    fill(&agent, "one/big", 110, PHOTO);
    fill(&agent, "two/big", 110, PHOTO);
    let before = snapshot(&agent.root().join("one"));
    open_project(&mut agent, "one");
    turn(&mut agent, "true");
    turn(&mut agent, "mv one/big one/moved");
    agent.save("two/notes.txt", THESIS.repeat(15));
    open_project(&mut agent, "two");
    turn(&mut agent, "rm two/notes.txt");
    turn(&mut agent, "mv two/big two/moved");

    let settled = copies(&agent);
    for name in ["one", "two", "one", "two"] {
        open_project(&mut agent, name);
        turn(&mut agent, "true");
        agent.another_dsh().call(write("elsewhere", THESIS.repeat(15).as_str()));
        assert!(copies(&agent) == settled && used(&agent) <= STORE);
    }
    agent.guard("undo notes.txt");
    assert_eq!(agent.file("two/notes.txt").unwrap(), THESIS.repeat(15));
    open_project(&mut agent, "one");
    agent.guard("rewind --to 2");
    assert!(snapshot(&agent.root().join("one")) == before);
    assert_eq!(warnings(&agent, "gave up"), 0);
}

#[test]
fn a_rename_takes_no_room_from_a_later_deletion_unless_the_call_also_deletes_it() {
    let mut agent = with_small_store();
    fill(&agent, "big", 110, PHOTO);
    fill(&agent, "photos", 80, PHOTO);
    let before = snapshot(&agent.root());
    assert_eq!(count_told(&reviewed(&mut agent, "mv big moved"), "(can be undone)"), 55);
    assert!(!agent.guard("").contains("no copy"));
    assert_eq!(count_told(&reviewed(&mut agent, "rm -r photos"), "(can be undone)"), 40);
    agent.guard("rewind --to 2");
    assert!(snapshot(&agent.root()) == before);

    let mut agent = with_small_store();
    fill(&agent, "big", 110, PHOTO);
    let facts = reviewed(&mut agent, "mv big moved && rm -r moved");
    assert_eq!(count_told(&facts, "(can be undone)"), 45, "{facts}");
    agent.guard("undo");
    assert_eq!(snapshot(&agent.root().join("big")).len(), 1 + 45);
}

#[test]
fn ignored_data_past_its_share_is_moved_back() {
    let mut agent = with_small_store();
    agent.sh("git init -q; echo data/ > .gitignore");
    fill(&agent, "data", 60, PHOTO);
    let before = without_git(&agent.root());
    turn(&mut agent, "mv data kept");
    agent.guard("rewind");
    assert!(without_git(&agent.root()) == before);
}

#[test]
fn hand_written_files_are_copied_before_bulk_of_any_size() {
    // The thumbnails are smaller than the notes.
    for size in [PHOTO, 2000] {
        let mut agent = with_small_store();
        fill(&agent, "images", 105, size);
        agent.save("src/notes.txt", THESIS.repeat(200));
        turn(&mut agent, "rm src/notes.txt");
        agent.guard("undo");
        assert_eq!(agent.file("src/notes.txt").unwrap(), THESIS.repeat(200));
    }
}

#[test]
fn copies_that_may_never_be_needed_displace_none_that_is() {
    let mut agent = with_small_store();
    fill(&agent, "photos", 80, PHOTO);
    let before = snapshot(&agent.root().join("photos"));
    reviewed(&mut agent, "rm -r photos");
    // A call writes bulk, the person adds more, and a deletion of it is refused.
    turn(&mut agent, "mkdir made; for n in $(seq 40); do yes $n | head -c 80000 > made/$n; done");
    fill(&agent, "idle", 100, PHOTO);
    agent.set_reviewer(Reviewer::InTurn(vec![json!({ "text": DENY }), json!({ "text": ALLOW })]));
    assert_eq!(agent.call(bash("rm -r idle")).kind, "deny");
    agent.another_dsh().call(script("true"));
    assert!(used(&agent) <= STORE);
    agent.guard("undo photos");
    assert!(snapshot(&agent.root().join("photos")) == before);
}

#[test]
fn a_refused_deletion_gives_its_room_to_the_next_call() {
    let mut agent = with_small_store();
    fill(&agent, "idle", 150, PHOTO);
    fill(&agent, "photos", 80, PHOTO);
    let before = snapshot(&agent.root());
    agent.set_reviewer(Reviewer::InTurn(vec![json!({ "text": DENY }), json!({ "text": ALLOW })]));
    assert_eq!(agent.call(bash("rm -r idle")).kind, "deny");
    let facts = reviewed(&mut agent, "rm -r photos");
    assert_eq!(count_told(&facts, "(can be undone)"), 40, "{facts}");
    agent.guard("undo");
    assert!(snapshot(&agent.root()) == before);
}

#[test]
fn the_first_scan_takes_no_room_from_the_review_beside_it() {
    let mut agent = with_small_store();
    fill(&agent, "photos", 88, PHOTO);
    let before = snapshot(&agent.root());
    let facts = reviewed(&mut agent, "./build; rm -r photos");
    assert_eq!(count_told(&facts, "(can be undone)"), 44, "{facts}");
    agent.guard("undo");
    assert!(snapshot(&agent.root()) == before);
}

#[test]
fn on_a_nearly_full_disk_copies_leave_room_for_the_record_and_bulk_waits_until_it_is_needed() {
    let mut agent = with_small_store();
    fill(&agent, "photos", 40, PHOTO);
    agent.save("thesis.txt", THESIS);
    faults::set_disk_size(&agent.data_dir().join("ledger"), (8 << 20) + 10 * PHOTO as u64 + 40_000);
    turn(&mut agent, "rm thesis.txt");
    assert!(used(&agent) < PHOTO);
    let facts = reviewed(&mut agent, "rm -r photos");
    let told = ["(can be undone)", "no copy of it could be written"];
    assert_eq!(told.map(|words| count_told(&facts, words)), [10, 10], "{facts}");
    agent.guard("undo photos");
    agent.guard("undo thesis.txt");
    assert_eq!(snapshot(&agent.root().join("photos")).len(), 1 + 10);
    assert_eq!(agent.file("thesis.txt").unwrap(), THESIS);
}

#[test]
fn a_full_store_gives_up_old_bulk_for_new_changes_and_tells_the_project_that_lost_it() {
    let mut agent = with_small_store();
    fill(&agent, "one/photos", 70, PHOTO);
    agent.save("one/thesis.txt", THESIS);
    open_project(&mut agent, "one");
    turn(&mut agent, "rm -r one/photos one/thesis.txt");
    // The newest turn of a workspace is the last to lose its copies.
    turn(&mut agent, "touch one/later");
    open_project(&mut agent, "two");
    agent.save("two/table", "");
    for n in 0..20 {
        turn(&mut agent, &format!("yes {n} | head -c 80000 > two/table"));
        fill(&agent, &format!("two/{n}"), 2, PHOTO);
        agent.say("Delete it.");
        let command = format!("rm -r {}/two/{n}", agent.root().display()).replace('\\', "/");
        agent.call(bash(&command));
        assert!(used(&agent) <= STORE);
    }
    says(&agent, "undo", "restored 19/0000.jpg");
    open_project(&mut agent, "one");
    turn(&mut agent, "true");
    says(&agent, "changes photos", "its copy is no longer kept");
    says(&agent, "undo thesis.txt", "restored thesis.txt");
    let told = agent.close().into_iter().filter(|entry| entry.to_string().contains("gave up"));
    assert!(told.map(|entry| entry["session"].clone()).any(|session| session == "one"));
}

#[test]
fn what_was_just_called_undoable_is_kept_even_if_records_alone_fill_the_store() {
    let mut agent = Agent::new(with_limits(json!({ "ledgerMaxBytes": 3000 })), &[]);
    agent.save("thesis.txt", THESIS);
    turn(&mut agent, "touch {1..30}");
    assert_eq!(count_told(&reviewed(&mut agent, "rm thesis.txt"), "(can be undone)"), 1);
    turn(&mut agent, "touch {31..60}");
    agent.guard("undo thesis.txt");
    assert_eq!(agent.file("thesis.txt").unwrap(), THESIS);
}

#[test]
fn what_a_rewind_displaced_outlasts_a_full_store() {
    let mut agent = with_small_store();
    turn(&mut agent, "mkdir made; for n in $(seq 60); do yes $n | head -c 80000 > made/$n; done");
    let made = snapshot(&agent.root());
    agent.guard("rewind");
    assert!(agent.file("made/1").is_none());

    let mut other = agent.another_dsh();
    open_project(&mut other, "other");
    for n in 0..4 {
        fill(&other, &format!("other/{n}"), 30, PHOTO);
        other.save("other/notes.txt", format!("{THESIS}{n}"));
        turn(&mut other, &format!("rm -r other/{n} other/notes.txt"));
    }
    says(&other, "undo notes.txt", "restored notes.txt");
    agent.sh("rm -r other");
    agent.guard("redo");
    assert!(snapshot(&agent.root()) == made);
}

#[test]
fn a_folder_that_takes_a_projects_path_never_gets_its_files() {
    let mut agent = Agent::new(json!({}), &[("thesis.txt", THESIS)]);
    turn(&mut agent, "rm thesis.txt; sleep 0.05");
    agent.sh("cd ..; mv ws old; mkdir ws; echo other > ws/other.txt");
    for dsh in [&agent, &agent.another_dsh()] {
        dsh.guard("undo thesis.txt");
        dsh.guard("rewind");
        assert_eq!(agent.sh("ls"), "other.txt\n");
    }
    turn(&mut agent, "rm other.txt");
    agent.guard("rewind --to 1");
    assert_eq!(agent.sh("ls"), "other.txt\n");

    agent.sh("cd ..; mv ws new; mv old ws");
    agent.guard("undo thesis.txt");
    assert_eq!(agent.sh("ls"), "thesis.txt\n");
}

#[test]
#[cfg(unix)]
fn a_workspace_that_a_call_deletes_and_makes_anew_keeps_its_history() {
    let mut agent = Agent::new(json!({}), &[("thesis.txt", THESIS)]);
    turn(&mut agent, "touch first; sleep 0.05");
    turn(&mut agent, "cd ..; rm -r ws; mkdir ws");
    agent.another_dsh().guard("undo thesis.txt");
    assert_eq!(agent.file("thesis.txt").unwrap(), THESIS);
}
