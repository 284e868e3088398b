//! The copies that a reviewer was told of. A pruning spares them, so they last until a record names
//! them. A call that is refused, or that leaves a file alone after all, gives their room back.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use super::Tracker;
use crate::sys::runtime::lock;
use crate::workspace::RealPath;
use crate::workspace::disk::{self, Stamp};
use crate::workspace::git::BlobId;

/// How long a promise can outlast its call: for a job that has yet to change the file, and so that
/// a full store does not give up what has only just been called undoable.
const GRACE: Duration = Duration::from_mins(15);

/// Lives as long as a call does, and keeps that call's promises in force.
#[derive(Default)]
pub(crate) struct CallToken(Arc<()>);

#[derive(Default)]
pub(super) struct Promises(Mutex<HashMap<RealPath, Promise>>);

struct Promise {
    /// The file's stamp when it was copied.
    stamp: Stamp,
    copy: BlobId,
    calls: Vec<Weak<()>>,
    tracker: Weak<Tracker>,
    /// When its calls were first found to have ended.
    ended: Option<Instant>,
    /// The file has changed since, so an undo needs the copy.
    is_used: bool,
}

impl Promises {
    pub(super) fn add(
        &self,
        (file, stamp): (&RealPath, Stamp),
        copy: BlobId,
        call: &CallToken,
        tracker: &Arc<Tracker>,
    ) {
        let mut promises = lock(&self.0);
        let earlier = promises.remove(file).filter(|one| one.stamp == stamp);
        let mut calls = earlier.map(|one| one.calls).unwrap_or_default();
        calls.retain(|other| other.strong_count() > 0);
        calls.push(Arc::downgrade(&call.0));
        let tracker = Arc::downgrade(tracker);
        let promise = Promise { stamp, copy, calls, tracker, ended: None, is_used: false };
        promises.insert(file.clone(), promise);
    }

    /// Whether the file, as it is with this stamp, was called undoable.
    pub(super) fn covers(&self, file: &RealPath, stamp: &Stamp) -> bool {
        lock(&self.0).get(file).is_some_and(|one| one.stamp == *stamp)
    }

    pub(super) fn copies(&self) -> HashSet<BlobId> {
        lock(&self.0).values().map(|one| one.copy).collect()
    }

    /// The copies that were promised to the last call whose promises were put to use, and to the
    /// calls that have yet to end.
    pub(super) fn newest_copies(&self) -> HashSet<BlobId> {
        let promises = lock(&self.0);
        let last_end =
            promises.values().filter(|one| one.is_used).filter_map(|one| one.ended).max();
        let is_newest = |one: &&Promise| !one.is_used || one.ended == last_end;
        promises.values().filter(is_newest).map(|one| one.copy).collect()
    }

    /// Drops the promises that no longer hold. Gives the size of those that were never used.
    pub(super) fn withdraw_ended(&self) -> u64 {
        let (mut unused, now) = (0, Instant::now());
        lock(&self.0).retain(|file, promise| {
            if promise.calls.iter().any(|call| call.strong_count() > 0) {
                return true;
            }
            let is_in_grace = now - *promise.ended.get_or_insert(now) < GRACE;
            let has_jobs = || promise.tracker.upgrade().is_some_and(|tracker| tracker.has_jobs());
            if is_in_grace && (promise.is_used || has_jobs()) {
                return true;
            }
            promise.is_used = promise.is_used || disk::stamp(file) != Some(promise.stamp);
            if !promise.is_used {
                unused += promise.stamp.size;
            }
            promise.is_used && is_in_grace
        });
        unused
    }
}
