//! Protected files that changed although the call's effects did not say so.

use std::collections::HashSet;

use super::protection::Protection;
use super::spec_status::{SpecStatus, has_passed};
use super::{checks, say};
use crate::check::lean::place::is_lean;
use crate::context::{CallContext, Context};
use crate::gates::{Noted, Notice, ProblemQuery};
use crate::journal::{Event, Work};
use crate::session::problems::{Problem, ProblemKind, Recheck};
use crate::sys::text::some_of;
use crate::workspace::RealPath;

const MAX_NAMED: usize = 10;
/// Past this many files, a spec counts only if its verdict is known already.
const MAX_SPECS_CHECKED: usize = 5;

fn is_vouched_for_by_checks(cx: &Context, file: &str) -> bool {
    !checks::needs_spec(cx, file)
        && checks::covering(cx, file).iter().all(|check| check.lacks(cx).is_none())
}

/// The existing files among `protected` that no check vouches for.
pub(super) fn due(cx: &Context, protected: &[&Noted]) -> Vec<Problem> {
    let needs_spec = |Noted { change, file, .. }: &&&Noted| {
        !change.foreseen
            && change.before.is_some()
            && !is_lean(file)
            && !cx.grants.has_file(file)
            && !is_vouched_for_by_checks(cx, file)
    };
    protected.iter().filter(needs_spec).map(|one| one.problem(ProblemKind::Unproved, "")).collect()
}

/// A file is in order when it is back as it was, or under a passing spec.
pub(super) async fn recheck(cx: &Context, open: &[Problem], query: ProblemQuery) -> Vec<Recheck> {
    let (protection, mut fixed, mut names) = (Protection::of(cx), Vec::new(), Vec::new());
    for (count, Problem { path, baseline, .. }) in open.iter().enumerate() {
        let is_settled = {
            cx.content_of(path) == *baseline
                || !protection.protects(path)
                || is_vouched_for_by_checks(cx, path)
                || has_passed(cx, path)
        };
        let runs_lean = query == ProblemQuery::Enforce && count < MAX_SPECS_CHECKED;
        let is_fixed = is_settled || (runs_lean && SpecStatus::of(cx, path).await.passes(cx));
        names.extend((!is_fixed).then(|| cx.workspace.label(path)));
        fixed.push(is_fixed);
    }
    let found = Recheck::Open(say::still_unproved(some_of(names, MAX_NAMED)));
    fixed
        .into_iter()
        .map(|is_fixed| if is_fixed { Recheck::Fixed } else { found.clone() })
        .collect()
}

pub(super) async fn after(cx: &CallContext, written: &HashSet<RealPath>) -> Option<Notice> {
    let mut due = cx.problems(ProblemKind::Unproved);
    due.retain(|problem| problem.is_due && written.contains(&problem.path));
    let found = recheck(cx, &due, ProblemQuery::Enforce).await;
    let mut names = Vec::new();
    for (problem, found) in due.iter().zip(found) {
        cx.settle(problem, &found);
        if !matches!(found, Recheck::Fixed) {
            cx.count(Work::UnseenChange);
            names.push(cx.workspace.label(&problem.path));
        }
    }
    let text = say::changed_unseen(some_of(&names, MAX_NAMED), &cx.call.id);
    (!names.is_empty()).then(|| Notice::new(Event::ProtectedChange, text).about(names))
}
