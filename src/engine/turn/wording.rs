//! A turn's report in words, and as `status --json` prints it.

use serde::{Serialize, Serializer};

use super::commits::Commit;
use super::refusals;
use super::report::{FileReport, Report};
use super::test_status::TestStatus;
use super::weakened::Weakened;
use crate::gates::syntax::{LeftDamage, damage_headline};
use crate::ledger::timeline::TurnState;
use crate::messages::report_detail::ReportDetail;
use crate::messages::{Text, ledger, report as say};
use crate::session::turn_notes::StoppedBy;
use crate::session::turn_review::{Claim, TurnReview, TurnVerdict};
use crate::sys::text::some_of;

const MAX_LISTED: usize = 20;
const MAX_IN_LINE: usize = 3;

impl FileReport {
    /// `+3 −1`, where the lines are known. A file that only moved has none.
    pub(crate) fn counts(&self) -> String {
        match self.added.zip(self.removed) {
            Some((0, 0)) if self.from.is_some() => String::new(),
            Some((added, removed)) => format!("+{added} −{removed}"),
            None => String::new(),
        }
    }

    fn line(&self) -> Text {
        let from = self.from.as_ref().map(|old| format!("{old} → ")).unwrap_or_default();
        let rest = Text::same(format!("{from}{} {}", self.path, self.counts()).trim_end());
        Text::joined([ledger::verb(self.change), rest], " ")
    }
}

/// `one` or `many`, or nothing where the count is 0.
fn counted(count: usize, one: fn() -> Text, many: fn(usize) -> Text) -> Option<Text> {
    (count > 0).then(|| if count == 1 { one() } else { many(count) })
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
    /// Whether there is nothing to tell of the turn.
    pub(crate) fn is_empty(&self) -> bool {
        self.files.is_empty()
            && self.commits.is_empty()
            && self.problems.details.is_empty()
            && self.lost.is_empty()
            && self.notes.refusal_count == 0
            && self.notes.review.iter().all(|review| review.headline().is_empty())
            && !self.tests.has_failure()
    }

    /// The one definition of an amber turn, for the chat, the tab, `/guard`, `status` and stderr.
    /// Once a turn has been taken back, only a problem that is still open counts.
    pub(crate) fn is_surprise(&self) -> bool {
        let in_its_work = self.tests.is_surprise()
            || self.weakened.is_surprise()
            || self.damage.iter().any(LeftDamage::is_surprise)
            || self.notes.review.iter().any(TurnReview::is_surprise);
        self.problems.is_surprise() || (in_its_work && self.state != TurnState::TakenBack)
    }

    /// In one line, which starts with the open problems.
    pub(crate) fn line(&self) -> Text {
        let mut parts = self.problems.headline.clone();
        let moved = self.files.iter().filter(|file| file.from.is_some()).count();
        parts.extend(counted(self.files.len() - moved, say::one_file, say::files));
        parts.extend(counted(moved, say::one_moved, say::moved));
        if self.files.is_empty() {
            parts.push(say::no_files());
        }
        parts.extend(counted(self.commits.len(), say::one_commit, say::commits));
        if !self.lost.is_empty() {
            parts.push(say::lost(some_of(&self.lost, MAX_IN_LINE)));
        }
        parts.extend(self.tests.headline());
        parts.extend(self.weakened.headline());
        parts.extend(damage_headline(&self.damage));
        parts.extend(refusals::headline(&self.notes));
        let todos = self.notes.todos.len();
        if todos > 0 {
            parts.push(say::todo_count(todos));
        }
        parts.extend(self.notes.review.iter().flat_map(TurnReview::headline));
        parts.extend(counted(self.unexamined.len(), say::one_unexamined, say::unexamined));
        Text::joined(parts, " · ")
    }

    /// All but the files and the open problems. Surprises come first.
    pub(crate) fn details(&self) -> Vec<ReportDetail> {
        let notes = &self.notes;
        let commit = |Commit { id, subject }: &Commit| say::commit(format!("{id:.7}"), subject);
        let mut details = [
            some(self.tests.details()),
            some(self.weakened.details()),
            some(self.damage.iter().map(LeftDamage::detail)),
            some(notes.todos.iter().map(say::todo)),
            some(notes.review.iter().flat_map(TurnReview::details)),
            some_of_all(notes.refusals.iter().map(refusals::detail), notes.refusal_count),
            some(self.commits.iter().map(commit)),
            some(self.why_unexamined()),
        ]
        .concat();
        details.sort_by_key(|detail| !detail.is_surprise);
        details
    }

    /// A line for each cause, with the first few of its files.
    fn why_unexamined(&self) -> Vec<Text> {
        let mut files: Vec<_> = self.unexamined.iter().collect();
        files.sort_by_key(|(_, why)| why.english());
        let line = |group: &[&(String, Text)]| {
            let names = some_of(group.iter().map(|(name, _)| name), MAX_IN_LINE);
            Some(say::not_examined(names, &group.first()?.1))
        };
        files.chunk_by(|one, next| one.1 == next.1).filter_map(line).collect()
    }

    /// The line under its heading, then the details and the files.
    pub(crate) fn lines(&self) -> Vec<Text> {
        let mut heading = say::heading(self.turn, self.line());
        if let Some(state) = self.state.label() {
            heading = ledger::remarked(heading, state);
        }
        if self.is_surprise() {
            heading = heading.map(|text| format!("⚠ {text}"));
        }
        let rest = self.details().into_iter().chain(some(self.files.iter().map(FileReport::line)));
        let rest = rest.map(|one| Text::joined([Text::same("-"), one.as_text()], " "));
        [heading].into_iter().chain(rest).collect()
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
    line: String,
    surprise: bool,
    commits: &'a [Commit],
    unexamined: Vec<&'a str>,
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
    by: Option<StoppedBy>,
}

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (review, refusals) = (self.notes.review.as_ref(), self.notes.refusals.iter());
        let refused = refusals.map(|one| PrintedRefusal {
            call: &one.call,
            reason: one.reason.for_terminal(),
            by: one.by,
        });
        let printed = PrintedReport {
            number: self.turn,
            line: self.line().for_terminal(),
            surprise: self.is_surprise(),
            commits: &self.commits,
            unexamined: self.unexamined.iter().map(|(name, _)| name.as_str()).collect(),
            files: &self.files,
            lost: &self.lost,
            tests: &self.tests,
            weakened: &self.weakened,
            damage: &self.damage,
            todos: &self.notes.todos,
            refused: refused.collect(),
            review: review.map(|review| review.verdict),
            undone: review.map_or(&[], |review| &review.undone),
            claims: review.map_or(&[], |review| &review.claims),
        };
        printed.serialize(serializer)
    }
}
