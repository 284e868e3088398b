//! A repository's commits, trees and blobs. Open it for one piece of work: it maps the packs.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use gix_object::{CommitRefIter, Find, FindHeader, Kind, TagRefIter, TreeRefIter};

use super::status::{Blob, Files};
use super::{BlobId, Repo};
use crate::sys::runtime::lock;
use crate::workspace::path;

/// A larger blob is not read only to be hashed.
const MAX_REHASHED_BYTES: u64 = 64 << 20;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct TreeEntry {
    pub id: BlobId,
    pub mode: gix_object::tree::EntryMode,
}

type Tree = HashMap<Box<str>, TreeEntry>;

pub(crate) struct Objects {
    pub(super) store: Option<Arc<gix_odb::Store>>,
    pub(super) hash: gix_hash::Kind,
    /// By their own id, or by that of their commit.
    trees: Mutex<HashMap<BlobId, Arc<Tree>>>,
}

impl Objects {
    pub(crate) fn of(repo: &Repo) -> Self {
        let folder = path::to_native(&path::child(&repo.common_dir, "objects"));
        let store = gix_odb::at(folder, repo.hash()).ok().map(|handle| handle.store());
        Self { store, hash: repo.hash(), trees: Mutex::default() }
    }

    pub(super) fn read(&self, id: BlobId) -> Option<(Kind, Vec<u8>)> {
        if id.0.kind() != self.hash {
            return None;
        }
        let mut buffer = Vec::new();
        let found = self.store.as_ref()?.to_handle_arc().try_find(&id.0, &mut buffer).ok()??;
        Some((found.kind, found.data.to_vec()))
    }

    pub(crate) fn blob(&self, id: BlobId) -> Option<Vec<u8>> {
        self.read(id).map(|(_, bytes)| bytes)
    }

    /// A function that gives the size of a blob. It is quicker when it is used for many.
    pub(crate) fn sizes(&self) -> impl Fn(BlobId) -> Option<u64> + use<> {
        let handle = self.store.as_ref().map(gix_odb::Store::to_handle_arc);
        let hash = self.hash;
        move |id| {
            let handle = handle.as_ref().filter(|_| id.0.kind() == hash)?;
            Some(handle.try_header(&id.0).ok()??.size)
        }
    }

    /// The id that the ledger gives to the content of the blob `id`. In a SHA-256 repository, this
    /// reads the blob.
    pub(crate) fn content_id(&self, id: BlobId) -> Option<BlobId> {
        if self.hash == gix_hash::Kind::Sha1 {
            return Some(id);
        }
        self.sizes()(id).filter(|size| *size <= MAX_REHASHED_BYTES)?;
        Some(BlobId::of(&self.blob(id)?))
    }

    /// `id` is that of a tree, or of a commit.
    fn tree(&self, id: BlobId) -> Option<Arc<Tree>> {
        if let Some(tree) = lock(&self.trees).get(&id) {
            return Some(tree.clone());
        }
        let tree = match self.read(id)? {
            (Kind::Commit, bytes) => {
                self.tree(BlobId(CommitRefIter::from_bytes(&bytes, self.hash).tree_id().ok()?))?
            }
            (Kind::Tree, bytes) => {
                let entries = TreeRefIter::from_bytes(&bytes, self.hash).map_while(Result::ok);
                let named = entries.map(|entry| {
                    let id = BlobId(entry.oid.to_owned());
                    (path::from_bytes(entry.filename).into(), TreeEntry { id, mode: entry.mode })
                });
                Arc::new(named.collect())
            }
            _ => return None,
        };
        lock(&self.trees).insert(id, tree.clone());
        Some(tree)
    }

    /// The commit that `id` is, or that it tags.
    pub(super) fn peel(&self, id: BlobId) -> Option<BlobId> {
        match self.read(id)? {
            (Kind::Commit, _) => Some(id),
            (Kind::Tag, bytes) => {
                Some(BlobId(TagRefIter::from_bytes(&bytes, self.hash).target_id().ok()?))
            }
            _ => None,
        }
    }

    pub(crate) fn parent(&self, commit: BlobId, which: usize) -> Option<BlobId> {
        let (_, bytes) = self.read(commit)?;
        CommitRefIter::from_bytes(&bytes, self.hash).parent_ids().nth(which).map(BlobId)
    }

    /// The one object whose id starts with `hex`.
    pub(super) fn by_prefix(&self, hex: &str) -> Option<BlobId> {
        let padded = BlobId::from_hex(&format!("{hex:0<0$}", self.hash.len_in_hex()))?;
        let padded = Some(padded.0).filter(|id| id.kind() == self.hash)?;
        let prefix = gix_hash::Prefix::new(&padded, hex.len()).ok()?;
        let found = self.store.as_ref()?.to_handle_arc().lookup_prefix(prefix, None).ok()??;
        found.ok().map(BlobId)
    }

    /// Every file of a commit, without submodules.
    pub(crate) fn files(&self, commit: BlobId) -> Files {
        let mut files = Files::new();
        let mut todo = vec![(String::new(), commit)];
        while let Some((folder, id)) = todo.pop() {
            for (name, TreeEntry { id, mode }) in self.tree(id).iter().flat_map(|tree| &**tree) {
                if mode.is_tree() {
                    todo.push((format!("{folder}{name}/"), *id));
                } else if mode.is_blob_or_symlink() {
                    let blob = Blob { id: *id, is_executable: mode.is_executable() };
                    files.insert(format!("{folder}{name}"), blob);
                }
            }
        }
        files
    }

    /// What `commit` has at `name`.
    pub(crate) fn entry(&self, commit: Option<BlobId>, name: &str) -> Option<TreeEntry> {
        let (folder, last) = name.rsplit_once('/').unwrap_or(("", name));
        let mut tree = self.tree(commit?)?;
        for part in folder.split_terminator('/') {
            tree = self.tree(tree.get(part).filter(|entry| entry.mode.is_tree())?.id)?;
        }
        tree.get(last).copied()
    }

    /// The id of the file that `commit` has at `name`.
    pub(crate) fn file(&self, commit: Option<BlobId>, name: &str) -> Option<BlobId> {
        self.entry(commit, name)
            .filter(|entry| entry.mode.is_blob_or_symlink())
            .map(|entry| entry.id)
    }
}
