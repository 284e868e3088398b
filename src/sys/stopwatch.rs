//! How long something has taken. In tests no time passes until the test says so, so that a busy
//! machine changes no result and no test has to sleep.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::runtime::lock;

/// It reads zero until it is started.
#[derive(Default)]
pub(crate) struct Stopwatch(Mutex<Reading>);

#[derive(Default)]
struct Reading {
    started: Option<Instant>,
    /// What has passed apart from the time since `started`.
    counted: Duration,
}

impl Stopwatch {
    pub(crate) fn restart(&self) {
        let started = (!cfg!(test)).then(Instant::now);
        *lock(&self.0) = Reading { started, counted: Duration::ZERO };
    }

    pub(crate) fn stop(&self) {
        let counted = self.elapsed();
        *lock(&self.0) = Reading { started: None, counted };
    }

    pub(crate) fn elapsed(&self) -> Duration {
        let Reading { started, counted } = *lock(&self.0);
        started.map_or(counted, |started| started.elapsed() + counted)
    }

    #[cfg(test)]
    pub(crate) fn skip(&self, time: Duration) {
        lock(&self.0).counted += time;
    }
}
