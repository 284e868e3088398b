//! The report of a turn: facts from the ledger and the turn's notes, with no model.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Serialize;
use serde_json::json;

use super::changes::TurnChanges;
use super::commits::{self, Commit};
use super::open_problems::OpenProblems;
use super::test_status::TestStatus;
use super::weakened::Weakened;
use crate::context::Context;
use crate::gates::syntax::{LeftDamage, damage_left};
use crate::ledger::timeline::TurnState;
use crate::ledger::{NetChange, Record};
use crate::messages::Text;
use crate::session::turn_notes::TurnNotes;
use crate::sys::runtime::lock;
use crate::sys::text::digest;
use crate::workspace::RelPath;

pub(crate) struct Report {
    pub turn: u64,
    pub files: Vec<FileReport>,
    /// The files and folders that the turn deleted, and of which the guard has no copy.
    pub lost: Vec<String>,
    pub tests: TestStatus,
    pub weakened: Weakened,
    pub damage: Vec<LeftDamage>,
    /// The files that could not be examined, each with why.
    pub unexamined: Vec<(String, Text)>,
    pub notes: TurnNotes,
    pub commits: Vec<Commit>,
    /// These two go on changing after the turn, so whoever shows the report fills them in.
    pub problems: OpenProblems,
    pub state: TurnState,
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
    unexamined: Vec<(String, Text)>,
}

impl Report {
    /// Of the latest turn that has any notes.
    #[cfg(test)]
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
            tests: TestStatus::of(changes, &notes),
            weakened: weakened.with_asked(notes.review.as_ref()),
            damage,
            unexamined,
            notes,
            commits: commits::of(changes),
            problems: OpenProblems::default(),
            state: TurnState::Stands,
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
        let files = changes.files(|record, change| {
            // Ignored build output is followed only for the sake of its rule.
            let is_output = || cx.project.is_generated(&record.workspace.join(&change.path));
            change.is_reported() && (change.named || !change.ignored || !is_output())
        });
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
    // A scratch file is no loss, unless it came about by the move of another.
    let is_scratch = |record: &Record, name: &RelPath| {
        let has_it = |one: &&&Record| one.files.iter().any(|change| change.path == *name);
        let deletes_nothing =
            |one: &&Record| one.lost.is_empty() && one.files.iter().all(|one| one.after.is_some());
        changes.is_scratch(&record.workspace.join(name))
            && changes.records.iter().find(has_it).is_some_and(deletes_nothing)
    };
    let mut labels = BTreeSet::new();
    for record in changes.records.iter().filter(|record| !record.is_undo()) {
        let names =
            record.deleted_without_copy().into_iter().filter(|one| !is_scratch(record, one));
        labels.extend(names.map(|name| changes.cx.workspace.label(&record.workspace.join(name))));
    }
    labels.into_iter().collect()
}
