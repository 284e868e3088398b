//! The timeline of a conversation: each turn with its report, its net changes, and whether it
//! stands.

use jiff::Timestamp;
use serde::Serialize;

use super::details::{Detail, without_repeated_buttons};
use crate::app::changes::{self, Change};
use crate::app::status::Status;
use crate::app::take_back;
use crate::app::turn_reports::{self, TurnReports};
use crate::app::view::View;
use crate::engine::turn::changes::TurnChanges;
use crate::engine::turn::report::{FileReport, Report};
use crate::grants::offers::{self, LastingOffer};
use crate::ledger::timeline::{Timeline, TurnState};
use crate::ledger::{Attribution, Doubt, NetChange, Record};
use crate::messages::{Text, ledger as say};

const MAX_TURNS: usize = 50;
const MAX_FILES_OF_TURN: usize = 300;
const MAX_PROBLEMS: usize = 50;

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
    /// Whether that line is amber.
    is_surprise: bool,
    details: Vec<Detail>,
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
    /// Where it was moved from.
    from: Option<String>,
    /// The path, or both paths of a move, quoted for a command line.
    argument: String,
    change: String,
    counts: String,
    unnamed: bool,
    /// If it may not be the agent's, what was running. `remarks` says that too.
    doubt: Option<String>,
    remarks: Vec<String>,
    stands: bool,
}

/// The turns and the person's own undos, newest first. A turn that changed nothing is listed too,
/// since the person can go back to its message.
pub(super) fn timeline_entries(view: View, status: &Status) -> Vec<TimelineEntry> {
    let (cx, timeline) = (view.cx, turn_reports::recorded(view.cx, ""));
    let is_own = |record: &Record| record.call.session == cx.place.root;
    let (reports, to_redo) =
        (TurnReports::new(cx, &timeline, &status.listed), timeline.to_redo(is_own));
    let mut offers = offers::by_turn(cx);
    let turns = reports.by_turn.iter().rev().map(|(number, records)| {
        let changes = TurnChanges::new(cx, records);
        let can_redo = to_redo.is_some_and(|undo| undo.takes_back(*number, records));
        let (report, offers) = (reports.of(&changes, *number), offers.remove(number));
        Turn {
            can_redo,
            ..Turn::of(view, &timeline, &report, &changes, &offers.unwrap_or_default())
        }
    });
    let is_undo = |one: &&Record| is_own(one) && one.call.turn.is_none() && !one.files.is_empty();
    let undos: Vec<_> = timeline.records.iter().filter(is_undo).collect();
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
    /// `offers` are of the lasting grants that the turn has led to.
    fn of(
        view: View,
        timeline: &Timeline,
        report: &Report,
        changes: &TurnChanges,
        offers: &[LastingOffer],
    ) -> Self {
        let records = changes.records;
        let first = records.iter().map(|record| &record.call).min_by_key(|call| call.started);
        let (count, files) = files(view, timeline, changes, &report.files);
        let problems = report.problems.details.iter().take(MAX_PROBLEMS).cloned();
        let lasting = records.iter().flat_map(|record| changes::lasting_effects(view.cx, record));
        let is_news = !report.is_empty() || !offers.is_empty();
        let details = problems.chain(report.details()).chain(report.printed_cause());
        let details = details.chain(lasting.map(Into::into));
        let details = details.map(|detail| Detail::of(view, &detail));
        let details = details.chain(offers.iter().map(|offer| Detail::of_offer(view, offer)));
        Self {
            turn: report.turn,
            ts: first.map(|call| call.started).or(report.notes.started),
            message: first.map_or(&report.notes.message, |call| &call.message).clone(),
            state: report.state,
            line: view.say(&report.line()),
            is_news,
            is_surprise: report.is_surprise(),
            details: without_repeated_buttons(details.collect()),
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
        let (count, files) =
            files(view, &Timeline::default(), &TurnChanges::new(view.cx, records), &[]);
        let undo = view.say(&Text::same(format!("/guard undo --call {}", call.id)));
        Some(Self { turn: (), ts: call.started, undo, count, files })
    }
}

/// How many files changed, and those that matter most: deleted files come before new ones.
fn files(
    view: View,
    timeline: &Timeline,
    changes: &TurnChanges,
    counted: &[FileReport],
) -> (usize, Vec<ChangedFile>) {
    let mut all = changes.files(|_, _| true);
    all.sort_by_key(|net| {
        let is_ignored =
            net.any(|one| one.attribution() == Attribution::Doubtful(Doubt::IgnoredFile));
        (is_ignored, net.before().is_none(), net.after().is_some(), net.any(|one| one.named))
    });
    let arguments = |net: &NetChange| {
        let paths = net.moved_from().into_iter().chain([net.file.clone()]);
        let quoted = paths.map(|file| take_back::argument(view.cx, &view.cx.workspace.real, &file));
        quoted.collect::<Vec<_>>().join(" ")
    };
    let file = |net: &NetChange, change: Change| ChangedFile {
        argument: arguments(net),
        from: net.moved_from().map(|old| view.cx.workspace.label(&old)),
        doubt: change.running.map(|what_ran| view.say(&say::doubtful(what_ran))),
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
