//! The runs of tests and linters in a turn, as its notes store them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::turn_notes::MAX_NOTED;
use crate::effects::{Run, RunMarks};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct CheckRuns {
    /// The latest run of each command, oldest first.
    pub test_runs: Vec<CheckRun>,
    /// The first failure of each test or lint command.
    pub failed_checks: Vec<CheckRun>,
    /// By job, the tests that still run in it.
    pub jobs: BTreeMap<String, CheckRun>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct CheckRun {
    /// Masked.
    pub command: String,
    pub folder: String,
    /// The script files that it runs.
    pub scripts: Vec<String>,
    /// It saw the changes of the records whose names sort before this.
    pub at: String,
    /// How its exit code bears on that of its job, which a later call shows.
    pub marks: RunMarks,
    pub has_passed: bool,
    pub is_finish_check: bool,
    /// The failing tests that its output names.
    pub failing: Vec<FailingTest>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct FailingTest {
    /// As the runner prints it, without the file: `TestCart::test_sum[1]`, `cart > sums`.
    pub name: String,
    /// As the report names files, where the output gives it.
    pub file: Option<String>,
}

/// One test that failed in one run.
pub(crate) struct Failure<'a> {
    pub run: &'a CheckRun,
    /// `None` stands for what failed in the run and has no name, such as a linter's findings.
    pub test: Option<&'a FailingTest>,
    /// The first later run that covers it and does not show it failing. There is none if it has
    /// failed again since without being cleared.
    pub cleared_by: Option<&'a CheckRun>,
}

/// The failures in `runs`, which are oldest first and may span turns.
pub(crate) fn failures<'a>(runs: &[&'a CheckRun]) -> Vec<Failure<'a>> {
    let mut failures = Vec::new();
    for run in runs.iter().copied().filter(|run| !run.has_passed) {
        let clears = |later: &&CheckRun| later.at > run.at && later.has_passed;
        let cleared_by = runs.iter().copied().find(clears);
        let tests = run.failing.iter().map(Some).chain(run.failing.is_empty().then_some(None));
        failures.extend(tests.map(|test| Failure { run, test, cleared_by }));
    }
    failures
}

impl CheckRun {
    pub(crate) fn runs(&self) -> Vec<Run> {
        let runs = Run::in_line(&self.command).into_iter();
        runs.map(|run| Run { folder: Some(self.folder.clone()), ..run }).collect()
    }
}

impl CheckRuns {
    /// The runs of tests, linters and builds, oldest first.
    pub(crate) fn all(&self) -> Vec<&CheckRun> {
        let mut all: Vec<_> = self.failed_checks.iter().chain(&self.test_runs).collect();
        all.sort_by_key(|run| &run.at);
        all
    }

    pub(crate) fn add(&mut self, run: CheckRun, is_test: bool) {
        let is_known = self.failed_checks.iter().any(|other| other.command == run.command);
        if !run.has_passed && !is_known && self.failed_checks.len() < MAX_NOTED {
            self.failed_checks.push(run.clone());
        }
        if is_test {
            self.test_runs.retain(|other| other.command != run.command);
            self.test_runs.push(run);
            self.test_runs.drain(..self.test_runs.len().saturating_sub(MAX_NOTED));
        }
    }
}
