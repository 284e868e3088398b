//! What finds one kind of problem. The engine takes each change to every detector, and later has
//! the detector check what that change made due.

use async_trait::async_trait;

use super::{Notice, Ran};
use crate::context::{CallContext, Context};
use crate::ledger::{Attribution, Doubt, FileChange, Record};
use crate::session::problems::{Blame, Detail, OpenedAt, Problem, Recheck};
use crate::workspace::RealPath;

#[async_trait]
pub(crate) trait Detector: Sync {
    /// Hears of each change once, whoever made it, and gives the problems that it may have caused.
    /// It runs no program, and Stop does not cancel it.
    fn due(&self, _cx: &Context, _changes: &[Noted]) -> Vec<Problem> {
        Vec::new()
    }

    /// `problems` are of one kind and one group. The engine stores the verdicts.
    async fn recheck(&self, cx: &Context, problems: &[Problem], on: Occasion<'_>) -> Findings;
}

/// A change from the ledger.
pub(crate) struct Noted<'a> {
    pub record: &'a Record,
    pub change: &'a FileChange,
    pub file: RealPath,
    pub blame: Blame,
    pub since: OpenedAt,
}

impl Noted<'_> {
    /// A problem that is due for a check.
    pub(crate) fn problem(&self, detail: Detail) -> Problem {
        let (path, blame) = (self.file.clone(), self.blame.clone());
        let record = self.record.name.clone();
        Problem { path, since: self.since, blame, is_due: true, record, detail }
    }

    /// Who answers for what the change says, such as a syntax error. Tests and builds seldom edit
    /// a source file, so what appeared while they ran may be the person's half-typed line.
    pub(crate) fn author(&self) -> &Blame {
        match self.change.attribution() {
            Attribution::Doubtful(Doubt::OnlyChecks) => &Blame::Nobody,
            _ => &self.blame,
        }
    }

    /// A problem that is due for a check, and that only the author of the change can mend.
    pub(crate) fn authors_problem(&self, detail: Detail) -> Problem {
        Problem { blame: self.author().clone(), ..self.problem(detail) }
    }
}

/// Why problems are checked.
#[derive(Clone, Copy)]
pub(crate) enum Occasion<'a> {
    /// Someone is looking at the list. Files are parsed, and no program is run.
    Status,
    /// This call has made them due, and the agent is told of those that are open.
    AfterCall(&'a CallContext, &'a Ran),
    TurnEnd,
}

impl Occasion<'_> {
    /// Whether `problem` needs a check on this occasion. `now` is the present turn.
    pub(crate) fn calls_for(self, problem: &Problem, now: OpenedAt) -> bool {
        match self {
            Self::Status => true,
            Self::AfterCall(cx, ran) => {
                problem.is_due
                    && (problem.record == cx.id || ran.changes.records.contains(&problem.record))
            }
            Self::TurnEnd => problem.is_due || problem.since.is_in_turn(now),
        }
    }
}

#[derive(Default)]
pub(crate) struct Findings {
    /// One for each problem. With none, all are left for later.
    pub verdicts: Vec<Recheck>,
    /// What to tell the agent after its call.
    pub notices: Vec<Notice>,
}

impl From<Vec<Recheck>> for Findings {
    fn from(verdicts: Vec<Recheck>) -> Self {
        Self { verdicts, notices: Vec::new() }
    }
}
