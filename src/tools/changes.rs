//! Changes and undos in words, for `/guard`, the command line and `strict_undo`.

use std::collections::BTreeSet;

use jiff::Timestamp;

use crate::gates::Context;
use crate::journal::{Entry, Event};
use crate::ledger::undo::{self, Left, Undo, UndoSelection};
use crate::ledger::{CallInfo, FileChange, Origin, Owner, Record, Tracker, diff};
use crate::messages::{Text, ledger as say};
use crate::sys::text::some_of;
use crate::workspace::{RealPath, RelPath, disk, path};

const MAX_NAMED: usize = 10;

/// The file or folder that someone means by `typed`, from the folder `from`.
pub(crate) fn followed_path(cx: &Context, from: &str, typed: &str) -> Result<RealPath, Text> {
    let absolute = cx.workspace.target(from, typed).path;
    // A link that is named is meant itself, so only its folder is resolved.
    let folder = disk::resolve(path::parent(&absolute).unwrap_or("/"));
    let mut roots = cx.services.ledger.reached_from(&cx.started_in());
    roots.push(cx.workspace.real.clone());
    let inside = |file: &str| roots.iter().find_map(|root| Some(root.join(&root.name_of(file)?)));
    inside(&path::child(&folder, path::name(&absolute)))
        .or_else(|| inside(&disk::resolve(&absolute)))
        .ok_or_else(|| say::outside_workspace(typed))
}

/// The records of the workspace and of where its conversations went, with what jobs have changed
/// until now. Blocks on the disk.
pub(crate) fn records(cx: &Context) -> Vec<Record> {
    cx.services.ledger.tracker(&cx.workspace.real).scan_jobs(None);
    cx.services.ledger.records_from(&cx.started_in())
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
pub(crate) fn describe(cx: &Context, tracker: &Tracker, change: &FileChange) -> Text {
    let name = cx.workspace.label(&tracker.root.join(&change.path));
    let unnamed = (change.origin == Origin::Agent && !change.named).then(say::not_named);
    let remarks: Vec<_> = unnamed.into_iter().chain(remarks(tracker, change)).collect();
    if remarks.is_empty() {
        Text::same(name)
    } else {
        say::remarked(name, Text::joined(remarks, "; "))
    }
}

/// The change as a unified diff, or why that is not shown. Blocks on the disk.
pub(crate) fn diff(cx: &Context, tracker: &Tracker, change: &FileChange) -> Result<String, Text> {
    if cx.is_secret_in(&tracker.root, change) {
        Err(say::secret())
    } else {
        diff::of(tracker, change)
    }
}

/// What an undo did, in all the workspaces that it reached. Files are named as they are shown.
#[derive(Default)]
pub(crate) struct UndoSummary {
    /// Each file that was put back, with whether it exists now.
    pub changed: Vec<(String, bool)>,
    pub left: Vec<(String, Text)>,
    pub not_the_agents: Vec<String>,
    pub moved_head: bool,
    pub moved_index: bool,
}

/// Takes back `records`, which are oldest first, as `call`. Blocks on the disk.
pub(super) fn take_back(
    cx: &Context,
    records: &[Record],
    selection: &UndoSelection,
    call: Option<&CallInfo>,
) -> Result<UndoSummary, Text> {
    let mut summary = UndoSummary::default();
    for root in records.iter().map(|record| &record.workspace).collect::<BTreeSet<_>>() {
        let (tracker, config) = (&cx.services.ledger.tracker(root), &cx.config.ledger);
        let own: Vec<_> = records.iter().filter(|one| one.workspace == *root).cloned().collect();
        let undone = Undo { tracker, config, selection, call: call.cloned() }.run(&own)?;
        let label = |name: &RelPath| cx.workspace.label(&root.join(name));
        summary
            .changed
            .extend(undone.changes.iter().map(|one| (label(&one.path), one.after.is_some())));
        summary.left.extend(undone.left.into_iter().map(|Left { path, why }| (label(&path), why)));
        summary.not_the_agents.extend(undone.not_the_agents.iter().map(label));
        summary.moved_head |= undone.moved_head;
        summary.moved_index |= undone.moved_index;
    }
    Ok(summary)
}

/// An undo that the person asked for.
pub(crate) struct PersonsUndo {
    pub undone: UndoSummary,
    /// What it is recorded as. `None` for a dry run.
    pub call: Option<CallInfo>,
    /// The calls that it took back.
    pub records: Vec<Record>,
}

/// Blocks on the disk.
pub(crate) fn undo_for_person(
    cx: &Context,
    selection: &UndoSelection,
    dry_run: bool,
) -> Result<PersonsUndo, Text> {
    let records = selection.choose(records(cx));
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
    let undone = take_back(cx, &records, selection, call.as_ref())?;
    if let Some(call) = call.as_ref().filter(|_| !undone.changed.is_empty()) {
        cx.record(Entry {
            tool: call.tool.clone(),
            session: call.session.clone(),
            call: call.id.clone(),
            paths: undone.changed.iter().map(|(name, _)| name.clone()).collect(),
            ..Entry::now(Event::Undo)
        });
    }
    Ok(PersonsUndo { undone, call, records })
}

/// What an undo did, the answer first.
pub(crate) fn lines(undone: &UndoSummary, dry_run: bool) -> Vec<Text> {
    let mut lines = vec![match undone.changed.len() {
        0 if undone.left.is_empty() => say::nothing_to_undo(),
        count if dry_run => say::would_undo(count),
        count => say::undone(count),
    }];
    lines.extend(undone.left.iter().map(|(path, why)| say::left(path, why)));
    if !undone.not_the_agents.is_empty() {
        lines.push(say::not_the_agents(some_of(&undone.not_the_agents, MAX_NAMED)));
    }
    lines.extend(undone.moved_head.then(say::moved_head));
    lines.extend(undone.moved_index.then(say::moved_index));
    lines.extend(undone.changed.iter().map(|(name, exists)| match (exists, dry_run) {
        (true, false) => say::restored(name),
        (false, false) => say::removed(name),
        (true, true) => say::would_restore(name),
        (false, true) => say::would_remove(name),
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
        if let Some(call) = self.call.as_ref().filter(|_| !self.undone.changed.is_empty()) {
            lines.push(say::how_to_reverse(command, &call.id));
        }
        lines
    }
}

pub(super) fn names(undone: &UndoSummary) -> String {
    some_of(undone.changed.iter().map(|(name, _)| name), MAX_NAMED)
}
