//! A repository's index: which files are tracked, and how each stood when git last looked.

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::status::{Blob, Files};
use super::{BlobId, Repo};
use crate::sys::parse_guard;
use crate::sys::text::{Digest, digest};
use crate::workspace::disk::{self, Stamp};
use crate::workspace::{path, user_home};

const SECOND: i64 = 1_000_000_000;
/// Attributes under which a file and its blob can differ and yet be of one size.
const CONVERSIONS: [&str; 3] = ["filter=", "ident", "working-tree-encoding="];

pub(crate) struct Index {
    file: gix_index::File,
    stamp: Stamp,
    /// For each attributes file, its folder and the patterns in it that convert content.
    converted: Vec<(String, Gitignore)>,
}

impl Index {
    pub(crate) fn of(repo: &Repo) -> Option<Self> {
        let stamp = disk::stamp(&repo.index_file()).filter(|_| !repo.is_sha256())?;
        let native = path::to_native(&repo.index_file());
        let options = gix_index::decode::Options { thread_limit: Some(1), ..Default::default() };
        let read = || gix_index::File::at(native, gix_hash::Kind::Sha1, true, options).ok();
        let file = parse_guard::catch(read).ok()??;

        let names = file.entries().iter().map(|entry| entry.path(&file));
        let tracked = names.filter_map(|name| name.strip_suffix(b".gitattributes"));
        let in_tree = tracked
            .map(path::from_bytes)
            .chain([String::new()])
            .map(|folder| (path::child(&repo.root, &format!("{folder}.gitattributes")), folder));
        let elsewhere = [
            path::child(&repo.common_dir, "info/attributes"),
            path::child(&user_home(), ".config/git/attributes"),
        ];
        let sources = in_tree.chain(elsewhere.map(|file| (file, String::new())));
        let converted = sources.filter_map(|(file, folder)| Some((folder, conversions(&file)?)));
        Some(Self { converted: converted.collect(), file, stamp })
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
        let same = is(seen.mtime, now.modified)
            && (now.changed == 0 || is(seen.ctime, now.changed))
            && seen.size == now.size as u32;
        // A file as young as the index may have changed again within one tick of the clock.
        let tick = if seen.mtime.nsecs == 0 { SECOND } else { 1 };
        let is_older = now.modified / tick < self.stamp.modified / tick;
        (same && is_older).then_some(BlobId(entry.id))
    }

    /// Whether it has this file, or any in this folder.
    pub(crate) fn tracks(&self, name: &str) -> bool {
        let (file, folder) = (path::to_bytes(name), path::to_bytes(&format!("{name}/")));
        self.file.entry_by_path(file.as_slice().into()).is_some()
            || self.file.prefixed_entries(folder.as_slice().into()).is_some()
    }

    pub(super) fn skips(&self, name: &str) -> bool {
        let entry = self.file.entry_by_path(path::to_bytes(name).as_slice().into());
        entry.is_some_and(|entry| entry.flags.contains(gix_index::entry::Flags::SKIP_WORKTREE))
    }

    /// The staged files, without submodules.
    pub(super) fn files(&self) -> Files {
        use gix_index::entry::Mode;
        let files = self.file.entries().iter().filter(|entry| entry.mode != Mode::COMMIT);
        let named = files.map(|entry| {
            let is_executable = entry.mode == Mode::FILE_EXECUTABLE;
            (path::from_bytes(entry.path(&self.file)), Blob { id: BlobId(entry.id), is_executable })
        });
        named.collect()
    }

    /// Whether a filter stands between the file and its blob.
    pub(crate) fn is_converted(&self, name: &str) -> bool {
        self.converted.iter().any(|(folder, patterns)| {
            name.strip_prefix(folder).is_some_and(|rest| patterns.matched(rest, false).is_ignore())
        })
    }

    /// Changes with what is staged, and not when git merely refreshes its stamps.
    pub(crate) fn digest(&self) -> Digest {
        let entries = self.file.entries().iter();
        digest(entries.flat_map(|entry| [&**entry.path(&self.file), entry.id.as_bytes()]))
    }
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
