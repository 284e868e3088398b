//! The time that gathering one call's facts may take. Past it, a walk of the disk ends as if it had
//! met too many files.
//!
//! Walks lie deep beneath the gates, and the ledger's must run to their end. So a budget is no
//! argument of theirs: it holds for the thread that is inside [`Budget::spend`].

use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::runtime::lock;

pub(crate) const SECONDS: u64 = 2;

thread_local!(static RUNNING: RefCell<Option<Running>> = const { RefCell::new(None) });

// A busy machine must change the result of no test, so a test says how much time there is.
#[cfg(test)]
thread_local! {
    pub(crate) static TIME_IN_TESTS: std::cell::Cell<Duration> =
        const { std::cell::Cell::new(Duration::from_hours(1)) };
}

/// Its clones share the time.
#[derive(Clone, Default)]
pub(crate) struct Budget(Arc<Account>);

#[derive(Default)]
struct Account {
    spent: Mutex<Duration>,
    has_cut_short: AtomicBool,
}

#[derive(Clone)]
struct Running {
    budget: Budget,
    deadline: Instant,
}

impl Budget {
    /// Runs `work` on what is left of the time. The time between two such calls is not counted.
    pub(crate) fn spend<T>(&self, work: impl FnOnce() -> T) -> T {
        if RUNNING.with_borrow(Option::is_some) {
            return work();
        }
        #[cfg(not(test))]
        let time = Duration::from_secs(SECONDS * super::parse_guard::DEBUG_FACTOR as u64);
        #[cfg(test)]
        let time = TIME_IN_TESTS.get();
        let started = Instant::now();
        let deadline = started + time.saturating_sub(*lock(&self.0.spent));
        let result = under(Some(Running { budget: self.clone(), deadline }), work);
        *lock(&self.0.spent) += started.elapsed();
        result
    }
}

fn under<T>(running: Option<Running>, work: impl FnOnce() -> T) -> T {
    /// Threads are used again, also after a panic.
    struct Restore(Option<Running>);
    impl Drop for Restore {
        fn drop(&mut self) {
            RUNNING.set(self.0.take());
        }
    }
    let _outer = Restore(RUNNING.replace(running));
    work()
}

/// `work` for another thread, on this one's budget.
pub(crate) fn shared_with<T, F: FnOnce() -> T>(work: F) -> impl FnOnce() -> T + use<T, F> {
    let running = RUNNING.with_borrow(Clone::clone);
    move || under(running, work)
}

/// Runs `work` to its end, since its result serves later calls too.
pub(crate) fn exempt<T>(work: impl FnOnce() -> T) -> T {
    under(None, work)
}

pub(crate) fn is_spent() -> bool {
    RUNNING.with_borrow(|running| running.as_ref().is_some_and(|it| Instant::now() >= it.deadline))
}

pub(crate) fn note_cut_short() {
    if let Some(running) = RUNNING.with_borrow(Clone::clone) {
        running.budget.0.has_cut_short.store(true, Ordering::Relaxed);
    }
}

/// Whether any walk for this call has ended early.
pub(crate) fn has_cut_short() -> bool {
    let of = |running: &Running| running.budget.0.has_cut_short.load(Ordering::Relaxed);
    RUNNING.with_borrow(|running| running.as_ref().is_some_and(of))
}

#[test]
fn time_that_is_spent_stays_spent_on_any_thread_and_binds_nothing_outside() {
    let budget = Budget::default();
    assert!(!budget.spend(is_spent));
    *lock(&budget.0.spent) += TIME_IN_TESTS.get();
    budget.clone().spend(|| {
        assert!(is_spent() && !exempt(is_spent));
        assert!(std::thread::spawn(shared_with(is_spent)).join().unwrap());
    });
    assert!(!is_spent() && !Budget::default().spend(is_spent));
}
