//! Which files are protected, and what happens without a verdict from Lean. The tests with a real
//! Lean are in `__test__/full/`.

use serde_json::json;

use super::{assert_matches, with_gate};
use crate::engine::tests::agent::{Agent, bash, write};

const PROTECTED: &str = "src/core/x.ts";
const SPEC: &str = "src/core/x.spec.lean";

fn protecting_core(files: &[(&str, &str)]) -> Agent {
    with_gate(json!({ "criticalPaths": ["src/core/**"] }), files)
}

#[test]
#[cfg(unix)]
fn a_path_is_protected_as_typed_and_after_dots_and_links_are_followed() {
    let files = [PROTECTED, "src/ui/y.ts", "src/core2/x.ts", "lib/real.ts"];
    let mut agent = protecting_core(&files.map(|file| (file, "")));
    agent.sh("ln -s src/core alias; ln -s ../../lib/real.ts src/core/link.ts");
    let absolute = agent.root().join(PROTECTED);
    for path in [
        "src/ui/../core/x.ts",
        "src//core/./x.ts",
        "alias/x.ts",
        "alias/../core/x.ts",
        "src/core/link.ts",
        absolute.to_str().unwrap(),
    ] {
        assert_eq!(agent.call(bash(&format!("echo a > {path}"))).kind, "deny", "{path}");
    }
    for command in [
        "mv src lib",
        "rm -rf .",
        "cp lib/real.ts alias/x.ts",
        "rm src/*/x.ts",
        "find . -name 'x.ts' -delete",
        "echo a | tee -a src/core/x.ts",
    ] {
        assert_eq!(agent.call(bash(command)).kind, "deny", "{command}");
    }
    for path in ["src/core/../ui/y.ts", "src/core2/x.ts", "src/core/new.ts", SPEC] {
        assert_eq!(agent.call(write(path, "export const x = 1\n")).kind, "allow", "{path}");
    }
}

#[test]
fn protected_tools_narrows_the_file_tools_and_the_shell_stays_covered() {
    let gate = json!({ "criticalPaths": ["src/core/**"], "protectedTools": ["edit"] });
    let mut agent = with_gate(gate, &[(PROTECTED, "a")]);
    assert_eq!(agent.edit(PROTECTED, "a", "b").kind, "deny");
    assert_eq!(agent.call(bash("rm src/core/x.ts")).kind, "deny");
    assert_eq!(agent.call(write(PROTECTED, "b")).kind, "allow");
}

#[test]
fn a_command_too_large_to_read_is_refused_since_it_might_touch_a_protected_file() {
    let mut agent = protecting_core(&[(PROTECTED, "")]);
    let reply = agent.call(bash(&format!("echo {}", "a ".repeat(200_000))));
    assert_matches(&reply.reason, "cannot tell.*256 KB.*\nSplit it");
}

#[test]
fn a_write_that_removes_a_reported_syntax_error_goes_through_even_if_it_uncovers_the_next() {
    let (mut agent, file) = (protecting_core(&[]), "src/core/new.py");
    assert_matches(&agent.call(write(file, "a = = 1\nb = 2\nc = = 3\n")).notices, r"new\.py:1:");
    let unrelated = agent.edit(file, "b = 2", "b = 9");
    assert_matches(&unrelated.reason, "removes the syntax error reported in");
    assert_matches(&agent.edit(file, "a = =", "a =").notices, r"new\.py:3:");
    assert_eq!(agent.edit(file, "c = =", "c =").kind, "allow");
    assert_eq!(agent.edit(file, "b = 2", "b = 9").kind, "deny");
}

#[test]
fn a_change_that_a_program_makes_to_a_protected_file_is_reported_and_logged() {
    let files = [(PROTECTED, "a\n"), ("look.sh", "echo 1"), ("touch.sh", "echo b > src/core/x.ts")];
    let mut agent = with_gate(json!({ "criticalPaths": "src/core" }), &files);
    assert_eq!(agent.call(bash("sh look.sh")).notices, "");
    let told = agent.call(bash("sh touch.sh")).notices;
    assert_matches(&told, r"protected file changed.*src/core/x\.ts");
    assert!(!agent.close_and_find("protected-change").is_empty());
}

#[cfg(unix)]
mod broken_lean {
    use std::process::Command;

    use serde_json::json;

    use super::{PROTECTED, SPEC, assert_matches};
    use crate::engine::tests::agent::{Agent, from_json, write};
    use crate::engine::tests::policy::wait_until;

    /// An agent whose `leanPath` is the empty folder `../bin`.
    fn without_lean(timeout_ms: u64) -> Agent {
        let spec = "def one := 1\ntheorem same : one = 1 := rfl\n";
        let agent = Agent::new(json!({}), &[(PROTECTED, ""), (SPEC, spec)]);
        agent.sh("mkdir ../bin");
        let gate = json!({ "criticalPaths": ["src/core/**"], "timeoutMs": timeout_ms });
        let lean =
            json!({ "leanPath": agent.root().with_file_name("bin"), "timeoutMs": timeout_ms });
        let rows = [
            json!({ "id": "policy-strict-gate", "config": gate }),
            json!({ "id": "tool-strict-check", "config": lean }),
        ];
        agent.engine.configure(&rows.map(from_json), None);
        agent
    }

    fn install_lean(agent: &Agent, version: &str, body: &str) {
        let script = format!("#!/bin/sh\n[ \"$1\" = --version ] && exec echo {version}\n{body}\n");
        agent.save("../script", script);
        // Made by another process, since a file that this one has written may still be busy.
        agent.sh("cp ../script ../bin/lean && chmod +x ../bin/lean");
    }

    #[track_caller]
    fn assert_refuses(agent: &mut Agent, reason: &str, verdict: &str) {
        assert_matches(&agent.call(write(PROTECTED, "export const x = 1\n")).reason, reason);
        let answer = agent.use_tool("strict_check", json!({ "action": "lean", "path": SPEC }));
        assert_eq!(answer["verdict"], verdict, "{reason}");
    }

    #[test]
    fn a_lean_that_is_missing_old_silent_crashed_or_killed_is_a_clear_refusal() {
        assert_refuses(&mut without_lean(60_000), r"not found\. Install Lean", "unavailable");
        for (version, body, reason, verdict) in [
            ("4.20.0", "", r"older than 4\.33\.0", "unsafe-toolchain"),
            ("4.33.1", "exit 0", "without a verdict", "unavailable"),
            ("4.33.1", "exit 139", r"without a verdict \(exit code 139\)", "unavailable"),
            ("4.33.1", "kill -9 $$", "was killed", "unavailable"),
        ] {
            let mut agent = without_lean(60_000);
            install_lean(&agent, version, body);
            assert_refuses(&mut agent, reason, verdict);
        }
    }

    #[test]
    fn a_lean_that_hangs_is_a_clear_refusal_and_its_children_are_ended() {
        let mut agent = without_lean(2000);
        let pid_file = agent.root().with_file_name("pid");
        let body = format!("sleep 600 &\necho $! > '{}'\nwait", pid_file.display());
        install_lean(&agent, "4.33.1", &body);
        assert_refuses(&mut agent, "timed out after 2000 ms", "budget");
        let pid = agent.file("../pid").unwrap();
        wait_until(|| {
            let listed = Command::new("ps").args(["-o", "stat=", "-p", pid.trim()]).output();
            let state = String::from_utf8(listed.unwrap().stdout).unwrap();
            state.trim().is_empty() || state.contains('Z')
        });
    }
}
