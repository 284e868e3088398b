//! The engine's use of the ledger: which calls it follows, and what is said of their changes.

use std::cell::LazyCell;
use std::sync::Arc;

use super::pipeline::GateNotice;
use super::records;
use crate::context::{CallContext, Context, made};
use crate::effects::host_tools::ToolKind;
use crate::effects::{self, Effects, targets};
use crate::gates::Notice;
use crate::gates::critical::pins;
use crate::gates::critical::protection::Protection;
use crate::journal::{Entry, Event};
use crate::ledger::{
    Capture, Changes, Coverage, Ending, FileChange, Judge, Ledger, Owner, Tracker,
};
use crate::messages::{host, ledger as say};
use crate::project::FILES;
use crate::sys::call::Outcome;
use crate::sys::text::some_of;
use crate::workspace::globs::Globs;
use crate::workspace::{Cover, RelPath, disk};

/// The start of the id under which a terminal is followed as a job.
const TERMINAL: &str = "terminal ";
const MAX_NAMED: usize = 8;
/// Paths in one line of the log. A call that changed more gets several.
const PATHS_PER_ENTRY: usize = 500;
const MAX_ENTRIES: usize = 40;
const MAX_FOLDERS_OUTSIDE: usize = 32;

pub(super) fn may_change_files(cx: &CallContext) -> bool {
    !cx.is_remote() && (cx.effects.may_write_more || !cx.effects.writes.is_empty())
}

/// The files that are followed even where they are ignored.
fn covers(cx: &Context) -> Vec<Cover> {
    let rule_files = cx.project.cover(&Globs::new(&FILES.map(str::to_owned)).unwrap_or_default());
    let covers = Protection::of(cx).covers.into_iter().chain(cx.project.covers().cloned());
    covers.chain([rule_files]).collect()
}

/// The source files that were saved between calls, each with when, in nanoseconds since 1970.
pub(super) fn saves(cx: &Context) -> Vec<(RelPath, i64)> {
    let tracker = cx.services.ledger.existing(&cx.workspace.real).filter(|_| !cx.is_remote());
    let Some(tracker) = tracker else { return Vec::new() };
    let anything = Effects { may_write_more: true, ..Effects::default() };
    tracker.saves(&Coverage::of_call(&cx.workspace, &anything, covers(cx)), &cx.config.ledger)
}

pub(super) fn capture(cx: &CallContext) -> Capture {
    let covers = covers(cx);
    let coverage = cx.budget.spend(|| Coverage::of_call(&cx.workspace, &cx.effects, covers));
    let tracker = cx.tracker();
    cx.services.ledger.link(&cx.started_in(), &tracker.root, &cx.place.root);
    if cx.state.read(|state| !state.bookmarks.contains_key(&tracker.root)) {
        let (root, bookmark) = (tracker.root.clone(), tracker.bookmark());
        cx.state.update(|state| state.bookmarks.entry(root).or_insert(bookmark).len());
    }
    cx.remember_config();
    let (folders, info) = (coverage.folders_outside(), cx.call_info());
    let judge = cx.budget.spend(|| Judge::new(&cx.workspace, &cx.project, &cx.effects));
    let mut capture = Capture::new(tracker, info.clone(), coverage, cx.config.ledger, Some(judge));
    // Folders outside the workspace are followed too, except for the guard's own data dir.
    let mut taken = vec![cx.workspace.real.clone(), disk::resolve(cx.services.data_dir.path())];
    // The deepest first, so that each file is followed from its own folder.
    for folder in folders.into_iter().rev().take(MAX_FOLDERS_OUTSIDE) {
        if taken.iter().any(|other| other.holds(&folder)) {
            continue;
        }
        let is_taken = |file: &str| taken.iter().any(|other| other.holds(file));
        let named = Coverage::outside_in(&folder, &cx.effects, is_taken);
        cx.services.ledger.link(&cx.started_in(), &folder, &cx.place.root);
        let tracker = cx.services.ledger.tracker(&folder);
        capture.outside.push(Capture::new(tracker, info.clone(), named, cx.config.ledger, None));
        taken.push(folder);
    }
    capture
}

/// What changes from now on is the call's.
pub(super) fn begin(cx: &CallContext, mut capture: Capture) -> Capture {
    // If the capture was begun before, the call has only waited since then.
    drop(capture.pause());
    cx.services.scan_rule_files(&cx.workspace);
    capture.begin(&cx.effects.writes);
    capture
}

/// With a `job`, the call's command goes on.
pub(super) fn close(cx: &CallContext, capture: Capture, job: Option<String>) -> Changes {
    let ledger = &cx.services.ledger;
    cx.services.scan_rule_files(&cx.workspace);
    let started = capture.started();
    let changes = capture.close(&cx.workspace, &cx.effects.writes, job.clone());
    if let Some(job) = job.filter(|job| ledger.has_ended(job)) {
        cx.tracker().scan_jobs(Some(&job));
    }
    pins::note_call(cx, &changes);
    note_scripts(cx, &changes);
    made::note(cx, started, &changes);
    let tracker = cx.tracker();
    tracker.prune_if_due(&cx.config.ledger);
    if tracker.eviction_is_news() {
        cx.warn_once(&say::evicted());
    }
    if tracker.copies_are_news() {
        cx.warn_once(&say::copies_ignored(ledger.folder()));
    }
    changes
}

fn terminal(cx: &CallContext) -> Option<String> {
    cx.call.text("sessionId").map(|id| format!("{TERMINAL}{id}"))
}

/// The terminals of a root session that the ledger follows as jobs.
pub(super) fn open_terminals(ledger: &Ledger, session: &str) -> Vec<(Arc<Tracker>, String)> {
    let mut terminals = Vec::new();
    for tracker in ledger.busy_workspaces().iter().filter_map(|root| ledger.existing(root)) {
        let jobs = tracker.jobs_of(session).into_iter().filter(|job| job.starts_with(TERMINAL));
        terminals.extend(jobs.map(|job| (tracker.clone(), job)));
    }
    terminals
}

/// The job in which a call's command goes on after its result.
pub(super) fn job_left(cx: &CallContext, outcome: &Outcome) -> Option<String> {
    if cx.tool_kind() == ToolKind::SendToTerminal {
        return terminal(cx);
    }
    outcome.job.clone()
}

/// Whether the call's command got to its end, and so to its last writes.
pub(super) fn ending(outcome: &Outcome, is_job: bool) -> Ending {
    if is_job || outcome.is_error || outcome.timed_out || outcome.signal.is_some() {
        return Ending::Unfinished;
    }
    if outcome.exit_code().is_none_or(|code| code == 0) {
        Ending::Succeeded
    } else {
        Ending::Failed
    }
}

/// For a call that changes nothing itself: what its session's jobs have changed.
pub(super) async fn of_jobs(cx: &CallContext) -> Changes {
    let tracker = cx.services.ledger.existing(&cx.workspace.real);
    let Some(tracker) = tracker.filter(|tracker| tracker.has_jobs()) else {
        return Changes::default();
    };
    cx.services.scan_rule_files(&cx.workspace);
    match cx.tool_kind() {
        ToolKind::Poll => tracker.scan_jobs(None),
        ToolKind::CloseTerminal => tracker.scan_jobs(terminal(cx).as_deref()),
        _ => {}
    }
    records::catch_up(cx).await;
    let changes = Changes::of_jobs(tracker, &cx.place.root);
    note_scripts(cx, &changes);
    changes
}

/// Remembers the scripts that the call has made, or has rewritten whole.
fn note_scripts(cx: &CallContext, changes: &Changes) {
    let replaces = cx.tool_kind() == ToolKind::Write;
    let made = changes.files.iter().filter(|change| {
        change.named
            && !change.copied
            && change.after.is_some()
            && (change.before.is_none() || replaces)
    });
    let inside = made.map(|change| cx.workspace.real.join(&change.path));
    let files = inside.chain(changes.outside.iter().map(|file| disk::resolve(file)));
    let scripts: Vec<_> =
        files.filter(|file| effects::may_be_script(file)).take(MAX_NAMED).collect();
    if !scripts.is_empty() {
        cx.state.update(|state| {
            for script in &scripts {
                state.own_scripts.put(script.clone(), true);
            }
        });
    }
}

/// Logs the changes that the call's own entry does not list, and tells the model of those that it
/// may not have meant. `covered` are the paths that a gate has spoken of already.
pub(super) fn report(
    cx: &CallContext,
    changes: &Changes,
    covered: &[&String],
) -> Option<GateNotice> {
    if let Some(limitations) = &changes.limitations {
        for limitation in limitations {
            cx.warn_once(limitation);
        }
        cx.state.update_lazily(|state| state.ledger_limitations.clone_from(limitations));
    }
    if cx.is_remote() && cx.effects.has_side_effects() {
        cx.warn_once(&host::remote());
    }
    if changes.files.is_empty() {
        return None;
    }
    let is_expected = cx.is_expected();
    let formats = cx.effects.runs.iter().any(|run| run.formatter().is_some());
    let runs_git = |names: &[&str]| {
        cx.effects
            .runs
            .iter()
            .filter_map(|run| run.git_subcommand())
            .any(|one| names.contains(&one))
    };
    // What a stash takes away is kept, and undoing that would make its `pop` conflict.
    let stashes = runs_git(&["stash"]) && !runs_git(&["reset", "clean", "checkout", "restore"]);
    let is_argument = |change: &FileChange| {
        let file = cx.workspace.file(&change.path);
        // A formatter that is given a folder is meant to change the files in it.
        ((formats || stashes) && change.foreseen)
            || cx.effects.mentions.iter().any(|one| one.path == file)
    };
    let tidies = LazyCell::new(|| {
        let runs = targets::with_bodies(&cx.workspace, &cx.effects.runs);
        runs.iter().any(|run| run.formatter().is_some() || run.rewrites(&cx.workspace))
    });
    let is_surprise = |change: &&FileChange| {
        let is_own_work = change.before.is_some_and(|before| before.owner == Owner::Agent);
        let is_meant = || is_expected(change) || is_argument(change) || (is_own_work && *tidies);
        change.is_surprise(&cx.effects)
            && !is_meant()
            && !covered.contains(&&change.path.to_string())
    };
    let surprises: Vec<_> = changes.files.iter().filter(is_surprise).collect();
    let entry = cx.entry(Event::Changed);
    let is_news = !surprises.is_empty() && cx.is_surprise_news(&surprises);
    let paths: Vec<_> = changes.files.iter().map(|change| change.path.to_string()).collect();
    let is_listed = paths.iter().all(|path| entry.paths.contains(path));
    let mut chunks = paths.chunks(PATHS_PER_ENTRY).take(MAX_ENTRIES);
    let notice = is_news.then(|| {
        let text = say::unnamed_changes(
            some_of(surprises.iter().map(|change| &change.path), MAX_NAMED),
            &cx.id,
        );
        Notice::new(Event::Changed, text).about(chunks.next().unwrap_or_default())
    });
    for chunk in chunks.filter(|_| is_news || !is_listed) {
        cx.record(Entry { paths: chunk.to_vec(), ..entry.clone() });
    }
    notice.map(|notice| GateNotice { gate: None, notice })
}
