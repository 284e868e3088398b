//! What each call adds to the notes of its turn.

use serde_json::Value;

use crate::context::CallContext;
use crate::gates::{Objection, Ran};
use crate::grants::Scope;
use crate::journal::mask;
use crate::session::turn_notes::MAX_NOTED;
use crate::sys::text::cut;

/// In one turn. The review of the turn sees the changes of any more.
const MAX_EXEMPT: usize = 500;

/// `lift` is the grant that would lift `refusal`.
pub(in crate::engine) fn note(
    cx: &CallContext,
    ran: &Ran,
    refusal: Option<&Objection>,
    lift: Option<&[Scope]>,
) {
    if let Some(refusal) = refusal {
        return super::refusals::note(cx, ran, refusal, lift);
    }
    if cx.call.tool == "todo_write" && cx.place.session == cx.place.root && !ran.outcome.is_error {
        let todos = cx.call.arguments.get("todos").and_then(Value::as_array).into_iter().flatten();
        let open =
            todos.filter(|todo| todo.get("status").is_none_or(|status| status != "completed"));
        let open = open.filter_map(|todo| todo.get("content")?.as_str()).take(4 * MAX_NOTED);
        let open = open.map(|text| cut(&mask(text), 200).into_owned()).collect();
        cx.note(|notes| notes.todos = open);
    }
    if !ran.changes.files.is_empty() {
        note_changes(cx, ran);
    }
    super::check_runs::note(cx, ran);
    super::review::note_declined(cx, &ran.outcome);
}

fn note_changes(cx: &CallContext, ran: &Ran) {
    let (files, id, is_expected) = (&ran.changes.files, &cx.id, cx.is_expected());
    let expected = files.iter().filter(|change| is_expected(change));
    let mut exempt: Vec<_> = expected.map(|change| format!("{id} {}", change.path)).collect();
    if ran.was_approved || exempt.len() == files.len() {
        exempt = vec![id.clone()];
    }
    cx.note(|notes| {
        let room = MAX_EXEMPT.saturating_sub(notes.exempt.len());
        notes.exempt.extend(exempt.into_iter().take(room));
    });
}
