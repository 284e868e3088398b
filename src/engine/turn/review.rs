//! Whether a turn gets a review as a whole, and what that is shown.

use super::changes::TurnChanges;
use super::report::Report;
use crate::context::Context;
use crate::effects::lock_files;
use crate::engine::problems::{self, Listed};
use crate::engine::records;
use crate::gates::review::whole_turn::{ChangeSource, ChangedFile, TurnMaterial};
use crate::ledger::{Attribution, Doubt, FileChange, NetChange, Record};
use crate::messages::turn_review as say;
use crate::session::problems::{Blame, ProblemKind};
use crate::session::turn_notes::TurnNotes;
use crate::session::turn_review::TurnVerdict;

/// Takes the verdict out of `notes` if the turn went on to change files that no review saw, as when
/// the person stops it or a job outlives it. `records` are those of the turn.
pub(super) fn mark_later_changes(notes: &mut TurnNotes, records: &[&Record]) {
    let Some(review) = &mut notes.review else { return };
    let Some(last_seen) = &review.last_record else { return };
    let mut later = records.iter().filter(|record| record.name > *last_seen);
    if later.any(|record| record.files.iter().any(FileChange::is_reported)) {
        (review.verdict, review.reason) = (TurnVerdict::NotReviewed, say::changed_since());
    }
}

/// `None` if there is nothing to review. `open` are the turn's problems.
pub(crate) fn material(cx: &Context, open: &[Listed]) -> Option<TurnMaterial> {
    let (turn, notes) = (cx.turn(), cx.notes_of(cx.turn()));
    let records = super::records_of(cx, turn);
    let records: Vec<_> = records.iter().collect();
    let is_reviewed = |record: &Record, change: &FileChange| {
        let (id, file) = (&record.call.id, record.workspace.join(&change.path));
        change.is_reported()
            && !record.is_outside
            && !notes.exempt.contains(id)
            && !notes.exempt.contains(&format!("{id} {}", change.path))
            && !cx.is_secret_in(&record.workspace, change)
            && !cx.project.is_generated(&file)
            && lock_files::keepers(&file).next().is_none()
    };
    let changes = [false, true].map(|is_doubtful| {
        NetChange::of(&records, |record, change| {
            change.is_doubtful() == is_doubtful && is_reviewed(record, change)
        })
    });
    let changes = changes.concat();
    if changes.is_empty() {
        return None;
    }
    let file = |net: &NetChange| ChangedFile {
        path: net.file.clone(),
        name: cx.workspace.label(&net.file),
        verb: net.verb(),
        texts: net.texts(&cx.services.ledger),
        before: net.before().map(|before| before.version.id),
        source: source(net),
        blame: blame(cx, net, &notes.overlapping),
    };
    let files: Vec<_> = changes.iter().map(file).collect();
    let mut report = Report::of(&TurnChanges::new(cx, &records), turn);
    let is_check =
        |one: &&Listed| matches!(one.kind, ProblemKind::FinishCheck | ProblemKind::CriticalCheck);
    let failing = problems::texts(open.iter().filter(is_check));
    let mut steps = changes.iter().flat_map(|net| &net.steps);
    let is_one_call = steps.all(|(record, _)| record.call.id == notes.shown_whole);
    let is_seen = is_one_call && failing.is_empty() && !report.tests.is_surprise();

    let (all, is_shown) =
        (report.files.len(), |name: &str| files.iter().any(|one| one.name == name));
    report.files.retain(|file| is_shown(&file.path));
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

fn source(net: &NetChange) -> ChangeSource {
    match net.steps.last().and_then(|(record, change)| record.what_ran(change)) {
        Some(what_ran) => ChangeSource::Doubtful(what_ran),
        None if net.any(|one| one.attribution() == Attribution::Agent && !one.named) => {
            ChangeSource::Unnamed
        }
        None => ChangeSource::Named,
    }
}

/// Who answers for a change that the reviewer denies. `overlapping` are the names of the records
/// of other conversations.
fn blame(cx: &Context, net: &NetChange, overlapping: &[String]) -> Blame {
    let of_step = |(record, change): &(&Record, &FileChange)| match change.attribution() {
        Attribution::Agent | Attribution::Undo => Some(Blame::Agent),
        Attribution::Doubtful(Doubt::OnlyChecks) => None,
        _ if overlapping.contains(&record.name) => None,
        _ => records::blame(cx, record, change).filter(|blame| *blame != Blame::Nobody),
    };
    let blames = net.steps.iter().filter_map(of_step);
    blames.max_by_key(|blame| *blame == Blame::Agent).unwrap_or(Blame::Nobody)
}
