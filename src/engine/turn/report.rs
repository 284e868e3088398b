//! The report of a turn: facts from the ledger and the turn's notes, with no model.

use std::sync::{Arc, Mutex};

use serde::Serialize;
use serde_json::json;

use super::weakened;
use crate::check::weakening::Weakening;
use crate::context::Context;
use crate::diff;
use crate::ledger::{Attribution, Doubt, NetChange, Record};
use crate::session::turn_notes::{CheckRun, TurnNotes};
use crate::sys::bounded::Bounded;
use crate::sys::runtime::lock;
use crate::sys::text::{Digest, digest, pattern};

/// Of the files of one turn, this many are compared line by line.
const MAX_COMPARED: usize = 2000;

pub(crate) struct Report {
    pub turn: u64,
    pub files: Vec<FileReport>,
    /// The files and folders that the turn deleted, and of which the guard has no copy.
    pub lost: Vec<String>,
    pub tests: Tests,
    /// The run that decided `tests`.
    pub test_command: Option<String>,
    pub weakened: Vec<Weakening>,
    pub notes: TurnNotes,
}

#[derive(Serialize)]
pub(crate) struct FileReport {
    pub path: String,
    /// `added`, `modified` or `deleted`.
    pub change: &'static str,
    /// Lines. `None` for what is no text, or has no copy left.
    pub added: Option<usize>,
    pub removed: Option<usize>,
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

impl Report {
    /// Of the latest turn that has any notes.
    pub(crate) fn latest(cx: &Context) -> Option<Self> {
        let turn = cx.state.read(|state| state.turns.keys().next_back().copied())?;
        Some(Self::of(cx, turn, &super::records_of(cx, turn).iter().collect::<Vec<_>>()))
    }

    /// `records` are those of the turn.
    pub(crate) fn of(cx: &Context, turn: u64, records: &[&Record]) -> Self {
        let notes = cx.notes_of(turn);
        let changes = NetChange::of(records, |_, change| change.is_reported());
        let file = |(place, net): (usize, &NetChange)| {
            let texts =
                (place < MAX_COMPARED).then(|| net.texts(&cx.services.ledger).ok()).flatten();
            let (added, removed) =
                texts.map(|[before, after]| diff::count_lines(&before, &after)).unzip();
            FileReport { path: cx.workspace.label(&net.file), change: net.verb(), added, removed }
        };
        // What a pull brought is no work of the turn, but it can still make a test run stale.
        let may_affect_tests = NetChange::of(records, |_, change| {
            change.attribution() != Attribution::Doubtful(Doubt::IgnoredFile)
        });
        let (tests, run) = tests(&notes.test_runs, &may_affect_tests);
        Self {
            turn,
            files: changes.iter().enumerate().map(file).collect(),
            lost: lost(cx, records),
            tests,
            test_command: run.map(|run| run.command.clone()),
            weakened: weakened::of(cx, turn, records),
            notes,
        }
    }
}

fn lost(cx: &Context, records: &[&Record]) -> Vec<String> {
    let mut labels = std::collections::BTreeSet::new();
    for record in records.iter().filter(|record| !record.is_undo()) {
        for name in record.deleted_without_copy() {
            labels.insert(cx.workspace.label(&record.workspace.join(name)));
        }
    }
    labels.into_iter().collect()
}

/// The GUI asks for the reports of all turns whenever one of them has changed.
#[derive(Default)]
pub(crate) struct ReportCache(Mutex<Bounded<Digest, Arc<Report>, 128>>);

impl ReportCache {
    /// As [`Report::of`].
    pub(crate) fn of(&self, cx: &Context, turn: u64, records: &[&Record]) -> Arc<Report> {
        let newest = records.last().map(|record| &record.name);
        let key = digest([json!([cx.place.root, turn, newest, cx.notes_of(turn)]).to_string()]);
        let known = lock(&self.0).get(&key).cloned();
        let report = known.unwrap_or_else(|| Arc::new(Report::of(cx, turn, records)));
        lock(&self.0).put(key, report.clone());
        report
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
