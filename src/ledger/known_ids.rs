//! The ids of a workspace's large files, by their stamps. With them a restart need not read those
//! files again, and a pruning knows which copies other workspaces use. They are stored as `hashes`
//! beside the workspace's records.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::blobs::Blobs;
use super::change::Kept;
use super::identify::{LARGE, unread};
use super::records::Records;
use super::tree::{FileState, Folder};
use crate::config::store::StoredFile;
use crate::workspace::disk::Stamp;
use crate::workspace::git::BlobId;
use crate::workspace::path;

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) struct KnownIds {
    ids: HashMap<String, BlobId>,
}

fn key(Stamp { size, modified, changed, inode }: &Stamp) -> String {
    format!("{size} {modified} {changed} {inode}")
}

fn file<'a>(blobs: &'a Blobs, records: &Records) -> StoredFile<'a, KnownIds> {
    StoredFile::at(&blobs.data_dir, path::child(&records.folder, "hashes"))
}

impl KnownIds {
    pub(super) fn read(blobs: &Blobs, records: &Records) -> Self {
        file(blobs, records).read_cache().unwrap_or_default()
    }

    pub(super) fn ids(self) -> impl Iterator<Item = BlobId> {
        self.ids.into_values()
    }

    pub(super) fn get(&self, stamp: &Stamp) -> Option<BlobId> {
        // Without an inode, as on Windows, two files can share a stamp.
        (stamp.size >= LARGE && stamp.inode != 0).then(|| self.ids.get(&key(stamp)).copied())?
    }

    pub(super) fn update(&mut self, tree: &mut Folder, blobs: &Blobs, records: &Records) {
        let mut now = Self::default();
        tree.each_file(&mut |one| {
            let Some(version) = one.version.filter(|_| one.stamp.size >= LARGE) else { return };
            let is_hashed = match version.kept {
                Kept::Stored => true,
                Kept::StoreFull => version.id != unread(&one.stamp),
                _ => false,
            };
            if is_hashed && one.status == FileState::Known {
                now.ids.insert(key(&one.stamp), version.id);
            } else if is_hashed {
                // Its stamp cannot be relied on yet, so it is listed under a key that none matches.
                now.ids.insert(version.id.to_string(), version.id);
            }
        });
        if now != *self {
            // Without it, the files are only read again.
            let _ = file(blobs, records).write(&now);
            *self = now;
        }
    }
}
