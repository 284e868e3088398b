//! A change as a unified diff.

use std::time::Duration;

use similar::TextDiff;

pub(crate) const DEADLINE: Duration = Duration::from_secs(1);

/// The hunks that turn one text into another, without file names.
pub(crate) fn hunks(before: &str, after: &str) -> String {
    TextDiff::configure().timeout(DEADLINE).diff_lines(before, after).unified_diff().to_string()
}
