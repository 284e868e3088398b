//! The person's `undo`, `rewind` and `redo`, in a conversation and in a terminal alike.

use jiff::Timestamp;

use super::changes::{self, MAX_NAMED};
use crate::context::Context;
use crate::effects::lock_files::lists_dependencies;
use crate::journal::{Entry, Event};
use crate::ledger::change::{UndoKind, Undoing};
use crate::ledger::timeline::Timeline;
use crate::ledger::undo::{Request, Selection, Undone, Who};
use crate::ledger::{CallInfo, FileChange, Origin, Record};
use crate::messages::{Text, ledger as say};
use crate::sys::text::{pattern, some_of};
use crate::workspace::{RealPath, path};

/// What the person has typed.
#[derive(Default)]
pub(crate) struct UndoCommand {
    pub kind: UndoKind,
    pub selection: Selection,
    /// The oldest turn that a rewind takes.
    pub to: Option<u64>,
    pub is_partial: bool,
    pub is_dry_run: bool,
}

/// What an [`UndoCommand`] did, or on a dry run would do.
#[derive(Default)]
pub(crate) struct UndoResult {
    pub undone: Undone,
    /// The id that it is recorded under.
    pub call: Option<String>,
    /// The turns that it takes back whole, newest first.
    pub turns: Vec<u64>,
    /// The answer first.
    pub lines: Vec<Text>,
    /// Those of `lines` that are about no one file.
    pub notes: Vec<Text>,
    /// Not all that was asked for could be done.
    pub falls_short: bool,
}

impl UndoResult {
    /// The result of a command that changed nothing, for the reasons in `notes`.
    pub(super) fn unchanged(notes: Vec<Text>, falls_short: bool) -> Self {
        Self { lines: notes.clone(), notes, falls_short, ..Self::default() }
    }
}

/// The records to take back, and what the undo's own record says of them.
type Choice<'a> = (Vec<&'a Record>, Undoing);

/// `program` is how the person runs the guard.
pub(crate) fn run(cx: &Context, command: &UndoCommand, program: &str) -> Result<UndoResult, Text> {
    let ledger = &cx.services.ledger;
    let _lock = if command.is_dry_run { None } else { Some(ledger.wait_for_other_undos()?) };
    let timeline = changes::timeline(cx, &command.selection.sessions);
    check_names(cx, &timeline, &command.selection)?;
    let is_running = cx.root.with(|root| root.is_running)
        || ledger.tracker(&cx.workspace.real).has_running_call();
    if is_running && command.selection.is_bare() {
        return Ok(UndoResult::unchanged(vec![say::still_running()], true));
    }
    let choice = match command.kind {
        UndoKind::Undo => choose_undo(cx, &timeline, &command.selection),
        UndoKind::Rewind => choose_rewind(&timeline, command),
        UndoKind::Redo => choose_redo(&timeline, &command.selection),
    };
    let (records, undoing) = match choice {
        Ok(choice) => choice,
        Err(result) => return Ok(*result),
    };
    let started = Timestamp::now();
    let call = CallInfo {
        id: format!("undo-{:x}", started.as_microsecond()),
        started,
        session: records.last().map(|record| record.call.session.clone()).unwrap_or_default(),
        tool: "undo".to_owned(),
        ..CallInfo::default()
    };
    let request = Request {
        records,
        paths: command.selection.paths.clone(),
        undoing: Undoing { kind: command.kind, ..undoing },
        who: Who::Person,
        is_all_or_nothing: command.kind != UndoKind::Undo && !command.is_partial,
    };
    let recorded_as = (!command.is_dry_run).then_some(&call);
    let undone = ledger.take_back(&timeline, &request, recorded_as, &cx.config.ledger)?;
    if !command.is_dry_run && !undone.changed.is_empty() {
        let paths = undone.changed.iter().map(|(file, _)| cx.workspace.label(file)).collect();
        let CallInfo { tool, session, id, .. } = call.clone();
        cx.record(Entry { tool, session, call: id, paths, ..Entry::now(Event::Undo) });
    }
    Ok(describe(cx, command, &request, undone, recorded_as.map(|call| (&*call.id, program))))
}

/// An unknown call, or a turn's number given as a path, is a typing mistake. It gets an error, and
/// not the answer that there is nothing to undo.
fn check_names(cx: &Context, timeline: &Timeline, selection: &Selection) -> Result<(), Text> {
    let records = || timeline.records.iter().filter(|record| selection.is_in_scope(record));
    if let Some(id) = selection.calls.iter().find(|id| records().all(|one| one.call.id != **id)) {
        return Err(say::no_such_call(id));
    }
    let is_stray_number = |typed: &&RealPath| {
        let mut files = records()
            .flat_map(|one| one.files.iter().map(|change| one.workspace.join(&change.path)));
        pattern!(r"^#?[0-9]+$").is_match(path::name(typed)) && !files.any(|file| typed.holds(&file))
    };
    let stray = selection.paths.iter().find(is_stray_number);
    stray.map_or(Ok(()), |typed| Err(say::not_a_path(cx.workspace.label(typed))))
}

/// Chooses the records of `undo` itself, so that taking them back reverses it.
fn reversal<'a>(timeline: &'a Timeline, undo: &Record) -> Choice<'a> {
    let is_its =
        |one: &&Record| one.call.id == undo.call.id && one.call.shares_turn_with(&undo.call);
    let records = timeline.records.iter().filter(is_its).collect();
    (records, Undoing { reverses: vec![undo.call.id.clone()], ..Undoing::default() })
}

fn choose_undo<'a>(
    cx: &Context,
    timeline: &'a Timeline,
    selection: &Selection,
) -> Result<Choice<'a>, Box<UndoResult>> {
    let (records, mut undoing) = (selection.choose(timeline), Undoing::default());
    let Some(last) = records.last() else {
        let limitations = cx.state.read(|state| state.ledger_limitations.clone());
        return Err(UndoResult::unchanged(
            [vec![say::nothing_to_undo()], limitations].concat(),
            false,
        )
        .into());
    };
    if selection.is_bare() && records.iter().all(|record| record.files.is_empty()) {
        let lines = [
            vec![say::no_files_in_turn(), changes::turn_heading(cx, last)],
            notes(cx, &records, &Undone::default()),
        ];
        return Err(UndoResult::unchanged(lines.concat(), false).into());
    }
    if selection.paths.is_empty() {
        let undos = records.iter().filter(|record| record.is_undo());
        undoing.reverses = undos.map(|record| record.call.id.clone()).collect();
        if selection.calls.is_empty() && records.iter().any(|record| has_agents_work(record)) {
            undoing.closes.extend(last.call.turn);
        }
    }
    Ok((records, undoing))
}

/// Whether a rewind has anything to take back in this record, or to warn of.
pub(super) fn has_agents_work(record: &Record) -> bool {
    record.files.iter().any(FileChange::goes_back_by_default)
        || record.has_lasting_effect()
        || record.folders.iter().any(|change| change.origin == Origin::Agent)
}

fn choose_rewind<'a>(
    timeline: &'a Timeline,
    command: &UndoCommand,
) -> Result<Choice<'a>, Box<UndoResult>> {
    let turns = timeline
        .open_turns(|record| command.selection.is_in_scope(record) && has_agents_work(record));
    let mut turns: Vec<_> = match command.to {
        Some(oldest) => turns.filter(|call| call.turn >= Some(oldest)).collect(),
        None => turns.take(1).collect(),
    };
    if turns.is_empty() {
        return Err(UndoResult::unchanged(vec![say::nothing_to_rewind()], false).into());
    }
    turns.dedup_by_key(|call| call.turn);
    let is_taken =
        |one: &&Record| !one.is_undo() && turns.iter().any(|call| call.shares_turn_with(&one.call));
    let closes = turns.iter().filter_map(|call| call.turn).collect();
    Ok((
        timeline.records.iter().filter(is_taken).collect(),
        Undoing { closes, ..Undoing::default() },
    ))
}

fn choose_redo<'a>(
    timeline: &'a Timeline,
    selection: &Selection,
) -> Result<Choice<'a>, Box<UndoResult>> {
    match timeline.to_redo(|record| selection.is_in_scope(record)) {
        None => Err(UndoResult::unchanged(vec![say::nothing_to_redo()], false).into()),
        Some((undo, true)) => {
            Err(UndoResult::unchanged(vec![say::too_late_to_redo(&undo.call.id)], true).into())
        }
        Some((undo, false)) => Ok(reversal(timeline, undo)),
    }
}

/// What an undo of `records` could not take back, beside the files that it left.
pub(super) fn notes(cx: &Context, records: &[&Record], undone: &Undone) -> Vec<Text> {
    let names = |files: Vec<&RealPath>| {
        (!files.is_empty())
            .then(|| some_of(files.iter().map(|file| cx.workspace.label(file)), MAX_NAMED))
    };
    let manifests =
        undone.changed.iter().map(|(file, _)| file).filter(|file| lists_dependencies(file));
    let mut notes = Vec::new();
    if records.iter().any(|record| record.moved_head) {
        notes.push(say::moved_head());
    }
    if records.iter().any(|record| record.moved_index) {
        notes.push(say::moved_index());
    }
    let calls = records.iter().filter(|record| !record.is_undo());
    notes.extend(calls.flat_map(|record| changes::lasting_effects(cx, record)));
    notes.extend(names(manifests.collect()).map(say::reinstall));
    notes.extend(names(undone.not_the_agents.iter().collect()).map(say::not_the_agents));
    notes
}

/// What an undo did, the answer first. `notes` go before the list of files.
pub(super) fn lines(cx: &Context, undone: &Undone, notes: &[Text], is_dry_run: bool) -> Vec<Text> {
    let mut lines = vec![match undone.changed.len() {
        _ if undone.is_refused => say::refused(),
        0 if undone.folders > 0 && !is_dry_run => say::folders_put_back(undone.folders),
        0 if undone.left.is_empty() && notes.is_empty() && undone.folders == 0 => {
            say::nothing_to_undo()
        }
        count if is_dry_run => say::would_undo(count),
        count => say::undone(count),
    }];
    lines.extend(
        undone.left.iter().map(|left| say::left(cx.workspace.label(&left.file), &left.why)),
    );
    lines.extend_from_slice(notes);
    for (file, exists) in &undone.changed {
        let name = cx.workspace.label(file);
        let line = match (exists, is_dry_run) {
            (true, false) => say::restored(name),
            (false, false) => say::removed(name),
            (true, true) => say::would_restore(name),
            (false, true) => say::would_remove(name),
        };
        lines.push(if undone.merged.contains(file) {
            say::remarked(line, say::later_edits_kept())
        } else {
            line
        });
    }
    lines
}

/// `recorded` is the id of the undo, and how the person runs the guard.
fn describe(
    cx: &Context,
    command: &UndoCommand,
    request: &Request,
    undone: Undone,
    recorded: Option<(&str, &str)>,
) -> UndoResult {
    let mut notes =
        if undone.is_refused { Vec::new() } else { notes(cx, &request.records, &undone) };
    let mut lines = lines(cx, &undone, &notes, command.is_dry_run);
    let mut headings = request.records.clone();
    headings.sort_by_key(|record| std::cmp::Reverse(record.call.started));
    headings.dedup_by(|one, other| one.call.shares_turn_with(&other.call));
    lines.splice(1..1, headings.into_iter().map(|record| changes::turn_heading(cx, record)));
    match recorded.filter(|_| undone.is_recorded) {
        Some((_, program)) if command.kind != UndoKind::Redo => {
            lines.push(say::how_to_redo(program))
        }
        Some((id, program)) if !undone.changed.is_empty() => {
            lines.push(say::how_to_reverse(format!("{program} undo"), id));
        }
        _ => {}
    }
    if undone.is_refused {
        notes.push(say::refused());
    }
    let falls_short = undone.left.iter().any(|left| left.blocks || command.kind == UndoKind::Undo);
    let (call, turns) = (recorded.map(|(id, _)| id.to_owned()), request.undoing.closes.clone());
    UndoResult { undone, call, turns, lines, notes, falls_short }
}

pub(super) fn names(cx: &Context, undone: &Undone) -> String {
    some_of(undone.changed.iter().map(|(file, _)| cx.workspace.label(file)), MAX_NAMED)
}
