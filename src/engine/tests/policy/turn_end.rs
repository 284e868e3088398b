//! What sends the agent back at the end of a turn, and what the report says of the tests.

use serde_json::json;

use super::{assert_matches, with_gate};
use crate::engine::tests::agent::{Agent, bash, from_json, write};
use crate::engine::tests::fake_host::Reviewer;
use crate::engine::turn::report::Report;
use crate::sys::runtime::{block_on, lock};

/// It fails while there is a file `red`.
const RUNNER: &str = "[ -e red ] || { echo '2 passed'; exit; }
    echo 'FAILED t.py::test_old - assert 1 == 2'; exit 1";

#[test]
fn a_failing_finish_check_sends_the_agent_back_with_its_output_until_it_passes() {
    let files = [("test.sh", "grep -q good src/a || { echo '1 test broke'; exit 1; }")];
    let mut agent = with_gate(json!({ "finishChecks": { "src/**": ["sh", "test.sh"] } }), &files);
    agent.call(write("src/a", "bad"));
    assert_matches(&agent.end_turn().unwrap(), r"(?s)`sh test\.sh` fails.*1 test broke");
    agent.call(write("src/a", "good"));
    assert_eq!(agent.end_turn(), None);
}

#[test]
fn an_outage_holds_nothing_up_and_the_tests_are_reported_as_passed_stale_or_failed() {
    for (tests, commands) in [
        ("passed", ["touch a.py", "sh test.sh"]),
        ("stale", ["sh test.sh", "touch a.py"]),
        ("failed", ["touch red", "sh test.sh | tail -1"]),
    ] {
        let mut agent = Agent::new(json!({}), &[("test.sh", RUNNER)]);
        *lock(&agent.host.turn_reviewer) = Reviewer::FailsWith(500);
        agent.hear(json!({ "type": "turnStart", "turn": 1 }));
        for command in commands {
            agent.call(bash(command));
        }
        assert_eq!(agent.end_turn(), None, "{tests}");
        let cx = block_on(agent.engine.builder.conversation(from_json(agent.place())));
        let report = Report::latest(&cx).unwrap().as_json();
        assert_eq!([&report["tests"], &report["review"]], [tests, "not-reviewed"]);
        assert_matches(report["testCommand"].as_str().unwrap(), r"^sh test\.sh");
    }
}

#[test]
fn a_test_that_already_failed_sends_nobody_back_and_is_named_to_the_reviewer() {
    let gate = json!({ "finishChecks": { "*.py": ["sh", "test.sh"] } });
    let mut agent = with_gate(gate, &[("test.sh", RUNNER), ("red", "")]);
    agent.hear(json!({ "type": "turnStart", "turn": 1 }));
    agent.call(bash("sh test.sh"));
    agent.call(write("a.py", "a = 1\n"));
    assert_eq!(agent.end_turn(), None);
    assert_matches(&lock(&agent.host.turn_reviews)[0], "(?s)old failure.*test_old");
}
