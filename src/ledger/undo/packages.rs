//! Whether an undo changes which packages a project asks for, so that they must be installed again.

use serde_json::{Map, Value};

use super::plan::{Source, Step};
use crate::diff::merge;
use crate::effects::lock_files::lists_dependencies;
use crate::ledger::Ledger;
use crate::workspace::{disk, path};

/// The manifests that also hold scripts and settings, which no install depends on.
const MIXED: [&str; 2] = ["package.json", "composer.json"];
/// Their fields that decide what is installed, beside those with "dependencies" in the name.
const FIELDS: [&str; 8] = [
    "overrides",
    "resolutions",
    "pnpm",
    "workspaces",
    "catalog",
    "catalogs",
    "require",
    "require-dev",
];

pub(super) fn need_install(ledger: &Ledger, step: &Step) -> bool {
    if !step.changes_file() || !lists_dependencies(&step.file) {
        return false;
    }
    if !MIXED.contains(&path::name(&step.file)) {
        return true;
    }
    let absent = || Some(b"{}".to_vec());
    let now = match step.change.before {
        Some(_) => disk::head(&step.file, merge::MAX_BYTES as usize).ok(),
        None => absent(),
    };
    let then = match (&step.source, step.change.after) {
        (_, None) => absent(),
        (Source::Merged(bytes), _) => Some(bytes.clone()),
        (_, Some(wanted)) => ledger.blobs.read(&step.file, wanted.version.id),
    };
    let [now, then] = [now, then].map(|bytes| dependencies(&bytes?));
    now.is_none() || now != then
}

/// `None` if the manifest cannot be read.
fn dependencies(manifest: &[u8]) -> Option<Map<String, Value>> {
    let json = manifest.strip_prefix("\u{feff}".as_bytes()).unwrap_or(manifest);
    let mut fields: Map<String, Value> = serde_json::from_slice(json).ok()?;
    fields.retain(|name, _| {
        name.to_lowercase().contains("dependencies") || FIELDS.contains(&name.as_str())
    });
    Some(fields)
}
