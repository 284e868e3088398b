//! The list of changes by turn and call, which `/guard changes` and `changes` print.

use std::collections::HashSet;

use super::changes::{self, Change};
use super::view::View;
use crate::diff;
use crate::gates::Tone;
use crate::ledger::timeline::Timeline;
use crate::ledger::undo::Selection;
use crate::ledger::{NetChange, Record};
use crate::messages::{Text, ledger as say};

/// One turn, or one undo by the person.
pub(crate) struct ListedTurn {
    heading: Text,
    calls: Vec<ListedCall>,
}

struct ListedCall {
    id: String,
    /// `None` for the person's undo, which the turn's heading names.
    description: Option<String>,
    changes: Vec<Change>,
    lasting_effects: Vec<Text>,
}

impl ListedTurn {
    pub(crate) fn changes(&self) -> impl Iterator<Item = &Change> {
        self.calls.iter().flat_map(|call| &call.changes)
    }
}

/// The chosen changes, oldest first.
pub(crate) fn of(view: View, selection: &Selection, with_diffs: bool) -> Vec<ListedTurn> {
    let cx = view.cx;
    let timeline = changes::timeline(cx, &selection.sessions);
    let call = |record: &Record| {
        let mut listed = Vec::new();
        for change in &record.files {
            let file = record.workspace.join(&change.path);
            let net = NetChange { file, steps: vec![(record, change)] };
            let diff = with_diffs
                .then(|| changes::texts(cx, &net).map(|[old, new]| diff::hunks(&old, &new)));
            listed.extend(Change::of(view, &timeline, &net).map(|one| Change { diff, ..one }));
        }
        ListedCall {
            id: record.call.id.clone(),
            description: record.call.turn.map(|_| record.call.describe()),
            changes: listed,
            lasting_effects: changes::lasting_effects(cx, record),
        }
    };
    let records = selection.list(&timeline.records);
    // With several conversations in the list, the person needs their ids for `--session`.
    let sessions: HashSet<_> =
        records.iter().filter(|one| one.call.turn.is_some()).map(|one| &one.call.session).collect();
    let turn = |records: &[Record]| {
        let heading = heading(&timeline, records.first()?, sessions.len() > 1);
        // A call has a record for each scan that found something of it.
        let mut calls = Vec::<ListedCall>::new();
        for part in records.iter().map(call) {
            match calls.iter_mut().find(|listed| listed.id == part.id) {
                Some(listed) => {
                    listed.changes.extend(part.changes);
                    listed.lasting_effects.extend(part.lasting_effects);
                }
                None => calls.push(part),
            }
        }
        Some(ListedTurn { heading, calls })
    };
    records.chunk_by(|one, other| one.call.shares_turn_with(&other.call)).filter_map(turn).collect()
}

fn heading(timeline: &Timeline, record: &Record, with_session: bool) -> Text {
    let heading = changes::turn_heading(record, with_session);
    match timeline.state(&record.call).label().filter(|_| record.call.turn.is_some()) {
        Some(state) => say::remarked(heading, state),
        None => heading,
    }
}

/// Counts the files and the calls, if there are any. The person's undo is no call.
pub(super) fn summary(turns: &[ListedTurn]) -> Option<Text> {
    let files: HashSet<_> =
        turns.iter().flat_map(ListedTurn::changes).map(|change| &change.path).collect();
    let calls = turns.iter().flat_map(|turn| &turn.calls).filter(|one| one.description.is_some());
    let calls: HashSet<_> = calls.map(|one| &one.id).collect();
    (!turns.is_empty()).then(|| say::changes_summary(files.len(), calls.len()))
}

/// The list as text. Each line has the tone that a terminal shows it in.
pub(crate) fn lines(view: View, turns: &[ListedTurn]) -> Vec<(Tone, String)> {
    if turns.is_empty() {
        // Not all files are followed, so an empty list must not pass for "nothing changed".
        let limitations = view.cx.state.read(|state| state.ledger_limitations.clone());
        let texts = [say::no_changes(), say::not_followed()].into_iter().chain(limitations);
        return texts.map(|text| (Tone::Plain, view.say(&text))).collect();
    }
    let mut lines = Vec::new();
    for turn in turns {
        lines.push((Tone::Doubtful, view.say(&turn.heading)));
        for call in &turn.calls {
            if let Some(description) = &call.description {
                lines.push((Tone::Plain, format!("  {} {description}", call.id)));
            }
            for change in &call.changes {
                lines.push((Tone::Plain, format!("    {}", change_line(view, change))));
                lines.extend(diff_lines(view, change));
            }
            for effect in &call.lasting_effects {
                lines.push((Tone::Plain, format!("    {}", view.say(effect))));
            }
        }
    }
    lines
}

fn change_line(view: View, change: &Change) -> String {
    let mut remarks = change.remarks.clone();
    if change.is_unnamed {
        remarks.insert(0, say::not_named());
    }
    let line = format!("{} {}", view.say(&say::verb(change.verb)), change.path);
    if remarks.is_empty() {
        line
    } else {
        view.say(&say::remarked(line, Text::joined(remarks, "; ")))
    }
}

fn diff_lines(view: View, Change { path, diff, .. }: &Change) -> Vec<(Tone, String)> {
    let toned = |line: &str| match line.chars().next() {
        Some('+') => (Tone::Good, line.to_owned()),
        Some('-') => (Tone::Bad, line.to_owned()),
        _ => (Tone::Plain, line.to_owned()),
    };
    match diff {
        None => Vec::new(),
        Some(Err(why)) => vec![(Tone::Plain, format!("      {}", view.say(why)))],
        Some(Ok(hunks)) => {
            format!("--- a/{path}\n+++ b/{path}\n{hunks}").lines().map(toned).collect()
        }
    }
}
