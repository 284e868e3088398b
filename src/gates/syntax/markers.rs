//! Merge markers that a change has left in a file.

use async_trait::async_trait;

use super::damage::{MAX_BYTES, is_comparable};
use super::{is_on, messages as say, verdict_while_off};
use crate::check::damage::merge_markers;
use crate::context::Context;
use crate::gates::{Detector, Findings, Noted, Notice, Occasion};
use crate::journal::Event;
use crate::ledger::{Attribution, Owner};
use crate::session::problems::{Blame, Detail, Problem, Recheck};
use crate::sys::text::some_of;
use crate::workspace::disk;

const MAX_NAMED: usize = 10;

pub(crate) struct MergeMarkers;

#[async_trait]
impl Detector for MergeMarkers {
    fn due(&self, cx: &Context, changes: &[Noted]) -> Vec<Problem> {
        changes.iter().filter(|_| is_on(cx)).filter_map(|noted| added_by(cx, noted)).collect()
    }

    async fn recheck(&self, cx: &Context, problems: &[Problem], on: Occasion<'_>) -> Findings {
        if let Some(verdict) = verdict_while_off(cx) {
            return vec![verdict; problems.len()].into();
        }
        let (mut findings, mut places) = (Findings::default(), Vec::new());
        for Problem { path, blame, .. } in problems {
            let name = cx.workspace.label(path);
            findings.verdicts.push(match (first_marker(path), on) {
                (None, _) => Recheck::Fixed,
                (Some(_), Occasion::AfterCall(..)) if *blame != Blame::Agent => Recheck::Later,
                (Some(line), _) => {
                    places.push((name.clone(), line));
                    Recheck::Open(say::still_conflicted(name, line), None)
                }
            });
        }
        if !places.is_empty() {
            let lines = places.iter().map(|(name, line)| format!("{name}:{line}"));
            let notice = Notice::new(Event::Damage, say::merge_markers(some_of(lines, MAX_NAMED)));
            findings.notices.push(notice.about(places.iter().map(|(name, _)| name)));
        }
        findings
    }
}

fn first_marker(file: &str) -> Option<usize> {
    merge_markers(&disk::head(file, MAX_BYTES as usize).ok()?).first().copied()
}

fn added_by(cx: &Context, noted: &Noted) -> Option<Problem> {
    let Noted { change, file, record, .. } = noted;
    let is_old = match change.attribution() {
        // Someone has committed those markers. Any others are from a merge that has stopped.
        Attribution::Git => change.after?.owner == Owner::Committed,
        attribution => attribution == Attribution::Undo,
    };
    if is_old || !is_comparable(change) {
        return None;
    }
    first_marker(file)?;
    let tracker = cx.services.ledger.tracker(&record.workspace);
    let before = change.id_before().and_then(|id| tracker.content(file, id));
    let is_new = before.is_none_or(|bytes| merge_markers(&bytes).is_empty());
    is_new.then(|| noted.authors_problem(Detail::MergeMarker { content: change.id_after() }))
}
