//! The runs of tests, linters and builds in a turn, as its notes store them, and which run clears
//! which failure.

use std::collections::BTreeSet;

use serde::{Deserialize, Deserializer, Serialize};

use crate::check::output::runners::CheckKind;
use crate::effects::scope::Scope;
use crate::effects::{Run, RunMarks};
use crate::messages::Text;
use crate::sys::text::Digest;

const MAX_RUNS: usize = 24;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct CheckRuns {
    /// Oldest first. The name is from when it held only tests.
    #[serde(rename = "testRuns")]
    pub runs: Vec<CheckRun>,
    /// The first failure of each command, as 0.5.0 and earlier noted it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    failed_checks: Vec<CheckRun>,
    /// A `git stash` has yet to be popped.
    has_stash: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct CheckRun {
    /// Masked.
    pub command: String,
    pub folder: String,
    /// The script files that it runs.
    pub scripts: Vec<String>,
    /// The files that its output goes to, which are no change to the code.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub logs: Vec<String>,
    /// It saw the changes of the records whose names sort before this.
    pub at: String,
    pub kind: CheckKind,
    pub scope: Scope,
    pub tree: TreeState,
    pub is_finish_check: bool,
    /// What the command's exit code and output can show of it.
    pub marks: RunMarks,
    pub view: View,
    /// If the command fails, that is this run's doing: nothing else in it is likely to fail.
    pub explains_failure: bool,
    /// The job in which it still runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub job: Option<String>,
    #[serde(alias = "hasPassed", deserialize_with = "outcome_or_bool")]
    pub outcome: Outcome,
    /// How many tests passed and failed, where its output tells.
    pub passed: Option<usize>,
    pub failed: Option<usize>,
    /// The failing tests that its output names.
    pub failing: Vec<FailingTest>,
    /// Set if anything failed that is not among them.
    pub unnamed: Option<Age>,
    /// Hashes of the lines that tell of its failures.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub causes: BTreeSet<String>,
    /// For the person, the lines that say why a finish check failed, where it names no test.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<Text>,
    /// It stopped at a failure, so the tests after that did not run.
    pub stops_early: bool,
    /// The tests that had failed in the turn, and that its output shows passing.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mended: Vec<String>,
    /// Set while this pass of the agent's can stand in for a finish check.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub passed_check: Option<PassedCheck>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct PassedCheck {
    pub id: String,
    /// The state of the check's files when it passed.
    pub inputs: Digest,
}

/// The names are printed by `status --json`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Outcome {
    Passed,
    Failed,
    /// It found no test, skipped them all, or could not start.
    NoTests,
    /// Neither the exit code nor the output tells.
    #[default]
    #[serde(other)]
    Unseen,
}

/// Which files a run was made on.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum TreeState {
    /// The workspace, as it was at the run's `at`.
    #[default]
    Workspace,
    /// The same, but a later part of its own command line, or the person, changed the code.
    Overtaken,
    /// The same as `Workspace`, until the stash that it ran under is popped.
    Stashed,
    /// Others, as inside a stash. It says nothing of the workspace.
    #[serde(other)]
    Other,
}

/// How much of a run's output the call shows, from most to least.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum View {
    #[default]
    Whole,
    /// Its last lines.
    Tail,
    /// Some lines, as after `head` or `grep`.
    Filtered,
    /// What it shows may be another program's, or an old log.
    #[serde(other)]
    Mixed,
}

/// When a failure began. The names are printed by `status --json`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Age {
    /// It was seen before the agent had changed anything.
    Old,
    /// It passed earlier in the conversation.
    New,
    /// As `Unknown`, and an earlier turn or conversation saw it too, so the person has heard of it.
    Recurring,
    /// It was first seen after the agent's changes, and had not run before them.
    #[default]
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct FailingTest {
    /// As the runner prints it, without the file: `TestCart::test_sum[1]`, `cart > sums`.
    pub name: String,
    /// As the report names files, where the output gives it.
    pub file: Option<String>,
    pub age: Age,
}

/// One test that failed in one run.
pub(crate) struct Failure<'a> {
    pub run: &'a CheckRun,
    /// `None` stands for what failed in the run and has no name, such as a linter's findings.
    pub test: Option<&'a FailingTest>,
    /// The first later run that covers it and does not show it failing.
    pub cleared_by: Option<&'a CheckRun>,
}

/// Up to 0.5.0, a run had either passed or failed.
fn outcome_or_bool<'de, D: Deserializer<'de>>(stored: D) -> Result<Outcome, D::Error> {
    Ok(match serde_json::Value::deserialize(stored)? {
        serde_json::Value::Bool(true) => Outcome::Passed,
        serde_json::Value::Bool(false) => Outcome::Failed,
        other => serde_json::from_value(other).unwrap_or_default(),
    })
}

/// The failures in `runs`, which are oldest first and may span turns.
pub(crate) fn failures<'a>(runs: &[&'a CheckRun]) -> Vec<Failure<'a>> {
    let mut failures = Vec::new();
    for (place, run) in runs.iter().copied().enumerate() {
        for test in run.failed_tests() {
            let mut later = runs.iter().copied().skip(place + 1);
            failures.push(Failure {
                run,
                test,
                cleared_by: later.find(|one| one.clears(run, test)),
            });
        }
    }
    failures
}

impl Age {
    /// Whether the person is spared a warning of it, and the agent being sent back for it.
    pub(crate) fn is_quiet(self) -> bool {
        matches!(self, Self::Old | Self::Recurring)
    }
}

impl FailingTest {
    pub(crate) fn is(&self, other: &Self) -> bool {
        let in_one_file = self.file.is_none() || other.file.is_none() || self.file == other.file;
        self.name == other.name && in_one_file
    }
}

impl Failure<'_> {
    pub(crate) fn age(&self) -> Age {
        self.run.age_of(self.test)
    }
}

impl CheckRun {
    pub(crate) fn runs(&self) -> Vec<Run> {
        let runs = Run::in_line(&self.command).into_iter();
        runs.map(|run| Run { folder: Some(self.folder.clone()), ..run }).collect()
    }

    /// Each test that failed in it, and `None` for all that has no name.
    pub(crate) fn failed_tests(&self) -> impl Iterator<Item = Option<&FailingTest>> {
        let has_unnamed =
            self.outcome == Outcome::Failed && (self.unnamed.is_some() || self.failing.is_empty());
        self.failing.iter().map(Some).chain(has_unnamed.then_some(None))
    }

    pub(crate) fn age_of(&self, test: Option<&FailingTest>) -> Age {
        test.map_or(self.unnamed.unwrap_or_default(), |test| test.age)
    }

    /// Whether it passed, or has only failures that are no surprise.
    pub(crate) fn is_quiet(&self) -> bool {
        self.failed_tests().all(|test| self.age_of(test).is_quiet())
    }

    /// Whether it runs all that `other` does.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        // The runs that 0.5.0 noted have no scope.
        if other.scope.own.runner.is_empty() {
            return self.command == other.command;
        }
        self.scope.covers(&other.scope)
    }

    /// Whether it shows that `test`, which failed in `other`, does not fail.
    pub(crate) fn clears(&self, other: &Self, test: Option<&FailingTest>) -> bool {
        if test.is_some_and(|test| self.mended.contains(&test.name)) {
            return true;
        }
        let tells_all = match self.outcome {
            Outcome::Passed => true,
            Outcome::Failed => self.failed_tests().all(|one| one.is_some()) && !self.stops_early,
            Outcome::NoTests | Outcome::Unseen => false,
        };
        match test {
            _ if !tells_all => false,
            None => self.covers(other),
            Some(test) => {
                !self.failing.iter().any(|one| one.is(test))
                    && self.scope.covers_test(&other.scope, &test.name, test.file.as_deref())
            }
        }
    }
}

impl CheckRuns {
    /// The runs that were made on the workspace's own files, oldest first.
    pub(crate) fn all(&self) -> Vec<&CheckRun> {
        self.failed_checks.iter().chain(self.counted()).collect()
    }

    /// The same, without the failures of which 0.5.0 did not note whether they were cleared.
    pub(crate) fn counted(&self) -> impl DoubleEndedIterator<Item = &CheckRun> {
        self.runs.iter().filter(|run| run.tree != TreeState::Other)
    }

    /// A `git stash` begins, or with `false` is dropped. The runs under an earlier one still count.
    pub(crate) fn set_stash(&mut self, has_stash: bool) {
        self.leave_stash(TreeState::Workspace);
        self.has_stash = has_stash;
    }

    /// The stashed changes are back, so the runs made without them say nothing of the workspace.
    pub(crate) fn pop_stash(&mut self) {
        self.leave_stash(TreeState::Other);
        self.has_stash = false;
    }

    fn leave_stash(&mut self, tree: TreeState) {
        for run in self.runs.iter_mut().filter(|run| run.tree == TreeState::Stashed) {
            run.tree = tree;
        }
    }

    pub(crate) fn add(&mut self, mut run: CheckRun) {
        if self.has_stash && run.tree != TreeState::Other {
            run.tree = TreeState::Stashed;
        }
        // Only the latest causes of a command are compared with.
        for earlier in self.runs.iter_mut().filter(|earlier| earlier.scope == run.scope) {
            if !run.causes.is_empty() && run.tree == TreeState::Workspace {
                earlier.causes.clear();
            }
        }
        self.runs.push(run);
        if self.runs.len() > MAX_RUNS {
            let place = self.least_telling();
            self.runs.remove(place);
        }
    }

    /// The place of the run that is missed least: one that leaves the same tests failing, and if
    /// possible neither shows a failure first nor is the last of its kind.
    fn least_telling(&self) -> usize {
        let open_without = |gone: Option<usize>| {
            let kept = self.runs.iter().enumerate().filter(|(place, _)| Some(*place) != gone);
            let kept = kept.map(|(_, run)| run).filter(|run| run.tree != TreeState::Other);
            let failures = failures(&kept.collect::<Vec<_>>());
            let open = failures.into_iter().filter(|one| one.cleared_by.is_none());
            let name = |one: Failure| one.test.map_or(&one.run.command, |test| &test.name).clone();
            open.map(name).collect::<BTreeSet<_>>()
        };
        let is_repeated = |place: usize, run: &CheckRun| {
            self.runs.iter().skip(place + 1).any(|later| later.scope == run.scope)
        };
        let mut places: Vec<_> = self.runs.iter().enumerate().take(MAX_RUNS).collect();
        places.sort_by_key(|(place, run)| {
            (!is_repeated(*place, run), run.outcome == Outcome::Failed)
        });
        let open = open_without(None);
        let mut places = places.into_iter().map(|(place, _)| place);
        places.find(|place| open_without(Some(*place)) == open).unwrap_or(0)
    }
}
