//! Notices that a record is missing or damaged. Without that, a bare `rewind` would take the turn
//! before the lost one, and report success.

use std::collections::HashSet;

use jiff::Timestamp;

use super::{CommandOrigin, Undo};
use crate::ledger::Record;
use crate::ledger::change::UndoKind;
use crate::messages::{Text, take_back as say};

impl Undo<'_> {
    /// The names of the lost records that may belong to the chosen turns, or to later ones.
    fn missing_records(&self) -> Vec<String> {
        let Self { cx, command, timeline, request } = self;
        if !command.selection.is_bare() || command.kind == UndoKind::Redo {
            return Vec::new();
        }
        let noted = self.first_records();
        let known: HashSet<_> = timeline.records.iter().map(|record| &record.name).collect();
        let mut missing: Vec<_> = noted.iter().map(|(_, name)| name.clone()).collect();
        for root in cx.services.ledger.reached_from(&cx.started_in()) {
            let tracker = cx.services.ledger.tracker(&root);
            missing.extend(tracker.missing_records(|one| command.selection.is_in_scope(one)));
        }
        let chosen = request.records.iter().filter_map(|record| record.call.turn).min();
        let oldest = command.to.or(chosen);
        let starts = noted.iter().filter(|(turn, _)| Some(*turn) >= oldest).map(|(_, name)| name);
        let start = starts.chain(request.records.first().map(|record| &record.name)).min();
        missing.retain(|name| {
            let is_on_the_way = start.map_or(oldest.is_none(), |start| name >= start);
            is_on_the_way && !known.contains(name) && !self.has_gone_past(name)
        });
        missing
    }

    /// The name of each turn's first record, as the conversation noted it apart from the ledger.
    fn first_records(&self) -> Vec<(u64, String)> {
        let cx = self.cx;
        let is_meant = self.command.selection.sessions.has(&cx.place.root);
        // An older record has been pruned, as the person expects.
        let is_kept = |started: Timestamp| {
            Timestamp::now().duration_since(started).unsigned_abs() < cx.config.ledger.max_age
        };
        cx.state.read(|state| {
            let turns = state.turns.iter().filter(|(_, notes)| notes.started.is_some_and(is_kept));
            let first = turns.filter_map(|(turn, notes)| {
                let name = notes.first_record.clone()?;
                (is_meant && !notes.overlapping.contains(&name)).then_some((*turn, name))
            });
            first.collect()
        })
    }

    /// Whether the person has rewound to before the lost record, and so has been told of it.
    fn has_gone_past(&self, missing: &str) -> bool {
        let is_later = |undo: &&Record| {
            undo.name.as_str() > missing && self.command.selection.is_in_scope(undo)
        };
        let undos = self.timeline.undos().filter(is_later).flat_map(|undo| &undo.undoing);
        let mut taken = undos
            .filter(|undoing| !undoing.closes.is_empty())
            .flat_map(|undoing| undoing.took_back.values().flatten());
        taken.any(|name| name.as_str() < missing)
    }

    /// What to say, if some of the changes on the way back are not known.
    pub(super) fn missing_note(&self) -> Option<Text> {
        (!self.missing_records().is_empty()).then(say::record_missing)
    }

    /// Why the turn that was found may not be the newest, if the person has named none.
    pub(super) fn wrong_turn(&self, origin: CommandOrigin) -> Option<Text> {
        let newest = self.request.records.last().filter(|_| self.command.to.is_none())?;
        let turn = newest.call.turn?;
        self.missing_records().iter().any(|name| *name > newest.name).then(|| {
            let command = format!("{} rewind --to {turn}", origin.program);
            say::newest_record_missing(self.subject().name, command)
        })
    }
}
