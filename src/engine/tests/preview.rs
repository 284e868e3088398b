//! The preview behind the GUI's dialog, and the command that confirms it.

use serde_json::{Value, json};

use super::agent::{Agent, bash};
use super::views::{ask, column, turn, typed};

fn preview(agent: &Agent, command: &str) -> Value {
    ask(agent, json!({ "view": "rewind", "command": command }))
}

/// Gives whether it failed, and the answer.
fn confirm(agent: &Agent, command: &str, preview: &Value, choices: &str) -> (bool, String) {
    typed(agent, &format!("{command} --shown {} {choices}", preview["token"].as_str().unwrap()))
}

/// Turns 1 and 2, with a file of each outcome that a row can be ticked for, and a doubtful one.
fn with_each_outcome() -> Agent {
    let long = "1\n2\n3\n4\n";
    let mut agent = Agent::new(json!({}), &[("a", "1\n"), ("merged", long), ("clash", long)]);
    turn(&mut agent, 1, "sed -i 's/1/one/' a merged clash; sed -i s/4/four/ clash");
    agent.say("Message 2.");
    agent.hear(json!({ "type": "turnStart", "turn": 2 }));
    agent.call(bash("touch new"));
    agent.save_during_job("npm run dev", &[("it's #1", "mine\n")]);
    agent.hear(json!({ "type": "turnEnd" }));
    agent.save("merged", "one\n2\n3\nmine\n");
    agent.save("clash", "uno\n2\n3\nfour\n");
    agent
}

#[test]
fn a_preview_says_what_becomes_of_each_file_and_changes_none() {
    let agent = with_each_outcome();
    let shown = ask(&agent, json!({ "view": "rewind", "turn": "1" }));
    let rows = shown["rows"].as_array().unwrap();
    let facts = |row: &Value| json!([row["path"], row["outcome"], row["isTicked"], row["doubt"]]);
    assert_eq!(
        rows.iter().map(facts).collect::<Value>(),
        json!([
            ["a", "restore", true, null],
            ["clash", "conflict", true, null],
            ["it's #1", "remove", false, "changed while `npm run dev` ran in the background"],
            ["merged", "merge", true, null],
            ["new", "remove", true, null],
        ])
    );
    let places = json!([{ "line": 1, "mine": "uno\n", "restored": "1\n" }]);
    assert_eq!(rows[1]["conflict"], json!({ "canKeepMine": true, "places": places }));
    assert_eq!(shown["subject"], "“Message 1.” (just now) and 1 later turn");
    assert_eq!(shown["turns"], json!([2, 1]));
    for (path, doubtful, diff) in
        [("a", "", "@@ -1 +1 @@\n-1\n+one\n"), ("it's #1", "1", "@@ -0,0 +1 @@\n+mine\n")]
    {
        let query = json!({ "view": "row", "turn": "1", "path": path, "doubtful": doubtful });
        assert_eq!(ask(&agent, query)["diff"], diff);
    }
    for command in ["allow a", "rewind --to", "undo ../elsewhere"] {
        assert!(preview(&agent, command)["refusal"].is_string(), "{command}");
    }
    assert_eq!(agent.sh("cat a new"), "one\n");
}

#[test]
fn the_confirmed_choices_are_carried_out_and_answered_in_one_sentence() {
    let agent = with_each_outcome();
    let shown = preview(&agent, "rewind --to 1");
    let doubtful = shown["rows"][2]["argument"].as_str().unwrap();
    let choices = format!("--skip a --keep-mine clash --also {doubtful}");
    assert_eq!(
        confirm(&agent, "rewind --to 1", &shown, &choices),
        (false, "Took back 4 files from “Message 1.” (just now) and 1 later turn.".to_owned())
    );
    let files = "a clash merged\none\nuno\n2\n3\n4\n1\n2\n3\nmine\n";
    assert_eq!(agent.sh("echo *; cat *"), files);
    assert_eq!(column(&agent, "state"), json!(["taken-back", "partly-taken-back"]));
    assert_eq!(column(&agent, "canRedo"), json!([true, true]));
}

#[test]
fn a_conflict_that_was_shown_holds_up_nothing_and_can_be_finished_later() {
    let agent = with_each_outcome();
    let (failed, said) = confirm(&agent, "rewind --to 1", &preview(&agent, "rewind --to 1"), "");
    assert!(!failed && said.starts_with("Took back 3 files") && !said.contains('\n'), "{said}");
    let rest = preview(&agent, "rewind --to 1");
    assert!(!confirm(&agent, "rewind --to 1", &rest, "--force clash").0);
    assert_eq!(agent.sh("echo *; cat clash"), "a clash it's #1 merged\n1\n2\n3\n4\n");
    assert_eq!(column(&agent, "state"), json!(["taken-back", "taken-back"]));
}

#[test]
fn a_preview_that_no_longer_holds_changes_nothing() {
    let meanwhile: [fn(&mut Agent); 5] = [
        |agent| turn(agent, 3, "touch later"),
        |agent| agent.save("merged", "one\n2\n3\nmine again\n"),
        |agent| agent.save("clash", "eins\n2\n3\nfour\n"),
        |agent| agent.save("it's #1", "more\n"),
        |agent| drop(agent.guard("undo new")),
    ];
    for (case, happen) in meanwhile.into_iter().enumerate() {
        let mut agent = with_each_outcome();
        let shown = preview(&agent, "rewind --to 1");
        happen(&mut agent);
        let before = agent.sh("echo *; cat *");
        let (failed, said) = confirm(&agent, "rewind --to 1", &shown, "--force clash");
        assert!(failed && said.contains("no longer as the preview showed"), "{case}: {said}");
        assert_eq!(agent.sh("echo *; cat *"), before, "{case}");
    }
}

#[test]
fn a_message_whose_turn_changed_nothing_can_be_gone_back_to() {
    let mut agent = Agent::new(json!({}), &[]);
    for (number, command) in (1..).zip(["touch a", "ls", "touch c", "ls"]) {
        turn(&mut agent, number, command);
    }
    let last = preview(&agent, "rewind --to 4");
    assert_eq!(json!([last["rows"], last["turns"], last["refusal"]]), json!([[], [], null]));
    assert!(!confirm(&agent, "rewind --to 4", &last, "").0);
    assert!(!confirm(&agent, "rewind --to 2", &preview(&agent, "rewind --to 2"), "").0);
    assert_eq!(agent.sh("echo *"), "a\n");
}

#[test]
fn only_the_conversations_own_running_turn_holds_up_its_rewind() {
    let mut agent = Agent::new(json!({}), &[]);
    turn(&mut agent, 1, "touch a");
    agent.switch_to("other");
    agent.say("Run the tests.");
    agent.hear(json!({ "type": "turnStart", "turn": 1 }));
    let (running, _) = agent.begin(&bash("npm test"));
    let refusal = preview(&agent, "rewind --to 1")["refusal"].to_string();
    assert!(refusal.contains("this conversation's last turn is still running"), "{refusal}");

    agent.switch_to("root");
    assert!(!confirm(&agent, "rewind --to 1", &preview(&agent, "rewind --to 1"), "").0);
    assert_eq!(agent.file("a"), None);
    agent.switch_to("other");
    agent.end(running, json!({}));
    assert_eq!(column(&agent, "count"), json!([0]));
}

#[test]
fn a_hunk_goes_back_by_the_id_in_its_turns_diff() {
    let mut agent = Agent::new(json!({}), &[]);
    agent.sh("seq 30 > '-n 1'");
    turn(&mut agent, 1, "sed -i '2s/2/one/;28s/28/two/' './-n 1'");
    let file = column(&agent, "files")[0][0].clone();
    let ids = || {
        let diff = ask(&agent, json!({ "call": file["call"], "path": file["path"], "turn": "1" }));
        let lines = diff["lines"].as_array().unwrap().iter();
        lines.filter_map(|line| line["hunk"].as_str().map(str::to_owned)).collect::<Vec<_>>()
    };
    let undo = format!("undo --turn 1 {} --hunk", file["argument"].as_str().unwrap());
    let [first, second] = <[_; 2]>::try_from(ids()).unwrap();
    agent.guard(&format!("{undo} {second}"));
    assert_eq!(agent.sh("sed -n '2p;28p' ./-n*"), "one\n28\n");
    assert_eq!(ids(), [first.as_str()]);
    agent.guard(&format!("{undo} {first}"));
    assert_eq!((column(&agent, "state"), ids()), (json!(["taken-back"]), Vec::new()));
}

#[test]
fn the_old_name_of_a_moved_file_points_at_the_row_of_its_new_one() {
    let mut agent = Agent::new(json!({}), &[("a", "old\n")]);
    agent.call(super::agent::script("mv a b"));
    agent.end_turn();
    agent.save("b", "old\nmine\n");
    let shown = ask(&agent, json!({ "view": "rewind", "turn": "1" }));
    let facts = |row: &Value| json!([row["path"], row["outcome"], row["comesFrom"]]);
    let rows: Value = shown["rows"].as_array().unwrap().iter().map(facts).collect();
    assert_eq!(rows, json!([["a", "merge", "b"], ["b", "remove", null]]));
}
