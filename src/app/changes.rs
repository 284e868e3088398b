//! Recorded changes in words, for `/guard`, the tab and the command line.

use crate::context::Context;
use crate::diff;
use crate::engine::turn;
use crate::ledger::change::UndoKind;
use crate::ledger::timeline::{Timeline, TurnState};
use crate::ledger::undo::SessionFilter;
use crate::ledger::{CallInfo, FileChange, NetChange, Origin, Owner, Record, Tracker, undo};
use crate::messages::{Text, ledger as say};
use crate::sys::text::some_of;
use crate::workspace::{RealPath, RelPath, disk, path};

pub(super) const MAX_NAMED: usize = 10;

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
/// until now.
pub(crate) fn timeline(cx: &Context, sessions: &SessionFilter) -> Timeline {
    let ledger = &cx.services.ledger;
    ledger.tracker(&cx.workspace.real).scan_jobs(None);
    for root in ledger.reached_from(&cx.started_in()) {
        ledger.tracker(&root).recover();
    }
    let records = ledger.records_from(&cx.started_in());
    let is_own = matches!(sessions, SessionFilter::Exactly(id) if *id == cx.place.root);
    Timeline::new(if is_own { turn::as_seen_by(cx, records) } else { records })
}

/// With the start of the person's message.
pub(crate) fn turn_heading(record: &Record) -> Text {
    let (call, time) = (&record.call, format!("{:.0}", record.call.started));
    match (call.turn, record.undoing.as_ref().map(|undoing| undoing.kind)) {
        (Some(turn), _) if call.message.is_empty() => say::turn(turn, &call.session, time),
        (Some(turn), _) => say::with_message(say::turn(turn, &call.session, time), &call.message),
        (None, Some(UndoKind::Rewind)) => say::own_rewind(time),
        (None, Some(UndoKind::Redo)) => say::own_redo(time),
        (None, _) => say::own_undo(time),
    }
}

/// The same, with whether the turn stands.
pub(crate) fn turn_line(timeline: &Timeline, record: &Record) -> Text {
    let state = match timeline.state(&record.call) {
        _ if record.call.turn.is_none() => return turn_heading(record),
        TurnState::Stands => say::stands(),
        TurnState::PartlyTakenBack => say::partly_taken_back(),
        TurnState::TakenBack => say::taken_back(),
    };
    say::remarked(turn_heading(record), state)
}

/// What is said in place of an empty list, since not all files are followed.
pub(crate) fn nothing_recorded(cx: &Context) -> Text {
    let limitations = cx.state.read(|state| state.ledger_limitations.clone());
    Text::lines([say::no_changes(), say::not_followed()].into_iter().chain(limitations))
}

/// What a call did that no undo takes back.
pub(crate) fn lasting_effects(cx: &Context, record: &Record) -> Vec<Text> {
    let label = |name: &RelPath| cx.workspace.label(&record.workspace.join(name));
    let mut lines = Vec::from_iter(record.was_killed.then(|| say::killed(&record.call.id)));
    let (repos, others): (Vec<_>, Vec<_>) =
        record.lost.iter().partition(|name| path::name(name.as_str()) == ".git");
    lines.extend(
        (!repos.is_empty())
            .then(|| say::lost_history(some_of(repos.into_iter().map(label), MAX_NAMED))),
    );
    lines.extend(
        (!others.is_empty()).then(|| say::lost(some_of(others.into_iter().map(label), MAX_NAMED))),
    );
    for change in &record.refs {
        let (name, id, command) =
            (&change.name, change.before, change.command(&label(&change.repo)));
        lines.push(if change.after.is_some() {
            say::ref_moved(name, id, command)
        } else {
            say::ref_dropped(name, id, command)
        });
    }
    if record.undoing.as_ref().is_some_and(|undoing| undoing.was_interrupted) {
        lines.push(say::interrupted(record.files.len()));
    }
    lines
}

pub(crate) fn call_heading(call: &CallInfo) -> String {
    format!("{} {}", call.id, call.describe())
}

/// What a person should know of a change.
pub(super) fn remarks(tracker: &Tracker, record: &Record, change: &FileChange) -> Vec<Text> {
    let mut remarks = Vec::from_iter(match change.origin {
        Origin::Git => Some(say::by_git()),
        Origin::Unknown if !record.overlapped.is_empty() => Some(say::overlapping()),
        Origin::Unknown => Some(say::by_unknown()),
        Origin::Agent | Origin::Undo => change.incidental.then(say::incidental),
    });
    if change.before.is_some_and(|before| matches!(before.owner, Owner::Person | Owner::Both)) {
        remarks.push(say::persons_work());
    }
    remarks.extend(undo::why_not(tracker, record, change).map(say::cannot_undo));
    remarks
}

/// The file with its remarks, and whether the call named it.
pub(crate) fn describe(
    cx: &Context,
    tracker: &Tracker,
    record: &Record,
    change: &FileChange,
) -> Text {
    let name = cx.workspace.label(&tracker.root.join(&change.path));
    let unnamed = (change.origin == Origin::Agent && !change.named).then(say::not_named);
    let remarks: Vec<_> = unnamed.into_iter().chain(remarks(tracker, record, change)).collect();
    if remarks.is_empty() {
        Text::same(name)
    } else {
        say::remarked(name, Text::joined(remarks, "; "))
    }
}

/// The change as a unified diff, or why that is not shown.
pub(crate) fn diff(cx: &Context, record: &Record, change: &FileChange) -> Result<String, Text> {
    let file = record.workspace.join(&change.path);
    let [before, after] = texts(cx, &NetChange { file, steps: vec![(record, change)] })?;
    Ok(diff::hunks(&before, &after))
}

/// The file's text before and after, or why that is not shown.
pub(super) fn texts(cx: &Context, net: &NetChange) -> Result<[String; 2], Text> {
    if net.steps.iter().any(|(record, change)| cx.is_secret_in(&record.workspace, change)) {
        return Err(say::secret());
    }
    match net.before().zip(net.after()).map(|(old, new)| (old.version, new.version)) {
        Some((old, new)) if old.id == new.id => {
            Err(say::mode_changed(format!("{:o}", old.mode), format!("{:o}", new.mode)))
        }
        _ => net.texts_up_to(&cx.services.ledger, u64::MAX),
    }
}
