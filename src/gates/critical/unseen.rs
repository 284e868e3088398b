//! Protected files that changed although the call's effects did not say so.

use super::protection::{Protection, is_exempt};
use super::standing::{Standing, has_passed};
use super::{checks, say};
use crate::check::lean::place::is_lean;
use crate::gates::{Case, Moment, Notice, Ran, Survey};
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
pub(super) type Unproved = Bounded<RelPath, (Option<BlobId>, Moment), 128>;

/// The changes to protected files, other than those to the `admitted` ones and those by git.
pub(super) fn changed<'a>(case: &Case, ran: &'a Ran, admitted: &[RelPath]) -> Vec<&'a FileChange> {
    let protection = Protection::of(case);
    let is_unseen = |change: &&FileChange| {
        change.origin != Origin::Git
            && !(change.named && is_exempt(case))
            && protection.protects(&case.workspace.real.join(&change.path))
            && !case.effects.manages_worktrees()
            && !admitted.contains(&change.path)
    };
    ran.changes.files.iter().filter(is_unseen).collect()
}

fn is_vouched_for_by_checks(case: &Case, file: &str) -> bool {
    !checks::needs_spec(case, file)
        && checks::covering(case, file).iter().all(|check| check.lacks(case).is_none())
}

/// Names the existing files among them that neither a check nor a passing spec vouches for.
pub(super) async fn notice(case: &Case, changes: &[&FileChange]) -> Option<Notice> {
    let needs_spec = |change: &&&FileChange| {
        change.before.is_some()
            && !case.is_granted(change)
            && !is_lean(change.path.as_str())
            && !is_vouched_for_by_checks(case, &case.workspace.file(&change.path))
    };
    let mut unproved = Vec::new();
    for (count, change) in changes.iter().filter(needs_spec).enumerate() {
        let file = case.workspace.file(&change.path);
        let passes = if count < MAX_SPECS_CHECKED {
            Standing::of(case, &file).await.passes(case)
        } else {
            has_passed(case, &file)
        };
        if !passes {
            case.count(Work::UnseenChange);
            unproved.push(&change.path);
            let (before, since) = (change.before.map(|before| before.version.id), case.moment());
            case.state.update(|state| {
                state
                    .critical
                    .unproved
                    .get_or_insert_mut(change.path.clone(), || (before, since))
                    .1 = since;
            });
        }
    }
    let text = say::changed_unseen(some_of(&unproved, MAX_NAMED), &case.call.id);
    (!unproved.is_empty()).then(|| Notice::new(Event::ProtectedChange, text).about(unproved))
}

/// Names those that are neither as they were nor under a passing spec now.
pub(super) async fn open_problem(case: &Case, survey: Survey) -> Option<Text> {
    let (protection, mut open) = (Protection::of(case), Vec::new());
    let unproved = case.state.read(|state| state.critical.unproved.clone());
    let taken = unproved.iter().filter(|(_, (_, since))| survey.takes(case, *since));
    for (count, (name, (before, _))) in taken.enumerate() {
        let file = case.workspace.real.join(name);
        let is_settled = blocking(|| {
            let now = disk::head(&file, case.config.ledger.max_file_bytes as usize).ok();
            now.map(|bytes| BlobId::of(&bytes)) == *before
                || !protection.protects(&file)
                || is_vouched_for_by_checks(case, &file)
                || has_passed(case, &file)
        });
        let runs_lean = survey == Survey::TurnEnd && count < MAX_SPECS_CHECKED;
        if is_settled.await || (runs_lean && Standing::of(case, &file).await.passes(case)) {
            case.state.update(|state| state.critical.unproved.pop(name));
        } else {
            open.push(name.clone());
        }
    }
    open.sort();
    (!open.is_empty()).then(|| say::still_unproved(some_of(open, MAX_NAMED)))
}
