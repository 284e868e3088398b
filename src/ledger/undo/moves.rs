//! A move is recorded as one file deleted and another added. This finds the two ends again, so that
//! they count as one file, and so that later edits go back to the old name with it.

use std::collections::HashMap;
use std::hash::Hash;

use super::History;
use super::plan::{Source, Step};
use crate::ledger::change::Version;
use crate::workspace::RealPath;

/// How many of a path's last names are compared, to tell files with the same content apart.
const MAX_NAMES: usize = 8;

/// Two files, between which a call moved some content.
pub(in crate::ledger) struct Move<'a, 'b> {
    pub old: RealPath,
    pub new: RealPath,
    /// The changes to `new`, of which the first added it.
    pub history: &'b History<'a>,
    /// It arrived with the content that it left with. Otherwise the two only have the same name.
    pub is_exact: bool,
}

/// One end of a possible move, with the content that left it or arrived at it.
struct End<'a, 'b> {
    file: &'b RealPath,
    content: Version,
    history: &'b History<'a>,
}

impl<'b> End<'_, 'b> {
    fn last_names(&self, count: usize) -> Vec<&'b str> {
        self.file.rsplit('/').take(count).collect()
    }
}

/// The moves among the changes to `files`. Where two files fit equally well, neither is taken.
pub(in crate::ledger) fn find<'a, 'b>(
    files: impl Iterator<Item = (&'b RealPath, &'b History<'a>)>,
) -> Vec<Move<'a, 'b>> {
    let mut ends = [Vec::new(), Vec::new()];
    for (file, history) in files {
        let (Some((_, first)), Some((_, last))) = (history.first(), history.last()) else {
            continue;
        };
        let [departures, arrivals] = &mut ends;
        let (side, content) = if first.before.is_some() {
            let deletion = history.iter().find(|(_, change)| change.after.is_none());
            (departures, deletion.and_then(|(_, change)| change.before))
        } else {
            (arrivals, first.after.filter(|_| last.after.is_some() && !first.moved_in))
        };
        side.extend(content.map(|one| End { file, content: one.version, history }));
    }
    let mut moves = Vec::new();
    for count in (0..=MAX_NAMES).rev() {
        // All empty files are alike, so only their names can pair them.
        moves.extend(pair(&mut ends, |end| {
            (count > 0 || end.content.size > 0).then(|| (end.content.id, end.last_names(count)))
        }));
    }
    for count in (1..=MAX_NAMES).rev() {
        moves.extend(pair(&mut ends, |end| Some(end.last_names(count))));
    }
    moves
}

/// Takes out of `ends` each departure and arrival that are the only ones with their `key`.
fn pair<'a, 'b, K: Hash + Eq>(
    ends: &mut [Vec<End<'a, 'b>>; 2],
    key: impl Fn(&End<'a, 'b>) -> Option<K>,
) -> Vec<Move<'a, 'b>> {
    if ends.iter().any(Vec::is_empty) {
        return Vec::new();
    }
    let [departures, arrivals] = ends;
    let mut groups = HashMap::<_, (Vec<_>, Vec<_>)>::new();
    for end in std::mem::take(departures) {
        groups.entry(key(&end)).or_default().0.push(end);
    }
    for end in std::mem::take(arrivals) {
        groups.entry(key(&end)).or_default().1.push(end);
    }
    let mut moves = Vec::new();
    for (key, (from, to)) in groups {
        if let (Some(_), [old], [new]) = (key, from.as_slice(), to.as_slice()) {
            let (is_exact, history) = (old.content.id == new.content.id, new.history);
            moves.push(Move { old: old.file.clone(), new: new.file.clone(), history, is_exact });
        } else {
            departures.extend(from);
            arrivals.extend(to);
        }
    }
    moves
}

/// Gives `old` what `new` was to hold, and has `new` removed.
pub(super) fn hand_over(new: &mut Step, old: &mut Step) {
    old.change.after = new.change.after.take();
    old.source = std::mem::replace(&mut new.source, Source::Copy);
    (old.change.merged, new.change.merged) = (true, false);
    old.comes_from = Some(new.file.clone());
}
