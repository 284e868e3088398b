//! Where work runs. Each hook has a thread of its own, so the code that it calls may block on the
//! disk. It awaits only dsh, the model and child processes, and those are where Stop ends it.

use std::future::Future;
use std::io;
use std::pin::Pin;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use tokio::runtime::{Builder, Runtime};

/// Address space reserved for each thread's stack. Only touched pages cost memory.
pub(crate) const STACK_BYTES: usize = 256 << 20;

pub(crate) type Borrowing<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;
pub(crate) type Task<T> = Borrowing<'static, T>;

/// The process-wide runtime, started on first use so that loading the addon starts no thread.
pub(crate) fn runtime() -> Result<&'static Runtime, &'static io::Error> {
    static RUNTIME: LazyLock<io::Result<Runtime>> = LazyLock::new(|| {
        let mut builder = Builder::new_multi_thread();
        builder
            .worker_threads(2)
            .thread_name("strict-guard")
            .thread_stack_size(STACK_BYTES)
            .enable_time()
            .build()
    });
    RUNTIME.as_ref()
}

/// Starts `work` at once. It runs to its end even if nobody waits for it. `None` if it panicked.
pub(crate) fn detached<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> impl Future<Output = Option<T>> {
    let running = runtime().map(|runtime| runtime.spawn_blocking(work));
    async move {
        #[cfg(test)]
        super::faults::at_await().await;
        running.ok()?.await.ok()
    }
}

/// Runs `work`, whose parallel iterators use a pool of a few threads that is started on first use.
pub(crate) fn in_parallel<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static POOL: LazyLock<Option<rayon::ThreadPool>> = LazyLock::new(|| {
        let threads = std::thread::available_parallelism().map_or(2, |cores| cores.get().min(4));
        // A walk takes a frame for each level of folders.
        let builder = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
        builder.thread_name(|_| "strict-guard-scan".to_owned()).build().ok()
    });
    match &*POOL {
        Some(pool) => pool.install(work),
        None => work(),
    }
}

/// Locks without caring about poison: one caught panic must not disable the guard.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(any(test, feature = "fuzzing"))]
#[expect(clippy::unwrap_used, reason = "only tests and fuzzers block")]
pub(crate) fn block_on<T>(future: impl Future<Output = T>) -> T {
    runtime().unwrap().block_on(future)
}
