//! Which records someone means by sessions, turns, calls and paths.

use crate::ledger::timeline::Timeline;
use crate::ledger::{CallInfo, FileChange, Record};
use crate::workspace::{RealPath, RelPath};

/// Which root sessions are meant.
#[derive(Default)]
pub(crate) enum SessionFilter {
    #[default]
    All,
    Exactly(String),
    /// Those whose id contains this.
    Like(String),
}

#[derive(Default)]
pub(crate) struct Selection {
    pub sessions: SessionFilter,
    pub calls: Vec<String>,
    /// A turn's number, which means something only in one session.
    pub turn: Option<u64>,
    /// Files and folders; none means all.
    pub paths: Vec<RealPath>,
}

impl Selection {
    pub(crate) fn is_bare(&self) -> bool {
        self.calls.is_empty() && self.turn.is_none() && self.paths.is_empty()
    }

    pub(crate) fn has_path(&self, root: &RealPath, file: &RelPath) -> bool {
        self.paths.is_empty() || self.paths.iter().any(|path| path.holds(&root.join(file)))
    }

    pub(crate) fn is_in_scope(&self, record: &Record) -> bool {
        let has_session = match &self.sessions {
            SessionFilter::All => true,
            SessionFilter::Exactly(id) => record.call.session == *id,
            SessionFilter::Like(part) => record.call.session.contains(part),
        };
        has_session && self.turn.is_none_or(|turn| record.call.turn == Some(turn))
    }

    /// The records that have anything to show, with only the chosen changes.
    pub(crate) fn list(&self, records: &[Record]) -> Vec<Record> {
        let is_chosen = |record: &&Record| {
            self.is_in_scope(record)
                && (self.calls.is_empty() || self.calls.contains(&record.call.id))
        };
        let mut records: Vec<_> = records.iter().filter(is_chosen).cloned().collect();
        records.retain_mut(|record| {
            record.files.retain(|change| self.has_path(&record.workspace, &change.path));
            record.lost.retain(|name| self.has_path(&record.workspace, name));
            let has_more = self.paths.is_empty() && (record.was_killed || !record.refs.is_empty());
            !record.files.is_empty() || !record.lost.is_empty() || has_more
        });
        records
    }

    /// The records of the chosen calls, or else of the last turn that has a chosen change which
    /// stands. Oldest first.
    pub(crate) fn choose<'a>(&self, timeline: &'a Timeline) -> Vec<&'a Record> {
        let in_scope = || timeline.records.iter().filter(|record| self.is_in_scope(record));
        if !self.calls.is_empty() {
            // A provider may use a call's id again in another turn.
            let latest = |id: &String| in_scope().rfind(|record| record.call.id == *id);
            let calls: Vec<_> = self.calls.iter().filter_map(latest).map(|one| &one.call).collect();
            let is_one = |call: &CallInfo, of: &Record| {
                call.id == of.call.id && call.shares_turn_with(&of.call)
            };
            return in_scope()
                .filter(|record| calls.iter().any(|call| is_one(call, record)))
                .collect();
        }
        let last = if self.is_bare() {
            let counts = |one: &Record| {
                self.is_in_scope(one)
                    && (!one.files.is_empty()
                        || !one.folders.is_empty()
                        || one.has_lasting_effect())
            };
            timeline.open_turns(counts).next()
        } else {
            let counts = |record: &&Record| {
                let stands = |one: &FileChange| {
                    self.has_path(&record.workspace, &one.path)
                        && timeline.stands(record, &one.path)
                };
                !record.is_undo() && (self.paths.is_empty() || record.files.iter().any(stands))
            };
            in_scope().filter(counts).map(|record| &record.call).max_by_key(|call| call.started)
        };
        last.into_iter().flat_map(|call| timeline.turn_of(call)).collect()
    }
}
