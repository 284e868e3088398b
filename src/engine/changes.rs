//! The engine's use of the ledger: which calls it follows, and what is said of their changes.

use super::pipeline::Said;
use crate::effects;
use crate::effects::host_tools::{self, Does};
use crate::gates::critical::protection::Protection;
use crate::gates::{Case, Notice};
use crate::journal::{Entry, Event};
use crate::ledger::{Capture, Changes, Coverage, FileChange};
use crate::messages::{host, ledger as say};
use crate::project::FILES;
use crate::sys::call::Outcome;

use crate::sys::runtime::blocking;
use crate::sys::text::some_of;
use crate::workspace::disk;
use crate::workspace::globs::Globs;

const MAX_NAMED: usize = 8;
/// Paths in one line of the log. A call that changed more gets several.
const PATHS_PER_ENTRY: usize = 500;
const MAX_ENTRIES: usize = 40;

pub(super) fn may_change_files(case: &Case) -> bool {
    !case.is_remote() && (case.effects.may_write_more || !case.effects.writes.is_empty())
}

/// Blocks on the disk.
pub(super) fn capture(case: &Case) -> Capture {
    let rule_files = case.project.cover(&Globs::new(&FILES.map(str::to_owned)).unwrap_or_default());
    let covers = Protection::of(case).covers.into_iter().chain(case.project.covers().cloned());
    let covers = covers.chain([rule_files]).collect();
    let coverage = Coverage::of_call(&case.workspace, &case.effects, covers);
    let tracker = case.services.ledger.tracker(&case.workspace.real);
    let started_in = case.started_in();
    if started_in != tracker.root {
        case.services.ledger.link(&started_in, &tracker.root, &case.call.place.root);
    }
    Capture::new(tracker, case.call_info(), coverage, case.config.ledger)
}

fn terminal(case: &Case) -> Option<String> {
    case.call.text("sessionId").map(|id| format!("terminal {id}"))
}

/// The job in which a call's command goes on after its result.
pub(super) fn job_left(case: &Case, outcome: &Outcome) -> Option<String> {
    if host_tools::find(&case.call.tool).does == Does::SendToTerminal {
        return terminal(case);
    }
    outcome.job.clone()
}

/// For a call that changes nothing itself: what its session's jobs have changed.
pub(super) async fn of_jobs(case: &Case) -> Changes {
    let tracker = case.services.ledger.existing(&case.workspace.real);
    let Some(tracker) = tracker.filter(|tracker| tracker.has_jobs()) else {
        return Changes::default();
    };
    case.services.look_at_rule_files(&case.workspace);
    match host_tools::find(&case.call.tool).does {
        Does::Poll => blocking(|| tracker.look_at_jobs(None)).await,
        Does::CloseTerminal => blocking(|| tracker.look_at_jobs(terminal(case).as_deref())).await,
        _ => {}
    }
    Changes::of_jobs(tracker, &case.call.place.root)
}

/// Remembers the scripts that the call has made, or has rewritten whole.
pub(super) fn note_scripts(case: &Case, changes: &Changes) {
    let replaces = host_tools::find(&case.call.tool).does == Does::Write;
    let made = changes.files.iter().filter(|change| {
        change.named
            && !change.copied
            && change.after.is_some()
            && (change.before.is_none() || replaces)
    });
    let inside = made.map(|change| case.workspace.real.join(&change.path));
    let files = inside.chain(changes.outside.iter().map(|file| disk::resolve(file)));
    let scripts: Vec<_> =
        files.filter(|file| effects::may_be_script(file)).take(MAX_NAMED).collect();
    if !scripts.is_empty() {
        case.state.update(|state| {
            for script in &scripts {
                state.own_scripts.put(script.clone(), true);
            }
        });
    }
}

/// Logs the changes that the call's own entry does not list, and tells the model of those that it
/// may not have meant. `covered` are the paths that a gate has spoken of already.
pub(super) fn report(case: &Case, changes: &Changes, covered: &[&String]) -> Option<Said> {
    if let Some(limitation) = changes.limitation.as_ref().filter(|text| case.warn_once(text)) {
        case.state.update(|state| state.warnings.push(limitation.clone()));
    }
    if case.is_remote() && case.effects.has_side_effects() {
        case.warn_once(&host::remote());
    }
    if changes.files.is_empty() {
        return None;
    }
    let is_surprise = |change: &&FileChange| {
        change.is_surprise(&case.effects)
            && !case.is_granted(change)
            && !covered.contains(&&change.path.to_string())
    };
    let surprises: Vec<_> =
        changes.files.iter().filter(is_surprise).map(|change| change.path.to_string()).collect();
    let entry = case.entry(Event::Changed);
    // Running one generator again and again is no news.
    let is_news =
        !surprises.is_empty() && case.is_news_this_turn(&[&entry.digest, &surprises.join("\n")]);

    let paths: Vec<_> = changes.files.iter().map(|change| change.path.to_string()).collect();
    let is_listed = paths.iter().all(|path| entry.paths.contains(path));
    let mut chunks = paths.chunks(PATHS_PER_ENTRY).take(MAX_ENTRIES);
    let notice = is_news.then(|| {
        let text = say::unnamed_changes(some_of(&surprises, MAX_NAMED), &case.call.id);
        Notice::new(Event::Changed, text).about(chunks.next().unwrap_or_default())
    });
    for chunk in chunks.filter(|_| is_news || !is_listed) {
        case.record(Entry { paths: chunk.to_vec(), ..entry.clone() });
    }
    notice.map(|notice| Said { gate: None, notice })
}
