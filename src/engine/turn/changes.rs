//! What a turn's records add up to. The report's parts and the turn's review share one of these, so
//! that each file is read and compared once, under one deadline for them all.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::check::Language;
use crate::context::Context;
use crate::diff::Comparison;
use crate::ledger::{Attribution, FileChange, NetChange, Record};
use crate::messages::{Text, ledger, report as say};
use crate::sys::runtime::lock;
use crate::workspace::RealPath;
use crate::workspace::git::BlobId;

/// An unoptimised build is far slower.
const TIME_FOR_ALL_FILES: Duration =
    Duration::from_secs(if cfg!(debug_assertions) { 60 } else { 3 });
/// Texts beyond this much are not kept, and are read again if they are asked for again.
const MAX_KEPT_BYTES: usize = 64 << 20;

/// The content before and after each step, which is all that a comparison depends on.
type Versions = Vec<[Option<BlobId>; 2]>;

#[derive(Default)]
struct Compared {
    by_versions: HashMap<Versions, Result<Arc<Comparison>, Text>>,
    bytes: usize,
}

/// Make one just before it is used, since its time starts to run at once.
pub(crate) struct TurnChanges<'a> {
    pub cx: &'a Context,
    /// Those of the turn, oldest first.
    pub records: &'a [&'a Record],
    /// Past this, no more files are read.
    pub deadline: Instant,
    scratch: HashSet<RealPath>,
    compared: Mutex<Compared>,
    /// With why.
    unexamined: Mutex<BTreeMap<RealPath, Text>>,
}

impl<'a> TurnChanges<'a> {
    pub(crate) fn new(cx: &'a Context, records: &'a [&'a Record]) -> Self {
        Self {
            cx,
            records,
            deadline: Instant::now() + TIME_FOR_ALL_FILES,
            scratch: scratch_files(records),
            compared: Mutex::default(),
            unexamined: Mutex::default(),
        }
    }

    /// The net change to each file, by its path, from the changes that count. A move is one change,
    /// under the new path. A scratch file is left out, even if only its end counts.
    pub(crate) fn files(
        &self,
        counts: impl Fn(&Record, &FileChange) -> bool,
    ) -> Vec<NetChange<'a>> {
        let mut all = NetChange::of(self.records, counts);
        all.retain(|net| !self.is_scratch(&net.file));
        NetChange::join_moves(all, |net| self.compare(net).is_ok_and(|texts| texts.are_alike()))
    }

    /// Whether the turn made the file and removed it again.
    pub(crate) fn is_scratch(&self, file: &RealPath) -> bool {
        self.scratch.contains(file)
    }

    /// The file's texts with their diff, or why there are none. They are not masked.
    pub(crate) fn compare(&self, net: &NetChange) -> Result<Arc<Comparison>, Text> {
        let found = self.compare_once(net);
        // Nobody expects a film or an archive to be read, so only a source is worth a mention.
        if let Err(why) = &found
            && *why != ledger::not_text()
            && net.before().is_some()
            && Language::is_possible(&net.file)
        {
            lock(&self.unexamined).insert(net.file.clone(), why.clone());
        }
        found
    }

    fn compare_once(&self, net: &NetChange) -> Result<Arc<Comparison>, Text> {
        let versions = net.steps.iter().map(|(_, step)| [step.id_before(), step.id_after()]);
        let versions: Versions = versions.collect();
        if let Some(known) = lock(&self.compared).by_versions.get(&versions) {
            return known.clone();
        }
        if !self.has_time_for(&net.file) {
            return Err(say::no_time_to_compare());
        }
        let found = net.texts(&self.cx.services.ledger).map(Comparison::of).map(Arc::new);
        let mut compared = lock(&self.compared);
        if compared.bytes < MAX_KEPT_BYTES {
            compared.bytes += found.as_ref().map_or(0, |one| one.before.len() + one.after.len());
            compared.by_versions.insert(versions, found.clone());
        }
        found
    }

    /// Ask this before any other slow work on a file. If the answer is no, the report counts the
    /// file as not examined.
    pub(crate) fn has_time_for(&self, file: &RealPath) -> bool {
        let has_time = Instant::now() < self.deadline;
        if !has_time {
            lock(&self.unexamined).insert(file.clone(), say::no_time_to_compare());
        }
        has_time
    }

    /// The names of the files that could not be examined so far, each with why.
    pub(super) fn unexamined(&self) -> Vec<(String, Text)> {
        let all = lock(&self.unexamined);
        all.iter().map(|(file, why)| (self.cx.workspace.label(file), why.clone())).collect()
    }
}

/// A file that a pull brought, or that was moved in from elsewhere, was not made by the turn.
fn scratch_files(records: &[&Record]) -> HashSet<RealPath> {
    let mut was_made = HashMap::new();
    let mut scratch = HashSet::new();
    for record in records {
        for change in &record.files {
            let file = record.workspace.join(&change.path);
            let is_made = change.before.is_none()
                && !change.moved_in
                && change.attribution() != Attribution::Git;
            if *was_made.entry(file.clone()).or_insert(is_made) && change.after.is_none() {
                scratch.insert(file);
            } else {
                scratch.remove(&file);
            }
        }
    }
    scratch
}
