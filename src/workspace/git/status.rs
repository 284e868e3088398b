//! How a work tree, its index and its commits differ. Names are from the repository's root.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::ignores::Ignores;
use super::{BlobId, Index, Objects, Pathspecs, Repo};
use crate::sys::runtime::in_parallel;
use crate::workspace::disk::{self, Stamp};
use crate::workspace::walk::{Enter, Kind, TooManyFiles, Walk, WalkEntry};
use crate::workspace::{RealPath, path};

/// A larger file that git has not seen as it is counts as changed.
const MAX_HASHED_BYTES: usize = 64 << 20;

/// What a commit or the index has at a name.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Blob {
    pub id: BlobId,
    pub is_executable: bool,
}

pub(crate) type Files = BTreeMap<String, Blob>;

pub(crate) struct Status {
    pub repo: Repo,
    pub staged: Files,
    objects: Objects,
    index: Option<Index>,
}

/// Which of the files that git does not track are meant.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Untracked {
    NotIgnored,
    Ignored,
    All,
}

/// How `git clean` departs from the usual view of what is untracked and what is ignored.
#[derive(Default)]
pub(crate) struct Cleaning {
    /// From `-e`.
    pub patterns: Vec<String>,
    pub skips_ignore_files: bool,
    /// Another repository is listed, by its folder.
    pub takes_repositories: bool,
    /// What the same command has deleted by then, which may be an ignore file.
    pub deleted: Vec<String>,
}

pub(crate) struct UntrackedFiles {
    pub names: BTreeSet<String>,
    /// The folders that are ignored and in which git tracks nothing.
    ignored_folders: BTreeSet<String>,
}

impl UntrackedFiles {
    /// The outermost ignored folder that is or holds `name`. git does not look inside it.
    pub(crate) fn ignored_folder_of<'a>(&self, name: &'a str) -> Option<&'a str> {
        let above = name.match_indices('/').filter_map(|(end, _)| name.get(..end));
        above.chain([name]).find(|folder| self.ignored_folders.contains(*folder))
    }
}

/// The names that are in either, with other content or only in one.
pub(crate) fn differing(one: &Files, other: &Files) -> BTreeSet<String> {
    let names = one.keys().chain(other.keys());
    names.filter(|name| one.get(*name) != other.get(*name)).cloned().collect()
}

impl Status {
    pub(crate) fn around(folder: &RealPath) -> Option<Self> {
        let repo = Repo::around(folder).filter(Repo::is_readable)?;
        let index = Index::of(&repo);
        // A repository that has staged nothing yet has no index.
        if index.is_none() && disk::exists(&repo.index_file()) {
            return None;
        }
        let staged = index.as_ref().map(Index::files).unwrap_or_default();
        Some(Self { objects: Objects::of(&repo), repo, staged, index })
    }

    pub(crate) fn knows(&self, revision: &str) -> bool {
        self.repo.revision(&self.objects, revision).is_some()
    }

    pub(crate) fn files_at(&self, revision: &str) -> Option<Files> {
        Some(self.objects.files(self.repo.revision(&self.objects, revision)?))
    }

    /// Empty before the first commit.
    pub(crate) fn head(&self) -> Files {
        self.files_at("HEAD").unwrap_or_default()
    }

    /// Whether the work tree has something else at `name` than `files` has.
    pub(crate) fn differs(&self, name: &str, files: &Files) -> bool {
        let file = path::child(&self.repo.root, name);
        let (metadata, wanted) = (path::to_native(&file).symlink_metadata().ok(), files.get(name));
        let (Some(metadata), Some(wanted)) = (&metadata, wanted) else {
            // A sparse checkout leaves some tracked files out of the work tree.
            let is_left_out = || self.index.as_ref().is_some_and(|index| index.skips(name));
            return metadata.is_some() || (wanted.is_some() && !is_left_out());
        };
        #[cfg(unix)]
        if metadata.is_file()
            && wanted.is_executable != (std::os::unix::fs::MetadataExt::mode(metadata) & 0o100 != 0)
            && self.repo.tracks_modes()
        {
            return true;
        }
        let stamp = Stamp::of(metadata);
        if let Some(id) = self.index.as_ref().and_then(|index| index.unchanged(name, &stamp)) {
            return id != wanted.id;
        }
        let content = match std::fs::read_link(path::to_native(&file)) {
            Ok(link) => Ok(link.into_os_string().into_encoded_bytes()),
            Err(_) => disk::head(&file, MAX_HASHED_BYTES),
        };
        !content.is_ok_and(|bytes| wanted.id.is_id_of(&bytes))
    }

    /// The files that `specs` name and that would change if they were made as `files` has them.
    pub(crate) fn unlike(&self, files: &Files, specs: &Pathspecs) -> BTreeSet<String> {
        let only_staged = self.staged.keys().filter(|name| !files.contains_key(*name));
        let named = files.keys().chain(only_staged).filter(|name| specs.name(name));
        let named: Vec<_> = named.collect();
        let changed = named.par_iter().copied().filter(|name| self.differs(name, files));
        in_parallel(|| changed.cloned().collect())
    }

    /// Counts files as tracked, with content that no file has.
    pub(crate) fn pretend_staged(&mut self, names: BTreeSet<String>) {
        let blob = Blob { id: BlobId::of(b"\0"), is_executable: false };
        self.staged.extend(names.into_iter().map(|name| (name, blob)));
    }

    /// Whether git tracks anything beneath `folder`.
    pub(crate) fn tracks_under(&self, folder: &str) -> bool {
        let prefix = format!("{folder}/");
        let next = self.staged.range(prefix.clone()..).next();
        folder.is_empty() || next.is_some_and(|(name, _)| name.starts_with(&prefix))
    }

    /// A folder of dependencies is listed in place of its files. Other repositories are left out.
    pub(crate) fn untracked(&self, which: Untracked) -> Result<BTreeSet<String>, TooManyFiles> {
        Ok(self.untracked_by(which, &Cleaning::default(), &Pathspecs::default())?.names)
    }

    /// It passes over the folders in which `specs` name nothing.
    pub(crate) fn untracked_by(
        &self,
        which: Untracked,
        how: &Cleaning,
        specs: &Pathspecs,
    ) -> Result<UntrackedFiles, TooManyFiles> {
        let (mut names, mut ignored_folders) = (BTreeSet::new(), BTreeSet::new());
        let visit = |entry: &WalkEntry| {
            let name = self.repo.name_of(&entry.path).unwrap_or_default();
            let mut is_meant = match which {
                Untracked::NotIgnored => !entry.is_ignored,
                Untracked::Ignored => entry.is_ignored,
                Untracked::All => true,
            };
            if entry.kind == Kind::Folder {
                // `git clean -X` takes an ignored folder whole.
                if entry.depth > 0 && !entry.is_ignored && !specs.lead_through(name) {
                    return Enter::No;
                }
                if self.tracks_under(name) {
                    return Enter::Yes;
                }
                let holds = |name| disk::exists(&path::child(&entry.path, name));
                if name == ".git" || (holds(".git") && !how.takes_repositories) {
                    return Enter::No;
                }
                if entry.is_ignored {
                    ignored_folders.insert(name.to_owned());
                }
                if !holds(".git") && !disk::is_dependency_folder(&entry.path) {
                    return if is_meant || !entry.is_ignored { Enter::Yes } else { Enter::No };
                }
                // Many caches and virtual environments ignore all of their own files.
                is_meant |= which == Untracked::Ignored && !holds(".git") && holds(".gitignore");
            }
            if is_meant && name != ".git" && !self.staged.contains_key(name) {
                names.insert(name.to_owned());
            }
            Enter::No
        };
        let ignore_files = [".gitignore".to_owned()];
        let patterns = how.patterns.join("\n").into_bytes();
        let overrides = Ignores::default().with_text(&self.repo.root, patterns);
        let mut walk = Walk { overrides, deleted: &how.deleted, ..Walk::default() };
        if !how.skips_ignore_files {
            (walk.ignore_files, walk.ignores) = (&ignore_files, Ignores::of_repo(&self.repo));
        }
        walk.run(&self.repo.root, visit)?;
        Ok(UntrackedFiles { names, ignored_folders })
    }
}

/// The files that git does not ignore, as absolute paths, for a repository that cannot be read.
pub(super) fn all_files(repo: &Repo) -> Result<Vec<String>, TooManyFiles> {
    let status = Status {
        objects: Objects::of(repo),
        repo: repo.clone(),
        staged: Files::new(),
        index: None,
    };
    Ok(status
        .untracked(Untracked::NotIgnored)?
        .iter()
        .map(|name| path::child(&repo.root, name))
        .collect())
}
