//! What came of each check in a command, by the command's exit code and its output.

use super::failure_age;
use crate::check::output::failures;
use crate::check::output::no_start::NOT_FOUND;
use crate::check::output::runners::{CheckKind, Runner};
use crate::check::output::summary::{Printed, PrintedTest, Summary};
use crate::context::Context;
use crate::effects::RunMarks;
use crate::effects::host_tools::{self, ToolKind};
use crate::effects::scope::{Selection, python_module};
use crate::session::check_runs::{Age, CheckRun, FailingTest, Outcome, TreeState, View};
use crate::sys::call::{self, Call};
use crate::sys::text::cut;
use crate::workspace::disk;

/// Of the failing tests of one run, this many are noted by name.
const MAX_NAMED: usize = 50;
/// A run of no test prints far less.
const MAX_LOG_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Exit {
    Code(i64),
    /// The command was ended from outside, still runs, or ran in a terminal.
    Lost,
}

impl Exit {
    pub(super) fn of(call: &Call, outcome: &call::Outcome) -> Self {
        let is_typed = host_tools::find(&call.tool).kind == ToolKind::SendToTerminal;
        if is_typed || outcome.timed_out || outcome.signal.is_some() {
            return Self::Lost;
        }
        Self::Code(outcome.exit_code().unwrap_or(0))
    }
}

/// Sets the outcome of each of `runs`, which are those of one command.
pub(super) fn judge(cx: &Context, runs: &mut [CheckRun], output: &str, exit: Exit) {
    let commands: Vec<_> = runs.iter().map(|run| run.command.clone()).collect();
    let printed = Printed::new(output, &commands);
    let line = Evidence { runs, printed: &printed, exit };
    let verdicts: Vec<_> = runs.iter().enumerate().map(|(at, run)| line.verdict(at, run)).collect();
    let mut has_ended = false;
    for (run, (outcome, summary, rows)) in runs.iter_mut().zip(verdicts) {
        // In `lint && test`, the tests do not start once the linter has failed.
        let has_started = !(has_ended && run.marks.must_pass && !run.marks.surely_starts);
        run.outcome = if has_started { outcome } else { Outcome::NoTests };
        has_ended |= outcome == Outcome::Failed && run.marks.must_pass && exit != Exit::Code(0);
        if run.scope.started.is_empty() && run.scope.own.row().is_none_or(|row| row.launches) {
            let shown = rows.iter().filter(|row| row.is_known_by_output());
            run.scope.started = shown.map(|row| run.scope.own.run_by(row)).collect();
        }
        let summary = summary.unwrap_or_default();
        let has_one_summary = only_runner(run).is_some_and(|row| row.has_one_summary);
        if run.view == View::Whole
            || !has_several_summaries(run)
            || (run.view == View::Tail && has_one_summary)
        {
            run.passed = summary.passed.filter(|_| run.view != View::Mixed || summary.has_failed);
            run.failed = summary.failed.filter(|_| summary.has_failed);
        }
        run.mended = failure_age::failing_in_turn(cx, || printed.passing());
        if run.outcome == Outcome::Failed {
            run.stops_early |= printed.was_cut_short();
            note_failures(cx, run, &summary, output);
            failure_age::set(cx, run);
        }
    }
}

/// A runner whose output went to a file may have exited with 0 and run no test.
pub(super) fn look_in_logs(cx: &Context, run: &mut CheckRun) {
    if run.outcome != Outcome::Passed || run.passed.is_some() {
        return;
    }
    let read = |log: &String| disk::read_text(&cx.workspace.absolute(log), MAX_LOG_BYTES).ok();
    let Some(logged) = run.logs.iter().map(read).collect::<Option<String>>() else { return };
    let (printed, runs) =
        (Printed::new(&logged, std::slice::from_ref(&run.command)), [run.clone()]);
    let evidence = Evidence { runs: &runs, printed: &printed, exit: Exit::Code(0) };
    if evidence.verdict(0, &runs[0]).0 == Outcome::NoTests {
        run.outcome = Outcome::NoTests;
    }
}

fn note_failures(cx: &Context, run: &mut CheckRun, summary: &Summary, output: &str) {
    let named = summary.failing.iter().take(MAX_NAMED);
    run.failing = named.map(|test| failing_test(cx, &run.folder, test)).collect();
    let is_complete = run.failed.is_some_and(|count| count <= run.failing.len());
    run.unnamed = (!is_complete).then_some(Age::Unknown);
    // Where a filter has hidden some of the failures, a new one could be among them.
    let shows_all = |count| count <= summary.failing.len() || summary.failing.is_empty();
    if run.view == View::Whole || run.failed.is_none_or(shows_all) {
        run.causes = failures::causes(output);
    }
    // Output in no known format still shows a failure to be the same, if all of it is.
    if run.causes.is_empty() && run.view == View::Whole && run.marks == RunMarks::ALONE {
        run.causes.extend(failures::whole(output));
    }
}

fn failing_test(cx: &Context, folder: &str, test: &PrintedTest) -> FailingTest {
    let (mut name, mut file) = (test.name.clone(), None);
    if let Some(typed) = &test.file {
        file = Some(cx.workspace.target(folder, typed.trim_start_matches("file://")).path);
    }
    if let Some(module) = &test.module {
        // Before Python 3.11 the dotted path ends with the class, and since then with the test.
        let class = module.strip_suffix(&format!(".{name}")).unwrap_or(module);
        name = format!("{}::{name}", class.rsplit('.').next().unwrap_or(class));
        let found = |folder: &str| python_module(&cx.workspace, folder, module);
        let in_tests = || found(&cx.workspace.target(folder, "tests").path);
        file = found(folder).or_else(in_tests).map(|(file, _)| file);
    }
    FailingTest {
        name: cut(&cx.for_record(&name), 200).into_owned(),
        file: file.map(|file| cut(&cx.workspace.label(&file), 200).into_owned()),
        age: Age::Unknown,
    }
}

/// The one runner whose output a run prints, if its command tells.
fn only_runner(run: &CheckRun) -> Option<&'static Runner> {
    let only = match run.scope.started.as_slice() {
        [] => &run.scope.own,
        [only] => only,
        _ => return None,
    };
    only.row().filter(|row| !row.launches && row.has_format() && row.kind == run.kind)
}

/// Whether a passing summary may be only one of several, and another a failure.
fn has_several_summaries(run: &CheckRun) -> bool {
    only_runner(run).is_none_or(|row| row.failure_line.is_some())
}

/// Whether the call would have shown it if the run had failed.
fn would_show_failure(run: &CheckRun) -> bool {
    match run.view {
        View::Whole => true,
        View::Tail => only_runner(run).is_none_or(|row| !row.hides_failure_at_end),
        View::Filtered => !has_several_summaries(run),
        View::Mixed => false,
    }
}

struct Evidence<'a> {
    runs: &'a [CheckRun],
    printed: &'a Printed,
    exit: Exit,
}

impl Evidence<'_> {
    /// With what the output says of the run, and the rows that have read that.
    fn verdict(
        &self,
        at: usize,
        run: &CheckRun,
    ) -> (Outcome, Option<Summary>, Vec<&'static Runner>) {
        let rows = self.rows_of(run);
        let mut summary = self.share_of(at, run, self.summaries(run, &rows));
        // The last of several summaries may count nothing, as that of Rust's doc tests often does.
        let is_all_counted = run.view == View::Whole || !has_several_summaries(run);
        summary.take_if(|one| !one.has_failed && one.passed == Some(0) && !is_all_counted);
        let has_passed = self.exit == Exit::Code(0) && run.marks.must_pass;
        let is_direct = run.scope.own.row().is_some_and(|row| !row.launches);
        // A runner's own exit code outweighs what a test printed, or a failure that was retried.
        summary.take_if(|one| one.has_failed && has_passed && is_direct);
        let has_failed = matches!(self.exit, Exit::Code(1..))
            && match summary {
                Some(_) => run.marks.decides_call,
                None => run.explains_failure || (run.marks.decides_call && run.marks.surely_starts),
            };
        let outcome = match &summary {
            Some(summary) if summary.has_failed && self.printed.fails_only_by_confinement() => {
                Outcome::NoTests
            }
            Some(summary) if summary.has_failed && !self.is_idle(run, &rows) => Outcome::Failed,
            Some(summary) if summary.has_failed || summary.passed == Some(0) => Outcome::NoTests,
            None if (is_all_counted || !has_passed) && self.is_idle(run, &rows) => Outcome::NoTests,
            None if has_failed && (self.has_idle_code(run) || self.printed.was_confined()) => {
                Outcome::NoTests
            }
            _ if has_passed => Outcome::Passed,
            _ if has_failed => Outcome::Failed,
            Some(_) if would_show_failure(run) => Outcome::Passed,
            _ => Outcome::Unseen,
        };
        (outcome, summary, rows)
    }

    /// The rows in the output that may speak of this run.
    fn rows_of(&self, run: &CheckRun) -> Vec<&'static Runner> {
        let is_tests = |kind| kind == CheckKind::Tests;
        let others = || self.runs.iter().filter(|other| !std::ptr::eq(*other, run));
        let launches = |run: &CheckRun| run.scope.own.row().is_none_or(|row| row.launches);
        let is_for = |row: &&Runner| match only_runner(run) {
            // A script's own complaint does not say which script it is.
            _ if row.launches => launches(run) && !others().any(launches),
            Some(only) => only.name == row.name || only.includes.contains(&row.name),
            None => {
                let is_anothers = |other: &CheckRun| match only_runner(other) {
                    Some(only) => only.name == row.name,
                    None => {
                        is_tests(other.kind) == is_tests(row.kind)
                            && is_tests(run.kind) != is_tests(row.kind)
                    }
                };
                !others().any(is_anothers) && (is_tests(run.kind) || !is_tests(row.kind))
            }
        };
        self.printed.runners.iter().copied().filter(is_for).collect()
    }

    /// What `rows` say. A vaguer row is heard only where the more exact ones have not said as much.
    fn summaries(&self, run: &CheckRun, rows: &[&'static Runner]) -> Vec<Summary> {
        let is_exact = |row: &Runner| match only_runner(run) {
            Some(only) => only.name == row.name,
            None => row.is_known_by_output() || (row.kind == CheckKind::Lint && row.has_format()),
        };
        let (exact, vague): (Vec<&Runner>, _) = rows.iter().partition(|row| is_exact(row));
        let read = |rows: Vec<&Runner>| {
            rows.into_iter().flat_map(|row| self.printed.summaries(row)).collect::<Vec<_>>()
        };
        let (mut summaries, vague) = (read(exact), read(vague));
        if summaries.is_empty() {
            return vague;
        }
        if summaries.iter().all(|one| !one.has_failed) {
            summaries.extend(vague.into_iter().filter(|one| one.has_failed));
        }
        summaries
    }

    /// Of the summaries of runs that print alike, the one of this run.
    fn share_of(&self, at: usize, run: &CheckRun, all: Vec<Summary>) -> Option<Summary> {
        let look =
            |run: &CheckRun| (only_runner(run).map(|row| &row.name), run.kind == CheckKind::Tests);
        let alike: Vec<_> = self.runs.iter().filter(|other| look(other) == look(run)).collect();
        if alike.len() == 1 {
            return Summary::sum(all);
        }
        let place = self.runs.iter().take(at).filter(|other| look(other) == look(run)).count();
        let is_chain = alike.iter().all(|one| one.marks.must_pass);
        let prints_one = only_runner(run).is_none_or(|row| row.failure_line.is_none());
        let is_each_shown = all.len() == alike.len() || (is_chain && all.len() < alike.len());
        if prints_one && is_each_shown && run.kind == CheckKind::Tests {
            return all.into_iter().nth(place);
        }
        // Tests have failed on these files, though it cannot be told in which of the runs.
        let on_same_files = alike.iter().all(|one| one.tree == TreeState::Workspace);
        let is_told = place == 0 && on_same_files && run.kind == CheckKind::Tests;
        Summary::sum(all).filter(|sum| is_told && sum.has_failed)
    }

    /// Whether the output says that it had nothing to run, or could not start, and counts no test.
    fn is_idle(&self, run: &CheckRun, rows: &[&'static Runner]) -> bool {
        let is_named = |line: &str| {
            let names = |one: &Selection| line.contains(&one.runner);
            self.runs.len() == 1 || run.scope.selections().any(names)
        };
        let has_run = |row: &&Runner| !row.launches && !self.printed.summaries(row).is_empty();
        !rows.iter().any(has_run)
            && (rows.iter().any(|row| self.printed.is_idle(row))
                || self.printed.missing_programs().any(is_named))
    }

    fn has_idle_code(&self, run: &CheckRun) -> bool {
        let Exit::Code(code) = self.exit else { return false };
        code == NOT_FOUND || only_runner(run).is_some_and(|row| row.idle_codes.contains(&code))
    }
}
