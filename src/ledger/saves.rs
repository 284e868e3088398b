//! The saves that no record holds, because no call or job was at work when they were made.

use std::sync::atomic::Ordering;
use std::time::SystemTime;

use super::tree::Difference;
use super::{Config, Coverage, Tracker};
use crate::sys::runtime::lock;
use crate::workspace::{disk, test_files};

impl Tracker {
    /// Scans, and gives the time of the last such save of a source file, in nanoseconds since 1970.
    pub(crate) fn last_save(&self, coverage: &Coverage, config: &Config) -> i64 {
        let _presence = self.acquire(config);
        self.scan_and_record(&mut lock(&self.seen), coverage, config, None);
        self.last_save.load(Ordering::Relaxed)
    }

    pub(super) fn note_saves(&self, found: &[Difference]) {
        let now = disk::nanoseconds(SystemTime::now());
        let is_source =
            |one: &&Difference| !one.ignored && test_files::language(one.path.as_str()).is_some();
        for saved in found.iter().filter(is_source) {
            // Nothing tells when a file was deleted.
            let stamp = disk::stamp(&self.file(&saved.path));
            let time = stamp.map_or(now, |stamp| stamp.modified.max(stamp.changed).min(now));
            self.last_save.fetch_max(time, Ordering::Relaxed);
        }
    }
}
