//! Whether a turn gets a review as a whole, and what that is shown.

use super::report::{Report, Tests};
use crate::context::Context;
use crate::effects::lock_files;
use crate::engine::problems::{self, Listed};
use crate::gates::review::whole_turn::{ChangedFile, TurnMaterial};
use crate::ledger::{FileChange, NetChange, Record};
use crate::session::problems::ProblemKind;

/// `None` if there is nothing to review. `open` are the turn's problems.
pub(crate) fn material(cx: &Context, open: &[Listed]) -> Option<TurnMaterial> {
    let (turn, notes) = (cx.turn(), cx.notes_of(cx.turn()));
    let records = super::records_of(cx, turn);
    let records: Vec<_> = records.iter().collect();
    let is_reviewed = |record: &Record, change: &FileChange| {
        let (id, file) = (&record.call.id, record.workspace.join(&change.path));
        change.goes_back_by_default()
            && !record.is_outside
            && !notes.exempt.contains(id)
            && !notes.exempt.contains(&format!("{id} {}", change.path))
            && !cx.is_secret_in(&record.workspace, change)
            && !cx.project.is_generated(&file)
            && lock_files::keepers(&file).next().is_none()
    };
    let changes = NetChange::of(&records, is_reviewed);
    if changes.is_empty() {
        return None;
    }
    let denied = cx.problems(ProblemKind::OffGoal);
    let file = |net: &NetChange| ChangedFile {
        path: net.file.clone(),
        name: cx.workspace.label(&net.file),
        verb: net.verb(),
        texts: net.texts(&cx.services.ledger),
        before: net.before().map(|before| before.version.id),
        is_surely_agents: net.any(|change| change.named)
            || denied.iter().any(|problem| problem.path == net.file && problem.group().is_empty()),
    };
    let files: Vec<_> = changes.iter().map(file).collect();
    let mut report = Report::of(cx, turn, &records);
    let is_check =
        |one: &&Listed| matches!(one.kind, ProblemKind::FinishCheck | ProblemKind::CriticalCheck);
    let failing = problems::texts(open.iter().filter(is_check));
    let mut steps = changes.iter().flat_map(|net| &net.steps);
    let is_one_call = steps.all(|(record, _)| record.call.id == notes.shown_whole);
    let is_seen = is_one_call && failing.is_empty() && report.tests != Tests::Failed;

    let (all, is_shown) =
        (report.files.len(), |name: &str| files.iter().any(|one| one.name == name));
    report.files.retain(|file| is_shown(&file.path));
    report.weakened.retain(|one| is_shown(&one.file));
    report.notes.review = None;
    let mut lines: Vec<_> =
        report.lines().iter().chain(&failing).map(|line| line.english().to_owned()).collect();
    let left_out = all.saturating_sub(report.files.len());
    lines.extend(
        (left_out > 0)
            .then(|| format!("Other changed files, which are not for you to judge: {left_out}.")),
    );
    let material = TurnMaterial { files, report: lines.join("\n") };
    (!is_seen || !material.fits_one_review()).then_some(material)
}
