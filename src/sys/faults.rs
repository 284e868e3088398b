//! Lets a test press Stop at a chosen await of a hook.

use std::cell::Cell;
use std::future::{Future, pending, poll_fn};
use std::pin::pin;
use std::task::Poll;

thread_local! {
    /// How many more awaits the hook on this thread gets through.
    static AWAITS_LEFT: Cell<Option<usize>> = const { Cell::new(None) };
    static IS_STOPPED: Cell<bool> = const { Cell::new(false) };
}

pub(super) async fn at_await() {
    match AWAITS_LEFT.get() {
        None => {}
        Some(0) => {
            IS_STOPPED.set(true);
            pending().await
        }
        Some(left) => AWAITS_LEFT.set(Some(left - 1)),
    }
}

/// Runs `hook` and drops it at its await number `awaits`. `None` if it got that far.
pub(crate) fn stopped_at<T>(awaits: usize, hook: impl Future<Output = T>) -> Option<T> {
    AWAITS_LEFT.set(Some(awaits));
    let mut hook = pin!(hook);
    let result = super::runtime::block_on(poll_fn(|context| match hook.as_mut().poll(context) {
        Poll::Pending if IS_STOPPED.replace(false) => Poll::Ready(None),
        polled => polled.map(Some),
    }));
    AWAITS_LEFT.set(None);
    result
}
