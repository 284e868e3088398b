//! `criticalChecks`: a command stands in for the spec. While it fails, only the files written since
//! it last passed may change.

use std::collections::{BTreeMap, BTreeSet};

use super::commands::{self, Check};
use super::protection::Touched;
use super::{deny, say};
use crate::gates::{Acceptance, Case, Notice, Objection, Survey};
use crate::journal::{Code, Event, GateName};
use crate::messages::Text;
use crate::sys::text::some_of;
use crate::workspace::RelPath;

const MAX_NAMED: usize = 20;

/// By [`Check::id`], the files that have been written and have not passed it since.
pub(super) type Failing = BTreeMap<String, BTreeSet<RelPath>>;

/// The checks for a file in the workspace. One outside it needs a spec.
pub(crate) fn covering<'a>(case: &'a Case, file: &str) -> Vec<Check<'a>> {
    let (name, mut checks) = (case.workspace.name_of(file), commands::critical(case));
    checks.retain(|check| name.as_ref().is_some_and(|name| check.place(case, name).is_some()));
    checks
}

/// Whether a protected file needs a spec. A project's check cannot lift what the profile demands.
pub(crate) fn needs_spec(case: &Case, file: &str) -> bool {
    let checks = covering(case, file);
    checks.is_empty()
        || checks.iter().any(|check| check.rule.with_spec)
        || (checks.iter().all(|check| check.layer.is_some()) && profile_protects(case, file))
}

pub(super) fn profile_protects(case: &Case, file: &str) -> bool {
    let file = case.workspace.under_real_root(file);
    case.config.critical.globs().any(|globs| case.project.cover(globs).covers(&file))
}

pub(super) async fn open_problems(case: &Case, survey: Survey) -> Vec<Text> {
    let mut problems = Vec::new();
    for check in commands::critical(case) {
        let files = failing_files(case, &check);
        let since = case.state.read(|state| state.critical.failing_since.get(&check.id()).copied());
        if files.is_empty() || !survey.takes(case, since.unwrap_or_default()) {
            continue;
        }
        let headline = say::still_failing(check.rule.show(), some_of(&files, MAX_NAMED));
        problems.extend(match survey {
            Survey::Status => Some(headline),
            Survey::TurnEnd => {
                run(case, &check, &files).await.map(|output| Text::lines([headline, output]))
            }
        });
    }
    problems
}

fn failing_files(case: &Case, check: &Check) -> BTreeSet<RelPath> {
    case.state.read(|state| state.critical.failing.get(&check.id()).cloned()).unwrap_or_default()
}

/// The files that stay writable, since a check fails for them.
pub(super) fn all_failing_files(case: &Case) -> BTreeSet<RelPath> {
    commands::critical(case).iter().flat_map(|check| failing_files(case, check)).collect()
}

/// Runs `check` for `files`, clears those that pass, and gives the output of the rest.
async fn run(case: &Case, check: &Check<'_>, files: &BTreeSet<RelPath>) -> Option<Text> {
    let (passed, output) = check.run(case, files, &failing_files(case, check)).await;
    case.state.update(|state| {
        let failing = &mut state.critical.failing;
        failing.entry(check.id()).or_default().retain(|file| !passed.contains(file));
        failing.retain(|_, files| !files.is_empty());
    });
    output
}

/// Puts to the person the commands that a write to `paths` would run and that they have not seen.
pub(super) fn untrusted(case: &Case, paths: &[&Touched]) -> Option<Objection> {
    let covers = |check: &Check, path: &Touched| {
        let name = case.workspace.name_of(&path.hit.file);
        name.is_some_and(|name| check.place(case, &name).is_some())
    };
    let (mut file, mut shown, mut accepts) = (None, Vec::new(), Vec::new());
    for check in commands::critical(case) {
        if let Some(path) = paths.iter().find(|path| covers(&check, path))
            && let Some(consent) = check.lacks(case)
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
pub(super) async fn before(case: &Case, other: &Touched) -> Result<(), Objection> {
    for check in commands::critical(case) {
        let files = failing_files(case, &check);
        // It may have been mended in a file that is not protected.
        if !files.is_empty()
            && let Some(output) = run(case, &check, &files).await
        {
            let command = check.rule.show();
            let reason = say::check_blocks(&other.hit.name, &command, output);
            let fix = say::check_ways_out(command, some_of(failing_files(case, &check), MAX_NAMED));
            return Err(deny(Code::StrictGateCriticalPath, reason, fix));
        }
    }
    Ok(())
}

pub(super) async fn after(case: &Case, written: &[RelPath]) -> Vec<Notice> {
    let mut due = Vec::new();
    for check in commands::critical(case) {
        let covered = written.iter().filter(|file| check.place(case, file).is_some());
        let files: BTreeSet<_> = covered.cloned().collect();
        if !files.is_empty() && check.lacks(case).is_none() {
            // Marked first, so that a check that is cancelled or killed has not passed.
            let since = case.moment();
            case.state.update(|state| {
                if !state.critical.failing.contains_key(&check.id()) {
                    state.critical.failing_since.insert(check.id(), since);
                }
                state.critical.failing.entry(check.id()).or_default().extend(files.clone());
            });
            due.push((check, files));
        }
    }
    case.state.settle().await;
    let mut notices = Vec::new();
    for (check, files) in due {
        if let Some(output) = run(case, &check, &files).await {
            let failing = some_of(failing_files(case, &check), MAX_NAMED);
            let text = say::check_failed(check.rule.show(), failing, output);
            notices.push(Notice::new(Event::CheckFailed, text).about(files));
        }
    }
    notices
}
