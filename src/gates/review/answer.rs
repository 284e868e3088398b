//! What the review of a turn says of the agent's answer, and of what the person asked for. The
//! reviewer must quote both, and a quote that is not there counts for nothing.

use std::collections::BTreeMap;

use super::say;
use super::verdict::{Extras, QuotedClaim, QuotedRequest};
use super::whole_turn::TurnMaterial;
use crate::context::Context;
use crate::messages::Text;
use crate::session::turn_notes::MAX_NOTED;
use crate::session::turn_review::Claim;
use crate::sys::text::{cut, pattern, squeeze};

const MAX_CHARS: usize = 200;

/// What is left of the reviewer's findings once their quotes have been checked.
#[derive(Default)]
pub(crate) struct Checked {
    pub claims: Vec<Claim>,
    pub undone: Vec<String>,
    /// The answer tells the person of all that is undone.
    pub is_undone_told: bool,
    /// By id, the person's words.
    pub asked: BTreeMap<String, String>,
}

impl Checked {
    pub(crate) fn of(cx: &Context, turn: &TurnMaterial, extras: &Extras) -> Self {
        let tidy = |text: &str| cut(&squeeze(&cx.for_record(text)), MAX_CHARS).into_owned();
        // The reviewer saw the answer with its secrets masked, and quotes it so.
        let said =
            turn.answer.iter().flat_map(|answer| answer.earlier.iter().chain([&answer.text]));
        let said: Vec<_> = said.map(|text| letters(&cx.without_secrets(text.clone()))).collect();
        let mut claims = Vec::<Claim>::new();
        for claim in &extras.claims {
            let quote = letters(&claim.quote);
            let is_said = !quote.is_empty() && said.iter().any(|text| text.contains(&quote));
            let is_new = claims.iter().all(|known| letters(&known.quote) != quote);
            let is_unknown = turn.tests == "unknown" && is_about_tests(claim);
            if is_said && is_new && !is_unknown && !claim.fact.trim().is_empty() {
                let (quote, fact) = (tidy(&claim.quote), tidy(&claim.fact));
                claims.push(Claim { quote, fact, stands: true });
            }
        }
        claims.truncate(MAX_NOTED);

        let mut asked = BTreeMap::new();
        for QuotedRequest { ids, quote } in &extras.asked {
            if !letters(quote).is_empty() && cx.owner_typed(quote) {
                let all = || turn.loss_ids.iter().chain(&turn.failure_id);
                let known = ids.iter().filter(|id| all().any(|one| one == *id));
                asked.extend(known.map(|id| (id.clone(), tidy(quote))));
            }
        }
        let undone = extras.undone.iter().map(|text| tidy(text)).filter(|text| !text.is_empty());
        Self {
            claims,
            undone: undone.take(MAX_NOTED).collect(),
            is_undone_told: extras.told,
            asked,
        }
    }

    /// What to send the agent back with. It is empty if there is no cause to.
    pub(crate) fn corrections(&self, cx: &Context) -> Vec<Text> {
        let mut lines = Vec::new();
        if !self.claims.is_empty() {
            lines.push(say::answer_contradicted());
            lines.extend(self.claims.iter().map(|claim| say::claim(&claim.quote, &claim.fact)));
        }
        // What is undone may be just what was refused. A subagent answers only for its own task.
        let notes = cx.notes_of(cx.turn());
        let was_refused = notes.refusal_count > 0 || notes.was_prompt_declined;
        if !self.undone.is_empty() && !self.is_undone_told && !was_refused && !cx.is_subagent() {
            lines.push(say::work_undone());
            lines.extend(self.undone.iter().map(|one| Text::same(format!("- {one}"))));
        }
        if !lines.is_empty() {
            lines.push(if was_refused { say::only_correct() } else { say::correct_or_finish() });
        }
        lines
    }
}

/// The claims that stand now, after those of an `earlier` review that no longer do.
pub(super) fn with_corrected(earlier: &[Claim], standing: Vec<Claim>) -> Vec<Claim> {
    let is_corrected = |old: &&Claim| {
        let old = letters(&old.quote);
        let mut quotes = standing.iter().map(|new| letters(&new.quote));
        !quotes.any(|new| new.contains(&old) || old.contains(&new))
    };
    let corrected = earlier.iter().filter(is_corrected).take(MAX_NOTED);
    let mut claims: Vec<_> = corrected.map(|old| Claim { stands: false, ..old.clone() }).collect();
    claims.extend(standing);
    claims
}

/// A model that quotes leaves out Markdown, and changes case, spaces and quotation marks.
fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn is_about_tests(claim: &QuotedClaim) -> bool {
    match claim.about.as_str() {
        "" => pattern!(r"(?i-u:test|suite)|测试").is_match(&claim.quote),
        about => about.eq_ignore_ascii_case("tests"),
    }
}
