//! Finds the test, lint or build command of a call whose review a lasting grant would have spared.

use super::apply_grants::{frees_from_review, typable_command};
use crate::check::output::runners::{Operands, Runner};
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
    let activations = cx.effects.runs.iter().filter(|run| run.activates_environment());
    let activations: Vec<_> = activations.filter_map(as_granted).collect();
    let are_enough = |commands: &[Granted]| {
        let all = commands.iter().chain(&activations).cloned();
        frees_from_review(cx, all.map(Scope::Run).collect())
    };
    let is_all = are_enough(&checks);
    // In a line that does more than check, what is surely the agent's may be the work of the rest.
    let mut changes = ran.changes.files.iter().filter(|change| is_all || change.is_doubtful());
    if changes.any(|change| is_of_hand_written_file(cx, change)) {
        let wider = checks.iter().filter_map(with_any_arguments);
        return offers::rule_out(cx, wider.chain(checks.clone()).chain(line).collect());
    }
    let Some(cost) = review.filter(|_| is_all) else { return };
    // A grant that the person types holds in the conversation's folder alone.
    let folder = cx.workspace.absolute(&cx.place.cwd);
    let can_be_typed =
        |one: &Granted| typable_command(cx, &one.line).is_some() && one.folder == folder;
    let is_enough = |one: &Granted| can_be_typed(one) && are_enough(std::slice::from_ref(one));
    // The innermost comes first, so that `timeout 60 npm test` counts as `npm test`.
    let check = checks.into_iter().rev().find(is_enough);
    if let Some(check) = check.filter(|_| activations.iter().all(can_be_typed)) {
        for command in activations.iter().chain([&check]) {
            offers::count_review(cx, command.clone(), with_any_arguments(command), cost);
        }
    } else if let Some(line) = line.filter(is_enough) {
        offers::count_review(cx, line, None, cost);
    }
}

/// The grant for a test runner with any files and flags. A script or a build tool has none, since
/// its further words can name any other job.
fn with_any_arguments(command: &Granted) -> Option<Granted> {
    let takes_tests = |row: &Runner| !row.launches && row.operands != Operands::Goals;
    let is_runner = |run: &Run| run.runs_tests() && run.runner().is_some_and(takes_tests);
    let runner = Run::in_line(&command.line).into_iter().find(is_runner)?;
    let words = shlex::split(&command.line)?;
    let start = words.get(..words.len().checked_sub(runner.words_for_runner().len())?)?.join(" ");
    let line = command.line.starts_with(&start).then(|| format!("{start} ..."))?;
    Some(Granted { line, folder: command.folder.clone() })
}

fn as_granted(run: &Run) -> Option<Granted> {
    Some(Granted { line: run.typed.clone()?, folder: run.folder.clone()? })
}

/// The call's tests, linters and builds, and the programs that start them, such as `npx`.
fn checks(cx: &CallContext) -> Vec<Granted> {
    let in_line = || cx.effects.runs.iter().filter(|run| !run.is_in_script);
    let is_check = |run: &&Run| run.runs_tests() || run.runs_linter() || run.builds();
    let checks: Vec<_> = in_line().filter(is_check).map(Run::show).collect();
    let ends_in_check = |run: &&Run| {
        let shown = run.show();
        checks.iter().any(|check| shown.ends_with(check))
    };
    in_line().filter(ends_in_check).filter_map(as_granted).collect()
}

fn is_of_hand_written_file(cx: &CallContext, change: &FileChange) -> bool {
    change.before.is_some()
        && !change.ignored
        && !change.is_by_product()
        && !cx.project.is_generated(&cx.workspace.file(&change.path))
}
