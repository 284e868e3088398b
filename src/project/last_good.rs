//! The last text of each rule file that parsed, which stays in force while the file is malformed:
//! `trust/good/<hash of the folder>.json`.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::config::data_dir::DataDir;
use crate::config::store::StoredFile;
use crate::sys::text::digest;
use crate::workspace::RealPath;

#[derive(Serialize, Deserialize)]
struct StoredText {
    text: Arc<str>,
}

pub(super) struct LastGood(pub Arc<DataDir>);

impl LastGood {
    fn file(&self, folder: &RealPath) -> StoredFile<'_, StoredText> {
        StoredFile::named(&self.0, &format!("trust/good/{}.json", digest([&**folder])))
    }

    pub(super) fn read(&self, folder: &RealPath) -> Option<Arc<str>> {
        self.file(folder).read().ok().map(|stored| stored.text)
    }

    /// `None` is for a folder that has no rule file any more.
    pub(super) fn write(&self, folder: &RealPath, text: Option<&str>) {
        if self.read(folder).as_deref() != text {
            let stored = text.map(|text| StoredText { text: text.into() });
            self.file(folder).set_or_report(stored.as_ref());
        }
    }
}
