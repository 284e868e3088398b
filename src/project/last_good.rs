//! The last text of each rule file that parsed, which stays in force while the file is malformed:
//! `trust/good/<hash of the folder>.json`, in format 1.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::config::data_dir::DataDir;
use crate::messages::config as say;
use crate::sys::private;
use crate::sys::text::digest;
use crate::workspace::RealPath;

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct StoredText {
    format: u32,
    text: Arc<str>,
}

pub(super) struct LastGood(pub Arc<DataDir>);

impl LastGood {
    fn file(&self, folder: &RealPath) -> String {
        self.0.file(&format!("trust/good/{}.json", digest([&**folder])))
    }

    pub(super) fn read(&self, folder: &RealPath) -> Option<Arc<str>> {
        let bytes = std::fs::read(self.file(folder)).ok()?;
        let stored = serde_json::from_slice::<StoredText>(&bytes).ok()?;
        (stored.format == FORMAT).then_some(stored.text)
    }

    /// `None` is for a folder that has no rule file any more.
    pub(super) fn write(&self, folder: &RealPath, text: Option<&str>) {
        if self.read(folder).as_deref() == text {
            return;
        }
        let file = self.file(folder);
        let written = text.map_or_else(
            || std::fs::remove_file(&file),
            |text| private::replace_json(&file, &StoredText { format: FORMAT, text: text.into() }),
        );
        if let Err(error) = written {
            self.0.report(say::trust_unusable(file, error));
        }
    }
}
