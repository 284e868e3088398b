//! A change as a unified diff.

pub(crate) mod merge;

use std::time::Duration;

use similar::{ChangeTag, TextDiff};

pub(crate) const DEADLINE: Duration = Duration::from_secs(1);

/// The hunks that turn one text into another, without file names.
pub(crate) fn hunks(before: &str, after: &str) -> String {
    TextDiff::configure().timeout(DEADLINE).diff_lines(before, after).unified_diff().to_string()
}

/// How many lines were added, and how many removed.
pub(crate) fn count_lines(before: &str, after: &str) -> (usize, usize) {
    let diff = TextDiff::configure().timeout(DEADLINE).diff_lines(before, after);
    let count = |tag| diff.iter_all_changes().filter(|change| change.tag() == tag).count();
    (count(ChangeTag::Insert), count(ChangeTag::Delete))
}
