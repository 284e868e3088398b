//! One workspace's records: a JSON file each, so that writers need no lock and a crash tears none.

use std::collections::{HashMap, HashSet};
use std::io;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::SystemTime;

use super::FORMAT;
use super::change::{Origin, Owner, Record};
use crate::messages::ledger as say;
use crate::sys::host::warn;
use crate::sys::private;
use crate::sys::text::digest;
use crate::workspace::git::BlobId;
use crate::workspace::{RealPath, RelPath, disk, path};

pub(super) struct Records {
    pub folder: String,
}

impl Records {
    pub(super) fn of(store: &str, workspace: &RealPath) -> Self {
        Self { folder: format!("{store}/workspaces/{:.32}", digest([&**workspace])) }
    }

    /// A name that sorts after those of all earlier records.
    pub(super) fn next_name() -> String {
        static LAST: AtomicI64 = AtomicI64::new(0);
        LAST.fetch_max(disk::nanoseconds(SystemTime::now()), Ordering::Relaxed);
        format!("{:020}-{}.json", LAST.fetch_add(1, Ordering::Relaxed), std::process::id())
    }

    /// Gives the bytes written.
    pub(super) fn write(&self, name: &str, record: &Record) -> io::Result<u64> {
        let bytes = serde_json::to_vec(record)?;
        private::replace(path::child(&self.folder, name), &bytes)?;
        Ok(bytes.len() as u64)
    }

    /// Oldest first.
    pub(super) fn names(&self) -> Vec<String> {
        let mut names = disk::names_in(&self.folder);
        names.retain(|name| name.ends_with(".json"));
        names.sort();
        names
    }

    /// A damaged record is set aside and reported, and the others stand.
    pub(super) fn read(&self, name: &str) -> Option<Record> {
        let file = path::child(&self.folder, name);
        let cause = match serde_json::from_slice::<Record>(&std::fs::read(&file).ok()?) {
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

    pub(super) fn all(&self) -> Vec<Record> {
        self.names().iter().filter_map(|name| self.read(name)).collect()
    }
}

/// Whose work the last recorded content of each file is.
#[derive(Default)]
pub(super) struct Authors {
    read: HashSet<String>,
    latest: HashMap<RelPath, Authored>,
}

struct Authored {
    id: BlobId,
    owner: Owner,
}

impl Authors {
    /// Takes in the records that are new, whichever process wrote them.
    pub(super) fn catch_up(&mut self, records: &Records) {
        for name in records.names() {
            if self.read.contains(&name) {
                continue;
            }
            let changes = records.read(&name).map(|record| record.files).unwrap_or_default();
            for change in changes {
                match change.after.filter(|_| change.origin != Origin::Git) {
                    Some(after) => {
                        let authored = Authored { id: after.version.id, owner: after.owner };
                        self.latest.insert(change.path, authored);
                    }
                    None => {
                        self.latest.remove(&change.path);
                    }
                }
            }
            self.read.insert(name);
        }
    }

    /// For content that is not in HEAD.
    pub(super) fn owner(&self, file: &RelPath, id: BlobId) -> Owner {
        match self.latest.get(file) {
            Some(Authored { id: written, owner })
                if *written == id && *owner != Owner::Committed =>
            {
                *owner
            }
            _ => Owner::Person,
        }
    }
}
