//! Reads a git repository in process, since `git status` can run the repository's own programs.
//! Nothing here writes. A repository in a format that it cannot read has no [`Status`].

mod config;
pub(crate) mod history;
mod id;
pub(crate) mod ignores;
mod index;
mod objects;
mod pathspec;
pub(crate) mod refs;
mod revisions;
pub(crate) mod status;

use std::io::{Read, Seek, SeekFrom};

pub(crate) use config::Config;
pub(crate) use id::BlobId;
pub(crate) use index::{Index, Tracked};
pub(crate) use objects::Objects;
pub(crate) use pathspec::Pathspecs;
use regex::Regex;
pub(crate) use status::{Listing, Status};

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
}

/// One move of HEAD, from its reflog.
pub(crate) struct Move {
    /// `None` before the first commit.
    pub from: Option<BlobId>,
    pub to: Option<BlobId>,
    /// Such as `commit: …` or `pull: Fast-forward`.
    pub message: String,
}

/// The path in a file such as `.git` or `commondir`, from the folder that the file is in.
fn pointed_to(folder: &str, name: &str) -> Option<RealPath> {
    let text = path::from_bytes(&disk::head(&path::child(folder, name), 8192).ok()?);
    let typed = text.trim_start_matches("gitdir:").trim();
    Some(disk::resolve(&path::join(folder, typed, cfg!(windows))))
}

impl Repo {
    /// The work tree whose root is `folder`.
    pub(crate) fn at(folder: &RealPath) -> Option<Self> {
        let dot_git = path::child(folder, ".git");
        let git_dir = if disk::is_dir(&dot_git) {
            disk::resolve(&dot_git)
        } else {
            pointed_to(folder, ".git")?
        };
        let common_dir = pointed_to(&git_dir, "commondir").unwrap_or_else(|| git_dir.clone());
        disk::is_file(&path::child(&git_dir, "HEAD")).then(|| Self {
            root: folder.clone(),
            git_dir,
            common_dir,
        })
    }

    /// The repository whose own folder is `folder`: a `.git`, or one with no work tree.
    pub(crate) fn stored_in(folder: &RealPath) -> Option<Self> {
        let has = |name| disk::exists(&path::child(folder, name));
        let root = folder.ancestors().nth(usize::from(path::name(folder) == ".git"))?;
        (has("HEAD") && has("objects")).then(|| Self {
            root,
            git_dir: folder.clone(),
            common_dir: folder.clone(),
        })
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
            Some(Self { root: self.root.clone(), common_dir: git_dir.clone(), git_dir })
        })
    }

    /// The branch that is checked out, or `HEAD` if none is.
    pub(crate) fn branch(&self) -> String {
        let head = self.ref_text("HEAD").unwrap_or_default();
        head.strip_prefix("ref: refs/heads/").unwrap_or("HEAD").to_owned()
    }

    /// The other side of a merge or rebase that has stopped.
    pub(crate) fn merging(&self) -> Option<BlobId> {
        self.commit_of("MERGE_HEAD").or_else(|| self.commit_of("REBASE_HEAD"))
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

    /// Neither its index nor its objects can be read.
    pub(crate) fn is_sha256(&self) -> bool {
        self.config_matches(pattern!(r"(?im-u)^\s*objectformat\s*=\s*sha256"))
    }

    /// Its refs cannot be read, so its HEAD is unknown.
    pub(crate) fn has_reftable(&self) -> bool {
        disk::is_dir(&path::child(&self.common_dir, "reftable"))
    }

    pub(crate) fn is_readable(&self) -> bool {
        !self.is_sha256() && !self.has_reftable()
    }

    /// What a ref's own file says: an id, or `ref: ` and another ref.
    pub(crate) fn ref_text(&self, name: &str) -> Option<String> {
        let folder = if name.starts_with("refs/") { &self.common_dir } else { &self.git_dir };
        let text = disk::read_text(&path::child(folder, name), MAX_REF_BYTES).ok()?;
        Some(text.lines().next()?.to_owned())
    }

    /// The commit of `HEAD`, `MERGE_HEAD`, `refs/heads/main` and the like.
    pub(crate) fn commit_of(&self, name: &str) -> Option<BlobId> {
        let mut name = name.to_owned();
        // git follows no more symbolic refs than this either.
        for _ in 0..5 {
            let Some(text) = self.ref_text(&name) else { return self.packed_ref(&name) };
            match text.strip_prefix("ref: ") {
                Some(other) => name = other.to_owned(),
                None => return BlobId::from_hex(text.split_whitespace().next()?),
            }
        }
        None
    }

    fn packed_ref(&self, name: &str) -> Option<BlobId> {
        if !name.starts_with("refs/") {
            return None;
        }
        let file = path::child(&self.common_dir, "packed-refs");
        let text = disk::read_text(&file, MAX_REF_BYTES).ok()?;
        text.lines().find_map(|line| BlobId::from_hex(line.strip_suffix(name)?.strip_suffix(' ')?))
    }

    pub(crate) fn index_file(&self) -> String {
        path::child(&self.git_dir, "index")
    }

    fn reflog_file(&self) -> String {
        path::child(&self.git_dir, "logs/HEAD")
    }

    pub(crate) fn reflog_length(&self) -> u64 {
        disk::stamp(&self.reflog_file()).map_or(0, |stamp| stamp.size)
    }

    /// How HEAD has moved since its reflog was `length` bytes long.
    pub(crate) fn moves_since(&self, length: u64) -> Vec<Move> {
        let mut added = Vec::new();
        if let Ok(mut log) = std::fs::File::open(path::to_native(&self.reflog_file())) {
            let _ = log.seek(SeekFrom::Start(length)).and_then(|_| log.read_to_end(&mut added));
        }
        let parse = |line: &str| {
            let mut ids = line.split(' ').map(|id| BlobId::from_hex(id).filter(|id| !id.is_null()));
            let message = line.split_once('\t').map_or("", |(_, message)| message).to_owned();
            Some(Move { from: ids.next()?, to: ids.next()?, message })
        };
        String::from_utf8_lossy(&added).lines().filter_map(parse).collect()
    }
}
