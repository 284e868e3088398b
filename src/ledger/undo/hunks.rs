//! Names for the hunks of a diff. An id is a hash of the file's path and then of the hunk, so an
//! outdated one names nothing, and only the file that it belongs to need be compared to find it.

use crate::diff;
use crate::ledger::NetChange;
use crate::ledger::timeline::Timeline;
use crate::sys::text::digest;
use crate::workspace::RealPath;

/// The start of each id of `file`'s hunks.
fn prefix(file: &RealPath) -> String {
    format!("{:.5}", digest([&**file]))
}

/// Each hunk's id and its lines, as in a unified diff. A changed line end is no change here.
pub(super) fn hunks(file: &RealPath, before: &str, after: &str) -> Vec<(String, String)> {
    let [before, after] = [before, after].map(|text| text.replace("\r\n", "\n"));
    let unified = diff::hunks(&before, &after);
    let lines = diff::lines(&unified);
    let texts = lines.chunk_by(|_, next| !next.starts_with('@')).map(<[_]>::concat);
    texts.map(|text| (format!("{}{:.7}", prefix(file), digest([&text])), text)).collect()
}

/// The same for the two texts of `net`, with `None` for each hunk that has been taken back.
pub(crate) fn standing_hunks(
    timeline: &Timeline,
    net: &NetChange,
    [before, after]: &[String; 2],
) -> Vec<Option<(String, String)>> {
    let stands = net.steps.iter().any(|(record, change)| timeline.stands(record, &change.path));
    let taken = net.steps.iter().flat_map(|(record, one)| timeline.taken_hunks(record, &one.path));
    let taken: Vec<_> = taken.collect();
    let all = hunks(&net.file, before, after).into_iter();
    all.map(|hunk| Some(hunk).filter(|(id, _)| stands && !taken.contains(&id))).collect()
}

/// Those of `ids` that are of `file`.
pub(super) fn ids_for<'a>(file: &RealPath, ids: &'a [String]) -> Vec<&'a String> {
    let prefix = prefix(file);
    ids.iter().filter(|id| id.starts_with(&prefix)).collect()
}
