//! The old failures of a workspace's checks, kept so that a new conversation has heard of them.
//! They are in `old-failures/<hash of the workspace>.json`.

use std::collections::BTreeMap;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::config::store::StoredFile;
use crate::context::Context;
use crate::context::checks::Check;
use crate::ledger::time_of_bookmark;
use crate::ledger::timeline::{Timeline, TurnState};
use crate::session::check_runs::{Age, CheckRun, FailingTest};
use crate::sys::text::digest;
use crate::workspace::disk;

/// How long after a mend its rewind is looked for, in nanoseconds. A look reads each record since.
const A_DAY: i64 = 24 * 3600 * 1_000_000_000;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct KnownFailures {
    /// By the id of a check, its latest run with old failures, without those that have since gone.
    runs: BTreeMap<String, CheckRun>,
    /// By the id of a check, the latest turn that mended some.
    mends: BTreeMap<String, Mend>,
}

#[derive(Serialize, Deserialize)]
struct Mend {
    /// The turn's first record.
    record: String,
    before: CheckRun,
}

fn file(cx: &Context) -> StoredFile<'_, KnownFailures> {
    let name = format!("old-failures/{:.32}.json", digest([&*cx.workspace.real]));
    StoredFile::named(&cx.services.data_dir, &name)
}

/// The failures that a turn has mended are back once that turn has been taken back.
fn read(cx: &Context) -> KnownFailures {
    let KnownFailures { mut runs, mut mends } = file(cx).read_cache().unwrap_or_default();
    let now = disk::nanoseconds(SystemTime::now());
    mends.retain(|_, mend| time_of_bookmark(&mend.record).is_some_and(|at| now - at < A_DAY));
    let is_taken_back = |_: &String, Mend { record, .. }: &mut Mend| {
        let timeline = Timeline::new(cx.services.ledger.records_since(&cx.started_in(), record));
        let first = timeline.records.iter().find(|one| one.name == *record);
        first.is_some_and(|first| timeline.state(&first.call) == TurnState::TakenBack)
    };
    runs.extend(mends.extract_if(.., is_taken_back).map(|(check, mend)| (check, mend.before)));
    KnownFailures { runs, mends }
}

pub(super) fn runs(cx: &Context) -> Vec<CheckRun> {
    read(cx).runs.into_values().collect()
}

/// `run` is the latest of `check`. A failure that it clears is forgotten, so that the agent answers
/// for it if it comes back.
pub(super) fn note(cx: &Context, check: &Check, run: &CheckRun) {
    let mut known = read(cx);
    if let Some(old) = known.runs.get(&check.id())
        && old.failed_tests().any(|test| run.clears(old, test))
        && let Some(record) = cx.notes_of(cx.turn()).first_record
        && known.mends.get(&check.id()).is_none_or(|mend| mend.record != record)
    {
        known.mends.insert(check.id(), Mend { record, before: old.clone() });
    }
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
