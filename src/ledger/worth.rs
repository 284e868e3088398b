//! What each copy is worth to the records that name it.

use std::collections::{HashMap, HashSet};

use super::change::{Content, FileChange, Kept, Origin, Owner, Record};
use crate::diff::merge;
use crate::workspace::RelPath;
use crate::workspace::git::BlobId;

/// In the order in which copies of one size are given up. From `Middle` on, an undo needs them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Worth {
    /// No record names it, and no file is known to hold it.
    Spare,
    /// A file holds it, or did when a record was written, so it may be needed yet.
    InCase,
    /// It came and went within one turn.
    Middle,
    Committed,
    Agents,
    Persons,
    /// An undo replaced it. It is never given up before its record is.
    Displaced,
}

impl Worth {
    pub(super) fn is_needed(self) -> bool {
        self >= Self::Middle
    }

    fn of(content: Content) -> Self {
        match content.owner {
            Owner::Committed => Self::Committed,
            Owner::Agent => Self::Agents,
            Owner::Both | Owner::Person => Self::Persons,
        }
    }
}

/// Each side of each change of a turn. A copy can be listed more than once.
pub(super) fn in_turn(turn: &[Record]) -> Vec<(BlobId, Worth)> {
    let mut sides: Vec<(BlobId, Worth)> = Vec::new();
    // By file, the place in `sides` of what its last change left.
    let mut latest = HashMap::<_, usize>::new();
    for record in turn {
        let renamed = renamed(record);
        for change in &record.files {
            let left = latest.remove(&change.path).and_then(|place| sides.get_mut(place));
            if renamed.contains(change.path.as_str()) {
                sides.extend(change.id_before().map(|id| (id, Worth::InCase)));
                continue;
            }
            match (change.before, left) {
                (None, _) => {}
                (Some(old), _) if change.origin == Origin::Undo => {
                    sides.push((old.version.id, Worth::Displaced));
                }
                (Some(old), Some(left)) if left.0 == old.version.id => left.1 = Worth::Middle,
                (Some(old), _) => sides.push((old.version.id, Worth::of(old))),
            }
            let Some(new) = change.after else { continue };
            // What a call only moved here is older than the turn.
            if !change.moved_in {
                latest.insert(&change.path, sides.len());
            }
            // An undo reads the new content only to merge around later edits.
            let is_merged = change.before.is_some() && new.version.size <= merge::MAX_BYTES;
            sides.push((new.version.id, if is_merged { Worth::of(new) } else { Worth::InCase }));
        }
    }
    sides
}

/// The paths at both ends of the record's renames. An undo moves those back, and needs no copy.
fn renamed(record: &Record) -> HashSet<&str> {
    let mut added = HashMap::<BlobId, Vec<&FileChange>>::new();
    for change in record.files.iter().filter(|change| change.before.is_none()) {
        if let Some(id) = change.id_after() {
            added.entry(id).or_default().push(change);
        }
    }
    let mut ends = HashSet::new();
    for change in record.files.iter().filter(|change| change.after.is_none()) {
        if let Some(other_end) = change.id_before().and_then(|id| added.get_mut(&id)?.pop()) {
            ends.extend([change.path.as_str(), other_end.path.as_str()]);
        }
    }
    ends
}

impl Record {
    /// What the call deleted without a copy: what was not followed, and files that found no room.
    pub(crate) fn deleted_without_copy(&self) -> Vec<&RelPath> {
        let lacks_copy = |change: &&FileChange| {
            let kept = change.before.map(|old| old.version.kept);
            change.after.is_none()
                && change.is_reported()
                && !matches!(kept, Some(Kept::Stored | Kept::InGit | Kept::Off))
        };
        let mut files: Vec<_> = self.files.iter().filter(lacks_copy).map(|one| &one.path).collect();
        if !files.is_empty() {
            let renamed = renamed(self);
            files.retain(|file| !renamed.contains(file.as_str()));
        }
        self.lost.iter().chain(files).collect()
    }
}
