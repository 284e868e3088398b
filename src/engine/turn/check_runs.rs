//! Finds the runs of tests, linters and builds in a call, and the files that each was made on.

use super::passed_checks;
use super::run_outcome::{self, Exit};
use super::test_status::is_code;
use crate::check::output::runners::{CheckKind, Runner};
use crate::check::output::summary::Printed;
use crate::context::checks::{self, Check};
use crate::context::{CallContext, Context, check_starts};
use crate::effects::scope::Scope;
use crate::effects::{Run, RunKinds, Write};
use crate::gates::Ran;
use crate::session::check_runs::{CheckRun, Outcome, TreeState, View};
use crate::sys::text::pattern;
use crate::workspace::test_files;

/// Of the runs in one command line.
const MAX_IN_LINE: usize = 8;
/// If a line fails, it is not taken to be because of these.
#[rustfmt::skip]
const SELDOM_FAIL: &[&str] = &[
    "cd", "set-location", "source", ".", "export", "set", "sed", "mkdir", "rm", "cp", "mv", "touch",
    "echo", "printf", "true", "cat", "tee", "tail", "head",
];
/// These pass on only some of the lines that they are given.
#[rustfmt::skip]
const FILTERS: &[&str] = &[
    "head", "grep", "egrep", "rg", "sed", "awk", "uniq", "findstr", "select-string", "where-object",
];
/// These subcommands of git put other contents in the work tree.
const TREE_MOVES: &[&str] = &["checkout", "switch", "restore", "reset", "apply", "stash"];

pub(super) fn note(cx: &CallContext, ran: &Ran) {
    passed_checks::expire(cx, ran);
    // The host refused the call or gave it up.
    if ran.outcome.is_error {
        return;
    }
    if cx.effects.shell && cx.effects.has_side_effects() {
        Line { cx, ran, runs: &cx.effects.runs, kinds: RunKinds::of(&cx.effects, &cx.workspace) }
            .note();
    } else if let Some(job) = cx.call.text("job_id") {
        note_job(cx, job, ran);
    }
}

/// A call has shown more of a job's output, or its end.
fn note_job(cx: &CallContext, job: &str, ran: &Ran) {
    let is_of_job = |run: &CheckRun| run.job.as_deref() == Some(job);
    let mut runs = cx.notes_of(cx.turn()).runs.runs;
    runs.retain(is_of_job);
    if runs.is_empty() {
        return;
    }
    let code = ran.outcome.exit_code();
    let mut judged = runs.clone();
    for run in judged.iter_mut().filter(|_| code.is_none()) {
        run.view = run.view.max(View::Filtered);
    }
    run_outcome::judge(cx, &mut judged, &ran.outcome.output, code.map_or(Exit::Lost, Exit::Code));
    cx.note(|notes| {
        let stored = notes.runs.runs.iter_mut().filter(|run| is_of_job(run));
        for (run, new) in stored.zip(judged) {
            // Each call shows only what is new, so an earlier one may have shown more.
            let view = run.view.max(View::Tail);
            let is_worse = run.outcome == Outcome::Passed && new.outcome == Outcome::Failed;
            if run.outcome == Outcome::Unseen || is_worse {
                *run = new;
            }
            run.view = view;
            run.job.take_if(|_| code.is_some());
        }
    });
}

/// What a git command does to the stash.
#[derive(PartialEq)]
enum Stash {
    Push,
    Pop,
    Drop,
}

fn stash(run: &Run) -> Option<Stash> {
    run.git_subcommand().filter(|subcommand| *subcommand == "stash")?;
    match run.arguments.get(1).and_then(Option::as_deref) {
        Some("pop" | "apply") => Some(Stash::Pop),
        Some("drop" | "clear") => Some(Stash::Drop),
        Some("list" | "show") => None,
        _ => Some(Stash::Push),
    }
}

fn moves_tree(run: &Run) -> bool {
    match run.git_subcommand() {
        Some("stash") => stash(run).is_some_and(|what| what != Stash::Drop),
        Some("reset") => run.has_flag(&["--hard"]),
        Some(subcommand) => TREE_MOVES.contains(&subcommand) && !run.has_flag(&["-b", "-c"]),
        None => false,
    }
}

/// Whether a run prints what another machine or an earlier run has logged.
fn shows_log(run: &Run) -> bool {
    pattern!(r"^(?:gh|git|glab|curl|ssh|journalctl) | (?:logs?|--log\S*)(?: |$)")
        .is_match(&run.show())
}

/// The runner that a container is given to run, or else the run itself.
fn through_container(run: &Run) -> Run {
    let is_container = ["docker", "docker-compose", "podman"].contains(&run.program.as_str());
    let inner = run.started().into_iter().find(|inner| is_container && inner.runs_tests());
    let placed = |inner| Run { folder: run.folder.clone(), marks: run.marks, ..inner };
    inner.map_or_else(|| run.clone(), placed)
}

/// The fields of a [`CheckRun`] that the run's own words tell.
pub(super) fn describe(cx: &Context, run: &Run, command: &str, scripts: &[String]) -> CheckRun {
    let run = &run.with_options_in(command);
    let started = run.started_runners(&cx.workspace, scripts);
    let folder = run.folder.clone().unwrap_or_else(|| cx.workspace.root.clone());
    let mut check = CheckRun::now(cx, command, folder, scripts.to_vec());
    check.scope = Scope::of(&cx.workspace, run, &started);
    for selection in check.scope.started.iter_mut().chain([&mut check.scope.own]) {
        selection.names = selection.names.iter().map(|name| cx.for_record(name)).collect();
    }
    if !started.iter().any(Run::runs_tests) {
        check.kind = run.runner().map(|runner| runner.kind).unwrap_or_default();
    }
    check.marks = run.marks;
    // A script such as `jest || true` passes whatever its runner does.
    check.marks.must_pass &= started.iter().all(|one| one.marks.must_pass || !one.runs_tests());
    check.stops_early = started.iter().chain([run]).any(|one| {
        pattern!(
            r" (?:-[qsv]*[xf][qsv]*|--?(?:bail|maxfail|exitfirst|fail-?fast|stop-on)\S*)(?: |$)"
        )
        .is_match(&one.show())
    });
    check
}

/// A command line that has run.
struct Line<'a> {
    cx: &'a CallContext,
    ran: &'a Ran,
    runs: &'a [Run],
    kinds: RunKinds<'a>,
}

impl Line<'_> {
    fn note(&self) {
        let (cx, outcome) = (self.cx, &self.ran.outcome);
        let mut checks = self.known_by_command();
        if checks.iter().all(|(_, check)| check.kind != CheckKind::Tests) {
            self.add_known_by_output(&mut checks);
        }
        if checks.is_empty() && self.runs.iter().all(|run| stash(run).is_none()) {
            return;
        }
        let (places, mut checks): (Vec<_>, Vec<_>) = checks.into_iter().unzip();
        for (place, check) in places.iter().zip(&mut checks) {
            let next = places.iter().copied().find(|next| next > place);
            self.place(check, *place, next.unwrap_or(self.runs.len()));
        }
        if outcome.job.is_none() {
            run_outcome::judge(cx, &mut checks, &outcome.output, Exit::of(&cx.call, outcome));
        }
        for (place, check) in places.iter().zip(&mut checks) {
            run_outcome::look_in_logs(cx, check);
            if self.meets_obstacle(*place, check) {
                check.outcome = Outcome::NoTests;
            }
            check.passed_check = passed_checks::by(cx, self.ran, *place, check);
        }
        let mut checks = places.into_iter().zip(checks).peekable();
        cx.note(|notes| {
            for (place, run) in self.runs.iter().enumerate() {
                match stash(run) {
                    Some(Stash::Pop) => notes.runs.pop_stash(),
                    Some(what) => notes.runs.set_stash(what == Stash::Push),
                    None => {}
                }
                if let Some((_, check)) = checks.next_if(|(at, _)| *at == place) {
                    notes.runs.add(check);
                }
            }
        });
    }

    /// Whether the run at `place` is of a finish check that cannot start, and shows no test either.
    fn meets_obstacle(&self, place: usize, noted: &CheckRun) -> bool {
        let is_it = |check: &Check| {
            self.runs.get(place).is_some_and(|run| check.has_words_of(run))
                && check_starts::obstacle(self.cx, &check.id()).is_some()
        };
        noted.outcome == Outcome::Failed
            && noted.failed.is_none()
            && noted.failing.is_empty()
            && checks::finishing(self.cx).iter().any(is_it)
    }

    fn describe(&self, run: &Run) -> CheckRun {
        let command = self.cx.call.text("command").unwrap_or_default();
        let is_one_line = !command.contains('\n') && !command.trim().is_empty();
        let shown = if is_one_line { command.to_owned() } else { run.show() };
        describe(self.cx, run, &shown, &self.cx.effects.scripts)
    }

    /// Each with its place among the line's runs.
    fn known_by_command(&self) -> Vec<(usize, CheckRun)> {
        let finishing = checks::finishing(self.cx);
        let is_finish_check = |run: &Run| finishing.iter().any(|check| check.has_words_of(run));
        let (mut found, mut end) = (Vec::new(), 0);
        for (place, run) in self.runs.iter().enumerate() {
            let run = through_container(run);
            let is_check = run.runner().is_some_and(Runner::is_reported) || is_finish_check(&run);
            if is_check && place >= end && found.len() < MAX_IN_LINE {
                let mut check = self.describe(&run);
                check.scope.is_part &= !is_finish_check(&run);
                found.push((place, check));
                end = self.end_of(place);
            }
        }
        found
    }

    /// Where the output shows that tests ran, takes the last program that may have run them.
    fn add_known_by_output(&self, checks: &mut Vec<(usize, CheckRun)>) {
        let launches = |place: usize, run: &Run| {
            let may_run =
                self.kinds.is_program(place) || run.runner().is_some_and(|it| it.launches);
            may_run && !run.is_in_script
        };
        let mut runs = self.runs.iter().enumerate();
        let Some((place, run)) = runs.rfind(|(place, run)| launches(*place, run)) else { return };
        let printed = Printed::new(&self.ran.outcome.output, &[]);
        let has_run =
            |row: &&Runner| row.is_known_by_output() && !printed.summaries(row).is_empty();
        if self.runs.iter().any(shows_log) || !printed.runners.iter().any(has_run) {
            return;
        }
        checks.retain(|(at, _)| *at != place);
        checks.push((place, CheckRun { kind: CheckKind::Tests, ..self.describe(run) }));
        checks.sort_by_key(|(at, _)| *at);
    }

    /// Fills in what the rest of the line tells of the check at `place`. The next is at `next`.
    fn place(&self, check: &mut CheckRun, place: usize, next: usize) {
        let (cx, effects) = (self.cx, &self.cx.effects);
        let own_end = self.end_of(place);
        let is_log = |write: &&Write| {
            let is_of_run = write.by.iter().any(|by| (place..own_end).contains(by));
            let is_teed = self
                .runs
                .iter()
                .enumerate()
                .skip(own_end)
                .any(|(at, run)| run.program == "tee" && write.by.contains(&at));
            (is_of_run || is_teed)
                && !write.implied
                && test_files::language(&write.target.path).is_none()
        };
        let logs = effects.writes.iter().filter(is_log).take(MAX_IN_LINE);
        check.logs = logs.map(|write| cx.workspace.label(&write.target.path)).collect();
        check.job.clone_from(&self.ran.outcome.job);
        check.view = self.view(check, own_end, next);
        check.explains_failure = (check.marks.must_pass || check.marks.decides_call)
            && self.runs.iter().enumerate().all(|(at, run)| {
                (place..own_end).contains(&at)
                    || !(run.marks.must_pass || run.marks.decides_call)
                    || SELDOM_FAIL.contains(&run.program.as_str())
                    || self.runs.get(at + 1).is_some_and(|inner| run.wraps(inner))
            });
        check.tree = self.tree(check, place, own_end);
        if check.tree == TreeState::Overtaken
            && let Some(first) = self.ran.changes.records.iter().min()
        {
            // A record's name without its extension sorts just before it.
            first.trim_end_matches(".json").clone_into(&mut check.at);
        }
    }

    /// The place after the run at `place` and those that it starts. A runner is listed again
    /// without what wraps it, and a script is listed before the programs in it.
    fn end_of(&self, place: usize) -> usize {
        let is_in_line = self.runs.get(place).is_some_and(|run| !run.is_in_script);
        let is_started = |at: &usize| match (self.runs.get(at - 1), self.runs.get(*at)) {
            (Some(outer), Some(run)) => outer.wraps(run) || (run.is_in_script && is_in_line),
            _ => false,
        };
        (place + 1..self.runs.len()).find(|at| !is_started(at)).unwrap_or(self.runs.len())
    }

    /// The runs from `start` to `next` are those that its output may pass through.
    fn view(&self, check: &CheckRun, start: usize, next: usize) -> View {
        let effects = &self.cx.effects;
        let is_old_log = |file: &String| {
            pattern!(r"\.(?:log|out|txt)$").is_match(file)
                && effects.writes.iter().all(|write| write.target.path != *file)
        };
        let has_later_program = (start..self.runs.len()).any(|at| self.kinds.is_program(at));
        if has_later_program || effects.reads.iter().any(|read| is_old_log(&read.path)) {
            return View::Mixed;
        }
        let after = self.runs.get(start..next).unwrap_or_default();
        let keeps_end = |run: &Run| run.program == "tail" || run.show().contains(" -Last ");
        let is_filter = |run: &&Run| {
            FILTERS.contains(&run.program.as_str())
                || (run.program == "select-object" && !keeps_end(run))
        };
        let filters: Vec<_> = after.iter().filter(is_filter).collect();
        match (filters.as_slice(), after.iter().any(keeps_end)) {
            ([], false) => View::Whole,
            ([], true) => View::Tail,
            ([only], false) if lets_failure_through(only, check) => View::Whole,
            _ => View::Filtered,
        }
    }

    fn tree(&self, check: &CheckRun, place: usize, end: usize) -> TreeState {
        let (cx, workspace) = (self.cx, &self.cx.workspace);
        let earlier = self.runs.get(..place).unwrap_or_default();
        let later = self.runs.get(end..).unwrap_or_default();
        let writes = |is_on_side: &dyn Fn(usize) -> bool| {
            let all = cx.effects.writes_in_order.iter();
            let on_side = all.filter(|write| write.by.iter().all(|by| is_on_side(*by)));
            on_side.map(|write| workspace.label(&write.target.path)).collect::<Vec<_>>()
        };
        let (written_before, written_after) = (writes(&|by| by < place), writes(&|by| by >= end));
        let changed =
            self.ran.changes.files.iter().filter(|change| change.named || !change.ignored);
        let mut changed: Vec<_> = changed.map(|change| change.path.to_string()).collect();
        changed.retain(|file| is_code(file) && !check.logs.contains(file));

        let is_move = |run: &Run| moves_tree(run) && stash(run).is_none();
        let alters = |runs: &[Run], files: &[String]| {
            runs.iter().any(is_move)
                || files.iter().any(|file| test_files::language(file).is_some())
        };
        let is_put_back =
            alters(earlier, &written_before) && alters(later, &written_after) && changed.is_empty();
        let is_visit = earlier.iter().any(is_move) && later.iter().any(is_move);
        let is_stashed = earlier.iter().rev().find_map(stash) == Some(Stash::Push)
            && later.iter().find_map(stash) == Some(Stash::Pop);
        if is_put_back || is_visit || is_stashed || workspace.relative(&check.folder).is_none() {
            return TreeState::Other;
        }
        let may_write_any = (end..self.runs.len()).any(|at| self.kinds.is_program(at))
            || later.iter().any(|run| moves_tree(run) || run.rewrites(workspace));
        if changed.iter().any(|file| may_write_any || written_after.contains(file)) {
            return TreeState::Overtaken;
        }
        TreeState::Workspace
    }
}

/// Whether `filter` is a search that would show the line by which the runner tells of a failure.
fn lets_failure_through(filter: &Run, check: &CheckRun) -> bool {
    let line = check.scope.selections().next().and_then(|first| first.row()?.failure_line.as_ref());
    let finds = |text: &str| {
        let search = regex::Regex::new(&text.replace(r"\|", "|"));
        search.is_ok_and(|search| line.is_some_and(|line| search.is_match(line)))
    };
    ["grep", "egrep", "rg", "select-string"].contains(&filter.program.as_str())
        && !filter.has_flag(&["-v", "-m", "-o", "-x", "-w"])
        && (filter.program != "select-string" || !filter.show().contains(" -"))
        && filter.operands().first().copied().flatten().is_some_and(finds)
}
