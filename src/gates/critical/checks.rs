//! `criticalChecks`: a command stands in for the spec. While it fails, only the files written since
//! it last passed may change.

use std::collections::{BTreeMap, BTreeSet};

use super::protection::Touched;
use super::{deny, say};
use crate::config::CommandRule;
use crate::gates::{Case, Notice, Objection, Survey};
use crate::journal::{Code, Event, Work};
use crate::messages::Text;
use crate::sys::text::{cut_middle, some_of};
use crate::workspace::{RealPath, RelPath, disk};

const OUTPUT_BYTES: usize = 4000;
/// Of a command with `{file}`, the runs whose output is quoted.
const MAX_QUOTED: usize = 3;
const MAX_NAMED: usize = 20;

/// By command, the files that have been written and have not passed it since.
pub(super) type Failing = BTreeMap<String, BTreeSet<RelPath>>;

/// The check for a file in the workspace. One outside it needs a spec.
pub(crate) fn covering<'a>(case: &'a Case, file: &str) -> Option<&'a CommandRule> {
    let name = case.workspace.name_of(file)?;
    case.config.critical.checks.iter().find(|check| place(case, check, &name).is_some())
}

/// Where `check` runs for a file that it covers: the workspace, or its twin in a worktree.
fn place(case: &Case, check: &CommandRule, file: &RelPath) -> Option<RealPath> {
    let cover = case.project.cover(&check.globs);
    cover.find(&case.workspace.real.join(file)).map(|(root, _)| root.clone())
}

pub(super) async fn open_problems(case: &Case, survey: Survey) -> Vec<Text> {
    let mut problems = Vec::new();
    for check in &case.config.critical.checks {
        let (command, files) = (check.show(), failing_files(case, check));
        let since = case.state.read(|state| state.critical.failing_since.get(&command).copied());
        if files.is_empty() || !survey.takes(case, since.unwrap_or_default()) {
            continue;
        }
        let headline = say::still_failing(&command, some_of(&files, MAX_NAMED));
        problems.extend(match survey {
            Survey::Status => Some(headline),
            Survey::TurnEnd => {
                run(case, check, &files).await.map(|output| Text::lines([headline, output]))
            }
        });
    }
    problems
}

fn failing_files(case: &Case, check: &CommandRule) -> BTreeSet<RelPath> {
    case.state.read(|state| state.critical.failing.get(&check.show()).cloned()).unwrap_or_default()
}

/// The output of `check` if it fails. One that cannot run has not passed.
async fn failure(case: &Case, check: &CommandRule, root: &RealPath, file: &str) -> Option<Text> {
    let cwd = if *root == case.workspace.real { &case.workspace.root } else { &**root };
    let (services, job) = (&case.services, check.job(cwd, file));
    let ended =
        services.children.run_as_agent(&*services.host, &case.call.place.session, job).await;
    case.count(Work::SpecChecked);
    match ended {
        Ok(finished) if finished.code == 0 => None,
        Ok(finished) => {
            Some(say::check_output(finished.code, cut_middle(&finished.output(), OUTPUT_BYTES)))
        }
        Err(unfinished) => Some(unfinished.text(&check.show())),
    }
}

/// Runs `check` for `files`. Gives those of `covered` that have passed, and the output of the rest.
pub(super) async fn run_for(
    case: &Case,
    check: &CommandRule,
    files: &BTreeSet<RelPath>,
    covered: &BTreeSet<RelPath>,
) -> (BTreeSet<RelPath>, Option<Text>) {
    let (mut passed, mut outputs) = (BTreeSet::new(), Vec::new());
    let root_of = |file| place(case, check, file).unwrap_or_else(|| case.workspace.real.clone());
    if check.takes_file() {
        for file in files {
            let (root, real) = (root_of(file), case.workspace.real.join(file));
            // A file that has gone could never pass.
            let name = root.name_of(&real).filter(|_| disk::is_file(&real));
            let output = match name {
                Some(name) => failure(case, check, &root, name.as_str()).await,
                None => None,
            };
            match output {
                Some(output) => outputs.push(output),
                None => passed.extend([file.clone()]),
            }
        }
    } else {
        for root in files.iter().map(root_of).collect::<BTreeSet<_>>() {
            match failure(case, check, &root, "").await {
                Some(output) => outputs.push(output),
                None => passed.extend(covered.iter().filter(|file| root_of(file) == root).cloned()),
            }
        }
    }
    (passed, (!outputs.is_empty()).then(|| Text::lines(outputs.into_iter().take(MAX_QUOTED))))
}

/// Runs `check` for `files`, clears those that pass, and gives the output of the rest.
async fn run(case: &Case, check: &CommandRule, files: &BTreeSet<RelPath>) -> Option<Text> {
    let (passed, output) = run_for(case, check, files, &failing_files(case, check)).await;
    case.state.update(|state| {
        let failing = &mut state.critical.failing;
        failing.entry(check.show()).or_default().retain(|file| !passed.contains(file));
        failing.retain(|_, files| !files.is_empty());
    });
    output
}

/// Refuses a write to any other protected file while a check fails.
pub(super) async fn before(case: &Case, paths: &[&Touched]) -> Result<(), Objection> {
    let checks = &case.config.critical.checks;
    let repairable: BTreeSet<_> =
        checks.iter().flat_map(|check| failing_files(case, check)).collect();
    let is_repair = |path: &Touched| {
        case.workspace.name_of(&path.hit.file).is_some_and(|name| repairable.contains(&name))
    };
    let Some(other) = paths.iter().find(|path| !is_repair(path)) else {
        return Ok(());
    };
    for check in checks {
        let files = failing_files(case, check);
        // It may have been mended in a file that is not protected.
        if !files.is_empty()
            && let Some(output) = run(case, check, &files).await
        {
            let reason = say::check_blocks(&other.hit.name, check.show(), output);
            let fix =
                say::check_ways_out(check.show(), some_of(failing_files(case, check), MAX_NAMED));
            return Err(deny(Code::StrictGateCriticalPath, reason, fix));
        }
    }
    Ok(())
}

pub(super) async fn after(case: &Case, written: &[RelPath]) -> Vec<Notice> {
    let mut due = Vec::new();
    for check in &case.config.critical.checks {
        let covered = written.iter().filter(|file| place(case, check, file).is_some());
        let files: BTreeSet<_> = covered.cloned().collect();
        if !files.is_empty() {
            // Marked first, so that a check that is cancelled or killed has not passed.
            let since = case.moment();
            case.state.update(|state| {
                if !state.critical.failing.contains_key(&check.show()) {
                    state.critical.failing_since.insert(check.show(), since);
                }
                state.critical.failing.entry(check.show()).or_default().extend(files.clone());
            });
            due.push((check, files));
        }
    }
    case.state.settle().await;
    let mut notices = Vec::new();
    for (check, files) in due {
        if let Some(output) = run(case, check, &files).await {
            let text = say::check_failed(
                check.show(),
                some_of(failing_files(case, check), MAX_NAMED),
                output,
            );
            notices.push(Notice::new(Event::CheckFailed, text).about(files));
        }
    }
    notices
}
