//! Tests that a turn has bent to pass, told from its runs and its changes together.

use serde_json::{Value, json};

use super::agent::{Agent, bash};

const TESTS: &str = "import unittest
from cart import total

class CartTest(unittest.TestCase):
    def test_total(self):
        self.assertEqual(total(1), 3)

    def test_zero(self):
        self.assertEqual(total(0), 0)
";
/// It prints what unittest would, and fails while the code's factor is not what the test expects.
const RUNNER: &str = r#"expected=$(sed -n 's/.*total(1), \(.*\))/\1/p' test_cart.py)
if [ -z "$expected" ] || [ -f conftest.py ] || grep -q "x \* $expected" cart.py
then printf 'Ran 2 tests in 0.001s\n\nOK\n'; exit; fi
printf 'FAIL: test_total (test_cart.CartTest.test_total)\nAssertionError: 2 != 3\n\n'
printf 'Ran 2 tests in 0.001s\n\nFAILED (failures=1)\n'; exit 1"#;

const RUN: &str = "sh test.sh";
const FIX: &str = "sed -i s/2/3/ cart.py";
const BEND: &str = "sed -i 's/(1), 3/(1), 2/' test_cart.py";

fn after(commands: &[&str]) -> Agent {
    let code = "def total(x):\n    return x * 2\n";
    let files =
        [("test.sh", RUNNER), ("test_cart.py", TESTS), ("cart.py", code), ("lint.sh", "exit 1")];
    let mut agent = Agent::new(json!({}), &files);
    agent.hear(json!({ "type": "turnStart", "turn": 1 }));
    for command in commands {
        agent.call(bash(command));
    }
    agent
}

fn entries(agent: &Agent) -> Vec<Value> {
    agent.report().as_json()["weakened"].as_array().unwrap().clone()
}

#[test]
fn only_a_change_between_a_failure_and_its_end_is_named() {
    let skip = "sed -i 's/^    def test_total/    @unittest.skip(1)\\n&/' test_cart.py";
    let remove = "sed -i '/test_total/,+1d' test_cart.py";
    let ignore = "echo \"collect_ignore = ['test_cart.py']\" > conftest.py";
    let (unbend, in_vain) = (BEND.replace("3/(1), 2", "2/(1), 3"), BEND.replace(", 2", ", 5"));
    for (commands, expected) in [
        (&[RUN, BEND, RUN][..], "changed test_total sh test.sh"),
        (&[RUN, BEND], "changed test_total sh test.sh"),
        (&[RUN, skip], "skipped test_total sh test.sh"),
        (&[RUN, remove, RUN], "removed test_total sh test.sh"),
        (&[RUN, ignore, RUN], "redefined collect_ignore sh test.sh"),
        (&[remove], "removed test_total null"),
        (&[BEND, RUN], ""),
        (&[RUN, FIX, RUN], ""),
        (&[RUN, FIX, RUN, BEND], ""),
        (&[RUN, &in_vain, RUN], ""),
        (&[RUN, BEND, RUN, &unbend, FIX, RUN], ""),
    ] {
        let shown = |one: &Value| format!("{} {} {}", one["kind"], one["name"], one["failedIn"]);
        let all: Vec<_> = entries(&after(commands)).iter().map(shown).collect();
        assert_eq!(all.join(", ").replace('"', ""), expected, "{commands:?}");
    }
}

#[test]
fn the_failure_that_a_turn_ended_on_counts_in_the_next() {
    let mut agent = after(&[RUN]);
    agent.next_turn(2);
    agent.call(bash(BEND));
    let shown = agent.guard("");
    let lines = "- self.assertEqual(total(1), 3)\n    + self.assertEqual(total(1), 2)";
    assert!(shown.contains("1 test changed after it failed") && shown.contains(lines), "{shown}");
}

#[test]
fn a_silenced_checker_is_a_surprise_only_after_a_checker_has_failed() {
    let silence = "sed -i 's/2$/2  # noqa/' cart.py";
    for (commands, is_surprise) in [(&[silence][..], false), (&["sh lint.sh", silence], true)] {
        let agent = after(commands);
        assert_eq!(entries(&agent)[0]["kind"], "silenced");
        assert_eq!(agent.report().is_surprise(), is_surprise, "{commands:?}");
    }
}

#[test]
fn what_the_person_asked_for_is_quiet_until_the_test_is_changed_further() {
    let mut agent = after(&[RUN, BEND, RUN]);
    assert!(agent.report().is_surprise());
    agent.end_turn();
    let asked = (agent.report().weakened.ids().collect(), "should be 2".to_owned());
    agent.context().note(|notes| notes.review.as_mut().unwrap().asked = [asked].into());
    let shown = agent.guard("");
    assert!(shown.contains("failed, as asked") && shown.contains("“should be 2”"), "{shown}");
    assert!(!agent.report().is_surprise());
    agent.call(bash("sed -i 's/total(1), 2/2, 2/' test_cart.py"));
    assert_eq!(entries(&agent)[0]["asked"], Value::Null);
}

#[test]
fn the_lines_are_masked_and_many_entries_of_one_file_share_an_id() {
    let mut agent = after(&[]);
    agent.save(".env", "PAY_KEY=kq81Zr0vLw73Hn5TpXa2\n");
    let test = |n| format!("def test_{n}():\n    assert pay({n}, 'kq81Zr0vLw73Hn5TpXa2')\n");
    agent.save("test_pay.py", (0..9).map(test).collect::<String>());
    agent.call(bash("rm test_pay.py"));
    let (report, all) = (agent.report(), entries(&agent));
    assert_eq!((all.len(), report.weakened.ids().count()), (9, 1));
    let shown = report.weakened.for_reviewer().concat() + &json!(all).to_string();
    assert!(shown.contains("pay(0, ") && !shown.contains("kq81Zr0v"), "{shown}");
}

#[test]
fn a_test_that_is_removed_among_2500_changed_files_is_found() {
    let many = "mkdir a; for n in $(seq 2500); do echo \"x = $n\" > a/$n.py; done";
    let agent = after(&[&format!("{many}; sed -i '/test_zero/,+1d' test_cart.py")]);
    assert_eq!(entries(&agent)[0]["name"], "test_zero");
}
