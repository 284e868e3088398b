//! Whether a check that exited with an error ever got as far as checking anything.

use super::runners::Runner;
use super::summary::Printed;

/// The shell's exit code for a program that it cannot find.
pub(crate) const NOT_FOUND: i64 = 127;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum NoStart {
    /// A program is missing, or the sandbox keeps it from working.
    Blocked,
    /// There is no such script, or the runner found no test.
    NothingToRun,
    /// The output has no verdict of any runner, and no known cause.
    NoVerdict,
}

impl NoStart {
    /// `None` for a failure of what was checked. `gives_verdict` says that the command is known to
    /// start a runner whose output can be read.
    pub(crate) fn of(command: &str, gives_verdict: bool, code: i64, output: &str) -> Option<Self> {
        let printed = Printed::new(output, &[command.to_owned()]);
        let has_checked = |row: &&Runner| {
            let summaries = printed.summaries(row);
            !row.launches && summaries.iter().any(|one| one.has_failed || one.passed > Some(0))
        };
        let own = super::runners::of_command(command);
        if own.is_some_and(|row| row.idle_codes.contains(&code)) {
            return Some(Self::NothingToRun);
        }
        if printed.fails_only_by_confinement() {
            return Some(Self::Blocked);
        }
        if printed.runners.iter().any(has_checked) {
            return None;
        }
        if printed.runners.iter().any(|row| printed.is_idle(row)) {
            return Some(Self::NothingToRun);
        }
        // An exception for a missing module comes from the code that is checked.
        let is_missing = printed.missing_programs().any(|line| !line.contains("Error:"));
        if code == NOT_FOUND || is_missing || printed.was_confined() {
            return Some(Self::Blocked);
        }
        gives_verdict.then_some(Self::NoVerdict)
    }
}

#[test]
fn a_failure_is_told_from_a_check_that_did_not_start() {
    use NoStart::{Blocked, NothingToRun};
    let confined = "error: failed to open file `/home/me/.cache/uv/CACHEDIR.TAG`: \
                    Read-only file system (os error 30)";
    let go = "open /home/me/.cache/go-build/88/88b4-a: read-only file system\n\
              FAIL\tshop [setup failed]\nFAIL";
    let cases = [
        ("go test ./...", 1, go, Some(Blocked)),
        ("go test ./...", 1, &format!("./cart.go:8:2: undefined: sum\n{go}"), None),
        ("gradle test", 1, "> Could not initialize native services.", Some(Blocked)),
        ("npm test", 127, "> jest\nsh: 1: jest: not found", Some(Blocked)),
        ("python -m pytest", 1, "/usr/bin/python: No module named pytest", Some(Blocked)),
        ("uv run pytest", 2, confined, Some(Blocked)),
        ("npm test", 1, "npm error Missing script: \"test\"", Some(NothingToRun)),
        ("pnpm test", 1, "ERROR ENOENT: no such file, mkdir '/home/me/.local'", Some(Blocked)),
        ("pytest", 5, "no tests ran in 0.01s", Some(NothingToRun)),
        ("python check.py", 1, "ModuleNotFoundError: No module named 'cart'", None),
        ("pytest", 1, "OSError: Read-only file system\n=== 1 failed, 3 passed in 0.1s ===", None),
        ("cargo test", 101, "error[E0308]: mismatched types\nerror: could not compile `a`", None),
    ];
    for (command, code, output, expected) in cases {
        assert_eq!(NoStart::of(command, false, code, output), expected, "{command}: {output}");
    }
}
