//! The reports of a conversation's turns as they are now: with the problems that each has left
//! open, and with whether it has been taken back. The GUI, `/guard` and `status` all show these.

use std::collections::BTreeMap;

use crate::context::Context;
use crate::engine::problems::Listed;
use crate::engine::turn::as_seen_by;
use crate::engine::turn::changes::TurnChanges;
use crate::engine::turn::open_problems::OpenProblems;
use crate::engine::turn::report::Report;
use crate::ledger::Record;
use crate::ledger::timeline::{Timeline, TurnState};
use crate::workspace::RealPath;

pub(super) struct TurnReports<'a> {
    timeline: &'a Timeline,
    /// The records of each turn, by its number. A turn that changed nothing has none.
    pub by_turn: BTreeMap<u64, Vec<&'a Record>>,
    /// Each with the turn that it is shown under.
    problems: Vec<(u64, &'a Listed)>,
}

/// The records from the one named `first` on. Unlike [`super::changes::timeline`], this scans
/// nothing, so the GUI can ask for it often.
pub(super) fn recorded(cx: &Context, first: &str) -> Timeline {
    Timeline::new(as_seen_by(cx, cx.services.ledger.records_since(&cx.started_in(), first)))
}

impl<'a> TurnReports<'a> {
    pub(super) fn new(cx: &Context, timeline: &'a Timeline, problems: &'a [Listed]) -> Self {
        let mut by_turn: BTreeMap<_, _> =
            cx.state.read(|state| state.turns.keys().map(|turn| (*turn, Vec::new())).collect());
        // A redo opens a problem anew, but it belongs under the turn whose change has come back.
        let mut last_changed_in = BTreeMap::<RealPath, u64>::new();
        for record in timeline.records.iter().filter(|one| one.call.session == cx.place.root) {
            let Some(turn) = record.call.turn else { continue };
            by_turn.entry(turn).or_default().push(record);
            for change in record.files.iter().filter(|one| timeline.stands(record, &one.path)) {
                let last = last_changed_in.entry(record.workspace.join(&change.path)).or_default();
                *last = turn.max(*last);
            }
        }
        let place = |problem: &'a Listed| {
            let cause = problem.path.as_ref().and_then(|file| last_changed_in.get(file));
            (cause.copied().unwrap_or(problem.turn), problem)
        };
        Self { timeline, by_turn, problems: problems.iter().map(place).collect() }
    }

    /// Of the latest turn that has any notes.
    pub(super) fn latest(cx: &Context, problems: &[Listed]) -> Option<Report> {
        let turn = cx.state.read(|state| state.turns.keys().next_back().copied())?;
        // Earlier records matter only for telling which turn a problem belongs to.
        let timeline = match cx.notes_of(turn).first_record {
            _ if !problems.is_empty() => recorded(cx, ""),
            Some(first) => recorded(cx, &first),
            None => Timeline::default(),
        };
        let reports = TurnReports::new(cx, &timeline, problems);
        Some(reports.of(&TurnChanges::new(cx, reports.by_turn.get(&turn)?), turn))
    }

    pub(super) fn of(&self, changes: &TurnChanges, turn: u64) -> Report {
        let own = self.problems.iter().filter(|(under, _)| *under == turn);
        let own: Vec<_> = own.map(|(_, problem)| *problem).collect();
        let first = changes.records.first();
        Report {
            problems: OpenProblems::of(changes.cx, &own),
            state: first.map_or(TurnState::Stands, |record| self.timeline.state(&record.call)),
            ..Report::of(changes, turn)
        }
    }
}
