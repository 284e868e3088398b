//! Keeps the store within its age and size. Copies in case go first. One that a record needs goes
//! only to make room for others of its kind, and the person is told.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant, SystemTime};

use walkdir::WalkDir;

use super::blobs::Blobs;
use super::identify::LARGE;
use super::known_ids::KnownIds;
use super::records::Records;
use super::room::{Usage, level};
use super::worth::{self, Worth};
use super::{Config, Tracker, presence, unfinished};
use crate::sys::private;
use crate::sys::runtime::lock;
use crate::workspace::disk::{self, Stamp};
use crate::workspace::git::BlobId;
use crate::workspace::path;

const INTERVAL: Duration = Duration::from_hours(6);
/// An empty file beside the records that have lost a copy, until the person has been told.
const EVICTED: &str = "evicted";

/// When this process last pruned, and what was left.
pub(super) struct Pruning {
    at: Instant,
    usage: Usage,
    /// Copies that took the store past its size have since lost their promise.
    has_excess: bool,
}

/// What the records say of one copy.
struct Claim {
    worth: Worth,
    /// The newest turn of some workspace needs it.
    is_recent: bool,
    /// The folders of the records that need it.
    folders: Vec<Rc<str>>,
}

struct Copy {
    /// `None` for a temporary file that a killed process left.
    id: Option<BlobId>,
    file: PathBuf,
    size: u64,
    written: SystemTime,
    claim: Claim,
    /// A file of the workspace that prunes holds it now.
    is_in_use: bool,
    is_promised: bool,
}

pub(super) fn bytes_under(folder: &str) -> u64 {
    let found = WalkDir::new(folder).into_iter().filter_map(|entry| entry.ok()?.metadata().ok());
    found.filter(std::fs::Metadata::is_file).map(|metadata| metadata.len()).sum()
}

/// Changes whenever a pruning has deleted copies, so that trackers know to look for theirs.
pub(super) fn generation(blobs: &Blobs) -> Option<Stamp> {
    disk::stamp(&path::child(&blobs.store, "pruned"))
}

impl Pruning {
    /// Frees the room of copies that were promised and never needed.
    fn give_back(&mut self, bytes: u64, blobs: &Blobs, config: &Config) {
        let mut now = lock(&blobs.usage);
        now.claimed = now.claimed.saturating_sub(bytes);
        self.usage.claimed = self.usage.claimed.min(now.claimed);
        self.has_excess |= now.used > config.max_bytes;
    }

    fn is_outdated(&self, blobs: &Blobs, config: &Config) -> bool {
        let (then, now) = (self.usage, *lock(&blobs.usage));
        let step = config.bytes_at(1);
        let has_grown = now.used > then.used + step || now.claimed > then.claimed + step;
        let is_crowded = now.used.max(now.recorded + now.claimed) > config.bytes_at(level::CROWDED);
        self.at.elapsed() > INTERVAL
            || self.has_excess
            || (has_grown && is_crowded)
            || (now.used > config.max_bytes && now.claimed > then.claimed)
            // The person has deleted the store.
            || !disk::exists(&path::child(&blobs.store, ".lock"))
    }
}

/// `in_use` gives the copies of files as they are now, which would only be made again.
pub(super) fn if_due(blobs: &Blobs, config: &Config, in_use: impl FnOnce() -> HashSet<BlobId>) {
    let mut last = lock(&blobs.last_pruning);
    let unused = blobs.promises.withdraw_ended();
    if let Some(last) = last.as_mut().filter(|_| unused > 0) {
        last.give_back(unused, blobs, config);
    }
    if last.as_ref().is_some_and(|last| !last.is_outdated(blobs, config)) {
        return;
    }
    // A call that is running may need any copy, so then the store is at most measured.
    let alone = presence::alone_in(&blobs.store);
    if alone.is_none() && last.is_some() {
        return;
    }
    if alone.is_some() {
        delete_old_records(blobs, config);
    }
    let mut copies = survey(blobs, &in_use());
    let mut usage = measure(blobs, &copies, config);
    if alone.is_some() {
        let count = copies.len();
        give_up_needed(&mut copies, &mut usage, &blobs.promises.newest_copies(), config);
        give_up_unneeded(&mut copies, &mut usage, config);
        if copies.len() < count {
            blobs.is_full.store(false, Ordering::Relaxed);
            let now = jiff::Timestamp::now().to_string();
            let _ = private::replace(path::child(&blobs.store, "pruned"), now.as_bytes());
        }
    }
    *lock(&blobs.usage) = usage;
    *last = Some(Pruning { at: Instant::now(), usage, has_excess: false });
}

impl Tracker {
    /// Brings the store back within its size, if it has grown and no call is running.
    pub(crate) fn prune_if_due(&self, config: &Config) {
        if_due(&self.blobs, config, || self.copies_in_use());
    }

    /// Whether a record of this workspace has lost a copy, in whichever process. Says so only once.
    pub(crate) fn eviction_is_news(&self) -> bool {
        std::fs::remove_file(path::child(&self.records.folder, EVICTED)).is_ok()
    }
}

fn all_records(blobs: &Blobs) -> impl Iterator<Item = Records> {
    let workspaces = path::child(&blobs.store, "workspaces");
    let names = disk::names_in(&workspaces).into_iter();
    names.map(move |name| Records::at(path::child(&workspaces, &name)))
}

fn delete_old_records(blobs: &Blobs, config: &Config) {
    for records in all_records(blobs) {
        // Nothing is at work, so a mark that is a minute old tells nobody anything.
        private::prune(path::child(&records.folder, "marks"), Duration::from_mins(1));
        private::prune(records.links_folder(), config.max_age);
        private::prune(&records.folder, config.max_age);
    }
}

impl Claim {
    fn of(worth: Worth) -> Self {
        Self { worth, is_recent: false, folders: Vec::new() }
    }
}

/// What all workspaces have a use for.
fn claims(blobs: &Blobs) -> HashMap<BlobId, Claim> {
    let mut claims = HashMap::new();
    for records in all_records(blobs) {
        for id in KnownIds::read(blobs, &records).ids() {
            claims.entry(id).or_insert(Claim::of(Worth::InCase));
        }
        let folder = Rc::<str>::from(records.folder.as_str());
        let unfinished =
            records.unfinished().into_iter().filter_map(|(_, open, _)| unfinished::read(&open));
        let mut all: Vec<_> = records.since("").into_iter().chain(unfinished).collect();
        all.retain(|record| !record.files.is_empty());
        let turns = all.chunk_by(|one, other| one.call.shares_turn_with(&other.call));
        for (age, turn) in turns.rev().enumerate() {
            for (id, worth) in worth::in_turn(turn) {
                let claim = claims.entry(id).or_insert(Claim::of(worth));
                claim.worth = claim.worth.max(worth);
                if worth.is_needed() {
                    claim.is_recent |= age == 0;
                    if claim.folders.last() != Some(&folder) {
                        claim.folders.push(folder.clone());
                    }
                }
            }
        }
    }
    claims
}

fn survey(blobs: &Blobs, in_use: &HashSet<BlobId>) -> Vec<Copy> {
    let mut claims = claims(blobs);
    let promised = blobs.promises.copies();
    let mut copies = Vec::new();
    for entry in WalkDir::new(blobs.folder()).min_depth(2).into_iter().flatten() {
        let id = entry.file_name().to_str().and_then(BlobId::from_hex);
        let Ok(metadata) = entry.metadata() else { continue };
        let is_in_use = id.is_some_and(|id| in_use.contains(&id));
        let unnamed = Claim::of(if is_in_use { Worth::InCase } else { Worth::Spare });
        copies.push(Copy {
            id,
            claim: id.and_then(|id| claims.remove(&id)).unwrap_or(unnamed),
            written: metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH),
            size: metadata.len(),
            file: entry.into_path(),
            is_in_use,
            is_promised: id.is_some_and(|id| promised.contains(&id)),
        });
    }
    copies
}

fn measure(blobs: &Blobs, copies: &[Copy], config: &Config) -> Usage {
    let bytes = |which: fn(&Copy) -> bool| -> u64 {
        copies.iter().filter(|copy| which(copy)).map(|copy| copy.size).sum()
    };
    let records = bytes_under(&path::child(&blobs.store, "workspaces"));
    // What undos have displaced is never given up. Past half of the store it is not counted, or it
    // would leave no room for anything else until it had aged out.
    let displaced = bytes(|copy| copy.claim.worth == Worth::Displaced);
    let uncounted = displaced.saturating_sub(config.max_bytes / 2);
    Usage {
        used: records + bytes(|_| true) - uncounted,
        recorded: records + bytes(|copy| copy.claim.worth.is_needed()) - uncounted,
        claimed: bytes(|copy| copy.is_promised && !copy.claim.worth.is_needed()),
    }
}

/// Makes room when the copies that records need fill the store by themselves. Those in `spared`
/// have only just been called undoable.
fn give_up_needed(
    copies: &mut Vec<Copy>,
    usage: &mut Usage,
    spared: &HashSet<BlobId>,
    config: &Config,
) {
    if usage.recorded <= config.bytes_at(level::OVERFULL) {
        return;
    }
    // Sizes count by their power of two, so that among copies of one kind the oldest goes first.
    copies.sort_by_key(|Copy { claim, size, written, .. }| {
        let kind = (claim.worth != Worth::Middle, config.is_small(*size), claim.is_recent);
        (kind, claim.worth, Reverse(size.checked_ilog2()), *written)
    });
    let mut to_tell = HashSet::new();
    copies.retain(|copy| {
        // A small file may be hand-written, so it is not given up for a mere margin.
        let down_to = if config.is_small(copy.size) { level::OVERFULL } else { level::RELIEVED };
        let goes = copy.claim.worth.is_needed()
            && copy.claim.worth != Worth::Displaced
            && !copy.id.is_some_and(|id| spared.contains(&id))
            && usage.recorded > config.bytes_at(down_to)
            && private::remove(&copy.file).is_ok();
        if goes {
            usage.used = usage.used.saturating_sub(copy.size);
            usage.recorded = usage.recorded.saturating_sub(copy.size);
            to_tell.extend(copy.claim.folders.iter().cloned());
        }
        !goes
    });
    for folder in to_tell {
        let _ = private::open(path::child(&folder, EVICTED));
    }
}

/// Each kind stops at a level above the one up to which it is made, so none is simply made again.
fn give_up_unneeded(copies: &mut Vec<Copy>, usage: &mut Usage, config: &Config) {
    // Only large files are listed in `hashes`, so a small copy may be in use in another workspace.
    let is_garbage = |copy: &Copy| copy.claim.worth == Worth::Spare && copy.size >= LARGE;
    copies.sort_by_key(|copy| {
        let kind = (!is_garbage(copy), config.is_small(copy.size), copy.is_in_use);
        (kind, Reverse(copy.size.checked_ilog2()), copy.written)
    });
    let is_crowded = usage.used > config.bytes_at(level::CROWDED);
    let lacks_room = usage.used > config.bytes_at(level::OVERFULL);
    copies.retain(|copy| {
        let is_old = || copy.written.elapsed().is_ok_and(|age| age > config.max_age);
        let down_to = if config.is_small(copy.size) { level::OVERFULL } else { level::RELIEVED };
        let may_go = (is_crowded && is_garbage(copy))
            || (lacks_room && usage.used > config.bytes_at(down_to))
            || (copy.claim.worth == Worth::Spare && is_old());
        let goes = may_go
            && !copy.claim.worth.is_needed()
            && !copy.is_promised
            && private::remove(&copy.file).is_ok();
        if goes {
            usage.used = usage.used.saturating_sub(copy.size);
        }
        !goes
    });
}
