//! The runs of tests and linters among a turn's calls.

use crate::check::output::failures::Failures;
use crate::context::{CallContext, checks as commands};
use crate::effects::{Run, Write};
use crate::gates::Ran;
use crate::session::check_runs::CheckRun;
use crate::session::problems::ProblemKind;
use crate::session::turn_notes::MAX_NOTED;

pub(super) fn note(cx: &CallContext, ran: &Ran) {
    if cx.effects.shell && cx.effects.has_side_effects() {
        note_run(cx, ran);
    } else if let Some(job) = cx.call.text("job_id").filter(|_| ran.outcome.exit_code().is_some())
        && let Some(run) = cx.note(|notes| notes.runs.jobs.remove(job))
        && let Some(has_passed) = ran.result.of_job(&run.runs(), &ran.outcome).has_passed(run.marks)
    {
        cx.note(|notes| notes.runs.add(CheckRun { has_passed, ..run }, true));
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
    let is_test = |run: &Run| run.runs_tests() || is_finishing(run);
    let test = effects.runs.iter().rposition(is_test);
    let place = test.or_else(|| effects.runs.iter().rposition(Run::runs_check));
    let Some(found) = place.and_then(|place| effects.runs.get(place)) else { return };
    let folder = found.folder.clone().unwrap_or_else(|| cx.workspace.root.clone());
    let is_one_line = !command.contains('\n') && !command.trim().is_empty();
    let shown = if is_one_line { command.to_owned() } else { found.show() };
    let mut run = CheckRun::now(cx, &shown, folder, effects.scripts.clone());
    // A test script is judged by its own exit code, and not by that of a runner inside it.
    let is_alike = |run: &Run| if test.is_some() { is_test(run) } else { run.runs_check() };
    let in_line = effects.runs.iter().rfind(|run| !run.is_in_script && is_alike(run));
    run.marks = in_line.unwrap_or(found).marks;
    // The bookmark comes after all of this call's changes, but the check has not seen those that
    // come after it in the line.
    let is_later = |write: &Write| write.by.iter().min().copied() > place;
    let mut later = effects.writes.iter().filter(|write| is_later(write));
    if later.any(|write| super::test_status::is_code(&write.target.path)) {
        run.at.clear();
    }
    if let Some(job) = outcome.job.clone().filter(|_| test.is_some()) {
        return cx.note(|notes| {
            if notes.runs.jobs.len() < MAX_NOTED {
                notes.runs.jobs.insert(job, run);
            }
        });
    }
    let Some(has_passed) = ran.result.has_passed(run.marks) else { return };
    let names = crate::check::output::cause::find(&outcome.output).failing_tests.into_iter();
    let failing = names.map(|name| crate::session::check_runs::FailingTest { name, file: None });
    run.failing = failing.collect();
    let is_unchecked = cx.problems(ProblemKind::FinishCheck).iter().any(|problem| problem.is_due);
    if test.is_some() && !is_unchecked && !has_changed_sources(cx) {
        let failing = Failures::of(&outcome.output).filter(|_| !has_passed);
        cx.state.update(|state| state.failures.before_any_change(failing));
    }
    cx.note(|notes| notes.runs.add(CheckRun { has_passed, ..run }, test.is_some()));
}

/// Whether this turn has changed a file that git does not ignore.
fn has_changed_sources(cx: &CallContext) -> bool {
    let records = super::records_of(cx, cx.turn());
    records.iter().flat_map(|record| &record.files).any(|change| !change.ignored)
}
