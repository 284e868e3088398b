//! Whether a failure is older than the agent's changes, by earlier runs.

use std::cell::OnceCell;

use super::{known_failures, standing_runs, test_status};
use crate::context::Context;
use crate::ledger::{Attribution, Doubt, FileChange};
use crate::session::check_runs::{Age, CheckRun, FailingTest, Outcome, TreeState, View};
use crate::workspace::test_files;

/// Those of `names` that have failed in this turn. They are asked for only if any test has.
pub(super) fn failing_in_turn(cx: &Context, names: impl FnOnce() -> Vec<String>) -> Vec<String> {
    let notes = cx.notes_of(cx.turn());
    let failing: Vec<_> = notes.runs.counted().flat_map(|run| &run.failing).collect();
    let mut names = if failing.is_empty() { Vec::new() } else { names() };
    names.retain(|name| failing.iter().any(|test| test.name == *name));
    names
}

/// Sets the age of each failure of `run`.
pub(super) fn set(cx: &Context, run: &mut CheckRun) {
    let history = History::before(cx, run);
    let ages: Vec<_> = run.failing.iter().map(|test| history.age(cx, run, Some(test))).collect();
    run.unnamed = run.unnamed.map(|_| history.age(cx, run, None));
    for (test, age) in run.failing.iter_mut().zip(ages) {
        test.age = age;
    }
}

struct History {
    /// Oldest first, each with whether it is of this turn.
    runs: Vec<(CheckRun, bool)>,
    /// The latest runs with old failures, in any conversation. They are read when first needed.
    known: OnceCell<Vec<CheckRun>>,
    /// The name of the newest record with a change that the agent may have made.
    last_change: Option<String>,
    /// The turn has put back all that it changed, so its runs and its changes are left out.
    is_taken_back: bool,
}

impl History {
    fn before(cx: &Context, run: &CheckRun) -> Self {
        let (now, timeline) = (cx.turn(), standing_runs::timeline(cx));
        let standing = standing_runs::of(cx, &timeline).into_iter();
        let mut runs: Vec<_> = standing.map(|(turn, run)| (run, turn == now)).collect();
        cx.state.read(|state| {
            for tried in state.failures.first_tries.values() {
                let later = runs.iter().position(|(run, _)| run.at > tried.at);
                runs.insert(later.unwrap_or(runs.len()), (tried.clone(), false));
            }
        });
        let logs: Vec<_> = runs.iter().flat_map(|(run, _)| &run.logs).chain(&run.logs).collect();
        let counts = |change: &FileChange| {
            // Runners leave reports and caches behind. Doubt about a source file excuses nothing.
            let is_by_product = change.attribution() == Attribution::Doubtful(Doubt::OnlyChecks)
                && test_files::language(change.path.as_str()).is_none();
            change.is_reported() && !is_by_product && !logs.contains(&&change.path.to_string())
        };
        let mut earlier: Vec<_> = timeline.records.iter().collect();
        earlier.retain(|record| {
            // The call's changes from before the run are in one record with those from after it.
            let is_before = record.name < run.at || run.tree == TreeState::Overtaken;
            is_before && record.call.session == cx.place.root && !record.is_outside
        });
        let of_turn: Vec<_> = earlier.extract_if(.., |one| one.call.turn == Some(now)).collect();
        // What the rest of the run's own command line has put back was still there when it ran,
        // and an old log may be of the attempt too.
        let is_taken_back = run.tree != TreeState::Overtaken
            && run.view != View::Mixed
            && test_status::cancel_out(&of_turn, &cx.notes_of(now).runs.runs);
        if !is_taken_back {
            earlier.extend(of_turn);
        }
        let changing = earlier.into_iter().filter(|record| record.files.iter().any(counts));
        let last_change = changing.map(|record| record.name.clone()).max();
        runs.retain(|(_, is_of_turn)| !(is_taken_back && *is_of_turn));
        Self { runs, known: OnceCell::new(), last_change, is_taken_back }
    }

    fn age(&self, cx: &Context, run: &CheckRun, test: Option<&FailingTest>) -> Age {
        for (earlier, is_of_turn) in self.runs.iter().rev() {
            match age_in(earlier, run, test) {
                Some(Age::Unknown) if !is_of_turn => return Age::Recurring,
                Some(age) => return age,
                None if !earlier.clears(run, test) && !has_fewer_causes(earlier, run, test) => {}
                // Between turns, it may be the person or a pull that has broken it.
                None if !is_of_turn && self.last_change.as_ref() < Some(&earlier.at) => {
                    return Age::Old;
                }
                None => return Age::New,
            }
        }
        // A finish check runs only because its files have changed.
        if self.last_change.is_none() && (!run.is_finish_check || self.is_taken_back) {
            return Age::Old;
        }
        // Since another conversation saw it, the person may have mended it.
        let known = self.known.get_or_init(|| known_failures::runs(cx));
        let is_known = known.iter().any(|known| age_in(known, run, test) == Some(Age::Old));
        if is_known { Age::Recurring } else { Age::Unknown }
    }
}

/// The age that a failure of `run` had in an earlier run, if that showed it too.
fn age_in(earlier: &CheckRun, run: &CheckRun, test: Option<&FailingTest>) -> Option<Age> {
    if let Some(test) = test {
        return earlier.failing.iter().find(|one| one.is(test)).map(|one| one.age);
    }
    let has_grown = run.failed.zip(earlier.failed).is_some_and(|(now, then)| now > then);
    let is_same = !run.causes.is_empty() && run.causes.is_subset(&earlier.causes) && !has_grown;
    let ages = || earlier.failed_tests().map(|test| earlier.age_of(test));
    ages().find(|age| *age != Age::Old).or(ages().next()).filter(|_| is_same)
}

/// Whether a run that counts nothing, such as a linter's, has failed in more ways than an earlier.
fn has_fewer_causes(earlier: &CheckRun, run: &CheckRun, test: Option<&FailingTest>) -> bool {
    let has_named_its_own = earlier.view == View::Whole && !earlier.failing.is_empty();
    (test.is_none() || (has_named_its_own && earlier.failed.is_none() && !earlier.stops_early))
        && earlier.outcome == Outcome::Failed
        && earlier.command == run.command
        && !earlier.causes.is_empty()
        && !run.causes.is_empty()
}
