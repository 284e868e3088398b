//! What an undo did, or on a dry run would do.

use std::collections::HashSet;

use crate::diff::merge;
use crate::messages::Text;
use crate::workspace::RealPath;

#[derive(Default)]
pub(crate) struct Undone {
    /// Sorted by file, as is `left`.
    pub changed: Vec<PutBack>,
    pub folders: usize,
    pub left: Vec<Left>,
    /// The files with a doubtful change that nobody picked. Leaving one is no shortfall.
    pub doubtful: Vec<RealPath>,
    /// The files that stay as they are, since the person's lines won wherever the change was.
    pub kept_mine: Vec<RealPath>,
    /// The chosen hunks that no file has.
    pub unknown_hunks: Vec<String>,
    /// More was in the way than the request tolerates, so nothing was changed.
    pub is_refused: bool,
    pub is_recorded: bool,
}

/// A file that went back.
pub(crate) struct PutBack {
    pub file: RealPath,
    pub exists: bool,
    /// The name that a move had given it. That file is among the removed ones.
    pub comes_from: Option<RealPath>,
    /// It asks for other packages than it did.
    pub needs_install: bool,
    /// Later edits or other hunks were kept, so it holds what it never held before.
    pub is_merged: bool,
    /// Only some hunks of the change went back.
    pub is_part: bool,
    /// It went back over a conflict.
    pub is_forced: bool,
    /// It had other names, which keep the content that was taken back.
    pub was_hard_linked: bool,
    /// It could not be given the owner that it had.
    pub has_new_owner: bool,
    /// Differs if what the file holds before or after the undo does.
    pub fingerprint: String,
}

/// A file that stays as it is, although it was meant to go back.
#[derive(Clone)]
pub(crate) struct Left {
    pub file: RealPath,
    pub why: Text,
    pub cause: Cause,
}

#[derive(Clone)]
pub(crate) enum Cause {
    /// The file has changed since, and the person can choose how that ends.
    Conflict(Conflict),
    /// A copy is missing, or the file cannot be read or written.
    Failure,
    /// A program is at work in it, so it can go back later.
    InUse,
    /// Taking it back would do harm, now or later.
    ByDesign,
}

#[derive(Clone, Default)]
pub(crate) struct Conflict {
    /// Where the two versions differ. Empty if they cannot be merged at all.
    pub places: Vec<merge::Conflict>,
    /// Differs if what the file holds does.
    pub fingerprint: String,
}

impl Left {
    /// Whether it stops a rewind from doing the rest.
    pub(crate) fn blocks(&self) -> bool {
        matches!(self.cause, Cause::Conflict(_) | Cause::Failure)
    }

    /// Whether the same command may take it back later, so that its turn must stay the newest.
    pub(crate) fn is_unfinished(&self) -> bool {
        !matches!(self.cause, Cause::ByDesign)
    }
}

/// Which files an undo may leave and still do the rest.
pub(crate) enum Tolerance {
    Any,
    /// Those that do not block.
    Unblocking,
    /// Only these, which the person was shown as staying.
    Shown(HashSet<RealPath>),
}

impl Tolerance {
    pub(crate) fn refuses(&self, left: &[Left]) -> bool {
        left.iter().any(|left| match self {
            Self::Any => false,
            Self::Unblocking => left.blocks(),
            Self::Shown(files) => !files.contains(&left.file),
        })
    }
}

impl Undone {
    pub(crate) fn put_back(&self, file: &RealPath) -> Option<&PutBack> {
        self.changed.get(self.changed.binary_search_by(|one| one.file.cmp(file)).ok()?)
    }

    /// What was changed, with the two ends of a move as one file under the name that it has now.
    pub(crate) fn files(&self) -> impl Iterator<Item = &PutBack> {
        let moved: HashSet<_> =
            self.changed.iter().filter_map(|one| one.comes_from.as_ref()).collect();
        self.changed.iter().filter(move |one| !moved.contains(&one.file))
    }

    pub(crate) fn left_of(&self, file: &RealPath) -> Option<&Left> {
        self.left.get(self.left.binary_search_by(|one| one.file.cmp(file)).ok()?)
    }

    /// What is to be said of an undo that changes nothing, since it would have had to leave files.
    pub(crate) fn refused(self) -> Self {
        Self { left: self.left, is_refused: true, ..Self::default() }
    }
}
