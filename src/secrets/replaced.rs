//! The versions of secret files that an agent has moved, changed or deleted.
//!
//! Their values may live on in other files, where a later dsh would not know them. So the ids of
//! the ledger's copies are stored, and a new process learns the values from those copies.

use serde::{Deserialize, Serialize};

use crate::config::data_dir::DataDir;
use crate::config::store::StoredFile;
use crate::sys::text::digest;
use crate::workspace::RealPath;
use crate::workspace::git::BlobId;

/// Of one workspace. The oldest are dropped.
const MAX_VERSIONS: usize = 200;

#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct Version {
    pub file: RealPath,
    pub content: BlobId,
}

#[derive(Serialize, Deserialize)]
struct Replaced {
    /// Oldest first.
    versions: Vec<Version>,
}

fn stored<'a>(data_dir: &'a DataDir, root: &RealPath) -> StoredFile<'a, Replaced> {
    StoredFile::named(data_dir, &format!("replaced-secret-files/{}.json", digest([&**root])))
}

pub(super) fn read(data_dir: &DataDir, root: &RealPath) -> Vec<Version> {
    stored(data_dir, root).read().map(|replaced| replaced.versions).unwrap_or_default()
}

/// Two processes that add at the same moment can lose the versions of one.
pub(super) fn add(data_dir: &DataDir, root: &RealPath, new: Vec<Version>) {
    let mut versions = read(data_dir, root);
    versions.retain(|old| !new.contains(old));
    versions.extend(new);
    versions.drain(..versions.len().saturating_sub(MAX_VERSIONS));
    stored(data_dir, root).set_or_report(Some(&Replaced { versions }));
}
