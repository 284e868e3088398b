//! The session's workspace: what lies inside it, and which of its files a path or a glob reaches.

mod cover;
pub(crate) mod disk;
pub(crate) mod git;
pub(crate) mod globs;
pub(crate) mod path;
pub(crate) mod sets;
pub(crate) mod spelling;
pub(crate) mod test_files;
mod typed;
pub(crate) mod walk;

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

pub(crate) use cover::{Cover, Hit, WalkScope};
use git::Repo;
use sets::FileSet;
pub(crate) use typed::{RealPath, RelPath};

use crate::sys::call::Place;
use crate::sys::text::pattern;

#[derive(Debug, Clone)]
pub(crate) struct Workspace {
    pub root: String,
    /// `root` with symlinks followed.
    pub real: RealPath,
    /// The folder whose rules hold here. It is `real`, unless the session has moved from there into
    /// another worktree of the same repository.
    pub project: RealPath,
    /// Its paths are written as on Windows.
    pub windows: bool,
    pub ignores_case: Arc<OnceLock<bool>>,
    /// dsh's copies of what was attached to the conversation's messages.
    pub attachments: Vec<String>,
}

/// How much of the tree at a path an action touches.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    /// The path alone.
    Path,
    /// The path and everything beneath it, as `rm -r` does.
    Tree,
    /// Some files beneath it that the command's text does not name.
    Within,
}

/// A path that a call names.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Target {
    /// Absolute and normalised.
    pub path: String,
    /// As typed, when it holds `..`: after a symlink, that leads somewhere else.
    pub typed: Option<String>,
    pub glob: bool,
    pub reach: Reach,
    /// The files that a program picks there. With it, `path` only sums them up.
    pub set: Option<FileSet>,
}

impl Target {
    /// Judging it means listing folders.
    pub(crate) fn is_wide(&self) -> bool {
        self.glob || self.set.is_some() || (self.reach != Reach::Path && disk::is_dir(&self.path))
    }
}

impl Workspace {
    pub(crate) fn new(root: &str) -> Self {
        let windows = path::is_windows(root);
        let root = path::normalize(&path::join("/", root, windows), windows);
        let real = disk::resolve(&root);
        let (ignores_case, attachments) = Default::default();
        Self { project: real.clone(), real, root, windows, ignores_case, attachments }
    }

    /// Where a session works now: where dsh says, or else in the worktree that it has walked into.
    pub(crate) fn of(place: &Place) -> Self {
        let started = Self::new(&place.workspace);
        let moved = place.moved_to.as_deref().map(Self::new);
        let cwd = started.absolute(&place.cwd);
        if place.remote || (moved.is_none() && started.relative(&cwd).is_some()) {
            return moved.unwrap_or(started);
        }
        let here = moved.as_ref().map_or_else(|| disk::resolve(&cwd), |moved| moved.real.clone());
        let sibling =
            Repo::around(&started.real).zip(Repo::around(&here)).and_then(|(own, other)| {
                (own.common_dir == other.common_dir && own.root != other.root).then_some(other.root)
            });
        match sibling {
            Some(root) => {
                Self { project: started.real, ..moved.unwrap_or_else(|| Self::new(&root)) }
            }
            None => moved.unwrap_or(started),
        }
    }

    /// Whether its disk takes names that differ only in case for one. For a folder that is not on
    /// this machine, the form of its path is all there is to go by.
    pub(crate) fn folds_case(&self) -> bool {
        *self
            .ignores_case
            .get_or_init(|| spelling::ignores_case(&self.real).unwrap_or(self.windows))
    }

    pub(crate) fn target(&self, base: &str, typed: &str) -> Target {
        let joined = path::join(base, typed, self.windows);
        let path = path::normalize(&joined, self.windows);
        let typed = (!self.windows && typed.contains("..")).then_some(joined);
        Target { path, typed, glob: false, reach: Reach::Path, set: None }
    }

    pub(crate) fn absolute(&self, relative: &str) -> String {
        self.target(&self.root, relative).path
    }

    /// [`disk::resolve`] of a normalised path, with few system calls when it lies inside and
    /// crosses no link.
    pub(crate) fn resolve(&self, absolute: &str) -> RealPath {
        match path::relative(&self.root, absolute, false) {
            Some("") => self.real.clone(),
            Some(rest) if !self.folds_case() && disk::is_direct(&self.real, rest) => {
                RealPath(path::child(&self.real, rest))
            }
            _ => disk::resolve(absolute),
        }
    }

    /// The absolute paths that `target` may be once the system has followed links.
    pub(crate) fn resolved(&self, target: &Target) -> impl Iterator<Item = RealPath> + use<> {
        [self.resolve(&target.path)].into_iter().chain(target.typed.as_deref().map(disk::resolve))
    }

    /// Whether reading `target` needs no review.
    pub(crate) fn is_readable(&self, target: &Target) -> bool {
        self.resolved(target).all(|real| {
            self.real.holds(&real)
                || self.project.holds(&real)
                || (!target.glob && (is_spill_file(&real) || self.is_attachment(&real)))
        })
    }

    /// A link that has been put in the place of dsh's copy is none.
    fn is_attachment(&self, real: &RealPath) -> bool {
        self.attachments.iter().map(|copy| self.absolute(copy)).any(|copy| {
            let name = path::name(&copy);
            path::name(real) == name
                && path::parent(&copy)
                    .is_some_and(|folder| path::child(&disk::resolve(folder), name) == **real)
        })
    }

    pub(crate) fn relative<'a>(&self, absolute: &'a str) -> Option<&'a str> {
        [self.root.as_str(), &self.real]
            .into_iter()
            .find_map(|root| path::relative(root, absolute, self.folds_case()))
    }

    pub(crate) fn name_of(&self, absolute: &str) -> Option<RelPath> {
        self.relative(absolute).map(|name| RelPath(name.to_owned()))
    }

    /// The same, spelled as a scan finds it.
    pub(crate) fn stored_name(&self, absolute: &str) -> Option<RelPath> {
        let name = self.name_of(absolute)?;
        Some(if self.folds_case() { self.real.stored(&name) } else { name })
    }

    /// The absolute path of `name`, under the root as the person spells it.
    pub(crate) fn file(&self, name: &RelPath) -> String {
        if name.is_root() { self.root.clone() } else { path::child(&self.root, name.as_str()) }
    }

    /// `absolute` with the root as the system spells it, and no other link followed.
    pub(crate) fn under_real_root<'a>(&self, absolute: &'a str) -> Cow<'a, str> {
        match path::relative(&self.root, absolute, self.folds_case()) {
            _ if *self.real == self.root => Cow::Borrowed(absolute),
            Some("") => Cow::Owned(self.real.to_string()),
            Some(rest) => Cow::Owned(path::child(&self.real, rest)),
            None => Cow::Borrowed(absolute),
        }
    }

    /// Relative where it can be, for messages.
    pub(crate) fn show<'a>(&self, absolute: &'a str) -> &'a str {
        self.relative(absolute)
            .map_or(absolute, |relative| if relative.is_empty() { "." } else { relative })
    }

    /// The same as [`Self::show`], with what cannot be printed escaped.
    pub(crate) fn label(&self, absolute: &str) -> String {
        RelPath(self.show(absolute).to_owned()).to_string()
    }
}

/// Whether dsh saved a long result in `file`, for the model to read. Its name is random and its
/// folder is not free to list, so the model knows it only from that result.
fn is_spill_file(file: &RealPath) -> bool {
    let layout = pattern!(
        r"^dsh-(?:subprocess-[0-9A-Za-z]{6}|spill-[0-9A-Za-z]{6}/session-[0-9a-f]+)/[^/]+$"
    );
    let in_temp_dir = || disk::resolve(&path::from_native(&std::env::temp_dir())).name_of(file);
    file.contains("/dsh-s")
        && in_temp_dir().is_some_and(|name| layout.is_match(name.as_str()))
        && disk::is_file(file)
}

pub(crate) fn user_home() -> String {
    std::env::home_dir().map_or_else(|| "/".to_owned(), |home| path::from_native(&home))
}

/// `~/x` as a person means it in config.
pub(crate) fn expand_home(typed: &str) -> String {
    match typed.strip_prefix("~/").or_else(|| typed.strip_prefix("~\\")) {
        Some(rest) => path::child(&user_home(), rest),
        None => typed.to_owned(),
    }
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;

    #[test]
    fn the_short_way_resolves_as_the_system_does() {
        let scratch = tempfile::tempdir().unwrap();
        std::fs::create_dir_all(scratch.path().join("real/a/a")).unwrap();
        std::fs::write(scratch.path().join("real/a/file"), "").unwrap();
        for (link, to) in
            [("ws", "real"), ("real/in", "a"), ("real/a/out", "../.."), ("real/a/dangling", "gone")]
        {
            std::os::unix::fs::symlink(to, scratch.path().join(link)).unwrap();
        }
        let workspace = Workspace::new(&path::from_native(&scratch.path().join("ws")));
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let parts: Vec<_> = (0..random.usize(..5))
                .filter_map(|_| random.choice(["a", "a", "in", "out", "file", "dangling", "gone"]))
                .collect();
            let absolute = workspace.absolute(&parts.join("/"));
            assert_eq!(workspace.resolve(&absolute), disk::resolve(&absolute), "{absolute}");
        }
    }
}
