//! How a notice reaches the model.

use super::pipeline::GateNotice;
use crate::context::{CallContext, Context};
use crate::gates::Notice;
use crate::journal::Entry;
use crate::sys::call::HostNotice;

/// Notices that wait for one session's next result.
const MAX_WAITING: usize = 8;

/// Journals a notice as `entry`, and words it for the host.
pub(crate) fn word(cx: &Context, mut entry: Entry, notice: Notice) -> HostNotice {
    let text = cx.say(&notice.text);
    if !notice.paths.is_empty() {
        entry.paths = notice.paths;
    }
    cx.record(Entry { code: notice.code, cost: notice.cost, reason: text.clone(), ..entry });
    HostNotice::new(&text)
}

/// Has a notice ride on the session's next result.
pub(crate) fn postpone(cx: &Context, contexts: Vec<HostNotice>) {
    cx.state.update(|state| {
        let waiting = state.waiting.get_or_insert_mut(cx.place.session.clone(), Vec::new);
        waiting.extend(contexts);
        waiting.truncate(MAX_WAITING);
    });
}

/// A `late` result has bypassed the hook on which notices ride.
pub(super) fn deliver(cx: &CallContext, said: Vec<GateNotice>, late: bool) -> Vec<HostNotice> {
    let word =
        |GateNotice { gate, notice }| word(cx, Entry { gate, ..cx.entry(notice.event) }, notice);
    let mut contexts: Vec<_> = said.into_iter().map(word).collect();
    let session = &cx.place.session;
    if late {
        if !contexts.is_empty() {
            postpone(cx, contexts);
        }
        return Vec::new();
    }
    if cx.state.read(|state| state.waiting.contains(session)) {
        contexts
            .splice(..0, cx.state.update(|state| state.waiting.pop(session)).unwrap_or_default());
    }
    contexts
}
