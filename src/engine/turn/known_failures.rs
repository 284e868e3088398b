//! The old failures of a workspace's checks, kept so that a new conversation has heard of them.
//! They are in `old-failures/<hash of the workspace>.json`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::config::store::StoredFile;
use crate::context::Context;
use crate::context::checks::Check;
use crate::session::check_runs::{Age, CheckRun, FailingTest};
use crate::sys::text::digest;

#[derive(Default, Serialize, Deserialize)]
struct KnownFailures {
    /// By the id of a check, its latest run with old failures, without those that have since gone.
    runs: BTreeMap<String, CheckRun>,
}

fn file(cx: &Context) -> StoredFile<'_, KnownFailures> {
    let name = format!("old-failures/{:.32}.json", digest([&*cx.workspace.real]));
    StoredFile::named(&cx.services.data_dir, &name)
}

pub(super) fn runs(cx: &Context) -> Vec<CheckRun> {
    file(cx).read_cache().unwrap_or_default().runs.into_values().collect()
}

/// `run` is the latest of `check`. A failure that it clears is forgotten, so that the agent answers
/// for it if it comes back.
pub(super) fn note(cx: &Context, check: &Check, run: &CheckRun) {
    let mut known = file(cx).read_cache().unwrap_or_default();
    if run.failed_tests().any(|test| run.age_of(test) == Age::Old) {
        known.runs.insert(check.id(), run.clone());
    } else if let Some(old) = known.runs.remove(&check.id()) {
        let stays = |test: &&FailingTest| !run.clears(&old, Some(test));
        let failing: Vec<_> = old.failing.iter().filter(stays).cloned().collect();
        let unnamed = old.unnamed.filter(|_| !run.clears(&old, None));
        if !failing.is_empty() || unnamed.is_some() {
            known.runs.insert(check.id(), CheckRun { failing, unnamed, ..old });
        }
    } else {
        return;
    }
    // Without the file, a failure's age is only unknown, which is not worth a notice.
    let _ = file(cx).write(&known);
}
