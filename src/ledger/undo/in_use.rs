//! Files that an undo must not replace: those that a program is using, and a SQLite database apart
//! from its journal.

use std::collections::{BTreeSet, HashMap};

use super::Cause;
use super::plan::Obstacle;
use crate::messages::ledger as say;
use crate::workspace::{disk, path};

const JOURNALS: [&str; 2] = ["-wal", "-journal"];

/// Why some of `files` cannot be replaced now. On Windows, any program that has one open counts.
#[cfg(windows)]
pub(super) fn obstacles(files: &BTreeSet<String>) -> HashMap<String, Obstacle> {
    use crate::sys::{sharing, windows};
    let mut refused: Vec<_> = files.iter().filter(|file| !disk::is_dir(file)).collect();
    let ask_again = || {
        let ask = |file: &String| windows::try_exclusive(&path::to_native(file)).err();
        let mut errors = Vec::new();
        refused.retain(|file| {
            let Some(error) = ask(file).filter(|error| !disk::is_missing(error)) else {
                return false;
            };
            errors.push(((*file).clone(), error));
            true
        });
        errors
    };
    // All the files share one wait for a scanner.
    let any_held = |errors: &Vec<_>| errors.iter().any(|(_, error)| sharing::is_held(error));
    let errors = sharing::retry_while(any_held, ask_again).into_iter();
    let obstacle = |error| {
        if sharing::is_held(&error) {
            (say::held(), Cause::InUse)
        } else {
            (say::failed(error), Cause::Failure)
        }
    };
    errors.map(|(file, error)| (file, obstacle(error))).collect()
}

/// Why some of `files` cannot be replaced now. A program that is writing one would go on writing to
/// the old file, which nobody sees any more.
#[cfg(unix)]
pub(super) fn obstacles(files: &BTreeSet<String>) -> HashMap<String, Obstacle> {
    let writers =
        if cfg!(target_os = "macos") { writers_by_lsof(files) } else { writers_by_proc() };
    let in_use = |(file, program): (_, String)| (file, (say::in_use(program), Cause::InUse));
    writers.into_iter().map(in_use).collect()
}

/// By file, the name of a program that has it open for writing.
#[cfg(unix)]
fn writers_by_proc() -> HashMap<String, String> {
    let mut writers = HashMap::new();
    for process in disk::names_in("/proc").into_iter().filter(|name| name.parse::<u32>().is_ok()) {
        for open in std::fs::read_dir(format!("/proc/{process}/fd")).into_iter().flatten().flatten()
        {
            // The link's own mode is the one that the file was opened with.
            let is_written = open.metadata().is_ok_and(|link| !link.permissions().readonly());
            if let Some(file) = is_written.then(|| std::fs::read_link(open.path()).ok()).flatten() {
                let program = std::fs::read_to_string(format!("/proc/{process}/comm"));
                writers.insert(
                    path::from_native(&file),
                    program.unwrap_or_default().trim().to_owned(),
                );
            }
        }
    }
    writers
}

/// The same from `lsof`, which comes with macOS. It gives up on a disk that does not answer within
/// the seconds of `-S`.
#[cfg(unix)]
fn writers_by_lsof(files: &BTreeSet<String>) -> HashMap<String, String> {
    /// This many paths of the greatest length fit on one command line.
    const FILES_PER_RUN: usize = 500;
    let is_plain = |file: &&String| disk::is_file(file) && !path::to_native(file).is_symlink();
    let files: Vec<_> = files.iter().filter(is_plain).collect();
    let mut writers = HashMap::new();
    for files in files.chunks(FILES_PER_RUN) {
        let program = if cfg!(target_os = "macos") { "/usr/sbin/lsof" } else { "lsof" };
        let mut lsof = std::process::Command::new(program);
        lsof.args(["-n", "-P", "-w", "-S", "2", "-F", "acfi", "--"]);
        // It exits 1 if any of the files is not open, so only its output counts.
        let Ok(ran) = lsof.args(files.iter().map(|file| path::to_native(file))).output() else {
            break;
        };
        let fields = String::from_utf8_lossy(&ran.stdout);
        let by_inode = writers_in_fields(&fields);
        for file in files {
            let program = disk::stamp(file).and_then(|stamp| by_inode.get(&stamp.inode));
            writers.extend(program.map(|program| ((*file).clone(), (*program).to_owned())));
        }
    }
    writers
}

/// By inode, since `lsof` escapes names. Each line is a field: `c` starts a program, and `f` one of
/// its files, whose access `a` comes before its inode `i`.
#[cfg(unix)]
fn writers_in_fields(fields: &str) -> HashMap<u64, &str> {
    let (mut writers, mut program, mut is_written) = (HashMap::new(), "", false);
    for field in fields.lines().filter_map(|line| line.split_at_checked(1)) {
        match field {
            ("c", name) => program = name,
            ("f", _) => is_written = false,
            ("a", access) => is_written = matches!(access, "w" | "u"),
            ("i", inode) if is_written => {
                writers.extend(inode.parse().map(|inode: u64| (inode, program)));
            }
            _ => {}
        }
    }
    writers
}

/// The database that `file` belongs to, or else `file` itself.
pub(super) fn unit_of(file: &str) -> &str {
    JOURNALS.iter().chain(&["-shm"]).find_map(|suffix| file.strip_suffix(suffix)).unwrap_or(file)
}

/// The files whose use keeps `file` from going back.
pub(super) fn members(file: &str) -> impl Iterator<Item = String> {
    let database = unit_of(file);
    [file.to_owned(), database.to_owned()].into_iter().chain(journals_of(database))
}

fn journals_of(database: &str) -> [String; 2] {
    JOURNALS.map(|suffix| format!("{database}{suffix}"))
}

/// Whether `file` belongs to a database whose journal holds changes, and does not go back with it.
pub(super) fn is_parted_from_journal(file: &str, goes_back: impl Fn(&str) -> bool) -> bool {
    let is_apart = |journal: &String| {
        !goes_back(journal) && disk::stamp(journal).is_some_and(|stamp| stamp.size > 0)
    };
    journals_of(unit_of(file)).iter().any(is_apart)
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;

    #[test]
    fn lsof_names_those_that_write_and_not_those_that_read() {
        let fields =
            "p7\ncsqlite3\nf3\nau\ni11\nf4\nar\ni12\np8\ncnode\nftxt\na \ni13\nf9\naw\ni14\n";
        assert_eq!(writers_in_fields(fields), HashMap::from([(11, "sqlite3"), (14, "node")]));
    }
}
