//! Protected files that changed although the call's effects did not say so.

use super::protection::{Protection, is_exempt};
use super::{checks, say, spec};
use crate::gates::{Case, Notice, Ran};
use crate::journal::{Event, Work};
use crate::ledger::{FileChange, Origin};
use crate::sys::text::some_of;
use crate::workspace::RelPath;

const MAX_NAMED: usize = 10;
/// Past this many files, a spec counts only if its verdict is known already.
const MAX_SPECS_CHECKED: usize = 5;

/// The changes to protected files, other than those to the `admitted` ones and those by git.
pub(super) fn changed<'a>(case: &Case, ran: &'a Ran, admitted: &[RelPath]) -> Vec<&'a FileChange> {
    let protection = Protection::of(case);
    let is_unseen = |change: &&FileChange| {
        change.origin != Origin::Git
            && !(change.named && is_exempt(case))
            && protection.covers(&change.path)
            && !admitted.contains(&change.path)
    };
    ran.changes.files.iter().filter(is_unseen).collect()
}

/// Names the existing files among them that neither a check nor a passing spec vouches for.
pub(super) async fn notice(case: &Case, changes: &[&FileChange]) -> Option<Notice> {
    let needs_spec = |change: &&&FileChange| {
        change.before.is_some()
            && !spec::is_lean(change.path.as_str())
            && checks::covering(case, &change.path).is_none()
    };
    let mut unproved = Vec::new();
    for (count, change) in changes.iter().filter(needs_spec).enumerate() {
        let file = case.workspace.file(&change.path);
        let passes = if count < MAX_SPECS_CHECKED {
            spec::passes(case, &file).await
        } else {
            spec::has_passed(case, &file)
        };
        if !passes {
            case.count(Work::UnseenChange);
            unproved.push(&change.path);
        }
    }
    let text = say::changed_unseen(some_of(&unproved, MAX_NAMED));
    (!unproved.is_empty()).then(|| Notice::new(Event::ProtectedChange, text).about(unproved))
}
