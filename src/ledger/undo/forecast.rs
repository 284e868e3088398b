//! What an undo could do about changes that have yet to be made. It is the only source of "can be
//! undone", which it says only of content that it has just found whole, in git or in the store. The
//! simulation holds it to what the planner then does.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::{in_use, obstacle};
use crate::ledger::blobs::whole_blob;
use crate::ledger::change::Kept;
use crate::ledger::room::Need;
use crate::ledger::{CallToken, Config, FileOwnership, Tracker, by_products};
use crate::messages::{Text, ledger as say};
use crate::workspace::git::{Objects, Repo};
use crate::workspace::{RealPath, disk, path};

/// A change to a file that exists.
pub(crate) struct Proposed<'a> {
    pub file: &'a RealPath,
    /// `None` outside the workspace.
    pub held: Option<&'a FileOwnership>,
    pub is_removal: bool,
    /// It only gets another name in the workspace, which needs no copy.
    pub is_move: bool,
    /// The ledger is told of the file before the call, and does not just come across it.
    pub is_foreseen: bool,
}

/// What a forecast is for.
#[derive(Clone, Copy)]
pub(crate) enum Purpose<'a> {
    /// The call may run, so each copy that is spoken of is made and pinned.
    Promise(&'a CallToken),
    /// The call is only imagined, so nothing is written.
    Preview,
}

/// For the changes of one call. Those that are asked about first get the room.
pub(crate) struct Forecast<'a> {
    tracker: &'a Arc<Tracker>,
    config: &'a Config,
    purpose: Purpose<'a>,
    /// All the files that the call changes.
    files: &'a HashSet<String>,
    /// Whether the call leaves a repository's objects in place.
    spares: &'a dyn Fn(&Repo) -> bool,
    /// By a file's folder, the root of the repository that can be relied on for it.
    repos: HashMap<String, Option<RealPath>>,
    objects: HashMap<RealPath, Objects>,
    is_writable: OnceCell<bool>,
    /// In a preview, what the copies for the changes so far would add to the store.
    bytes: u64,
}

impl<'a> Forecast<'a> {
    pub(crate) fn new(
        tracker: &'a Arc<Tracker>,
        config: &'a Config,
        purpose: Purpose<'a>,
        files: &'a HashSet<String>,
        spares: &'a dyn Fn(&Repo) -> bool,
    ) -> Self {
        Self {
            tracker,
            config,
            purpose,
            files,
            spares,
            repos: HashMap::new(),
            objects: HashMap::new(),
            is_writable: OnceCell::new(),
            bytes: 0,
        }
    }

    /// `None` if it can be undone.
    pub(crate) fn why_not(&mut self, change: &Proposed) -> Option<Text> {
        if !self.is_followed(change) {
            return Some(say::no_copy_kept());
        }
        if in_use::is_parted_from_journal(change.file, |journal| self.files.contains(journal)) {
            return Some(say::has_journal());
        }
        if !self.can_record() {
            return Some(Kept::Unwritable.why_not());
        }
        if change.is_move && change.held.is_some() {
            return None;
        }
        let after = (!change.is_removal && !self.config.copies).then_some(Kept::Off);
        obstacle(self.secure_copy(change).err(), after).map(Kept::why_not)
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

    /// The first time, this also has the store measured, which the room for copies depends on.
    fn can_record(&self) -> bool {
        matches!(self.purpose, Purpose::Preview)
            || *self.is_writable.get_or_init(|| {
                self.tracker.prune_if_due(self.config);
                self.tracker.blobs.is_writable()
            })
    }

    fn secure_copy(&mut self, change: &Proposed) -> Result<(), Kept> {
        let stamp = disk::stamp(change.file).ok_or(Kept::Unreadable)?;
        if stamp.size > self.config.max_file_bytes {
            return Err(Kept::TooLarge);
        }
        if self.is_whole_in_git(change, stamp.size) {
            return Ok(());
        }
        if !self.config.copies {
            return Err(Kept::Off);
        }
        let (blobs, content) = (&self.tracker.blobs, change.held.and_then(|held| held.content));
        if let Purpose::Promise(call) = self.purpose {
            let copy = blobs.secure(change.file, &stamp, content, self.config)?;
            blobs.promises.add((change.file, stamp), copy, call, self.tracker);
            return Ok(());
        }
        if change.held.is_some() && content.is_none() {
            return Err(Kept::Unreadable);
        }
        self.bytes += stamp.size;
        blobs.has_room(self.bytes, Need::Now, self.config).then_some(()).ok_or(Kept::StoreFull)
    }

    fn is_whole_in_git(&mut self, change: &Proposed, size: u64) -> bool {
        let held = change.held.filter(|held| held.content == held.committed);
        let Some(id) = held.and_then(|held| held.content) else { return false };
        let folder = path::parent(change.file).unwrap_or_default().to_owned();
        let root = self.repos.entry(folder).or_insert_with(|| {
            let repo = Repo::around(change.file).filter(self.spares)?;
            self.objects.entry(repo.root.clone()).or_insert_with(|| Objects::of(&repo));
            Some(repo.root)
        });
        let objects = root.as_ref().and_then(|root| self.objects.get(root));
        // The sizes differ where git converts the file, as it does with LFS or line ends.
        objects.and_then(|one| whole_blob(one, id)).is_some_and(|blob| blob.len() as u64 == size)
    }
}
