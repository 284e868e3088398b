//! The one list of a conversation's problems. A change puts a file on it, and only a check that
//! finds it [`Recheck::Fixed`] takes it off.

mod upgrade;

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
pub(crate) use upgrade::upgrade;

use crate::journal::GateName;
use crate::messages::Text;
use crate::sys::bounded::Bounded;
use crate::sys::text::Digest;
use crate::workspace::RealPath;
use crate::workspace::git::BlobId;

/// Of one kind. Past this many, the rest are counted.
pub(crate) const MAX_LISTED: usize = 10_000;

/// In the order in which they are shown. The names are stored, and printed by `status --json`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum ProblemKind {
    /// A protected file changed with no passing spec.
    Unproved,
    /// A spec is weakened or fails, or its subject disagrees with it.
    Spec,
    CriticalCheck,
    FinishCheck,
    MergeMarker,
    Syntax,
    /// The reviewer found a change to be outside the goal.
    OffGoal,
    /// A file under a `write` rule changed, and the model was not told.
    WriteRule,
}

impl ProblemKind {
    pub(crate) fn gate(self) -> GateName {
        match self {
            Self::Unproved | Self::Spec => GateName::CriticalPaths,
            Self::CriticalCheck | Self::FinishCheck => GateName::CriticalPaths,
            Self::MergeMarker | Self::Syntax => GateName::Syntax,
            Self::OffGoal => GateName::GoalReview,
            Self::WriteRule => GateName::HardRules,
        }
    }
}

/// Whose change opened a problem. That decides who hears of it, and not whether it is checked.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Blame {
    #[default]
    Agent,
    /// A job that began in the same turn. The agent answers for it once the job has ended.
    Job(String),
    Nobody,
}

/// When a problem was opened.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct OpenedAt {
    pub turn: u64,
    /// How many times the person had spoken.
    pub revision: u64,
}

impl OpenedAt {
    /// A subagent can outlive its root's turn, so what came since the person spoke counts too.
    pub(crate) fn is_in_turn(self, now: Self) -> bool {
        self.turn == now.turn || self.revision == now.revision
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Problem {
    pub kind: ProblemKind,
    pub path: RealPath,
    /// The id of the check or the rule that it is about, if any.
    pub check: String,
    pub since: OpenedAt,
    pub blame: Blame,
    /// The file has changed since it was last checked.
    pub is_due: bool,
    /// The record or the call of its latest change, and the content which that left.
    pub record: String,
    pub content: Option<BlobId>,
    /// The content that the file is compared with; `None` for no file.
    pub baseline: Option<BlobId>,
    /// How the check's files stood when it last failed.
    pub inputs: Option<Digest>,
    /// The messages of the syntax errors that the agent made, and of those that the file came with.
    pub errors: Vec<String>,
    pub inherited: Vec<String>,
}

impl Problem {
    pub(crate) fn new(kind: ProblemKind, path: RealPath, since: OpenedAt) -> Self {
        Self {
            kind,
            path,
            check: String::new(),
            since,
            blame: Blame::Agent,
            is_due: false,
            record: String::new(),
            content: None,
            baseline: None,
            inputs: None,
            errors: Vec::new(),
            inherited: Vec::new(),
        }
    }

    fn key(&self) -> String {
        format!("{} {}", self.check, &*self.path)
    }

    /// Whether it lies in the file's content, and so goes wherever that content goes.
    fn is_in_content(&self) -> bool {
        matches!(self.kind, ProblemKind::Syntax | ProblemKind::MergeMarker)
    }
}

/// What a check makes of a problem.
#[derive(Clone)]
pub(crate) enum Recheck {
    /// Also where its file or its check is gone.
    Fixed,
    /// With what is wrong.
    Open(Text),
    /// With why that cannot be told.
    Unknown(Text),
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Problems {
    open: BTreeMap<ProblemKind, BTreeMap<String, Problem>>,
    /// How many of each kind found no room.
    pub overflow: BTreeMap<ProblemKind, usize>,
    /// By content that has been replaced, the problems that it had. An undo or a rename can bring
    /// that content back.
    replaced: Bounded<String, Vec<Problem>, 2000>,
    /// From release 0.2, which stored paths from the workspace's root.
    unplaced: Vec<(String, Problem)>,
}

impl Problems {
    /// By kind, then by check, then by path.
    pub(crate) fn all(&self) -> impl Iterator<Item = &Problem> {
        self.open.values().flat_map(BTreeMap::values)
    }

    pub(crate) fn of(&self, kind: ProblemKind) -> Vec<Problem> {
        self.open.get(&kind).into_iter().flat_map(BTreeMap::values).cloned().collect()
    }

    /// The one of this kind, for a kind that has no check.
    pub(crate) fn at(&self, kind: ProblemKind, path: &RealPath) -> Option<&Problem> {
        self.open.get(&kind)?.get(&format!(" {}", &**path))
    }

    pub(crate) fn put(&mut self, problem: Problem) {
        let (of_kind, key) = (self.open.entry(problem.kind).or_default(), problem.key());
        if of_kind.len() < MAX_LISTED || of_kind.contains_key(&key) {
            of_kind.insert(key, problem);
        } else {
            *self.overflow.entry(problem.kind).or_default() += 1;
        }
    }

    /// Opens `fresh`, on top of what is known of the same problem.
    pub(crate) fn open(&mut self, fresh: Problem) {
        let known = self.open.get(&fresh.kind).and_then(|of_kind| of_kind.get(&fresh.key()));
        let Some(known) = known.cloned() else { return self.put(fresh) };
        // Someone else's later edit does not excuse the agent.
        let stays_agents =
            known.blame == Blame::Agent && (known.is_due || known.since.is_in_turn(fresh.since));
        // A syntax check has dealt with all that came before it.
        let moves_on = known.kind == ProblemKind::Syntax && !known.is_due;
        self.put(Problem {
            blame: if stays_agents { Blame::Agent } else { fresh.blame.clone() },
            baseline: if moves_on { fresh.baseline } else { known.baseline },
            errors: known.errors,
            inherited: known.inherited,
            ..fresh
        });
    }

    /// Replaces `checked` with `result`, unless its file has changed again since the check began.
    pub(crate) fn replace(&mut self, checked: &Problem, result: Option<Problem>) {
        let of_kind = self.open.entry(checked.kind).or_default();
        if of_kind.get(&checked.key()).is_some_and(|now| now.record != checked.record) {
            return;
        }
        of_kind.remove(&checked.key());
        if let Some(problem) = result {
            self.put(problem);
        }
    }

    /// A check has found `checked` to be open, which makes it a problem of this turn.
    pub(crate) fn confirm(&mut self, checked: &Problem, now: OpenedAt) {
        let listed = self.open.get_mut(&checked.kind).and_then(|all| all.get_mut(&checked.key()));
        if let Some(problem) = listed.filter(|one| one.is_due && one.record == checked.record) {
            (problem.is_due, problem.since) = (false, now);
        }
    }

    /// Has problems go where their content goes, by a rename, a copy or an undo. Each change is
    /// given as the problem that it would open, with whether it is an undo.
    pub(crate) fn follow(&mut self, changes: impl Iterator<Item = (Problem, bool)>) {
        use ProblemKind::{MergeMarker, OffGoal, Syntax, Unproved};
        let changes: Vec<_> = changes.collect();
        for (change, _) in &changes {
            let kinds = [Syntax, MergeMarker, Unproved, OffGoal].into_iter();
            let had: Vec<_> =
                kinds.filter_map(|kind| self.at(kind, &change.path)).cloned().collect();
            if let Some(before) = change.baseline.filter(|_| !had.is_empty()) {
                self.replaced.put(before.to_string(), had);
            }
        }
        let standing = self.all().filter(|one| one.is_in_content());
        let standing: HashMap<_, _> =
            standing.map(|one| ((one.kind, one.content), one.clone())).collect();
        for (change, is_undo) in changes {
            let Some(content) = change.content else { continue };
            let mut known = self.replaced.peek(&content.to_string()).cloned().unwrap_or_default();
            known.retain(|one| one.is_in_content() || one.path == change.path);
            let of_copy = |kind| standing.get(&(kind, change.content)).cloned();
            known.extend([Syntax, MergeMarker].into_iter().filter_map(of_copy));
            if is_undo {
                // What comes back has the errors that it had, and none that came after it.
                self.open.entry(Syntax).or_default().remove(&change.key());
            }
            for problem in known {
                let Problem { path, since, blame, record, content, .. } = change.clone();
                self.put(Problem { path, since, blame, record, content, ..problem });
            }
        }
    }

    pub(crate) fn has_unplaced(&self) -> bool {
        !self.unplaced.is_empty()
    }

    /// `resolve` makes a real path of one that release 0.2 stored.
    pub(crate) fn place(&mut self, resolve: impl Fn(&str) -> RealPath) {
        for (name, problem) in std::mem::take(&mut self.unplaced) {
            self.put(Problem { path: resolve(&name), ..problem });
        }
    }
}
