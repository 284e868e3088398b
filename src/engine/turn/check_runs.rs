//! The runs of tests and linters among a turn's calls.

use crate::check::output::failures::Failures;
use crate::check::output::summary;
use crate::context::{CallContext, checks as commands};
use crate::effects::Run;
use crate::gates::Ran;
use crate::session::problems::ProblemKind;
use crate::session::turn_notes::{CheckRun, MAX_NOTED};
use crate::sys::call::Outcome;
use crate::sys::text::pattern;

pub(super) fn note(cx: &CallContext, ran: &Ran) {
    if cx.effects.shell && cx.effects.has_side_effects() {
        note_run(cx, ran);
    } else if let Some(job) = cx.call.text("job_id").filter(|_| ran.outcome.exit_code().is_some())
        && let Some(run) = cx.note(|notes| notes.jobs.remove(job))
        && let Some(has_passed) = has_passed(&run.command, &ran.outcome)
    {
        cx.note(|notes| notes.add_run(CheckRun { has_passed, ..run }, true));
    }
}

fn note_run(cx: &CallContext, ran: &Ran) {
    let (effects, outcome) = (&cx.effects, &ran.outcome);
    let finishing: Vec<_> = commands::finishing(cx).iter().map(|check| check.rule.show()).collect();
    let command = cx.call.text("command").unwrap_or_default();
    let is_finishing = |run: &Run| {
        let shown = run.show();
        finishing.iter().any(|check| check.trim_start_matches("./") == shown)
    };
    let test = effects.runs.iter().rposition(|run| run.runs_tests() || is_finishing(run));
    let place = test.or_else(|| effects.runs.iter().rposition(Run::runs_check));
    let Some(found) = place.and_then(|place| effects.runs.get(place)) else { return };
    let folder = found.folder.clone().unwrap_or_else(|| cx.workspace.root.clone());
    let is_one_line = !command.contains('\n') && !command.trim().is_empty();
    let shown = if is_one_line { command.to_owned() } else { found.show() };
    let mut run = CheckRun::now(cx, &shown, folder, effects.scripts.clone());
    // The call's own record comes before this moment, whichever of the two happened first.
    let is_later = |write: &crate::effects::Write| write.by.iter().min().copied() > place;
    let mut later = effects.writes.iter().filter(|write| is_later(write));
    if later.any(|write| super::report::is_code(&write.target.path)) {
        run.at.clear();
    }
    if let Some(job) = outcome.job.clone().filter(|_| test.is_some()) {
        return cx
            .note(|notes| notes.jobs.extend((notes.jobs.len() < MAX_NOTED).then_some((job, run))));
    }
    let Some(has_passed) = has_passed(command, outcome) else { return };
    let is_unchecked = cx.problems(ProblemKind::FinishCheck).iter().any(|problem| problem.is_due);
    if test.is_some() && !is_unchecked && !has_changed_sources(cx) {
        let failing = Failures::of(&outcome.output).filter(|_| !has_passed);
        cx.state.update(|state| state.failures.before_any_change(failing));
    }
    cx.note(|notes| notes.add_run(CheckRun { has_passed, ..run }, test.is_some()));
}

/// Whether this turn has changed a file that git does not ignore.
fn has_changed_sources(cx: &CallContext) -> bool {
    let records = super::records_of(cx, cx.turn());
    records.iter().flat_map(|record| &record.files).any(|change| !change.ignored)
}

/// `None` where neither the exit code nor the output tells.
fn has_passed(command: &str, outcome: &Outcome) -> Option<bool> {
    if outcome.is_error && !outcome.timed_out {
        return None;
    }
    if outcome.timed_out || summary::says_failed(command, &outcome.output) {
        return Some(false);
    }
    let is_zero = outcome.exit_code().unwrap_or(0) == 0 && outcome.signal.is_none();
    let is_check = |part: &str| {
        let runs = Run::in_line(part);
        let mut runs = runs.iter().cloned().chain(runs.iter().flat_map(Run::started));
        runs.any(|run| run.runs_tests() || run.runs_check())
    };
    // What follows the tests in the line decides whose exit code the call has.
    let separator = pattern!(r"&&|\|\||[;|\n]");
    let separators: Vec<_> = separator.find_iter(command.trim_end()).collect();
    let parts = separator.split(command.trim_end()).collect::<Vec<_>>();
    let later = parts.iter().rposition(|part| is_check(part)).unwrap_or(0);
    let later = separators.get(later..).unwrap_or_default();
    let keeps_status = |separator: &regex::Match| {
        separator.as_str() == "&&" || (separator.as_str() == "|" && command.contains("pipefail"))
    };
    let says_passed = summary::says_passed(&outcome.output);
    match () {
        () if later.is_empty() => Some(is_zero),
        () if later.iter().all(keeps_status) => Some(is_zero || says_passed),
        () => says_passed.then_some(true),
    }
}
