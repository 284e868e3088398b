//! The problems that a turn has left open, as its report names them.

use std::collections::BTreeSet;

use crate::context::Context;
use crate::engine::problems::{self, Listed};
use crate::messages::report_detail::ReportDetail;
use crate::messages::{Text, report as say};
use crate::session::problems::ProblemKind;
use crate::sys::text::some_of;

/// Of the files with one kind of problem, the line names this many.
const MAX_NAMED: usize = 2;

#[derive(Default)]
pub(crate) struct OpenProblems {
    /// The start of the report's one line. An old failure is left to the part on the tests.
    pub(super) headline: Vec<Text>,
    /// The first line of each one's message.
    pub details: Vec<ReportDetail>,
}

impl OpenProblems {
    pub(crate) fn of(cx: &Context, listed: &[&Listed]) -> Self {
        let new = || listed.iter().copied().filter(|one| !one.is_old_failure);
        let names = |which: &dyn Fn(&Listed) -> bool| {
            let files = new().filter(|one| which(one)).filter_map(|one| one.path.as_ref());
            some_of(BTreeSet::from_iter(files.map(|file| cx.workspace.label(file))), MAX_NAMED)
        };
        let mut headline = Vec::new();
        for kind in BTreeSet::from_iter(new().filter(|one| one.is_known).map(|one| one.kind)) {
            headline.push(in_short(kind, &names(&|one| one.is_known && one.kind == kind)));
        }
        if new().any(|one| !one.is_known) {
            let files = names(&|one| !one.is_known);
            headline.push(if files.is_empty() { say::too_many() } else { say::unknown(files) });
        }
        let mut details = Vec::new();
        for is_old in [false, true] {
            let own = listed.iter().copied().filter(|one| one.is_old_failure == is_old);
            let detail = |text: &Text| ReportDetail::from(text.first_line()).surprise_if(!is_old);
            details.extend(problems::texts(own).iter().map(detail));
        }
        Self { headline, details }
    }

    pub(super) fn is_surprise(&self) -> bool {
        !self.headline.is_empty()
    }
}

fn in_short(kind: ProblemKind, files: &str) -> Text {
    match kind {
        ProblemKind::Secret => say::secret_in(files),
        ProblemKind::Unproved => say::unproved(files),
        ProblemKind::Spec => say::spec_problem(files),
        ProblemKind::CriticalCheck => say::critical_check_fails(files),
        ProblemKind::FinishCheck => say::finish_check_fails(),
        ProblemKind::MergeMarker => say::merge_marker_in(files),
        ProblemKind::Syntax => say::syntax_error_in(files),
        ProblemKind::OffGoal => say::off_goal(files),
        ProblemKind::WriteRule => say::rule_broken(files),
    }
}
