//! The try of a check when the person trusts it. It shows at once whether the check can
//! start, and which of its failures are older than the agent's changes.

use super::{finish_checks, known_failures};
use crate::context::checks::{self, Check};
use crate::context::{Context, check_starts};
use crate::messages::{Text, trust as say};
use crate::session::check_runs::Age;
use crate::session::problems::{Detail, Problem};

/// Tries the checks that are `wanted`, and gives what came of each.
pub(crate) async fn of(cx: &Context, wanted: impl Fn(&Check) -> bool) -> Vec<Text> {
    let mut results = Vec::new();
    for check in checks::all(cx) {
        if wanted(&check) {
            results.push(try_once(cx, &check).await);
        }
    }
    results
}

async fn try_once(cx: &Context, check: &Check<'_>) -> Text {
    let command = check.rule.show();
    let Some(file) = check.covered_files(cx).next().map(|file| cx.workspace.resolve(&file)) else {
        return say::no_files(command);
    };
    let sample = Problem::new(file, cx.now(), Detail::FinishCheck(check.unchecked()));
    let outcome = check.run(cx, &[sample]).await;
    check_starts::note(cx, check, &outcome, None);
    if check_starts::obstacle(cx, &check.id()).is_some() {
        return say::does_not_start(command);
    }
    let run = finish_checks::judged(cx, check, &outcome, false);
    let is_old = run.iter().any(|run| {
        let can_be_told = run.unnamed.is_none() || !run.causes.is_empty();
        can_be_told && run.failed_tests().all(|test| run.age_of(test) == Age::Old)
    });
    // A critical check holds its files while it fails, however old the failure is.
    let is_excused = is_old && check.is_finish_check;
    if let Some(run) = run {
        known_failures::note(cx, check, &run);
        cx.state.update(|state| state.failures.first_tries.insert(check.id(), run));
    }
    match outcome.failures.first().map(checks::Failed::in_brief) {
        None => say::passes(command),
        Some(output) if is_excused => say::fails_already(command, output),
        Some(output) => say::fails(command, output),
    }
}
