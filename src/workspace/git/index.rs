//! A repository's index: which files are tracked, and how each stood when git last looked.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use gix_index::entry::{Flags, Mode, Stat};
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::status::{Blob, Files};
use super::{BlobId, Config, Objects, Repo};
use crate::sys::bounded::Bounded;
use crate::sys::parse_guard;
use crate::sys::runtime::lock;
use crate::sys::text::{Digest, digest};
use crate::workspace::disk::{self, Stamp};
use crate::workspace::{expand_home, path, user_home};

const SECOND: i64 = 1_000_000_000;
/// Attributes under which a file and its blob can differ and yet be of one size.
const CONVERSIONS: [&str; 3] = ["filter=", "ident", "working-tree-encoding="];

pub(crate) struct Index {
    file: gix_index::File,
    stamp: Stamp,
    /// For each attributes file, its folder and the patterns in it that convert content.
    converted: OnceLock<Vec<(String, Gitignore)>>,
    repo: Repo,
}

impl Index {
    pub(crate) fn of(repo: &Repo) -> Option<Self> {
        let stamp = disk::stamp(&repo.index_file())?;
        let native = path::to_native(&repo.index_file());
        let options = gix_index::decode::Options { thread_limit: Some(1), ..Default::default() };
        let read = || gix_index::File::at(native, repo.hash(), true, options).ok();
        let mut file = parse_guard::catch(read).ok()??;
        expand_sparse_folders(&mut file, repo);
        Some(Self { file, stamp, repo: repo.clone(), converted: OnceLock::new() })
    }

    /// An attributes file counts whether git tracks it or not.
    fn find_conversions(&self) -> Vec<(String, Gitignore)> {
        let names = self.names();
        let folders: BTreeSet<_> = names
            .flat_map(|name| {
                path::folders_of(&name).map(|folder| format!("{folder}/")).collect::<Vec<_>>()
            })
            .chain([String::new()])
            .collect();
        let in_tree = folders.into_iter().map(|folder| {
            (path::child(&self.repo.root, &format!("{folder}.gitattributes")), folder)
        });
        let elsewhere = attributes_files(&self.repo).into_iter().map(|file| (file, String::new()));
        let sources = in_tree.chain(elsewhere);
        sources.filter_map(|(file, folder)| Some((folder, conversions(&file)?))).collect()
    }

    fn names(&self) -> impl Iterator<Item = String> {
        self.file.entries().iter().map(|entry| path::from_bytes(entry.path(&self.file)))
    }

    /// The staged blob of a file that git has seen with this very stamp.
    pub(crate) fn unchanged(&self, name: &str, now: &Stamp) -> Option<BlobId> {
        let entry = self.file.entry_by_path(path::to_bytes(name).as_slice().into())?;
        let seen = entry.stat;
        let is = |seen: gix_index::entry::stat::Time, now: i64| {
            // Some builds of git keep no nanoseconds.
            i64::from(seen.secs) == now / SECOND
                && (seen.nsecs == 0 || i64::from(seen.nsecs) == now % SECOND)
        };
        // On Windows git stores no time of change, but an index that is newer has seen that change.
        let is_change_seen = if cfg!(windows) {
            now.changed < self.stamp.modified
        } else {
            now.changed == 0 || is(seen.ctime, now.changed)
        };
        let same = is(seen.mtime, now.modified) && is_change_seen && seen.size == now.size as u32;
        // A file as young as the index may have changed again within one tick of the clock.
        let tick = if seen.mtime.nsecs == 0 { SECOND } else { 1 };
        let is_older = now.modified / tick < self.stamp.modified / tick;
        (same && is_older).then_some(BlobId(entry.id))
    }

    pub(super) fn skips(&self, name: &str) -> bool {
        let entry = self.file.entry_by_path(path::to_bytes(name).as_slice().into());
        entry.is_some_and(|entry| entry.flags.contains(Flags::SKIP_WORKTREE))
    }

    /// The staged files, without submodules.
    pub(super) fn files(&self) -> Files {
        let files = self.file.entries().iter().filter(|entry| entry.mode != Mode::COMMIT);
        let named = files.map(|entry| {
            let is_executable = entry.mode == Mode::FILE_EXECUTABLE;
            (path::from_bytes(entry.path(&self.file)), Blob { id: BlobId(entry.id), is_executable })
        });
        named.collect()
    }

    /// Whether a filter stands between the file and its blob.
    pub(crate) fn is_converted(&self, name: &str) -> bool {
        self.converted.get_or_init(|| self.find_conversions()).iter().any(|(folder, patterns)| {
            name.strip_prefix(folder).is_some_and(|rest| patterns.matched(rest, false).is_ignore())
        })
    }

    /// Changes with what is staged, and not when git merely refreshes its stamps.
    pub(crate) fn digest(&self) -> Digest {
        let entries = self.file.entries().iter();
        digest(entries.flat_map(|entry| [&**entry.path(&self.file), entry.id.as_bytes()]))
    }
}

/// A sparse index has one entry for each folder outside the checkout. This puts the folder's files
/// in its place, as a full index has them.
fn expand_sparse_folders(index: &mut gix_index::State, repo: &Repo) {
    let folders = index.entries().iter().filter(|entry| entry.mode.is_sparse());
    let folders: Vec<_> =
        folders.map(|entry| (path::from_bytes(entry.path(index)), BlobId(entry.id))).collect();
    if folders.is_empty() {
        return;
    }
    index.remove_entries(|_, _, entry| entry.mode.is_sparse());
    let objects = Objects::of(repo);
    for (folder, tree) in folders {
        for (name, blob) in objects.files(tree) {
            let mode = if blob.is_executable { Mode::FILE_EXECUTABLE } else { Mode::FILE };
            // The folder's name ends with a slash.
            let name = format!("{folder}{name}");
            let name = path::to_bytes(&name);
            let (stat, flags) = (Stat::default(), Flags::EXTENDED | Flags::SKIP_WORKTREE);
            index.dangerously_push_entry(stat, blob.id.0, flags, mode, name.as_slice().into());
        }
    }
    index.sort_entries();
}

/// The files and folders that an index has, as hashes, so that each scan can ask cheaply.
pub(crate) struct Tracked(Vec<u64>);

fn hash(name: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(name)
}

impl Tracked {
    pub(crate) fn of(repo: &Repo) -> Arc<Self> {
        type Cache = Bounded<String, (Option<Stamp>, Arc<Tracked>), 32>;
        static KNOWN: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);
        let (file, stamp) = (repo.index_file(), disk::stamp(&repo.index_file()));
        if let Some((_, known)) = lock(&KNOWN).get(&file).filter(|(read, _)| *read == stamp) {
            return known.clone();
        }
        let mut hashes = Vec::new();
        for name in Index::of(repo).iter().flat_map(Index::names) {
            hashes.extend(path::folders_of(&name).chain([&*name]).map(hash));
        }
        hashes.sort_unstable();
        hashes.dedup();
        hashes.shrink_to_fit();
        let tracked = Arc::new(Self(hashes));
        lock(&KNOWN).put(file, (stamp, tracked.clone()));
        tracked
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.0.binary_search(&hash(name)).is_ok()
    }
}

/// Those outside the work tree: the usual ones, and the one that git's config names.
fn attributes_files(repo: &Repo) -> Vec<String> {
    let xdg = std::env::var_os("XDG_CONFIG_HOME").map(|value| path::from_native(value.as_ref()));
    let xdg = xdg.unwrap_or_else(|| path::child(&user_home(), ".config"));
    let named = Config::of(repo).text("core.attributesFile");
    let named = named.map(|file| path::join(&repo.root, &expand_home(&file), cfg!(windows)));
    let usual =
        [path::child(&repo.common_dir, "info/attributes"), path::child(&xdg, "git/attributes")];
    usual.into_iter().chain(named).collect()
}

fn conversions(attributes_file: &str) -> Option<Gitignore> {
    let text = disk::read_text(attributes_file, 1 << 20).ok()?;
    let mut patterns = GitignoreBuilder::new("");
    for line in text.lines() {
        let mut words = line.split_whitespace();
        let pattern = words.next().unwrap_or_default();
        if words.any(|word| CONVERSIONS.iter().any(|name| word.starts_with(name))) {
            // A macro can be applied to any file.
            let pattern = if pattern.starts_with("[attr]") { "*" } else { pattern };
            let _ = patterns.add_line(None, pattern);
        }
    }
    patterns.build().ok()
}
