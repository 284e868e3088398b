//! The ids of the large files that have been copied, by their stamps, so that a restart need not
//! read them again. They are stored as `hashes` beside the workspace's records.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::change::Kept;
use super::identify::LARGE;
use super::tree::{FileState, Folder};
use crate::config::store::StoredFile;
use crate::workspace::disk::Stamp;
use crate::workspace::git::BlobId;

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) struct KnownIds {
    ids: HashMap<String, BlobId>,
}

fn key(Stamp { size, modified, changed, inode }: &Stamp) -> String {
    format!("{size} {modified} {changed} {inode}")
}

impl KnownIds {
    pub(super) fn get(&self, stamp: &Stamp) -> Option<BlobId> {
        // Without an inode, as on Windows, two files can share a stamp.
        (stamp.size >= LARGE && stamp.inode != 0).then(|| self.ids.get(&key(stamp)).copied())?
    }

    pub(super) fn update(&mut self, tree: &mut Folder, file: &StoredFile<Self>) {
        let mut now = Self::default();
        tree.each_file(&mut |one| {
            let is_settled = one.status == FileState::Known && one.stamp.size >= LARGE;
            let copied = one.version.filter(|version| is_settled && version.kept == Kept::Stored);
            if let Some(version) = copied {
                now.ids.insert(key(&one.stamp), version.id);
            }
        });
        if now != *self {
            // Without it, the files are only read again.
            let _ = file.write(&now);
            *self = now;
        }
    }
}
