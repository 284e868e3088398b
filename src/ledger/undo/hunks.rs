//! Names for the hunks of a diff. An id is a hash of the file's path and then of the hunk, so an
//! outdated one names nothing, and only the file that it belongs to need be compared to find it.

use crate::diff;
use crate::sys::text::digest;
use crate::workspace::RealPath;

/// The start of each id of `file`'s hunks.
fn prefix(file: &RealPath) -> String {
    format!("{:.5}", digest([&**file]))
}

/// Each hunk's id and its lines, as in a unified diff. A changed line end is no change here.
pub(crate) fn hunks(file: &RealPath, before: &str, after: &str) -> Vec<(String, String)> {
    let [before, after] = [before, after].map(|text| text.replace("\r\n", "\n"));
    let unified = diff::hunks(&before, &after);
    let lines = diff::lines(&unified);
    let texts = lines.chunk_by(|_, next| !next.starts_with('@')).map(<[_]>::concat);
    texts.map(|text| (format!("{}{:.7}", prefix(file), digest([&text])), text)).collect()
}

pub(crate) fn hunk_ids(file: &RealPath, before: &str, after: &str) -> Vec<String> {
    hunks(file, before, after).into_iter().map(|(id, _)| id).collect()
}

/// Those of `ids` that are of `file`.
pub(super) fn ids_for<'a>(file: &RealPath, ids: &'a [String]) -> Vec<&'a String> {
    let prefix = prefix(file);
    ids.iter().filter(|id| id.starts_with(&prefix)).collect()
}
