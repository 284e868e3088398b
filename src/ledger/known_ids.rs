//! The ids of the large files that have been copied, by their stamps, so that a restart need not
//! read them again. They are stored as `hashes` beside the workspace's records, in format 1.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::FORMAT;
use super::change::Kept;
use super::identify::LARGE;
use super::tree::{FileState, Folder};
use crate::sys::private;
use crate::workspace::disk::Stamp;
use crate::workspace::git::BlobId;

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) struct KnownIds {
    format: u32,
    ids: HashMap<String, BlobId>,
}

fn key(Stamp { size, modified, changed, inode }: &Stamp) -> String {
    format!("{size} {modified} {changed} {inode}")
}

impl KnownIds {
    pub(super) fn read(file: &str) -> Self {
        let stored = serde_json::from_slice::<Self>(&std::fs::read(file).unwrap_or_default());
        let nothing = Self { format: FORMAT, ids: HashMap::new() };
        stored.ok().filter(|stored| stored.format == FORMAT).unwrap_or(nothing)
    }

    pub(super) fn get(&self, stamp: &Stamp) -> Option<BlobId> {
        // Without an inode, as on Windows, two files can share a stamp.
        (stamp.size >= LARGE && stamp.inode != 0).then(|| self.ids.get(&key(stamp)).copied())?
    }

    pub(super) fn update(&mut self, tree: &mut Folder, file: &str) {
        let mut now = Self { format: FORMAT, ids: HashMap::new() };
        tree.each_file(&mut |one| {
            let is_settled = one.status == FileState::Known && one.stamp.size >= LARGE;
            let copied = one.version.filter(|version| is_settled && version.kept == Kept::Stored);
            now.ids.extend(copied.map(|version| (key(&one.stamp), version.id)));
        });
        if now != *self {
            // Without it, the files are only read again.
            let _ = serde_json::to_vec(&now).map(|bytes| private::replace(file, &bytes));
            *self = now;
        }
    }
}
