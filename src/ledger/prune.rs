//! Keeps the store within its age and size. The person's uncommitted work goes last.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant, SystemTime};

use walkdir::WalkDir;

use super::blobs::Blobs;
use super::change::Owner;
use super::records::Records;
use super::{Config, presence};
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
    Committed,
    Agents,
    Persons,
}

struct Copy {
    file: std::path::PathBuf,
    worth: Worth,
    written: SystemTime,
    size: u64,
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
        if !id.is_some_and(|id| in_use.contains(&id)) {
            copies.push(Copy {
                worth: id.and_then(|id| worth.get(&id).copied()).unwrap_or(Worth::Spare),
                written: metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH),
                size: metadata.len(),
                file: entry.into_path(),
            });
        }
    }
    copies.sort_by_key(|copy| (copy.worth, copy.written));

    let mut used = bytes_under(&blobs.store);
    let persons = copies.iter().filter(|copy| copy.worth == Worth::Persons);
    let mut persons: u64 = persons.map(|copy| copy.size).sum();
    let is_crowded = used > config.max_bytes / 10 * 7;
    let mut deleted_any = false;
    for copy in copies {
        let needs_room = is_crowded && used > config.max_bytes / 2;
        let goes = match copy.worth {
            Worth::Spare => {
                needs_room || copy.written.elapsed().is_ok_and(|age| age > config.max_age)
            }
            Worth::Committed | Worth::Agents => needs_room,
            // It may be the only copy, so it gives way only to the person's newer work.
            Worth::Persons => needs_room && persons > config.max_bytes / 2,
        };
        if goes && std::fs::remove_file(&copy.file).is_ok() {
            used = used.saturating_sub(copy.size);
            if copy.worth == Worth::Persons {
                persons -= copy.size;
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
        let changes = records.names().into_iter().filter_map(|name| records.read(&name));
        for change in changes.flat_map(|record| record.files) {
            for content in [change.before, change.after].into_iter().flatten() {
                let here = match content.owner {
                    Owner::Committed => Worth::Committed,
                    Owner::Agent => Worth::Agents,
                    Owner::Both | Owner::Person => Worth::Persons,
                };
                let highest = worth.entry(content.version.id).or_insert(here);
                *highest = here.max(*highest);
            }
        }
    }
    worth
}
