//! A conversation that was branched from another keeps that one's record up to the branch.

use std::sync::Arc;

use crate::gates::State;
use crate::session::Branch;
use crate::session::stored::{Store, Stored};

/// Does nothing the second time. Grants stay with the conversation in which they were typed, and
/// the ledger's records are shared, not copied: see `turn::as_seen_by`.
pub(super) async fn inherit(store: &Store<State>, state: &Arc<Stored<State>>, branch: &Branch) {
    if state.read(|state| state.ancestors.contains_key(&branch.parent)) {
        return;
    }
    let parent = store.get(&branch.parent).await.read(State::clone);
    state.update(|state| {
        let earlier = parent.ancestors.into_iter().map(|(id, turn)| (id, turn.min(branch.turn)));
        state.ancestors = earlier.chain([(branch.parent.clone(), branch.turn)]).collect();
        for (turn, notes) in parent.turns.into_iter().filter(|(turn, _)| *turn <= branch.turn) {
            state.turns.entry(turn).or_insert(notes);
        }
        for problem in parent.problems.all().filter(|one| one.since.turn <= branch.turn) {
            state.problems.put(problem.clone());
        }
        let decisions = parent.history.decisions.into_iter();
        let is_shared =
            |time: jiff::Timestamp| time.as_millisecond() <= branch.time.as_millisecond();
        state.history.decisions.extend(decisions.filter(|row| is_shared(row.ts)));
    });
}
