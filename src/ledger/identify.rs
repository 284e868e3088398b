//! How a scan learns what a file holds: by hashing it, or from its repository.

use std::collections::BTreeMap;
use std::fs;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::SystemTime;

use super::change::Kept;
use crate::sys::runtime::lock;
use crate::sys::sharing;
use crate::workspace::disk::{self, Stamp};
use crate::workspace::git::{BlobId, Index, Objects, Repo, Tracked};
use crate::workspace::{RealPath, RelPath, path};

pub(super) const SECOND: i64 = 1_000_000_000;
/// From this size on, a file is streamed, and its id is remembered across restarts.
pub(super) const LARGE: u64 = 64 << 10;
/// How far a file's time can lag the clock, where the file system keeps fractions of a second.
pub(crate) const CLOCK_TICK: i64 = SECOND / 50;

/// A repository, as one scan sees it. Its objects and index are read when first needed.
pub(super) struct ScannedRepo {
    pub repo: Repo,
    pub head: Option<BlobId>,
    objects: OnceLock<Objects>,
    index: OnceLock<Option<Index>>,
    tracked: OnceLock<Arc<Tracked>>,
}

pub(super) type RepoView = Arc<ScannedRepo>;

impl ScannedRepo {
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

    /// The blob that the index says the file is, if no filter stands between the two.
    pub(super) fn staged_as_is(&self, file: &str, stamp: &Stamp) -> Option<BlobId> {
        let (index, name) = (self.index()?, self.repo.name_of(file)?);
        index.unchanged(name, stamp).filter(|_| !index.is_converted(name))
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
        let view = ScannedRepo::new(Repo::at(&self.root.join(folder))?);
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

    /// The same, with a short wait if another program holds the file.
    pub(super) fn read_patiently(
        file: &'a str,
        link: bool,
        size: u64,
        limit: u64,
    ) -> Result<Self, Kept> {
        let read = || Self::read(file, link, size, limit);
        read().or_else(|why| {
            // Only Windows keeps readers out, and elsewhere the file may by now be a pipe.
            let is_let_go =
                cfg!(windows) && sharing::open(|| fs::File::open(path::to_native(file))).is_ok();
            if is_let_go { read() } else { Err(why) }
        })
    }

    /// Whether it is the text of `blob` with CRLF for each LF, as git checks text out on Windows.
    pub(super) fn is_checkout_of(&self, blob: BlobId) -> bool {
        if let Some(bytes) = &self.bytes {
            return bytes.contains(&b'\r') && blob.checks_out_as(bytes);
        }
        let is_whole = |bytes: Vec<u8>| BlobId::of(&bytes) == self.id && blob.checks_out_as(&bytes);
        disk::head(self.file, LARGE as usize).is_ok_and(|start| start.contains(&b'\r'))
            && disk::head(self.file, self.size as usize).is_ok_and(is_whole)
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

/// Stands in for the id of a file that is not read. A rename or a new mode leaves it the same.
pub(super) fn unread(stamp: &Stamp) -> BlobId {
    BlobId::of(format!("\0unread {} {} {}", stamp.size, stamp.modified, stamp.inode).as_bytes())
}
