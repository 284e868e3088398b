//! A repository's refs and their logs.

use std::collections::BTreeMap;
use std::io::{Read, Seek, SeekFrom};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use gix_ref::file::{ReferenceExt, Store, log};
use walkdir::WalkDir;

use super::{BlobId, Repo};
use crate::workspace::disk::{self, Stamp};
use crate::workspace::path;

pub(crate) const STASH: &str = "refs/stash";
/// A folder that has changed more recently could change again and keep its stamp.
const SETTLED: Duration = Duration::from_secs(2);

/// One move of a ref, from its reflog.
pub(crate) struct Move {
    /// `None` before the first commit.
    pub from: Option<BlobId>,
    pub to: Option<BlobId>,
    /// Such as `commit: …` or `pull: Fast-forward`.
    pub message: String,
}

impl Repo {
    fn ref_store(&self) -> Store {
        let [own, common] = [&self.git_dir, &self.common_dir].map(|folder| path::to_native(folder));
        if own == common {
            Store::at(own, self.hash())
        } else {
            Store::for_linked_worktree(own, common, self.hash())
        }
    }

    /// The commit of `HEAD`, `refs/heads/main`, `origin/main` and the like.
    pub(crate) fn commit_of(&self, name: &str) -> Option<BlobId> {
        let (store, name) = (self.ref_store(), path::to_bytes(name));
        let packed = store.open_packed_buffer().ok().flatten();
        let name = gix_object::bstr::BStr::new(&name);
        let mut found = store.try_find_packed(name, packed.as_ref()).ok()??;
        found.follow_to_object_packed(&store, packed.as_ref()).ok().map(BlobId)
    }

    /// The branch that is checked out, or `HEAD` if none is.
    pub(crate) fn branch(&self) -> String {
        let head = self.ref_store().find_loose("HEAD").ok();
        let target = head.as_ref().and_then(|head| head.target.try_name());
        let branch = target.and_then(|name| name.as_bstr().strip_prefix(b"refs/heads/"));
        branch.map_or_else(|| "HEAD".to_owned(), path::from_bytes)
    }

    /// The other side of a merge or rebase that has stopped.
    pub(crate) fn merging(&self) -> Option<BlobId> {
        let exists = |name: &&str| disk::is_file(&path::child(&self.git_dir, name));
        self.commit_of(["MERGE_HEAD", "REBASE_HEAD"].into_iter().find(exists)?)
    }

    fn reflog_file(&self, name: &str) -> String {
        let folder = if name == "HEAD" { &self.git_dir } else { &self.common_dir };
        path::child(folder, &format!("logs/{name}"))
    }

    /// Of HEAD's reflog, in bytes.
    pub(crate) fn reflog_length(&self) -> u64 {
        disk::stamp(&self.reflog_file("HEAD")).map_or(0, |stamp| stamp.size)
    }

    /// How the ref of this full name has moved since its reflog was `length` bytes long.
    pub(crate) fn moves_since(&self, name: &str, length: u64) -> Vec<Move> {
        let (file, mut added) = (self.reflog_file(name), Vec::new());
        if disk::is_file(&file)
            && let Ok(mut log) = std::fs::File::open(path::to_native(&file))
        {
            let _ = log.seek(SeekFrom::Start(length)).and_then(|_| log.read_to_end(&mut added));
        }
        let commit = |id: gix_hash::ObjectId| (!id.is_null()).then_some(BlobId(id));
        let moves = log::iter::forward(&added).flatten().map(|line| Move {
            from: commit(line.previous_oid()),
            to: commit(line.new_oid()),
            message: line.message.to_string(),
        });
        moves.collect()
    }
}

/// All of a repository's refs and stash entries at one moment.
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
        let folders = WalkDir::new(path::to_native(&path::child(&repo.common_dir, "refs")));
        let folders = folders.into_iter().flatten().filter(|entry| entry.file_type().is_dir());
        let files = [path::child(&repo.common_dir, "packed-refs"), repo.reflog_file(STASH)];
        for watched in folders.map(|folder| path::from_native(folder.path())).chain(files) {
            refs.stamps.push((watched.clone(), disk::stamp(&watched)));
        }
        refs.stashes = repo.moves_since(STASH, 0).iter().filter_map(|entry| entry.to).collect();
        let store = Store::at(path::to_native(&repo.common_dir), repo.hash());
        let packed = store.open_packed_buffer().ok().flatten();
        for found in store.iter_packed(packed.as_ref()).into_iter().flatten().flatten() {
            if let Some(id) = found.target.try_id() {
                refs.ids.insert(path::from_bytes(found.name.as_bstr()), BlobId(id.to_owned()));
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
