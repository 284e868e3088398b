//! What the review of a whole turn found, as the turn's notes store it.

use serde::{Deserialize, Serialize};

use crate::messages::{Text, turn_review as say};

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

impl TurnReview {
    /// Its parts of the report's one line.
    pub(crate) fn headline(&self) -> Vec<Text> {
        (self.verdict == TurnVerdict::NotReviewed).then(say::not_reviewed).into_iter().collect()
    }

    pub(crate) fn details(&self) -> Vec<Text> {
        let mut details: Vec<_> = self.undone.iter().map(say::undone).collect();
        if self.verdict == TurnVerdict::NotReviewed {
            details.push(say::why_not_reviewed(&self.reason));
        }
        details
    }
}
