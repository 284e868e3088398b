//! The state of a turn's tests in words.

use super::report::Report;
use super::test_status::{ReportedRun, RunFiles, TestStatus, Tests};
use crate::check::output::runners::CheckKind;
use crate::messages::report_detail::{Evidence, ReportDetail};
use crate::messages::{Text, report, test_runs as say, weakened};
use crate::session::check_runs::{Age, FailingTest, Outcome};

const MAX_TESTS: usize = 20;
const MAX_RUNS: usize = 8;

fn tests(count: Option<usize>) -> Text {
    match count {
        None | Some(0) => say::tests(),
        Some(1) => say::one_test(),
        Some(count) => say::test_count(count),
    }
}

/// Adds how many passed, if both counts are known.
fn with_passed(text: Text, failed: Option<usize>, passed: Option<usize>) -> Text {
    match failed.and(passed) {
        None | Some(0) => text,
        Some(passed) => say::and_passed(text, passed),
    }
}

fn partial(passed: Option<usize>) -> Text {
    passed.map_or_else(say::partial_uncounted, say::partial)
}

fn age(age: Age) -> Text {
    match age {
        Age::Old => say::old(),
        Age::New => say::new(),
        Age::Recurring => say::recurring(),
        Age::Unknown => say::unknown_age(),
    }
}

fn failing_test(test: &FailingTest) -> Text {
    match &test.file {
        Some(file) => say::failing_test_in(&test.name, file, age(test.age)),
        None => say::failing_test(&test.name, age(test.age)),
    }
}

impl ReportedRun {
    fn text(&self) -> Text {
        let result = match self.outcome {
            Outcome::Passed => say::passed(tests(self.passed)),
            Outcome::Failed => {
                with_passed(say::failed(tests(self.failed)), self.failed, self.passed)
            }
            Outcome::NoTests => say::no_tests(),
            Outcome::Unseen => say::unknown(),
        };
        let result = match self.files {
            RunFiles::Current => result,
            RunFiles::Earlier => say::before_changes(result),
            RunFiles::Other => say::on_other_files(result),
        };
        if self.finish_check {
            return say::finish_check(&self.command, result);
        }
        say::run(&self.command, result)
    }
}

impl Report {
    /// What a finish check printed as it failed. Only the GUI shows that, and no reviewer.
    pub(crate) fn printed_cause(&self) -> Option<ReportDetail> {
        let last = self.notes.runs.counted().rfind(|run| run.is_finish_check)?;
        let lines = Evidence::List(vec![last.cause.clone()?]);
        Some(ReportDetail::with(say::printed(&last.command), lines))
    }
}

impl TestStatus {
    /// Its parts of the report's one line.
    pub(crate) fn headline(&self) -> Vec<Text> {
        let has_found_none = self.test_runs.iter().any(|run| run.outcome == Outcome::NoTests);
        let of_tests = match self.tests {
            Tests::Passed => Some(say::passed(tests(self.tests_passed))),
            Tests::Failed if self.failure_asked.is_some() && self.unnamed.is_empty() => {
                Some(weakened::as_asked(self.failure()))
            }
            Tests::Failed => Some(self.failure()),
            Tests::Partial if self.is_scope_unknown => {
                Some(say::perhaps_partial(say::passed(tests(self.tests_passed))))
            }
            Tests::Partial => Some(partial(self.tests_passed)),
            Tests::Stale => Some(say::stale()),
            Tests::Unknown => Some(say::unknown()),
            Tests::NotRun if has_found_none => Some(say::no_tests()),
            Tests::NotRun => self.calls_for_tests.then(say::not_run),
        };
        let fails = |kind| self.failing_checks.iter().any(|check| check.kind == kind);
        let build = fails(CheckKind::Build).then(say::build_failing);
        let lint = fails(CheckKind::Lint).then(say::lint_failing);
        [of_tests, build, lint].into_iter().flatten().collect()
    }

    fn failure(&self) -> Text {
        let failed = say::failed(tests(self.tests_failed));
        let old = self.failing_tests.iter().filter(|test| test.age.is_quiet()).count();
        let ages = || self.failing_tests.iter().map(|test| &test.age).chain(&self.unnamed);
        let is_quiet = ages().all(|age| age.is_quiet());
        let text = match old {
            // A formatter or a compiler may stop it before the tests, and so hide a new failure.
            0 if is_quiet && self.tests_failed.is_none() => say::fails_without_result(),
            _ if ages().all(|age| *age == Age::Old) => say::all_old(failed),
            _ if is_quiet => say::all_seen(failed),
            0 => failed,
            _ => say::some_old(failed, old),
        };
        with_passed(text, self.tests_failed, self.tests_passed)
    }

    pub(crate) fn details(&self) -> Vec<ReportDetail> {
        let mut details = Vec::new();
        if self.tests == Tests::Failed {
            let mut named: Vec<_> = self.failing_tests.iter().collect();
            named.sort_by_key(|test| test.age.is_quiet());
            let mut names: Vec<_> = named.into_iter().take(MAX_TESTS).map(failing_test).collect();
            if self.failing_tests.len() > MAX_TESTS {
                names.push(report::more(self.failing_tests.len() - MAX_TESTS));
            }
            names.extend(self.unnamed.iter().map(|one| say::unnamed_failure(age(*one))));
            names.dedup();
            let heading = self.failure_asked.iter().fold(say::failing_tests(), weakened::asked);
            let detail = ReportDetail::with(heading, Evidence::List(names));
            details.push(detail.surprise_if(self.has_surprising_test()));
        }
        for check in &self.failing_checks {
            let detail = ReportDetail::from(say::left_failing(&check.command, age(check.age)));
            details.push(detail.surprise_if(check.is_surprise()));
        }
        let left_out = self.test_runs.len().saturating_sub(MAX_RUNS);
        details.extend(self.test_runs.iter().skip(left_out).map(|run| run.text().into()));
        details
    }
}
