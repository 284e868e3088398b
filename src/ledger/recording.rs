//! Writes what a scan has found as records, one for each call or job that has a share in it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::time::SystemTime;

use super::change::{FileChange, FolderChange, Origin, Record};
use super::change_builder::{ChangeBuilder, Interval};
use super::claims::{Claim, Claimed, PossibleAuthors, join_renames};
use super::tracker::RunningCall;
use super::tree::{Difference, Differences, Folder};
use super::{Config, Doubt, Tracker};
use crate::sys::runtime::lock;
use crate::workspace::git::BlobId;
use crate::workspace::{RelPath, disk};

/// What jobs have changed is kept for the gates up to this many files.
const MAX_UNREPORTED: usize = 10_000;
/// In one record, the deleted names that were not followed.
const MAX_LOST: usize = 100;

pub(super) struct Recording<'a> {
    pub tracker: &'a Tracker,
    pub config: &'a Config,
    pub authors: &'a PossibleAuthors,
    pub found: &'a Differences,
    pub repos: &'a BTreeMap<RelPath, Interval>,
    /// When the last scan began. `None` for a file tool's scan, since such a tool moves nothing.
    pub since: Option<SystemTime>,
}

/// A change, and the call or job that it is recorded under.
struct Share<'a> {
    running: &'a Arc<RunningCall>,
    change: FileChange,
    /// It is ignored and nothing pointed at it, so no gate needs to see it.
    is_unasked: bool,
}

impl Claim<'_> {
    fn origin(&self) -> Origin {
        if self.doubt.is_some() { Origin::Unknown } else { Origin::Agent }
    }

    fn is_surely_of(&self, running: &Arc<RunningCall>) -> bool {
        Arc::ptr_eq(self.running, running) && self.doubt.is_none()
    }
}

impl<'a> Recording<'a> {
    /// `tree` is the workspace as the scan has left it.
    pub(super) fn write(&self, tree: &mut Folder) {
        let copies = copied_content(tree, self.found);
        let born = |name: &RelPath| disk::born(&self.tracker.file(name));
        for (place, mut round) in self.authors.share_out(&self.found.files).into_iter().enumerate()
        {
            join_renames(&mut round, born, self.since.map_or(0, disk::nanoseconds));
            let shares = self.shares(&round, &copies);
            for running in self.authors.all() {
                let mut record = self.tracker.record_of(running.call.clone());
                if place == 0 {
                    record.folders = self.folders_of(running, &round);
                    self.add_lasting_effects(running, &mut record);
                }
                let own = shares.iter().filter(|share| Arc::ptr_eq(share.running, running));
                self.write_for(running, record, &own.collect::<Vec<_>>());
            }
        }
    }

    fn shares(&self, round: &[Claimed<'a>], copies: &HashSet<BlobId>) -> Vec<Share<'a>> {
        let mut last_owners = lock(&self.tracker.last_owners);
        if !round.is_empty() {
            last_owners.catch_up(self.tracker);
        }
        let differences = || round.iter().map(|claimed| &claimed.difference);
        let builder = ChangeBuilder {
            root: &self.tracker.root,
            blobs: &self.tracker.blobs,
            config: self.config,
            last_owners: &last_owners,
            repos: self.repos,
            since: self.since.map_or(0, disk::nanoseconds),
            displaced: self.found.files.iter().filter(|one| one.before.is_some()).collect(),
        };
        let renames = builder.renames();
        // Where ignored files come and go together, a database may be managing them.
        let written = differences().filter(|one| one.ignored && one.after.is_some());
        let in_use: HashSet<_> = written.filter_map(|one| one.path.parents().next()).collect();
        let share = |Claimed { difference, claim }: &Claimed<'a>| {
            let (Difference { path, after, .. }, running) = (difference, claim.running);
            let named = claim.is_foreseen && lock(&running.coverage).names(path);
            let mut change = builder.change(difference, claim.origin(), named, &renames);
            // A record with no reason for its doubt has always meant that others were at work.
            let is_doubtful = change.origin == Origin::Unknown;
            change.doubt = claim.doubt.filter(|doubt| is_doubtful && *doubt != Doubt::Concurrent);
            change.copied |= after.is_some_and(|after| copies.contains(&after.id));
            change.foreseen = running.foreseen.writes(path);
            // A file outside the workspace may well be a secret.
            change.ignored |= running.foreseen.is_outside;
            let is_unasked = change.ignored && !named && !running.foreseen.points_at(path);
            let folder = path.parents().next().unwrap_or_default();
            change.incidental = is_unasked && (after.is_some() || in_use.contains(&folder));
            (!is_unasked || change.before.is_some()).then_some(Share {
                running,
                change,
                is_unasked,
            })
        };
        round.iter().filter_map(share).collect()
    }

    /// A folder that came or went goes with the likeliest of the changes beneath it.
    fn folders_of(&self, running: &Arc<RunningCall>, round: &[Claimed<'a>]) -> Vec<FolderChange> {
        let mut beneath = HashMap::<RelPath, Claim>::new();
        for Claimed { difference, claim } in round.iter().filter(|_| !self.found.folders.is_empty())
        {
            for folder in difference.path.parents() {
                let likeliest = beneath.entry(folder).or_insert(*claim);
                if claim.doubt < likeliest.doubt {
                    *likeliest = *claim;
                }
            }
        }
        let mut changes = Vec::new();
        for folder in &self.found.folders {
            let alone = match folder.after {
                Some(_) => self.authors.of_new_folder(&folder.path),
                None => self.authors.of_sure_change(&folder.path),
            };
            let named = alone.filter(|claim| claim.is_foreseen);
            let claim = named.or(beneath.get(&folder.path).copied()).or(alone);
            if let Some(claim) = claim.filter(|claim| Arc::ptr_eq(claim.running, running)) {
                let (path, before, after) = (folder.path.clone(), folder.before, folder.after);
                changes.push(FolderChange { path, before, after, origin: claim.origin() });
            }
        }
        changes
    }

    /// What happened in git, and what was deleted that is not followed.
    fn add_lasting_effects(&self, running: &Arc<RunningCall>, record: &mut Record) {
        let is_own = |path: &RelPath| {
            self.authors.of_sure_change(path).is_some_and(|claim| claim.is_surely_of(running))
        };
        if is_own(&RelPath::default().child(".git")) {
            record.moved_head = self.repos.values().any(Interval::moved_head);
            record.moved_index = self.repos.values().any(Interval::moved_index);
            let mut moved = self.repos.values().filter(|one| one.moved_head() || one.moved_index());
            record.only_committed = record.moved_head && moved.all(Interval::only_committed);
            let repos = self.repos.iter();
            record.commits = repos
                .flat_map(|(root, repo)| repo.new_commits(root, running.call.started))
                .collect();
            record.refs =
                self.repos.iter().flat_map(|(root, repo)| repo.moved_refs(root)).collect();
        }
        if !running.call.manages_worktrees {
            let was_in_own =
                |path: &RelPath| path.parents().any(|above| running.foreseen.writes_file(&above));
            let lost = self.found.lost.iter().filter(|path| is_own(path) || was_in_own(path));
            record.lost = lost.take(MAX_LOST).cloned().collect();
        }
    }

    fn write_for(&self, running: &RunningCall, mut record: Record, shares: &[&Share]) {
        record.files = shares.iter().map(|share| share.change.clone()).collect();
        let has_changes = !record.files.is_empty() || !record.folders.is_empty();
        let has_used_git = record.moved_index || !record.commits.is_empty();
        if !has_changes && !has_used_git && !record.has_lasting_effect() {
            return;
        }
        record.is_outside = running.foreseen.is_outside;
        record.job = running.job.get().cloned();
        record.overlapped = self.authors.sessions_beside(running);
        record.branches =
            self.repos.iter().map(|(root, repo)| (root.clone(), repo.branch())).collect();
        let name = self.tracker.write(&record).0;
        let mut unreported = lock(&running.changes);
        unreported.records.push(name);
        if unreported.files.len() < MAX_UNREPORTED {
            let for_gates = shares.iter().filter(|share| !share.is_unasked);
            unreported.files.extend(for_gates.map(|share| share.change.clone()));
        }
    }
}

/// The content of new files that a file which is not new holds too.
fn copied_content(tree: &mut Folder, found: &Differences) -> HashSet<BlobId> {
    let mut surplus = HashMap::<BlobId, isize>::new();
    for after in found.files.iter().filter_map(|difference| difference.after) {
        *surplus.entry(after.id).or_default() -= 1;
    }
    if found.files.iter().any(|difference| difference.before.is_none()) {
        tree.each_file(&mut |file| {
            if let Some(count) = file.version.and_then(|version| surplus.get_mut(&version.id)) {
                *count += 1;
            }
        });
    }
    surplus.into_iter().filter(|(_, count)| *count > 0).map(|(id, _)| id).collect()
}
