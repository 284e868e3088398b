//! Whether a test, build or lint runner says in its own words that it failed. An exit code is lost
//! behind `| tail`, and a passing run may log any error, so only a runner's own formats count.

use regex::Regex;

use crate::effects::Run;
use crate::sys::text::{cut_middle, pattern};

const MAX_BYTES: usize = 32 << 10;

pub(super) fn says_failed(runs: &[Run], output: &str) -> bool {
    let output = plain(output);
    by_summary(&output) || by_diagnostic(runs, &output)
}

/// For a run whose exit code is lost, and which does not say that it failed.
pub(super) fn says_passed(runs: &[Run], output: &str) -> bool {
    let output = plain(output);
    let of_tests = pattern!(
        r"(?m-u)\b[1-9]\d* (?:tests? )?pass(?:ed|ing)?\b|\bpass [1-9]|test result: ok|\b0 failures|[Aa]ll tests pass|^Passed!|^ok +\t"
    );
    let of_anything = pattern!(r"(?m-u)^(?u:\W)*(?:ok|OK|PASS)\b|BUILD SUCCESS");
    // Where a linter runs beside the tests, a bare "ok" may be the linter's.
    let is_ambiguous = || {
        runs.iter().any(Run::runs_tests)
            && runs.iter().any(|run| run.runs_check() && !run.runs_tests())
    };
    of_tests.is_match(&output) || (of_anything.is_match(&output) && !is_ambiguous())
}

fn plain(output: &str) -> String {
    let output = cut_middle(output, MAX_BYTES);
    let output = pattern!(r"(?:\x1b|\^\[)\[[0-9;?]*[A-Za-z]|\r").replace_all(&output, "");
    // Monorepo runners put a package's name before each line.
    let output = pattern!(
        r"(?m-u)^(?:\[[a-z][\w:@/.-]*\] |[\w@/.-]+:(?:test|build|lint|typecheck)[\w:-]*: )"
    )
    .replace_all(&output, "");
    output.into_owned()
}

fn by_summary(output: &str) -> bool {
    pattern!(
        r#"(?mx-u)^[\ \t]*(?:
          [=\ ]*(?:\d+\ \w+,\ )*[1-9]\d*\ (?:failed|errors?)(?:,\ \d+\ \w+)*\ in\ [\d.]+s   # pytest
        | (?:FAILED|ERROR)\ [!-~]+\.py(?:::|\ -\ |$) | !+\ (?:stopping\ after|Interrupted:)\ \d+
        | FAILED\ \((?:failures|errors)=                                               # unittest
        | ---\ FAIL:\ | FAIL(?:\t|$|\ +[!-~]+[\ \t]+(?:\[|[\d.]+s$))                      # go
        | test\ result:\ FAILED | error:\ could\ not\ (?:compile|find\ `Cargo) | error:\ test\ failed
        | error\[E\d{4}\]: | Summary\ \[[\ -~]*[1-9]\d*\ failed                             # cargo
        | (?:Tests?|Test\ Suites|Test\ Files):?\ +[1-9]\d*\ failed                     # jest, vitest
        | FAIL\ +[!-~]+\.[cm]?[jt]sx?\b | \(fail\)\ [!-~] | [1-9]\d*\ (?:fail|failed|failing)$  # and bun, mocha
        | (?:\#|(?u:ℹ))\ fail\ [1-9] | FAILED\ \|\ \d+\ passed                         # node, deno
        | (?u:✘)\ +\d+\ [!-~]                                                             # playwright
        | \d+\ examples?,\ [1-9]\d*\ failures? | \d+\ (?:tests|runs),(?:\ \d+\ \w+,)?\ [1-9]\d*\ failures?
        | (?:FAILURES|ERRORS)!$ | Failed!\ +-\ Failed: | Build\ FAILED\. | \[\ +FAILED\ +\]\ \d
        | (?:\[\w+\]\ )?BUILD\ FAIL(?:URE|ED) | \d+%\ tests\ passed,\ [1-9] | Tests\ Passed:\ \d+,\ Failed:\ [1-9]
        | g?make(?:\[\d+\])?:\ \*\*\*\ | ninja:\ build\ stopped
        | Found\ [1-9]\d*\ errors?(?:\.$|\ in\ |\ \(\d+\ fixed,\ [1-9])                # tsc, mypy, ruff
        | (?u:✖)\ \d+\ problems?\ \([1-9] | [1-9]\d*\ issues?:$ | Summary:\ [1-9]\d*\ (?:error|issue)
        | [1-9]\d*\ errors?,\ \d+\ warnings?, | (?u:×)\ Some\ errors\ were\ emitted
        | [1-9]\d*\ (?:tests?\ failed|uncaught\ exceptions?)$ | (?u:✘)\ \[fail\]:           # ava
        | Found\ \d+\ warnings?\ and\ [1-9]\d*\ errors?                                 # oxlint
        | [Ww]ould\ reformat:?\ [!-~] | [1-9]\d*\ files?\ would\ be\ reformatted          # black, ruff
        | \[warn\]\ Code\ style\ issues | Failed\ to\ compile\. | error\ during\ build:
        | npm\ (?:error|ERR!)(?:\ |$) | (?u:\s)*(?:ERR_PNPM_\w+|ELIFECYCLE)\b
        | error:\ script\ "[!-~]+"\ exited\ with | error\ Command\ failed\ with\ exit\ code
        | ERROR\ +(?:task|run)\ failed | error:\ [Rr]ecipe\ `[!-~]+\ failed
        )"#
    )
    .is_match(output)
}

/// Tools with no summary, or whose summary a pipe has cut off.
fn by_diagnostic(runs: &[Run], output: &str) -> bool {
    let compiles =
        pattern!(r"(?-u)\b(?:go (?:vet|build)|tsc|typecheck|build|gcc|clang|javac|mypy|\w*lint)\b");
    let is_runner = pattern!(r"(?-u)\b(?:\w*tests?|jest|build|\w*lint|check|typecheck|tsc|make)\b");
    let diagnostic = pattern!(
        r"(?mx-u)^(?:vet(?:\.exe)?:\ )?[\w./\\-]+(?:
            \.go:\d+:\d+:\ [!-~] | (?:\(\d+,\d+\):|:\d+:\d+\ -)\ error\ [A-Z]+\d
          | \.\w+:\d+(?::\d+)?:?\ (?:fatal\ )?error\b
        )"
    );
    let never_started = pattern!(
        r"(?m-u)^(?:/\w+/)?(?:ba|z)?sh: (?:line \d+: |\d+: )?[\w.-]+: (?:command )?not found$|^error: (?:unrecognized subcommand|no such command|Script not found)|^[\w/.-]+: No module named "
    );
    // flake8 and pylint fail on any finding, and ty on any error.
    let finding = pattern!(
        r"(?m-u)^[\w./\\-]+\.py:\d+:\d+: (?:[A-Z]{1,3}\d{3,4}:? |error\[[a-z-]+\])|^error\[[a-z]+(?:-[a-z]+)+\]: "
    );
    let lints = pattern!(r"(?-u)\b(?:flake8|\w*lint|ty|check|typecheck|make|tox)\b");
    let commands: Vec<_> = runs.iter().map(Run::show).collect();
    let has = |kind: &Regex| commands.iter().any(|command| kind.is_match(command));
    let ignores_findings = || runs.iter().any(|run| run.has_flag(&["--exit-zero"]));
    (has(compiles) && diagnostic.is_match(output))
        || (has(lints) && !ignores_findings() && finding.is_match(output))
        || (has(is_runner) && never_started.is_match(output))
}
