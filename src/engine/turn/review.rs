//! Whether a turn gets a review as a whole, and what that is shown.

use std::collections::HashSet;

use serde_json::json;

use super::changes::TurnChanges;
use super::report::Report;
use crate::context::Context;
use crate::effects::lock_files;
use crate::engine::problems::{self, Listed};
use crate::engine::records;
use crate::gates::review::Diff;
use crate::gates::review::turn_diff::{ChangeSource, ChangedContent, ChangedFile};
use crate::gates::review::whole_turn::{Answer, TurnMaterial};
use crate::ledger::{Attribution, Doubt, FileChange, NetChange, Record};
use crate::messages::turn_review as say;
use crate::session::problems::{Blame, ProblemKind};
use crate::session::turn_notes::TurnNotes;
use crate::session::turn_review::{TurnReview, TurnVerdict};
use crate::sys::call::Outcome;

/// Notes a no at one of dsh's own prompts, which is a refusal although the guard had no part in it.
pub(super) fn note_declined(cx: &Context, outcome: &Outcome) {
    // How dsh says that a call may not leave its sandbox.
    let starts =
        ["the user rejected escalating", "approval for escalating", "sandbox escalation to"];
    let is_sandbox_kept =
        outcome.is_error && starts.iter().any(|one| outcome.output.starts_with(one));
    if is_sandbox_kept || outcome.was_not_approved() {
        cx.note(|notes| notes.was_prompt_declined = true);
    }
}

/// Takes the verdict out of `notes` if the turn went on to change files that no review saw, as when
/// the person stops it or a job outlives it. `records` are those of the turn.
pub(super) fn mark_later_changes(notes: &mut TurnNotes, records: &[&Record]) {
    if let Some(review) = &mut notes.review
        && review.last_record.as_deref().is_some_and(|seen| seen < last_record(records))
    {
        (review.verdict, review.reason) = (TurnVerdict::NotReviewed, say::changed_since());
    }
}

/// The name of the last one that has a change to report.
fn last_record<'a>(records: &[&'a Record]) -> &'a str {
    let last = records.iter().rfind(|record| record.files.iter().any(FileChange::is_reported));
    last.map_or("", |record| &record.name)
}

/// `None` if the turn has changed nothing. `open` are its problems.
pub(crate) fn material(cx: &Context, open: &[Listed]) -> Option<TurnMaterial> {
    let records = super::records_of(cx, cx.turn());
    let records: Vec<_> = records.iter().collect();
    let changes = TurnChanges::new(cx, &records);
    // The reviewer must not go by what it said before.
    let mut notes = cx.notes_of(cx.turn());
    let earlier = notes.review.take();
    let report = Report::with_notes(&changes, cx.turn(), notes);
    if report.files.is_empty() && report.lost.is_empty() && earlier.is_none() {
        return None;
    }
    let files = shown_files(&changes, &report.notes);
    let shown: HashSet<_> = files.iter().map(|file| &file.name).collect();
    let all = report.files.iter().map(|file| &file.path);
    let exempt = all.filter(|name| !shown.contains(name)).cloned().collect();

    let mut losses = report.weakened.for_reviewer();
    let mut loss_ids: Vec<_> = report.weakened.ids().map(str::to_owned).collect();
    for damage in &report.damage {
        losses.push(format!("{}: {}", damage.id, damage.text.english()));
        loss_ids.push(damage.id.clone());
    }
    let is_check =
        |one: &&Listed| matches!(one.kind, ProblemKind::FinishCheck | ProblemKind::CriticalCheck);
    let lines = [report.lines(), problems::texts(open.iter().filter(is_check))].concat();
    let claims = earlier.iter().flat_map(TurnReview::standing_claims);
    let earlier = claims.map(|claim| claim.quote.clone()).collect();
    Some(TurnMaterial {
        files,
        exempt,
        report: lines.iter().map(|line| line.english()).collect::<Vec<_>>().join("\n"),
        tests: json!(report.tests.tests).as_str().unwrap_or_default().to_owned(),
        losses,
        loss_ids,
        failure_id: report.tests.failure_id(),
        answer: (!cx.is_subagent()).then(|| Answer { text: cx.closing_message(), earlier }),
        last_record: last_record(&records).to_owned(),
    })
}

/// The changes that the reviewer may see and judge.
fn shown_files(changes: &TurnChanges, notes: &TurnNotes) -> Vec<ChangedFile> {
    let cx = changes.cx;
    let is_shown = |record: &Record, change: &FileChange| {
        let (id, file) = (&record.call.id, record.workspace.join(&change.path));
        change.is_reported()
            && !record.is_outside
            && !notes.exempt.contains(id)
            && !notes.exempt.contains(&format!("{id} {}", change.path))
            && !cx.is_secret_in(&record.workspace, change)
            && !cx.project.is_generated(&file)
            && lock_files::keepers(&file).next().is_none()
    };
    let nets = [false, true].map(|is_doubtful| {
        changes
            .files(|record, change| change.is_doubtful() == is_doubtful && is_shown(record, change))
    });
    let file = |net: &NetChange| ChangedFile {
        path: net.file.clone(),
        name: cx.workspace.label(&net.file),
        verb: net.verb(),
        moved_from: net.moved_from().map(|old| cx.workspace.label(&old)),
        content: content(changes, net),
        // A denied move is mended once nothing is at the new path.
        before: net.before().filter(|_| net.moved_from().is_none()).map(|old| old.version.id),
        source: source(net),
        blame: blame(cx, net, &notes.overlapping),
    };
    nets.iter().flatten().map(file).collect()
}

fn content(changes: &TurnChanges, net: &NetChange) -> ChangedContent {
    if net.keeps_content() {
        return ChangedContent::Same;
    }
    match changes.compare(net) {
        Ok(compared) => ChangedContent::Text(Diff::of(&compared)),
        Err(why) => {
            let sizes =
                [net.before(), net.after()].map(|side| side.map_or(0, |one| one.version.size));
            ChangedContent::NotShown(why, sizes)
        }
    }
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
