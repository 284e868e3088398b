//! The net diff of a turn, fitted into the room that its review has for it.

use super::facts;
use crate::messages::Text;
use crate::session::problems::Blame;
use crate::workspace::RealPath;
use crate::workspace::git::BlobId;

const DIFF_BYTES: usize = 24_000;
/// What is left of that for the diffs, beside the line that says how many are missing.
const ROOM: usize = DIFF_BYTES - 100;
/// About the length of the line above a diff.
const HEADING_BYTES: usize = 100;
/// A file's share of that is no smaller than this.
const LEAST_SHARE: usize = 600;

pub(crate) struct ChangedFile {
    pub path: RealPath,
    pub name: String,
    pub verb: &'static str,
    /// Its name before a move.
    pub moved_from: Option<String>,
    pub content: ChangedContent,
    pub before: Option<BlobId>,
    pub source: ChangeSource,
    /// Who answers for it, if the reviewer denies it.
    pub blame: Blame,
}

pub(crate) enum ChangedContent {
    /// Only its path or its mode has changed.
    Same,
    Text(facts::Diff),
    /// Why it cannot be shown, and its size in bytes before and after.
    NotShown(Text, [u64; 2]),
}

/// How a change came about. A file with a doubtful change and one of the agent's is listed twice.
#[derive(PartialEq)]
pub(crate) enum ChangeSource {
    /// A call made it without naming the file, so no review has seen it.
    Unnamed,
    /// With what was running.
    Doubtful(Text),
    Named,
}

impl ChangeSource {
    /// Its place in the prompt.
    fn rank(&self) -> u8 {
        match self {
            Self::Unnamed => 0,
            Self::Doubtful(_) => 1,
            Self::Named => 2,
        }
    }
}

impl ChangedFile {
    fn diff(&self, budget: usize) -> String {
        let hunks = match &self.content {
            ChangedContent::Same => "(The content is the same.)".to_owned(),
            ChangedContent::Text(diff) => diff.within(budget),
            ChangedContent::NotShown(why, [before, after]) => {
                format!("(Not shown: {}. From {before} to {after} bytes.)", why.english())
            }
        };
        let mark = match &self.source {
            ChangeSource::Unnamed => ", which no call named".to_owned(),
            ChangeSource::Doubtful(what_ran) => format!(", doubtful: {}", what_ran.english()),
            ChangeSource::Named => String::new(),
        };
        let from = self.moved_from.as_ref().map(|old| format!("{old:?} to ")).unwrap_or_default();
        format!("[{} {from}{:?}{mark}]\n{hunks}\n", self.verb, self.name)
    }

    fn diff_bytes(&self) -> usize {
        if let ChangedContent::Text(diff) = &self.content { diff.bytes() } else { 0 }
    }
}

/// The changes are grouped by their source, and each group leaves up to half of the room to those
/// after it. In a group the small diffs come whole, and the large ones share the rest.
pub(super) fn of(files: &[ChangedFile]) -> String {
    let mut files: Vec<_> = files.iter().map(|file| (file, file.diff_bytes())).collect();
    files.sort_by_key(|(file, bytes)| (file.source.rank(), *bytes));
    let (mut shown, mut left_out) = (String::new(), 0);
    for group in files.chunk_by(|(one, _), (next, _)| one.source.rank() == next.source.rank()) {
        let rank = group.first().map(|(file, _)| file.source.rank());
        let later = files.iter().filter(|(file, _)| Some(file.source.rank()) > rank);
        let wanted: usize = later.map(|(_, bytes)| bytes + HEADING_BYTES).sum();
        let end = ROOM - wanted.min(ROOM.saturating_sub(shown.len()) / 2);
        for (place, (file, _)) in group.iter().enumerate() {
            let room = end.saturating_sub(shown.len());
            let share = (room / (group.len() - place)).max(LEAST_SHARE);
            // A summary can run a little past its budget.
            let mut tries = [share, share / 2].into_iter().map(|budget| file.diff(budget));
            match tries.find(|diff| diff.len() <= room) {
                Some(diff) => shown += &diff,
                None => left_out += 1,
            }
        }
    }
    if left_out > 0 {
        format!("{shown}(No room for the diffs of {left_out} more files.)\n")
    } else {
        shown
    }
}
