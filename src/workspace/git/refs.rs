//! All of a repository's refs and stash entries at one moment.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use walkdir::WalkDir;

use super::{BlobId, MAX_REF_BYTES, Repo};
use crate::workspace::disk::{self, Stamp};
use crate::workspace::path;

pub(crate) const STASH: &str = "refs/stash";
/// A folder that has changed more recently could change again and keep its stamp.
const SETTLED: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(crate) struct Refs {
    /// By full name, without the stash.
    pub ids: BTreeMap<String, BlobId>,
    /// Oldest first.
    pub stashes: Vec<BlobId>,
    /// git renames a ref into place, so these change when any ref does. Empty if one is young.
    stamps: Vec<(String, Option<Stamp>)>,
}

impl Refs {
    pub(crate) fn of(repo: &Repo, earlier: Option<&Arc<Self>>) -> Arc<Self> {
        let is_current = |refs: &&Arc<Self>| {
            !refs.stamps.is_empty() && refs.stamps.iter().all(|(at, was)| disk::stamp(at) == *was)
        };
        if let Some(refs) = earlier.filter(is_current) {
            return refs.clone();
        }
        let mut refs = Self::default();
        let mut read = |name: &str| {
            let file = path::child(&repo.common_dir, name);
            refs.stamps.push((file.clone(), disk::stamp(&file)));
            disk::read_text(&file, MAX_REF_BYTES).unwrap_or_default()
        };
        let (packed, stash_log) = (read("packed-refs"), read("logs/refs/stash"));
        for (id, name) in packed.lines().filter_map(|line| line.split_once(' ')) {
            refs.ids.extend(BlobId::from_hex(id).map(|id| (name.to_owned(), id)));
        }
        let entry = |line: &str| BlobId::from_hex(line.split(' ').nth(1)?);
        refs.stashes = stash_log.lines().filter_map(entry).collect();
        let folder = path::to_native(&path::child(&repo.common_dir, "refs"));
        for entry in WalkDir::new(folder).into_iter().flatten() {
            let file = path::from_native(entry.path());
            if entry.file_type().is_dir() {
                refs.stamps.push((file.clone(), disk::stamp(&file)));
            } else if let Some(name) = path::relative(&repo.common_dir, &file, false) {
                let id = repo.ref_text(name).and_then(|text| BlobId::from_hex(&text));
                refs.ids.extend(id.map(|id| (name.to_owned(), id)));
            }
        }
        refs.ids.remove(STASH);
        let settled = disk::nanoseconds(SystemTime::now() - SETTLED);
        if refs.stamps.iter().any(|(_, stamp)| stamp.is_some_and(|one| one.modified > settled)) {
            refs.stamps.clear();
        }
        Arc::new(refs)
    }

    /// Each ref and stash entry of `earlier` that has moved or gone, with its old and its new id.
    pub(crate) fn moved_since(&self, earlier: &Self) -> Vec<(String, BlobId, Option<BlobId>)> {
        let now = |name| self.ids.get(name).copied();
        let moved = earlier.ids.iter().filter(|(name, id)| now(*name) != Some(**id));
        let dropped = earlier.stashes.iter().filter(|id| !self.stashes.contains(id));
        let moved = moved.map(|(name, id)| (name.clone(), *id, now(name)));
        moved.chain(dropped.map(|id| (STASH.to_owned(), *id, None))).collect()
    }
}
