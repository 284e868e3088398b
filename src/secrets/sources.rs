//! The secret files of one workspace or of the home folder, and which of them have changed.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, SystemTime};

use super::files::{self, FileKind};
use super::search::Candidates;
use crate::workspace::disk::{self, Stamp};
use crate::workspace::{Cover, RealPath, path};

pub(crate) const MAX_FILE_BYTES: usize = 1 << 20;
/// For each glob of a rule, and for each name of a well-known file. So one that matches thousands
/// of files takes no room from another.
const MAX_FILES: usize = 500;
const MAX_FOLDERS: usize = 1000;
/// A write so soon after another can leave the same stamp.
const CLOCK_TICK: Duration = Duration::from_millis(20);

#[derive(Default)]
pub(super) struct Sources {
    /// Each with its kind, and its stamp when it was last read.
    files: BTreeMap<String, (Option<FileKind>, Option<Stamp>)>,
    /// How many files each glob or extension has brought.
    counts: HashMap<String, usize>,
    /// The stamps of the folders that [`Self::list`] has listed.
    folders: HashMap<String, Stamp>,
    /// A limit was reached, so there may be more files.
    pub is_incomplete: bool,
}

/// A stamp that will differ after any further write, or `None`.
pub(super) fn settled(stamp: Stamp) -> Option<Stamp> {
    let age = disk::nanoseconds(SystemTime::now()).abs_diff(stamp.modified.max(stamp.changed));
    (u128::from(age) > CLOCK_TICK.as_nanos()).then_some(stamp)
}

impl Sources {
    /// Follows `file` from now on if it is a well-known secret file, or one of `rules` covers it.
    pub(super) fn offer(&mut self, root: &RealPath, file: &str, rules: &[&Cover]) {
        if self.files.contains_key(file) || file.contains("/node_modules/") {
            return;
        }
        let kind = files::kind_in(root, rules, file);
        let group = if kind == Some(FileKind::Config) {
            "ignored config files".to_owned()
        } else if kind.is_some() {
            path::extension(file)
        } else if let Some((_, glob)) = rules.iter().find_map(|cover| cover.find(file)) {
            glob.to_owned()
        } else {
            return;
        };
        let count = self.counts.entry(group).or_default();
        if *count >= MAX_FILES {
            self.is_incomplete = true;
        } else if disk::is_file(file) {
            *count += 1;
            self.files.insert(file.to_owned(), (kind, None));
        }
    }

    pub(super) fn offer_all(&mut self, root: &RealPath, found: &Candidates, rules: &[&Cover]) {
        self.is_incomplete |= found.is_incomplete;
        for file in &found.files {
            self.offer(root, file, rules);
        }
    }

    /// Follows `file`, which need not exist yet.
    pub(super) fn watch(&mut self, file: String) {
        let kind = files::kind_of(&file);
        self.files.entry(file).or_insert((kind, None));
    }

    /// Offers the files in `folder` itself. That costs one `stat` while its entries stay the same.
    pub(super) fn list(&mut self, root: &RealPath, folder: &str, rules: &[&Cover]) {
        let Some(stamp) = disk::stamp(folder) else { return };
        if self.folders.get(folder) == Some(&stamp) {
            return;
        }
        for name in disk::names_in(folder) {
            if !rules.is_empty() || files::may_have_kind(&name) {
                self.offer(root, &path::child(folder, &name), rules);
            }
        }
        if self.folders.len() >= MAX_FOLDERS {
            self.folders.clear();
        }
        self.folders.extend(settled(stamp).map(|stamp| (folder.to_owned(), stamp)));
    }

    /// Hands `learn` the content of each file that may have changed since it was last read.
    pub(super) fn read_changed(&mut self, mut learn: impl FnMut(&str, Option<FileKind>, &[u8])) {
        for (file, (kind, read_at)) in &mut self.files {
            let Some(stamp) = disk::stamp(file).filter(|now| Some(*now) != *read_at) else {
                continue;
            };
            *read_at = settled(stamp);
            if let Ok(bytes) = disk::head(file, MAX_FILE_BYTES) {
                learn(file, *kind, &bytes);
            }
        }
    }
}
