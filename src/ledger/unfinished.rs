//! Work that has begun and has not been recorded: a call that is running, or an undo that is
//! changing files. Each is a record in the folder `open`, locked by the process that does it. So a
//! file there with no lock is the work of a process that was killed.

use std::fs::{File, TryLockError};
use std::io::{self, Write};
use std::path::PathBuf;

use super::records::Records;
use super::{FORMAT, Record, Tracker, undo};
use crate::messages::ledger as say;
use crate::sys::host::warn;
use crate::sys::private;
use crate::workspace::{disk, path};

/// Dropping it says that the work is recorded, or never began.
pub(super) struct Unfinished {
    pub file: PathBuf,
    lock: Option<File>,
    /// The work could not be recorded, so the next look must do that.
    pub stays: bool,
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        if !self.stays {
            let _ = private::remove(&self.file);
        }
        self.lock.take();
    }
}

impl Records {
    /// Each file in `open`, with whether its process still lives.
    pub(super) fn unfinished(&self) -> Vec<(String, File, bool)> {
        let folder = path::child(&self.folder, "open");
        let look = |name: &String| {
            let file = path::child(&folder, name);
            let open = File::open(&file).ok()?;
            let is_live = match open.try_lock() {
                Ok(()) => false,
                Err(TryLockError::WouldBlock) => true,
                // On a file system without locks, a process knows only its own.
                Err(TryLockError::Error(_)) => {
                    name.ends_with(&format!("-{}.json", std::process::id()))
                }
            };
            // Its owner may have finished between the listing and the lock.
            disk::exists(&file).then_some((file, open, is_live))
        };
        disk::names_in(&folder)
            .iter()
            .filter(|name| name.ends_with(".json"))
            .filter_map(look)
            .collect()
    }
}

pub(super) fn read(open: &File) -> Option<Record> {
    let record: Record = serde_json::from_reader(io::BufReader::new(open)).ok()?;
    (record.format == FORMAT).then_some(record)
}

impl Tracker {
    pub(super) fn announce(&self, record: &Record) -> io::Result<Unfinished> {
        let folder = path::child(&self.records.folder, "open");
        let file = PathBuf::from(path::child(&folder, &Records::next_name()));
        private::about_to_write(&file)?;
        private::create_folder(&folder)?;
        let mut fresh = tempfile::NamedTempFile::new_in(folder)?;
        // A file system without locks has nobody to tell.
        let _ = fresh.as_file().try_lock();
        fresh.write_all(&serde_json::to_vec(record)?)?;
        Ok(Unfinished { lock: Some(fresh.persist(&file)?), file, stays: false })
    }

    /// The calls that are running here, in any process. Each is `None` where its lock keeps others
    /// from reading it, as on Windows.
    pub(crate) fn running_calls(&self) -> Vec<Option<Record>> {
        let live = self.records.unfinished().into_iter().filter(|(_, _, is_live)| *is_live);
        let calls = live.map(|(_, open, _)| read(&open));
        calls.filter(|call| !call.as_ref().is_some_and(Record::is_undo)).collect()
    }

    /// Records what killed processes have left unfinished.
    pub(crate) fn recover(&self) {
        for (file, open, _) in self.records.unfinished().into_iter().filter(|one| !one.2) {
            let Some(mut record) = read(&open) else { continue };
            record.workspace = self.root.clone();
            if record.undoing.is_some() {
                undo::keep_what_was_done(&mut record);
                warn(&say::interrupted(record.files.len()).for_terminal());
            } else {
                record.was_killed = true;
            }
            if self.write(&record).1 {
                let _ = private::remove(file);
            }
        }
    }
}
