//! The second half of a scan: learns the content of each file whose stamp has changed, and copies
//! what git does not hold.

use std::collections::BTreeMap;
use std::fs;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};
use std::time::SystemTime;

use rayon::prelude::*;

use super::Config;
use super::blobs::{Blobs, Need};
use super::change::{Kept, Version};
use super::coverage::Coverage;
use super::known_ids::KnownIds;
use super::tree::{Difference, Differences, File, FileState, Folder};
use crate::sys::runtime::lock;
use crate::workspace::disk::{self, Stamp};
use crate::workspace::git::{BlobId, Index, Objects, Repo, Tracked};
use crate::workspace::{RealPath, RelPath, path};

const SECOND: i64 = 1_000_000_000;
/// From this size on, a file is streamed, and its id is remembered across restarts.
pub(super) const LARGE: u64 = 64 << 10;
/// How far a file's time can lag the clock, where the file system keeps fractions of a second.
pub(crate) const CLOCK_TICK: i64 = SECOND / 50;

/// A repository, as one scan sees it. Its objects and index are read when first needed.
pub(super) struct Viewed {
    pub repo: Repo,
    pub head: Option<BlobId>,
    objects: OnceLock<Objects>,
    index: OnceLock<Option<Index>>,
    tracked: OnceLock<Arc<Tracked>>,
}

pub(super) type RepoView = Arc<Viewed>;

impl Viewed {
    pub(super) fn new(repo: Repo) -> RepoView {
        let head = repo.commit_of("HEAD");
        Arc::new(Self {
            repo,
            head,
            objects: OnceLock::new(),
            index: OnceLock::new(),
            tracked: OnceLock::new(),
        })
    }

    pub(super) fn objects(&self) -> &Objects {
        self.objects.get_or_init(|| Objects::of(&self.repo))
    }

    pub(super) fn index(&self) -> Option<&Index> {
        self.index.get_or_init(|| Index::of(&self.repo)).as_ref()
    }

    /// Whether the index or HEAD has this file or folder.
    pub(super) fn tracks(&self, file: &str) -> bool {
        self.repo.name_of(file).is_some_and(|name| {
            self.tracked.get_or_init(|| Tracked::of(&self.repo)).has(name)
                || self.objects().entry(self.head, name).is_some()
        })
    }

    pub(super) fn in_commit(&self, commit: Option<BlobId>, file: &str) -> Option<BlobId> {
        self.objects().file(commit, self.repo.name_of(file)?)
    }
}

/// The repositories that one scan has met, by their roots. The workspace's root stands for one
/// that is above it.
pub(super) struct Repos<'a> {
    pub root: &'a RealPath,
    pub met: Mutex<BTreeMap<RelPath, RepoView>>,
}

impl Repos<'_> {
    pub(super) fn at(&self, folder: &RelPath) -> Option<RepoView> {
        if let Some(view) = lock(&self.met).get(folder) {
            return Some(view.clone());
        }
        let view = Viewed::new(Repo::at(&self.root.join(folder))?);
        lock(&self.met).insert(folder.clone(), view.clone());
        Some(view)
    }
}

/// A file's bytes, or for a symlink where it leads.
pub(crate) fn read_bytes(file: &str, link: bool, limit: u64) -> Result<Vec<u8>, Kept> {
    let bytes = if link {
        fs::read_link(path::to_native(file)).map(|to| to.into_os_string().into_encoded_bytes())
    } else {
        disk::head(file, (limit as usize).saturating_add(1))
    };
    let bytes = bytes.map_err(|_| Kept::Unreadable)?;
    if bytes.len() as u64 > limit { Err(Kept::TooLarge) } else { Ok(bytes) }
}

/// A file's content, as it has been hashed.
pub(super) struct Hashed<'a> {
    pub id: BlobId,
    pub size: u64,
    pub file: &'a str,
    /// `None` for a large file, which is streamed.
    pub bytes: Option<Vec<u8>>,
    pub read_at: SystemTime,
}

impl<'a> Hashed<'a> {
    pub(super) fn read(file: &'a str, link: bool, size: u64, limit: u64) -> Result<Self, Kept> {
        let read_at = SystemTime::now();
        if size >= LARGE
            && !link
            && let Ok(id) = BlobId::of_file(&path::to_native(file), size)
        {
            return Ok(Self { id, size, file, bytes: None, read_at });
        }
        // A large file that grew while it was streamed is taken as one moment shows it.
        let bytes = read_bytes(file, link, limit)?;
        Ok(Self { file, ..Self::of(bytes) })
    }

    pub(super) fn of(bytes: Vec<u8>) -> Self {
        Self {
            id: BlobId::of(&bytes),
            size: bytes.len() as u64,
            file: "",
            bytes: Some(bytes),
            read_at: SystemTime::now(),
        }
    }
}

pub(super) struct Identifying<'a> {
    pub root: &'a RealPath,
    pub coverage: &'a Coverage,
    pub repos: &'a Repos<'a>,
    pub blobs: &'a Blobs,
    pub config: &'a Config,
    /// When the scan began, in nanoseconds.
    pub began: i64,
    pub found: &'a Mutex<Differences>,
    pub known_ids: &'a KnownIds,
}

impl Identifying<'_> {
    pub(super) fn identify(&self, folder: &mut Folder, path: &RelPath, outer: Option<&RepoView>) {
        let own = if folder.has_git { self.repos.at(path) } else { None };
        let view = own.as_ref().or(outer);
        // A committed file needs no copy only if git can be relied on to give it back by its id.
        let trusted = view.filter(|view| {
            view.repo.shares_ledger_ids() && !self.coverage.endangers(&view.repo.common_dir)
        });
        let sizes = LazyLock::new(|| trusted.map(|view| view.objects().sizes()));
        let size_in_git = |id| sizes.as_ref()?(id);
        let has_writes = self.coverage.has_writes();
        let mut data = Vec::new();
        for file in &mut folder.files {
            let kept = file.version.map(|version| version.kept);
            let is_wanted = || has_writes && self.coverage.writes(&path.child(&file.name));
            let must_copy = match kept {
                Some(Kept::InGit) => trusted.is_none(),
                Some(Kept::StoreFull | Kept::Unwritable) => is_wanted(),
                Some(Kept::Off) => self.config.copies,
                _ => false,
            };
            // A copy is made up for only while the file is known to be unchanged, or is in view.
            let in_view = self.coverage.whole || is_wanted();
            if matches!(file.status, FileState::Stale | FileState::New) || (must_copy && in_view) {
                if file.ignored && file.stamp.size >= LARGE {
                    data.push(file);
                } else {
                    self.identify_file(file, path.child(&file.name), trusted, &size_in_git);
                }
            }
        }
        // Data often lies in one folder, and git holds none of it.
        data.into_par_iter().for_each(|file| {
            self.identify_file(file, path.child(&file.name), None, &|_| None);
        });
        folder.folders.par_iter_mut().for_each(|inner| {
            self.identify(inner, &path.child(&inner.name), view);
        });
    }

    fn identify_file(
        &self,
        file: &mut File,
        path: RelPath,
        view: Option<&RepoView>,
        size_in_git: &impl Fn(BlobId) -> Option<u64>,
    ) {
        let absolute = self.root.join(&path);
        let is_written = self.coverage.writes(&path);
        // Only HEAD counts as holding a blob: one that is merely staged can be collected.
        let committed = view
            .and_then(|view| view.in_commit(view.head, &absolute))
            .filter(|id| size_in_git(*id) == Some(file.stamp.size));
        let was_unread =
            file.version.is_some_and(|old| old.id == unread(&file.stamp) && old.mode == file.mode);
        let is_first_sight =
            was_unread || (file.version.is_none() && file.status == FileState::Stale);
        // The index is worth reading for a first scan, and not for a few changed files.
        let is_clean = is_first_sight
            && self.coverage.whole
            && committed.is_some()
            && view.is_some_and(|view| staged_as_is(view, &absolute, &file.stamp) == committed);

        // A stand-in for its id would pass for a change.
        let has_real_id = file
            .version
            .is_some_and(|old| old.kept != Kept::StoreFull || old.size == file.stamp.size)
            && !was_unread;
        let (id, kept) = match committed {
            _ if file.stamp.size > self.config.max_file_bytes => {
                (unread(&file.stamp), Kept::TooLarge)
            }
            Some(id) if is_clean => (id, Kept::InGit),
            _ if file.is_over_budget && !is_written && !has_real_id => {
                (unread(&file.stamp), Kept::StoreFull)
            }
            _ => match self.known_ids.get(&file.stamp).filter(|_| is_first_sight) {
                Some(id) if self.config.copies && self.blobs.refresh(id, file.stamp.size) => {
                    (id, Kept::Stored)
                }
                _ => self.read_and_keep(file, &absolute, committed, is_written, is_first_sight),
            },
        };
        let now = Version { id, size: file.stamp.size, mode: file.mode, link: file.link, kept };
        if !is_first_sight && !file.version.is_some_and(|before| before.is_same(&now)) {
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

    fn read_and_keep(
        &self,
        file: &File,
        absolute: &str,
        committed: Option<BlobId>,
        is_written: bool,
        is_first_sight: bool,
    ) -> (BlobId, Kept) {
        let content =
            match Hashed::read(absolute, file.link, file.stamp.size, self.config.max_file_bytes) {
                Ok(content) if committed == Some(content.id) => return (content.id, Kept::InGit),
                Ok(content) => content,
                Err(why) => return (unread(&file.stamp), why),
            };
        let has_changed = !is_first_sight && file.version.is_none_or(|old| old.id != content.id);
        let need =
            if is_written || (has_changed && !file.ignored) { Need::Now } else { Need::InCase };
        (content.id, self.blobs.keep(&content, need, self.config))
    }

    fn is_young(&self, stamp: &Stamp) -> bool {
        let written = if stamp.changed == 0 { stamp.modified } else { stamp.changed };
        // FAT keeps even seconds.
        let tick = if written % SECOND == 0 { 2 * SECOND } else { CLOCK_TICK };
        written >= self.began - tick
    }
}

/// The blob that the index says the file is, if no filter stands between the two.
fn staged_as_is(view: &Viewed, file: &str, stamp: &Stamp) -> Option<BlobId> {
    let (index, name) = (view.index()?, view.repo.name_of(file)?);
    index.unchanged(name, stamp).filter(|_| !index.is_converted(name))
}

/// Stands in for the id of a file that is not read. A rename or a new mode leaves it the same.
pub(super) fn unread(stamp: &Stamp) -> BlobId {
    BlobId::of(format!("\0unread {} {} {}", stamp.size, stamp.modified, stamp.inode).as_bytes())
}
