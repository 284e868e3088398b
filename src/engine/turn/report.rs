//! The report of a turn: facts from the ledger and the turn's notes, with no model.

use std::sync::{Arc, Mutex};

use serde::Serialize;
use serde_json::json;

use super::test_status::TestStatus;
use super::weakened::Weakened;
use crate::context::Context;
use crate::diff;
use crate::ledger::{NetChange, Record};
use crate::session::turn_notes::TurnNotes;
use crate::sys::bounded::Bounded;
use crate::sys::runtime::lock;
use crate::sys::text::{Digest, digest};

/// Of the files of one turn, this many are compared line by line.
const MAX_COMPARED: usize = 2000;

pub(crate) struct Report {
    pub turn: u64,
    pub files: Vec<FileReport>,
    /// The files and folders that the turn deleted, and of which the guard has no copy.
    pub lost: Vec<String>,
    pub tests: TestStatus,
    pub weakened: Weakened,
    pub notes: TurnNotes,
}

#[derive(Serialize)]
pub(crate) struct FileReport {
    pub path: String,
    /// `added`, `modified` or `deleted`.
    pub change: &'static str,
    /// Lines. `None` for what is no text, or has no copy left.
    pub added: Option<usize>,
    pub removed: Option<usize>,
}

impl Report {
    /// Of the latest turn that has any notes.
    pub(crate) fn latest(cx: &Context) -> Option<Self> {
        let turn = cx.state.read(|state| state.turns.keys().next_back().copied())?;
        Some(Self::of(cx, turn, &super::records_of(cx, turn).iter().collect::<Vec<_>>()))
    }

    /// `records` are those of the turn.
    pub(crate) fn of(cx: &Context, turn: u64, records: &[&Record]) -> Self {
        let notes = cx.notes_of(turn);
        let changes = NetChange::of(records, |_, change| change.is_reported());
        let file = |(place, net): (usize, &NetChange)| {
            let texts =
                (place < MAX_COMPARED).then(|| net.texts(&cx.services.ledger).ok()).flatten();
            let (added, removed) =
                texts.map(|[before, after]| diff::count_lines(&before, &after)).unzip();
            FileReport { path: cx.workspace.label(&net.file), change: net.verb(), added, removed }
        };
        Self {
            turn,
            files: changes.iter().enumerate().map(file).collect(),
            lost: lost(cx, records),
            tests: TestStatus::of(&notes.runs, records),
            weakened: Weakened::of(cx, turn, records),
            notes,
        }
    }
}

fn lost(cx: &Context, records: &[&Record]) -> Vec<String> {
    let mut labels = std::collections::BTreeSet::new();
    for record in records.iter().filter(|record| !record.is_undo()) {
        for name in record.deleted_without_copy() {
            labels.insert(cx.workspace.label(&record.workspace.join(name)));
        }
    }
    labels.into_iter().collect()
}

/// The GUI asks for the reports of all turns whenever one of them has changed.
#[derive(Default)]
pub(crate) struct ReportCache(Mutex<Bounded<Digest, Arc<Report>, 128>>);

impl ReportCache {
    /// As [`Report::of`].
    pub(crate) fn of(&self, cx: &Context, turn: u64, records: &[&Record]) -> Arc<Report> {
        let newest = records.last().map(|record| &record.name);
        let key = digest([json!([cx.place.root, turn, newest, cx.notes_of(turn)]).to_string()]);
        let known = lock(&self.0).get(&key).cloned();
        let report = known.unwrap_or_else(|| Arc::new(Report::of(cx, turn, records)));
        lock(&self.0).put(key, report.clone());
        report
    }
}
