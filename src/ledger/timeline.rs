//! Which changes and turns stand. Records are only ever added, so this is derived from them.

use std::collections::HashMap;
use std::hash::Hash;

use serde::Serialize;

use super::Attribution;
use super::change::{CallInfo, FileChange, Record, UndoKind, same};
use crate::workspace::RelPath;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub(crate) enum TurnState {
    Stands,
    PartlyTakenBack,
    TakenBack,
}

#[derive(Default)]
pub(crate) struct Timeline {
    /// Oldest first.
    pub records: Vec<Record>,
    /// By file, and by the name of a record, the undo that last took that change back.
    taken_by: HashMap<RelPath, HashMap<String, String>>,
    /// By the id of an undo, the one that last reversed it.
    reversed_by: HashMap<String, String>,
}

/// What was taken back stands again once its undo has been taken back, and so on.
fn stands_in<K: Hash + Eq>(taken_by: &HashMap<K, K>, start: &K) -> bool {
    let chain = std::iter::successors(Some(start), |one| taken_by.get(*one));
    chain.take(taken_by.len() + 1).count() % 2 == 1
}

impl Timeline {
    pub(crate) fn new(records: Vec<Record>) -> Self {
        let mut timeline = Self::default();
        for record in records {
            let took_back: Vec<_> = match &record.undoing {
                Some(undoing) => undoing.took_back.clone().into_iter().collect(),
                None => {
                    let undone =
                        record.files.iter().filter(|one| one.attribution() == Attribution::Undo);
                    undone.map(|one| (one.path.clone(), timeline.taken_back_by(one))).collect()
                }
            };
            for (path, names) in took_back {
                let of_file = timeline.taken_by.entry(path).or_default();
                of_file.extend(names.into_iter().map(|name| (name, record.name.clone())));
            }
            for id in record.undoing.iter().flat_map(|undoing| &undoing.reverses) {
                timeline.reversed_by.insert(id.clone(), record.call.id.clone());
            }
            timeline.records.push(record);
        }
        timeline
    }

    /// An undo that release 0.2 recorded does not list what it took back, so this finds those
    /// records by comparing contents.
    fn taken_back_by(&self, undo: &FileChange) -> Vec<String> {
        let mut names = Vec::new();
        let changes = self.records.iter().rev().flat_map(|record| {
            let of_file = record.files.iter().filter(|change| change.path == undo.path);
            of_file.map(move |change| (record, change))
        });
        for (record, change) in changes.filter(|(record, _)| self.stands(record, &undo.path)) {
            let [before, after] = [change.before, undo.after].map(|side| side.map(|s| s.version));
            let is_first = same(before.as_ref(), after.as_ref());
            if !record.is_undo() || (is_first && names.is_empty()) {
                names.push(record.name.clone());
                if is_first {
                    break;
                }
            }
        }
        names
    }

    pub(crate) fn stands(&self, record: &Record, file: &RelPath) -> bool {
        self.taken_by.get(file).is_none_or(|taken_by| stands_in(taken_by, &record.name))
    }

    /// Whether an undo has not been reversed.
    fn is_in_force(&self, undo: &Record) -> bool {
        stands_in(&self.reversed_by, &undo.call.id)
            && (undo.undoing.is_some() || undo.files.iter().any(|one| self.stands(undo, &one.path)))
    }

    /// The records of the calls in the turn of `call`, without those of `strict_undo`.
    pub(crate) fn turn_of<'a>(&'a self, call: &'a CallInfo) -> impl Iterator<Item = &'a Record> {
        self.records.iter().filter(|one| one.call.shares_turn_with(call) && !one.is_undo())
    }

    /// Whether an undo that is still in force took back the turn of `call` as a whole.
    fn is_closed(&self, call: &CallInfo) -> bool {
        self.records.iter().any(|undo| {
            let closes = undo.undoing.iter().flat_map(|undoing| &undoing.closes);
            undo.call.session == call.session
                && closes.copied().any(|turn| Some(turn) == call.turn)
                && self.is_in_force(undo)
        })
    }

    /// Of the agent's changes to files in the turn of `call`, how many stand and how many do not.
    fn count(&self, call: &CallInfo) -> (usize, usize) {
        let (mut standing, mut taken_back) = (0, 0);
        for record in self.turn_of(call) {
            for change in record.files.iter().filter(|change| change.goes_back_by_default()) {
                if self.stands(record, &change.path) {
                    standing += 1;
                } else {
                    taken_back += 1;
                }
            }
        }
        (standing, taken_back)
    }

    pub(crate) fn state(&self, call: &CallInfo) -> TurnState {
        match (self.count(call), self.is_closed(call)) {
            ((_, 0), false) => TurnState::Stands,
            ((0, _), _) => TurnState::TakenBack,
            _ => TurnState::PartlyTakenBack,
        }
    }

    /// The turns that have anything left to take back or to tell of, newest first. They go by when
    /// a call began, since a job's changes are recorded under its call for hours.
    pub(crate) fn open_turns(
        &self,
        counts: impl Fn(&Record) -> bool,
    ) -> impl Iterator<Item = &CallInfo> {
        let records = self.records.iter().filter(|record| !record.is_undo() && counts(record));
        let mut calls: Vec<_> = records.map(|record| &record.call).collect();
        calls.sort_by_key(|call| std::cmp::Reverse(call.started));
        calls.dedup_by(|one, other| one.shares_turn_with(other));
        calls
            .into_iter()
            .filter(|call| !self.is_closed(call) && self.state(call) != TurnState::TakenBack)
    }

    /// The newest rewind or undo of `records` that `redo` can reverse, and whether the agent has
    /// changed a file since.
    pub(crate) fn to_redo(&self, is_meant: impl Fn(&Record) -> bool) -> Option<(&Record, bool)> {
        let mut has_changed = false;
        for record in self.records.iter().rev().filter(|record| is_meant(record)) {
            let is_redo = record.undoing.as_ref().is_some_and(|one| one.kind == UndoKind::Redo);
            if !record.is_undo() {
                has_changed |= record.files.iter().any(FileChange::goes_back_by_default);
            } else if !is_redo && self.is_in_force(record) {
                return Some((record, has_changed));
            }
        }
        None
    }
}
