//! Which records someone means by sessions, turns, calls and paths.

use super::{NamedPath, Request};
use crate::ledger::timeline::Timeline;
use crate::ledger::{CallInfo, Record};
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

impl SessionFilter {
    pub(crate) fn has(&self, session: &str) -> bool {
        match self {
            Self::All => true,
            Self::Exactly(id) => session == id,
            Self::Like(part) => session.contains(part),
        }
    }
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
        self.paths.is_empty() || self.paths.iter().any(|path| path.means(&root.join(file)))
    }

    pub(crate) fn is_in_scope(&self, record: &Record) -> bool {
        self.sessions.has(&record.call.session)
            && self.turn.is_none_or(|turn| record.call.turn == Some(turn))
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

    /// The chosen calls, or else for each path the last turn with a change to it that stands, or
    /// else the last turn that changed files.
    pub(crate) fn choose<'a>(&self, timeline: &'a Timeline) -> Request<'a> {
        let records = |path: Option<&RealPath>| {
            if !self.calls.is_empty() {
                return self.records_of_calls(timeline);
            }
            let counts = |record: &Record| {
                self.is_in_scope(record)
                    && match path {
                        Some(path) => timeline.stands_under(record, path),
                        None => self.turn.is_some() || record.has_changes(),
                    }
            };
            let mut turns = timeline.turns(counts).into_iter();
            let last = turns.find(|call| !self.is_bare() || timeline.is_open(call));
            last.into_iter().flat_map(|call| timeline.turn_of(call)).collect()
        };
        if self.paths.is_empty() {
            return Request { records: records(None), ..Request::default() };
        }
        let named =
            |path: &RealPath| NamedPath { path: path.clone(), records: records(Some(path)) };
        Request::of_paths(self.paths.iter().map(named).collect())
    }

    fn records_of_calls<'a>(&self, timeline: &'a Timeline) -> Vec<&'a Record> {
        let in_scope = || timeline.records.iter().filter(|record| self.is_in_scope(record));
        // A provider may use a call's id again in another turn.
        let latest = |id: &String| in_scope().rfind(|record| record.call.id == *id);
        let calls: Vec<_> = self.calls.iter().filter_map(latest).map(|one| &one.call).collect();
        let is_one =
            |call: &CallInfo, of: &Record| call.id == of.call.id && call.shares_turn_with(&of.call);
        in_scope().filter(|record| calls.iter().any(|call| is_one(call, record))).collect()
    }
}

impl Record {
    fn has_changes(&self) -> bool {
        !self.files.is_empty() || !self.folders.is_empty() || self.has_lasting_effect()
    }
}
