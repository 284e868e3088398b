//! The report of a turn: facts from the ledger and the turn's notes, with no model.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Serialize;
use serde_json::json;

use super::changes::TurnChanges;
use super::test_status::TestStatus;
use super::weakened::Weakened;
use crate::context::Context;
use crate::gates::syntax::{LeftDamage, damage_left};
use crate::ledger::NetChange;
use crate::session::turn_notes::TurnNotes;
use crate::sys::runtime::lock;
use crate::sys::text::digest;

pub(crate) struct Report {
    pub turn: u64,
    pub files: Vec<FileReport>,
    /// The files and folders that the turn deleted, and of which the guard has no copy.
    pub lost: Vec<String>,
    pub tests: TestStatus,
    pub weakened: Weakened,
    pub damage: Vec<LeftDamage>,
    /// How many files there was no time to examine.
    pub unexamined: usize,
    pub notes: TurnNotes,
}

#[derive(Clone, Serialize)]
pub(crate) struct FileReport {
    pub path: String,
    /// `added`, `modified`, `deleted` or `moved`.
    pub change: &'static str,
    /// Where it was moved from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    /// Lines. `None` for what is no text, has no copy left, or was not examined.
    pub added: Option<usize>,
    pub removed: Option<usize>,
}

/// The parts of a report that take reading files. They are made once, and are kept until the turn
/// has another record or another run of a check.
#[derive(Clone)]
struct Examined {
    weakened: Weakened,
    damage: Vec<LeftDamage>,
    files: Vec<FileReport>,
    unexamined: usize,
}

impl Report {
    /// Of the latest turn that has any notes.
    pub(crate) fn latest(cx: &Context) -> Option<Self> {
        let turn = cx.state.read(|state| state.turns.keys().next_back().copied())?;
        Some(Self::of_turn(cx, turn))
    }

    pub(crate) fn of_turn(cx: &Context, turn: u64) -> Self {
        let records = super::records_of(cx, turn);
        Self::of(&TurnChanges::new(cx, &Vec::from_iter(&records)), turn)
    }

    pub(crate) fn of(changes: &TurnChanges, turn: u64) -> Self {
        let mut notes = changes.cx.notes_of(turn);
        super::review::mark_later_changes(&mut notes, changes.records);
        Self::with_notes(changes, turn, notes)
    }

    pub(super) fn with_notes(changes: &TurnChanges, turn: u64, notes: TurnNotes) -> Self {
        let Examined { weakened, mut damage, files, unexamined } =
            Examined::once(changes, turn, &notes);
        for one in &mut damage {
            one.asked = notes.review.as_ref().and_then(|review| review.asked.get(&one.id)).cloned();
        }
        Self {
            turn,
            files,
            lost: lost(changes),
            tests: TestStatus::of(&notes.runs, changes.records),
            weakened,
            damage,
            unexamined,
            notes,
        }
    }
}

impl Examined {
    fn once(changes: &TurnChanges, turn: u64, notes: &TurnNotes) -> Self {
        let (cx, records) = (changes.cx, changes.records);
        let newest = records.last().map(|record| &record.name);
        // The review of the turn is given the report, and must not cause it to be made again.
        let notes = TurnNotes { review: None, ..notes.clone() };
        let key = digest([json!([cx.place.root, turn, records.len(), newest, notes]).to_string()]);
        let known = lock(&cx.services.reports).get(&key).cloned();
        if let Some(known) = known.as_ref().and_then(|known| known.downcast_ref::<Self>()) {
            return known.clone();
        }
        // Counts of lines matter least, so they get what time is left.
        let weakened = Weakened::of(changes, turn);
        let files = changes.files(|_, change| change.is_reported());
        let damage = damage_left(cx, &notes, &files);
        let files = files.iter().map(|net| FileReport::of(changes, net)).collect();
        let examined = Self { weakened, damage, files, unexamined: changes.unexamined() };
        lock(&cx.services.reports).put(key, Arc::new(examined.clone()));
        examined
    }
}

impl FileReport {
    fn of(changes: &TurnChanges, net: &NetChange) -> Self {
        let counts = if net.keeps_content() {
            Some((0, 0))
        } else {
            changes.compare(net).ok().map(|compared| compared.counts())
        };
        let (workspace, (added, removed)) = (&changes.cx.workspace, counts.unzip());
        let from = net.moved_from().map(|old| workspace.label(&old));
        Self { path: workspace.label(&net.file), change: net.verb(), from, added, removed }
    }
}

fn lost(changes: &TurnChanges) -> Vec<String> {
    let mut labels = BTreeSet::new();
    for record in changes.records.iter().filter(|record| !record.is_undo()) {
        let files =
            record.deleted_without_copy().into_iter().map(|name| record.workspace.join(name));
        let files = files.filter(|file| !changes.is_scratch(file));
        labels.extend(files.map(|file| changes.cx.workspace.label(&file)));
    }
    labels.into_iter().collect()
}
