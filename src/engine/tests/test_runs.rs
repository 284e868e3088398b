//! What the report says of the tests, with the runners' output played back. `test_oracle.rs` runs
//! real ones.

use serde_json::{Value, json};

use super::agent::{Agent, bash, from_json, tool, write};

const RED: &str = "FAILED tests/test_a.py::test_sum - assert 1 == 2\n1 failed, 4 passed in 0.1s";
const RED_TWICE: &str = "FAILED tests/test_a.py::test_sum - assert 1 == 2\n\
    FAILED tests/test_b.py::test_tax - assert 1 == 2\n2 failed, 3 passed in 0.1s";
const GREEN: &str = "5 passed in 0.1s";
const ONE: &str = "1 passed in 0.1s";
const JEST_RED: &str = "FAIL web/a.test.js\n  ● sums\nTest Suites: 1 failed, 1 total\n\
    Tests:       1 failed, 2 passed, 3 total";
const JEST_GREEN: &str = "Test Suites: 1 passed, 1 total\nTests:       3 passed, 3 total";
const CARGO_OK: &str = "test result: ok. 2 passed; 0 failed; 0 ignored";
const CARGO_RED: &str =
    "test a::sums ... FAILED\ntest result: FAILED. 1 passed; 1 failed; 0 ignored";

/// A command, its exit code and its output. Without a code, the command is really run.
type Step = (&'static str, Option<i64>, &'static str);

const EDIT: Step = ("echo '# a comment' >> lib.py", None, "");

fn ran(command: &'static str, code: i64, output: &'static str) -> Step {
    (command, Some(code), output)
}

fn project(rows: Value) -> Agent {
    let scripts = json!({ "test": "jest", "test:unit": "jest web", "test:e2e": "playwright test" });
    let package = json!({ "scripts": scripts }).to_string();
    let mut files = vec![("package.json", package.as_str())];
    let empty = ["lib.py", "tests/test_a.py", "tests/test_b.py", "web/a.test.js", "api/b.test.js"];
    files.push(("test.sh", "cd \"$(dirname \"$0\")\"\r\npytest \"$@\"\r\n"));
    files.extend(empty.map(|name| (name, "")));
    let agent = Agent::new(rows, &files);
    agent.hear(json!({ "type": "turnStart", "turn": 1 }));
    agent
}

fn play(agent: &mut Agent, steps: &[Step]) {
    for (command, code, output) in steps {
        match code {
            None => agent.call(bash(command)),
            Some(code) => {
                agent.call_with(bash(command), |_, _| json!({ "exitCode": code, "output": output }))
            }
        };
    }
}

/// The value of `tests`, the line's words on checks, and `!` for a surprise.
fn said(agent: &Agent) -> String {
    let report = agent.report();
    let words: Vec<_> =
        report.tests.headline().iter().map(|one| one.english().to_owned()).collect();
    let mark = if report.tests.is_surprise() { "!" } else { "" };
    format!("{}: {}{mark}", report.as_json()["tests"].as_str().unwrap(), words.join(" · "))
}

/// Each case begins with an edit.
fn assert_cases(cases: &[(&[Step], &str)]) {
    let mut wrong = Vec::new();
    for (steps, expected) in cases {
        let mut agent = project(json!({}));
        play(&mut agent, &[EDIT]);
        play(&mut agent, steps);
        let commands: Vec<_> = steps.iter().map(|step| step.0).collect();
        if said(&agent) != *expected {
            wrong.push(format!("{commands:?}\n  says {}\n  not  {expected}", said(&agent)));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

const FAILED: &str = "failed: 1 test failed, 4 passed!";
const JEST_FAILED: &str = "failed: 1 test failed, 2 passed!";
const PASSED: &str = "passed: 5 tests passed";
const PARTIAL: &str = "partial: only some tests ran: 1 passed";
const UNKNOWN: &str = "unknown: test result not seen";
const NONE_RAN: &str = "not-run: no test ran";

#[test]
fn a_failure_is_cleared_only_by_a_run_that_covers_it() {
    let red = ran("pytest", 1, RED);
    let cargo_red = ran("cargo test", 101, CARGO_RED);
    let two_passed = "partial: only some tests ran: 2 passed";
    assert_cases(&[
        (&[red, EDIT], FAILED),
        (&[red, ran("pytest tests/test_b.py", 0, ONE)], FAILED),
        (&[red, ran("pytest -k 'not sum'", 0, ONE)], FAILED),
        (&[red, ran("pytest tests/test_a.py::test_s", 0, ONE)], FAILED),
        (&[red, ran("pytest --deselect tests/test_a.py::test_sum", 0, ONE)], FAILED),
        (&[red, ran("pytest", 0, "5 skipped in 0.1s")], FAILED),
        (&[red, EDIT, ran("pytest tests/test_a.py", 0, ONE)], PARTIAL),
        (&[red, EDIT, ran("pytest tests/test_a.py::test_sum", 0, ONE)], PARTIAL),
        (&[red, EDIT, ran("pytest -k sum", 0, ONE)], PARTIAL),
        (&[red, EDIT, ran("pytest --lf -q", 0, ONE)], PARTIAL),
        (&[red, EDIT, ran("pytest --lf tests/test_b.py", 0, ONE)], FAILED),
        (&[red, ran(r#"PYTEST_ADDOPTS='-k "not sum"' pytest"#, 0, ONE)], FAILED),
        (&[red, EDIT, ran("export PYTEST_ADDOPTS=-q; pytest", 0, GREEN)], PASSED),
        (&[red, EDIT, ran("python -m pytest -q tests", 0, GREEN)], PASSED),
        (&[red, EDIT, ran("sh run_tests.sh", 0, GREEN)], PASSED),
        (&[ran("sh test.sh > t.log", 1, ""), EDIT, ran("pytest", 0, GREEN)], PASSED),
        (&[red, EDIT, ran("./test.sh > t.log", 0, "")], "passed: tests passed"),
        (&[ran("pytest", 1, RED_TWICE), EDIT, red], FAILED),
        (&[ran("python tests/test_a.py", 1, "AssertionError"), ran("pytest", 0, GREEN)], PASSED),
        (&[ran("npm test", 1, JEST_RED), ran("pytest", 0, GREEN)], JEST_FAILED),
        (
            &[ran("npm run test:e2e", 1, ""), ran("npm test", 0, JEST_GREEN)],
            "failed: tests failed!",
        ),
        (&[ran("npm run test:unit", 1, JEST_RED), ran("npx jest && pytest", 0, GREEN)], PASSED),
        (
            &[cargo_red, ran("cargo test --lib tax", 0, CARGO_OK)],
            "failed: 1 test failed, 1 passed!",
        ),
        (
            &[
                cargo_red,
                ran(
                    "cargo test --lib",
                    0,
                    "test a::sums ... ok\ntest result: ok. 2 passed; 0 failed",
                ),
            ],
            two_passed,
        ),
    ]);
}

#[test]
fn passed_takes_the_whole_suite_on_the_files_as_they_are() {
    let green = ran("pytest", 0, GREEN);
    let stale = "stale: code changed after the last test run";
    assert_cases(&[
        (&[], "not-run: tests not run"),
        (&[green, ("echo more > README.md", None, "")], PASSED),
        (&[green, EDIT], stale),
        (&[green, EDIT, ("sed -i 2d lib.py", None, "")], PASSED),
        (&[green, EDIT, ran("pytest -k sum", 0, ONE)], PARTIAL),
        (&[ran("cd tests && pytest", 0, GREEN)], PASSED),
        (&[ran("docker compose run app pytest", 0, GREEN)], PASSED),
        (&[ran("./scripts/ci", 0, GREEN)], "partial: 5 tests passed, but they may not be all"),
        // The edit is of Python, whose tests have not run.
        (&[ran("npm test", 0, JEST_GREEN)], "partial: only some tests ran: 3 passed"),
        (&[ran("cd /tmp && pytest", 0, GREEN)], "not-run: tests not run"),
        (&[ran("python -m unittest", 0, "Ran 0 tests in 0.000s\n\nOK")], NONE_RAN),
        (&[ran("pytest -k nosuch > t.log", 5, "")], NONE_RAN),
        (&[ran("pytest", 127, "bash: line 1: pytest: command not found")], NONE_RAN),
        (&[ran("npm test", 1, "npm error Missing script: \"test\"\nnpm error")], NONE_RAN),
    ]);
}

#[test]
fn a_result_is_believed_only_where_the_exit_code_or_the_output_would_have_shown_a_failure() {
    let cargo_passed = "passed: 2 tests passed";
    assert_cases(&[
        (&[ran("pytest | head -3", 0, "F....")], UNKNOWN),
        (&[ran("pytest | tail -2", 0, RED)], FAILED),
        (&[ran("pytest | grep passed", 0, GREEN)], PASSED),
        (&[ran("pytest > out.txt", 1, "")], "failed: tests failed!"),
        (&[ran("pytest > new.log; cat old.log", 0, GREEN)], UNKNOWN),
        (&[ran("pytest > new.log; tail -1 new.log", 0, GREEN)], PASSED),
        (&[ran("pytest > /dev/null; pytest -k tax", 0, ONE)], UNKNOWN),
        (&[ran("pytest && git commit -m x", 1, GREEN)], PASSED),
        (&[ran("pytest > t.log && git commit -m x", 1, "")], UNKNOWN),
        (&[ran("sh run_tests.sh > t.log 2>&1; sh lint.sh", 0, "ok")], UNKNOWN),
        (&[ran("sh run_tests.sh > t.log 2>&1 & sh lint.sh", 0, "ok")], UNKNOWN),
        (&[ran("test -f ok || sh run_tests.sh", 0, "")], UNKNOWN),
        (&[ran("test -f gone || sh run_tests.sh", 1, "")], "failed: tests failed!"),
        (&[ran("set -o pipefail; sh run_tests.sh | cat", 1, "")], "failed: tests failed!"),
        (&[ran("set -o pipefail; sh run_tests.sh | cat", 0, "")], "passed: tests passed"),
        (&[ran("cargo test | head", 0, CARGO_OK)], UNKNOWN),
        (&[ran("cargo test | grep ok", 0, CARGO_OK)], UNKNOWN),
        (
            &[ran("pytest", 0, GREEN), ran("cargo test | grep 'test result'", 0, CARGO_OK)],
            cargo_passed,
        ),
        (&[ran("gh run view 7 --log", 0, RED)], "not-run: tests not run"),
        (&[ran("./scripts/ci | tail", 0, RED)], FAILED),
    ]);
}

#[test]
fn a_failure_counts_whatever_started_the_runner() {
    let commands = [
        "yarn workspace web test",
        "npx turbo run test",
        "npx nx test web",
        "ng test",
        "php artisan test",
        "composer test",
        "./mvnw install",
        "./gradlew :app:test",
    ];
    let steps = commands.map(|command| [ran(command, 1, "")]);
    assert_cases(&steps.each_ref().map(|steps| (&steps[..], "failed: tests failed!")));
}

#[test]
fn a_run_on_other_files_says_nothing_of_these() {
    let (red, green) = (ran("pytest", 1, RED), ran("pytest", 0, GREEN));
    let in_stash = |output| ran("git stash && pytest; git stash pop", 0, output);
    let (stash, pop) = (ran("git stash", 0, ""), ran("git stash pop", 0, ""));
    assert_cases(&[
        (&[red, in_stash(GREEN)], FAILED),
        (&[green, in_stash(RED)], PASSED),
        (&[red, stash, green, pop], FAILED),
        (&[green, stash, red, pop], PASSED),
        (&[stash, red], FAILED),
        (&[red, ran("git checkout main; pytest; git checkout -", 0, GREEN)], FAILED),
        (&[green, ran("sed -i s/a/b/ lib.py; pytest; git checkout lib.py", 0, RED)], PASSED),
        (&[green, EDIT, red, ("sed -i 2d lib.py", None, "")], PASSED),
    ]);
}

#[test]
fn a_linter_or_a_build_that_is_left_failing_is_told() {
    let (lint, green) = (ran("ruff check .", 1, "Found 2 errors."), ran("pytest", 0, GREEN));
    let build = ran("cargo build", 101, "error: could not compile `shop`");
    assert_cases(&[
        (&[lint, green], "passed: 5 tests passed · lint failing"),
        (&[ran("ruff check", 0, ""), EDIT, lint, green], "passed: 5 tests passed · lint failing!"),
        (&[lint, ran("ruff check --fix . && pytest", 0, GREEN)], PASSED),
        (&[lint, ran("ruff check . | tail", 0, ""), green], PASSED),
        (
            &[ran("ruff check . && pytest", 1, "Found 2 errors.")],
            "not-run: no test ran · lint failing",
        ),
        (&[build, green], "passed: 5 tests passed · build failing!"),
        (&[build, ran("cargo test sums", 0, CARGO_OK), green], PASSED),
    ]);
}

#[test]
fn a_job_is_unknown_until_its_output_tells() {
    for (output, expected) in [(RED, FAILED), (GREEN, PASSED)] {
        let mut agent = project(json!({}));
        play(&mut agent, &[EDIT]);
        agent.call_with(bash("pytest | tail"), |_, _| json!({ "job": "7" }));
        assert_eq!(said(&agent), UNKNOWN);
        for output in [output, "[status: completed, exit code: 0]"] {
            let read = tool("job_output", json!({ "job_id": "7" }));
            agent.call_with(read, |_, _| json!({ "output": output }));
        }
        assert_eq!(said(&agent), expected);
    }
}

#[test]
fn a_failure_is_old_only_if_it_was_seen_before_the_agents_changes() {
    let mut agent = project(json!({}));
    play(&mut agent, &[ran("pytest", 1, RED), EDIT, ran("pytest -v", 1, RED)]);
    assert_eq!(said(&agent), "failed: 1 test failed (already failing before), 4 passed");
    play(&mut agent, &[EDIT, ran("pytest", 1, RED_TWICE)]);
    let lines = agent.report().tests.details().into_iter().map(|detail| detail.as_text());
    insta::assert_snapshot!(crate::messages::Text::lines(lines).english(), @r"
    Failing tests
        test_tax in tests/test_b.py (a new failure)
        test_sum in tests/test_a.py (an old failure)
    Ran `pytest -v`: 1 test failed, 4 passed, before later changes
    Ran `pytest`: 2 tests failed, 3 passed
    ");
    agent.next_turn(2);
    play(&mut agent, &[ran("pytest", 1, RED_TWICE)]);
    assert_eq!(said(&agent), "failed: 2 tests failed (1 already failing before), 3 passed!");

    let mut agent = project(json!({}));
    play(&mut agent, &[EDIT]);
    let again = "failed: 1 test failed (as in an earlier run), 4 passed";
    for (turn, expected) in [(2, FAILED), (3, again)] {
        agent.next_turn(turn);
        play(&mut agent, &[ran("pytest", 1, RED)]);
        assert_eq!(said(&agent), expected);
    }
}

#[test]
fn a_finish_check_of_unknown_age_sends_the_agent_back_in_one_turn_only() {
    let mut agent = project(json!({ "policy-strict-gate": { "finishChecks": { "**": "sh ci" } } }));
    agent.save("ci", format!("echo '{RED}'; exit 1"));
    play(&mut agent, &[EDIT]);
    assert!(agent.end_turn().is_some());
    agent.next_turn(2);
    play(&mut agent, &[EDIT]);
    assert_eq!(agent.end_turn(), None);
    let status = agent.guard("");
    assert!(status.contains("age is unknown") && !status.contains("old failure"), "{status}");
}

#[test]
fn many_runs_push_no_failure_out_and_bring_none_back() {
    let mut agent = project(json!({}));
    let (jest_red, jest_green) = (ran("jest", 1, JEST_RED), ran("jest", 0, JEST_GREEN));
    play(&mut agent, &[EDIT, ran("pytest", 1, RED), jest_red, jest_green]);
    for number in 0..30 {
        let outcome = json!({ "exitCode": 0, "output": ONE });
        agent.call_with(bash(&format!("pytest -k other{number}")), |_, _| outcome);
    }
    assert_eq!(said(&agent), FAILED);
}

#[test]
fn nothing_is_said_of_tests_where_there_are_none_or_no_source_has_changed() {
    for (has, changed, expected) in [
        ("report.docx", "notes.txt", ""),
        ("tests/test_a.py", "notes.txt", ""),
        ("main.py", "lib.py", ""),
        ("tests/test_a.py", "lib.py", "tests not run"),
    ] {
        let mut agent = Agent::new(json!({}), &[(has, "")]);
        agent.hear(json!({ "type": "turnStart", "turn": 1 }));
        agent.call(write(changed, "a = 1\n"));
        assert_eq!(said(&agent), format!("not-run: {expected}"), "{has} {changed}");
    }
}

#[test]
fn the_runs_of_0_5_0_and_of_a_later_release_are_read() {
    use crate::session::check_runs::{CheckRuns, Outcome, failures};
    let run = |at, passed| json!({ "command": "pytest", "at": at, "hasPassed": passed });
    let later = json!({ "outcome": "flaky", "tree": "remote", "view": "page", "kind": "audit" });
    let stored = json!({ "testRuns": [run("2", true), later], "failedChecks": [run("1", false)] });
    let runs: CheckRuns = from_json(stored);
    assert_eq!([runs.runs[0].outcome, runs.runs[1].outcome], [Outcome::Passed, Outcome::Unseen]);
    let failures = failures(&runs.all());
    assert_eq!(failures.iter().map(|one| &*one.cleared_by.unwrap().at).collect::<Vec<_>>(), ["2"]);
}

#[test]
fn a_run_of_no_test_has_not_passed_although_its_output_went_to_a_file() {
    for (logged, expected) in [("3 skipped in 0.1s", "not-run"), (GREEN, "passed")] {
        let mut agent = project(json!({}));
        play(&mut agent, &[EDIT]);
        agent.during("pytest > out.log", |agent| agent.save("out.log", logged));
        assert_eq!(agent.report().as_json()["tests"], expected, "{logged}");
    }
}

#[test]
fn what_the_person_saves_after_the_tests_makes_them_stale() {
    let cases: [(&str, &[Step], &str); 4] = [
        ("lib.py", &[], "stale"),
        ("lib.py", &[ran("git commit -am x", 0, "")], "stale"),
        ("lib.py", &[ran("pytest", 0, GREEN)], "passed"),
        ("NOTES.md", &[], "passed"),
    ];
    for (number, (saved, afterwards, expected)) in cases.into_iter().enumerate() {
        let mut agent = project(json!({}));
        play(&mut agent, &[EDIT, ran("pytest", 0, GREEN)]);
        agent.save(saved, "# The person's.\n");
        // The clock that stamps files is coarser than the one that the run ended by.
        agent.hold(saved).set_modified(std::time::SystemTime::now()).unwrap();
        play(&mut agent, afterwards);
        agent.end_turn();
        assert_eq!(agent.report().as_json()["tests"], expected, "case {number}");
    }
}

#[test]
fn failures_that_share_a_name_are_old_until_there_are_more_of_them() {
    const TWO: &str = "FAILED tests/test_a.py::test_sum - assert 1 == 2\n\
        FAILED tests/test_a.py::test_sum - assert 1 == 2\n2 failed, 3 passed in 0.1s";
    const THREE: &str = "FAILED tests/test_a.py::test_sum - assert 1 == 2\n3 failed in 0.1s";
    let mut agent = project(json!({}));
    play(&mut agent, &[ran("pytest", 1, TWO), EDIT, ran("pytest", 1, TWO)]);
    assert_eq!(said(&agent), "failed: 2 tests failed (already failing before), 3 passed");
    play(&mut agent, &[EDIT, ran("pytest", 1, THREE)]);
    assert!(said(&agent).ends_with('!'), "{}", said(&agent));
}

#[test]
fn a_run_that_the_sandbox_stopped_is_no_failure_of_the_tests() {
    let output =
        "open /home/me/.cache/go-build/88-a: read-only file system\nFAIL\tshop [setup failed]";
    let mut agent = project(json!({}));
    play(&mut agent, &[EDIT, ran("go test ./...", 1, output)]);
    assert_eq!(agent.report().as_json()["tests"], "not-run");
}

#[test]
fn mochas_one_summary_counts_behind_a_tail_or_a_search_that_shows_failures() {
    let red = "  29 passing (9ms)\n  1 failing\n\n  1) cart\n       sums:\n     Error: no";
    let mut agent = project(json!({}));
    play(&mut agent, &[EDIT, ran("npx mocha | tail -20", 0, red)]);
    let turn = agent.report().as_json();
    assert_eq!([&turn["testsPassed"], &turn["testsFailed"]], [29, 1]);

    let line = json!({ "command": "npx mocha | Select-String 'passing|failing'" });
    agent.call_with(tool("pwsh", line), |_, _| json!({ "output": "  30 passing (9ms)" }));
    assert_ne!(agent.report().as_json()["tests"], "failed");
}

#[test]
fn a_runner_that_the_sandbox_stops_has_not_failed() {
    let mut agent = project(json!({}));
    let said =
        "error: failed to download `memchr`\n\nCaused by:\n  Read-only file system (os error 30)";
    play(&mut agent, &[EDIT, ran("cargo test", 101, said)]);
    assert_eq!(agent.report().as_json()["tests"], "not-run");
}

#[test]
fn a_file_that_a_call_writes_anew_with_the_same_content_leaves_the_tests_passed() {
    let mut agent = project(json!({}));
    play(&mut agent, &[EDIT, ran("pytest", 0, GREEN), ("sleep 0.05; touch lib.py", None, "")]);
    agent.end_turn();
    assert_eq!(agent.report().as_json()["tests"], "passed");
}
