//! What only the person can choose: doubtful changes, how a conflict ends, and single hunks.

use serde_json::json;

use super::{says, turn};
use crate::engine::tests::agent::{Agent, script, write};

/// Thirty numbered lines, with these ones replaced.
fn lines(edits: &[(usize, &str)], end: &str) -> String {
    let line = |n: usize| match edits.iter().find(|(number, _)| *number == n) {
        Some((_, text)) => format!("{text}{end}"),
        None => format!("{n}{end}"),
    };
    (1..=30).map(line).collect()
}

/// Types the command that `said` gives after `words`.
fn follow(agent: &Agent, said: &str, words: &str) -> String {
    let (_, rest) = said.split_once(&format!("{words}: /guard ")).expect(said);
    agent.guard(rest.lines().next().unwrap())
}

fn hunk_ids(agent: &Agent, input: &str) -> Vec<String> {
    let said = agent.guard(&format!("{input} --dry-run"));
    said.lines().filter_map(|line| Some(line.split_once("add --hunk ")?.1.to_owned())).collect()
}

/// The agent has changed line 2 of `cart`. Beside its job, line 28 was saved, and `my notes` made.
fn with_doubtful_changes() -> Agent {
    let mut agent = Agent::new(json!({}), &[("cart", &lines(&[], "\n"))]);
    turn(&mut agent, "touch earlier");
    agent.say("Raise the tax");
    agent.call(script("sed -i 2s/2/agent/ cart"));
    let cart = lines(&[(2, "agent"), (28, "mine")], "\n");
    agent.save_during_job("npm run dev", &[("cart", &cart), ("my notes", "mine")]);
    agent.end_turn();
    agent
}

#[test]
fn a_doubtful_change_stays_and_the_answer_gives_the_way_to_take_it_back_too() {
    let agent = with_doubtful_changes();
    let said = agent.guard("rewind");
    assert_eq!(
        said,
        "Took back 1 file from “Raise the tax” (just now).\n\
         Kept, since it may not be the agent's work: cart, my notes \
         (changed while `npm run dev` ran in the background). \
         Pick those that are not yours, and take each back with: /guard undo PATH\n\
         restored cart (other edits are kept)\n\
         To reverse this: /guard redo"
    );
    assert_eq!(agent.file("cart").unwrap(), lines(&[(28, "mine")], "\n"));
    says(&agent, "changes", "“Raise the tax” (taken back)");
    says(&agent, "rewind --dry-run", "remove earlier");
    follow(&agent, &said.replace("PATH", "cart"), "back with");
    assert!(agent.file("my notes").is_some());
    follow(&agent, &said.replace("PATH", "\"my notes\""), "back with");
    assert_eq!((agent.file("cart").unwrap(), agent.file("my notes")), (lines(&[], "\n"), None));
}

#[test]
fn a_path_takes_the_agents_change_first_and_also_takes_both() {
    for (input, kept) in [("undo cart", &[(28, "mine")][..]), ("rewind --also cart", &[])] {
        let agent = with_doubtful_changes();
        agent.guard(input);
        assert_eq!(agent.file("cart").unwrap(), lines(kept, "\n"), "{input}");
        assert!(agent.file("my notes").is_some(), "{input}");
    }
    let agent = with_doubtful_changes();
    follow(&agent, &agent.guard("rewind --dry-run").replace("PATH", "cart"), "back with");
    assert_eq!(agent.file("cart").unwrap(), lines(&[(2, "agent")], "\n"));
}

#[test]
fn a_rewind_does_not_pass_over_a_turn_that_has_only_doubtful_changes() {
    let mut agent = Agent::new(json!({}), &[]);
    turn(&mut agent, "touch earlier");
    agent.say("Start it.");
    agent.save_during_job("npm run dev", &[("notes", "mine")]);
    assert_eq!(agent.use_tool("strict_undo", json!({ "path": "notes" }))["ok"], false);
    says(&agent, "rewind", "No file was taken back from “Start it.”");
    assert_eq!(agent.sh("echo *"), "earlier notes\n");
}

#[test]
fn a_conflict_shows_both_versions_and_ends_as_the_person_chooses() {
    for end in ["\n", "\r\n"] {
        for (flag, kept) in [("--keep-mine", &[(2, "mine"), (15, "too")][..]), ("--force", &[])] {
            let mut agent = Agent::new(json!({}), &[("n", &lines(&[], end))]);
            turn(&mut agent, "sed -i '2s/2/agent/;28s/28/agent/' n; touch new");
            let mine = lines(&[(2, "mine"), (15, "too"), (28, "agent")], end);
            agent.save("n", &mine);
            let both = "  line 2 is now:\n    | mine\n  and would become:\n    | 2\n";
            for part in [both, &format!("add {flag} n\n")] {
                says(&agent, "rewind", part);
            }
            agent.guard(&format!("rewind {flag} n"));
            assert_eq!((agent.file("n").unwrap(), agent.file("new")), (lines(kept, end), None));
            says(&agent, "rewind", "Nothing left to rewind");
            agent.guard("redo");
            assert_eq!(agent.file("n").unwrap(), mine, "{flag}");
        }
    }
}

#[test]
fn a_file_is_not_restored_over_a_version_that_cannot_be_copied() {
    let limits = super::with_limits(json!({ "ledgerMaxFileBytes": 100 }));
    let mut agent = Agent::new(limits, &[("n", "old\n")]);
    turn(&mut agent, "echo new > n");
    agent.save("n", "mine\n".repeat(100));
    says(&agent, "rewind --force n", "left n: it is larger than");
    assert_eq!(agent.file("n").unwrap(), "mine\n".repeat(100));
}

#[test]
fn a_conflict_in_an_ignored_file_shows_none_of_its_lines() {
    let mut agent = super::project(json!({}));
    agent.call(write(".env", "SECRET=2\n"));
    agent.save(".env", "SECRET=3\n");
    for input in ["rewind", "undo .env --dry-run"] {
        let said = agent.guard(input);
        assert!(said.contains("left .env") && !said.contains("SECRET"), "{said}");
    }
}

#[test]
fn an_edit_that_could_belong_to_either_of_two_functions_is_a_conflict() {
    let view = |name: &str, limit: u32| {
        format!(
            "def view_{name}(request):\n    check(request)\n    rows = load({limit})\n    log(rows)\n    return rows\n\n"
        )
    };
    let mut agent = Agent::new(json!({}), &[("views", &(view("a", 10) + &view("b", 10)))]);
    agent.call(write("views", &(view("b", 10) + &view("c", 10))));
    let mine = view("b", 99) + &view("c", 10);
    agent.save("views", &mine);
    says(&agent, "rewind", "left views: it has changed since");
    assert_eq!(agent.file("views").unwrap(), mine);
}

#[test]
fn one_hunk_of_an_older_turn_goes_back_and_the_rest_stands() {
    for end in ["\n", "\r\n"] {
        let mut agent = Agent::new(json!({}), &[("n", &lines(&[], end))]);
        turn(&mut agent, "sed -i '2s/2/one/;28s/28/two/' n; touch new");
        turn(&mut agent, "sed -i 15s/15/later/ n");
        let [first, second] = <[_; 2]>::try_from(hunk_ids(&agent, "undo --turn 2 n")).unwrap();
        says(&agent, &format!("undo --turn 2 n --hunk {second}"), "Took back part of 1 file");
        assert_eq!(agent.file("n").unwrap(), lines(&[(2, "one"), (15, "later")], end));
        says(&agent, "changes", "(partly taken back)");
        agent.guard("redo");
        assert!(!agent.guard("changes").contains("taken back"));
        agent.guard(&format!("undo --turn 2 n --hunk {first}"));
        assert_eq!(agent.file("n").unwrap(), lines(&[(15, "later"), (28, "two")], end));
        agent.guard("rewind --to 2");
        assert_eq!((agent.file("n").unwrap(), agent.file("new")), (lines(&[], end), None));
    }
}

#[test]
fn a_mistyped_choice_changes_nothing() {
    let mut agent = Agent::new(json!({}), &[("n", &lines(&[], "\n"))]);
    turn(&mut agent, "sed -i 2s/2/agent/ n; touch new");
    let id = hunk_ids(&agent, "undo n").remove(0);
    for (input, part) in [
        ("rewind --skip mew", "`mew` is not among the files"),
        ("undo n --hunk 0123", "no hunk `0123`"),
        (&format!("undo n --hunk {id}0"), "no hunk"),
        (&format!("undo --hunk {id}"), "Name the file of the hunk"),
    ] {
        says(&agent, input, part);
        assert_eq!(agent.sh("echo *; sed -n 2p n"), "n new\nagent\n", "{input}");
    }
}

#[test]
fn the_agent_takes_back_no_part_of_a_file() {
    let mut agent = Agent::new(json!({}), &[("n", &lines(&[], "\n"))]);
    agent.call(script("sed -i '2s/2/agent/;28s/28/agent/' n"));
    let mine = lines(&[(2, "my line"), (28, "agent")], "\n");
    agent.save("n", &mine);
    let answer = agent.use_tool("strict_undo", json!({ "path": "n" }));
    assert_eq!((&answer["ok"], agent.file("n").unwrap()), (&json!(false), mine));
    assert!(!answer.to_string().contains("--") && !answer.to_string().contains("my line"));
}

#[test]
fn a_file_that_a_hunk_leaves_broken_is_a_problem_and_the_answer_says_so() {
    let list = |first, last| lines(&[(2, first), (28, last)], ",\n");
    let mut agent = Agent::new(json!({}), &[("a.py", &list("2", "28"))]);
    agent.call(write("a.py", &list("(2", "28)")));
    let id = hunk_ids(&agent, "undo a.py").remove(1);
    says(&agent, &format!("undo a.py --hunk {id}"), "a.py:2:");
    says(&agent, "status", "a.py:2:");
    agent.guard("redo");
    assert!(!agent.guard("status").contains("a.py:2:"));
}
