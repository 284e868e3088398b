//! The runs of a conversation that still say something of its workspace. Once a turn's changes are
//! gone, what passed or failed under them does not.

use std::collections::HashMap;

use super::test_status::is_code;
use crate::context::Context;
use crate::ledger::timeline::Timeline;
use crate::ledger::{FileChange, Record};
use crate::session::check_runs::CheckRun;

/// All that has been recorded in the workspace since the conversation began.
pub(super) fn timeline(cx: &Context) -> Timeline {
    let first = cx.state.read(|state| {
        // The gates have yet to hear of the records of the call that is ending.
        let noted = state.turns.values().filter_map(|notes| notes.first_record.as_ref());
        noted.chain(state.bookmarks.values()).min().cloned()
    });
    let since = |first: String| cx.services.ledger.records_since(&cx.started_in(), &first);
    Timeline::new(super::as_seen_by(cx, first.map(since).unwrap_or_default()))
}

/// Oldest first, each with its turn.
pub(super) fn of(cx: &Context, timeline: &Timeline) -> Vec<(u64, CheckRun)> {
    let gone = turns_put_back(cx, timeline);
    cx.state.read(|state| {
        let turns = state.turns.iter();
        let runs = turns.flat_map(|(turn, notes)| notes.runs.counted().map(|run| (*turn, run)));
        let standing = runs.filter(|(turn, run)| gone.get(turn).is_none_or(|at| *run.at <= **at));
        standing.map(|(turn, run)| (turn, run.clone())).collect()
    })
}

/// The turns whose changes to the code have all been put back, each with its first such record.
fn turns_put_back<'a>(cx: &Context, timeline: &'a Timeline) -> HashMap<u64, &'a str> {
    let own_turn =
        |record: &Record| record.call.turn.filter(|_| record.call.session == cx.place.root);
    let mut by_file = HashMap::<_, Vec<(&Record, &FileChange)>>::new();
    for record in timeline.records.iter().filter(|one| !one.is_outside && !one.is_undo()) {
        let counts = |one: &&FileChange| one.goes_back_by_default() && is_code(one.path.as_str());
        for change in record.files.iter().filter(counts) {
            by_file.entry((&record.workspace, &change.path)).or_default().push((record, change));
        }
    }
    let mut turns = HashMap::new();
    for changes in by_file.values() {
        let mut by_turn = changes.chunk_by(|a, b| own_turn(a.0) == own_turn(b.0)).peekable();
        while let Some(of_turn @ [(record, first), ..]) = by_turn.next() {
            let Some(turn) = own_turn(record) else { continue };
            let is_undone = of_turn.iter().all(|(record, _)| !timeline.stands(record, &first.path));
            // What the person puts back by hand is in no record, but the next change starts there.
            let next = by_turn.peek().and_then(|next| next.first());
            let is_restored = next.is_some_and(|(_, next)| next.id_before() == first.id_before());
            let (at, is_gone) = turns.entry(turn).or_insert((record.name.as_str(), true));
            *at = record.name.as_str().min(at);
            *is_gone &= is_undone || is_restored;
        }
    }
    turns.into_iter().filter_map(|(turn, (at, is_gone))| is_gone.then_some((turn, at))).collect()
}
