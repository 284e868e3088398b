//! The timeline of a conversation: each turn with its report, its net changes, and whether it
//! stands.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;

use crate::app::changes::{self, Change};
use crate::app::status::{self, Finding, Status};
use crate::app::take_back;
use crate::app::view::View;
use crate::context::Context;
use crate::engine::turn;
use crate::engine::turn::changes::TurnChanges;
use crate::engine::turn::report::{FileReport, Report};
use crate::ledger::timeline::{Timeline, TurnState};
use crate::ledger::{Attribution, Doubt, NetChange, Record};
use crate::messages::{Text, ledger as say};

const MAX_TURNS: usize = 50;
const MAX_FILES_OF_TURN: usize = 300;
const MAX_PROBLEMS: usize = 500;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(untagged)]
pub(super) enum TimelineEntry {
    Turn(Turn),
    Undo(PersonsUndo),
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct Turn {
    turn: u64,
    #[cfg_attr(test, ts(type = "string | null"))]
    ts: Option<Timestamp>,
    /// The start of the person's message.
    message: String,
    state: TurnState,
    /// The report in one line.
    line: String,
    /// Whether it gets a line in the chat.
    is_news: bool,
    needs_person: bool,
    details: Vec<String>,
    can_redo: bool,
    /// The command that takes it back.
    undo: String,
    /// How many files it changed. `files` may list fewer.
    count: usize,
    files: Vec<ChangedFile>,
}

/// The person's own undo, rewind or redo.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct PersonsUndo {
    turn: (),
    #[cfg_attr(test, ts(type = "string"))]
    ts: Timestamp,
    undo: String,
    count: usize,
    files: Vec<ChangedFile>,
}

/// A turn's net change to one file, in the reader's words.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct ChangedFile {
    call: String,
    /// The call that last changed it. Empty if someone else may have.
    by: String,
    path: String,
    /// The path, quoted for a command line.
    argument: String,
    change: String,
    counts: String,
    unnamed: bool,
    /// If it may not be the agent's, what was running. `remarks` says that too.
    doubt: Option<String>,
    remarks: Vec<String>,
    stands: bool,
}

/// Unlike [`changes::timeline`], this scans nothing, so the GUI can ask for it often.
pub(super) fn recorded(cx: &Context) -> Timeline {
    Timeline::new(turn::as_seen_by(cx, cx.services.ledger.records_from(&cx.started_in())))
}

/// The turns and the person's own undos, newest first. A turn that changed nothing is listed too,
/// since the person can go back to its message.
pub(super) fn timeline_entries(view: View, status: &Status) -> Vec<TimelineEntry> {
    let (cx, timeline) = (view.cx, recorded(view.cx));
    let is_own = |record: &Record| record.call.session == cx.place.root;
    let mut by_turn: BTreeMap<_, _> =
        cx.state.read(|state| state.turns.keys().map(|turn| (*turn, Vec::new())).collect());
    let mut undos = Vec::new();
    for record in timeline.records.iter().filter(|record| is_own(record)) {
        match record.call.turn {
            Some(turn) => by_turn.entry(turn).or_default().push(record),
            None if record.files.is_empty() => {}
            None => undos.push(record),
        }
    }
    let to_redo = timeline.to_redo(is_own);
    // A redo opens a problem anew, but it belongs under the turn whose change has come back.
    let turn_of = |problem: &Finding| {
        let is_cause = |record: &&Record| {
            let files = record.files.iter().map(|change| &change.path);
            let mut standing = files.filter(|file| timeline.stands(record, file));
            standing.any(|file| Some(record.workspace.join(file)) == problem.file)
        };
        let cause = by_turn.iter().rfind(|(_, records)| records.iter().any(is_cause));
        cause.map(|(turn, _)| *turn).or(problem.turn)
    };
    let placed: Vec<_> =
        status.findings.iter().take(MAX_PROBLEMS).map(|one| (turn_of(one), one)).collect();
    let turns = by_turn.iter().rev().map(|(number, records)| {
        let own = placed.iter().filter(|(turn, _)| *turn == Some(*number));
        let problems = status::messages(own.map(|(_, problem)| *problem));
        let report = Report::of(&TurnChanges::new(cx, records), *number);
        let can_redo = to_redo.is_some_and(|undo| undo.takes_back(*number, records));
        Turn { can_redo, ..Turn::of(view, &timeline, &report, records, &problems) }
    });
    let undos = undos.chunk_by(|one, other| one.call.id == other.call.id).rev().take(MAX_TURNS);
    let mut undos = undos.filter_map(|undo| PersonsUndo::of(view, undo)).peekable();
    // The turns keep the order of their numbers, whatever the clock has done.
    let mut entries = Vec::new();
    for turn in turns.take(MAX_TURNS) {
        while let Some(undo) = undos.next_if(|undo| Some(undo.ts) > turn.ts) {
            entries.push(TimelineEntry::Undo(undo));
        }
        entries.push(TimelineEntry::Turn(turn));
    }
    entries.extend(undos.map(TimelineEntry::Undo));
    entries
}

impl Turn {
    fn of(
        view: View,
        timeline: &Timeline,
        report: &Report,
        records: &[&Record],
        problems: &[String],
    ) -> Self {
        let first = records.iter().map(|record| &record.call).min_by_key(|call| call.started);
        let state = first.map_or(TurnState::Stands, |call| timeline.state(call));
        let is_in_force = state != TurnState::TakenBack;
        let (count, files) = files(view, timeline, records, &report.files);
        let headlines = problems.iter().map(|problem| Text::same(problem).first_line());
        let lasting = records.iter().flat_map(|record| changes::lasting_effects(view.cx, record));
        let details =
            headlines.chain(report.details().into_iter().map(|one| one.as_text())).chain(lasting);
        Self {
            turn: report.turn,
            ts: first.map(|call| call.started).or(report.notes.started),
            message: first.map_or(&report.notes.message, |call| &call.message).clone(),
            state,
            line: view.say(&report.line(problems.len())),
            is_news: !report.is_empty() || !problems.is_empty(),
            needs_person: !problems.is_empty() || (is_in_force && report.needs_person()),
            details: details.map(|line| view.say(&line)).collect(),
            can_redo: false,
            undo: view.say(&Text::same(format!("/guard undo --turn {}", report.turn))),
            count,
            files,
        }
    }
}

impl PersonsUndo {
    fn of(view: View, records: &[&Record]) -> Option<Self> {
        let call = &records.first()?.call;
        let (count, files) = files(view, &Timeline::default(), records, &[]);
        let undo = view.say(&Text::same(format!("/guard undo --call {}", call.id)));
        Some(Self { turn: (), ts: call.started, undo, count, files })
    }
}

/// How many files changed, and those that matter most: deleted files come before new ones.
fn files(
    view: View,
    timeline: &Timeline,
    records: &[&Record],
    counted: &[FileReport],
) -> (usize, Vec<ChangedFile>) {
    let mut all = NetChange::of(records, |_, _| true);
    all.sort_by_key(|net| {
        let is_ignored =
            net.any(|one| one.attribution() == Attribution::Doubtful(Doubt::IgnoredFile));
        (is_ignored, net.before().is_none(), net.after().is_some(), net.any(|one| one.named))
    });
    let file = |net: &NetChange, change: Change| ChangedFile {
        argument: take_back::argument(view.cx, &view.cx.workspace.real, &net.file),
        doubt: change.running,
        call: change.call,
        by: change.made_by.unwrap_or_default(),
        change: view.say(&say::verb(change.verb)),
        counts: counted
            .iter()
            .find(|file| file.path == change.path)
            .map(FileReport::counts)
            .unwrap_or_default(),
        unnamed: change.is_unnamed,
        remarks: view.say_all(&change.remarks),
        stands: change.stands,
        path: change.path,
    };
    let shown = all.iter().take(MAX_FILES_OF_TURN);
    (all.len(), shown.filter_map(|net| Some(file(net, Change::of(view, timeline, net)?))).collect())
}
