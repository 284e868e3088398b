//! `strict_undo`: the model takes back its own changes of this turn.

use serde::Serialize;

use super::changes::{self, UndoSummary};
use crate::engine::notices;
use crate::gates::{CallContext, Notice};
use crate::journal::Event;
use crate::ledger::undo::UndoSelection;
use crate::ledger::{Origin, Record};
use crate::messages::{Text, host, ledger as say};
use crate::sys::host::warn;
use crate::sys::runtime::blocking;

/// Lines about single files in one answer.
const MAX_NOTES: usize = 50;

#[derive(Serialize)]
pub(super) struct UndoReply {
    /// All that was asked for has been taken back.
    ok: bool,
    summary: String,
    notes: Vec<String>,
}

pub(super) async fn run(cx: &CallContext) -> UndoReply {
    let undone = match blocking(|| undo(cx)).await {
        Ok(undone) => undone,
        Err(why) => return UndoReply { ok: false, summary: cx.say(&why), notes: Vec::new() },
    };
    let mut lines = changes::lines(&undone, false).into_iter().map(|line| cx.say(&line));
    let summary = lines.next().unwrap_or_default();
    let mut notes: Vec<_> = lines.take(MAX_NOTES).collect();
    if !undone.changed.is_empty() {
        notes.push(cx.say(&say::read_again()));
        show_person(cx, &undone);
    }
    UndoReply { ok: undone.left.is_empty(), summary, notes }
}

/// Blocks on the disk.
fn undo(cx: &CallContext) -> Result<UndoSummary, Text> {
    if cx.is_remote() {
        return Err(host::remote());
    }
    let given = |key| cx.call.text(key).map(str::trim).filter(|text| !text.is_empty());
    let cwd = cx.workspace.absolute(&cx.place.cwd);
    let path = given("path").map(|typed| changes::followed_path(cx, &cwd, typed)).transpose()?;
    let selection = UndoSelection { paths: Vec::from_iter(path), ..UndoSelection::default() };

    let (mut records, own) = (changes::records(cx), cx.call_info());
    records.retain(|record| record.call.shares_turn_with(&own));
    for record in &mut records {
        // Naming a path gives the model no hold on what may be the person's.
        record.files.retain(|change| {
            matches!(change.origin, Origin::Agent | Origin::Undo) || record.moved_head
        });
        record.folders.retain(|change| matches!(change.origin, Origin::Agent | Origin::Undo));
    }
    let is_meant = |record: &&Record| {
        given("call").is_none_or(|id| record.call.id == id)
            && record.files.iter().any(|change| selection.has_path(&record.workspace, &change.path))
    };
    let call = records.iter().rfind(is_meant).ok_or_else(say::nothing_of_yours)?.call.id.clone();
    records.retain(|record| record.call.id == call);
    if records.iter().any(|record| record.moved_head) {
        return Err(say::head_was_moved(call));
    }
    let undone = changes::take_back(cx, &records, &selection, Some(&own));
    // What this did to a rule file is the agent's doing too.
    cx.services.projects.scan(&cx.workspace.project, &|_| true);
    undone
}

/// In the conversation, the panel and the log; and on stderr, which is all that headless has.
fn show_person(cx: &CallContext, undone: &UndoSummary) {
    let done = say::agent_undid(changes::names(undone));
    let reverse = |command| Text::lines([done.clone(), say::how_to_reverse(command, &cx.call.id)]);
    warn(&reverse("dsh-strict-guard undo").for_terminal());
    let notice = Notice::new(Event::Undo, reverse("/guard undo"))
        .about(undone.changed.iter().map(|(name, _)| name));
    notices::postpone(cx, vec![notices::word(cx, cx.entry(Event::Undo), notice)]);
}
