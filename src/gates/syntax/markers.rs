//! Merge markers that a change has left in a file.

use super::damage::{MAX_BYTES, is_comparable};
use super::messages as say;
use crate::check::damage::merge_markers;
use crate::context::Context;
use crate::gates::{Noted, Notice, Ran};
use crate::journal::Event;
use crate::ledger::{Origin, Owner};
use crate::session::problems::{Problem, ProblemKind, Recheck};
use crate::sys::text::some_of;
use crate::workspace::disk;

fn first_marker(file: &str) -> Option<usize> {
    merge_markers(&disk::head(file, MAX_BYTES as usize).ok()?).first().copied()
}

pub(super) fn brought_by(cx: &Context, noted: &Noted) -> Option<Problem> {
    let Noted { change, file, record, .. } = noted;
    let is_history = change.origin == Origin::Git && change.after?.owner == Owner::Committed;
    if is_history || change.origin == Origin::Undo || !is_comparable(change) {
        return None;
    }
    first_marker(file)?;
    let tracker = cx.services.ledger.tracker(&record.workspace);
    let before = change.before.and_then(|before| tracker.content(file, before.version.id));
    let is_new = before.is_none_or(|bytes| merge_markers(&bytes).is_empty());
    is_new.then(|| noted.problem(ProblemKind::MergeMarker, ""))
}

pub(super) fn recheck(cx: &Context, Problem { path, .. }: &Problem) -> Recheck {
    let open = |line| Recheck::Open(say::still_conflicted(cx.workspace.label(path), line));
    first_marker(path).map_or(Recheck::Fixed, open)
}

pub(super) fn notice(cx: &Context, ran: &Ran) -> Option<Notice> {
    let mut places = Vec::new();
    for change in ran.changes.files.iter().filter(|change| change.origin != Origin::Unknown) {
        let file = cx.workspace.real.join(&change.path);
        let listed = cx.state.read(|s| s.problems.at(ProblemKind::MergeMarker, &file).cloned());
        if let Some(problem) = listed.filter(|problem| problem.is_due) {
            places.extend(first_marker(&file).map(|line| (&change.path, line)));
            cx.settle(&problem, &recheck(cx, &problem));
        }
    }
    let text =
        say::merge_markers(some_of(places.iter().map(|(name, at)| format!("{name}:{at}")), 10));
    let names = places.iter().map(|(name, _)| name);
    (!places.is_empty()).then(|| Notice::new(Event::Damage, text).about(names))
}
