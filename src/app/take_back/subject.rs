//! Names the turns that an undo is about, as the person knows them.

use std::collections::HashSet;

use super::Undo;
use crate::app::changes;
use crate::ledger::Record;
use crate::ledger::timeline::{Timeline, turn_key};
use crate::messages::{Text, take_back as say};

pub(super) struct Subject {
    /// As in “Raise the tax” (5 minutes ago). Empty if there are no records.
    pub name: Text,
    /// The turns' changes come back, since an undo of them is reversed.
    pub is_redo: bool,
}

impl Undo<'_> {
    pub(super) fn subject(&self) -> Subject {
        let (mut records, mut is_redo) = (self.request.records.clone(), false);
        // An undo is named after what it took back, which may be another undo.
        while !records.is_empty() && records.iter().all(|record| record.is_undo()) {
            let taken = taken_by(self.timeline, &records);
            is_redo = !is_redo;
            if taken.is_empty() {
                break;
            }
            records = taken;
        }
        let turns: HashSet<_> = records.iter().map(|record| turn_key(&record.call)).collect();
        let oldest = records.iter().map(|record| &record.call).min_by_key(|call| call.turn);
        let name = oldest.map_or_else(
            || Text::same(""),
            |call| say::with_age(call.turn_name(), changes::age_of(call)),
        );
        let name = match turns.len() {
            0 | 1 => name,
            2 => say::and_one_turn(name),
            count => say::and_turns(name, count - 1),
        };
        Subject { name, is_redo }
    }
}

/// The earlier records that `undos` took back, in whole or in part.
fn taken_by<'a>(timeline: &'a Timeline, undos: &[&Record]) -> Vec<&'a Record> {
    let mut taken = Vec::new();
    for undo in undos {
        let Some(undoing) = &undo.undoing else { continue };
        let names = undoing.took_back.values().chain(undoing.took_part.values());
        let names: HashSet<_> = names.flatten().collect();
        let is_closed = |record: &Record| {
            record.call.session == undo.call.session
                && !record.is_undo()
                && record.call.turn.is_some_and(|turn| undoing.closes.contains(&turn))
        };
        let earlier = timeline.records.iter().filter(|record| record.name < undo.name);
        taken.extend(earlier.filter(|record| names.contains(&record.name) || is_closed(record)));
    }
    taken.sort_by_key(|record| &record.name);
    taken.dedup_by_key(|record| &record.name);
    taken
}
