//! Changes and undos in words, for `/guard`, the command line and `strict_undo`.

use jiff::Timestamp;

use crate::gates::Case;
use crate::journal::{Entry, Event};
use crate::ledger::undo::{self, Left, Selection, Undo, Undone};
use crate::ledger::{CallInfo, FileChange, Origin, Owner, Record, Tracker};
use crate::messages::{Text, ledger as say};
use crate::sys::text::some_of;
use crate::workspace::{RelPath, disk, path};

const MAX_NAMED: usize = 10;

/// The file or folder that someone means by `typed`, from the folder `from`.
pub(crate) fn name_in_workspace(case: &Case, from: &str, typed: &str) -> Result<RelPath, Text> {
    let absolute = case.workspace.target(from, typed).path;
    // A link that is named is meant itself, so only its folder is resolved.
    let folder = disk::resolve(path::parent(&absolute).unwrap_or("/"));
    let real = &case.workspace.real;
    let name = real.name_of(&path::child(&folder, path::name(&absolute)));
    name.or_else(|| real.name_of(&disk::resolve(&absolute)))
        .ok_or_else(|| say::outside_workspace(typed))
}

pub(crate) fn turn_heading(call: &CallInfo) -> Text {
    let time = format!("{:.0}", call.started);
    match call.turn {
        Some(turn) => say::turn(turn, &call.session, time),
        None => say::own_undo(time),
    }
}

pub(crate) fn call_heading(call: &CallInfo) -> String {
    format!("{} {} {}", call.id, call.tool, call.summary).trim_end().to_owned()
}

pub(crate) fn verb(change: &FileChange) -> Text {
    match (change.before, change.after) {
        (None, _) => say::added(),
        (_, None) => say::deleted(),
        _ => say::modified(),
    }
}

/// What a person should know of a change. Blocks on the disk.
pub(super) fn remarks(tracker: &Tracker, change: &FileChange) -> Vec<Text> {
    let mut remarks = Vec::from_iter(match change.origin {
        Origin::Git => Some(say::by_git()),
        Origin::Unknown => Some(say::by_unknown()),
        Origin::Agent | Origin::Undo => None,
    });
    if change.before.is_some_and(|before| matches!(before.owner, Owner::Person | Owner::Both)) {
        remarks.push(say::persons_work());
    }
    remarks.extend(undo::why_not(tracker, change).map(say::cannot_undo));
    remarks
}

/// The file with its remarks, and whether the call named it. Blocks on the disk.
pub(crate) fn describe(tracker: &Tracker, change: &FileChange) -> Text {
    let unnamed = (change.origin == Origin::Agent && !change.named).then(say::not_named);
    let remarks: Vec<_> = unnamed.into_iter().chain(remarks(tracker, change)).collect();
    if remarks.is_empty() {
        Text::same(&change.path)
    } else {
        say::remarked(&change.path, Text::joined(remarks, "; "))
    }
}

/// An undo that the person asked for.
pub(crate) struct PersonsUndo {
    pub undone: Undone,
    /// What it is recorded as. `None` for a dry run.
    pub call: Option<CallInfo>,
    /// The calls that it took back.
    pub records: Vec<Record>,
}

/// Blocks on the disk.
pub(crate) fn undo_for_person(
    case: &Case,
    selection: &Selection,
    dry_run: bool,
) -> Result<PersonsUndo, Text> {
    let tracker = case.services.ledger.tracker(&case.workspace.real);
    tracker.look_at_jobs(None);
    let records = selection.choose(tracker.records());
    if let Some(id) =
        selection.calls.iter().find(|id| records.iter().all(|record| record.call.id != **id))
    {
        return Err(say::no_such_call(id));
    }
    let started = Timestamp::now();
    let call = (!dry_run).then(|| CallInfo {
        id: format!("undo-{:x}", started.as_microsecond()),
        started,
        session: records.last().map(|record| record.call.session.clone()).unwrap_or_default(),
        tool: "undo".to_owned(),
        ..CallInfo::default()
    });
    let undo =
        Undo { tracker: &tracker, config: &case.config.ledger, selection, call: call.clone() };
    let undone = if records.is_empty() { Undone::default() } else { undo.run(&records)? };
    if let Some(call) = call.as_ref().filter(|_| !undone.changes.is_empty()) {
        case.record(Entry {
            tool: call.tool.clone(),
            session: call.session.clone(),
            call: call.id.clone(),
            paths: undone.changes.iter().map(|change| change.path.to_string()).collect(),
            ..Entry::now(Event::Undo)
        });
    }
    Ok(PersonsUndo { undone, call, records })
}

/// What an undo did, the answer first.
pub(crate) fn lines(undone: &Undone, dry_run: bool) -> Vec<Text> {
    let mut lines = vec![match undone.changes.len() {
        0 if undone.left.is_empty() => say::nothing_to_undo(),
        count if dry_run => say::would_undo(count),
        count => say::undone(count),
    }];
    lines.extend(undone.left.iter().map(|Left { path, why }| say::left(path, why)));
    if !undone.not_the_agents.is_empty() {
        lines.push(say::not_the_agents(some_of(&undone.not_the_agents, MAX_NAMED)));
    }
    lines.extend(undone.moved_head.then(say::moved_head));
    lines.extend(undone.moved_index.then(say::moved_index));
    lines.extend(undone.changes.iter().map(|change| match (change.after, dry_run) {
        (Some(_), false) => say::restored(&change.path),
        (None, false) => say::removed(&change.path),
        (Some(_), true) => say::would_restore(&change.path),
        (None, true) => say::would_remove(&change.path),
    }));
    lines
}

impl PersonsUndo {
    /// `command` is how the person runs another undo.
    pub(crate) fn lines(&self, command: &str) -> Vec<Text> {
        let mut lines = lines(&self.undone, self.call.is_none());
        if let Some(record) = self.records.last() {
            lines.insert(1, turn_heading(&record.call));
        }
        if let Some(call) = self.call.as_ref().filter(|_| !self.undone.changes.is_empty()) {
            lines.push(say::how_to_reverse(command, &call.id));
        }
        lines
    }
}

pub(super) fn names(undone: &Undone) -> String {
    some_of(undone.changes.iter().map(|change| &change.path), MAX_NAMED)
}
