//! What is noted during a turn for its report, beside the ledger's records. It is stored with the
//! conversation's state.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::effects::{Run, RunMarks};
use crate::messages::Text;

pub(crate) const MAX_TURNS: usize = 50;
/// Of each list in one turn's notes.
pub(crate) const MAX_NOTED: usize = 12;

/// By the turn's number.
pub(crate) type Turns = BTreeMap<u64, TurnNotes>;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct TurnNotes {
    /// The start of the person's message, masked.
    pub message: String,
    pub started: Option<jiff::Timestamp>,
    /// The name of its first record. Record names sort by time.
    pub first_record: Option<String>,
    /// The records of another conversation, with changes that this turn may have made.
    pub overlapping: Vec<String>,
    /// The latest run of each command, oldest first.
    pub test_runs: Vec<CheckRun>,
    /// The first failure of each test or lint command.
    pub failed_checks: Vec<CheckRun>,
    /// By job, the tests that still run in it.
    pub jobs: BTreeMap<String, CheckRun>,
    pub todos: Vec<String>,
    pub refusals: Vec<Refusal>,
    pub refusal_count: usize,
    /// The calls that the person approved, and `CALL PATH` for a change under a grant.
    pub exempt: BTreeSet<String>,
    /// The latest call whose changes a reviewer has seen whole.
    pub shown_whole: String,
    pub review: Option<TurnReview>,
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

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Refusal {
    /// The tool, with its command or its file, masked.
    pub call: String,
    pub reason: Text,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TurnReview {
    pub verdict: TurnVerdict,
    /// For a denial, or why there is no verdict.
    pub reason: Text,
    /// What was asked for and not done, in the reviewer's words.
    pub undone: Vec<String>,
    /// A hash of the diff that it saw.
    pub of: String,
    pub has_sent_back: bool,
}

/// The names are printed by `status --json`.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum TurnVerdict {
    Allowed,
    OffGoal,
    NotReviewed,
}

/// How often the agent has been sent back in one turn.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Rounds {
    pub turn: u64,
    pub made: usize,
    pub has_changed_since: bool,
}

impl CheckRun {
    pub(crate) fn runs(&self) -> Vec<Run> {
        let runs = Run::in_line(&self.command).into_iter();
        runs.map(|run| Run { folder: Some(self.folder.clone()), ..run }).collect()
    }
}

impl TurnNotes {
    pub(crate) fn add_run(&mut self, run: CheckRun, is_test: bool) {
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
