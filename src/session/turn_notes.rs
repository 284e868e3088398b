//! What is noted during a turn for its report, beside the ledger's records. It is stored with the
//! conversation's state.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::check_runs::CheckRuns;
use super::turn_review::TurnReview;
use crate::messages::Text;
use crate::workspace::RealPath;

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
    #[serde(flatten)]
    pub runs: CheckRuns,
    pub todos: Vec<String>,
    pub refusals: Vec<Refusal>,
    pub refusal_count: usize,
    /// How many of them each has stopped.
    pub refusals_by: BTreeMap<StoppedBy, usize>,
    /// The calls that the person approved, and `CALL PATH` for a change under a grant.
    pub exempt: BTreeSet<String>,
    /// A prompt of dsh's own or of another plugin has kept a call from running.
    pub was_prompt_declined: bool,
    /// The files in which a call has done damage.
    pub damaged: BTreeSet<RealPath>,
    pub review: Option<TurnReview>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Refusal {
    /// The tool, with its command or its file, masked.
    pub call: String,
    pub reason: Text,
    /// Releases up to 0.5 did not note it.
    pub by: Option<StoppedBy>,
    /// The line with which the person would lift it, if there is one.
    #[serde(default)]
    pub lift: String,
}

/// Who kept a call from running. The names are stored, and printed by `status --json`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum StoppedBy {
    /// They chose Reject at the approval prompt.
    Person,
    /// The approval prompt was cancelled, or could not be shown.
    NoAnswer,
    /// A gate that asks no model: a hard rule, a critical path or the limit on repeats.
    Rule,
    Reviewer,
    /// The call needed a review, and none could be had.
    Outage,
}

/// How often the agent has been sent back in one turn.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Rounds {
    pub turn: u64,
    pub made: usize,
    pub has_changed_since: bool,
}
