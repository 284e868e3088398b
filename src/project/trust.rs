//! The earlier texts of a rule file that a program has changed, whose rules stay in force until the
//! person accepts the change. A folder has a file `trust/<hash of the folder>.json` only meanwhile.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::config::data_dir::DataDir;
use crate::config::store::{ReadError, StoredFile};
use crate::sys::text::digest;
use crate::workspace::RealPath;

/// Tells one save of a file from the next.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Saved {
    pub size: u64,
    /// In nanoseconds since 1970.
    pub modified: i64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct HeldRules {
    pub texts: Vec<Arc<str>>,
    /// The file as the program left it; `None` if it deleted it.
    pub saved: Option<Saved>,
}

#[derive(Serialize, Deserialize)]
struct StoredTrust {
    folder: String,
    held: HeldRules,
}

pub(super) struct Trust {
    data_dir: Arc<DataDir>,
}

impl Trust {
    pub(super) fn new(data_dir: Arc<DataDir>) -> Self {
        Self { data_dir }
    }

    fn file(&self, folder: &RealPath) -> StoredFile<'_, StoredTrust> {
        StoredFile::named(&self.data_dir, &format!("trust/{}.json", digest([&**folder])))
    }

    pub(super) fn read(&self, folder: &RealPath) -> Result<HeldRules, ReadError> {
        self.file(folder).read().map(|stored| stored.held)
    }

    /// Says whether it could.
    pub(super) fn write(&self, folder: &RealPath, held: HeldRules) -> bool {
        let stored = StoredTrust { folder: folder.to_string(), held };
        self.file(folder).set_or_report(Some(&stored).filter(|one| !one.held.texts.is_empty()))
    }
}
