//! The details of a turn's report, as the GUI is sent them.

use serde::Serialize;

use crate::app::view::View;
use crate::messages::report_detail::{Evidence, ReportDetail};

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct Detail {
    text: String,
    /// It is one of the reasons why the turn is amber.
    is_surprise: bool,
    evidence: Option<ShownEvidence>,
}

/// What lets the person check a detail for themselves.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(super) enum ShownEvidence {
    Versions { before: String, after: String },
    Claim { quote: String, fact: String },
    List { items: Vec<String> },
}

impl Detail {
    pub(super) fn of(view: View, detail: &ReportDetail) -> Self {
        let masked = |text: &String| view.cx.without_secrets(text.clone());
        let shown = |evidence: &Evidence| match evidence {
            Evidence::Versions { before, after } => {
                ShownEvidence::Versions { before: masked(before), after: masked(after) }
            }
            Evidence::Claim { quote, fact } => {
                ShownEvidence::Claim { quote: masked(quote), fact: view.say(fact) }
            }
            Evidence::List(items) => ShownEvidence::List { items: view.say_all(items) },
        };
        let (text, is_surprise) = (view.say(&detail.text), detail.is_surprise);
        Self { text, is_surprise, evidence: detail.evidence.as_ref().map(shown) }
    }
}
