//! The GUI's data about turns and their files.

use serde_json::{Value, json};

use super::agent::{Agent, bash, script, write};
use super::fake_host::{DENY, Reviewer};
use super::views::{ask, column, turn};

#[test]
fn each_turn_says_whether_it_stands_and_which_can_be_redone() {
    let mut agent = Agent::new(json!({}), &[]);
    for (number, command) in (1..).zip(["touch a", "touch b", "touch c d", "ls"]) {
        turn(&mut agent, number, command);
    }
    assert_eq!(column(&agent, "turn"), json!([4, 3, 2, 1]));
    assert_eq!(column(&agent, "message")[0], "Message 4.");
    agent.guard("undo --turn 3 c");
    assert_eq!(column(&agent, "state"), json!(["stands", "partly-taken-back", "stands", "stands"]));
    assert_eq!(column(&agent, "canRedo"), json!([false, true, false, false]));
    agent.guard("rewind --to 3");
    assert!(agent.guard("--lang zh rewind --to 2").contains("个文件"));
    assert_eq!(column(&agent, "state"), json!(["stands", "taken-back", "taken-back", "stands"]));
    turn(&mut agent, 5, "touch e");
    assert_eq!(column(&agent, "canRedo"), json!([false, false, false, true, false]));
    let seen = ask(&agent, json!({}))["ledger"].clone();
    assert_eq!(ask(&agent, json!({ "seen": seen }))["turns"], Value::Null);
}

#[test]
fn a_file_is_listed_once_and_a_deletion_comes_first() {
    let mut agent = Agent::new(json!({}), &[("z", "1\n"), ("twice", "1\n")]);
    agent.hear(json!({ "type": "turnStart", "turn": 1 }));
    agent.call(bash("echo 2 > twice; rm z; for n in $(seq 320); do : > $n; done"));
    agent.call(write("twice", "3\n"));
    let turn = &ask(&agent, json!({}))["turns"][0];
    let files = &turn["files"];
    assert_eq!(
        json!([turn["count"], files[0]["path"], files[1]["path"]]),
        json!([322, "z", "twice"])
    );
    let diff = ask(&agent, json!({ "call": files[1]["call"], "path": "twice", "turn": "1" }));
    assert_eq!(diff["diff"], "@@ -1 +1 @@\n-1\n+3\n");
}

#[test]
fn a_branch_keeps_the_record_up_to_where_it_began() {
    let mut agent = Agent::new(json!({}), &[(".dsh/guard.yml", "rules: [{deny: run, match: x}]")]);
    turn(&mut agent, 1, "echo '(' > one.py");
    turn(&mut agent, 2, "x shared");
    let time = jiff::Timestamp::now().as_millisecond();
    std::thread::sleep(std::time::Duration::from_millis(2));
    turn(&mut agent, 3, "echo '(' > three.py");
    turn(&mut agent, 4, "x later");

    (agent.session, agent.root_session) = ("branch", "branch");
    agent.hear(json!({ "type": "turnStart", "turn": 2 }));
    agent.hear(json!({ "type": "turnEnd" }));
    agent.hear(json!({ "type": "branched", "parent": "root", "time": time }));
    assert_eq!(column(&agent, "turn"), json!([2, 1]));
    let data = ask(&agent, json!({}));
    let (problems, decisions) = (data["openProblems"].to_string(), data["decisions"].to_string());
    assert!(problems.contains("one.py") && !problems.contains("three.py"), "{problems}");
    assert!(decisions.contains("x shared") && !decisions.contains("x later"), "{decisions}");

    turn(&mut agent, 3, "touch own");
    agent.guard("rewind --to 1");
    let left = ["one.py", "own", "three.py"].map(|file| agent.file(file).is_some());
    assert_eq!(left, [false, false, true]);
    (agent.session, agent.root_session) = ("root", "root");
    assert_eq!(column(&agent, "state"), json!(["stands", "stands", "stands", "taken-back"]));
}

#[test]
fn two_conversations_at_work_both_list_what_either_may_have_changed() {
    let mut agent = Agent::new(json!({}), &[("built", "old\n")]);
    let mut calls = Vec::new();
    for session in ["tests", "build"] {
        (agent.session, agent.root_session) = (session, session);
        agent.say("Run it.");
        agent.hear(json!({ "type": "turnStart", "turn": 1 }));
        calls.push((session, agent.begin(&script("true")).0));
    }
    agent.save("built", "new\n");
    for (session, call) in calls {
        (agent.session, agent.root_session) = (session, session);
        agent.end(call, json!({}));
        agent.hear(json!({ "type": "turnEnd" }));
    }
    for session in ["build", "tests"] {
        (agent.session, agent.root_session) = (session, session);
        let file = &column(&agent, "files")[0][0];
        assert_eq!([&file["path"], &file["by"]], ["built", ""], "{session}");
        assert!(file["remarks"].to_string().contains("another conversation"), "{file}");
        agent.guard("undo --turn 1 built");
        assert_eq!(agent.file("built").unwrap(), "old\n", "{session}");
        agent.guard("redo");
        assert_eq!(agent.file("built").unwrap(), "new\n", "{session}");
    }
}

#[test]
fn an_approval_prompt_is_made_of_sentences_for_the_person() {
    let mut agent = Agent::new(json!({ "rule-guard": { "askAfter": 0 } }), &[]);
    agent.set_prompts(true);
    agent.set_reviewer(Reviewer::Says(DENY));
    let expected = "[strict-guard] The reviewer finds this outside what you asked for. Nobody asked for it.\n\
        It would change: a.\nYou are asked because";
    let prompt = agent.call(write("a", "")).reason;
    assert!(prompt.starts_with(expected), "{prompt}");
}

#[test]
fn a_file_too_large_to_merge_still_shows_its_diff() {
    let long = format!("{}\n", "a".repeat(1000)).repeat(2200);
    let mut agent = Agent::new(json!({}), &[("long", &long)]);
    turn(&mut agent, 1, "echo last >> long");
    let call = &column(&agent, "files")[0][0]["call"];
    let diff = ask(&agent, json!({ "call": call, "path": "long", "turn": "1" }));
    assert!(diff["diff"].as_str().is_some_and(|diff| diff.ends_with("+last\n")), "{}", diff["why"]);
}

#[test]
fn a_tab_that_opens_while_a_job_runs_shows_what_the_job_has_changed() {
    // The GUI's first request has an empty `seen`, and a script's may have none.
    for query in [json!({ "seen": "" }), json!({})] {
        let mut agent = Agent::new(json!({}), &[("built", "old\n")]);
        agent.hear(json!({ "type": "turnStart", "turn": 1 }));
        let (call, _) = agent.begin(&bash("npm run dev"));
        agent.end(call, json!({ "job": "dev" }));
        agent.hear(json!({ "type": "turnEnd" }));
        agent.save("built", "by the job\n");
        assert_eq!(ask(&agent, query.clone())["turns"][0]["files"][0]["path"], "built", "{query}");
    }
}
