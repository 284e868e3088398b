//! A conversation that was branched from another keeps that one's record up to the branch.

use std::collections::HashSet;

use super::turn;
use crate::context::{Context, State};
use crate::session::stored::Store;

/// Does nothing the second time. Grants stay with the conversation in which they were typed, and
/// the ledger's records are shared, not copied: see [`turn::as_seen_by`].
pub(super) fn inherit(cx: &Context, store: &Store<State>) {
    let Some(branch) = cx.root.with(|root| root.branch.clone()) else { return };
    if cx.state.read(|state| state.ancestors.contains_key(&branch.parent)) {
        return;
    }
    let parent = store.get(&branch.parent).read(State::clone);
    let is_first = cx.state.update(|state| {
        if state.ancestors.insert(branch.parent.clone(), branch.turn).is_some() {
            return false;
        }
        let earlier = parent.ancestors.into_iter().map(|(id, turn)| (id, turn.min(branch.turn)));
        state.ancestors.extend(earlier);
        for (turn, notes) in parent.turns.into_iter().filter(|(turn, _)| *turn <= branch.turn) {
            state.turns.entry(turn).or_insert(notes);
        }
        let (decisions, last) = (parent.history.decisions, branch.time.as_millisecond());
        let shared = decisions.into_iter().filter(|row| row.ts.as_millisecond() <= last);
        state.history.decisions.extend(shared);
        true
    });
    if !is_first {
        return;
    }
    let records = cx.services.ledger.records_from(&cx.started_in());
    let records = turn::as_seen_by(cx, records);
    let own = records.iter().filter(|record| record.call.session == cx.place.root);
    let changed: HashSet<_> = own
        .flat_map(|record| record.files.iter().map(|change| record.workspace.join(&change.path)))
        .collect();
    let problems = parent.problems.all();
    let shared =
        problems.filter(|one| one.since.turn <= branch.turn || changed.contains(&one.path));
    cx.state.update(|state| {
        for problem in shared {
            state.problems.put(problem.clone());
        }
    });
}
