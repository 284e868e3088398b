//! `finishChecks`: the person's commands that run as a turn ends, if it has changed their files.

use async_trait::async_trait;

use crate::check::output::failures::Failures;
use crate::context::Context;
use crate::context::checks::{self, Check, CheckOutcome};
use crate::gates::{Detector, Findings, Noted, Occasion};
use crate::ledger::Attribution;
use crate::messages::checks as say;
use crate::session::check_runs::CheckRun;
use crate::session::problems::{Detail, Problem, Recheck};
use crate::workspace::{disk, path};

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
            let is_old = cx.state.read(|state| state.failures.is_old(&check.id()));
            let command = check.rule.show();
            if is_old { say::old_failure(command) } else { say::finish_failed(command) }
        };
        if matches!(on, Occasion::Status) {
            return check.last_known(cx, problems, headline()).into();
        }
        let outcome = check.run(cx, problems).await;
        note_run(cx, &check, &outcome, problems);
        outcome.verdicts(problems, headline()).into()
    }
}

/// Notes the run for the turn's report, and to tell whether its failure is old.
fn note_run(cx: &Context, check: &Check, outcome: &CheckOutcome, problems: &[Problem]) {
    let CheckOutcome { folder: Some(folder), failures, .. } = outcome else { return };
    let outputs: Option<Vec<_>> = failures.iter().map(|one| one.output.as_deref()).collect();
    let failing = match outputs {
        _ if failures.is_empty() => Some(Failures::default()),
        outputs => outputs.and_then(|outputs| Failures::of(&outputs.join("\n"))),
    };
    let changed: Vec<_> = problems.iter().map(|problem| path::name(&problem.path)).collect();
    let turn = cx.turn();
    cx.state.update(|state| {
        state.failures.after_check(&check.id(), turn, failing.as_ref(), &changed);
    });
    let files = check.rule.argv.iter().take(2).map(|word| cx.workspace.target(folder, word).path);
    let scripts = files.filter(|file| disk::is_file(file)).collect();
    let run = CheckRun::now(cx, &check.rule.show(), folder.to_string(), scripts);
    let run = CheckRun { has_passed: failures.is_empty(), is_finish_check: true, ..run };
    cx.note(|notes| notes.runs.add(run, true));
}
