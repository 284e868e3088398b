//! What an undo could do about changes that have yet to be made. It is the only source of "can be
//! undone", and the simulation holds it to what the planner then does.

use std::collections::HashSet;

use super::{in_use, obstacle};
use crate::ledger::change::Kept;
use crate::ledger::{Config, FileOwnership, Tracker, by_products};
use crate::messages::{Text, ledger as say};
use crate::workspace::git::Repo;
use crate::workspace::{RealPath, disk, path};

/// A change to a file that exists.
pub(crate) struct Proposed<'a> {
    pub file: &'a RealPath,
    /// `None` outside the workspace.
    pub held: Option<&'a FileOwnership>,
    pub is_removal: bool,
    /// A move needs no copy.
    pub is_move: bool,
    /// The ledger is told of the file before the call, and does not just come across it.
    pub is_foreseen: bool,
}

/// For the changes of one call.
pub(crate) struct Forecast<'a> {
    tracker: &'a Tracker,
    config: &'a Config,
    /// All the files that the call changes.
    files: &'a HashSet<String>,
    /// The repositories that it deletes, from which nothing can be had afterwards.
    deleted: Vec<RealPath>,
    /// What the copies for the changes so far add to the store.
    bytes: u64,
}

impl<'a> Forecast<'a> {
    pub(crate) fn new(
        tracker: &'a Tracker,
        config: &'a Config,
        files: &'a HashSet<String>,
        deleted: &[Repo],
    ) -> Self {
        let deleted = deleted.iter().map(|repo| repo.root.clone()).collect();
        Self { tracker, config, files, deleted, bytes: 0 }
    }

    /// `None` if it can be undone.
    pub(crate) fn why_not(&mut self, change: &Proposed) -> Option<Text> {
        if !self.is_followed(change) {
            return Some(say::no_copy_kept());
        }
        if in_use::is_parted_from_journal(change.file, |journal| self.files.contains(journal)) {
            return Some(say::has_journal());
        }
        if change.is_move && change.held.is_some() {
            return None;
        }
        let after = (!change.is_removal && !self.config.copies).then_some(Kept::Off);
        let obstacle = obstacle(self.why_no_copy(change), after);
        if obstacle.is_none() {
            self.tracker.blobs.promise(change.file);
        }
        obstacle.map(Kept::why_not)
    }

    fn is_followed(&self, change: &Proposed) -> bool {
        let name = self.tracker.root.name_of(change.file);
        let mut parts = name.as_ref().map_or(&**change.file, |name| name.as_str()).split('/');
        if parts.clone().any(|part| part == ".git") || disk::is_dir(change.file) {
            return false;
        }
        let is_by_product = |held: &FileOwnership| {
            held.is_ignored
                && (by_products::is_file(path::name(change.file))
                    || parts.any(by_products::is_folder))
        };
        change.is_foreseen
            || (self.tracker.follows_all_files() && change.held.map(is_by_product) == Some(false))
    }

    fn why_no_copy(&mut self, change: &Proposed) -> Option<Kept> {
        let size = disk::stamp(change.file).map_or(0, |stamp| stamp.size);
        let (content, committed) =
            change.held.map_or((None, None), |held| (held.content, held.committed));
        let is_in_git = content.is_some()
            && content == committed
            && !self.deleted.iter().any(|root| root.holds(change.file));
        match content {
            _ if size > self.config.max_file_bytes => Some(Kept::TooLarge),
            _ if is_in_git => None,
            _ if !self.config.copies => Some(Kept::Off),
            None if change.held.is_some() => Some(Kept::Unreadable),
            Some(id) if self.tracker.blobs.has(id) => None,
            _ => {
                self.bytes += size;
                self.tracker.blobs.would_refuse(self.bytes, self.config)
            }
        }
    }
}
