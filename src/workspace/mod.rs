//! The session's workspace: what lies inside it, and which of its files a path or a glob reaches.

pub(crate) mod disk;
pub(crate) mod git;
pub(crate) mod globs;
pub(crate) mod path;
mod typed;

use disk::TooManyFiles;
use globs::{Globs, has_wildcard};
pub(crate) use typed::{RealPath, RelPath};

#[derive(Debug, Clone)]
pub(crate) struct Workspace {
    pub root: String,
    /// `root` with symlinks followed.
    pub real: RealPath,
    pub windows: bool,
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
}

impl Target {
    /// Judging it means listing folders.
    pub(crate) fn is_wide(&self) -> bool {
        self.glob || (self.reach != Reach::Path && disk::is_dir(&self.path))
    }
}

/// A path that a glob covers.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Hit {
    /// The workspace-relative spelling that matched.
    pub name: RelPath,
    pub pattern: String,
}

impl Workspace {
    pub(crate) fn new(root: &str) -> Self {
        let windows = path::is_windows(root);
        let root = path::normalize(&path::join("/", root, windows), windows);
        Self { real: disk::resolve(&root), root, windows }
    }

    /// Case is folded to protect, never to permit.
    pub(crate) fn folds_case(&self) -> bool {
        self.windows || cfg!(target_os = "macos")
    }

    pub(crate) fn target(&self, base: &str, typed: &str) -> Target {
        let joined = path::join(base, typed, self.windows);
        let path = path::normalize(&joined, self.windows);
        let typed = (!self.windows && typed.contains("..")).then_some(joined);
        Target { path, typed, glob: false, reach: Reach::Path }
    }

    pub(crate) fn absolute(&self, relative: &str) -> String {
        self.target(&self.root, relative).path
    }

    /// [`disk::resolve`] of a normalised path, with few system calls when it lies inside and
    /// crosses no link.
    pub(crate) fn resolve(&self, absolute: &str) -> RealPath {
        match path::relative(&self.root, absolute, false) {
            Some("") => self.real.clone(),
            Some(rest) if disk::is_direct(&self.real, rest) => {
                RealPath(path::child(&self.real, rest))
            }
            _ => disk::resolve(absolute),
        }
    }

    /// The absolute paths that `target` may be once the system has followed links.
    pub(crate) fn resolved(&self, target: &Target) -> impl Iterator<Item = RealPath> + use<> {
        [self.resolve(&target.path)].into_iter().chain(target.typed.as_deref().map(disk::resolve))
    }

    pub(crate) fn contains(&self, target: &Target) -> bool {
        self.resolved(target).all(|real| path::relative(&self.real, &real, false).is_some())
    }

    pub(crate) fn relative<'a>(&self, absolute: &'a str) -> Option<&'a str> {
        [self.root.as_str(), &self.real]
            .into_iter()
            .find_map(|root| path::relative(root, absolute, self.folds_case()))
    }

    pub(crate) fn name_of(&self, absolute: &str) -> Option<RelPath> {
        self.relative(absolute).map(|name| RelPath(name.to_owned()))
    }

    /// The absolute path of `name`, under the root as the person spells it.
    pub(crate) fn file(&self, name: &RelPath) -> String {
        if name.is_root() { self.root.clone() } else { path::child(&self.root, name.as_str()) }
    }

    /// The first of `globs` that covers `name`.
    pub(crate) fn covering<'g>(&self, globs: &'g Globs, name: &RelPath) -> Option<&'g str> {
        globs.find(name.as_str(), self.folds_case())
    }

    /// Relative where it can be, for messages.
    pub(crate) fn show<'a>(&self, absolute: &'a str) -> &'a str {
        self.relative(absolute)
            .map_or(absolute, |relative| if relative.is_empty() { "." } else { relative })
    }

    fn hit(&self, globs: &Globs, absolute: &str) -> Option<Hit> {
        let name = self.name_of(absolute)?;
        let pattern = self.covering(globs, &name)?.to_owned();
        Some(Hit { name, pattern })
    }

    /// The existing files at or under `folder` that `globs` cover.
    pub(crate) fn covered_files(
        &self,
        globs: &Globs,
        folder: &str,
    ) -> Result<Vec<Hit>, TooManyFiles> {
        let folder = self
            .relative(folder)
            .map_or_else(|| folder.to_owned(), |relative| self.absolute(relative));
        let mut hits = Vec::new();
        for base in globs.bases().iter().map(|base| self.absolute(base)) {
            let inside = |outer: &str, inner: &str| {
                path::relative(outer, inner, self.folds_case()).is_some()
            };
            let start = if inside(&base, &folder) {
                &folder
            } else if inside(&folder, &base) {
                &base
            } else {
                continue;
            };
            hits.extend(disk::files_under(start)?.iter().filter_map(|file| self.hit(globs, file)));
        }
        Ok(hits)
    }

    /// What `target` touches of `globs`, as typed or with links followed. A wide target reads the
    /// disk.
    pub(crate) fn hits(&self, globs: &Globs, target: &Target) -> Result<Vec<Hit>, TooManyFiles> {
        let mut hits = Vec::new();
        if globs.is_empty() {
            return Ok(hits);
        }
        let mut paths = vec![target.path.clone()];
        paths.extend(self.resolved(target).map(String::from));
        if target.glob && has_wildcard(&target.path) {
            let matches = disk::expand(&target.path, self.folds_case())?;
            paths.extend(
                matches.into_iter().flat_map(|found| [disk::resolve(&found).into(), found]),
            );
        }
        paths.sort();
        paths.dedup();
        for path in &paths {
            let own = self.hit(globs, path);
            let beneath =
                target.reach == Reach::Tree || (target.reach == Reach::Within && own.is_some());
            hits.extend(own);
            if beneath && disk::is_dir(path) {
                hits.extend(self.covered_files(globs, path)?);
            }
        }
        hits.sort();
        hits.dedup();
        Ok(hits)
    }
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
