//! How a notice reaches the model.

use super::pipeline::Said;
use crate::gates::{Case, Notice};
use crate::journal::{Entry, GateName};
use crate::sys::call::Context;

/// Notices that wait for one session's next result.
const MAX_WAITING: usize = 8;

/// Journals a notice, and words it for the host.
pub(crate) fn word(case: &Case, gate: Option<GateName>, notice: Notice) -> Context {
    let (text, mut entry) = (case.say(&notice.text), case.entry(notice.event));
    if !notice.paths.is_empty() {
        entry.paths = notice.paths;
    }
    case.record(Entry {
        gate,
        code: notice.code,
        cost: notice.cost,
        reason: text.clone(),
        ..entry
    });
    Context::new(GateName::tag(gate), &text)
}

/// Has a notice ride on the session's next result.
pub(crate) fn postpone(case: &Case, contexts: Vec<Context>) {
    case.state.update(|state| {
        let waiting = state.waiting.get_or_insert_mut(case.call.place.session.clone(), Vec::new);
        waiting.extend(contexts);
        waiting.truncate(MAX_WAITING);
    });
}

/// A `late` result has bypassed the hook on which notices ride.
pub(super) fn deliver(case: &Case, said: Vec<Said>, late: bool) -> Vec<Context> {
    let mut contexts: Vec<_> =
        said.into_iter().map(|said| word(case, said.gate, said.notice)).collect();
    let session = &case.call.place.session;
    if late {
        if !contexts.is_empty() {
            postpone(case, contexts);
        }
        return Vec::new();
    }
    if case.state.read(|state| state.waiting.contains(session)) {
        contexts
            .splice(..0, case.state.update(|state| state.waiting.pop(session)).unwrap_or_default());
    }
    contexts
}
