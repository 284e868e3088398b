//! The files that `git ls-files`, `git grep` or `git diff --name-only` would list.

use std::collections::BTreeSet;

use super::status::{Untracked, all_files, differing};
use super::{Pathspecs, Repo, Status};
use crate::workspace::walk::TooManyFiles;
use crate::workspace::{RealPath, path};

/// The files that a git command lists.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Listing {
    pub tracked: bool,
    /// Those that differ between the work tree and the index.
    pub modified: bool,
    /// Those that differ between the index and HEAD.
    pub staged: bool,
    pub untracked: Option<Untracked>,
    /// Revisions to compare with, and pathspecs. Only the repository can tell them apart.
    pub operands: Vec<String>,
    /// With no pathspec, it keeps to the folder that it runs in.
    pub stays_here: bool,
}

impl Listing {
    /// Absolute paths.
    pub(crate) fn files(&self, cwd: &RealPath) -> Result<Vec<String>, TooManyFiles> {
        let Some(status) = Status::around(cwd) else {
            // Of a repository that cannot be read, any file may be listed.
            return Repo::around(cwd).map_or(Ok(Vec::new()), |repo| all_files(&repo));
        };
        let is_revision =
            |word: &String| word.contains("..") && !word.contains("../") || status.knows(word);
        let (revisions, mut typed): (Vec<_>, Vec<_>) =
            self.operands.iter().cloned().partition(is_revision);
        if typed.is_empty() && self.stays_here {
            typed.push(".".to_owned());
        }
        let specs = Pathspecs::new(&status.repo, cwd, &typed);
        let ends = revisions
            .iter()
            .flat_map(|range| range.split(".."))
            .map(|end| end.trim_start_matches('.'));
        let trees: Option<Vec<_>> =
            ends.map(|end| status.files_at(if end.is_empty() { "HEAD" } else { end })).collect();
        let mut names = match trees.as_deref() {
            _ if self.tracked => status.staged.keys().cloned().collect(),
            Some([]) if self.staged => differing(&status.head(), &status.staged),
            Some([]) if self.modified => status.unlike(&status.staged, &specs),
            Some([]) => BTreeSet::new(),
            Some([one]) => status.unlike(one, &specs),
            Some([one, other]) => differing(one, other),
            _ => status.staged.keys().cloned().collect(),
        };
        if let Some(which) = self.untracked {
            names.extend(status.untracked(which)?);
        }
        let named = names.iter().filter(|name| specs.name(name));
        Ok(named.map(|name| path::child(&status.repo.root, name)).collect())
    }
}
