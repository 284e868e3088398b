//! Tells the errors that an edit made from those that were there before it.

use super::Diagnostic;
use crate::diff::{self, Change};

/// How the lines of a text moved. Lines count from 1.
pub(crate) struct LineChanges {
    changes: Vec<Change>,
    lines_before: usize,
    lines_after: usize,
}

impl LineChanges {
    pub(crate) fn between(before: &str, after: &str) -> Self {
        let lines = |text| crate::sys::text::without_bom(text).lines().collect::<Vec<_>>();
        let (before, after) = (lines(before), lines(after));
        let changes = diff::changes(&before, &after);
        Self { changes, lines_before: before.len(), lines_after: after.len() }
    }

    /// The change that wrote a line.
    fn change_at(&self, line: usize) -> Option<&Change> {
        self.changes.iter().find(|change| change.after.contains(&(line - 1)))
    }

    /// The number that a line had before, if the edit left it alone.
    pub(crate) fn unchanged(&self, line: usize) -> Option<usize> {
        if line > self.lines_after || self.change_at(line).is_some() {
            return None;
        }
        let above = self.changes.iter().rfind(|change| change.after.end < line);
        Some(above.map_or(line, |change| line - change.after.end + change.before.end))
    }

    /// Whether `now` is the error `earlier`, wherever the edit moved it.
    pub(crate) fn is_same(&self, earlier: &Diagnostic, now: &Diagnostic) -> bool {
        let wording = |error: &Diagnostic| error.message.replace(|c: char| c.is_ascii_digit(), "");
        let rewritten = || {
            self.change_at(now.line)
                .is_some_and(|change| change.before.contains(&(earlier.line - 1)))
        };
        // Something unclosed is reported at the end, wherever that now is.
        let at_the_end = earlier.line + 1 >= self.lines_before && now.line + 1 >= self.lines_after;
        let unplaced = earlier.excerpt.is_empty() && now.excerpt.is_empty();
        wording(earlier) == wording(now)
            && (self.unchanged(now.line) == Some(earlier.line)
                || rewritten()
                || unplaced
                || (self.unchanged(now.line).is_none() && at_the_end))
    }
}
