//! Finds the lines of a command's output that say why it failed, and strips what differs from run
//! to run.

use std::collections::BTreeSet;

use crate::sys::text::{cut, cut_middle, pattern, squeeze, without_colours};

pub(super) const MAX_OUTPUT_BYTES: usize = 96 << 10;
const MAX_LINES: usize = 4;

#[derive(Debug, Default)]
pub(crate) struct Cause {
    pub failing_tests: BTreeSet<String>,
    /// As printed.
    pub lines: Vec<String>,
    /// The lines are in a known error format, and not just the output's likeliest ones.
    pub certain: bool,
}

pub(super) fn failing_test(line: &str) -> Option<String> {
    let found = pattern!(
        r"(?x)^(?:
            (?:FAILED|ERROR)\ [^\s:]+::(\S+)            # pytest's summary
          | [^\s:]+::(\S+)\ (?:FAILED|ERROR)            # pytest -v
          | _{3,}\ (?:ERROR\ at\ \w+\ of\ )?(\S+)\ _{3,}$
          | (?:FAIL|ERROR):\ (\w+)\ \(                  # unittest
          | \s*---\ FAIL:\ (\S+)                        # go
          | test\ (\S+)\ \.\.\.\ FAILED | ----\ (\S+)\ stdout\ ----   # cargo
          | \s*(?:●|✕|✖|×|\(fail\)|not\ ok\ \d+\ -)\s+(.+?)(?:\ [(\[]?[\d.]+\ ?m?s[)\]]?)?$   # jest, vitest, node:test
          | \s*FAIL\s+\S+\ >\ (.+)$
        )"
    )
    .captures(line)?;
    let name = found.iter().skip(1).flatten().next()?.as_str();
    // The same test is printed with and without its class or suite.
    let name = name.rsplit(" › ").next()?.rsplit(" > ").next()?.rsplit("::").next()?;
    let name = if name.contains([' ', '[']) { name } else { name.rsplit('.').next()? };
    (!["Console", "failing tests:", "Test suite failed to run"].contains(&name))
        .then(|| name.to_owned())
}

/// Summaries, counts and echoed source, which say nothing of the cause.
pub(super) fn is_noise(line: &str) -> bool {
    pattern!(
        r"(?x)could\ not\ compile|aborting\ due\ to|^collect2:|linker\ command\ failed|\*\*\*\ \[.*\]\ Error|A\ complete\ log
        | ^npm\ (?:error|ERR!)\s*(?:$|path\ |errno\ |syscall\ |at\ |location\ |workspace\ ) | ^npm\ (?:warn|WARN|notice)
        | ^error:\ test\ failed | ^(?:FAILED|FAIL|Tests?:|Test\ Suites:|Found\ \d+|Ran\ \d+|Node\.js\ v|Time:|note:|hint:|\[notice\]|exit\ status)(?:\s|$|\d)
        | ^=+\ .*\ =+$ | ^\s*>?\s*\d+\s*\| | ^\s+at\  | ^\s*(?:raise|throw)\  | (?i:^\s*warning\b|:\ warning:) | ^\S*Warning: | ^\[(?:exit\ code|status:|Command\ finished)"
    )
    .is_match(line)
}

pub(super) fn is_error(line: &str) -> bool {
    pattern!(
        r"(?x)^(?:Uncaught\ |E\ +|\ {2,4})?(?:[\w.$]*(?:Error|Exception)|DOMException)(?:\ \[\w+\])?(?::|$)
        | (?:^|:\ |\ -\ |^\s+\d+:\d+\s+)(?:fatal\ )?(?:error|Error|ERROR|fatal|panic)(?:\[\w+\]|\ [A-Z]+\d+)?(?::|\ \ )
        | ^E\ {3}\S | ^npm\ (?:error|ERR!) | ^\s*ERR_PNPM | ^CONFLICT\  | \*\*\*\ \w | undefined\ reference | panicked\ at
        | ^\s*\S+\.go:\d+:(?:\d+:)?\ | ^go:\ [^d] | ^\s+!\ \[(?:remote\ )?rejected\] | ^\s+(?:Expected|Received)\b.*: | ^\s+(?:left|right):\ 
        | ^(?:\S*/)?(?:ba|da|z)?sh(?:\.exe)?:\  | :\ line\ \d+:\  | :\ (?:No\ such\ file|Permission\ denied|command\ not\ found)
        | ^curl:\ \( | ^[A-Z][a-z]+-[A-Z]\w+\ ?:\  | is\ not\ recognized\ as | ^\ {4,6}\|\ [A-Z]\w*\  | ^\s+Cannot\ find\ module | :\ No\ module\ named"
    )
    .is_match(line)
}

pub(crate) fn find(output: &str) -> Cause {
    let output = cut_middle(output, MAX_OUTPUT_BYTES);
    let output = without_colours(&output);
    let lines: Vec<_> = output
        .split(['\n', '\r'])
        .map(str::trim_end)
        .filter(|line| !line.is_empty())
        .map(|line| cut(line, 500))
        .collect();
    let mut cause = Cause {
        failing_tests: lines.iter().filter_map(|line| failing_test(line)).collect(),
        ..Cause::default()
    };
    let mut seen = BTreeSet::new();
    let mut in_traceback = false;
    for (n, line) in lines.iter().enumerate() {
        // Whatever its name, the exception is the first line after the frames that is not indented.
        let raised = in_traceback && !line.starts_with([' ', '\t']);
        in_traceback = line.starts_with("  File \"") || (in_traceback && !raised);
        // rustc's "mismatched types" names the types only under the source line.
        if let Some((_, types)) =
            line.split_once("^ expected ").filter(|_| cause.lines.len() < MAX_LINES)
        {
            cause.lines.extend(seen.insert(types.to_owned()).then(|| format!("expected {types}")));
        }
        if in_traceback
            || !(raised || (is_error(line) && !is_noise(line) && failing_test(line).is_none()))
        {
            continue;
        }
        let continued =
            line.ends_with(':') || line.contains("is not recognized") && !line.contains("cmdlet");
        let line = match lines.get(n + 1).filter(|_| continued) {
            // The thread's name is the test's, or `main`.
            Some(next) if line.contains("panicked at") => format!("panicked: {next}"),
            Some(next) => format!("{line} {}", next.trim()),
            None => line.to_string(),
        };
        if cause.lines.len() < MAX_LINES && seen.insert(normalize(&line)) {
            cause.lines.push(line);
        }
    }
    cause.certain = !cause.lines.is_empty() || !cause.failing_tests.is_empty();
    if !cause.certain {
        let telling = pattern!(
            r"(?i-u)error|fail|cannot|can't|could not|unable|not found|no such|denied|invalid|refused|unknown|missing|unterminated|broken|fault"
        );
        let speaking = || lines.iter().rev().filter(|line| !is_noise(line));
        let mut chosen: Vec<_> = speaking().filter(|line| telling.is_match(line)).take(2).collect();
        if chosen.is_empty() {
            chosen = speaking().take(2).collect();
        }
        cause.lines = chosen.into_iter().rev().map(ToString::to_string).collect();
    }
    cause
}

/// Without paths, positions, addresses, times, pids and spacing.
pub(crate) fn normalize(line: &str) -> String {
    let steps = [
        (pattern!(r"\d{4}-\d\d-\d\d[T _][\d:_.,]+Z?|\b\d\d:\d\d:\d\d[.,\d]*"), "<time>"),
        // A URL keeps its host and path, with the slashes out of the next pattern's way.
        (
            pattern!(r"\bhttps?://([^\s/:]+)(?::\d+)?(?:/([\w.-]*))?(?:/([\w.-]*))?\S*"),
            "<url $1 $2 $3>",
        ),
        (
            pattern!(
                r#"(?x)(?:[A-Za-z]:)?[^\s'"`‘’()\[\]<>:,=]*[\w.~][/\\]+[\w.@][^\s'"`‘’()\[\]<>:,]* | \B/[\w.@][^\s'"`‘’()\[\]<>:,]*
                | [\w.-]+\.(?:py[cwi]?|[cm]?[jt]sx?|rs|go|c|cc|cpp|h|hpp|o|java|kt|rb|php|cs|sh|ps1|mk|jsonl?|ya?ml|toml|txt|md|rst|csv|log|html|css|xml|lock|cfg|ini|vue|sql)\b | \bMakefile\b"#
            ),
            "<path>",
        ),
        (pattern!("[‘’]"), "'"),
        (pattern!(r" ?: | - "), ": "),
        (pattern!(r"<path>(?::\d+|\(\d+,\d+\))+"), "<path>"),
        (
            pattern!(
                r"(?i)\b(line|lines|column|col|char|position|offset|pid|process|thread|port|byte)\b[ :=#]*\d+(?:-\d+)?"
            ),
            "$1 <n>",
        ),
        (
            pattern!(
                r"\b0x[0-9a-fA-F]+|\b[0-9a-f]{8}-[0-9a-f-]{27}\b|\b[0-9a-f]{12,}\b|\b\d{4,}\b|\(\d+:\d+\)|^\s*\d+:\d+|: \d+: "
            ),
            "<n>",
        ),
        (pattern!(r"\b\d+(?:\.\d+)? ?(?:ns|µs|ms|s|secs?|seconds?|warnings?|errors?)\b"), "<n>"),
    ];
    squeeze(&steps.iter().fold(line.to_owned(), |line, (pattern, with)| {
        pattern.replace_all(&line, *with).into_owned()
    }))
}
