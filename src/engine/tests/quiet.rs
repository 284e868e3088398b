//! No quiet damage, no quiet loop, no quiet ending.

use serde_json::{Value, json};

use super::agent::{Agent, Reply, ToolCall, bash, read, script, tool, with_gate, write};

/// The notices for a call that ends as told, and is not run.
fn ending(agent: &mut Agent, call: &ToolCall, outcome: Value) -> String {
    let (announced, _) = agent.begin(call);
    agent.end(announced, outcome)
}

fn lines(range: std::ops::Range<usize>) -> String {
    range.map(|n| format!("function f{n}() {{}}\n")).collect()
}

#[test]
fn a_turn_is_sent_back_twice_at_most_and_not_again_for_nothing() {
    let mut agent = with_gate(json!({}), &[("old.py", "def f(:\n")]);
    agent.call(write("old.py", "def f(:\n# more\n"));
    assert_eq!(agent.end_turn(), None);
    agent.call(write("a.py", "x = (\n"));
    assert!(agent.end_turn().unwrap().contains("a.py:1:5"));
    agent.call(write("a.py", "y = (\n"));
    assert!(agent.end_turn().is_some());
    agent.call(write("a.py", "z = (\n"));
    assert_eq!(agent.end_turn(), None);
    assert!(agent.guard("").contains("Open problem: a syntax error, a.py"));

    agent.say("Now the other thing.");
    assert_eq!(agent.end_turn(), None);
    agent.hear(json!({ "type": "assistant", "text": "I will get help.", "calls": [] }));
    agent.session = "child";
    agent.say("Help.");
    agent.call(write("b.json", "{"));
    assert_eq!(agent.end_turn(), None);
    agent.session = "root";
    assert!(agent.end_turn().is_some_and(|text| text.contains("b.json") && !text.contains("a.py")));
    assert_eq!(agent.end_turn(), None);

    agent.sh("rm a.py; echo '{}' > b.json");
    assert!(!agent.guard("").contains("Open problem"));
    assert_eq!(agent.close_and_find("still-open").len(), 2);
}

#[test]
fn checks_are_run_afresh_at_the_end_and_only_after_a_matching_change() {
    let check = |matched| json!([{ "match": matched, "command": ["sh", "check.sh"] }]);
    for key in ["finishChecks", "criticalChecks"] {
        let files = [
            ("check.sh", "echo ran >> ../runs; cat verdict; test -e good"),
            ("verdict", "2 broke"),
        ];
        let mut agent = with_gate(json!({ key: check("src") }), &files);
        agent.call(write("notes", "a"));
        assert_eq!((agent.end_turn(), agent.file("../runs")), (None, None));
        agent.call(write("src/a", "a"));
        assert!(agent.end_turn().unwrap().contains("2 broke"), "{key}");
        agent.call(write("good", ""));
        assert_eq!(agent.end_turn(), None);
        assert!(!agent.guard("").contains("Open problem"));
    }
    let mut never = with_gate(json!({ "finishChecks": check("src"), "finishRounds": 0 }), &[]);
    never.call(write("src/a", "a"));
    assert_eq!(never.end_turn(), None);
    assert!(never.guard("").contains("Open problem"));
}

#[test]
fn code_that_is_lost_is_told_and_code_that_is_removed_is_not() {
    for placeholder in
        ["// ... the rest stays ...", "/* rest of the file unchanged */", "// 其余代码保持不变"]
    {
        let mut agent = with_gate(json!({}), &[("a.js", &lines(0..300))]);
        let told = agent.call(write("a.js", &format!("{}{placeholder}\n", lines(0..1)))).notices;
        assert!(told.contains("a.js:2") && told.contains("298 lines"), "{told}");
    }
    let mut agent = with_gate(json!({}), &[("a.js", &lines(0..3000))]);
    ending(&mut agent, &read("a.js"), json!({ "read": { "last": 2000, "total": 3000 } }));
    assert!(agent.call(write("a.js", &lines(0..2000))).notices.contains("last 1000 lines"));
    ending(&mut agent, &read("a.js"), json!({ "read": { "last": 2000, "total": 2000 } }));
    assert_eq!(agent.call(write("a.js", &lines(0..1200))).notices, "");
    assert_eq!(
        agent.call(write("a.js", &(lines(0..1200) + "// The rest stays the same.\n"))).notices,
        ""
    );
}

fn in_powershell(agent: &mut Agent, command: &str) -> Reply {
    agent.call_with(tool("pwsh", json!({ "command": command })), |agent, _| {
        let mut shell = std::process::Command::new(crate::sys::scripts::powershell());
        let ran = shell.args(["-NoProfile", "-Command", command]).current_dir(agent.root());
        json!({ "exitCode": ran.status().unwrap().code() })
    })
}

#[test]
fn the_cure_for_line_ends_and_a_lost_mark_works_and_brings_no_notice() {
    for (name, before, written) in [
        ("my run.bat", "a\r\nb\r\nc\r\n", "a\nb\nc\n"),
        ("run", "a\nb\nc\n", "a\r\nb\r\nc\r\n"),
        ("a.txt", "\u{feff}中文\n", "中文\n"),
    ] {
        let mut agent = with_gate(json!({}), &[(name, before)]);
        let told = agent.call(write(name, written)).notices;
        let cure = told.split_once("run: ").unwrap().1;
        let cured =
            if cfg!(windows) { in_powershell(&mut agent, cure) } else { agent.call(bash(cure)) };
        assert_eq!((agent.file(name).unwrap().as_str(), cured.notices.as_str()), (before, ""));
    }
}

#[test]
fn an_encoding_that_flips_is_told_and_one_that_stays_is_not() {
    let mut agent = with_gate(json!({}), &[("b.txt", "a\n")]);
    agent.save("a.py", b"# \xd6\xd0\xce\xc4\nx = 1\n");
    assert_eq!(agent.call(bash("sed -i s/1/2/ a.py")).notices, "");
    assert!(agent.call(write("a.py", "# \u{fffd}\u{fffd}\nx = 3\n")).notices.contains("U+FFFD"));
    assert!(agent.call(script(r"printf '\377\376a\0' > b.txt")).notices.contains("is now UTF-16"));
}

#[test]
fn merge_markers_are_an_open_problem_after_a_conflicted_merge() {
    let mut agent = with_gate(json!({}), &[("a.md", "a\n")]);
    agent.sh("git init -q -b main; git add .; git commit -qm a; git checkout -qb t; echo t > a.md");
    agent.sh("git commit -qam t; git checkout -q main; echo m > a.md; git commit -qam m");
    assert!(agent.call(bash("git merge t")).notices.contains("Merge markers are in: a.md:1"));
    agent.call(bash("git commit -qam merged"));
    assert!(agent.end_turn().unwrap().contains("a.md:1"));
    assert_eq!(agent.call(write("a.md", "```\n<<<<<<< HEAD\n>>>>>>> t\n```\n")).notices, "");
    assert_eq!(agent.end_turn(), None);
}

#[test]
fn a_hidden_failure_counts_and_an_ignored_stop_goes_to_the_person() {
    let failing = json!({ "exitCode": 0, "output": "FAILED t.py::test_a - no\n1 failed in 0.1s" });
    let (mut agent, run) = (with_gate(json!({}), &[]), bash("pytest 2>&1 | tail -3"));
    let told: Vec<_> = (0..6).map(|_| ending(&mut agent, &run, failing.clone())).collect();
    assert!(told[2].contains("3 times") && told[5].contains("Stop retrying"), "{told:?}");
    agent.call(read("t.py"));
    assert!(agent.call(bash("pytest 2>&1 | tail -3")).reason.contains("STRICT_GATE_REPEAT"));
    agent.set_prompts(true);
    agent.approves = false;
    assert_eq!(agent.call(bash("pytest 2>&1 | tail -3")).kind, "ask");
    agent.call(write("t.py", "pass\n"));
    assert_eq!(agent.begin(&run).1, "allow");
}

#[test]
fn a_job_and_a_long_lived_shell_fail_by_their_text() {
    let mut agent = with_gate(json!({}), &[]);
    let mut told = String::new();
    for job in ["a", "b", "c"] {
        ending(&mut agent, &bash("./run"), json!({ "job": job }));
        let poll = tool("job_output", json!({ "job_id": job }));
        let output = json!({ "output": "error: no luck\n[status: completed, exit code: 2]" });
        told = ending(&mut agent, &poll, output.clone());
        assert_eq!(ending(&mut agent, &poll, output), "");
    }
    assert!(told.contains("3 times"), "{told}");
    let output = json!({ "output": "error: other\n[Command finished with exit code 1]" });
    assert!(
        (0..3)
            .map(|_| ending(&mut agent, &bash("./go"), output.clone()))
            .any(|told| told.contains("3 times"))
    );
}

#[test]
fn a_test_that_stays_and_a_file_that_returns_are_circles_and_progress_is_not() {
    let told_for = |runs: [&str; 4]| {
        let mut agent = with_gate(json!({}), &[]);
        let output = |tests: &str| {
            tests.chars().map(|name| format!("FAILED t.py::test_{name}\n")).collect::<String>()
        };
        runs.map(|tests| {
            ending(&mut agent, &bash("pytest"), json!({ "exitCode": 1, "output": output(tests) }))
        })
        .concat()
    };
    assert!(told_for(["ab", "ac", "a", "ad"]).contains("`test_a` has failed in 3 runs"));
    assert_eq!(told_for(["abcd", "abc", "ab", "a"]), "");

    let mut agent = with_gate(json!({}), &[("a", "old")]);
    let told =
        ["new", "old"].repeat(3).into_iter().map(|text| agent.call(write("a", text)).notices);
    assert_eq!(told.filter(|told| told.contains("Going in circles")).count(), 1);
}

#[test]
fn different_rules_and_different_files_are_different_causes() {
    let mut agent =
        with_gate(json!({}), &[(".dsh/guard.yml", "rules: [{ deny: write, match: [a, b, c] }]")]);
    for name in ["a", "b", "c"] {
        assert_eq!(agent.call(write(name, "")).notices, "");
        let edit = tool("edit", json!({ "file_path": format!("{name}.txt") }));
        assert_eq!(
            ending(&mut agent, &edit, json!({ "isError": true, "code": "FS_EDIT_NOT_FOUND" })),
            ""
        );
    }
}
