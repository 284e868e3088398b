//! One workspace's ledger: its files as last seen, and what is running in it.
//!
//! Whatever a scan finds happened since the last one, so it belongs to what ran in between.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, Weak};
use std::time::SystemTime;

use super::attribute::{ChangeBuilder, Interval};
use super::blobs::Blobs;
use super::change::{CallInfo, FileChange, FolderChange, Kept, Origin, Record};
use super::coverage::Coverage;
use super::presence::{self, Presence};
use super::records::{Authors, Records};
use super::scan::Snapshot;
use super::tree::{Differences, Folder};
use super::unfinished::Unfinished;
use super::{Config, FORMAT, prune};
use crate::sys::runtime::lock;
use crate::workspace::git::BlobId;
use crate::workspace::{RealPath, RelPath, disk};

/// What jobs have changed is kept for the gates up to this many files.
const MAX_UNREPORTED: usize = 10_000;
/// In one record, the deleted names that were not followed.
const MAX_LOST: usize = 100;

pub(crate) struct Tracker {
    pub root: RealPath,
    pub(super) blobs: Arc<Blobs>,
    pub(super) records: Records,
    /// The file by which other processes see this tracker at work.
    pub(super) mark: String,
    presence: Mutex<Weak<Presence>>,
    /// Held for a whole scan.
    pub(super) seen: Mutex<Snapshot>,
    /// ScanLock from `seen`, so that a review need not wait for a scan.
    pub(super) authors: Mutex<Authors>,
    /// How many records [`Self::visit_new_records`] has handed out.
    pub(super) visited: Mutex<usize>,
    activity: Mutex<Activity>,
    pub(super) copies_ignored: AtomicBool,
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

/// Who may have changed files since the last scan.
struct PossibleAuthors {
    /// The one whose scan this is comes last.
    calls: Vec<Arc<RunningCall>>,
    jobs: Vec<Arc<RunningCall>>,
    other_process: bool,
}

impl PossibleAuthors {
    fn sessions_beside(&self, running: &RunningCall) -> Vec<String> {
        let sessions = self.calls.iter().chain(&self.jobs).map(|other| &other.call.session);
        sessions.filter(|session| **session != running.call.session).cloned().collect()
    }

    /// Whose change this is; `None` for the person's.
    fn of(&self, file: &RelPath) -> Option<(&Arc<RunningCall>, Origin)> {
        let writes = |running: &&Arc<RunningCall>| {
            let coverage = lock(&running.coverage);
            coverage.writes(file) || coverage.leads_to_write(file)
        };
        let mut open = self.calls.iter().filter(|running| lock(&running.coverage).whole);
        if let Some(writer) = self.calls.iter().rfind(writes) {
            return Some((writer, Origin::Agent));
        }
        if let Some(last) = open.next_back() {
            let is_alone =
                !self.other_process && open.all(|other| other.call.session == last.call.session);
            return Some((last, if is_alone { Origin::Agent } else { Origin::Unknown }));
        }
        match self.jobs.iter().rfind(writes) {
            // A job that goes on to run a server may be long done with the files that it names.
            Some(writer) if writer.foreseen.whole => Some((writer, Origin::Unknown)),
            Some(writer) => Some((writer, Origin::Agent)),
            None => Some((self.jobs.last()?, Origin::Unknown)),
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
            authors: Mutex::default(),
            visited: Mutex::default(),
            activity: Mutex::default(),
            copies_ignored: AtomicBool::new(false),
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
        self.scan_for(&mut lock(&self.seen), running);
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

    fn scan_and_record(
        &self,
        seen: &mut Snapshot,
        coverage: &Coverage,
        config: &Config,
        scanning: Option<&Arc<RunningCall>>,
    ) {
        let since = if coverage.whole { seen.scanned_whole } else { seen.scanned };
        let (mut found, repos) = self.scan(seen, coverage, config);
        let authors_at_work = self.authors_at_work(scanning, since);
        let Some(since) = since else { return };
        if authors_at_work.calls.is_empty() && authors_at_work.jobs.is_empty() {
            return;
        }
        let mut authors = lock(&self.authors);
        if !found.files.is_empty() {
            authors.catch_up(self);
        }
        found.files.sort_by(|one, other| one.path.cmp(&other.path));
        let builder = ChangeBuilder {
            root: &self.root,
            blobs: &self.blobs,
            config,
            authors: &authors,
            repos: &repos,
            // A file tool moves nothing in.
            since: if coverage.whole { disk::nanoseconds(since) } else { 0 },
            deleted: found.files.iter().filter(|difference| difference.after.is_none()).collect(),
        };
        let renames = builder.renames();
        let copies = copied_content(&mut seen.tree, &found);
        // Where ignored files come and go together, a database may be managing them.
        let written = found.files.iter().filter(|one| one.ignored && one.after.is_some());
        let in_use: HashSet<_> = written.filter_map(|one| one.path.parents().next()).collect();

        for running in authors_at_work.calls.iter().chain(&authors_at_work.jobs) {
            let origin_of = |path: &RelPath| {
                let (suspect, origin) = authors_at_work.of(path)?;
                Arc::ptr_eq(suspect, running).then_some(origin)
            };
            let mut record = self.record_of(running.call.clone());
            let mut for_gates = Vec::new();
            record.is_outside = running.foreseen.is_outside;
            record.job = running.job.get().cloned();
            record.overlapped = authors_at_work.sessions_beside(running);
            for difference in &found.files {
                let Some(origin) = origin_of(&difference.path) else { continue };
                let named = lock(&running.coverage).names(&difference.path);
                let mut change = builder.change(difference, origin, named, &renames);
                change.copied |= difference.after.is_some_and(|after| copies.contains(&after.id));
                change.foreseen = running.foreseen.writes(&change.path);
                // A file outside the workspace may well be a secret.
                change.ignored |= running.foreseen.is_outside;
                let is_unasked =
                    change.ignored && !named && !running.foreseen.points_at(&change.path);
                let folder = change.path.parents().next().unwrap_or_default();
                change.incidental =
                    is_unasked && (change.after.is_some() || in_use.contains(&folder));
                if is_unasked && change.before.is_none() {
                    continue;
                }
                for_gates.extend((!is_unasked).then(|| change.clone()));
                record.files.push(change);
            }
            for folder in &found.folders {
                let Some(origin) = origin_of(&folder.path) else { continue };
                let (path, before, after) = (folder.path.clone(), folder.before, folder.after);
                record.folders.push(FolderChange { path, before, after, origin });
            }
            let is_own = |path: &&RelPath| origin_of(path) == Some(Origin::Agent);
            if is_own(&&RelPath::default().child(".git")) {
                record.moved_head = repos.values().any(Interval::moved_head);
                record.moved_index = repos.values().any(Interval::moved_index);
                record.refs = repos.iter().flat_map(|(root, repo)| repo.moved_refs(root)).collect();
            }
            if !running.call.manages_worktrees {
                let was_in_own = |path: &&RelPath| {
                    path.parents().any(|above| running.foreseen.writes_file(&above))
                };
                record.lost = found
                    .lost
                    .iter()
                    .filter(|path| is_own(path) || was_in_own(path))
                    .take(MAX_LOST)
                    .cloned()
                    .collect();
            }
            let has_changes = !record.files.is_empty() || !record.folders.is_empty();
            if has_changes || record.moved_index || record.has_lasting_effect() {
                record.branches =
                    repos.iter().map(|(root, repo)| (root.clone(), repo.branch())).collect();
                lock(&running.changes).records.push(self.write(&record).0);
            }
            let mut unreported = lock(&running.changes);
            if unreported.files.len() < MAX_UNREPORTED {
                unreported.files.extend(for_gates);
            }
        }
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

/// The content of new files that a file which is not new holds too.
fn copied_content(tree: &mut Folder, found: &Differences) -> HashSet<BlobId> {
    let mut surplus = std::collections::HashMap::<BlobId, isize>::new();
    for after in found.files.iter().filter_map(|difference| difference.after) {
        *surplus.entry(after.id).or_default() -= 1;
    }
    if found.files.iter().any(|difference| difference.before.is_none()) {
        tree.each_file(&mut |file| {
            if let Some(count) = file.version.and_then(|version| surplus.get_mut(&version.id)) {
                *count += 1;
            }
        });
    }
    surplus.into_iter().filter(|(_, count)| *count > 0).map(|(id, _)| id).collect()
}
