//! A subagent that is still at work when its parent has ended the turn.

use serde_json::json;

use super::agent::{Agent, write};
use super::fake_host::{DENY, Reviewer};
use crate::sys::runtime::lock;

/// The root has given the subagent its task in turn 1, and has ended that turn.
fn after_parents_turn() -> Agent {
    let mut agent = Agent::new(json!({}), &[]);
    agent.hear(json!({ "type": "turnStart", "turn": 1 }));
    agent.call(write("first.txt", "1\n"));
    agent.session = "child";
    agent.hear(json!({ "type": "turnStart", "turn": 1 }));
    agent.say("Help with this.");
    agent.session = "root";
    assert_eq!(agent.end_turn(), None);
    agent.hear(json!({ "type": "turnEnd" }));
    agent
}

fn start_second_turn(agent: &mut Agent) {
    agent.say("Now something else.");
    agent.hear(json!({ "type": "turnStart", "turn": 2 }));
    agent.call(write("second.py", "a = (\n"));
}

#[test]
fn its_work_is_rewound_with_the_turn_that_started_it() {
    let mut agent = after_parents_turn();
    start_second_turn(&mut agent);
    agent.session = "child";
    agent.call(write("late.txt", "1\n"));
    agent.session = "root";
    agent.hear(json!({ "type": "turnEnd" }));
    let said = agent.guard("rewind");
    assert_eq!(agent.sh("ls"), "first.txt\nlate.txt\n", "{said}");
    agent.guard("rewind");
    assert_eq!(agent.sh("ls"), "");
}

#[test]
fn it_is_sent_back_for_its_own_turn_and_that_turn_is_reviewed_again() {
    for has_next_turn_begun in [false, true] {
        let mut agent = after_parents_turn();
        if has_next_turn_begun {
            start_second_turn(&mut agent);
        }
        agent.session = "child";
        agent.call(write("late.py", "a = (\n"));
        let sent_back = agent.end_turn().unwrap();
        assert!(sent_back.contains("late.py") && !sent_back.contains("second.py"), "{sent_back}");

        agent.call(write("late.py", "a = 1\n"));
        agent.set_turn_reviewer(Reviewer::Says(DENY));
        assert!(agent.end_turn().unwrap().contains("Nobody asked for it."));
        let prompt = lock(&agent.host.turn_reviews).pop().unwrap();
        let shows = ["first.txt", "late.py", "second.py"]
            .map(|name| prompt.contains(&format!("[added {name:?}]")));
        assert_eq!(shows, [true, true, false], "{prompt}");
        assert_eq!(agent.end_turn(), None);
    }
}
