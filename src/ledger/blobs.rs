//! The copies: one private file for each content, named by its id and shared by all workspaces.

use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::change::{Kept, Version};
use super::identify::Hashed;
use super::promises::Promises;
use super::room::{Need, Usage};
use super::{Config, FORMAT, prune};
use crate::config::data_dir::DataDir;
use crate::messages::ledger as say;
use crate::sys::bounded::Bounded;
use crate::sys::private;
use crate::sys::runtime::lock;
use crate::workspace::disk::Stamp;
use crate::workspace::git::{BlobId, Objects, Repo};
use crate::workspace::{RealPath, disk, path};

/// One block of a disk.
const BLOCK: usize = 4096;

pub(super) struct Blobs {
    pub(super) data_dir: Arc<DataDir>,
    /// The folder of the whole store.
    pub store: String,
    pub usage: Mutex<Usage>,
    /// The last copy that a change needed found no room.
    pub is_full: AtomicBool,
    pub last_pruning: Mutex<Option<prune::Pruning>>,
    pub promises: Promises,
    /// The stamp that each copy had when it was last hashed and found whole.
    verified: Mutex<Bounded<BlobId, Stamp, 16_384>>,
}

impl Blobs {
    pub(super) fn new(data_dir: Arc<DataDir>) -> Self {
        let store = data_dir.file(&format!("ledger/{FORMAT}"));
        Self {
            data_dir,
            store,
            usage: Mutex::default(),
            is_full: AtomicBool::new(false),
            last_pruning: Mutex::default(),
            promises: Promises::default(),
            verified: Mutex::default(),
        }
    }

    pub(super) fn folder(&self) -> String {
        path::child(&self.store, "blobs")
    }

    pub(super) fn file(&self, id: BlobId) -> String {
        let name = id.to_string();
        format!("{}/blobs/{name:.2}/{name}", self.store)
    }

    pub(super) fn dsh_home(&self) -> RealPath {
        disk::resolve(path::parent(self.data_dir.path()).unwrap_or_default())
    }

    pub(super) fn report(&self, error: &io::Error) {
        self.data_dir.report(say::unwritable(&self.store, error));
    }

    /// Whether the disk takes a record now. Without one, no copy is of any use.
    pub(super) fn is_writable(&self) -> bool {
        let probe = || {
            private::about_to_write(self.store.as_ref())?;
            private::create_folder(&self.store)?;
            tempfile::tempfile_in(&self.store)?.write_all(&[b'\n'; BLOCK])
        };
        probe().inspect_err(|error| self.report(error)).is_ok()
    }

    /// Whether there is a copy that holds what its name says. It is read only if it has been
    /// written since it was last found whole.
    pub(super) fn has(&self, id: BlobId) -> bool {
        let file = self.file(id);
        let Some(stamp) = disk::stamp(&file) else { return false };
        if lock(&self.verified).get(&id) == Some(&stamp) {
            return true;
        }
        let is_whole = BlobId::of_file(file.as_ref(), stamp.size).is_ok_and(|found| found == id);
        if is_whole {
            lock(&self.verified).put(id, stamp);
        }
        is_whole
    }

    /// Whether the copy is still there. It is hashed only if it has been written `since` a time in
    /// nanoseconds, and deleted if it is damaged.
    pub(super) fn check(&self, version: &Version, since: i64) -> bool {
        let file = self.file(version.id);
        let Some(stamp) = disk::stamp(&file) else { return false };
        if (stamp.size == version.size && stamp.modified < since) || self.has(version.id) {
            return true;
        }
        // A copy that only cannot be read just now may be whole.
        if BlobId::of_file(file.as_ref(), stamp.size).is_ok_and(|found| found != version.id) {
            let _ = private::remove(&file);
        }
        false
    }

    /// Keeps a copy from ageing out, and says whether there is a whole one.
    pub(super) fn refresh(&self, id: BlobId, size: u64) -> bool {
        let file = self.file(id);
        if !self.has(id) || private::touch(&file).is_err() {
            return false;
        }
        let Some(stamp) = disk::stamp(&file).filter(|stamp| stamp.size == size) else {
            return false;
        };
        lock(&self.verified).put(id, stamp);
        true
    }

    /// The same for a copy in case of the file `source`. To hash all of those would double the work
    /// of a restart, so this only looks for what a power cut leaves: a short copy, or zeros.
    pub(super) fn refresh_in_case(&self, id: BlobId, size: u64, source: &str) -> bool {
        let file = self.file(id);
        disk::stamp(&file).is_some_and(|stamp| stamp.size == size)
            && disk::head(&file, BLOCK).ok() == disk::head(source, BLOCK).ok()
            && private::touch(&file).is_ok()
    }

    pub(super) fn has_room(&self, size: u64, need: Need, config: &Config) -> bool {
        lock(&self.usage).has_room(size, need, config)
    }

    /// Why a new copy of this size cannot be made, if the disk is too full for it.
    pub(super) fn check_disk(&self, size: u64, need: Need, config: &Config) -> Result<(), Kept> {
        let wanted = size.saturating_add(need.disk_reserve(config));
        if need == Need::Absolute
            || private::free_space(&self.store).is_none_or(|free| free >= wanted)
        {
            return Ok(());
        }
        if !matches!(need, Need::InCase { .. }) {
            self.report(&io::ErrorKind::StorageFull.into());
        }
        Err(Kept::Unwritable)
    }

    /// Copies the content, unless a whole copy is there already.
    pub(super) fn keep(&self, content: &Hashed, need: Need, config: &Config) -> Kept {
        if !config.copies {
            return Kept::Off;
        }
        let (file, size) = (self.file(content.id), content.size);
        let is_there = match (need, &content.bytes) {
            (Need::InCase { .. }, None) => self.refresh_in_case(content.id, size, content.file),
            _ => self.refresh(content.id, size),
        };
        if is_there {
            return Kept::Stored;
        }
        if let Err(why) = self.check_disk(size, need, config) {
            return why;
        }
        let claim = if matches!(need, Need::Absolute | Need::Now) { size } else { 0 };
        {
            let mut usage = lock(&self.usage);
            let is_full = !usage.has_room(size, need, config);
            if need == Need::Now {
                self.is_full.store(is_full, Ordering::Relaxed);
            }
            if is_full {
                return Kept::StoreFull;
            }
            usage.used += size;
            usage.claimed += claim;
        }
        let written = match &content.bytes {
            Some(bytes) => private::replace(&file, bytes).map(|()| true),
            None => private::copy(&path::to_native(content.file), file.as_ref(), |copy| {
                is_true_copy(content, copy)
            }),
        };
        let kept = match written {
            Ok(true) => return Kept::Stored,
            Ok(false) => Kept::Unreadable,
            Err(error) => {
                self.report(&error);
                Kept::Unwritable
            }
        };
        let mut usage = lock(&self.usage);
        usage.used = usage.used.saturating_sub(size);
        usage.claimed = usage.claimed.saturating_sub(claim);
        kept
    }

    /// Makes sure of a whole copy of the file with this stamp, if there is room to keep it for a
    /// record. `id` is its content, where that is known.
    pub(super) fn secure(
        &self,
        file: &RealPath,
        stamp: &Stamp,
        id: Option<BlobId>,
        config: &Config,
    ) -> Result<BlobId, Kept> {
        // A copy in case that is there already counts as needed from now on, just as a new one.
        let claim = if self.promises.covers(file, stamp) { 0 } else { stamp.size };
        {
            let mut usage = lock(&self.usage);
            if !usage.has_room(claim, Need::Now, config) {
                return Err(Kept::StoreFull);
            }
            usage.claimed += claim;
        }
        let copy = || {
            let content = Hashed::read(file, false, stamp.size, config.max_file_bytes)?;
            match self.keep(&content, Need::Promised, config) {
                Kept::Stored => Ok(content.id),
                why => Err(why),
            }
        };
        id.filter(|id| self.refresh(*id, stamp.size)).map_or_else(copy, Ok).inspect_err(|_| {
            let mut usage = lock(&self.usage);
            usage.claimed = usage.claimed.saturating_sub(claim);
        })
    }

    /// The copy, if there is one and it is undamaged.
    pub(super) fn copy_of(&self, id: BlobId) -> Option<Vec<u8>> {
        std::fs::read(self.file(id)).ok().filter(|bytes| BlobId::of(bytes) == id)
    }

    /// What `file` held as `id`: from the store, or else from its repository.
    pub(super) fn read(&self, file: &RealPath, id: BlobId) -> Option<Vec<u8>> {
        self.copy_of(id).or_else(|| repositories(file).find_map(|objects| whole_blob(&objects, id)))
    }

    /// Whether [`Self::read`] would find it.
    pub(super) fn can_read(&self, file: &RealPath, id: BlobId) -> bool {
        self.has(id) || repositories(file).any(|objects| whole_blob(&objects, id).is_some())
    }
}

/// What git has under `id`, if that is undamaged.
pub(super) fn whole_blob(objects: &Objects, id: BlobId) -> Option<Vec<u8>> {
    objects.blob(id).filter(|bytes| BlobId::of(bytes) == id)
}

/// The repository around `file`, and then those of its submodules, whose folders may be gone.
fn repositories(file: &RealPath) -> impl Iterator<Item = Objects> {
    let around = Repo::around(file);
    let modules = around.clone().into_iter().flat_map(|repo| repo.modules().collect::<Vec<_>>());
    around.into_iter().chain(modules).map(|repo| Objects::of(&repo))
}

/// Whether `copy` holds what was hashed. Only a file that was written lately can have changed.
fn is_true_copy(content: &Hashed, copy: &Path) -> bool {
    let lately = disk::nanoseconds(content.read_at - Duration::from_millis(50));
    // On Windows, a copy over the file can bring an older time of change with it.
    let is_old = |stamp: Stamp| cfg!(unix) && stamp.changed != 0 && stamp.changed < lately;
    disk::stamp(content.file).is_some_and(is_old)
        || BlobId::of_file(copy, content.size).is_ok_and(|id| id == content.id)
}
