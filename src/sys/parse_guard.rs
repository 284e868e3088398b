//! The one way to run a parser. A stack overflow or a runaway parse in an addon kills the whole
//! agent, so input is limited in size and nesting, gets a stack it cannot overflow, and has a
//! deadline.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, Once, mpsc};
use std::time::{Duration, Instant};

use crate::sys::runtime::{STACK_BYTES, lock, runtime};

/// The deepest of 9,874 real files measured 120.
const MAX_BRACKET_DEPTH: usize = 256;
/// Tokens in a row with no comma, semicolon or line end: `!!!…` and `a=>a=>…` nest without
/// brackets.
const MAX_RUN: usize = 20_000;
/// A thread cannot be stopped, so this bounds the cores that runaway parses can take.
const MAX_ABANDONED: usize = 2;
/// Unoptimised parsers have larger frames and run slower.
pub(super) const DEBUG_FACTOR: usize = if cfg!(debug_assertions) { 4 } else { 1 };

#[derive(Debug, Clone, Copy)]
pub(crate) struct Limits {
    pub max_bytes: usize,
    /// Stack that the parser can use per byte of input, at worst.
    pub stack_per_byte: usize,
}

impl Limits {
    pub(crate) const SOURCE: Self = Self { max_bytes: 2 << 20, stack_per_byte: 2 << 10 };
    /// For parsers that bound their own recursion.
    pub(crate) const DATA: Self = Self { max_bytes: 2 << 20, stack_per_byte: 0 };
    /// For Rust and the shells, whose parsers need the most stack and memory.
    pub(crate) const HEAVY: Self = Self { max_bytes: 256 << 10, stack_per_byte: 8 << 10 };

    fn stack(self, bytes: usize) -> usize {
        (bytes * self.stack_per_byte + (8 << 20)) * DEBUG_FACTOR
    }
}

/// Why a parse gave no answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum LimitExceeded {
    /// The input is longer than this many bytes.
    TooLarge(usize),
    /// The input nests deeper than the parser handles in good time.
    TooDeep,
    /// The parse passed its deadline and was abandoned.
    Deadline,
    /// Abandoned parses still run, or no thread could be started.
    Busy,
    /// The parser panicked.
    Crashed,
    /// What a git command changes depends on a repository in a format that cannot be read.
    RepoFormat,
}

/// A linear scan for absurd nesting, blind to strings and comments so that it fits every language.
pub(crate) fn scan(text: &str) -> Result<(), LimitExceeded> {
    let (mut depth, mut run, mut last) = (0usize, 0usize, b' ');
    let mut in_word = false;
    let is_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii();
    for byte in text.bytes() {
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            b',' | b';' => run = 0,
            // A line that ends in an operator goes on.
            b'\n' if !b"!~+-*&|=<?.\\".contains(&last) => run = 0,
            _ => {}
        }
        if !byte.is_ascii_whitespace() {
            run += usize::from(!(in_word && is_word(byte)));
            last = byte;
        }
        in_word = is_word(byte);
        if depth > MAX_BRACKET_DEPTH || run > MAX_RUN {
            return Err(LimitExceeded::TooDeep);
        }
    }
    Ok(())
}

thread_local!(static CATCHING: Cell<bool> = const { Cell::new(false) });

/// Runs `parse` here and now, with a panic caught and kept off stderr. For input known to be small
/// and shallow.
pub(crate) fn catch<T>(parse: impl FnOnce() -> T) -> Result<T, LimitExceeded> {
    static QUIET: Once = Once::new();
    QUIET.call_once(|| {
        let loud = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !CATCHING.get() {
                loud(info);
            }
        }));
    });
    let outer = CATCHING.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(parse));
    CATCHING.set(outer);
    result.map_err(|_| LimitExceeded::Crashed)
}

/// Runs `parse`, whose input is `bytes` long, on a worker thread.
pub(crate) fn run<T: Send + 'static>(
    limits: Limits,
    bytes: usize,
    parse: impl FnOnce() -> Result<T, LimitExceeded> + Send + 'static,
) -> Result<T, LimitExceeded> {
    static RUNNING: Deadlines = Mutex::new(Vec::new());
    if bytes > limits.max_bytes {
        return Err(LimitExceeded::TooLarge(limits.max_bytes));
    }
    let stack = limits.stack(bytes);
    let patience = Duration::from_millis(((2_000 + bytes / 500) * DEBUG_FACTOR) as u64);
    supervise(&RUNNING, stack, patience, parse)
}

/// Parses `text` in the course of another parse, whose deadline it shares, on a stack of its own.
pub(crate) fn nested<T: Send>(
    limits: Limits,
    text: &str,
    parse: impl FnOnce() -> T + Send,
) -> Option<T> {
    scan(text).ok().filter(|()| text.len() <= limits.max_bytes)?;
    std::thread::scope(|scope| {
        let builder = std::thread::Builder::new().stack_size(limits.stack(text.len()));
        builder.spawn_scoped(scope, || catch(parse)).ok()?.join().ok()?.ok()
    })
}

/// The deadline of each parse that is running.
type Deadlines = Mutex<Vec<Instant>>;

/// The parse's own thread holds this, so it counts even after it was abandoned.
struct RunningParse(&'static Deadlines, Instant);

impl Drop for RunningParse {
    fn drop(&mut self) {
        let mut deadlines = lock(self.0);
        if let Some(at) = deadlines.iter().position(|deadline| *deadline == self.1) {
            deadlines.swap_remove(at);
        }
    }
}

fn supervise<T: Send + 'static>(
    deadlines: &'static Deadlines,
    stack: usize,
    patience: Duration,
    parse: impl FnOnce() -> Result<T, LimitExceeded> + Send + 'static,
) -> Result<T, LimitExceeded> {
    let now = Instant::now();
    if lock(deadlines).iter().filter(|deadline| **deadline <= now).count() >= MAX_ABANDONED {
        return Err(LimitExceeded::Busy);
    }
    lock(deadlines).push(now + patience);
    let running = RunningParse(deadlines, now + patience);
    let (sender, receiver) = mpsc::channel();
    let job = move || {
        let _running = running;
        drop(sender.send(catch(parse).flatten()));
    };
    if stack <= STACK_BYTES {
        runtime().map_err(|_| LimitExceeded::Busy)?.spawn_blocking(job);
    } else {
        std::thread::Builder::new()
            .stack_size(stack)
            .spawn(job)
            .map_err(|_| LimitExceeded::Busy)?;
    }
    receiver.recv_timeout(patience).unwrap_or_else(|error| {
        Err(match error {
            mpsc::RecvTimeoutError::Timeout => LimitExceeded::Deadline,
            mpsc::RecvTimeoutError::Disconnected => LimitExceeded::Crashed,
        })
    })
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn a_panic_is_an_answer() {
        assert_eq!(
            run::<()>(Limits::DATA, 1, || panic!("parser bug")),
            Err(LimitExceeded::Crashed)
        );
    }

    #[test]
    fn no_parse_starts_while_two_are_overdue() {
        static RUNNING: Deadlines = Mutex::new(Vec::new());
        let release = std::sync::Arc::new(Barrier::new(3));
        let stuck = || {
            let release = release.clone();
            supervise(&RUNNING, 0, Duration::from_millis(5), move || Ok(release.wait().is_leader()))
        };
        assert_eq!(stuck(), Err(LimitExceeded::Deadline));
        assert_eq!(stuck(), Err(LimitExceeded::Deadline));
        let quick = || supervise(&RUNNING, 0, Duration::from_secs(60), || Ok(1));
        assert_eq!(quick(), Err(LimitExceeded::Busy));
        release.wait();
        while !lock(&RUNNING).is_empty() {
            std::thread::yield_now();
        }
        assert_eq!(quick(), Ok(1));
    }
}
