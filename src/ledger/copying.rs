//! The second half of a scan: learns the content of each file whose stamp has changed, and copies
//! what git does not hold. Where room is short, what the call replaces comes first, then small
//! files, and bulk last.

use std::collections::HashSet;
use std::sync::{LazyLock, Mutex};

use rayon::prelude::*;

use super::Config;
use super::blobs::Blobs;
use super::change::{Kept, Version};
use super::coverage::Coverage;
use super::identify::{CLOCK_TICK, Hashed, RepoView, Repos, SECOND, unread};
use super::known_ids::KnownIds;
use super::room::Need;
use super::tree::{Difference, Differences, File, FileState, Folder};
use crate::diff::merge;
use crate::sys::runtime::lock;
use crate::workspace::disk::{COARSEST_CLOCK, Stamp};
use crate::workspace::git::BlobId;
use crate::workspace::{RealPath, RelPath};

pub(super) struct Copying<'a> {
    pub root: &'a RealPath,
    pub coverage: &'a Coverage,
    pub repos: &'a Repos<'a>,
    pub blobs: &'a Blobs,
    pub config: &'a Config,
    /// When the scan began, in nanoseconds.
    pub began: i64,
    /// With a time, this scan looks for each copy and makes up for those that are missing. It
    /// hashes the ones that have been written since then.
    pub checks_copies: Option<i64>,
    pub found: &'a Mutex<Differences>,
    pub known_ids: &'a KnownIds,
    pub deleted: Deleted,
}

/// The files that this scan found gone. A new file may be one of them under another name, and must
/// then get the same id, or the rename would pass for a loss.
#[derive(Default)]
pub(super) struct Deleted {
    ids: HashSet<BlobId>,
    sizes: HashSet<u64>,
}

impl Deleted {
    pub(super) fn among(found: &Differences) -> Self {
        let versions = || found.files.iter().filter_map(|difference| difference.before);
        Self {
            ids: versions().map(|version| version.id).collect(),
            sizes: versions().map(|version| version.size).collect(),
        }
    }
}

/// A file whose content must be read, or at least looked for in the store.
struct Pending<'t> {
    file: &'t mut File,
    path: RelPath,
    /// What HEAD has under its name, if that is of the same size.
    committed: Option<BlobId>,
    /// The same, if that is smaller by as much as line ends can account for.
    lf_blob: Option<BlobId>,
    need: Need,
}

/// What holds for the files of one folder.
struct Surroundings<'a> {
    path: &'a RelPath,
    /// The repository, if it can be relied on to give content back by its id.
    repo: Option<&'a RepoView>,
    /// HEAD may no longer hold what it held here at the last whole scan.
    has_head_moved: bool,
    /// The call may write files here.
    is_in_reach: bool,
}

impl File {
    /// Its id is a stand-in for the content that it still has.
    fn was_unread(&self) -> bool {
        self.version.is_some_and(|old| old.id == unread(&self.stamp) && old.mode == self.mode)
    }

    fn holding(&self, id: BlobId, kept: Kept) -> Version {
        Version { id, size: self.stamp.size, mode: self.mode, link: self.link, kept, lf_blob: None }
    }

    /// Nothing is known of its earlier content, so whatever it holds is no change.
    fn is_first_sight(&self) -> bool {
        self.was_unread() || (self.version.is_none() && self.status == FileState::Stale)
    }
}

impl Copying<'_> {
    pub(super) fn run(&self, tree: &mut Folder, repo: Option<&RepoView>) {
        let mut pending = self.visit(tree, &RelPath::default(), repo, true);
        pending.sort_by_key(|one| one.need);
        // Unlike a parallel iterator over the list, a bridge hands the files out in order.
        pending.into_iter().par_bridge().for_each(|one| {
            let now = self.read_and_keep(&one);
            self.settle(one.file, one.path, now);
        });
    }

    /// Settles the files that need not be read, and gives the others.
    fn visit<'t>(
        &self,
        folder: &'t mut Folder,
        path: &RelPath,
        outer: Option<&RepoView>,
        has_outer_moved: bool,
    ) -> Vec<Pending<'t>> {
        let own = if folder.has_git { self.repos.at(path) } else { None };
        let view = own.as_ref().or(outer);
        let repo = view.filter(|view| {
            view.repo.shares_ledger_ids() && !self.coverage.endangers(&view.repo.common_dir)
        });
        let has_head_moved = self.coverage.whole
            && (has_outer_moved || folder.has_git || folder.had_git)
            && self.note_head(folder, path, repo);
        let is_in_reach = self.coverage.may_write_in(path);
        let around = Surroundings { path, repo, has_head_moved, is_in_reach };

        let sizes = LazyLock::new(|| repo.map(|view| view.objects().sizes()));
        let in_head = |path: &RelPath| {
            // Only HEAD counts as holding a blob: one that is merely staged can be collected.
            let id = repo?.in_commit(repo?.head, &self.root.join(path))?;
            Some((id, sizes.as_ref()?(id)?))
        };
        let mut pending = Vec::new();
        for file in &mut folder.files {
            let is_unknown =
                matches!(file.status, FileState::Unsure | FileState::Stale | FileState::New);
            if is_unknown || self.lacks_copy(file, &around, &in_head) {
                let path = path.child(&file.name);
                let (blob, size) = (in_head(&path), file.stamp.size);
                let committed = blob.filter(|(_, stored)| *stored == size).map(|(id, _)| id);
                let may_be_lf = |(_, stored): &(_, u64)| (size / 2..size).contains(stored);
                let lf_blob = blob.filter(may_be_lf).map(|(id, _)| id);
                match self.without_reading(file, &path, repo, committed) {
                    Some((id, kept)) => self.settle(file, path, file.holding(id, kept)),
                    None => {
                        pending.push(Pending { file, path, committed, lf_blob, need: Need::Now });
                    }
                }
            }
        }
        self.weigh(&mut pending);
        let inner = folder.folders.par_iter_mut().flat_map_iter(|inner| {
            let path = path.child(&inner.name);
            self.visit(inner, &path, view, has_head_moved)
        });
        pending.par_extend(inner);
        pending
    }

    /// Notes what HEAD has at the folder, and says whether that may differ from the last time.
    fn note_head(&self, folder: &mut Folder, path: &RelPath, repo: Option<&RepoView>) -> bool {
        let now = repo.and_then(|view| {
            if folder.has_git || path.is_root() {
                return view.head.filter(|head| view.objects().sizes()(*head).is_some());
            }
            let folder = self.root.join(path);
            Some(view.objects().entry(view.head, view.repo.name_of(&folder)?)?.id)
        });
        let has_moved = now.is_none() || now != folder.in_head;
        (folder.in_head, folder.had_git) = (now, folder.has_git);
        has_moved
    }

    /// Whether a file that has not changed needs a copy that it does not have.
    fn lacks_copy(
        &self,
        file: &File,
        around: &Surroundings,
        in_head: &impl Fn(&RelPath) -> Option<(BlobId, u64)>,
    ) -> bool {
        let Some(version) = file.version else { return false };
        let path = || around.path.child(&file.name);
        let is_written = around.is_in_reach && self.coverage.writes(&path());
        // This scan has not looked at the file's stamp, so it may have changed after all.
        if !self.coverage.whole && !is_written {
            return false;
        }
        let is_replaced = is_written && self.coverage.replaces(&path());
        match version.kept {
            Kept::InGit => {
                let is_in_doubt = around.has_head_moved || is_replaced || !self.coverage.whole;
                let blob = version.lf_blob.unwrap_or(version.id);
                around.repo.is_none()
                    || (is_in_doubt && in_head(&path()).is_none_or(|(id, _)| id != blob))
            }
            Kept::Stored if is_replaced => !self.blobs.has(version.id),
            Kept::Stored => {
                self.checks_copies.is_some_and(|since| !self.blobs.check(&version, since))
            }
            Kept::StoreFull | Kept::Unwritable => {
                is_replaced
                    || (is_written && file.was_unread())
                    || (self.checks_copies.is_some() && !file.is_over_budget)
                    || self.is_promised(&path(), file)
            }
            Kept::Off => self.config.copies,
            // The program that held it may have let go.
            Kept::Unreadable => true,
            Kept::TooLarge => false,
        }
    }

    fn without_reading(
        &self,
        file: &File,
        path: &RelPath,
        repo: Option<&RepoView>,
        committed: Option<BlobId>,
    ) -> Option<(BlobId, Kept)> {
        let stamp = &file.stamp;
        if stamp.size > self.config.max_file_bytes {
            return Some((unread(stamp), Kept::TooLarge));
        }
        // The index is worth reading for a first scan, and not for a few changed files.
        if let (Some(id), Some(view)) = (committed, repo)
            && self.coverage.whole
            && file.is_first_sight()
            && view.staged_as_is(&self.root.join(path), stamp) == committed
        {
            return Some((id, Kept::InGit));
        }
        let is_new = file.version.is_none();
        if is_new && !self.deleted.ids.is_empty() && self.deleted.ids.contains(&unread(stamp)) {
            return Some((unread(stamp), Kept::StoreFull));
        }
        // Beside a real id from before, a stand-in would pass for a change.
        let needs_real_id = || match file.version {
            Some(old) => {
                !file.was_unread() && (old.kept != Kept::StoreFull || old.size == stamp.size)
            }
            None => self.deleted.sizes.contains(&stamp.size),
        };
        let is_skipped = file.is_over_budget
            && !self.coverage.writes(path)
            && !needs_real_id()
            && !self.is_promised(path, file);
        is_skipped.then(|| (unread(stamp), Kept::StoreFull))
    }

    fn is_promised(&self, path: &RelPath, file: &File) -> bool {
        self.blobs.promises.covers(&self.root.join(path), &file.stamp)
    }

    /// Gives each of one folder's files its need.
    fn weigh(&self, pending: &mut [Pending]) {
        pending.sort_by_key(|one| one.file.stamp.size);
        let mut weight = 0;
        for one in pending {
            weight += one.file.stamp.size;
            one.need = if self.is_promised(&one.path, one.file) {
                Need::Promised
            } else if self.coverage.replaces(&one.path) {
                Need::Now
            } else {
                Need::InCase { weight }
            };
        }
    }

    fn read_and_keep(&self, pending: &Pending) -> Version {
        let Pending { file, path, committed, lf_blob, need } = pending;
        let (absolute, size) = (self.root.join(path), file.stamp.size);
        let known = if file.is_first_sight() {
            self.known_ids.get(&file.stamp)
        } else {
            file.version.filter(|_| file.status == FileState::Known).map(|version| version.id)
        };
        if let Some(id) = known
            && self.config.copies
            && matches!(need, Need::InCase { .. })
            && *committed != known
        {
            if self.blobs.refresh_in_case(id, size, &absolute) {
                return file.holding(id, Kept::Stored);
            }
            if !self.blobs.has_room(size, *need, self.config) {
                return file.holding(id, Kept::StoreFull);
            }
            if let Err(why) = self.blobs.check_disk(size, *need, self.config) {
                return file.holding(id, why);
            }
        }
        // A file that was held at the last scan too is not waited for in each one.
        let was_unreadable = file.version.is_some_and(|old| old.kept == Kept::Unreadable);
        let read = if was_unreadable { Hashed::read } else { Hashed::read_patiently };
        match read(&absolute, file.link, size, self.config.max_file_bytes) {
            Ok(content) if *committed == Some(content.id) => file.holding(content.id, Kept::InGit),
            Ok(content) if lf_blob.is_some_and(|blob| content.is_checkout_of(blob)) => {
                Version { lf_blob: *lf_blob, ..file.holding(content.id, Kept::InGit) }
            }
            Ok(content) => {
                let is_compared = self.is_compared(file, path, content.id);
                let need = if is_compared { Need::Now.min(*need) } else { *need };
                file.holding(content.id, self.blobs.keep(&content, need, self.config))
            }
            // A file that only cannot be read just now has not changed for that.
            Err(why) => match file
                .version
                .filter(|_| matches!(file.status, FileState::Known | FileState::Unsure))
            {
                Some(old) if !file.was_unread() => old,
                _ => file.holding(unread(&file.stamp), why),
            },
        }
    }

    /// Whether the file has new content that a diff or a merge may have to read.
    fn is_compared(&self, file: &File, path: &RelPath, id: BlobId) -> bool {
        if file.is_first_sight() || file.stamp.size > merge::MAX_BYTES {
            return false;
        }
        match file.version {
            Some(old) => old.id != id && (!file.ignored || self.coverage.writes(path)),
            None => self.coverage.writes_file(path) && !self.deleted.ids.contains(&id),
        }
    }

    fn settle(&self, file: &mut File, path: RelPath, now: Version) {
        if !file.is_first_sight() && !file.version.is_some_and(|before| before.is_same(&now)) {
            lock(self.found).files.push(Difference {
                path,
                before: file.version,
                after: Some(now),
                ignored: file.ignored,
                inode: file.stamp.inode,
            });
        }
        file.version = Some(now);
        file.status = if self.is_young(&file.stamp) { FileState::Young } else { FileState::Known };
    }

    fn is_young(&self, stamp: &Stamp) -> bool {
        let written = if stamp.changed == 0 { stamp.modified } else { stamp.changed };
        let tick = if written % SECOND == 0 { COARSEST_CLOCK } else { CLOCK_TICK };
        written >= self.began - tick
    }
}
