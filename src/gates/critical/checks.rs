//! `criticalChecks`: a command stands in for the spec. While it fails, only the files written since
//! it last passed may change.

use std::collections::{BTreeMap, BTreeSet};

use super::commands::{self, Check};
use super::protection::Touched;
use super::{deny, say};
use crate::gates::{Acceptance, CallContext, Notice, Objection, ProblemQuery};
use crate::journal::{Code, Event, GateName};
use crate::messages::Text;
use crate::sys::text::some_of;
use crate::workspace::RelPath;

const MAX_NAMED: usize = 20;

/// By [`Check::id`], the files that have been written and have not passed it since.
pub(super) type Failing = BTreeMap<String, BTreeSet<RelPath>>;

/// The checks for a file in the workspace. One outside it needs a spec.
pub(crate) fn covering<'a>(cx: &'a CallContext, file: &str) -> Vec<Check<'a>> {
    let (name, mut checks) = (cx.workspace.name_of(file), commands::critical(cx));
    checks.retain(|check| name.as_ref().is_some_and(|name| check.place(cx, name).is_some()));
    checks
}

/// Whether a protected file needs a spec. A project's check cannot lift what the profile demands.
pub(crate) fn needs_spec(cx: &CallContext, file: &str) -> bool {
    let checks = covering(cx, file);
    checks.is_empty()
        || checks.iter().any(|check| check.rule.with_spec)
        || (checks.iter().all(|check| check.layer.is_some()) && profile_protects(cx, file))
}

pub(super) fn profile_protects(cx: &CallContext, file: &str) -> bool {
    let file = cx.workspace.under_real_root(file);
    cx.config.critical.globs().any(|globs| cx.project.cover(globs).covers(&file))
}

pub(super) async fn open_problems(cx: &CallContext, query: ProblemQuery) -> Vec<Text> {
    let mut problems = Vec::new();
    for check in commands::critical(cx) {
        let files = failing_files(cx, &check);
        let since = cx.state.read(|state| state.critical.failing_since.get(&check.id()).copied());
        if files.is_empty() || !query.takes(cx, since.unwrap_or_default()) {
            continue;
        }
        let headline = say::still_failing(check.rule.show(), some_of(&files, MAX_NAMED));
        problems.extend(match query {
            ProblemQuery::Status => Some(headline),
            ProblemQuery::TurnEnd => {
                run(cx, &check, &files).await.map(|output| Text::lines([headline, output]))
            }
        });
    }
    problems
}

fn failing_files(cx: &CallContext, check: &Check) -> BTreeSet<RelPath> {
    cx.state.read(|state| state.critical.failing.get(&check.id()).cloned()).unwrap_or_default()
}

/// The files that stay writable, since a check fails for them.
pub(super) fn all_failing_files(cx: &CallContext) -> BTreeSet<RelPath> {
    commands::critical(cx).iter().flat_map(|check| failing_files(cx, check)).collect()
}

/// Runs `check` for `files`, clears those that pass, and gives the output of the rest.
async fn run(cx: &CallContext, check: &Check<'_>, files: &BTreeSet<RelPath>) -> Option<Text> {
    let (passed, output) = check.run(cx, files, &failing_files(cx, check)).await;
    cx.state.update(|state| {
        let failing = &mut state.critical.failing;
        failing.entry(check.id()).or_default().retain(|file| !passed.contains(file));
        failing.retain(|_, files| !files.is_empty());
    });
    output
}

/// Puts to the person the commands that a write to `paths` would run and that they have not seen.
pub(super) fn untrusted(cx: &CallContext, paths: &[&Touched]) -> Option<Objection> {
    let covers = |check: &Check, path: &Touched| {
        let name = cx.workspace.name_of(&path.hit.file);
        name.is_some_and(|name| check.place(cx, &name).is_some())
    };
    let (mut file, mut shown, mut accepts) = (None, Vec::new(), Vec::new());
    for check in commands::critical(cx) {
        if let Some(path) = paths.iter().find(|path| covers(&check, path))
            && let Some(consent) = check.lacks(cx)
        {
            file.get_or_insert(&path.hit.name);
            shown.push(check.describe());
            accepts.push(Acceptance::Run(consent));
        }
    }
    let (reason, code) = (say::check_untrusted(file?, shown.join("\n")), Code::StrictGateUntrusted);
    let question = Objection::ask(GateName::CriticalPaths, code, reason, say::how_to_trust());
    Some(Objection { accepts, ..question })
}

/// Refuses a write to `other`, which is no repair, while a check fails.
pub(super) async fn before(cx: &CallContext, other: &Touched) -> Result<(), Objection> {
    for check in commands::critical(cx) {
        let files = failing_files(cx, &check);
        // It may have been mended in a file that is not protected.
        if !files.is_empty()
            && let Some(output) = run(cx, &check, &files).await
        {
            let command = check.rule.show();
            let reason = say::check_blocks(&other.hit.name, &command, output);
            let fix = say::check_ways_out(command, some_of(failing_files(cx, &check), MAX_NAMED));
            return Err(deny(Code::StrictGateCriticalPath, reason, fix));
        }
    }
    Ok(())
}

pub(super) async fn after(cx: &CallContext, written: &[RelPath]) -> Vec<Notice> {
    let mut due = Vec::new();
    for check in commands::critical(cx) {
        let covered = written.iter().filter(|file| check.place(cx, file).is_some());
        let files: BTreeSet<_> = covered.cloned().collect();
        if !files.is_empty() && check.lacks(cx).is_none() {
            // Marked first, so that a check that is cancelled or killed has not passed.
            let since = cx.now();
            cx.state.update(|state| {
                if !state.critical.failing.contains_key(&check.id()) {
                    state.critical.failing_since.insert(check.id(), since);
                }
                state.critical.failing.entry(check.id()).or_default().extend(files.clone());
            });
            due.push((check, files));
        }
    }
    cx.state.flush().await;
    let mut notices = Vec::new();
    for (check, files) in due {
        if let Some(output) = run(cx, &check, &files).await {
            let failing = some_of(failing_files(cx, &check), MAX_NAMED);
            let text = say::check_failed(check.rule.show(), failing, output);
            notices.push(Notice::new(Event::CheckFailed, text).about(files));
        }
    }
    notices
}
