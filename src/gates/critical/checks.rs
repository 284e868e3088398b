//! `criticalChecks`: a command stands in for the spec. While it fails, only the files written since it last passed
//! may change.

use std::collections::{BTreeMap, BTreeSet};

use crate::call::{Gate, Notice, Objection};
use crate::config::CommandRule;
use crate::gates::Case;
use crate::messages::{self, Text};
use crate::text::cut_middle;

const OUTPUT_BYTES: usize = 4000;

/// For each failing command, the files written since it last passed. A subagent shares this with its root session.
pub(super) type Failing = BTreeMap<Vec<String>, BTreeSet<String>>;

pub(crate) fn covering<'a>(case: &'a Case, name: &'a str) -> impl Iterator<Item = &'a CommandRule> {
    case.config
        .gate
        .critical_checks
        .iter()
        .filter(move |check| check.globs.find(name, case.workspace.folds_case()).is_some())
}

/// Runs `check`, records the outcome, and gives its output if it fails. One that cannot run has not passed.
async fn run(case: &Case, check: &CommandRule, written: BTreeSet<String>) -> Option<Text> {
    let services = &case.services;
    let job = check.job(&case.workspace.root, written.first().map_or("", String::as_str));
    let failure = match services
        .children
        .run_as_agent(&*services.host, &case.call.place.session, job)
        .await
    {
        Ok(finished) if finished.code == 0 => None,
        Ok(finished) => Some(messages::critical::check_output(
            finished.code,
            cut_middle(&finished.output(), OUTPUT_BYTES),
        )),
        Err(unfinished) => Some(unfinished.text(&check.show())),
    };
    case.session().counters.spec_checks += 1;
    let failing = &mut case.root().critical.failing;
    if failure.is_some() {
        failing.entry(check.argv.clone()).or_default().extend(written)
    } else {
        drop(failing.remove(&check.argv))
    }
    failure
}

fn files(case: &Case, check: &CommandRule) -> String {
    case.root()
        .critical
        .failing
        .get(&check.argv)
        .into_iter()
        .flatten()
        .cloned()
        .collect::<Vec<_>>()
        .join(", ")
}

pub(super) async fn before(case: &Case, names: &[&str]) -> Result<(), Objection> {
    let failing = case.root().critical.failing.clone();
    let Some(other) =
        names.iter().find(|name| !failing.values().any(|written| written.contains(**name)))
    else {
        return Ok(());
    };
    for (check, written) in case
        .config
        .gate
        .critical_checks
        .iter()
        .filter_map(|check| Some((check, failing.get(&check.argv)?)))
    {
        // It may have been mended in a file that is not protected.
        if let Some(output) = run(case, check, written.clone()).await {
            let reason = messages::critical::check_blocks(other, check.show(), output);
            return Err(Objection::deny(
                Gate::CriticalPaths,
                super::CODE,
                reason,
                messages::critical::check_ways_out(check.show(), files(case, check)),
            ));
        }
    }
    Ok(())
}

pub(super) async fn after(case: &Case, names: &[String]) -> Vec<Notice> {
    let mut notices = Vec::new();
    for check in &case.config.gate.critical_checks {
        let covered =
            |name: &&String| check.globs.find(name, case.workspace.folds_case()).is_some();
        let written: BTreeSet<_> = names.iter().filter(covered).cloned().collect();
        if !written.is_empty()
            && let Some(output) = run(case, check, written).await
        {
            let text = messages::critical::check_failed(check.show(), files(case, check), output);
            notices.push(Notice { gate: Gate::CriticalPaths, event: "check-failed", text });
        }
    }
    notices
}
