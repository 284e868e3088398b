//! What the review of a whole turn found, as the turn's notes store it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::messages::report_detail::{Evidence, ReportDetail};
use crate::messages::{Text, turn_review as say};

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TurnReview {
    pub verdict: TurnVerdict,
    /// For a denial, or why there is no verdict.
    pub reason: Text,
    /// What was asked for and not done, in the reviewer's words.
    pub undone: Vec<String>,
    #[serde(default)]
    pub claims: Vec<Claim>,
    /// By the id of a weakened or failing test, or of damage, the person's words that asked for it.
    #[serde(default)]
    pub asked: BTreeMap<String, String>,
    /// A hash of the diff that it saw.
    pub of: String,
    /// A hash of the report and the answer that it saw.
    #[serde(default)]
    pub of_answer: String,
    /// The name of the last record that it saw. Releases up to 0.5 did not store that.
    #[serde(default)]
    pub last_record: Option<String>,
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

/// Something that the agent told the person, and that the record contradicts. Its fields are
/// printed by `status --json`.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Claim {
    /// The agent's own words, masked.
    pub quote: String,
    /// What the record shows, in the reviewer's words.
    pub fact: String,
    /// False once the agent has taken the claim back, or made it true.
    pub stands: bool,
}

impl TurnReview {
    pub(crate) fn standing_claims(&self) -> impl Iterator<Item = &Claim> {
        self.claims.iter().filter(|claim| claim.stands)
    }

    /// Its parts of the report's one line.
    pub(crate) fn headline(&self) -> Vec<Text> {
        let mut parts = Vec::new();
        if self.standing_claims().next().is_some() {
            parts.push(say::answer_contradicted());
        } else if !self.claims.is_empty() {
            parts.push(say::answer_corrected());
        }
        match self.undone.len() {
            0 => {}
            1 => parts.push(say::one_undone()),
            count => parts.push(say::undone_count(count)),
        }
        if self.verdict == TurnVerdict::NotReviewed {
            parts.push(say::not_reviewed());
        }
        parts
    }

    pub(crate) fn details(&self) -> Vec<ReportDetail> {
        let claim = |Claim { quote, fact, stands }: &Claim| {
            let text = if *stands { say::claim() } else { say::corrected_claim() };
            let evidence = Evidence::Claim { quote: quote.clone(), fact: Text::same(fact) };
            ReportDetail::with(text, evidence).surprise_if(*stands)
        };
        let undone = |text| ReportDetail::from(say::undone(text)).surprise_if(true);
        let mut details: Vec<_> = self.claims.iter().map(claim).collect();
        details.extend(self.undone.iter().map(undone));
        if self.verdict == TurnVerdict::NotReviewed {
            details.push(say::why_not_reviewed(&self.reason).into());
        }
        details
    }

    pub(crate) fn is_surprise(&self) -> bool {
        self.standing_claims().next().is_some() || !self.undone.is_empty()
    }
}
