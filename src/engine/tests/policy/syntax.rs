//! The notices about a file that a call has left broken.

use serde_json::json;

use super::{assert_matches, with_gate};
use crate::engine::tests::agent::{bash, write};

#[test]
fn errors_that_a_file_came_with_are_not_reported() {
    let files = [
        ("a.py", "a = 1\nb = = 2\nc = = 3\n"),
        ("a.js", "let a\nlet a\n"),
        ("a.json", "{\n\"a\": 1,\n}\n"),
    ];
    let mut agent = with_gate(json!({}), &files);
    assert_eq!(agent.edit("a.py", "a = 1", "import os\n\na = 2").notices, "");
    assert_eq!(agent.edit("a.py", "b = =", "b =").notices, "");
    assert_eq!(agent.call(bash("cp a.js b.js")).notices, "");
    assert_eq!(agent.call(bash("sed -i s/1/2/ a.json")).notices, "");
    let told = agent.edit("a.js", "let a\n", "let b\nlet b\nlet a\n").notices;
    assert_matches(&told, r"a\.js:2:5: .*`b`.*\n {4}let b\n {8}\^$");
}

#[test]
fn diagnostics_are_capped_by_max_diagnostics() {
    let mut agent = with_gate(json!({ "maxDiagnostics": 2 }), &[]);
    let told = agent.call(write("a.jsonl", &"{\n".repeat(5))).notices;
    assert_eq!(told.lines().filter(|line| line.starts_with("a.jsonl:")).count(), 2, "{told}");
    assert_matches(&told, "and 3 more$");
}

#[test]
fn a_file_past_a_limit_or_with_a_missing_checker_is_reported_as_not_checked() {
    let checkers = json!({
        "*.rb": ["no-such-checker"],
        "*.slow": { "command": ["sh", "-c", "sleep 600"], "timeoutMs": 200 },
    });
    let mut agent = with_gate(json!({ "postWriteCheckers": checkers }), &[]);
    let too_deep = agent.call(write("a.js", &"[".repeat(100_000))).notices;
    assert_matches(&too_deep, r"a\.js was not checked: it is nested");
    for (file, told) in [
        ("lib/a.rb", "was not checked: `no-such-checker` could not be started"),
        ("a.slow", "was not checked: .*timed out"),
        ("a.md", "^$"),
    ] {
        assert_matches(&agent.call(write(file, "text\n")).notices, told);
    }
}

#[test]
fn a_configured_checker_gets_the_file_as_one_argument_and_reports_only_what_is_new() {
    let checker = json!({ "match": "**/*.conf", "command": ["sh", "-c", "! grep -Hn bad \"$0\""] });
    let mut agent = with_gate(json!({ "postWriteCheckers": [checker] }), &[("old.conf", "bad\n")]);
    let told = agent.call(write("a b;touch x.conf", "good\nbad\n")).notices;
    assert_matches(&told, r"a b;touch x\.conf:2:1: bad");
    assert_eq!(agent.call(write("old.conf", "new\nbad\n")).notices, "");
    assert_eq!(agent.file("x.conf"), None);
}
