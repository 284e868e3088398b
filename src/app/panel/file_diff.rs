//! The diff of one file, with the ids by which its hunks can be taken back.

use serde::Serialize;

use super::marked_diff;
use crate::app::take_back::preview;
use crate::app::view::View;
use crate::app::{changes, turn_reports};
use crate::diff;
use crate::engine::turn::changes::TurnChanges;
use crate::ledger::timeline::Timeline;
use crate::ledger::{NetChange, undo};
use crate::messages::{Text, ledger as say};
use crate::sys::text::cut;

const MAX_DIFF_CHARS: usize = 100_000;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Diff {
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    diff: Option<String>,
    /// Every second part of a line is marked as changed. `hunk` is the id for `--hunk`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(
        test,
        ts(
            optional,
            type = "Array<{ sign: '+' | '-' | ' ' | '@', parts: string[], hunk?: string }>"
        )
    )]
    lines: Option<Vec<marked_diff::Line>>,
    /// Why there are no lines, or what they do not show.
    why: Option<String>,
}

impl Diff {
    fn of(view: View, timeline: &Timeline, net: &NetChange) -> Self {
        let texts = match changes::texts(view.cx, net) {
            Ok(texts) => texts,
            Err(why) => return Self::missing(view, &why),
        };
        let mut ids = Vec::new();
        // The one hunk of a file that was added or deleted is the file itself, and a move goes
        // back as a whole.
        if net.verb() == "modified" {
            let hunks = undo::standing_hunks(timeline, net, &texts).into_iter();
            ids.extend(hunks.map(|hunk| hunk.map(|(id, _)| id)));
        }
        let [before, after] = &texts;
        Self {
            diff: Some(cut(&diff::hunks(before, after), MAX_DIFF_CHARS).into_owned()),
            lines: Some(marked_diff::lines(before, after, &ids)),
            why: marked_diff::line_ends(before, after).map(|text| view.say(&text)),
        }
    }

    fn missing(view: View, why: &Text) -> Self {
        Self { diff: None, lines: None, why: Some(view.say(why)) }
    }
}

/// The net diff of one file, over the turn that `call` belongs to.
pub(super) fn of_turn(view: View, call: &str, turn: Option<u64>, path: &str) -> Diff {
    let (cx, timeline) = (view.cx, turn_reports::recorded(view.cx, ""));
    let own = || timeline.records.iter().filter(|record| record.call.session == cx.place.root);
    let named =
        own().rfind(|one| one.call.id == call && turn.is_none_or(|n| one.call.turn == Some(n)));
    let records: Vec<_> = own()
        .filter(|one| named.is_some_and(|named| named.call.shares_turn_with(&one.call)))
        .collect();
    let files = TurnChanges::new(cx, &records).files(|_, _| true);
    let Some(net) = files.iter().find(|net| cx.workspace.label(&net.file) == path) else {
        return Diff::missing(view, &say::no_changes());
    };
    Diff::of(view, &timeline, net)
}

/// The change that one row of the preview of `command` would take back.
pub(super) fn of_row(view: View, command: &str, path: &str, is_doubtful: bool) -> Diff {
    preview::with_row(view.cx, command, path, is_doubtful, |timeline, net| {
        Diff::of(view, timeline, net)
    })
    .unwrap_or_else(|why| Diff::missing(view, &why))
}
