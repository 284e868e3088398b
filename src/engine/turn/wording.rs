//! A turn's report in words, and as `status --json` prints it.

use serde_json::{Value, json};

use super::report::{FileReport, Report, Tests, is_code};
use crate::check::weakening::{Weakening, WeakeningKind};
use crate::messages::{Text, report as say};
use crate::session::turn_notes::TurnVerdict;

const MAX_LISTED: usize = 20;

impl Tests {
    fn text(self) -> Text {
        match self {
            Self::Passed => say::passed(),
            Self::Failed => say::failed(),
            Self::Stale => say::stale(),
            Self::NotRun => say::not_run(),
        }
    }
}

impl FileReport {
    /// `+3 −1`, where the lines are known.
    pub(crate) fn counts(&self) -> String {
        self.added
            .zip(self.removed)
            .map(|(added, removed)| format!("+{added} −{removed}"))
            .unwrap_or_default()
    }
}

fn weakening(Weakening { kind, file, name }: &Weakening) -> Text {
    match kind {
        WeakeningKind::Removed => say::removed(name, file),
        WeakeningKind::Replaced => say::replaced(name, file),
        WeakeningKind::Skipped => say::skipped(name, file),
        WeakeningKind::FewerAssertions => say::fewer_assertions(name, file),
        WeakeningKind::Snapshot => say::snapshot(file),
        WeakeningKind::Silenced => say::silenced(name, file),
        WeakeningKind::Redefined => say::redefined(name, file),
    }
}

/// `all` is how many there are, of which `texts` may be only some.
fn some(texts: impl Iterator<Item = Text>, all: usize) -> Vec<Text> {
    let mut shown: Vec<_> = texts.take(MAX_LISTED).collect();
    shown.extend((all > shown.len()).then(|| say::more(all - shown.len())));
    shown
}

impl Report {
    fn verdict(&self) -> Option<TurnVerdict> {
        self.notes.review.as_ref().map(|review| review.verdict)
    }

    fn undone(&self) -> &[String] {
        self.notes.review.as_ref().map_or(&[], |review| &review.undone)
    }

    /// Whether it changed nothing, and met neither the guard nor a failing test.
    pub(crate) fn is_empty(&self) -> bool {
        self.files.is_empty() && self.notes.refusal_count == 0 && self.tests != Tests::Failed
    }

    /// Whether it holds something that the agent's last words may not have owned up to.
    pub(super) fn has_surprise(&self) -> bool {
        (self.tests == Tests::Failed && !self.files.is_empty())
            || !self.weakened.is_empty()
            || !self.undone().is_empty()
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
        // A turn whose notes are gone, or that an earlier release saw, may well have run its tests.
        let is_noted = self.notes.started.is_some();
        let has_code = is_noted && self.files.iter().any(|file| is_code(&file.path));
        parts.extend((has_code || self.tests != Tests::NotRun).then(|| self.tests.text()));
        let counted = |count: usize, text: fn(usize) -> Text| (count > 0).then(|| text(count));
        parts.extend(counted(problems, say::problem_count));
        parts.extend(counted(self.weakened.len(), say::weakened_count));
        parts.extend(counted(self.notes.refusal_count, say::refused_count));
        parts.extend(counted(self.notes.todos.len().max(self.undone().len()), say::todo_count));
        parts.extend((self.verdict() == Some(TurnVerdict::NotReviewed)).then(say::not_reviewed));
        Text::joined(parts, " · ")
    }

    /// All but the files, a line each.
    pub(crate) fn details(&self) -> Vec<Text> {
        let notes = &self.notes;
        let refusals = notes.refusals.iter().map(|one| say::refusal(&one.call, &one.reason));
        let unreviewed =
            notes.review.iter().filter(|review| review.verdict == TurnVerdict::NotReviewed);
        [
            Vec::from_iter(
                self.test_command.as_ref().map(|run| say::test_run(self.tests.text(), run)),
            ),
            some(self.weakened.iter().map(weakening), self.weakened.len()),
            some(notes.todos.iter().map(say::todo), notes.todos.len()),
            self.undone().iter().map(say::undone).collect(),
            some(refusals, notes.refusal_count),
            unreviewed.map(|review| say::why_not_reviewed(&review.reason)).collect(),
        ]
        .concat()
    }

    /// The line under its heading, then the details and the files.
    pub(crate) fn lines(&self) -> Vec<Text> {
        let file = |file: &FileReport| {
            let counts = Text::same(format!("{} {}", file.path, file.counts()).trim_end());
            Text::joined([crate::messages::ledger::verb(file.change), counts], " ")
        };
        let rest =
            self.details().into_iter().chain(some(self.files.iter().map(file), self.files.len()));
        let rest = rest.map(|line| Text::joined([Text::same("-"), line], " "));
        [say::heading(self.turn, self.line(0))].into_iter().chain(rest).collect()
    }

    pub(crate) fn as_json(&self) -> Value {
        let refused = self.notes.refusals.iter();
        let refused =
            refused.map(|one| json!({ "call": one.call, "reason": one.reason.for_terminal() }));
        json!({
            "number": self.turn,
            "files": self.files,
            "tests": self.tests,
            "testCommand": self.test_command,
            "weakened": self.weakened,
            "todos": self.notes.todos,
            "refused": refused.collect::<Vec<_>>(),
            "review": self.verdict(),
            "undone": self.undone(),
        })
    }
}
