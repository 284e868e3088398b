//! What each model needs before it gives a verdict, so that only its first review pays to find out.
//! A model that needs anything has a file `models/<hash of its name>.json`.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::config::data_dir::DataDir;
use crate::config::store::StoredFile;
use crate::sys::bounded::Bounded;
use crate::sys::private;
use crate::sys::runtime::lock;
use crate::sys::text::digest;

const FOLDER: &str = "models";
/// A provider can put another model behind a name, so what was learnt is tested again after this.
const MAX_AGE: Duration = Duration::from_hours(30 * 24);

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Quirks {
    pub rejects_temperature: bool,
    /// It spends tokens on reasoning although it was not asked to.
    pub thinks_unasked: bool,
}

#[derive(Serialize, Deserialize)]
struct StoredQuirks {
    model: String,
    quirks: Quirks,
}

/// The default stores nothing.
#[derive(Default)]
pub(crate) struct KnownQuirks {
    data_dir: Option<Arc<DataDir>>,
    by_model: Mutex<Bounded<String, Quirks, 64>>,
    /// The bytes of the shortest prompt that each model has refused as too long. It is not stored.
    too_long: Mutex<Bounded<String, usize, 64>>,
}

impl KnownQuirks {
    pub(super) fn stored_in(data_dir: Arc<DataDir>) -> Self {
        Self { data_dir: Some(data_dir), ..Self::default() }
    }

    fn file(&self, model: &str) -> Option<StoredFile<'_, StoredQuirks>> {
        let name = format!("{FOLDER}/{:.32}.json", digest([model]));
        Some(StoredFile::named(self.data_dir.as_ref()?, &name))
    }

    fn read(&self, model: &str) -> Option<Quirks> {
        private::prune(self.data_dir.as_ref()?.file(FOLDER), MAX_AGE);
        self.file(model)?.read_cache().map(|stored| stored.quirks)
    }

    pub(super) fn of(&self, model: &str) -> Quirks {
        *lock(&self.by_model).get_or_insert_ref(model, || self.read(model).unwrap_or_default())
    }

    pub(super) fn is_too_long(&self, model: &str, bytes: usize) -> bool {
        lock(&self.too_long).peek(model).is_some_and(|refused| bytes >= *refused)
    }

    pub(super) fn learn_too_long(&self, model: &str, bytes: usize) {
        if !self.is_too_long(model, bytes) {
            lock(&self.too_long).put(model.to_owned(), bytes);
        }
    }

    /// The model has given a verdict with these allowed for.
    pub(super) fn learn(&self, model: &str, quirks: Quirks) {
        let known = self.of(model);
        let quirks = Quirks {
            rejects_temperature: quirks.rejects_temperature || known.rejects_temperature,
            thinks_unasked: quirks.thinks_unasked || known.thinks_unasked,
        };
        if quirks == known {
            return;
        }
        lock(&self.by_model).put(model.to_owned(), quirks);
        let Some(file) = self.file(model) else { return };
        // A failure only makes the next dsh find it out again.
        let _ = file.write(&StoredQuirks { model: model.to_owned(), quirks });
    }
}
