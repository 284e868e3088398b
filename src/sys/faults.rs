//! Lets a test press Stop at a chosen await of a hook, kill the process at a chosen write, or
//! make a disk seem small.

use std::cell::Cell;
use std::future::{Future, pending, poll_fn};
use std::io;
use std::path::{Path, PathBuf};
use std::pin::pin;
use std::sync::Mutex;
use std::task::Poll;

use super::runtime::lock;

thread_local! {
    /// How many more awaits the hook on this thread gets through.
    static AWAITS_LEFT: Cell<Option<usize>> = const { Cell::new(None) };
    static IS_STOPPED: Cell<bool> = const { Cell::new(false) };
}

pub(crate) async fn at_await() {
    match AWAITS_LEFT.get() {
        None => {}
        Some(0) => {
            IS_STOPPED.set(true);
            pending::<()>().await;
        }
        Some(left) => AWAITS_LEFT.set(Some(left - 1)),
    }
}

/// Runs `hook` and drops it at its await number `awaits`. `None` if it got that far.
pub(crate) fn stopped_at<T>(awaits: usize, hook: impl Future<Output = T>) -> Option<T> {
    AWAITS_LEFT.set(Some(awaits));
    let mut hook = pin!(hook);
    let result = super::runtime::block_on(poll_fn(|context| match hook.as_mut().poll(context) {
        Poll::Pending if IS_STOPPED.replace(false) => Poll::Ready(None),
        polled => polled.map(Some),
    }));
    AWAITS_LEFT.set(None);
    result
}

/// By folder, how many more writes beneath it succeed. `None` once one has failed.
static WRITES_LEFT: Mutex<Vec<(PathBuf, Option<usize>)>> = Mutex::new(Vec::new());

pub(crate) fn about_to_write(file: &Path) -> io::Result<()> {
    let mut folders = lock(&WRITES_LEFT);
    let Some((_, left)) = folders.iter_mut().find(|(folder, _)| file.starts_with(folder)) else {
        return Ok(());
    };
    *left = left.and_then(|left| left.checked_sub(1));
    left.map(drop).ok_or_else(|| io::Error::other("the process is dead"))
}

/// After `writes` more, nothing beneath `folder` is written until [`revive`].
pub(crate) fn kill_after(writes: usize, folder: &Path) {
    lock(&WRITES_LEFT).push((folder.to_owned(), Some(writes)));
}

pub(crate) fn revive(folder: &Path) {
    lock(&WRITES_LEFT).retain(|(dead, _)| dead != folder);
}

/// The folders that pass for disks of their own, each with its size in bytes.
static SMALL_DISKS: Mutex<Vec<(PathBuf, u64)>> = Mutex::new(Vec::new());

/// From now on `folder` seems to be a disk of this size. Writes past it still succeed.
pub(crate) fn set_disk_size(folder: &Path, size: u64) {
    lock(&SMALL_DISKS).push((folder.to_owned(), size));
}

pub(super) fn free_space(folder: &Path) -> Option<u64> {
    let (disk, size) =
        lock(&SMALL_DISKS).iter().rfind(|(disk, _)| folder.starts_with(disk))?.clone();
    let all = walkdir::WalkDir::new(disk).into_iter().filter_map(|one| one.ok()?.metadata().ok());
    Some(size.saturating_sub(all.filter(|one| one.is_file()).map(|one| one.len()).sum()))
}
