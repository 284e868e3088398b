//! Whether the tests passed, judged by the runs that a turn has noted.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::changes::TurnChanges;
use crate::check::output::runners::CheckKind;
use crate::ledger::{Attribution, Doubt, FileChange, Record};
use crate::session::check_runs::{self, Age, CheckRun, FailingTest, Failure, Outcome, TreeState};
use crate::session::turn_notes::TurnNotes;
use crate::sys::text::{digest, pattern};
use crate::workspace::test_files;

/// Its fields are printed by `status --json`, among the report's own.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TestStatus {
    pub tests: Tests,
    /// The run that decided `tests`.
    pub test_command: Option<String>,
    /// Of the tests that passed in that run, and of those that still fail.
    pub(super) tests_passed: Option<usize>,
    pub(super) tests_failed: Option<usize>,
    /// Those of them that have a name.
    pub(super) failing_tests: Vec<FailingTest>,
    /// The person's words, if they asked for those tests to be left failing.
    pub(super) failure_asked: Option<String>,
    /// The latest run of each command.
    pub(super) test_runs: Vec<ReportedRun>,
    /// The linters and builds that are left failing.
    pub(super) failing_checks: Vec<FailingCheck>,
    /// The ages of the failures in tests that have no name.
    #[serde(skip)]
    pub(super) unnamed: Vec<Age>,
    /// The run that decided is of a program of which it is not known which tests it runs.
    #[serde(skip)]
    pub(super) is_scope_unknown: bool,
    /// The turn has changed source files, and the project has tests.
    #[serde(skip)]
    pub(super) calls_for_tests: bool,
}

/// The names are printed by `status --json`.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Tests {
    /// The whole suite, or the finish check, passed on the files as they now are.
    Passed,
    /// A failure has not been cleared by a later run that covers it.
    Failed,
    /// Only some tests ran, and they passed.
    Partial,
    /// They passed, and code has changed since.
    Stale,
    /// They ran, and the result was not seen.
    Unknown,
    NotRun,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ReportedRun {
    pub command: String,
    pub outcome: Outcome,
    pub passed: Option<usize>,
    pub failed: Option<usize>,
    pub partial: bool,
    pub files: RunFiles,
    pub finish_check: bool,
}

/// The files that a run was made on.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum RunFiles {
    Current,
    Earlier,
    /// As inside a stash.
    Other,
}

#[derive(Serialize)]
pub(super) struct FailingCheck {
    pub command: String,
    pub kind: CheckKind,
    pub age: Age,
}

/// Whether a change to the file can change what the tests do.
pub(super) fn is_code(file: &str) -> bool {
    let other = pattern!(
        r"(?i-u)\.(?:md|mdx|rst|adoc|log|out|png|jpe?g|gif|pdf)$|(?:^|/)(?:LICEN[CS]E|README|NOTES|TODO|CHANGELOG|\.gitignore)(?:\.txt)?$"
    );
    !other.is_match(file)
}

/// The changes of a turn that can change what its tests do, oldest first.
struct CodeChanges<'a>(Vec<(&'a Record, &'a FileChange)>);

impl<'a> CodeChanges<'a> {
    fn of(records: &[&'a Record], runs: &[CheckRun]) -> Self {
        let mut changes = Vec::new();
        for record in records.iter().filter(|record| !record.is_outside) {
            // What a pull brought is no work of the turn, but it can still make a test run stale.
            let counts = |change: &&FileChange| {
                let name = change.path.to_string();
                change.attribution() != Attribution::Doubtful(Doubt::IgnoredFile)
                    && (change.named || !change.ignored)
                    && is_code(&name)
                    && runs.iter().all(|run| !run.logs.contains(&name))
            };
            changes.extend(record.files.iter().filter(counts).map(|change| (*record, change)));
        }
        Self(changes)
    }

    /// The files that are not as they were at this place in time.
    fn since(&self, at: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let mut versions = BTreeMap::new();
        for (record, change) in self.0.iter().filter(|(record, _)| *record.name >= *at) {
            let file = (&record.workspace, change.path.as_str());
            versions.entry(file).or_insert((change.id_before(), None)).1 = change.id_after();
        }
        let changed = versions.into_iter().filter(|(_, (before, after))| before != after);
        changed.map(|((_, name), _)| name)
    }

    fn seen_by(&self, run: &CheckRun) -> RunFiles {
        match run.tree {
            TreeState::Other => RunFiles::Other,
            TreeState::Overtaken => RunFiles::Earlier,
            _ if self.since(&run.at).next().is_some() => RunFiles::Earlier,
            TreeState::Workspace | TreeState::Stashed => RunFiles::Current,
        }
    }
}

/// Whether these records have changed code, and have then put all of it back.
pub(super) fn cancel_out(records: &[&Record], runs: &[CheckRun]) -> bool {
    let code = CodeChanges::of(records, runs);
    !code.0.is_empty() && code.since("").next().is_none()
}

impl TestStatus {
    pub(super) fn of(changes: &TurnChanges, notes: &TurnNotes) -> Self {
        let (workspace, noted) = (&changes.cx.workspace, &notes.runs.runs);
        let code = CodeChanges::of(changes.records, noted);
        let seen: Vec<_> = noted.iter().map(|run| (run, code.seen_by(run))).collect();
        let made_on = |files| seen.iter().filter(move |one| one.1 == files).map(|one| one.0);
        // Where the turn has gone back to earlier files, the runs on those have the last word.
        let runs: Vec<_> = made_on(RunFiles::Earlier).chain(made_on(RunFiles::Current)).collect();
        let is_tests = |run: &&CheckRun| run.kind == CheckKind::Tests;
        let (open, checks): (Vec<_>, Vec<_>) =
            open_failures(&runs).into_iter().partition(|failure| is_tests(&failure.run));

        let current: Vec<_> = made_on(RunFiles::Current).filter(is_tests).collect();
        let earlier: Vec<_> = made_on(RunFiles::Earlier).filter(is_tests).collect();
        let languages: BTreeSet<_> = code.since("").filter_map(test_files::language).collect();
        let (mut tests, decider) = match open.last() {
            Some(failure) => (Tests::Failed, Some(failure.run)),
            None => without_failure(&current, &earlier),
        };
        if tests == Tests::Passed {
            let untested = untested(&current, &languages);
            let is_untested = |_: &str, language: &str| untested.contains(&language);
            if !untested.is_empty() && test_files::any(workspace, is_untested) == Some(true) {
                tests = Tests::Partial;
            }
        }
        let failing_tests: Vec<_> = open.iter().filter_map(|one| one.test).cloned().collect();
        let unnamed = || open.iter().filter(|failure| failure.test.is_none());
        // What a run has counted and not named may be what an earlier one has named.
        let more = unnamed().map(|one| {
            let is_among = |other: &&Failure| other.test.is_some() && one.run.covers(other.run);
            Some(one.run.failed?.saturating_sub(open.iter().filter(is_among).count()))
        });
        let tests_failed = more.sum::<Option<usize>>().map(|more| more + failing_tests.len());
        let is_of_one_run =
            open.is_empty() || decider.is_some_and(|run| run.failed == tests_failed);
        let is_own = |(_, change): &(&Record, &FileChange)| change.is_reported();
        let asked = |id: String| notes.review.as_ref()?.asked.get(&id).cloned();
        Self {
            tests,
            failure_asked: id_of(&failing_tests).and_then(asked),
            test_command: decider.map(|run| run.command.clone()),
            tests_passed: decider.and_then(|run| run.passed).filter(|_| is_of_one_run),
            tests_failed: tests_failed.filter(|count| *count > 0),
            failing_tests,
            test_runs: latest_runs(&seen),
            failing_checks: failing_checks(&checks, &runs),
            unnamed: unnamed().map(Failure::age).collect(),
            is_scope_unknown: decider.is_some_and(|run| run.scope.own.row().is_none()),
            // A turn whose notes are gone may well have run its tests.
            calls_for_tests: tests == Tests::NotRun
                && notes.started.is_some()
                && !languages.is_empty()
                && code.0.iter().any(is_own)
                && test_files::any(workspace, |_, _| true) != Some(false),
        }
    }

    /// Whether a test, a linter or a build is left failing, however old that failure is.
    pub(super) fn has_failure(&self) -> bool {
        self.tests == Tests::Failed || !self.failing_checks.is_empty()
    }

    /// Whether something is left failing that is not old, and of which the person has not heard.
    pub(crate) fn is_surprise(&self) -> bool {
        self.has_surprising_test() || self.failing_checks.iter().any(FailingCheck::is_surprise)
    }

    pub(super) fn has_surprising_test(&self) -> bool {
        let named = self.failing_tests.iter().filter(|_| self.failure_asked.is_none());
        named.map(|test| &test.age).chain(&self.unnamed).any(|age| !age.is_quiet())
    }

    /// The id by which the review of the turn can say that the failing tests were asked for.
    pub(super) fn failure_id(&self) -> Option<String> {
        id_of(&self.failing_tests)
    }
}

/// It changes with the tests, so that what was said of some does not pass to others.
fn id_of(failing: &[FailingTest]) -> Option<String> {
    let loud = failing.iter().filter(|test| !test.age.is_quiet());
    let names: BTreeSet<_> = loud.map(|test| test.name.as_str()).collect();
    (!names.is_empty()).then(|| format!("failing-{:.6}", digest(names)))
}

impl FailingCheck {
    /// Many projects never pass their linter, so its findings are a surprise only if they are new.
    pub(super) fn is_surprise(&self) -> bool {
        self.age == Age::New || (self.kind == CheckKind::Build && !self.age.is_quiet())
    }
}

/// The failures that no run has cleared, each as the latest run that has it shows it.
fn open_failures<'a>(runs: &[&'a CheckRun]) -> Vec<Failure<'a>> {
    let mut open = Vec::<Failure>::new();
    for failure in check_runs::failures(runs).into_iter().filter(|one| one.cleared_by.is_none()) {
        open.retain(|earlier| match (earlier.test, failure.test) {
            _ if std::ptr::eq(earlier.run, failure.run) => true,
            (Some(one), Some(other)) => !one.is(other),
            (None, None) => !failure.run.covers(earlier.run),
            _ => true,
        });
        open.push(failure);
    }
    open
}

/// The status where no failure is open, and the run that decides it.
fn without_failure<'a>(
    current: &[&'a CheckRun],
    earlier: &[&'a CheckRun],
) -> (Tests, Option<&'a CheckRun>) {
    let passed = || current.iter().copied().filter(|run| run.outcome == Outcome::Passed);
    let is_unseen = |run: &&CheckRun| {
        run.outcome == Outcome::Unseen && !passed().any(|passed| passed.covers(run))
    };
    if let Some(unseen) = current.iter().copied().rfind(is_unseen) {
        return (Tests::Unknown, Some(unseen));
    }
    if let Some(whole) = passed().rfind(|run| !run.scope.is_part) {
        return (Tests::Passed, Some(whole));
    }
    if let Some(part) = passed().next_back() {
        return (Tests::Partial, Some(part));
    }
    let has_run = |run: &&CheckRun| run.outcome != Outcome::NoTests;
    match earlier.iter().chain(current).copied().rfind(has_run) {
        Some(run) if run.outcome == Outcome::Unseen => (Tests::Unknown, Some(run)),
        Some(run) => (Tests::Stale, Some(run)),
        None => (Tests::NotRun, None),
    }
}

/// Those of `languages` whose tests none of the whole, passing runs can have run.
fn untested<'a>(runs: &[&CheckRun], languages: &'a BTreeSet<String>) -> Vec<&'a str> {
    let may_test = |run: &&CheckRun, language: &String| {
        let rows = run.scope.selections().filter_map(|selection| selection.row());
        let known: Vec<_> = rows.filter_map(|row| row.language.as_ref()).collect();
        let is_whole = run.outcome == Outcome::Passed && !run.scope.is_part;
        is_whole && (run.is_finish_check || known.is_empty() || known.contains(&language))
    };
    // A shell script or an SQL file is as likely to serve the tests of any language.
    let own =
        languages.iter().filter(|language| !["sh", "ps1", "sql"].contains(&language.as_str()));
    let untested = own.filter(|language| !runs.iter().any(|run| may_test(run, language)));
    untested.map(String::as_str).collect()
}

fn latest_runs(seen: &[(&CheckRun, RunFiles)]) -> Vec<ReportedRun> {
    let mut latest = Vec::<(&CheckRun, RunFiles)>::new();
    for (run, files) in seen.iter().filter(|(run, _)| run.kind == CheckKind::Tests) {
        latest.retain(|(other, _)| (&other.command, &other.scope) != (&run.command, &run.scope));
        latest.push((run, *files));
    }
    let reported = |(run, files): (&CheckRun, RunFiles)| ReportedRun {
        command: run.command.clone(),
        outcome: run.outcome,
        passed: run.passed,
        failed: run.failed,
        partial: run.scope.is_part,
        files,
        finish_check: run.is_finish_check,
    };
    latest.into_iter().map(reported).collect()
}

fn failing_checks(open: &[Failure], runs: &[&CheckRun]) -> Vec<FailingCheck> {
    // A linter prints nothing when it passes, so behind a pipe its passing is never seen.
    let may_be_mended = |failed: &CheckRun| {
        let mut later = runs.iter().skip_while(|run| !std::ptr::eq(**run, failed));
        later.any(|run| run.outcome == Outcome::Unseen && run.covers(failed))
    };
    // A finish check that fails is an open problem, and is told as that.
    let left = open.iter().filter(|one| !one.run.is_finish_check && !may_be_mended(one.run));
    let check = |failure: &Failure| FailingCheck {
        command: failure.run.command.clone(),
        kind: failure.run.kind,
        age: failure.age(),
    };
    left.map(check).collect()
}
