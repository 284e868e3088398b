use serde_json::json;

use super::failure::{self, catalogue};
use crate::effects::{Environment, of_call};
use crate::sys::call::{Call, Outcome};
use crate::workspace::Workspace;

fn signature_of(command: &str, outcome: &Outcome) -> Option<String> {
    let arguments = json!({ "command": command });
    let call = Call { tool: "bash".to_owned(), arguments, ..Call::default() };
    let effects = of_call(&call, Environment::of(&Workspace::new("/ws")));
    failure::of(&call, &effects, outcome).map(|failure| failure.signature)
}

/// Of a command that has failed with `output`, or with the error code that follows `code `.
fn signature(command: &str, output: &str) -> Option<String> {
    let outcome = match output.strip_prefix("code ") {
        Some(code) => Outcome { is_error: true, code: Some(code.to_owned()), ..Outcome::default() },
        None => Outcome { exit_code: Some(1), output: output.to_owned(), ..Outcome::default() },
    };
    signature_of(command, &outcome)
}

#[test]
fn each_class_takes_its_example_and_not_its_counterexample() {
    for class in catalogue() {
        let is_of_class =
            |output| signature("./run", output).unwrap().starts_with(&format!("{}:", class.id));
        assert_eq!(
            (is_of_class(&class.examples.of_it), is_of_class(&class.examples.of_another)),
            (true, false),
            "{}",
            class.id
        );
    }
}

/// In `cases.txt`, `===` separates causes and `---` separates outputs of one cause.
#[test]
fn outputs_share_a_signature_exactly_when_they_share_a_cause() {
    let mut seen = std::collections::HashMap::new();
    let mut wrong = Vec::new();
    for cause in include_str!("cases.txt").split("\n===\n") {
        let signatures: Vec<_> =
            cause.split("\n---\n").map(|output| signature("./run", output).unwrap()).collect();
        if signatures.iter().any(|signature| *signature != signatures[0]) {
            wrong.push(format!("{signatures:?} for one cause:\n{cause}"));
        }
        wrong.extend(
            seen.insert(signatures[0].clone(), cause)
                .map(|other| format!("one signature for:\n{other}\nand:\n{cause}")),
        );
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn a_silent_failure_is_known_by_its_commands() {
    assert_eq!(signature("cd src && ./run a", ""), signature("./run a", ""));
    for (one, other) in [
        ("./run 'a && c'", "./run 'b && c'"),
        ("cd src && ./one | ./show", "cd src && ./other | ./show"),
        ("./run <<E\na\nE", "./run <<E\nb\nE"),
    ] {
        assert_ne!(signature(one, ""), signature(other, ""), "{one}");
    }
}

#[test]
fn an_answer_by_exit_code_is_no_failure() {
    for (command, output) in [
        ("grep -rn todo src", ""),
        ("cd src && rg todo", ""),
        ("git log | grep fix", ""),
        ("diff a b", "1c1\n< error: a\n---\n> error: b"),
        ("test -f a", ""),
        ("[ -d a ]", ""),
        ("git diff --quiet", ""),
        ("which ruff", ""),
    ] {
        assert_eq!(signature(command, output), None, "{command}");
    }
    assert!(
        signature("cd gone && grep a b", "bash: line 1: cd: gone: No such file or directory")
            .is_some()
    );
    assert!(signature("grep -q a b; python x.py", "").is_some());
}

#[test]
fn a_runners_summary_tells_whatever_the_exit_code() {
    let hidden = |command: &str, output| {
        let outcome =
            Outcome { exit_code: Some(0), output: String::from(output), ..Outcome::default() };
        signature_of(command, &outcome).is_some()
    };
    for (failing, passing) in [
        ("=== 2 failed, 9 passed in 0.31s ===", "9 passed, 1 xfailed in 0.31s"),
        ("FAILED (errors=1)", "OK (expected failures=1)"),
        ("FAIL\texample.com/a\t0.01s", "ok  \texample.com/FAIL\t0.01s"),
        ("test result: FAILED. 3 passed; 1 failed", "test result: ok. 3 passed; 0 failed"),
        ("\x1b[1mTests:\x1b[0m       1 failed, 4 passed", "  ✓ reports 1 failed\nTests: 5 passed"),
        (" 7 pass\r\n 2 fail\r\n", "error: connection refused\n 9 pass\n 0 fail"),
        ("web:test: # fail 1", "# fail 0"),
        ("[INFO] BUILD FAILURE", "[ERROR] as expected\n[INFO] BUILD SUCCESS"),
        ("✖ 3 problems (1 error, 2 warnings)", "✖ 2 problems (0 errors, 2 warnings)"),
        ("Found 2 errors.", "Found 2 errors (2 fixed, 0 remaining)."),
        ("a.ts(1,2): error TS2304: no", "a.c:1:2: warning: unused"),
        ("  1 test failed", "  3 tests passed\n  1 known failure"),
        ("Found 0 warnings and 2 errors.", "Found 2 warnings and 0 errors."),
        ("error[invalid-assignment]: no\nFound 1 diagnostic", "warning[unused-ignore]: no"),
        ("./a.py:1:1: F401 'os' imported but unused", "a.py:1: DeprecationWarning: old"),
        ("a.py:1:0: C0114: Missing module docstring", "Your code has been rated at 10.00/10"),
        ("1 file would be reformatted.", "2 files would be left unchanged."),
        ("Would reformat: a.py", "1 file reformatted"),
        ("sh: 1: jest: not found", "npm warn deprecated"),
    ] {
        let verdicts = [failing, passing].map(|output| hidden("npm run lint 2>&1 | tail", output));
        assert_eq!(verdicts, [true, false], "{failing}");
        assert!(!hidden("tail old.log", failing));
    }
}
