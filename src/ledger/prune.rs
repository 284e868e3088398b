//! Keeps the store within its age and size. The person's uncommitted work goes last.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant, SystemTime};

use walkdir::WalkDir;

use super::blobs::Blobs;
use super::change::{Content, Origin, Owner, Record};
use super::records::Records;
use super::{Config, presence, unfinished};
use crate::sys::private;
use crate::sys::runtime::lock;
use crate::workspace::disk::{self, Stamp};
use crate::workspace::git::BlobId;
use crate::workspace::path;

const INTERVAL: Duration = Duration::from_hours(6);

/// When this process last pruned, and what was left.
pub(super) struct Pruning {
    at: Instant,
    used: u64,
}

/// In the order in which copies are given up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Worth {
    /// No record names it.
    Spare,
    /// The same, and a file holds it now, so it may be needed yet.
    InUse,
    /// It came and went within one turn.
    Middle,
    Committed,
    Agents,
    Persons,
}

struct Copy {
    file: std::path::PathBuf,
    worth: Worth,
    written: SystemTime,
    size: u64,
    is_in_use: bool,
}

pub(super) fn bytes_under(folder: &str) -> u64 {
    let found = WalkDir::new(folder).into_iter().filter_map(|entry| entry.ok()?.metadata().ok());
    found.filter(std::fs::Metadata::is_file).map(|metadata| metadata.len()).sum()
}

/// Changes whenever a pruning has deleted copies, so that trackers know to look for theirs.
pub(super) fn generation(blobs: &Blobs) -> Option<Stamp> {
    disk::stamp(&path::child(&blobs.store, "pruned"))
}

/// `in_use` gives the copies of files as they are now, which would only be made again.
pub(super) fn if_due(blobs: &Blobs, config: &Config, in_use: impl FnOnce() -> HashSet<BlobId>) {
    let mut last = lock(&blobs.last_pruning);
    let used = blobs.used.load(Ordering::Relaxed);
    let is_due = last.as_ref().is_none_or(|last| {
        let has_grown = used > last.used + config.max_bytes / 20;
        last.at.elapsed() > INTERVAL || (has_grown && used > config.max_bytes / 10 * 7)
    });
    if !is_due {
        return;
    }
    let alone = presence::alone_in(&blobs.store);
    if alone.is_some() {
        prune(blobs, config, &in_use());
    }
    if alone.is_some() || last.is_none() {
        let used = bytes_under(&blobs.store);
        blobs.used.store(used, Ordering::Relaxed);
        *last = Some(Pruning { at: Instant::now(), used });
    }
}

fn prune(blobs: &Blobs, config: &Config, in_use: &HashSet<BlobId>) {
    let worth = prune_records(blobs, config);
    let mut copies = Vec::new();
    for entry in WalkDir::new(path::child(&blobs.store, "blobs")).min_depth(2).into_iter().flatten()
    {
        let id = entry.file_name().to_str().and_then(BlobId::from_hex);
        let Ok(metadata) = entry.metadata() else { continue };
        let is_in_use = id.is_some_and(|id| in_use.contains(&id));
        let unnamed = if is_in_use { Worth::InUse } else { Worth::Spare };
        copies.push(Copy {
            worth: id.and_then(|id| worth.get(&id).copied()).unwrap_or(unnamed),
            written: metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH),
            size: metadata.len(),
            file: entry.into_path(),
            is_in_use,
        });
    }
    // Sizes count by their power of two, so that among files of one kind the oldest goes first.
    copies.sort_by_key(|copy| (copy.worth, Reverse(copy.size.checked_ilog2()), copy.written));

    let tenths = |count: u64| config.max_bytes / 10 * count;
    let mut used = bytes_under(&blobs.store);
    let unnamed = copies.iter().filter(|copy| copy.worth <= Worth::InUse);
    let mut needed = used.saturating_sub(unnamed.map(|copy| copy.size).sum());
    let (is_crowded, lacks_room) = (used > tenths(7), needed > tenths(8));
    let mut deleted_any = false;
    for copy in copies {
        let goes = match copy.worth {
            Worth::Spare => {
                is_crowded || copy.written.elapsed().is_ok_and(|age| age > config.max_age)
            }
            // What is made only in case stops at eight tenths, so it is not simply made again.
            Worth::InUse => used > tenths(8),
            // Only copies that records need can push one of their own kind out.
            _ => lacks_room && needed > tenths(6) && !copy.is_in_use,
        };
        if goes && private::remove(&copy.file).is_ok() {
            used = used.saturating_sub(copy.size);
            if copy.worth > Worth::InUse {
                needed = needed.saturating_sub(copy.size);
                blobs.has_evicted.store(true, Ordering::Relaxed);
            }
            deleted_any = true;
        }
    }
    if deleted_any {
        blobs.is_full.store(false, Ordering::Relaxed);
        let now = jiff::Timestamp::now().to_string();
        let _ = private::replace(path::child(&blobs.store, "pruned"), now.as_bytes());
    }
}

/// Deletes the records that are too old, and gives the worth of each copy that the rest name.
fn prune_records(blobs: &Blobs, config: &Config) -> HashMap<BlobId, Worth> {
    let mut worth = HashMap::new();
    let workspaces = path::child(&blobs.store, "workspaces");
    for name in disk::names_in(&workspaces) {
        let records = Records::at(path::child(&workspaces, &name));
        // Nothing is at work, so a mark that is a minute old tells nobody anything.
        private::prune(path::child(&records.folder, "marks"), Duration::from_mins(1));
        private::prune(records.links_folder(), config.max_age);
        private::prune(&records.folder, config.max_age);
        let unfinished =
            records.unfinished().into_iter().filter_map(|(_, open, _)| unfinished::read(&open));
        let all: Vec<_> = records.since("").into_iter().chain(unfinished).collect();
        for turn in all.chunk_by(|one, other| one.call.shares_turn_with(&other.call)) {
            for (id, here) in worth_in_turn(turn) {
                let highest = worth.entry(id).or_insert(here);
                *highest = here.max(*highest);
            }
        }
    }
    worth
}

fn worth_in_turn(turn: &[Record]) -> Vec<(BlobId, Worth)> {
    let mut sides: Vec<(BlobId, Worth)> = Vec::new();
    // By file, the place in `sides` of what its last change left.
    let mut latest = HashMap::<_, usize>::new();
    for change in turn.iter().flat_map(|record| &record.files) {
        let side = |content: Content| {
            let worth = match content.owner {
                Owner::Committed => Worth::Committed,
                Owner::Agent => Worth::Agents,
                Owner::Both | Owner::Person => Worth::Persons,
            };
            (content.version.id, worth)
        };
        let left = latest.remove(&change.path).and_then(|place| sides.get_mut(place));
        match (change.before.map(side), left) {
            // Attribution can be wrong, so what an undo displaces is kept as the person's.
            (Some((id, _)), _) if change.origin == Origin::Undo => sides.push((id, Worth::Persons)),
            (Some((id, _)), Some(left)) if left.0 == id => left.1 = Worth::Middle,
            (before, _) => sides.extend(before),
        }
        if let Some(after) = change.after {
            latest.insert(&change.path, sides.len());
            sides.push(side(after));
        }
    }
    sides
}
