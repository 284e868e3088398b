//! The report as the person sees it: what is amber, its words, moves, commits, and its limits.

use std::time::Instant;

use serde_json::{Value, json};

use super::agent::{Agent, bash, script, write};
use super::fake_host::{DENY, Reviewer};
use super::views::{ask, column};
use crate::app::status::Status;
use crate::app::view::View;
use crate::engine::turn::changes::TurnChanges;
use crate::engine::turn::records_of;
use crate::engine::turn::report::Report;
use crate::sys::runtime::{block_on, lock};

const TESTS: &str = "def test_one():\n    assert one() == 1\n\ndef test_two():\n    assert two()\n";

fn project(rows: Value, files: &[(&str, &str)]) -> Agent {
    let agent = Agent::new(rows, files);
    agent.hear(json!({ "type": "turnStart", "turn": 1 }));
    agent
}

/// The field `turn` of `status --json`.
fn report(agent: &Agent) -> Value {
    let cx = agent.context();
    let view = View { cx: &cx, language: cx.language() };
    json!(block_on(Status::of(view, Vec::new())).with_latest_turn(view))["turn"].take()
}

fn line(agent: &Agent) -> String {
    column(agent, "line")[0].as_str().unwrap().to_owned()
}

/// It fails unless the GUI, `/guard` and `status` agree.
fn is_amber(agent: &Agent) -> bool {
    let (in_gui, said) = (column(agent, "isSurprise")[0] == true, agent.guard(""));
    assert_eq!(report(agent)["surprise"], in_gui, "{said}");
    assert_eq!(said.contains("⚠ Turn 1"), in_gui, "{said}");
    assert!(said.contains(&line(agent)), "{said}");
    assert!(!in_gui || !said.starts_with("No problem is open"), "{said}");
    in_gui
}

#[test]
fn every_view_is_amber_for_a_surprise_and_for_nothing_else() {
    let files = [
        (".dsh/guard.yml", "rules: [{deny: write, match: locked}]"),
        ("test_a.py", TESTS),
        ("test.sh", "echo 'FAILED t.py::test_x - assert 1 == 2'; exit 1"),
    ];
    for (command, expected, words) in [
        ("echo '(' > new.py", true, "Syntax error in new.py · 1 file changed"),
        ("for n in a b c; do echo '(' > $n.py; done", true, "Syntax error in a.py, b.py, … (+1)"),
        ("sed -i '3,$d' test_a.py", true, "1 test removed"),
        ("sh test.sh", true, "1 file changed · "),
        ("echo more > notes.md", false, "1 file changed"),
        ("touch locked", false, "no file changed · a rule stopped 1 call"),
    ] {
        let mut agent = project(json!({}), &files);
        if command == "sh test.sh" {
            // A failure from before the agent's first change would be an old one.
            agent.call(bash("touch lib.py"));
        }
        agent.call(bash(command));
        agent.end_turn();
        assert_eq!(is_amber(&agent), expected, "{command}");
        assert!(line(&agent).contains(words), "{command}: {}", line(&agent));
    }
}

#[test]
fn an_old_failure_a_doubtful_change_and_a_turn_that_was_taken_back_are_quiet() {
    let rows = json!({ "policy-strict-gate": { "finishChecks": { "**": "sh test.sh" } } });
    let red = [("test.sh", "echo 'FAILED t.py::test_x - assert 1 == 2'; exit 1")];
    let mut agent = project(rows, &red);
    agent.call(bash("sh test.sh"));
    agent.call(write("lib.py", "a = 2\n"));
    assert_eq!(agent.end_turn(), None);
    let tab = ask(&agent, json!({}));
    assert!(
        tab["oldFailures"][0].is_string() && tab["oldFailures"] == tab["openProblems"],
        "{tab}"
    );
    assert!(!is_amber(&agent));
    assert!(agent.close_and_find("still-open").is_empty());

    let mut agent = project(json!({}), &[("test_a.py", TESTS), ("mine.py", "a = 1\n")]);
    agent.during("npm run lint", |agent| agent.save("mine.py", "a = 2\n"));
    agent.end_turn();
    let file = &column(&agent, "files")[0][0];
    assert!(file["doubt"].is_string() && file["doubt"] == file["remarks"][0] && !is_amber(&agent));
    agent.call(bash("sed -i '3,$d' test_a.py"));
    agent.end_turn();
    agent.hear(json!({ "type": "turnEnd" }));
    assert!(is_amber(&agent));
    agent.guard("rewind");
    assert!(!is_amber(&agent) && agent.guard("").contains("(taken back)"));
}

#[test]
fn the_line_says_who_stopped_a_call() {
    let rules = "rules: [{deny: write, match: locked}, {ask: write, match: asked}]";
    let mut agent = project(json!({}), &[(".dsh/guard.yml", rules)]);
    agent.set_prompts(true);
    agent.approves = false;
    agent.call(write("asked", ""));
    let (unanswered, _) = agent.begin(&write("asked", "again"));
    agent.end(unanswered, json!({ "isError": true, "output": "approval for tool was cancelled" }));
    for _ in 0..13 {
        agent.call(bash("touch locked"));
    }
    agent.set_prompts(false);
    for (reviewer, file) in [(Reviewer::Says(DENY), "a"), (Reviewer::FailsWith(401), "b")] {
        agent.set_reviewer(reviewer);
        agent.call(write(file, ""));
    }
    let expected = "no file changed · you rejected 1 call · 1 call got no approval · a rule \
        stopped 13 calls · the reviewer stopped 1 call · 1 call stopped with no reviewer available";
    assert_eq!((line(&agent).as_str(), is_amber(&agent)), (expected, false));
    let said = agent.guard("");
    assert!(said.contains("- You rejected `write asked`. "), "{said}");
    assert!(said.contains("- A rule stopped `touch locked`. "), "{said}");
    assert_eq!(report(&agent)["refused"][0]["by"], "person");
    assert!(agent.guard("--lang zh").contains("你拒绝了 1 次调用"));
}

#[test]
fn a_move_is_one_change_for_the_report_the_reviewer_and_the_gui() {
    let long = |name: &str| (0..200).map(|n| format!("{name} {n}\n")).collect::<String>();
    let names = ["a.txt", "b.txt", "c d.txt", "e.txt", "old/f.txt", "old/g.txt"];
    let texts = names.map(long);
    let files: Vec<_> = names.into_iter().zip(texts.iter().map(String::as_str)).collect();
    let mut agent = project(json!({}), &files);
    agent.call(bash("mkdir docs && mv a.txt b.txt 'c d.txt' docs && mv e.txt docs/renamed.txt"));
    assert!(line(&agent).starts_with("4 files moved"), "{}", line(&agent));
    agent.call(bash("sed -i '1s/.*/edited/' docs/b.txt"));
    // The first is moved and edited at once. The second only shares its name with a new file.
    agent.call(bash("sed 1d old/f.txt > docs/f.txt; echo other > docs/g.txt; rm -r old"));
    agent.end_turn();
    agent.hear(json!({ "type": "turnEnd" }));
    let moved = |path, from, added, removed| {
        let change = "moved";
        json!({ "path": path, "change": change, "from": from, "added": added, "removed": removed })
    };
    let expected = json!([
        moved("docs/a.txt", "a.txt", 0, 0),
        moved("docs/b.txt", "b.txt", 1, 1),
        moved("docs/c d.txt", "c d.txt", 0, 0),
        moved("docs/f.txt", "old/f.txt", 0, 1),
        { "path": "docs/g.txt", "change": "added", "added": 1, "removed": 0 },
        moved("docs/renamed.txt", "e.txt", 0, 0),
        { "path": "old/g.txt", "change": "deleted", "added": 0, "removed": 200 },
    ]);
    assert_eq!(report(&agent)["files"], expected);
    assert!(agent.guard("").contains("- moved b.txt → docs/b.txt +1 −1\n"));
    let prompt = lock(&agent.host.turn_reviews)[0].clone();
    assert!(prompt.contains("+edited") && !prompt.contains("a.txt 1"), "{prompt}");

    let rows = column(&agent, "files")[0].take();
    let row = |path: &str| rows.as_array().unwrap().iter().find(|row| row["path"] == path).unwrap();
    let diff = |path| ask(&agent, json!({ "call": row(path)["call"], "path": path, "turn": "1" }));
    assert_eq!(column(&agent, "count")[0], 7);
    assert_eq!(row("docs/b.txt")["by"], "sed -i '1s/.*/edited/' docs/b.txt");
    assert_eq!(diff("docs/a.txt")["why"], "It was moved, and its content is the same.");
    assert!(diff("docs/b.txt")["diff"].as_str().unwrap().contains("-b.txt 0\n+edited\n b.txt 1"));
    for (old, new) in
        [("c d.txt", "docs/c d.txt"), ("b.txt", "docs/b.txt"), ("old/f.txt", "docs/f.txt")]
    {
        let said =
            agent.guard(&format!("undo --turn 1 {}", row(new)["argument"].as_str().unwrap()));
        assert_eq!([agent.file(old), agent.file(new)], [Some(long(old)), None], "{said}");
    }
}

#[test]
fn a_file_that_the_turn_is_seen_to_make_and_remove_is_nothing() {
    type Make = fn(&mut Agent);
    let ways: [(&str, Make); 5] = [
        ("tmp.py", |agent| drop(agent.call(write("tmp.py", "a = 1\n")))),
        ("tmp.py", |agent| drop(agent.call(script("echo 'a = 1' > tmp.py")))),
        ("tmp.py", |agent| drop(agent.during("eslint .", |agent| agent.save("tmp.py", "a = 1\n")))),
        ("tmp.dat", |agent| drop(agent.call(bash("echo ignored > tmp.dat")))),
        ("tmp.big", |agent| drop(agent.call(bash("seq 9000 > tmp.big")))),
    ];
    for (index, (file, make)) in ways.into_iter().enumerate() {
        let rows = json!({ "policy-strict-gate": { "ledgerMaxFileBytes": 4096 } });
        let mut agent = project(rows, &[(".gitignore", "*.dat")]);
        agent.sh("git init -q");
        make(&mut agent);
        agent.call(bash(&format!("rm {file}")));
        agent.call(script("echo done > notes.md"));
        agent.end_turn();
        assert_eq!(
            (line(&agent).as_str(), &column(&agent, "count")[0]),
            ("1 file changed", &json!(1)),
            "{index}"
        );
        let prompt = lock(&agent.host.turn_reviews)[0].clone();
        assert!(!prompt.split_once("<guard-turn>").unwrap().1.contains(file), "{index}: {prompt}");
    }
}

#[test]
fn a_file_with_no_copy_is_lost_even_if_it_went_under_a_scratch_name() {
    let rows = json!({ "policy-strict-gate": { "ledgerMaxFileBytes": 4096 } });
    let mut agent = project(rows, &[("data.csv", &"1,2\n".repeat(3000))]);
    agent.call(bash("mv data.csv tmp"));
    agent.call(bash("rm tmp"));
    assert!(line(&agent).contains("deleted with no copy"), "{}", line(&agent));
}

#[test]
fn the_report_has_the_commits_that_the_turn_made() {
    let mut agent = project(json!({}), &[("a.md", "1\n")]);
    let date = "GIT_COMMITTER_DATE=2020-01-01T00:00:00";
    agent.sh("git init -q && git add -A && git commit -qm 'The person’s'");
    agent.sh(&format!(
        "git init -q ../other && {date} git -C ../other commit -qm Old --allow-empty"
    ));
    agent.call(bash("git commit -q --allow-empty -m First"));
    assert_eq!(line(&agent), "no file changed · 1 commit");
    assert_eq!(column(&agent, "isNews")[0], true);
    agent.call(bash("echo 2 > a.md && git commit -qam Secnod && git checkout -qb side"));
    agent.call(bash("git commit -q --amend -m Second"));
    agent.call(script("cp -r ../other vendored"));
    let commits = report(&agent)["commits"].take();
    let subjects: Vec<_> = commits.as_array().unwrap().iter().map(|one| &one["subject"]).collect();
    assert_eq!(subjects, ["First", "Second"]);
    let head = agent.sh("git rev-parse HEAD");
    assert_eq!(commits[1]["id"], head.trim());
    assert!(agent.guard("").contains(&format!("- Commit `{head:.7}`: Second")));
    assert!(!is_amber(&agent));
}

#[test]
fn files_are_examined_once_and_the_report_says_which_it_could_not_examine() {
    let files = [("a.py", "a = 1\n"), ("b.py", "b = 1\n")];
    let mut agent = project(json!({}), &files);
    agent.call(bash("sed -i s/1/2/ a.py b.py"));
    agent.end_turn();
    // With no time at all, only a report that is already made can have the counts.
    let out_of_time = |agent: &Agent| {
        let cx = agent.context();
        let records = records_of(&cx, 1);
        let records = Vec::from_iter(&records);
        let mut changes = TurnChanges::new(&cx, &records);
        changes.deadline = Instant::now();
        Report::of(&changes, 1).as_json()
    };
    assert_eq!(out_of_time(&agent)["files"][0]["added"], 1);
    assert_eq!(lock(&agent.context().services.reports).len(), 1);

    agent.call(bash("sed -i s/2/3/ a.py"));
    assert_eq!(out_of_time(&agent)["unexamined"], json!(["a.py", "b.py"]));
    assert!(line(&agent).ends_with("2 files not examined"), "{}", line(&agent));
    assert!(agent.guard("").contains("Not examined: a.py, b.py (there was no time left"));

    let mut agent = project(json!({ "policy-strict-gate": { "ledgerCopies": false } }), &files);
    agent.save("photo.jpg", [0, 1]);
    agent.call(bash("sed -i s/1/2/ a.py; echo >> photo.jpg"));
    assert!(agent.guard("").contains("Not examined: a.py (`ledgerCopies` is off)"));
}
