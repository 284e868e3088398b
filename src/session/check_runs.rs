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
}

impl CheckRun {
    pub(crate) fn runs(&self) -> Vec<Run> {
        let runs = Run::in_line(&self.command).into_iter();
        runs.map(|run| Run { folder: Some(self.folder.clone()), ..run }).collect()
    }
}

impl CheckRuns {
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
