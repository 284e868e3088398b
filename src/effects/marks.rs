//! What a program's place in a command line tells: whether it starts, and how its exit code bears
//! on the call's. A mark that is `false` means "not known", so `false` is always safe.

use serde::{Deserialize, Serialize};

use super::analysis::Analysis;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct RunMarks {
    /// It starts however the commands before it end, as `b` does in `a; b` and not in `a && b`.
    pub surely_starts: bool,
    /// If it starts, the call passes or fails as it does. That is so of `b` in `a || b`.
    pub decides_call: bool,
    /// The call exits with 0 only if it started and passed. That is so of both in `a && b`.
    pub must_pass: bool,
}

/// How a command is joined to the one before it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operator {
    And,
    Or,
}

impl Operator {
    pub(super) fn parse(text: &str) -> Option<Self> {
        match text {
            "&&" => Some(Self::And),
            "||" => Some(Self::Or),
            _ => None,
        }
    }
}

impl RunMarks {
    /// Of the only command in a line.
    pub(crate) const ALONE: Self =
        Self { surely_starts: true, decides_call: true, must_pass: true };

    /// The marks that hold of at least one of two runs.
    pub(super) fn union(self, other: Self) -> Self {
        Self {
            surely_starts: self.surely_starts || other.surely_starts,
            decides_call: self.decides_call || other.decides_call,
            must_pass: self.must_pass || other.must_pass,
        }
    }

    /// For a command whose exit code is thrown away, as before a `;`.
    pub(super) fn without_exit_code(self) -> Self {
        Self { decides_call: false, must_pass: false, ..self }
    }

    /// For the body of an `if`.
    pub(super) fn in_branch(self) -> Self {
        Self { surely_starts: false, must_pass: false, ..self }
    }

    /// Gives the marks of each command in a chain such as `a && b || c`, by its index.
    pub(super) fn in_chain(self, operators: &[Operator]) -> impl Fn(usize) -> Self {
        let last_or = operators.iter().rposition(|operator| *operator == Operator::Or);
        move |index| Self {
            surely_starts: self.surely_starts && index == 0,
            decides_call: self.decides_call && index == operators.len(),
            // An `||` may skip the command after it, and make up for the failure of any before it.
            must_pass: self.must_pass && last_or.is_none_or(|last_or| index > last_or + 1),
        }
    }

    /// For one of several commands that are joined by `|`.
    pub(super) fn in_pipe(self, is_last: bool, pipefail: Pipefail) -> Self {
        Self {
            decides_call: self.decides_call && is_last && pipefail == Pipefail::Off,
            must_pass: self.must_pass && (is_last || pipefail == Pipefail::On),
            ..self
        }
    }
}

/// Whether a pipeline fails when any of its commands does, and not only when the last does.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) enum Pipefail {
    #[default]
    Off,
    On,
    Unknown,
}

/// Whether the shell may have ended before it reaches the current command, from least to most
/// doubt.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum EarlyExit {
    #[default]
    No,
    /// Only with a failure, as after `set -e` or `cd src || exit 1`.
    Failing,
    /// With any exit code.
    Any,
}

impl Analysis<'_> {
    /// Runs `work`, and gives these marks to the programs that it starts.
    pub(super) fn marked<T>(&mut self, marks: RunMarks, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.marks, marks);
        let result = work(self);
        self.marks = outer;
        result
    }

    /// Runs `work`, whose programs may not start and whose exit codes may be lost.
    pub(super) fn unmarked<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.marked(RunMarks::default(), work)
    }

    pub(super) fn may_exit(&mut self, how: EarlyExit) {
        self.state.early_exit = self.state.early_exit.max(how);
    }

    /// The marks of a program that starts now.
    pub(super) fn marks_here(&self) -> RunMarks {
        RunMarks {
            surely_starts: self.marks.surely_starts && self.state.early_exit == EarlyExit::No,
            decides_call: self.marks.decides_call,
            must_pass: self.marks.must_pass && self.state.early_exit != EarlyExit::Any,
        }
    }
}
