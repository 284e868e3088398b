//! Protected files that changed although the call's effects did not say so.

use super::protection::{Protection, is_exempt};
use super::spec_status::{SpecStatus, has_passed};
use super::{checks, say};
use crate::check::lean::place::is_lean;
use crate::gates::{CallContext, Notice, OpenedAt, ProblemQuery, Ran};
use crate::journal::{Event, Work};
use crate::ledger::{FileChange, Origin};
use crate::messages::Text;
use crate::sys::bounded::Bounded;
use crate::sys::runtime::blocking;
use crate::sys::text::some_of;
use crate::workspace::git::BlobId;
use crate::workspace::{RelPath, disk};

const MAX_NAMED: usize = 10;
/// Past this many files, a spec counts only if its verdict is known already.
const MAX_SPECS_CHECKED: usize = 5;

/// The files that changed with no pass, each with what it held before, and when.
pub(super) type Unproved = Bounded<RelPath, (Option<BlobId>, OpenedAt), 128>;

/// The changes to protected files, other than those to the `admitted` ones and those by git.
pub(super) fn changed<'a>(
    cx: &CallContext,
    ran: &'a Ran,
    admitted: &[RelPath],
) -> Vec<&'a FileChange> {
    let protection = Protection::of(cx);
    let is_unseen = |change: &&FileChange| {
        change.origin != Origin::Git
            && !(change.named && is_exempt(cx))
            && protection.protects(&cx.workspace.real.join(&change.path))
            && !cx.effects.manages_worktrees()
            && !admitted.contains(&change.path)
    };
    ran.changes.files.iter().filter(is_unseen).collect()
}

fn is_vouched_for_by_checks(cx: &CallContext, file: &str) -> bool {
    !checks::needs_spec(cx, file)
        && checks::covering(cx, file).iter().all(|check| check.lacks(cx).is_none())
}

/// Names the existing files among them that neither a check nor a passing spec vouches for.
pub(super) async fn notice(cx: &CallContext, changes: &[&FileChange]) -> Option<Notice> {
    let needs_spec = |change: &&&FileChange| {
        change.before.is_some()
            && !cx.is_granted(change)
            && !is_lean(change.path.as_str())
            && !is_vouched_for_by_checks(cx, &cx.workspace.file(&change.path))
    };
    let mut unproved = Vec::new();
    for (count, change) in changes.iter().filter(needs_spec).enumerate() {
        let file = cx.workspace.file(&change.path);
        let passes = if count < MAX_SPECS_CHECKED {
            SpecStatus::of(cx, &file).await.passes(cx)
        } else {
            has_passed(cx, &file)
        };
        if !passes {
            cx.count(Work::UnseenChange);
            unproved.push(&change.path);
            let (before, since) = (change.before.map(|before| before.version.id), cx.now());
            cx.state.update(|state| {
                state
                    .critical
                    .unproved
                    .get_or_insert_mut(change.path.clone(), || (before, since))
                    .1 = since;
            });
        }
    }
    let text = say::changed_unseen(some_of(&unproved, MAX_NAMED), &cx.call.id);
    (!unproved.is_empty()).then(|| Notice::new(Event::ProtectedChange, text).about(unproved))
}

/// Names those that are neither as they were nor under a passing spec now.
pub(super) async fn open_problem(cx: &CallContext, query: ProblemQuery) -> Option<Text> {
    let (protection, mut open) = (Protection::of(cx), Vec::new());
    let unproved = cx.state.read(|state| state.critical.unproved.clone());
    let taken = unproved.iter().filter(|(_, (_, since))| query.takes(cx, *since));
    for (count, (name, (before, _))) in taken.enumerate() {
        let file = cx.workspace.real.join(name);
        let is_settled = blocking(|| {
            let now = disk::head(&file, cx.config.ledger.max_file_bytes as usize).ok();
            now.map(|bytes| BlobId::of(&bytes)) == *before
                || !protection.protects(&file)
                || is_vouched_for_by_checks(cx, &file)
                || has_passed(cx, &file)
        });
        let runs_lean = query == ProblemQuery::TurnEnd && count < MAX_SPECS_CHECKED;
        if is_settled.await || (runs_lean && SpecStatus::of(cx, &file).await.passes(cx)) {
            cx.state.update(|state| state.critical.unproved.pop(name));
        } else {
            open.push(name.clone());
        }
    }
    open.sort();
    (!open.is_empty()).then(|| say::still_unproved(some_of(open, MAX_NAMED)))
}
