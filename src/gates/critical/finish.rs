//! `finishChecks`: commands that run when a turn that changed a matching file is about to end.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{commands, say};
use crate::gates::{CallContext, OpenedAt, ProblemQuery, Ran};
use crate::ledger::Origin;
use crate::messages::Text;
use crate::workspace::RelPath;

/// Of a command with `{file}`, the files that it is run for.
const MAX_FILES: usize = 100;

/// By their ids, the checks that have not passed since a matching file changed.
pub(super) type Due = BTreeMap<String, Check>;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Check {
    since: OpenedAt,
    files: BTreeSet<RelPath>,
    has_failed: bool,
}

pub(super) fn note_changes(cx: &CallContext, ran: &Ran) {
    for check in commands::finishing(cx) {
        let own =
            ran.changes.files.iter().filter(|change| {
                change.origin == Origin::Agent && (change.named || !change.ignored)
            });
        let matching =
            own.map(|change| &change.path).filter(|name| check.place(cx, name).is_some());
        let files: BTreeSet<_> = matching.take(MAX_FILES).cloned().collect();
        if files.is_empty() {
            continue;
        }
        let since = cx.now();
        cx.state.update(|state| {
            let fresh = Check { since, files: BTreeSet::new(), has_failed: false };
            let due = state.critical.due.entry(check.id()).or_insert(fresh);
            due.since = since;
            due.files = files.iter().chain(&due.files).take(MAX_FILES).cloned().collect();
        });
    }
}

pub(super) async fn open_problems(cx: &CallContext, query: ProblemQuery) -> Vec<Text> {
    let mut problems = Vec::new();
    for check in commands::finishing(cx) {
        let (id, headline) = (check.id(), say::finish_failed(check.rule.show()));
        let due = cx.state.read(|state| state.critical.due.get(&id).cloned());
        let Some(due) = due.filter(|due| query.takes(cx, due.since)) else { continue };
        if query == ProblemQuery::Status {
            problems.extend(due.has_failed.then_some(headline));
            continue;
        }
        let mut output = None;
        if check.lacks(cx).is_some() {
            cx.warn_once(&say::finish_skipped(check.describe()));
        } else {
            (_, output) = check.run(cx, &due.files, &due.files).await;
        }
        cx.state.update(|state| match &output {
            Some(_) => state.critical.due.insert(id, Check { has_failed: true, ..due.clone() }),
            None => state.critical.due.remove(&id),
        });
        problems.extend(output.map(|output| Text::lines([headline, output])));
    }
    problems
}
