//! The one thread that writes the log and stored state, so that no hook waits for the disk.
//!
//! It belongs to the process, so a reload need not wait for what the old engine has queued.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Mutex, Once, PoisonError, mpsc};
use std::time::{Duration, Instant};

use super::runtime::lock;

/// The longest that the end of the process waits for a stalled disk. Hundreds of tests share
/// this one thread, so on a busy machine a test's writes can be far down the queue.
const PATIENCE: Duration = Duration::from_secs(if cfg!(test) { 300 } else { 5 });

struct DeferredWrite {
    due: Instant,
    work: Box<dyn FnOnce() + Send>,
}

/// Soonest first.
static JOBS: Mutex<Vec<DeferredWrite>> = Mutex::new(Vec::new());
static CHANGED: Condvar = Condvar::new();

/// Runs `work` once `delay` has passed. The delay lets one write serve many changes.
pub(crate) fn later(delay: Duration, work: impl FnOnce() + Send + 'static) {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        let _ = std::thread::Builder::new().name("strict-guard-writer".to_owned()).spawn(serve);
    });
    let due = Instant::now() + delay;
    let mut jobs = lock(&JOBS);
    let place = jobs.partition_point(|job| job.due <= due);
    jobs.insert(place, DeferredWrite { due, work: Box::new(work) });
    if place == 0 {
        CHANGED.notify_one();
    }
}

/// Makes all that is queued due now.
pub(crate) fn hurry() {
    let now = Instant::now();
    for job in lock(&JOBS).iter_mut() {
        job.due = job.due.min(now);
    }
    CHANGED.notify_one();
}

/// Blocks until all that is queued has been written.
pub(crate) fn finish() {
    hurry();
    let (done, finished) = mpsc::channel::<()>();
    later(Duration::ZERO, move || drop(done));
    let _ = finished.recv_timeout(PATIENCE);
}

fn serve() {
    loop {
        let job = next_job();
        // One job's panic must not end all later writes.
        let _ = catch_unwind(AssertUnwindSafe(job.work));
    }
}

fn next_job() -> DeferredWrite {
    let mut jobs = lock(&JOBS);
    loop {
        jobs = match jobs.first().map(|job| job.due.saturating_duration_since(Instant::now())) {
            Some(Duration::ZERO) => return jobs.remove(0),
            Some(wait) => {
                CHANGED.wait_timeout(jobs, wait).unwrap_or_else(PoisonError::into_inner).0
            }
            None => CHANGED.wait(jobs).unwrap_or_else(PoisonError::into_inner),
        };
    }
}
