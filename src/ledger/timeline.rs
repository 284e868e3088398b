//! Which changes and turns stand. Records are only ever added, so this is derived from them.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::hash::Hash;

use serde::Serialize;

use super::Attribution;
use super::change::{CallInfo, FileChange, Record, UndoKind, is_same};
use crate::messages::{Text, ledger as say};
use crate::workspace::{RealPath, RelPath};

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub(crate) enum TurnState {
    Stands,
    PartlyTakenBack,
    TakenBack,
}

impl TurnState {
    /// A turn that nobody has taken back needs none.
    pub(crate) fn label(self) -> Option<Text> {
        match self {
            Self::Stands => None,
            Self::PartlyTakenBack => Some(say::partly_taken_back()),
            Self::TakenBack => Some(say::taken_back()),
        }
    }
}

#[derive(Default)]
pub(crate) struct Timeline {
    /// Oldest first.
    pub records: Vec<Record>,
    /// By file, and by the name of a record, the undo that last took that change back.
    taken_by: HashMap<RelPath, HashMap<String, String>>,
    /// By the name of a record and a file, the places in `records` of the undos that took back
    /// some hunks of that change.
    taken_in_part_by: HashMap<(String, RelPath), Vec<usize>>,
    /// By the id of an undo, the one that last reversed it.
    reversed_by: HashMap<String, String>,
}

/// The same for all calls of one turn. The person's undo is a turn of its own.
pub(crate) type TurnKey<'a> = (&'a str, Result<u64, &'a str>);

pub(crate) fn turn_key(call: &CallInfo) -> TurnKey<'_> {
    (&call.session, call.turn.ok_or(&*call.id))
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
            for (path, names) in record.undoing.iter().flat_map(|undoing| &undoing.took_part) {
                for name in names {
                    let undos = timeline.taken_in_part_by.entry((name.clone(), path.clone()));
                    undos.or_default().push(timeline.records.len());
                }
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
            let is_first = is_same(change.before, undo.after);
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

    /// The ids of the hunks of this change that are taken back, while the rest of it stands.
    pub(crate) fn taken_hunks(&self, record: &Record, file: &RelPath) -> Vec<&String> {
        let undos = self.taken_in_part_by.get(&(record.name.clone(), file.clone()));
        let undos = undos.into_iter().flatten().filter_map(|place| self.records.get(*place));
        let in_force = undos.filter(|undo| self.stands(undo, file));
        in_force.flat_map(|undo| &undo.undoing).flat_map(|undoing| &undoing.hunks).collect()
    }

    /// Doubtful changes do not count, since a rewind that leaves them has not fallen short.
    pub(crate) fn state(&self, call: &CallInfo) -> TurnState {
        let (mut any_stands, mut any_is_taken) = (false, false);
        for record in self.turn_of(call) {
            for change in record.files.iter().filter(|change| change.goes_back_by_default()) {
                let stands = self.stands(record, &change.path);
                any_stands |= stands;
                any_is_taken |= !stands || !self.taken_hunks(record, &change.path).is_empty();
            }
        }
        match (any_stands, any_is_taken) {
            (true, true) => TurnState::PartlyTakenBack,
            (false, true) => TurnState::TakenBack,
            (false, false) if self.is_closed(call) => TurnState::TakenBack,
            (_, false) => TurnState::Stands,
        }
    }

    /// Whether the turn of `call` has anything left for a bare `rewind` to take back or to tell of.
    pub(crate) fn is_open(&self, call: &CallInfo) -> bool {
        !self.is_closed(call) && self.state(call) != TurnState::TakenBack
    }

    /// One call of each turn that has a record which `counts`, newest first. A conversation's turns
    /// go by their numbers, since the clock may have gone back. Which conversation comes next goes
    /// by the order of the records, without those that a job adds to its call for hours.
    pub(crate) fn turns(&self, counts: impl Fn(&Record) -> bool) -> Vec<&CallInfo> {
        let mut latest = HashMap::new();
        for (place, record) in self.records.iter().enumerate() {
            if !record.is_undo() && counts(record) {
                let entry = latest.entry(turn_key(&record.call)).or_insert((place, &record.call));
                if record.job.is_none() {
                    entry.0 = place;
                }
            }
        }
        let mut turns: Vec<_> = latest.into_values().collect();
        turns.sort_by_key(|(place, call)| (call.turn, *place));
        let mut by_session = HashMap::<_, Vec<_>>::new();
        for (_, call) in &turns {
            by_session.entry(&call.session).or_default().push(*call);
        }
        turns.sort_by_key(|(place, _)| Reverse(*place));
        turns.iter().filter_map(|(_, call)| by_session.get_mut(&call.session)?.pop()).collect()
    }

    /// Whether a change of `record` at or beneath `path` stands.
    pub(crate) fn stands_under(&self, record: &Record, path: &RealPath) -> bool {
        let mut files = record.files.iter().map(|change| &change.path);
        files.any(|file| path.means(&record.workspace.join(file)) && self.stands(record, file))
    }

    /// The newest rewind or undo that `redo` can reverse, however many turns have come since.
    pub(crate) fn to_redo(&self, is_meant: impl Fn(&Record) -> bool) -> Option<&Record> {
        self.undos().find(|undo| is_meant(undo) && self.is_in_force(undo))
    }

    /// The records of rewinds and undos, newest first.
    pub(crate) fn undos(&self) -> impl Iterator<Item = &Record> {
        let is_redo = |one: &Record| one.undoing.iter().any(|one| one.kind == UndoKind::Redo);
        self.records.iter().rev().filter(move |record| record.is_undo() && !is_redo(record))
    }
}
