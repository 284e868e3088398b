//! The ledger's watch over one call, and what it hands to the gates afterwards.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use super::change::{CallInfo, Content, FileChange};
use super::presence::Presence;
use super::tracker::{RunningCall, Unreported};
use super::unfinished::Unfinished;
use super::watch::{Ending, Watch};
use super::{Config, Coverage, Judge, Record, Tracker};
use crate::check;
use crate::effects::{Change, Write};
use crate::messages::Text;
use crate::sys::runtime::lock;
use crate::workspace::{Workspace, disk};

/// A call that starts later than this after its scan is scanned again.
const FRESH: Duration = Duration::from_millis(250);
/// The most files whose text is held in memory for one call.
const MAX_HELD: usize = 50;

/// Dropping it forgets a call that did not run.
pub(crate) struct Capture {
    tracker: Arc<Tracker>,
    running: Arc<RunningCall>,
    scanned: Instant,
    held: Vec<HeldText>,
    /// One for each folder outside the workspace in which the call names a file.
    pub outside: Vec<Capture>,
}

/// What tells other processes that a call is running. Dropping it writes to the disk.
pub(crate) struct RunningMarks {
    _marks: Vec<(Option<Arc<Presence>>, Option<Unfinished>)>,
}

/// The text of a file that the call names, in case the store has no copy of it.
struct HeldText {
    file: String,
    text: Option<String>,
}

/// What a call changed, with what its session's jobs have changed meanwhile.
#[derive(Default)]
pub(crate) struct Changes {
    pub files: Vec<FileChange>,
    /// The names of the records that hold them.
    pub records: Vec<String>,
    /// The files outside the workspace that it names as written.
    pub outside: Vec<String>,
    /// What keeps the ledger from following or copying all files. `None` if it was not tried.
    pub limitations: Option<Vec<Text>>,
    tracker: Option<Arc<Tracker>>,
    held: Vec<HeldText>,
}

impl Capture {
    pub(crate) fn new(
        tracker: Arc<Tracker>,
        call: CallInfo,
        coverage: Coverage,
        config: Config,
        mut judge: Option<Judge>,
    ) -> Self {
        let schedule = judge.as_mut().map(|judge| std::mem::take(&mut judge.schedule));
        let watch =
            Arc::new(Watch::new(&tracker, config, &call.tool, schedule.unwrap_or_default()));
        let running = Arc::new(RunningCall {
            call,
            config,
            coverage: Mutex::new(coverage.clone()),
            foreseen: coverage,
            job: OnceLock::new(),
            unfinished: Mutex::default(),
            waiting: AtomicBool::new(true),
            changes: Mutex::default(),
            presence: Mutex::default(),
            judge,
            watch,
        });
        Self { tracker, running, scanned: Instant::now(), held: Vec::new(), outside: Vec::new() }
    }

    /// Makes the workspace's first scan, which is the slow one, without following the call yet.
    pub(crate) fn warm_up(self) {
        if !self.tracker.is_warm() {
            // The call may yet be refused, and its review is claiming the room for its copies.
            lock(&self.running.coverage).replaces_nothing();
            let _presence = self.tracker.acquire(&self.running.config);
            self.tracker.warm_up(&self.running);
        }
    }

    /// What changes from now on is the call's.
    pub(crate) fn begin(&mut self, writes: &[Write]) {
        *lock(&self.running.presence) = self.tracker.acquire(&self.running.config);
        self.tracker.begin(&self.running);
        let record = Record {
            is_outside: self.running.foreseen.is_outside,
            ..self.tracker.record_of(self.running.call.clone())
        };
        *lock(&self.running.unfinished) = self.tracker.announce(&record).ok();
        for other in &mut self.outside {
            other.begin(&[]);
        }
        self.running.watch.start();
        self.scanned = Instant::now();

        let outside = lock(&self.running.coverage).outside.clone();
        let inside = writes.iter().filter(|write| {
            write.change == Change::Content && !write.implied && write.target.set.is_none()
        });
        let inside = inside.map(|write| disk::resolve(&write.target.path).to_string());
        let files = outside.into_iter().chain(inside).take(MAX_HELD);
        self.held = files.map(|file| HeldText { text: check::read(&file).ok(), file }).collect();
    }

    /// The call waits for the person, who may edit meanwhile. This does not block.
    pub(crate) fn pause(&self) -> RunningMarks {
        let mut marks = Vec::new();
        for Self { running, .. } in [self].into_iter().chain(&self.outside) {
            running.waiting.store(true, Ordering::Relaxed);
            running.watch.has_waited.store(true, Ordering::Relaxed);
            marks.push((lock(&running.presence).take(), lock(&running.unfinished).take()));
        }
        RunningMarks { _marks: marks }
    }

    pub(crate) fn started(&self) -> jiff::Timestamp {
        self.running.call.started
    }

    pub(crate) fn is_running(&self) -> bool {
        !self.running.waiting.load(Ordering::Relaxed)
    }

    /// Whether the call can start without [`Self::begin`] again. This does not block.
    pub(crate) fn is_fresh(&self) -> bool {
        self.is_running() && self.scanned.elapsed() < FRESH
    }

    /// The call's command is over, or has gone to the background. [`Self::close`] comes next.
    pub(crate) fn stop_watching(&self, ending: Ending) {
        self.running.watch.stop(ending);
    }

    /// With a `job`, the call's command goes on, and is followed until that job ends.
    pub(crate) fn close(
        self,
        workspace: &Workspace,
        writes: &[Write],
        job: Option<String>,
    ) -> Changes {
        let Self { tracker, running, held, outside, .. } = self;
        running.watch.stop(Ending::Unfinished);
        for other in outside {
            other.tracker.end(&other.running, None);
        }
        lock(&running.coverage).add_writes(workspace, writes);
        tracker.end(&running, job);
        let mut unreported = tracker.changes_of_jobs(&running.call.session);
        unreported.take_from(&running);
        let limitations = running.foreseen.whole.then(|| tracker.limitations(&running.config));
        Changes {
            files: unreported.files,
            records: unreported.records,
            outside: lock(&running.coverage).outside.clone(),
            limitations,
            tracker: Some(tracker.clone()),
            held,
        }
    }
}

impl Changes {
    pub(crate) fn of_jobs(tracker: Arc<Tracker>, session: &str) -> Self {
        let Unreported { files, records } = tracker.changes_of_jobs(session);
        Self { files, records, tracker: Some(tracker), ..Self::default() }
    }

    /// The text that a file which the call names had before it.
    pub(crate) fn held_text(&self, file: &str) -> Option<&str> {
        self.held.iter().find(|held| held.file == file)?.text.as_deref()
    }

    /// One side of a change.
    pub(crate) fn text(&self, change: &FileChange, side: &Content) -> io::Result<String> {
        let tracker = self.tracker.as_ref().ok_or(io::ErrorKind::NotFound)?;
        let bytes = tracker.blobs.read(&tracker.file(&change.path), side.version.id);
        disk::into_text(bytes.ok_or(io::ErrorKind::NotFound)?)
    }
}
