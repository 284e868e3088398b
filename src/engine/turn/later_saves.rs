//! What the person saves between calls is in no record. But it too makes a run of the tests stale,
//! and can be why a check fails.

use crate::context::Context;
use crate::engine::changes;
use crate::ledger::time_of_bookmark;
use crate::session::check_runs::{CheckRun, Outcome, TreeState};

/// Marks the turn's passes as overtaken, if a source file has been saved since.
pub(super) fn note(cx: &Context) {
    let is_current = |run: &CheckRun| {
        run.outcome == Outcome::Passed
            && matches!(run.tree, TreeState::Workspace | TreeState::Stashed)
    };
    if !cx.notes_of(cx.turn()).runs.runs.iter().any(is_current) {
        return;
    }
    let Some(saved) = changes::saves(cx).into_iter().map(|(_, time)| time).max() else { return };
    let is_overtaken =
        |run: &CheckRun| is_current(run) && time_of_bookmark(&run.at).is_some_and(|at| at < saved);
    cx.note(|notes| {
        for run in notes.runs.runs.iter_mut().filter(|run| is_overtaken(run)) {
            (run.tree, run.passed_check) = (TreeState::Overtaken, None);
        }
    });
}

/// The names of the source files that have been saved since the last run with no new failure, of
/// an earlier turn or a first try. Without such a run, it is since this turn began.
pub(super) fn since_last_good_run(cx: &Context) -> Vec<String> {
    let turn = cx.turn();
    let last_run = cx.state.read(|state| {
        let earlier = state.turns.range(..turn).flat_map(|(_, notes)| notes.runs.counted());
        let runs = earlier.chain(state.failures.first_tries.values());
        runs.filter(|run| run.is_quiet()).filter_map(|run| time_of_bookmark(&run.at)).max()
    });
    let started = cx.notes_of(turn).started.map(|started| started.as_nanosecond());
    let Some(since) = last_run.map(i128::from).or(started) else { return Vec::new() };
    let saves = changes::saves(cx).into_iter().filter(|(_, time)| i128::from(*time) > since);
    saves.map(|(file, _)| file.to_string()).collect()
}
