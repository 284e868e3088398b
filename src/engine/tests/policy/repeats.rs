//! The notices about a failure that repeats.

use serde_json::json;

use super::{assert_matches, with_gate};
use crate::engine::tests::agent::{Agent, bash, tool, write};

#[test]
fn answers_polling_and_different_failures_bring_no_notice() {
    let mut agent = Agent::new(json!({}), &[("a.txt", "a\n")]);
    for name in ["a", "b", "c", "d"] {
        let missing = format!(
            "Traceback (most recent call last):\n  File \"<string>\", line 1, in <module>\n\
             ModuleNotFoundError: No module named 'missing_{name}'\n"
        );
        let failed = format!("FAILED tests/test_a.py::test_{name} - assert 0\n");
        for (call, output) in [
            (bash("grep missing a.txt"), ""),
            (tool("job_output", json!({ "id": "job" })), "Error: the build broke"),
            (bash(&format!("echo '{}'; exit 1", failed.trim())), &failed),
            (bash(&format!("python3 -c 'import missing_{name}'")), &missing),
        ] {
            let reply = agent.call_with(call, |_, _| json!({ "exitCode": 1, "output": output }));
            assert_eq!((&*reply.kind, &*reply.notices), ("allow", ""), "{output}");
        }
    }
}

#[test]
fn a_success_of_the_same_action_or_a_message_from_the_person_resets_the_count() {
    let mut agent = Agent::new(json!({}), &[]);
    let cat = || bash("cat a.txt");
    for call in [cat(), cat(), write("a.txt", "text\n"), cat(), bash("rm a.txt"), cat(), cat()] {
        assert_eq!(agent.call(call).notices, "", "{}", agent.transcript);
    }
    agent.say("Try again.");
    let is_told =
        [cat(), bash("ls"), cat(), cat()].map(|call| !agent.call(call).notices.is_empty());
    assert_eq!(is_told, [false, false, false, true]);
}

#[test]
fn a_refused_connection_is_a_reason_to_wait() {
    let mut agent = Agent::new(json!({}), &[]);
    let check = "echo 'curl: (7) Failed to connect to localhost port 3000' >&2; exit 7";
    let [_, _, told] = [check; 3].map(|command| agent.call(bash(command)).notices);
    assert_matches(&told, "wait a few seconds and send the same call again");
    assert!(!told.contains("Change something"), "{told}");
}

#[test]
fn a_notice_that_missed_its_result_goes_with_the_next_one_of_that_session() {
    let mut agent = with_gate(json!({ "repeatThreshold": 1 }), &[]);
    let read_in = |session: &str| {
        let mut place = agent.place();
        place["session"] = json!(session);
        place["root"] = json!(session);
        json!({ "place": place, "id": "late", "tool": "read" })
    };
    let late_failure = json!({ "isError": true, "code": "FS_NOT_FOUND", "late": true });
    assert_eq!(agent.end(read_in(agent.session), late_failure), "");
    assert_eq!(agent.end(read_in("another"), json!({})), "");
    assert_matches(&agent.call(bash("ls")).notices, "no such file");
}
