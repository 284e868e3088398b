//! Notices protected files that changed during a call that we could not see into.

use std::sync::Mutex;
use std::time::Instant;

use super::{Protection, spec};
use crate::bounded::Bounded;
use crate::call::{Gate, Notice};
use crate::effects::Why;
use crate::gates::Case;
use crate::messages;
use crate::runtime::{blocking, lock};
use crate::text::{Digest, digest};
use crate::workspace::disk::{self, Stamp, TooManyFiles};

/// A longer file is known by this much of it, and its length.
const HASHED_BYTES: usize = 8 << 20;
const MAX_NAMED: usize = 10;

/// Content hashes by stamp, so that a file is read only when it has changed, and when each was last accounted for.
#[derive(Default)]
pub(crate) struct Fingerprints {
    hashes: Mutex<Bounded<String, (Stamp, Digest), 50_000>>,
    accounted: Mutex<Bounded<String, Instant, 4096>>,
}

impl Fingerprints {
    fn of(&self, file: &str) -> Option<Digest> {
        let stamp = disk::stamp(file)?;
        if let Some((_, hash)) = lock(&self.hashes).get(file).filter(|(then, _)| *then == stamp) {
            return Some(*hash);
        }
        let length = std::fs::metadata(file).ok()?.len().to_le_bytes();
        let hash = digest([disk::head(file, HASHED_BYTES).ok()?.as_slice(), &length]);
        lock(&self.hashes).put(file.to_owned(), (stamp, hash));
        Some(hash)
    }

    /// A change that was admitted or reported is no news to a call that ran around it, such as a subagent's parent.
    pub(super) fn account_for(&self, file: &str) {
        lock(&self.accounted).put(file.to_owned(), Instant::now());
    }
}

/// The protected files before a call.
pub(crate) struct Snapshot {
    taken: Instant,
    files: Result<Vec<(String, Digest)>, TooManyFiles>,
}

fn take(case: &Case) -> Snapshot {
    let taken = Instant::now();
    let files = Protection::of(case).files(case).map(|hits| {
        let files = hits
            .iter()
            .map(|hit| case.workspace.absolute(&hit.name))
            .filter(|file| !spec::is_lean(file));
        files
            .filter_map(|file| case.services.fingerprints.of(&file).map(|hash| (file, hash)))
            .collect()
    });
    Snapshot { taken, files }
}

pub(crate) async fn before(case: &Case) -> Option<Snapshot> {
    let unseen = case.effects.concern(Why::Opaque).is_some()
        || (case.effects.shell && case.effects.has_side_effects());
    if unseen && !Protection::of(case).is_empty() {
        Some(blocking(|| take(case)).await)
    } else {
        None
    }
}

pub(crate) async fn after(case: &Case, snapshot: Option<Snapshot>) -> Option<Notice> {
    // A background job or a terminal goes on after its call, so its snapshot is compared again when it is polled.
    let polls = matches!(
        case.call.tool.as_str(),
        "job_output" | "job_list" | "job_kill" | "terminal_read" | "terminal_close"
    );
    let goes_on = polls
        || case.call.tool == "terminal_send"
        || case.call.arguments.get("run_in_background").is_some_and(|flag| flag == true);
    let earlier = if goes_on { case.session().critical.background.take() } else { None };
    let snapshot = earlier.or(snapshot)?;
    let notice = blocking(|| {
        let Ok(files) = &snapshot.files else {
            let first_time = !std::mem::replace(&mut case.session().critical.told_unwatched, true);
            return first_time.then(|| {
                messages::critical::unwatched(messages::limits::too_many_files(disk::MAX_ENTRIES))
            });
        };
        let prints = &case.services.fingerprints;
        let accounted = |file: &String| {
            lock(&prints.accounted).peek(file).is_some_and(|when| *when >= snapshot.taken)
        };
        let changed = files
            .iter()
            .filter(|(file, hash)| prints.of(file) != Some(*hash))
            .map(|(file, _)| file);
        let changed: Vec<_> =
            changed.filter(|file| !accounted(file) && !spec::has_passed(case, file)).collect();
        for file in changed.iter() {
            prints.account_for(file);
        }
        case.session().counters.unseen_changes += changed.len() as u64;
        let names: Vec<_> = changed
            .iter()
            .take(MAX_NAMED)
            .map(|file| case.workspace.show(file))
            .chain((changed.len() > MAX_NAMED).then_some("…"))
            .collect();
        (!changed.is_empty()).then(|| messages::critical::changed_unseen(names.join(", ")))
    })
    .await;
    if goes_on {
        let fresh = blocking(|| take(case)).await;
        case.session().critical.background = Some(fresh);
    }
    notice.map(|text| Notice { gate: Gate::CriticalPaths, event: "protected-change", text })
}
