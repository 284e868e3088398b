//! A turn as a whole: the notes that its calls leave, its report, and its end.

pub(crate) mod changes;
mod check_runs;
mod commits;
pub(super) mod ending;
mod failure_age;
pub(super) mod finish_checks;
pub(crate) mod first_try;
mod known_failures;
mod later_saves;
pub(super) mod noting;
pub(crate) mod open_problems;
mod passed_checks;
pub(crate) mod refusals;
pub(crate) mod report;
pub(crate) mod review;
mod review_wording;
mod run_outcome;
mod standing_runs;
mod telling;
mod test_status;
mod test_wording;
mod weakened;
mod weakened_search;
mod wording;

use crate::context::Context;
use crate::ledger::{Attribution, CallInfo, Doubt, Record};

/// The records of one turn, oldest first.
pub(crate) fn records_of(cx: &Context, turn: u64) -> Vec<Record> {
    let Some(first) = cx.notes_of(turn).first_record else { return Vec::new() };
    let mut records = as_seen_by(cx, cx.services.ledger.records_since(&cx.started_in(), &first));
    records.retain(|record| record.call.session == cx.place.root && record.call.turn == Some(turn));
    records
}

/// Makes those records the conversation's own that it shares with another: the ones from before it
/// was branched, and the ones whose changes either may have made, since both were at work.
pub(crate) fn as_seen_by(cx: &Context, mut records: Vec<Record>) -> Vec<Record> {
    let session = &cx.place.root;
    cx.state.read(|state| {
        for record in records.iter_mut().filter(|record| record.call.session != *session) {
            let mut turns = state.turns.iter();
            let last_shared = state.ancestors.get(&record.call.session);
            if last_shared.is_some_and(|last| is_within(record, *last)) {
                record.call.session.clone_from(session);
            } else if let Some((turn, notes)) =
                turns.find(|(_, notes)| notes.overlapping.contains(&record.name))
            {
                record.files.retain(|change| {
                    change.attribution() == Attribution::Doubtful(Doubt::Concurrent)
                });
                let (session, message) = (session.clone(), notes.message.clone());
                record.call =
                    CallInfo { session, turn: Some(*turn), message, ..record.call.clone() };
            }
        }
    });
    records
}

/// Whether a record is of a turn up to `last`, or is the person's undo of only such turns.
fn is_within(record: &Record, last: u64) -> bool {
    let closed = record.undoing.iter().flat_map(|undoing| undoing.closes.iter().copied());
    record.call.turn.or(closed.max()).is_some_and(|turn| turn <= last)
}
