//! The copies: one private file for each content, named by its id and shared by all workspaces.

use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::change::Kept;
use super::identify::Hashed;
use super::{Config, FORMAT, prune};
use crate::config::data_dir::DataDir;
use crate::messages::ledger as say;
use crate::sys::bounded::Bounded;
use crate::sys::private;
use crate::sys::runtime::lock;
use crate::workspace::disk::Stamp;
use crate::workspace::git::{BlobId, Objects, Repo};
use crate::workspace::{RealPath, disk, path};

/// How much a copy is needed, which sets how full the store may be for it to be made.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Need {
    /// The file may never change. Such copies leave a fifth of the store free.
    InCase,
    /// The file has changed, or a call names it.
    Now,
    /// An undo is about to replace the file.
    Absolute,
}

pub(super) struct Blobs {
    pub(super) data_dir: Arc<DataDir>,
    /// The folder of the whole store.
    pub store: String,
    /// The store's size at the last pruning, and what this process has added since.
    pub used: AtomicU64,
    /// The last copy could not be written.
    has_failed: AtomicBool,
    /// The last copy that a change needed found no room.
    pub is_full: AtomicBool,
    /// A copy that a record names has been given up, and nobody has been told.
    pub has_evicted: AtomicBool,
    pub last_pruning: Mutex<Option<prune::Pruning>>,
    /// The files for whose next copy there was room when a reviewer was told of it.
    promised: Mutex<Bounded<String, (), 4096>>,
}

impl Blobs {
    pub(super) fn new(data_dir: Arc<DataDir>) -> Self {
        let store = data_dir.file(&format!("ledger/{FORMAT}"));
        Self {
            data_dir,
            store,
            used: AtomicU64::new(0),
            has_failed: AtomicBool::new(false),
            is_full: AtomicBool::new(false),
            has_evicted: AtomicBool::new(false),
            last_pruning: Mutex::default(),
            promised: Mutex::default(),
        }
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

    pub(super) fn has(&self, id: BlobId) -> bool {
        disk::is_file(&self.file(id))
    }

    /// Keeps a copy from ageing out, and says whether there is one.
    pub(super) fn refresh(&self, id: BlobId, size: u64) -> bool {
        let file = self.file(id);
        // A power cut can leave a copy empty.
        disk::stamp(&file).is_some_and(|stamp| stamp.size == size) && private::touch(&file).is_ok()
    }

    pub(super) fn keep(&self, content: &Hashed, need: Need, config: &Config) -> Kept {
        if !config.copies {
            return Kept::Off;
        }
        let (file, size) = (self.file(content.id), content.size);
        if self.refresh(content.id, size) {
            return Kept::Stored;
        }
        let limit = match need {
            Need::Now if lock(&self.promised).pop(content.file).is_some() => u64::MAX,
            Need::InCase => config.max_bytes / 5 * 4,
            Need::Now => config.max_bytes,
            Need::Absolute => u64::MAX,
        };
        let reserve = |used: u64| Some(used + size).filter(|total| *total <= limit);
        let is_full =
            self.used.fetch_update(Ordering::Relaxed, Ordering::Relaxed, reserve).is_err();
        if need == Need::Now {
            self.is_full.store(is_full, Ordering::Relaxed);
        }
        if is_full {
            return Kept::StoreFull;
        }
        let written = match &content.bytes {
            Some(bytes) => private::replace(&file, bytes).map(|()| true),
            None => private::copy(&path::to_native(content.file), file.as_ref(), |copy| {
                is_true_copy(content, copy)
            }),
        };
        self.has_failed.store(written.is_err(), Ordering::Relaxed);
        match written {
            Ok(true) => Kept::Stored,
            Ok(false) => Kept::Unreadable,
            Err(error) => {
                self.report(&error);
                Kept::Unwritable
            }
        }
    }

    /// Why copies of this size could not be kept now, if that is known.
    pub(super) fn would_refuse(&self, size: u64, config: &Config) -> Option<Kept> {
        if self.has_failed.load(Ordering::Relaxed) {
            return Some(Kept::Unwritable);
        }
        (self.used.load(Ordering::Relaxed) + size > config.max_bytes).then_some(Kept::StoreFull)
    }

    /// The next copy of `file` is made even if the store has filled up meanwhile.
    pub(super) fn promise(&self, file: &str) {
        lock(&self.promised).put(file.to_owned(), ());
    }

    /// The copy, if there is one and it is undamaged.
    pub(super) fn copy_of(&self, id: BlobId) -> Option<Vec<u8>> {
        std::fs::read(self.file(id)).ok().filter(|bytes| BlobId::of(bytes) == id)
    }

    /// What `file` held as `id`: from the store, or else from its repository.
    pub(super) fn read(&self, file: &RealPath, id: BlobId) -> Option<Vec<u8>> {
        self.copy_of(id).or_else(|| repositories(file).find_map(|objects| objects.blob(id)))
    }

    /// Whether [`Self::read`] would find it.
    pub(super) fn can_read(&self, file: &RealPath, id: BlobId) -> bool {
        self.has(id) || repositories(file).any(|objects| objects.sizes()(id).is_some())
    }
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
    let is_old = |stamp: Stamp| stamp.changed != 0 && stamp.changed < lately;
    disk::stamp(content.file).is_some_and(is_old)
        || BlobId::of_file(copy, content.size).is_ok_and(|id| id == content.id)
}
