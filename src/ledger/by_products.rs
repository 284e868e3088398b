//! The ignored files that the ledger does not follow, since a tool makes them again. A name counts
//! only where git ignores it too. `logs/` is not among them, since it often holds the results of
//! experiments. The logs in it are known by their own names.

use super::FileChange;
use crate::workspace::path;

#[rustfmt::skip]
const OUTPUT_FOLDERS: &[&str] = &[
    "build", "dist", "out", "target", "obj", "bin", "_build", "_site", "site", "storybook-static",
    ".build", ".next", ".nuxt", ".output", ".svelte-kit", ".angular", ".docusaurus", ".dart_tool",
    ".lake", ".stack-work", "dist-newstyle", "DerivedData", "zig-out", "vendor", "deps", "Pods",
    "bower_components", ".pnpm-store", ".yarn", ".venv", "venv", ".tox", ".nox", ".eggs", ".pixi",
    ".terraform", ".gradle", ".direnv",
];
#[rustfmt::skip]
const CACHE_FOLDERS: &[&str] = &[
    "__pycache__", "cache", ".cache", ".turbo", ".parcel-cache", ".vite", ".zig-cache", "coverage",
    "htmlcov", ".nyc_output", ".hypothesis", ".idea", ".vs", ".ipynb_checkpoints",
];
#[rustfmt::skip]
const EXTENSIONS: &[&str] = &[
    "log", "pid", "tmp", "swp", "swo", "pyc", "pyo", "o", "obj", "a", "so", "dylib", "dll", "exe",
    "pdb", "class", "olean", "tsbuildinfo", "gcda", "gcno", "aux",
];
const FILES: &[&str] = &[".DS_Store", "Thumbs.db", ".coverage", ".eslintcache", "nohup.out"];

pub(super) fn is_folder(name: &str) -> bool {
    is_output(name) || is_cache(name)
}

pub(super) fn is_output(name: &str) -> bool {
    OUTPUT_FOLDERS.contains(&name)
        || name.starts_with("cmake-build-")
        || name.ends_with(".egg-info")
}

fn is_cache(name: &str) -> bool {
    CACHE_FOLDERS.contains(&name) || name.ends_with("_cache")
}

pub(super) fn is_file(name: &str) -> bool {
    // A log that has been rotated is `a.log.1`.
    EXTENSIONS.contains(&&*path::extension(name)) || FILES.contains(&name) || name.contains(".log.")
}

impl FileChange {
    /// Whether it is of a cache or a log, also in a project that does not have git ignore those.
    pub(crate) fn is_by_product(&self) -> bool {
        let file = self.path.as_str();
        is_file(path::name(file)) || file.split('/').any(is_cache)
    }
}

/// Whether anyone would want to hear that it was deleted.
pub(super) fn is_missed(name: &str) -> bool {
    !is_cache(name) && !is_file(name) && !name.ends_with(".sock")
}
