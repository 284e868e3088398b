//! Whether the tests passed, judged by the runs that a turn has noted.

use serde::Serialize;

use crate::ledger::{Attribution, Doubt, NetChange, Record};
use crate::messages::{Text, test_runs as say};
use crate::session::check_runs::{CheckRun, CheckRuns};
use crate::sys::text::pattern;

/// Its fields are printed by `status --json`, among the report's own.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TestStatus {
    pub tests: Tests,
    /// The run that decided `tests`.
    pub test_command: Option<String>,
}

/// The names are printed by `status --json`.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Tests {
    Passed,
    Failed,
    /// Code has changed since the last run.
    Stale,
    NotRun,
}

/// Whether a change to the file can change what the tests do.
pub(super) fn is_code(file: &str) -> bool {
    let other = pattern!(
        r"(?i-u)\.(?:md|mdx|rst|adoc|log|out|png|jpe?g|gif|pdf)$|(?:^|/)(?:LICEN[CS]E|README|NOTES|TODO|CHANGELOG|\.gitignore)(?:\.txt)?$"
    );
    !other.is_match(file)
}

impl Tests {
    fn text(self) -> Text {
        match self {
            Self::Passed => say::passed(),
            Self::Failed => say::failed(),
            Self::Stale => say::stale(),
            Self::NotRun => say::not_run(),
        }
    }
}

impl TestStatus {
    pub(super) fn of(runs: &CheckRuns, records: &[&Record]) -> Self {
        // What a pull brought is no work of the turn, but it can still make a test run stale.
        let may_affect_tests = NetChange::of(records, |_, change| {
            change.attribution() != Attribution::Doubtful(Doubt::IgnoredFile)
        });
        let (tests, run) = tests(&runs.test_runs, &may_affect_tests);
        Self { tests, test_command: run.map(|run| run.command.clone()) }
    }

    /// Its parts of the report's one line.
    pub(super) fn headline(&self, has_changed_code: bool) -> Vec<Text> {
        let is_told = has_changed_code || self.tests != Tests::NotRun;
        is_told.then(|| self.tests.text()).into_iter().collect()
    }

    pub(super) fn details(&self) -> Vec<Text> {
        self.test_command.iter().map(|run| say::test_run(self.tests.text(), run)).collect()
    }

    pub(super) fn is_surprise(&self) -> bool {
        self.tests == Tests::Failed
    }
}

fn tests<'a>(runs: &'a [CheckRun], changes: &[NetChange]) -> (Tests, Option<&'a CheckRun>) {
    let Some(last) = runs.last() else { return (Tests::NotRun, None) };
    let code =
        changes.iter().filter(|net| is_code(&net.file) && net.any(|one| one.named || !one.ignored));
    let changed = code.filter_map(|net| Some(&net.steps.last()?.0.name)).max();
    let is_fresh = |run: &CheckRun| changed.is_none_or(|changed| run.at > *changed);
    // Neither a part of the tests nor another check makes up for a failure.
    let outweighs = |run: &&CheckRun| {
        let is_wider = last.command.starts_with(&format!("{} ", run.command));
        is_fresh(run)
            && !run.has_passed
            && (run.is_finish_check || last.is_finish_check || is_wider)
    };
    match runs.iter().rfind(outweighs).unwrap_or(last) {
        run if !is_fresh(run) => (Tests::Stale, Some(run)),
        run if run.has_passed => (Tests::Passed, Some(run)),
        run => (Tests::Failed, Some(run)),
    }
}
