//! Files that an undo must not replace: those that a program is writing, and a SQLite database
//! apart from its journal.

use std::collections::HashMap;

use crate::workspace::{disk, path};

const JOURNALS: [&str; 2] = ["-wal", "-journal"];

/// By file, the name of a program that has it open for writing. Only Linux tells.
pub(super) fn writers() -> HashMap<String, String> {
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

/// The database that `file` belongs to, or else `file` itself.
pub(super) fn unit_of(file: &str) -> &str {
    JOURNALS.iter().chain(&["-shm"]).find_map(|suffix| file.strip_suffix(suffix)).unwrap_or(file)
}

pub(super) fn journals_of(database: &str) -> [String; 2] {
    JOURNALS.map(|suffix| format!("{database}{suffix}"))
}

/// Whether `file` belongs to a database whose journal holds changes, and does not go back with it.
pub(super) fn is_parted_from_journal(file: &str, goes_back: impl Fn(&str) -> bool) -> bool {
    let is_apart = |journal: &String| {
        !goes_back(journal) && disk::stamp(journal).is_some_and(|stamp| stamp.size > 0)
    };
    journals_of(unit_of(file)).iter().any(is_apart)
}
