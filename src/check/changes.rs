//! Tells the errors that an edit made from those that were there before it.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices_deadline};

use super::Diagnostic;

/// How the lines of a text moved.
pub(crate) struct LineChanges(Vec<DiffOp>);

impl LineChanges {
    pub(crate) fn between(before: &str, after: &str) -> Self {
        let lines = |text| crate::sys::text::without_bom(text).lines().collect::<Vec<_>>();
        let deadline = Instant::now() + Duration::from_millis(300);
        Self(capture_diff_slices_deadline(
            Algorithm::Myers,
            &lines(before),
            &lines(after),
            Some(deadline),
        ))
    }

    fn op(&self, line: usize) -> Option<&DiffOp> {
        self.0.iter().find(|op| op.new_range().contains(&(line - 1)))
    }

    /// The number that a line had before, if the edit left it alone.
    pub(crate) fn unchanged(&self, line: usize) -> Option<usize> {
        let op = self.op(line).filter(|op| op.tag() == DiffTag::Equal)?;
        Some(line - op.new_range().start + op.old_range().start)
    }

    /// Whether `now` is the error `earlier`, wherever the edit moved it.
    pub(crate) fn is_same(&self, earlier: &Diagnostic, now: &Diagnostic) -> bool {
        let wording = |error: &Diagnostic| error.message.replace(|c: char| c.is_ascii_digit(), "");
        let rewritten = || {
            self.op(now.line).is_some_and(|op| {
                op.tag() == DiffTag::Replace && op.old_range().contains(&(earlier.line - 1))
            })
        };
        // Something unclosed is reported at the end, wherever that now is.
        let at_the_end = || {
            self.0.last().is_none_or(|op| {
                earlier.line + 1 >= op.old_range().end && now.line + 1 >= op.new_range().end
            })
        };
        let unplaced = earlier.excerpt.is_empty() && now.excerpt.is_empty();
        wording(earlier) == wording(now)
            && (self.unchanged(now.line) == Some(earlier.line)
                || rewritten()
                || unplaced
                || (self.unchanged(now.line).is_none() && at_the_end()))
    }
}
