//! The ledger: what each call really changed, with what is needed to take it back.
//!
//! ```text
//! capture → tracker → tree (stamps) → copying (content) → change_builder (whose) → records, blobs
//! ```
//!
//! It decides nothing, and restores a file only when someone asks it to `undo`.

mod attribution;
mod blobs;
mod by_products;
mod capture;
pub(crate) mod change;
mod change_builder;
mod claims;
mod config;
mod copying;
mod coverage;
mod identify;
mod judge;
mod known_ids;
mod links;
mod net;
mod ownership;
mod presence;
mod promises;
mod prune;
mod recording;
mod records;
mod room;
mod root_id;
mod saves;
mod scan;
#[cfg(test)]
mod tests;
pub(crate) mod timeline;
mod tracker;
mod tree;
pub(crate) mod undo;
mod unfinished;
mod watch;
mod worth;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

pub(crate) use attribution::{Attribution, Doubt};
use blobs::Blobs;
pub(crate) use capture::{Capture, Changes};
pub(crate) use change::{CallInfo, FileChange, Origin, Owner, Record};
pub(crate) use config::Config;
pub(crate) use coverage::{Coverage, only_renames};
pub(crate) use identify::{CLOCK_TICK, read_bytes};
pub(crate) use judge::Judge;
pub(crate) use net::NetChange;
pub(crate) use ownership::{FileOwnership, Ownership};
pub(crate) use promises::CallToken;
pub(crate) use records::time_of_bookmark;
pub(crate) use tracker::Tracker;
pub(crate) use watch::Ending;

use crate::config::data_dir::DataDir;
use crate::sys::bounded::Bounded;
use crate::sys::runtime::lock;
use crate::workspace::RealPath;

/// Of the folder's layout and of each record. A later format gets a folder beside this one.
const FORMAT: u32 = 1;
/// Idle workspaces whose files are remembered. One that was dropped is scanned afresh.
const MAX_IDLE_WORKSPACES: usize = 4;
const MAX_TRACKERS: usize = 64;

pub(crate) struct Ledger {
    blobs: Arc<Blobs>,
    trackers: Mutex<HashMap<RealPath, Arc<Tracker>>>,
    /// A job can end before the call that started it has.
    ended_jobs: Mutex<Bounded<String, (), 64>>,
}

impl Ledger {
    pub(crate) fn new(data_dir: Arc<DataDir>) -> Self {
        let blobs = Arc::new(Blobs::new(data_dir));
        Self { blobs, trackers: Mutex::default(), ended_jobs: Mutex::default() }
    }

    pub(crate) fn tracker(&self, workspace: &RealPath) -> Arc<Tracker> {
        let mut trackers = lock(&self.trackers);
        let is_current = |tracker: &&Arc<Tracker>| !tracker.records.is_outdated(workspace);
        if let Some(tracker) = trackers.get(workspace).filter(is_current) {
            return tracker.clone();
        }
        let is_idle =
            |tracker: &Arc<Tracker>| Arc::strong_count(tracker) == 1 && !tracker.is_busy();
        // One that has only looked at a few named files has little to remember.
        let is_large = |tracker: &Arc<Tracker>| is_idle(tracker) && tracker.is_warm();
        if trackers.values().filter(|tracker| is_large(tracker)).count() >= MAX_IDLE_WORKSPACES
            || trackers.len() >= MAX_TRACKERS
        {
            trackers.retain(|_, tracker| !is_idle(tracker));
        }
        let tracker = Arc::new(Tracker::new(self.blobs.clone(), workspace.clone()));
        trackers.insert(workspace.clone(), tracker.clone());
        tracker
    }

    /// The tracker of a workspace, if any call has needed one.
    pub(crate) fn existing(&self, workspace: &RealPath) -> Option<Arc<Tracker>> {
        let tracker = lock(&self.trackers).get(workspace).cloned();
        tracker.filter(|tracker| !tracker.records.is_outdated(workspace))
    }

    /// Whether a call or a job may be changing files in `workspace`, or at or around `folder`.
    pub(crate) fn is_busy(&self, workspace: &RealPath, folder: &RealPath) -> bool {
        let own = self.tracker(workspace);
        let is_near = |root: &RealPath| root.holds(folder) || folder.holds(root);
        let is_here =
            lock(&self.trackers).values().any(|other| is_near(&other.root) && other.is_busy());
        is_here || own.is_busy() || own.is_busy_elsewhere()
    }

    pub(crate) fn busy_workspaces(&self) -> Vec<RealPath> {
        let trackers = lock(&self.trackers);
        trackers.values().filter(|one| one.is_busy()).map(|one| one.root.clone()).collect()
    }

    /// Gives the tracker that follows the job, for a last look.
    pub(crate) fn job_ended(&self, job: &str) -> Option<Arc<Tracker>> {
        lock(&self.ended_jobs).put(job.to_owned(), ());
        lock(&self.trackers).values().find(|tracker| tracker.follows(job)).cloned()
    }

    pub(crate) fn has_ended(&self, job: &str) -> bool {
        lock(&self.ended_jobs).contains(job)
    }

    /// Where the store is.
    pub(crate) fn folder(&self) -> &str {
        &self.blobs.store
    }

    pub(crate) fn bytes_used(&self) -> u64 {
        prune::bytes_under(&self.blobs.store)
    }
}
