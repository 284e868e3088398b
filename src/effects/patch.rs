//! The files that a patch names, in `apply_patch`'s own format or as a unified diff.

use super::analysis::Analysis;
use super::value::Word;
use super::{Change, Why};
use crate::workspace::Reach;

/// `strip` is how many leading folders a unified diff's paths lose.
pub(super) fn follow(analysis: &mut Analysis, patch: &str, strip: usize) {
    let stripped = |header: &str| {
        let name = header.split('\t').next().unwrap_or(header).trim().trim_matches('"');
        (name != "/dev/null")
            .then(|| name.splitn(strip.saturating_add(1), '/').last().unwrap_or(name).to_owned())
    };
    let mut files = Vec::new();
    for (line, next) in patch.lines().zip(patch.lines().skip(1).chain([""])) {
        let after = |marks: &[&str]| {
            marks
                .iter()
                .find_map(|mark| line.trim_start().strip_prefix(mark))
                .map(|name| name.trim().to_owned())
        };
        if let Some(name) = after(&["*** Add File:", "*** Update File:", "*** Move to:"]) {
            files.push((
                name,
                if next.starts_with("*** Move to:") { Change::Removal } else { Change::Content },
            ));
        } else if let Some(name) = after(&["*** Delete File:"]) {
            files.push((name, Change::Removal));
        } else if let Some(name) = line.strip_prefix("rename from ") {
            files.push((name.to_owned(), Change::Removal));
        } else if let Some(name) = line.strip_prefix("rename to ") {
            files.push((name.to_owned(), Change::Content));
        } else if let (Some(old), Some(new)) =
            (line.strip_prefix("--- "), next.strip_prefix("+++ "))
        {
            files.extend(
                stripped(new)
                    .map(|name| (name, Change::Content))
                    .or_else(|| Some((stripped(old)?, Change::Removal))),
            );
        }
    }
    if files.is_empty() {
        analysis.note(Why::WritesUnknown);
    }
    for (name, change) in files {
        analysis.write(&Word::literal(name), change, Reach::Path);
    }
}
