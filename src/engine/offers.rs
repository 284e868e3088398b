//! Finds the test, lint or build command of a call whose review a lasting grant would have spared.

use super::apply_grants::{frees_from_review, typable_command};
use crate::context::CallContext;
use crate::effects::{Granted, Run, RunKinds};
use crate::gates::Ran;
use crate::grants::{Scope, offers};
use crate::journal::Cost;
use crate::ledger::FileChange;

/// `review` is the cost of the review that allowed the call, if one did.
pub(super) fn note(cx: &CallContext, ran: &Ran, review: Option<Cost>) {
    // What a job goes on to change is not known yet.
    if !cx.effects.shell || cx.is_remote() || ran.outcome.job.is_some() {
        return;
    }
    let checks = checks(cx);
    if checks.is_empty() || !RunKinds::of(&cx.effects, &cx.workspace).are_only_checks() {
        return;
    }
    let line = cx.call.text("command").and_then(|line| typable_command(cx, line));
    let is_all = are_enough(cx, &checks);
    // In a line that does more than check, what is surely the agent's may be the work of the rest.
    let mut changes = ran.changes.files.iter().filter(|change| is_all || change.is_doubtful());
    if changes.any(|change| is_of_hand_written_file(cx, change)) {
        return offers::rule_out(cx, checks.into_iter().chain(line).collect());
    }
    let Some(cost) = review.filter(|_| is_all) else { return };
    // A grant that the person types holds in the conversation's folder alone.
    let folder = cx.workspace.absolute(&cx.place.cwd);
    let is_enough = |one: &Granted| {
        typable_command(cx, &one.line).is_some()
            && one.folder == folder
            && are_enough(cx, std::slice::from_ref(one))
    };
    // The innermost comes first, so that `timeout 60 npm test` counts as `npm test`.
    if let Some(command) = checks.into_iter().rev().chain(line).find(is_enough) {
        offers::count_review(cx, command, cost);
    }
}

/// The call's tests, linters and builds, and the programs that start them, such as `npx`.
fn checks(cx: &CallContext) -> Vec<Granted> {
    let in_line = || cx.effects.runs.iter().filter(|run| !run.is_in_script);
    let is_check = |run: &&Run| run.runs_tests() || run.runs_check() || run.builds();
    let checks: Vec<_> = in_line().filter(is_check).map(Run::show).collect();
    let ends_in_check = |run: &&Run| {
        let shown = run.show();
        checks.iter().any(|check| shown.ends_with(check))
    };
    let granted = |run: &Run| Some(Granted { line: run.as_typed()?, folder: run.folder.clone()? });
    in_line().filter(ends_in_check).filter_map(granted).collect()
}

fn is_of_hand_written_file(cx: &CallContext, change: &FileChange) -> bool {
    change.before.is_some()
        && !change.ignored
        && !change.is_by_product()
        && !cx.project.is_generated(&cx.workspace.file(&change.path))
}

fn are_enough(cx: &CallContext, commands: &[Granted]) -> bool {
    frees_from_review(cx, commands.iter().cloned().map(Scope::Run).collect())
}
