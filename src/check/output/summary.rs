//! What runners say of themselves in a command's output. An exit code is lost behind `| tail`, and
//! a passing run may log any error, so only a runner's own formats count.

use regex::bytes::{Captures, Regex};

use super::runners::{self, Runner, group};
use crate::effects::Run;
use crate::sys::text::{cut_middle, pattern, without_colours};

const MAX_BYTES: usize = 256 << 10;

/// A command's output, without colours and the prefixes that monorepo runners put before lines.
pub(crate) struct Printed {
    text: String,
    /// The rows that have something to read in it.
    pub runners: Vec<&'static Runner>,
}

/// One verdict of a runner, or several added up.
#[derive(Clone, Default)]
pub(crate) struct Summary {
    pub has_failed: bool,
    /// `None` where it gives no counts.
    pub passed: Option<usize>,
    pub failed: Option<usize>,
    pub failing: Vec<PrintedTest>,
}

#[derive(Clone, PartialEq)]
pub(crate) struct PrintedTest {
    pub name: String,
    pub file: Option<String>,
    /// Python's dotted path to it, or to its class.
    pub module: Option<String>,
}

impl Summary {
    fn of(found: &Captures) -> Self {
        // The whole match is the only group of a pattern that counts nothing.
        if found.len() == 1 {
            return Self { failed: Some(0), ..Self::default() };
        }
        let count = |name| group(found, name).and_then(|digits| digits.parse::<usize>().ok());
        let [failed, errors, skipped] =
            ["failed", "errors", "skipped"].map(|name| count(name).unwrap_or(0));
        let failed = failed.saturating_add(errors);
        let by_total = || Some(count("total")?.saturating_sub(failed).saturating_sub(skipped));
        let passed = count("passed").or_else(by_total).unwrap_or(0);
        Self { has_failed: failed > 0, passed: Some(passed), failed: Some(failed), failing: vec![] }
    }

    fn shows_a_test(&self) -> bool {
        self.passed > Some(0) || self.failed > Some(0) || !self.failing.is_empty()
    }

    /// A count is known only if each part gives its own. A failure with no count may have been of
    /// any number of tests, and takes nothing from those that passed.
    pub(crate) fn sum(parts: impl IntoIterator<Item = Self>) -> Option<Self> {
        parts.into_iter().reduce(|mut all, part| {
            let add = |one: Option<usize>, other| Some(one?.saturating_add(other?));
            all.passed = add(all.passed, part.passed).or(all.passed).or(part.passed);
            all.failed = add(all.failed, part.failed);
            all.has_failed |= part.has_failed;
            all.failing.extend(part.failing);
            all
        })
    }
}

impl Printed {
    /// `commands` are those of the line that printed it.
    pub(crate) fn new(output: &str, commands: &[String]) -> Self {
        let output = cut_middle(output, MAX_BYTES);
        let output = without_colours(&output).replace('\r', "");
        let prefix = pattern!(
            r"(?m-u)^(?:\[[a-z][\w:@/.-]*\] |[\w@/.-]+[: ](?:test|build|lint|typecheck)[\w:-]*: )"
        );
        let text = prefix.replace_all(&output, "").into_owned();
        let mut runners = runners::of_output(&text);
        runners.retain(|runner| runner.is_heard_beside(commands));
        Self { text, runners }
    }

    fn all<'a>(&'a self, pattern: &'a Regex) -> impl Iterator<Item = (usize, Captures<'a>)> {
        let all = pattern.captures_iter(self.text.as_bytes());
        all.map(|found| (found.get(0).map_or(0, |whole| whole.start()), found))
    }

    fn has(&self, pattern: Option<&Regex>) -> bool {
        pattern.is_some_and(|pattern| pattern.is_match(self.text.as_bytes()))
    }

    /// The verdicts of one runner, in order.
    pub(crate) fn summaries(&self, runner: &Runner) -> Vec<Summary> {
        let patterns = runner.for_output();
        let found = patterns.summary.iter().flat_map(|pattern| self.all(pattern));
        let mut all: Vec<_> = found.map(|(at, found)| (at, Summary::of(&found))).collect();
        if !all.iter().any(|(_, one)| one.has_failed) && self.has(patterns.failed.as_ref()) {
            all.push((usize::MAX, Summary { has_failed: true, ..Summary::default() }));
        }
        let mut failed: Vec<_> = all.iter_mut().filter(|(_, one)| one.has_failed).collect();
        for (at, test) in self.failing(runner) {
            // Most runners name a test before their verdict, and some after it.
            let next = failed.iter().position(|(verdict_at, _)| *verdict_at > at);
            let owner = next.unwrap_or(failed.len().saturating_sub(1));
            if let Some((_, summary)) = failed.get_mut(owner)
                && !summary.failing.contains(&test)
            {
                summary.failing.push(test);
            }
        }
        if patterns.unnamed.is_some() && !self.has(patterns.unnamed.as_ref()) {
            for (_, summary) in failed.into_iter().filter(|(_, one)| !one.failing.is_empty()) {
                summary.failed = Some(summary.failing.len());
            }
        }
        all.into_iter().map(|(_, summary)| summary).collect()
    }

    fn failing(&self, runner: &Runner) -> Vec<(usize, PrintedTest)> {
        let patterns = &runner.for_output().failing;
        let mut found: Vec<_> = patterns.iter().flat_map(|pattern| self.all(pattern)).collect();
        found.sort_by_key(|(at, _)| *at);
        let (mut tests, mut heading) = (Vec::new(), None);
        for (at, found) in found {
            let (file, module) = (group(&found, "file"), group(&found, "module"));
            match group(&found, "name") {
                Some(name) => {
                    let (name, file) =
                        (name.trim().replace(" › ", " > "), file.or(heading.clone()));
                    tests.push((at, PrintedTest { name, file, module }));
                }
                None => heading = file.or(heading),
            }
        }
        tests
    }

    /// The names of the tests that it shows failing.
    pub(crate) fn failing_tests(&self) -> Vec<String> {
        let summary = |row: &&Runner| Summary::sum(self.summaries(row));
        let named = self.runners.iter().filter_map(summary).find(|one| !one.failing.is_empty());
        named.into_iter().flat_map(|one| one.failing).map(|test| test.name).collect()
    }

    /// The names of the tests that it shows passing.
    pub(crate) fn passing(&self) -> Vec<String> {
        let patterns = self.runners.iter().filter_map(|one| one.for_output().passing.as_ref());
        let found = patterns.flat_map(|pattern| self.all(pattern));
        found.filter_map(|(_, found)| group(&found, "name")).collect()
    }

    /// Whether this runner says that it found nothing to run.
    pub(crate) fn is_idle(&self, runner: &Runner) -> bool {
        self.has(runner.for_output().idle.as_ref())
    }

    /// The lines that say that a program could not be started.
    pub(crate) fn missing_programs(&self) -> impl Iterator<Item = &str> {
        let complaint = pattern!(
            r"(?mx)^(?:/[a-z/]+/)?(?:ba|z)?sh:\ (?:line\ [0-9]+:\ |[0-9]+:\ )?(?:cd:\ )?[!-~]+:\ (?:(?:command\ )?not\ found|No\ such\ file\ or\ directory)$
            | ^error:\ (?:unrecognized\ subcommand|no\ such\ command|Script\ not\ found).*
            | ^[!-9;-~]+:\ No\ module\ named\ .* | ^.*'\ is\ not\ recognized\ as\ "
        );
        complaint.find_iter(&self.text).map(|found| found.as_str())
    }

    /// Whether a program was kept from writing a file, as a sandbox does outside the workspace.
    pub(crate) fn was_confined(&self) -> bool {
        let refusal = pattern!(
            r"(?x)(?i-u:read-only\ file\ system) | \b(?:ENOENT|EACCES|EPERM)\b.*\bmkdir\b
            | Could\ not\ initialize\ native\ services"
        );
        refusal.is_match(&self.text)
    }

    /// Whether that alone explains a runner's failure: it shows no test, and no line of a file.
    pub(crate) fn fails_only_by_confinement(&self) -> bool {
        let has_tested = |row: &&Runner| self.summaries(row).iter().any(Summary::shows_a_test);
        self.was_confined()
            && !self.runners.iter().any(has_tested)
            && !pattern!(r"(?-u)\.[a-z]+[:(]\[?\d").is_match(&self.text)
    }

    /// Whether a runner says that it stopped before it had run all that it was asked to.
    pub(crate) fn was_cut_short(&self) -> bool {
        pattern!(r"(?m-u)^!+ (?:stopping after|Interrupted:)|(?i:\bbail(?:ed|ing)? out\b)| \d+/\d+ tests run")
            .is_match(&self.text)
    }
}

/// Whether a runner says that it failed, or the shell that it could not start one.
pub(super) fn says_failed(runs: &[Run], output: &str) -> bool {
    let commands: Vec<_> = runs.iter().map(Run::show).collect();
    let printed = Printed::new(output, &commands);
    let has_failed = |runner: &&Runner| printed.summaries(runner).iter().any(|one| one.has_failed);
    // A program that the tables lack may be there to start the runner, as `rtk` is.
    let wraps_check = |run: &Run| {
        run.show().split_once(' ').is_some_and(|(_, rest)| runners::of_command(rest).is_some())
    };
    let is_check = |run: &Run| run.runner().is_some() || wraps_check(run);
    printed.runners.iter().any(has_failed)
        || (runs.iter().any(is_check) && printed.missing_programs().next().is_some())
}

#[test]
fn a_check_that_could_not_start_has_failed_also_behind_an_unknown_program() {
    let output = "error: unrecognized subcommand 'bun'";
    assert!(says_failed(&Run::in_line("rtk bun run test | tail"), output));
    assert!(!says_failed(&Run::in_line("cat old.log"), output));
}
