//! How the processes that share the store know of each other's calls.

use std::fs::{File, TryLockError};
use std::io;
use std::time::{Duration, SystemTime};

use crate::sys::private;
use crate::workspace::{disk, path};

const PATIENCE: Duration = Duration::from_secs(5);

/// Held while a call or an undo is at work. The system lets go of its locks if the process dies.
pub(super) struct Presence {
    /// Locked now, and stamped with the time at the end.
    mark: String,
    _mark_lock: File,
    /// Keeps pruning away from copies that no record names yet.
    _store_lock: File,
}

impl Presence {
    pub(super) fn announce(store: &str, mark: &str) -> io::Result<Self> {
        let store_lock = private::open(path::child(store, ".lock"))?;
        private::wait_for(PATIENCE, || store_lock.try_lock_shared());
        let mark_lock = private::open(mark)?;
        private::wait_for(PATIENCE, || mark_lock.try_lock());
        Ok(Self { mark: mark.to_owned(), _mark_lock: mark_lock, _store_lock: store_lock })
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        let _ = private::touch(&self.mark);
    }
}

/// Whether the owner of any mark beside `own` has been at work since `time`.
pub(super) fn others_at_work(own: &str, time: SystemTime) -> bool {
    let folder = path::parent(own).unwrap_or_default();
    let others = disk::names_in(folder).into_iter().filter(|name| name != path::name(own));
    others.filter_map(|name| File::open(path::child(folder, &name)).ok()).any(|mark| {
        matches!(mark.try_lock_shared(), Err(TryLockError::WouldBlock))
            || mark.metadata().and_then(|metadata| metadata.modified()).is_ok_and(|at| at >= time)
    })
}

/// The whole store, if nothing is at work in it.
pub(super) fn alone_in(store: &str) -> Option<File> {
    let store_lock = private::open(path::child(store, ".lock")).ok()?;
    private::wait_for(Duration::ZERO, || store_lock.try_lock()).then_some(store_lock)
}
