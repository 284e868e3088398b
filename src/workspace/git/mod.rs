//! Reads a git repository in process, since `git status` can run the repository's own programs.
//! Nothing here writes. A repository in a format that it cannot read has no [`Status`].

mod config;
pub(crate) mod history;
mod id;
pub(crate) mod ignores;
mod index;
mod listing;
mod objects;
mod pathspec;
pub(crate) mod refs;
mod revisions;
pub(crate) mod status;
#[cfg(test)]
mod tests;

use std::sync::OnceLock;

pub(crate) use config::Config;
pub(crate) use id::{BlobId, with_crlf};
pub(crate) use index::{Index, Tracked};
pub(crate) use listing::Listing;
pub(crate) use objects::Objects;
pub(crate) use pathspec::Pathspecs;
pub(crate) use refs::Move;
use regex::Regex;
pub(crate) use status::Status;

use super::{RealPath, disk, path};
use crate::sys::text::pattern;

const MAX_REF_BYTES: usize = 64 << 20;

/// One work tree: of a repository, a submodule or a linked worktree.
#[derive(Debug, Clone)]
pub(crate) struct Repo {
    pub root: RealPath,
    /// Holds its HEAD and index.
    pub git_dir: RealPath,
    /// Holds the objects and refs, which worktrees share.
    pub common_dir: RealPath,
    hash: OnceLock<gix_hash::Kind>,
}

/// The path in a file such as `.git` or `commondir`, from the folder that the file is in.
fn pointed_to(folder: &str, name: &str) -> Option<RealPath> {
    let text = path::from_bytes(&disk::head(&path::child(folder, name), 8192).ok()?);
    let typed = text.trim_start_matches("gitdir:").trim();
    Some(disk::resolve(&path::join(folder, typed, cfg!(windows))))
}

impl Repo {
    fn new(root: RealPath, git_dir: RealPath, common_dir: RealPath) -> Self {
        Self { root, git_dir, common_dir, hash: OnceLock::new() }
    }

    /// The work tree whose root is `folder`.
    pub(crate) fn at(folder: &RealPath) -> Option<Self> {
        let dot_git = path::child(folder, ".git");
        let git_dir = if disk::is_dir(&dot_git) {
            disk::resolve(&dot_git)
        } else {
            pointed_to(folder, ".git")?
        };
        let common_dir = pointed_to(&git_dir, "commondir").unwrap_or_else(|| git_dir.clone());
        disk::is_file(&path::child(&git_dir, "HEAD"))
            .then(|| Self::new(folder.clone(), git_dir, common_dir))
    }

    /// The repository whose own folder is `folder`: a `.git`, or one with no work tree.
    pub(crate) fn stored_in(folder: &RealPath) -> Option<Self> {
        let has = |name| disk::exists(&path::child(folder, name));
        let root = folder.ancestors().nth(usize::from(path::name(folder) == ".git"))?;
        (has("HEAD") && has("objects")).then(|| Self::new(root, folder.clone(), folder.clone()))
    }

    /// The nearest work tree that holds `folder`.
    pub(crate) fn around(folder: &RealPath) -> Option<Self> {
        folder.ancestors().find_map(|above| Self::at(&above))
    }

    /// `file` from the root, as git spells it.
    pub(crate) fn name_of<'a>(&self, file: &'a str) -> Option<&'a str> {
        path::relative(&self.root, file, false)
    }

    /// The roots of the repository's linked worktrees.
    pub(crate) fn worktrees(&self) -> Vec<RealPath> {
        let folder = path::child(&self.common_dir, "worktrees");
        let dot_git = |name: &String| pointed_to(&path::child(&folder, name), "gitdir");
        let names = disk::names_in(&folder);
        names.iter().filter_map(|name| dot_git(name)?.ancestors().nth(1)).collect()
    }

    /// Its submodules' repositories, which outlast their work trees.
    pub(crate) fn modules(&self) -> impl Iterator<Item = Self> + use<'_> {
        let folder = path::to_native(&path::child(&self.common_dir, "modules"));
        let walk = walkdir::WalkDir::new(folder).into_iter();
        let entries = walk.filter_entry(|entry| entry.file_name() != "objects").flatten();
        entries.filter(|entry| entry.file_name() == "config").filter_map(|config| {
            let git_dir = disk::resolve(&path::from_native(config.path().parent()?));
            Some(Self::new(self.root.clone(), git_dir.clone(), git_dir))
        })
    }

    /// The root of the work tree that holds the repository itself.
    pub(crate) fn main_root(&self) -> Option<RealPath> {
        self.common_dir.ancestors().nth(1).filter(|_| path::name(&self.common_dir) == ".git")
    }

    fn config_matches(&self, setting: &Regex) -> bool {
        let config = disk::read_text(&path::child(&self.common_dir, "config"), MAX_REF_BYTES);
        config.is_ok_and(|text| setting.is_match(&text))
    }

    /// Whether a change of the executable bit is a change to git.
    #[cfg(unix)]
    fn tracks_modes(&self) -> bool {
        !self.config_matches(pattern!(r"(?im-u)^\s*filemode\s*=\s*false"))
    }

    /// The hash by which it names its objects.
    fn hash(&self) -> gix_hash::Kind {
        *self.hash.get_or_init(|| {
            let is_sha256 = self.config_matches(pattern!(r"(?im-u)^\s*objectformat\s*=\s*sha256"));
            if is_sha256 { gix_hash::Kind::Sha256 } else { gix_hash::Kind::Sha1 }
        })
    }

    /// Whether its blobs have the ids that the ledger gives to content. If not, the ledger cannot
    /// ask it for content, and must keep copies.
    pub(crate) fn shares_ledger_ids(&self) -> bool {
        self.hash() == gix_hash::Kind::Sha1
    }

    /// Refs in the reftable format cannot be read, which leaves HEAD unknown.
    pub(crate) fn is_readable(&self) -> bool {
        !disk::is_dir(&path::child(&self.common_dir, "reftable"))
    }

    pub(crate) fn index_file(&self) -> String {
        path::child(&self.git_dir, "index")
    }
}
