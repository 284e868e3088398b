//! `finishChecks`: the person's commands that run as a turn ends, if it has changed their files.

use std::collections::BTreeSet;

use async_trait::async_trait;

use super::check_runs::describe;
use super::run_outcome::{self, Exit};
use super::{known_failures, passed_checks, standing_runs};
use crate::check::output::runners::CheckKind;
use crate::context::checks::{self, Check, CheckOutcome, Failed};
use crate::context::{Context, check_starts};
use crate::effects::RunMarks;
use crate::gates::{Detector, Findings, Noted, Occasion};
use crate::ledger::Attribution;
use crate::ledger::change::UndoKind;
use crate::messages::{Text, checks as say};
use crate::session::check_runs::{Age, CheckRun};
use crate::session::problems::{Detail, Problem, Recheck};
use crate::sys::text::some_of;
use crate::workspace::disk;

const MAX_NAMED: usize = 20;

pub(in crate::engine) struct FinishChecks;

#[async_trait]
impl Detector for FinishChecks {
    fn due(&self, cx: &Context, changes: &[Noted]) -> Vec<Problem> {
        let is_source = |Noted { change, .. }: &&Noted| {
            change.attribution() != Attribution::Git && (change.named || !change.ignored)
        };
        let mut problems = Vec::new();
        for check in checks::finishing(cx) {
            let detail = Detail::FinishCheck(check.unchecked());
            let sources = changes.iter().filter(is_source);
            let covered = sources.filter(|noted| check.cover.covers(&noted.file));
            problems.extend(covered.map(|noted| noted.problem(detail.clone())));
        }
        problems
    }

    async fn recheck(&self, cx: &Context, problems: &[Problem], on: Occasion<'_>) -> Findings {
        if matches!(on, Occasion::AfterCall(..)) {
            return Findings::default();
        }
        let check = match checks::find(cx, checks::finishing(cx), problems) {
            Ok(check) => check,
            Err(verdicts) => return verdicts.into(),
        };
        if check.lacks(cx).is_some() {
            // It stays among the guard's troubles until the person trusts it.
            cx.warn_once(&say::finish_skipped(check.describe()));
            return vec![Recheck::Fixed; problems.len()].into();
        }
        let headline = || {
            let command = check.rule.show();
            match cx.state.read(|state| state.failures.age(&check.id())) {
                Age::Old => say::old_failure(command),
                Age::Recurring => say::recurring_failure(command),
                Age::New | Age::Unknown => say::finish_failed(command),
            }
        };
        if matches!(on, Occasion::Status) {
            let records: BTreeSet<_> = problems.iter().map(|one| one.record.as_str()).collect();
            if problems.iter().all(|one| one.is_due)
                && records.iter().all(|name| is_rewind(cx, name))
            {
                return vec![Recheck::Fixed; problems.len()].into();
            }
            return check.last_known(cx, problems, headline()).into();
        }
        let was_old = cx.state.read(|state| state.failures.is_old(&check.id()));
        if let Some(run) = passed_checks::stand_in(cx, &check, problems) {
            note_ages(cx, &check, &run);
            return vec![Recheck::Fixed; problems.len()].into();
        }
        let outcome = check.run(cx, problems).await;
        check_starts::note(cx, &check, &outcome, Some(cx.turn()));
        if let Some(warning) = check_starts::warning(cx, &check) {
            // It stays among the guard's troubles until it has started.
            cx.warn_once(&warning);
            return vec![Recheck::Fixed; problems.len()].into();
        }
        let run = judged(cx, &check, &outcome, true);
        let new_failures = run.as_ref().and_then(new_among_old);
        if let Some(run) = run {
            note_ages(cx, &check, &run);
            cx.note(|notes| notes.runs.add(run));
        }
        let headline = Text::lines([headline()].into_iter().chain(new_failures));
        let mut verdicts = outcome.verdicts(problems, headline);
        // The files of an earlier turn, which met only an old failure, have no part in this one.
        for (problem, verdict) in problems.iter().zip(&mut verdicts) {
            if was_old && !problem.is_due && !problem.since.is_in_turn(cx.now()) {
                *verdict = Recheck::Fixed;
            }
        }
        verdicts.into()
    }
}

/// Names the failures that the agent answers for, where the output has others too.
fn new_among_old(run: &CheckRun) -> Option<Text> {
    let (old, new): (Vec<_>, Vec<_>) = run.failing.iter().partition(|test| test.age.is_quiet());
    let names = some_of(new.iter().map(|test| &test.name), MAX_NAMED);
    (!old.is_empty() && !new.is_empty()).then(|| say::new_among_old(names, old.len()))
}

fn note_ages(cx: &Context, check: &Check, run: &CheckRun) {
    let ages: Vec<_> = run.failed_tests().map(|test| run.age_of(test)).collect();
    cx.state.update(|state| state.failures.note(&check.id(), &ages));
    known_failures::note(cx, check, run);
}

/// Whether this record took back whole turns, to where no finish check had newly failed.
fn is_rewind(cx: &Context, record: &str) -> bool {
    let record = cx.services.ledger.tracker(&cx.workspace.real).record(record);
    let undoing = record.filter(|one| one.call.turn.is_none()).and_then(|one| one.undoing);
    let closed = undoing
        .filter(|one| one.kind != UndoKind::Redo)
        .and_then(|one| one.closes.into_iter().min());
    let Some(first) = closed else { return false };
    let runs = standing_runs::of(cx, &standing_runs::timeline(cx));
    let last = runs.iter().rfind(|(turn, run)| *turn < first && run.is_finish_check);
    last.is_none_or(|(_, run)| run.is_quiet())
}

/// The run as a report lists it, with the ages of its failures. `None` if it did not run.
pub(super) fn judged(
    cx: &Context,
    check: &Check,
    outcome: &CheckOutcome,
    is_finish_check: bool,
) -> Option<CheckRun> {
    let (argv, failures) = (&check.rule.argv, &outcome.failures);
    let folder = &check.working_folder(cx, outcome.folder.as_ref()?);
    let runs = check.runs(folder);
    let main = runs.iter().find(|run| run.runs_tests());
    let main = main.or(runs.iter().find(|run| run.runner().is_some())).or(runs.first())?;
    let files = argv.iter().take(2).map(|word| cx.workspace.target(folder, word).path);
    let scripts: Vec<_> = files.filter(|file| disk::is_file(file)).collect();
    let mut run = describe(cx, main, &check.rule.show(), &scripts);
    // What a script of the project's runs may well be tests, whatever it is called.
    if run.scope.started.is_empty() && main.runner().is_some_and(|runner| runner.launches) {
        run.kind = CheckKind::Tests;
    }
    // The person has said that this is what must pass.
    run.scope.is_part = false;
    let mut run = [CheckRun { marks: RunMarks::ALONE, is_finish_check, ..run }];
    let has_ended = failures.iter().all(|failure| failure.output.is_some());
    let exit = if has_ended { Exit::Code(i64::from(!failures.is_empty())) } else { Exit::Lost };
    let failed: Vec<_> = failures.iter().filter_map(|failure| failure.output.as_deref()).collect();
    let output = if failures.is_empty() { outcome.passed_with.clone() } else { failed.join("\n") };
    run_outcome::judge(cx, &mut run, &output, exit);
    let [run] = run;
    let cause = failures.first().filter(|_| run.failing.is_empty()).map(Failed::in_brief);
    Some(CheckRun { cause, ..run })
}
