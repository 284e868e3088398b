//! A turn's report in words, and as `status --json` prints it.

use serde::{Serialize, Serializer};

use super::report::{FileReport, Report};
use super::test_status::{TestStatus, is_code};
use super::weakened::Weakened;
use crate::gates::syntax::{LeftDamage, damage_headline};
use crate::messages::report_detail::ReportDetail;
use crate::messages::{Text, report as say};
use crate::session::turn_review::{Claim, TurnReview, TurnVerdict};
use crate::sys::text::some_of;

const MAX_LISTED: usize = 20;
const MAX_IN_LINE: usize = 3;

impl FileReport {
    /// `+3 −1`, where the lines are known.
    pub(crate) fn counts(&self) -> String {
        self.added
            .zip(self.removed)
            .map(|(added, removed)| format!("+{added} −{removed}"))
            .unwrap_or_default()
    }
}

/// The first few of `details`, surprises first, and how many of `all` that leaves out.
fn some_of_all(
    details: impl IntoIterator<Item: Into<ReportDetail>>,
    all: usize,
) -> Vec<ReportDetail> {
    let mut details: Vec<ReportDetail> = details.into_iter().map(Into::into).collect();
    let all = all.max(details.len());
    details.sort_by_key(|detail| !detail.is_surprise);
    details.truncate(MAX_LISTED);
    if all > details.len() {
        details.push(say::more(all - details.len()).into());
    }
    details
}

fn some(details: impl IntoIterator<Item: Into<ReportDetail>>) -> Vec<ReportDetail> {
    some_of_all(details, 0)
}

impl Report {
    fn verdict(&self) -> Option<TurnVerdict> {
        self.notes.review.as_ref().map(|review| review.verdict)
    }

    fn undone(&self) -> &[String] {
        self.notes.review.as_ref().map_or(&[], |review| &review.undone)
    }

    /// Whether the turn changed no file, had no call refused, and left no test failing.
    pub(crate) fn is_empty(&self) -> bool {
        self.files.is_empty()
            && self.lost.is_empty()
            && self.notes.refusal_count == 0
            && self.notes.review.iter().all(|review| review.headline().is_empty())
            && !self.tests.is_surprise()
    }

    /// Whether the turn has a fault that the agent's last message may not mention.
    pub(super) fn has_surprise(&self) -> bool {
        (self.tests.is_surprise() && !self.files.is_empty())
            || self.weakened.is_surprise()
            || self.damage.iter().any(LeftDamage::is_surprise)
            || self.notes.review.iter().any(TurnReview::is_surprise)
    }

    pub(crate) fn needs_person(&self) -> bool {
        self.has_surprise() || self.notes.refusal_count > 0
    }

    /// In one line. `problems` counts those of the turn that are still open.
    pub(crate) fn line(&self, problems: usize) -> Text {
        let mut parts = vec![match self.files.len() {
            0 => say::no_files(),
            1 => say::one_file(),
            count => say::files(count),
        }];
        if !self.lost.is_empty() {
            parts.push(say::lost(some_of(&self.lost, MAX_IN_LINE)));
        }
        // A turn whose notes are gone, or that an earlier release saw, may well have run its tests.
        let is_noted = self.notes.started.is_some();
        let has_code = is_noted && self.files.iter().any(|file| is_code(&file.path));
        parts.extend(self.tests.headline(has_code));
        match problems {
            0 => {}
            1 => parts.push(say::one_problem()),
            count => parts.push(say::problem_count(count)),
        }
        parts.extend(self.weakened.headline());
        parts.extend(damage_headline(&self.damage));
        if self.notes.refusal_count > 0 {
            parts.push(say::refused_count(self.notes.refusal_count));
        }
        let todos = self.notes.todos.len();
        if todos > 0 {
            parts.push(say::todo_count(todos));
        }
        parts.extend(self.notes.review.iter().flat_map(TurnReview::headline));
        Text::joined(parts, " · ")
    }

    /// All but the files.
    pub(crate) fn details(&self) -> Vec<ReportDetail> {
        let notes = &self.notes;
        let refusals = notes.refusals.iter().map(|one| say::refusal(&one.call, &one.reason));
        [
            some(self.tests.details()),
            some(self.weakened.details()),
            some(self.damage.iter().map(LeftDamage::detail)),
            some(notes.todos.iter().map(say::todo)),
            some(notes.review.iter().flat_map(TurnReview::details)),
            some_of_all(refusals, notes.refusal_count),
        ]
        .concat()
    }

    /// The line under its heading, then the details and the files.
    pub(crate) fn lines(&self) -> Vec<Text> {
        let file = |file: &FileReport| {
            let counts = Text::same(format!("{} {}", file.path, file.counts()).trim_end());
            Text::joined([crate::messages::ledger::verb(file.change), counts], " ")
        };
        let rest = self.details().into_iter().chain(some(self.files.iter().map(file)));
        let rest = rest.map(|one| Text::joined([Text::same("-"), one.as_text()], " "));
        [say::heading(self.turn, self.line(0))].into_iter().chain(rest).collect()
    }

    #[cfg(test)]
    pub(crate) fn as_json(&self) -> serde_json::Value {
        serde_json::to_value(self).unwrap()
    }
}

/// The field `turn` of `status --json`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PrintedReport<'a> {
    number: u64,
    files: &'a [FileReport],
    lost: &'a [String],
    #[serde(flatten)]
    tests: &'a TestStatus,
    #[serde(flatten)]
    weakened: &'a Weakened,
    damage: &'a [LeftDamage],
    todos: &'a [String],
    refused: Vec<PrintedRefusal<'a>>,
    review: Option<TurnVerdict>,
    undone: &'a [String],
    claims: &'a [Claim],
}

#[derive(Serialize)]
struct PrintedRefusal<'a> {
    call: &'a str,
    reason: String,
}

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let refusals = self.notes.refusals.iter();
        let refused = refusals
            .map(|one| PrintedRefusal { call: &one.call, reason: one.reason.for_terminal() });
        let printed = PrintedReport {
            number: self.turn,
            files: &self.files,
            lost: &self.lost,
            tests: &self.tests,
            weakened: &self.weakened,
            damage: &self.damage,
            todos: &self.notes.todos,
            refused: refused.collect(),
            review: self.verdict(),
            undone: self.undone(),
            claims: self.notes.review.as_ref().map_or(&[], |review| &review.claims),
        };
        printed.serialize(serializer)
    }
}
