//! A change as a unified diff.

use std::time::Duration;

use similar::TextDiff;

use super::change::Content;
use super::{FileChange, Tracker};
use crate::messages::{Text, ledger as say};

pub(crate) const DEADLINE: Duration = Duration::from_secs(1);

/// The hunks that turn one text into another, without file names.
pub(crate) fn hunks(before: &str, after: &str) -> String {
    TextDiff::configure().timeout(DEADLINE).diff_lines(before, after).unified_diff().to_string()
}

/// The hunks of a change, or why there are none to show. Blocks on the disk.
pub(crate) fn of(tracker: &Tracker, change: &FileChange) -> Result<String, Text> {
    if let Some((old, new)) = change.before.zip(change.after).filter(|_| change.keeps_content()) {
        let [old, new] = [old, new].map(|side| format!("{:o}", side.version.mode));
        return Err(say::mode_changed(old, new));
    }
    let text = |side: Option<Content>| {
        let Some(Content { version, .. }) = side else { return Ok(String::new()) };
        let bytes = tracker.blobs.read(&tracker.file(&change.path), version.id);
        let bytes = bytes.ok_or_else(|| version.kept.why_not())?;
        String::from_utf8(bytes).ok().filter(|text| !text.contains('\0')).ok_or_else(say::not_text)
    };
    Ok(hunks(&text(change.before)?, &text(change.after)?))
}
