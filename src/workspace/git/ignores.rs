//! The `.gitignore` files that apply in a folder. They count without a repository too.

use std::sync::{Arc, LazyLock, Mutex};

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::Repo;
use crate::sys::bounded::Bounded;
use crate::sys::runtime::lock;
use crate::sys::text::{pattern, without_bom};
use crate::workspace::{RealPath, disk, path, spelling};

const MAX_BYTES: usize = 1 << 20;

/// A stack of ignore files, the nearest on top.
#[derive(Clone, Default)]
pub(crate) struct Ignores(Option<Arc<IgnoreFile>>);

struct IgnoreFile {
    folder: String,
    patterns: Arc<Gitignore>,
    outer: Ignores,
}

impl Ignores {
    /// What applies throughout a repository, before any `.gitignore`.
    pub(crate) fn of_repo(repo: &Repo) -> Self {
        static GLOBAL: LazyLock<Option<String>> = LazyLock::new(|| {
            ignore::gitignore::gitconfig_excludes_path().map(|file| path::from_native(&file))
        });
        let files =
            GLOBAL.clone().into_iter().chain([path::child(&repo.common_dir, "info/exclude")]);
        files.fold(Self::default(), |outer, file| outer.with(&repo.root, &file))
    }

    /// What applies to `folder` itself, from the folders above it in `repo`.
    pub(crate) fn above(folder: &RealPath, repo: &Repo) -> Self {
        let inside = |above: &RealPath| repo.name_of(above).is_some();
        let folders: Vec<_> = folder.ancestors().skip(1).take_while(inside).collect();
        folders.iter().rev().fold(Self::of_repo(repo), |outer, above| outer.enter(above))
    }

    /// These, and the folder's own `.gitignore`.
    pub(crate) fn enter(&self, folder: &str) -> Self {
        self.with(folder, &path::child(folder, ".gitignore"))
    }

    /// These, and the patterns in `file`, which are from `folder`.
    pub(crate) fn with(&self, folder: &str, file: &str) -> Self {
        let Ok(text) = disk::head(file, MAX_BYTES) else { return self.clone() };
        // git sets `core.ignoreCase` by the same test when it makes a repository.
        self.with_patterns(folder, compile(text, spelling::is_found_in_any_case(file)))
    }

    pub(crate) fn with_text(&self, folder: &str, text: Vec<u8>) -> Self {
        self.with_patterns(folder, compile(text, false))
    }

    fn with_patterns(&self, folder: &str, patterns: Arc<Gitignore>) -> Self {
        let level = IgnoreFile { folder: folder.to_owned(), patterns, outer: self.clone() };
        Self(Some(Arc::new(level)))
    }

    /// Whether this path is ignored, given that its folder is not.
    pub(crate) fn ignores(&self, file: &str, is_folder: bool) -> bool {
        self.verdict(file, is_folder) == Some(true)
    }

    /// The same, or `None` if no pattern matches it.
    pub(crate) fn verdict(&self, file: &str, is_folder: bool) -> Option<bool> {
        let mut levels = std::iter::successors(self.0.as_deref(), |level| level.outer.0.as_deref());
        levels.find_map(|level| {
            match level.patterns.matched(path::relative(&level.folder, file, false)?, is_folder) {
                Match::None => None,
                found => Some(found.is_ignore()),
            }
        })
    }
}

/// By its own name or through a folder. With no repository, the files from `workspace` down count.
pub(crate) fn is_ignored(workspace: &RealPath, file: &RealPath) -> bool {
    let repo = Repo::around(file);
    let root = repo.as_ref().map_or(workspace, |repo| &repo.root);
    let mut ignores = repo.as_ref().map(Ignores::of_repo).unwrap_or_default();
    let upwards: Vec<_> = file.ancestors().take_while(|above| root.holds(above)).collect();
    upwards.iter().rev().zip(upwards.iter().rev().skip(1)).any(|(folder, inner)| {
        ignores = ignores.enter(folder);
        ignores.ignores(inner, inner != file)
    })
}

/// Compiling takes milliseconds, and each scan meets the same files.
fn compile(bytes: Vec<u8>, any_case: bool) -> Arc<Gitignore> {
    type Cache = Bounded<(Vec<u8>, bool), Arc<Gitignore>, 256>;
    static COMPILED: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);
    let key = (bytes, any_case);
    if let Some(patterns) = lock(&COMPILED).get(&key) {
        return patterns.clone();
    }
    let mut builder = GitignoreBuilder::new("");
    let _ = builder.case_insensitive(any_case);
    for line in without_bom(&path::from_bytes(&key.0)).lines() {
        // As for git, a pattern that makes no sense matches nothing.
        // git has no `{a,b}`, which the library would expand.
        let _ = builder.add_line(None, &pattern!(r"\\?([{}])").replace_all(line, r"\$1"));
    }
    let patterns = Arc::new(builder.build().unwrap_or_else(|_| Gitignore::empty()));
    lock(&COMPILED).put(key, patterns.clone());
    patterns
}
