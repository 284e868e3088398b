//! One workspace's ledger: its files as last seen, and what is running in it.
//!
//! Whatever a scan finds happened since the last one, so it belongs to what ran in between.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, Weak};
use std::time::SystemTime;

use super::blobs::Blobs;
use super::change::{CallInfo, FileChange, Kept, Record};
use super::change_builder::copy_crlf_checkouts;
use super::claims::PossibleAuthors;
use super::coverage::Coverage;
use super::ownership::LastOwners;
use super::presence::{self, Presence};
use super::recording::Recording;
use super::records::Records;
use super::scan::Snapshot;
use super::tree::Difference;
use super::unfinished::Unfinished;
use super::watch::Watch;
use super::{Config, Doubt, FORMAT, Judge, prune};
use crate::sys::bounded::Bounded;
use crate::sys::runtime::lock;
use crate::workspace::git::BlobId;
use crate::workspace::{RealPath, RelPath, disk};

pub(crate) struct Tracker {
    pub root: RealPath,
    pub(super) blobs: Arc<Blobs>,
    pub(super) records: Records,
    /// The file by which other processes see this tracker at work.
    pub(super) mark: String,
    presence: Mutex<Weak<Presence>>,
    /// Held for a whole scan.
    pub(super) seen: Mutex<Snapshot>,
    /// Apart from `seen`, so that a review need not wait for a scan.
    pub(super) last_owners: Mutex<LastOwners>,
    /// How many records [`Self::visit_new_records`] has handed out.
    pub(super) visited: Mutex<usize>,
    activity: Mutex<Activity>,
    pub(super) copies_ignored: AtomicBool,
    pub(super) saves: Mutex<Bounded<RelPath, i64, 256>>,
}

#[derive(Default)]
struct Activity {
    calls: Vec<Weak<RunningCall>>,
    jobs: Vec<BackgroundJob>,
}

/// A call between its two hooks, or the job that it left.
pub(super) struct RunningCall {
    pub call: CallInfo,
    pub config: Config,
    pub coverage: Mutex<Coverage>,
    /// The same, as it was before the call ran.
    pub foreseen: Coverage,
    pub job: OnceLock<String>,
    pub unfinished: Mutex<Option<Unfinished>>,
    /// It waits at the approval prompt, so it is changing nothing.
    pub waiting: AtomicBool,
    /// What scans have found of it, and its gates have not seen.
    pub changes: Mutex<Unreported>,
    pub presence: Mutex<Option<Arc<Presence>>>,
    /// `None` for a folder outside the workspace, where only what the call names is followed.
    pub judge: Option<Judge>,
    pub watch: Arc<Watch>,
}

impl RunningCall {
    /// For a change that its text did not foresee. `None` if that change is the agent's.
    pub(super) fn doubt(&self, change: &Difference) -> Option<Doubt> {
        self.judge.as_ref()?.doubt(change, self.watch.stopwatch.elapsed(), &self.watch.blobs)
    }

    /// The same, for a change of which nothing is known but that it came during the call.
    pub(super) fn doubt_by_time(&self) -> Option<Doubt> {
        self.judge.as_ref()?.doubt_by_time(self.watch.stopwatch.elapsed())
    }
}

#[derive(Default)]
pub(super) struct Unreported {
    pub files: Vec<FileChange>,
    pub records: Vec<String>,
}

impl Unreported {
    pub(super) fn take_from(&mut self, running: &RunningCall) {
        let Self { files, records } = std::mem::take(&mut *lock(&running.changes));
        self.files.extend(files);
        self.records.extend(records);
    }
}

struct BackgroundJob {
    id: String,
    running: Arc<RunningCall>,
    /// It stays listed until its changes have been handed over.
    has_ended: bool,
}

pub(super) struct ScanLock<'a> {
    tracker: &'a Tracker,
    seen: MutexGuard<'a, Snapshot>,
    files: Coverage,
    config: &'a Config,
}

impl Drop for ScanLock<'_> {
    fn drop(&mut self) {
        if self.seen.scanned.is_some() {
            self.tracker.scan(&mut self.seen, &self.files, self.config);
        }
    }
}

impl Tracker {
    pub(super) fn new(blobs: Arc<Blobs>, root: RealPath) -> Self {
        let records = Records::of(&blobs.store, &root);
        let mark =
            format!("{}/marks/{}", records.folder, Records::next_name().trim_end_matches(".json"));
        Self {
            root,
            blobs,
            records,
            mark,
            presence: Mutex::default(),
            seen: Mutex::default(),
            last_owners: Mutex::default(),
            visited: Mutex::default(),
            activity: Mutex::default(),
            copies_ignored: AtomicBool::new(false),
            saves: Mutex::default(),
        }
    }

    /// Whether a call or a job may be changing files now.
    pub(crate) fn is_busy(&self) -> bool {
        let activity = lock(&self.activity);
        let mut calls = activity.calls.iter().filter_map(Weak::upgrade);
        activity.jobs.iter().any(|job| !job.has_ended)
            || calls.any(|running| !running.waiting.load(Ordering::Relaxed))
    }

    /// The same, for a call of another process.
    pub(super) fn is_busy_elsewhere(&self) -> bool {
        presence::others_at_work(&self.mark, SystemTime::now())
    }

    pub(super) fn follows(&self, job: &str) -> bool {
        lock(&self.activity).jobs.iter().any(|other| other.id == job && !other.has_ended)
    }

    /// Whether a job is running, or has left changes that no gate has seen.
    pub(crate) fn has_jobs(&self) -> bool {
        !lock(&self.activity).jobs.is_empty()
    }

    /// Makes room in the store, and tells other processes that this one is at work.
    pub(super) fn acquire(&self, config: &Config) -> Option<Arc<Presence>> {
        let mut shared = lock(&self.presence);
        if let Some(presence) = shared.upgrade() {
            return Some(presence);
        }
        prune::if_due(&self.blobs, config, || self.copies_in_use());
        let announced = Presence::announce(&self.blobs.store, &self.mark);
        let presence = Arc::new(announced.inspect_err(|error| self.blobs.report(error)).ok()?);
        *shared = Arc::downgrade(&presence);
        Some(presence)
    }

    pub(super) fn copies_in_use(&self) -> HashSet<BlobId> {
        let mut ids = HashSet::new();
        lock(&self.seen).tree.each_file(&mut |file| {
            ids.extend(
                file.version
                    .filter(|version| version.kept == Kept::Stored)
                    .map(|version| version.id),
            );
        });
        ids
    }

    /// Scans, and from then on counts `running` among those that change files.
    pub(super) fn begin(&self, running: &Arc<RunningCall>) {
        running.waiting.store(true, Ordering::Relaxed);
        let mut seen = lock(&self.seen);
        if lock(&running.coverage).whole && !self.is_busy() {
            seen.widen_if_due(&running.call);
        }
        self.scan_for(&mut seen, running);
        let mut activity = lock(&self.activity);
        activity
            .calls
            .retain(|other| other.strong_count() > 0 && other.as_ptr() != Arc::as_ptr(running));
        activity.calls.push(Arc::downgrade(running));
        running.waiting.store(false, Ordering::Relaxed);
    }

    /// Scans for the last time on behalf of `running`, which may go on as a job.
    pub(super) fn end(&self, running: &Arc<RunningCall>, job: Option<String>) {
        let mut seen = lock(&self.seen);
        running.waiting.store(false, Ordering::Relaxed);
        self.scan_for(&mut seen, running);
        let mut activity = lock(&self.activity);
        activity.calls.retain(|other| other.as_ptr() != Arc::as_ptr(running));
        if let Some(id) = job {
            running.job.get_or_init(|| id.clone());
            activity.jobs.retain(|job| job.id != id);
            activity.jobs.push(BackgroundJob { id, running: running.clone(), has_ended: false });
        }
        lock(&running.unfinished).take();
        lock(&running.presence).take();
    }

    /// Records what background jobs have changed so far.
    pub(crate) fn scan_jobs(&self, ended: Option<&str>) {
        let live = lock(&self.activity)
            .jobs
            .iter()
            .rfind(|job| !job.has_ended)
            .map(|job| job.running.clone());
        let Some(running) = live else { return };
        self.scan_for(&mut lock(&self.seen), &running);
        for job in lock(&self.activity).jobs.iter_mut().filter(|job| Some(job.id.as_str()) == ended)
        {
            job.has_ended = true;
        }
    }

    /// What the jobs of a root session have changed since it last asked.
    pub(super) fn changes_of_jobs(&self, session: &str) -> Unreported {
        let (jobs, mut changes) = (&mut lock(&self.activity).jobs, Unreported::default());
        for job in jobs.iter().filter(|job| job.running.call.session == session) {
            changes.take_from(&job.running);
        }
        jobs.retain(|job| !job.has_ended || !lock(&job.running.changes).files.is_empty());
        changes
    }

    /// The jobs of a root session that are running.
    pub(crate) fn jobs_of(&self, session: &str) -> Vec<String> {
        let jobs = &lock(&self.activity).jobs;
        let own = jobs.iter().filter(|job| !job.has_ended && job.running.call.session == session);
        own.map(|job| job.id.clone()).collect()
    }

    /// Has the running calls go on for `time`, with the files as they are now.
    #[cfg(test)]
    pub(crate) fn let_pass(&self, time: std::time::Duration) {
        for running in lock(&self.activity).calls.iter().filter_map(Weak::upgrade) {
            running.watch.look();
            running.watch.look();
            running.watch.stopwatch.skip(time);
        }
    }

    /// Whether a whole scan has been made, so that the next will be quick.
    pub(super) fn is_warm(&self) -> bool {
        lock(&self.seen).scanned_whole.is_some()
    }

    /// Until the result is dropped, no scan takes a change to `files` for a call's doing.
    pub(super) fn lock_out_scans<'a>(
        &'a self,
        files: Coverage,
        config: &'a Config,
    ) -> ScanLock<'a> {
        let mut seen = lock(&self.seen);
        if seen.scanned.is_some() {
            self.scan_and_record(&mut seen, &files, config, None);
        }
        ScanLock { tracker: self, seen, files, config }
    }

    pub(super) fn scan_for(&self, seen: &mut Snapshot, running: &Arc<RunningCall>) {
        let coverage = lock(&running.coverage).clone();
        self.scan_and_record(seen, &coverage, &running.config, Some(running));
    }

    pub(super) fn warm_up(&self, running: &Arc<RunningCall>) {
        let mut seen = lock(&self.seen);
        // The call may have got here first. A scan while it runs could see half of a rename.
        if seen.scanned_whole.is_none() {
            self.scan_for(&mut seen, running);
        }
    }

    fn authors_at_work(
        &self,
        scanning: Option<&Arc<RunningCall>>,
        since: Option<SystemTime>,
    ) -> PossibleAuthors {
        let activity = lock(&self.activity);
        let mut calls: Vec<_> = activity.calls.iter().filter_map(Weak::upgrade).collect();
        calls.retain(|running| !running.waiting.load(Ordering::Relaxed));
        calls.sort_by_key(|running| scanning.is_some_and(|own| Arc::ptr_eq(own, running)));
        let jobs = activity.jobs.iter().filter(|job| !job.has_ended).map(|job| job.running.clone());
        let other_process = !calls.is_empty()
            && since.is_some_and(|time| presence::others_at_work(&self.mark, time));
        PossibleAuthors { calls, jobs: jobs.collect(), other_process }
    }

    pub(super) fn scan_and_record(
        &self,
        seen: &mut Snapshot,
        coverage: &Coverage,
        config: &Config,
        scanning: Option<&Arc<RunningCall>>,
    ) {
        // Even the first whole scan can find a change, in a file that a running call has named.
        let since = seen.scanned_whole.filter(|_| coverage.whole).or(seen.scanned);
        let (mut found, repos) = self.scan(seen, coverage, config);
        let authors_at_work = self.authors_at_work(scanning, since);
        let Some(since) = since else { return };
        if authors_at_work.calls.is_empty() && authors_at_work.jobs.is_empty() {
            return self.note_saves(&found.files);
        }
        copy_crlf_checkouts(&mut found.files, &repos, self, config);
        found.files.sort_by(|one, other| one.path.cmp(&other.path));
        let (authors, since) = (&authors_at_work, coverage.whole.then_some(since));
        Recording { tracker: self, config, authors, found: &found, repos: &repos, since }
            .write(&mut seen.tree);
    }

    pub(super) fn record_of(&self, call: CallInfo) -> Record {
        Record { format: FORMAT, workspace: self.root.clone(), call, ..Record::default() }
    }

    /// Gives the record's name, and whether it has reached the disk.
    pub(super) fn write(&self, record: &Record) -> (String, bool) {
        let (name, written) = self.records.write(record);
        match &written {
            Ok(size) => lock(&self.blobs.usage).used += size,
            Err(error) => self.blobs.report(error),
        }
        (name, written.is_ok())
    }

    /// What `file` held as `id`, if a copy is left.
    pub(crate) fn content(&self, file: &RealPath, id: BlobId) -> Option<Vec<u8>> {
        self.blobs.read(file, id)
    }

    pub(super) fn file(&self, name: &RelPath) -> RealPath {
        self.root.join(name)
    }

    /// Whether the ledger has ever recorded anything here.
    pub(crate) fn has_records(&self) -> bool {
        let mut records =
            self.records.names().into_iter().filter_map(|name| self.records.read(&name));
        disk::is_dir(&self.records.links_folder()) || records.any(|record| !record.is_outside)
    }
}
