//! The store of rule files' earlier texts: `trust/<hash of the folder>.json`, in format 1. A
//! folder has a file there only while something is held.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::config::data_dir::DataDir;
use crate::messages::config as say;
use crate::sys::private;
use crate::sys::text::digest;
use crate::workspace::{RealPath, disk};

const FORMAT: u32 = 1;
const MAX_BYTES: usize = 16 << 20;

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
    format: u32,
    folder: String,
    held: HeldRules,
}

fn format_of(file: &str) -> Option<u32> {
    let stored: serde_json::Value =
        serde_json::from_slice(&disk::head(file, MAX_BYTES).ok()?).ok()?;
    stored.get("format")?.as_u64()?.try_into().ok()
}

pub(super) struct Trust {
    data_dir: Arc<DataDir>,
}

impl Trust {
    pub(super) fn new(data_dir: Arc<DataDir>) -> Self {
        Self { data_dir }
    }

    fn file(&self, folder: &RealPath) -> String {
        self.data_dir.file(&format!("trust/{}.json", digest([&**folder])))
    }

    pub(super) fn read(&self, folder: &RealPath) -> Option<HeldRules> {
        let file = self.file(folder);
        if let Some(format) = format_of(&file).filter(|format| *format != FORMAT) {
            self.data_dir.report(say::trust_unusable(file, say::other_format(format)));
            return None;
        }
        let read = disk::head(&file, MAX_BYTES);
        match read.and_then(|bytes| Ok(serde_json::from_slice::<StoredTrust>(&bytes)?)) {
            Ok(stored) => Some(stored.held),
            Err(error) => {
                if !disk::is_missing(&error) {
                    self.data_dir.report(say::trust_unusable(file, error));
                }
                None
            }
        }
    }

    /// Says whether it could.
    pub(super) fn write(&self, folder: &RealPath, held: HeldRules) -> bool {
        let file = self.file(folder);
        // A later release wrote it, and may still need it.
        if format_of(&file).is_some_and(|format| format != FORMAT) {
            return false;
        }
        let written = if held.texts.is_empty() {
            std::fs::remove_file(&file)
        } else {
            let stored = StoredTrust { format: FORMAT, folder: folder.to_string(), held };
            private::replace_json(&file, &stored)
        };
        if let Some(error) = written.as_ref().err().filter(|error| !disk::is_missing(error)) {
            self.data_dir.report(say::trust_unusable(&file, error));
        }
        written.is_ok()
    }
}
