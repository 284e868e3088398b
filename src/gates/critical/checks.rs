//! `criticalChecks`: a command stands in for the spec. While it fails, only the files written since
//! it last passed may change.

use std::collections::{BTreeMap, BTreeSet};

use super::protection::Touched;
use super::{deny, say};
use crate::config::CommandRule;
use crate::gates::{Case, Notice, Objection};
use crate::journal::{Code, Event, Work};
use crate::messages::Text;
use crate::sys::text::{cut_middle, some_of};
use crate::workspace::{RelPath, disk};

const OUTPUT_BYTES: usize = 4000;
/// Of a command with `{file}`, the runs whose output is quoted.
const MAX_QUOTED: usize = 3;
const MAX_NAMED: usize = 20;

/// By command, the files that have been written and have not passed it since.
pub(super) type Failing = BTreeMap<String, BTreeSet<RelPath>>;

pub(crate) fn covering<'a>(case: &'a Case, file: &RelPath) -> Option<&'a CommandRule> {
    case.config
        .critical
        .checks
        .iter()
        .find(|check| case.workspace.covering(&check.globs, file).is_some())
}

fn failing_files(case: &Case, check: &CommandRule) -> BTreeSet<RelPath> {
    case.state.read(|state| state.critical.failing.get(&check.show()).cloned()).unwrap_or_default()
}

/// The output of `check` if it fails. One that cannot run has not passed.
async fn failure(case: &Case, check: &CommandRule, file: &str) -> Option<Text> {
    let (services, job) = (&case.services, check.job(&case.workspace.root, file));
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

/// Runs `check` for `files`, clears those that pass, and gives the output of the rest.
async fn run(case: &Case, check: &CommandRule, files: &BTreeSet<RelPath>) -> Option<Text> {
    let (mut passed, mut outputs) = (BTreeSet::new(), Vec::new());
    if check.takes_file() {
        for file in files {
            // A file that has gone could never pass.
            let exists = disk::is_file(&case.workspace.file(file));
            match if exists { failure(case, check, file.as_str()).await } else { None } {
                Some(output) => outputs.push(output),
                None => passed.extend([file.clone()]),
            }
        }
    } else {
        let covered = failing_files(case, check);
        match failure(case, check, "").await {
            Some(output) => outputs.push(output),
            None => passed = covered,
        }
    }
    case.state.update(|state| {
        let failing = &mut state.critical.failing;
        failing.entry(check.show()).or_default().retain(|file| !passed.contains(file));
        failing.retain(|_, files| !files.is_empty());
    });
    (!outputs.is_empty()).then(|| Text::lines(outputs.into_iter().take(MAX_QUOTED)))
}

/// Refuses a write to any other protected file while a check fails.
pub(super) async fn before(case: &Case, paths: &[&Touched]) -> Result<(), Objection> {
    let checks = &case.config.critical.checks;
    let repairable: BTreeSet<_> =
        checks.iter().flat_map(|check| failing_files(case, check)).collect();
    let Some(other) = paths.iter().find(|path| !repairable.contains(&path.hit.name)) else {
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
        let covered =
            written.iter().filter(|file| case.workspace.covering(&check.globs, file).is_some());
        let files: BTreeSet<_> = covered.cloned().collect();
        if !files.is_empty() {
            // Marked first, so that a check that is cancelled or killed has not passed.
            case.state.update(|state| {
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
