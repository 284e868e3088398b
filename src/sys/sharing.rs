//! On Windows, a program that has a file open can keep others from it. A virus scanner or an
//! indexer does so for a moment after each write, so a refusal is tried again briefly.

use std::io;
use std::time::{Duration, Instant};

/// How long a scanner is waited for.
const PATIENCE: Duration = Duration::from_millis(500);

/// Whether `error` says that another program has the file open.
pub(crate) fn is_held(error: &io::Error) -> bool {
    const SHARING_VIOLATION: i32 = 32;
    const LOCK_VIOLATION: i32 = 33;
    cfg!(windows) && matches!(error.raw_os_error(), Some(SHARING_VIOLATION | LOCK_VIOLATION))
}

/// Repeats `attempt` while `may_pass` holds of its result, until the patience runs out.
pub(crate) fn retry_while<T>(may_pass: impl Fn(&T) -> bool, mut attempt: impl FnMut() -> T) -> T {
    let (started, mut pause) = (Instant::now(), Duration::from_millis(2));
    loop {
        let result = attempt();
        let left = PATIENCE.saturating_sub(started.elapsed());
        if !may_pass(&result) || left.is_zero() {
            return result;
        }
        std::thread::sleep(pause.min(left));
        pause *= 2;
    }
}

/// For opening a file.
pub(crate) fn open<T>(attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    retry_while(|result: &io::Result<T>| result.as_ref().is_err_and(is_held), attempt)
}

/// For renaming, replacing or deleting one. If it is held, Windows may only say "access denied".
pub(crate) fn change(attempt: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    let may_be_held = |error: &io::Error| {
        is_held(error) || (cfg!(windows) && error.kind() == io::ErrorKind::PermissionDenied)
    };
    retry_while(|result: &io::Result<()>| result.as_ref().is_err_and(may_be_held), attempt)
}

/// Gives a temporary file the name `file`, in place of whatever has it.
pub(crate) fn persist(fresh: tempfile::TempPath, file: &std::path::Path) -> io::Result<()> {
    // The library's own `persist` cannot replace a file that someone is reading on Windows.
    let fresh = fresh.keep()?;
    change(|| std::fs::rename(&fresh, file)).inspect_err(|_| drop(std::fs::remove_file(&fresh)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_is_tried_again_until_it_passes_or_the_patience_runs_out() {
        let mut attempts = 0;
        let count = || {
            attempts += 1;
            attempts
        };
        assert_eq!(retry_while(|attempts| *attempts < 2, count), 2);
        assert_eq!(retry_while(|_| true, || "refused"), "refused");
    }

    #[test]
    #[cfg(windows)]
    fn a_file_that_is_let_go_after_the_first_refusal_is_changed() {
        use std::os::windows::fs::OpenOptionsExt;
        let scratch = tempfile::tempdir().unwrap();
        let [file, fresh] = ["file", "fresh"].map(|name| scratch.path().join(name));
        std::fs::write(&file, "old").unwrap();
        std::fs::write(&fresh, "new").unwrap();
        let mut scanner = std::fs::File::options().read(true).share_mode(0).open(&file).ok();
        let mut refusals = 0;
        let replace = || {
            std::fs::rename(&fresh, &file)
                .inspect_err(|_| (refusals, scanner) = (refusals + 1, None))
        };
        change(replace).unwrap();
        assert_eq!((refusals, std::fs::read(&file).unwrap()), (1, b"new".to_vec()));
    }
}
