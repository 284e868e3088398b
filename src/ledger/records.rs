//! One workspace's records: a JSON file each, so that writers need no lock and a crash tears none.

use std::collections::BTreeSet;
use std::io;
use std::ops::Bound;
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, SystemTime};

use super::change::Record;
use super::root_id::RootId;
use super::{FORMAT, Tracker, presence};
use crate::messages::ledger as say;
use crate::sys::bounded::Bounded;
use crate::sys::host::warn;
use crate::sys::private;
use crate::sys::runtime::lock;
use crate::sys::text::digest;
use crate::workspace::{RealPath, disk, path};

/// The folder is listed at least this often, whatever other processes seem to have done.
const LISTING_LASTS: Duration = Duration::from_secs(30);
/// The time in the newest name that this process has made or seen.
static LAST_TIME: AtomicI64 = AtomicI64::new(0);

pub(super) struct Records {
    pub folder: String,
    known: Mutex<KnownRecords>,
    /// The folder that they were opened for, or last written for.
    pub root_id: Mutex<Option<RootId>>,
}

/// Saves listing the folder at each call, which would cost more with each record.
#[derive(Default)]
struct KnownRecords {
    by_name: BTreeSet<String>,
    /// In the order in which this process learned of them.
    by_arrival: Vec<String>,
    listed: Option<SystemTime>,
    /// The gates must hear of a change even if the disk does not take its record.
    unwritten: Bounded<String, Record, 256>,
}

impl KnownRecords {
    fn add(&mut self, name: String) {
        if self.by_name.insert(name.clone()) {
            self.by_arrival.push(name);
        }
    }
}

/// When a bookmark or a record's name was made, in nanoseconds since 1970.
pub(crate) fn time_of_bookmark(name: &str) -> Option<i64> {
    name.split('-').next()?.parse().ok()
}

impl Records {
    pub(super) fn at(folder: String) -> Self {
        Self { folder, known: Mutex::default(), root_id: Mutex::default() }
    }

    pub(super) fn of(store: &str, workspace: &RealPath) -> Self {
        let records = Self::at(format!("{store}/workspaces/{:.32}", digest([&**workspace])));
        records.follow_root(workspace);
        records
    }

    /// A name that sorts after those of all earlier records.
    pub(super) fn next_name() -> String {
        LAST_TIME.fetch_max(disk::nanoseconds(SystemTime::now()), Ordering::Relaxed);
        format!("{:020}-{}.json", LAST_TIME.fetch_add(1, Ordering::Relaxed), std::process::id())
    }

    /// Gives its name, and the number of bytes written.
    pub(super) fn write(&self, record: &Record) -> (String, io::Result<u64>) {
        let bytes = serde_json::to_vec(record).unwrap_or_default();
        // Named under the lock, so that a reader cannot pass a name that has yet to appear.
        let (mut known, name) = (lock(&self.known), Self::next_name());
        let written = private::replace(path::child(&self.folder, &name), &bytes);
        known.add(name.clone());
        // A job may outlive its folder, and then knows nothing of the one that has taken the path.
        if written.is_ok() && !(record.job.is_some() && self.is_outdated(&record.workspace)) {
            self.claim_root(&record.workspace);
        }
        // An undo is recorded later, from what it said beforehand that it would do.
        if written.is_err() && !record.is_undo() {
            known.unwritten.put(name.clone(), Record { name: name.clone(), ..record.clone() });
        }
        (name, written.map(|()| bytes.len() as u64))
    }

    /// `own_mark` tells this process from the others that may have written records.
    fn known(&self, own_mark: &str) -> MutexGuard<'_, KnownRecords> {
        let mut known = lock(&self.known);
        let is_current = known.listed.is_some_and(|listed| {
            listed.elapsed().is_ok_and(|age| age < LISTING_LASTS)
                && !presence::others_at_work(own_mark, listed)
        });
        if !is_current {
            known.listed = Some(SystemTime::now());
            for name in self.names() {
                known.add(name);
            }
        }
        known
    }

    /// Oldest first.
    pub(super) fn names(&self) -> Vec<String> {
        let mut names = disk::names_in(&self.folder);
        names.retain(|name| name.ends_with(".json"));
        names.sort();
        // The clock may have been set back since the newest was written.
        let newest = names.last().and_then(|name| name.get(..20)?.parse::<i64>().ok());
        LAST_TIME.fetch_max(newest.unwrap_or(0).saturating_add(1), Ordering::Relaxed);
        names
    }

    /// A damaged record is set aside and reported, and the others stand.
    pub(super) fn read(&self, name: &str) -> Option<Record> {
        let file = path::child(&self.folder, name);
        let Ok(bytes) = std::fs::read(&file) else {
            return lock(&self.known).unwritten.peek(name).cloned();
        };
        let cause = match serde_json::from_slice::<Record>(&bytes) {
            Ok(record) if record.format == FORMAT => {
                return Some(Record { name: name.to_owned(), ..record });
            }
            Ok(record) => format!("format {}", record.format),
            Err(error) => error.to_string(),
        };
        let aside = format!("{file}.damaged");
        if std::fs::rename(&file, &aside).is_ok() {
            warn(&say::record_damaged(aside, cause).for_terminal());
        }
        None
    }

    pub(super) fn since(&self, first: &str) -> Vec<Record> {
        self.names()
            .iter()
            .filter(|name| name.as_str() >= first)
            .filter_map(|name| self.read(name))
            .collect()
    }
}

impl Tracker {
    /// The names of the records that were set aside as damaged, and of those of a session that
    /// `is_meant` which this process could not write.
    pub(crate) fn missing_records(&self, is_meant: impl Fn(&Record) -> bool) -> Vec<String> {
        let names = disk::names_in(&self.records.folder);
        let damaged = names.iter().filter_map(|name| name.strip_suffix(".damaged"));
        let known = lock(&self.records.known);
        let unwritten = known.unwritten.iter().filter(|(_, record)| is_meant(record));
        damaged.map(str::to_owned).chain(unwritten.map(|(name, _)| name.clone())).collect()
    }

    /// The records that have arrived since `count` of them had, whichever process wrote them.
    pub(super) fn arrivals(&self, count: &mut usize) -> impl Iterator<Item = Record> + use<'_> {
        let known = self.records.known(&self.mark);
        let names = known.by_arrival.get(*count..).unwrap_or_default().to_vec();
        *count += names.len();
        names.into_iter().filter_map(|name| self.records.read(&name))
    }

    /// Hands `visit` each record that no earlier caller in this process has been handed.
    pub(crate) fn visit_new_records(&self, mut visit: impl FnMut(&Record)) {
        let mut visited = lock(&self.visited);
        for record in self.arrivals(&mut visited) {
            visit(&record);
        }
    }

    pub(crate) fn record(&self, name: &str) -> Option<Record> {
        self.records.read(name)
    }

    /// A name that sorts after those of the records so far, and before all later ones.
    pub(crate) fn bookmark(&self) -> String {
        let _known = self.records.known(&self.mark);
        Records::next_name()
    }

    /// Oldest first.
    pub(crate) fn records_after(&self, bookmark: &str) -> impl Iterator<Item = Record> + use<'_> {
        let known = self.records.known(&self.mark);
        let later = known.by_name.range::<str, _>((Bound::Excluded(bookmark), Bound::Unbounded));
        later.cloned().collect::<Vec<_>>().into_iter().filter_map(|name| self.records.read(&name))
    }
}
