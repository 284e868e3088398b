//! Damage that any file can suffer, text or not: it no longer opens, or has lost much content.

use std::collections::HashMap;

use crate::check::damage::{self, Damage};
use crate::check::office;
use crate::context::Context;
use crate::effects::lock_files;
use crate::ledger::change::Content;
use crate::ledger::{FileChange, Owner};
use crate::sys::parse_guard::LimitExceeded;
use crate::workspace::{RealPath, path};

/// Files that each run of a program writes afresh.
const OUTPUT_EXTENSIONS: [&str; 3] = ["log", "out", "tmp"];

/// What is newly wrong with an Office file. `read` gives the content of either side.
pub(super) fn in_office_file(
    file: &RealPath,
    (before, after): (Option<Content>, Content),
    read: impl Fn(&Content) -> Option<Vec<u8>>,
) -> Result<Option<Damage>, LimitExceeded> {
    if !office::is_office_file(file) {
        return Ok(None);
    }
    if after.version.size > office::MAX_BYTES as u64 {
        return Err(LimitExceeded::TooLarge(office::MAX_BYTES));
    }
    let Some(after) = read(&after) else { return Ok(None) };
    let before = before.filter(|side| side.version.size <= office::MAX_BYTES as u64);
    office::damage(before.as_ref().and_then(read), after)
}

/// The loss of most of a file's size, unless a program makes the file or `growth` accounts for it.
pub(super) fn of_size(
    cx: &Context,
    file: &RealPath,
    (before, after): (Option<Content>, Content),
    growth: &Growth,
) -> Option<Damage> {
    let extension = path::extension(file);
    let grown = growth.0.get(&extension).copied().unwrap_or_default();
    let found = damage::shrinkage(before?.version.size, after.version.size, grown)?;
    let is_output = OUTPUT_EXTENSIONS.contains(&extension.as_str())
        || cx.project.is_generated(file)
        || lock_files::keepers(file).next().is_some();
    (!is_output).then_some(found)
}

/// By extension, the bytes that a turn has added to the files that grew.
pub(super) struct Growth(HashMap<String, u64>);

impl Growth {
    pub(super) fn of<'a>(changes: impl Iterator<Item = &'a FileChange>) -> Self {
        let size = |side: Option<Content>| side.map_or(0, |side| side.version.size);
        let mut sizes = HashMap::new();
        for change in changes {
            sizes.entry(&change.path).or_insert((size(change.before), 0)).1 = size(change.after);
        }
        let mut by_extension = HashMap::new();
        for (file, (first, last)) in sizes {
            *by_extension.entry(path::extension(file.as_str())).or_default() +=
                last.saturating_sub(first);
        }
        Self(by_extension)
    }
}

/// Whether the change can have taken nothing of the person's: it replaced what the agent made in
/// this turn or in an ignored file, or it put the committed version back. `earlier` are the turn's
/// changes before it.
pub(super) fn is_harmless(change: &FileChange, earlier: &[FileChange]) -> bool {
    let owner = |side: Option<Content>| side.map(|side| side.owner);
    let first = earlier.iter().find(|other| other.path == change.path);
    first.is_some_and(|first| first.before.is_none() && !first.moved_in && !first.copied)
        || (change.ignored && owner(change.before) == Some(Owner::Agent))
        || (owner(change.after) == Some(Owner::Committed)
            && owner(change.before) != Some(Owner::Committed))
}
