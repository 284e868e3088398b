//! What someone asks to have taken back, and what the person has chosen for single files.

use std::collections::{BTreeMap, HashSet};

use super::hunks;
use crate::ledger::change::Undoing;
use crate::ledger::timeline::Timeline;
use crate::ledger::{Attribution, FileChange, NetChange, Record};
use crate::workspace::RealPath;

#[derive(Default)]
pub(crate) struct Request<'a> {
    /// Oldest first.
    pub records: Vec<&'a Record>,
    /// None means all files.
    pub paths: Vec<NamedPath<'a>>,
    /// What the undo's own record says. The files that it took back are added to this.
    pub undoing: Undoing,
    pub who: Who,
}

/// A file or folder that was named. Two of them may have been changed last in different turns, so
/// each has its own records.
pub(crate) struct NamedPath<'a> {
    pub path: RealPath,
    pub records: Vec<&'a Record>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Who {
    #[default]
    Person,
    /// Nobody reviews its undo, so that merges nothing and takes only what is known to be its own.
    Agent,
}

/// The person's choices. Each path is a file or a folder.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Choices {
    /// What would go back, and is to stay.
    pub skip: Vec<RealPath>,
    /// Where the doubtful changes go back too.
    pub also: Vec<RealPath>,
    /// Where a conflict leaves the person's lines, and the other hunks go back.
    pub keep_mine: Vec<RealPath>,
    /// Where a file goes back in spite of a conflict.
    pub force: Vec<RealPath>,
    /// The ids of hunks. Of a file that has any of them, only these go back.
    pub hunks: Vec<String>,
}

pub(super) fn covers(paths: &[RealPath], file: &str) -> bool {
    paths.iter().any(|path| path.means(file))
}

impl Choices {
    pub(crate) fn paths(&self) -> impl Iterator<Item = &RealPath> {
        [&self.skip, &self.also, &self.keep_mine, &self.force].into_iter().flatten()
    }

    /// Whether the person has said how a conflict in `file` is to end.
    pub(crate) fn resolves(&self, file: &RealPath) -> bool {
        covers(&self.keep_mine, file)
            || covers(&self.force, file)
            || !hunks::ids_for(file, &self.hunks).is_empty()
    }
}

/// Changes to one file, oldest first.
pub(crate) type History<'a> = Vec<(&'a Record, &'a FileChange)>;

/// The changes to one file that a request is about, and that still stand.
#[derive(Default)]
pub(crate) struct Candidates<'a> {
    /// They go back unless the person skips the file.
    pub default: History<'a>,
    /// They stay unless the person picks them. What git brought is among them.
    pub doubtful: History<'a>,
    /// The request names the file, and so picks `doubtful`.
    pub is_picked: bool,
}

impl<'a> Candidates<'a> {
    pub(crate) fn all(&self) -> impl Iterator<Item = (&'a Record, &'a FileChange)> {
        self.default.iter().chain(&self.doubtful).copied()
    }

    pub(super) fn chosen(&self, file: &RealPath, choices: &Choices) -> History<'a> {
        let (mut history, is_skipped) = (History::new(), covers(&choices.skip, file));
        if !is_skipped {
            history.extend(&self.default);
        }
        if (self.is_picked && !is_skipped) || covers(&choices.also, file) {
            history.extend(&self.doubtful);
        }
        history.sort_by_key(|(record, _)| &record.name);
        history
    }
}

impl<'a> Request<'a> {
    /// Of these paths, in any of their records.
    pub(crate) fn of_paths(paths: Vec<NamedPath<'a>>) -> Self {
        let mut records: Vec<_> = paths.iter().flat_map(|named| named.records.clone()).collect();
        records.sort_by_key(|record| &record.name);
        records.dedup_by_key(|record| &record.name);
        Self { records, paths, ..Self::default() }
    }

    pub(crate) fn candidates(&self, timeline: &Timeline) -> BTreeMap<RealPath, Candidates<'a>> {
        let mut files = BTreeMap::<_, Candidates>::new();
        // A path picks doubtful changes only where the agent has none to take back, since whoever
        // names a file that both have changed most likely means the agent's change.
        let mut paths_with_default = HashSet::new();
        for record in &self.records {
            let paths: Vec<_> = self.paths_in(record).collect();
            for change in record.files.iter().filter(|one| timeline.stands(record, &one.path)) {
                let file = record.workspace.join(&change.path);
                let naming: Vec<_> = paths.iter().filter(|path| path.means(&file)).collect();
                if naming.is_empty() && !self.paths.is_empty() {
                    continue;
                }
                let candidates = files.entry(file).or_default();
                if change.goes_back_by_default() {
                    paths_with_default.extend(naming.into_iter().copied());
                    candidates.default.push((record, change));
                } else {
                    candidates.doubtful.push((record, change));
                }
            }
        }
        files.retain(|file, candidates| {
            let picks = |named: &NamedPath| {
                named.path.means(file) && !paths_with_default.contains(&named.path)
            };
            candidates.is_picked = self.who == Who::Person && self.paths.iter().any(picks);
            // The agent's edit on top of a pull is no reason to offer to unpick the pull.
            if !candidates.default.is_empty() {
                candidates.doubtful.retain(|(_, change)| change.attribution() != Attribution::Git);
            }
            // A file that came and went while tests ran is no news.
            if NetChange::is_nothing(&candidates.doubtful) && candidates.default.is_empty() {
                return candidates.is_picked;
            }
            true
        });
        files
    }

    /// The named paths whose changes in `record` are meant.
    pub(super) fn paths_in(&self, record: &Record) -> impl Iterator<Item = &RealPath> {
        let has_record =
            |named: &&NamedPath| named.records.iter().any(|one| one.name == record.name);
        self.paths.iter().filter(has_record).map(|named| &named.path)
    }
}
