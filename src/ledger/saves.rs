//! The saves that no record holds, because no call or job was at work when they were made.

use std::time::SystemTime;

use super::tree::Difference;
use super::{Config, Coverage, Tracker};
use crate::sys::runtime::lock;
use crate::workspace::{RelPath, disk, path, test_files};

impl Tracker {
    /// Scans, and gives the source files that were saved last, each with the time of that in
    /// nanoseconds since 1970.
    pub(crate) fn saves(&self, coverage: &Coverage, config: &Config) -> Vec<(RelPath, i64)> {
        let _presence = self.acquire(config);
        self.scan_and_record(&mut lock(&self.seen), coverage, config, None);
        lock(&self.saves).iter().map(|(file, time)| (file.clone(), *time)).collect()
    }

    pub(super) fn note_saves(&self, found: &[Difference]) {
        let now = disk::nanoseconds(SystemTime::now());
        let is_source =
            |one: &&Difference| !one.ignored && test_files::language(one.path.as_str()).is_some();
        for saved in found.iter().filter(is_source) {
            // A file was deleted no later than its folder last changed.
            let stamp = path::ancestors(&self.file(&saved.path)).find_map(disk::stamp);
            let time = stamp.map_or(now, |stamp| stamp.modified.max(stamp.changed).min(now));
            lock(&self.saves).put(saved.path.clone(), time);
        }
    }
}
