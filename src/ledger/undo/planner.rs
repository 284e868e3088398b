//! Works out what each file becomes. It writes nothing.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use rayon::prelude::*;

use super::plan::{Plan, Source, Step, is_same, version};
use super::restore::Destination;
use super::{Left, Request, Who, in_use};
use crate::check::damage::merge_markers;
use crate::diff::merge;
use crate::ledger::change::{
    Content, FileChange, FolderChange, Kept, Origin, Owner, Version, same,
};
use crate::ledger::timeline::Timeline;
use crate::ledger::{Config, Ledger, Record};
use crate::messages::{Text, ledger as say};
use crate::sys::runtime::in_parallel;
use crate::workspace::disk::{self};
use crate::workspace::git::{BlobId, Objects, Repo};
use crate::workspace::{RealPath, RelPath};

/// One file's chosen changes, oldest first.
type History<'a> = Vec<(&'a Record, &'a FileChange)>;

pub(super) struct Planner<'a> {
    pub ledger: &'a Ledger,
    pub timeline: &'a Timeline,
    pub request: &'a Request<'a>,
    pub config: &'a Config,
}

/// By a workspace and the root of a repository in it, the branch that is checked out now.
type Branches<'a> = HashMap<(&'a RealPath, &'a RelPath), Option<String>>;

impl<'a> Planner<'a> {
    pub(super) fn plan(&self) -> Plan<'a> {
        let mut plan = Plan { folders: self.folders(), ..Plan::default() };
        let (mut files, mut skipped) = (BTreeMap::<_, History>::new(), BTreeSet::new());
        let mut branches = Branches::new();
        for record in &self.request.records {
            for root in record.branches.keys() {
                let now = || Repo::around(&record.workspace.join(root)).map(|repo| repo.branch());
                branches.entry((&record.workspace, root)).or_insert_with(now);
            }
            for change in record.files.iter().filter(|one| self.timeline.stands(record, &one.path))
            {
                let file = record.workspace.join(&change.path);
                match self.takes(&file, change.goes_back_by_default()) {
                    Some(true) => files.entry(file).or_default().push((record, change)),
                    Some(false) => skipped.extend([file]),
                    None => {}
                }
            }
        }
        plan.not_the_agents =
            skipped.into_iter().filter(|file| !files.contains_key(file)).collect();
        let plan_file = |(file, history)| self.plan_file(file, history, &branches);
        for (step, left) in in_parallel(|| files.par_iter().map(plan_file).collect::<Vec<_>>()) {
            plan.steps.extend(step);
            plan.left.extend(left);
        }
        self.find_copies(&mut plan);
        Self::leave_files_in_use(&mut plan);
        let going = plan.folders.iter().filter(|(_, change)| change.after.is_none());
        let going: HashSet<_> = going.map(|(root, change)| root.join(&change.path)).collect();
        plan.leave(|step| {
            let is_blocked = step.place().folder_mode().is_some() && !going.contains(&step.file);
            is_blocked.then(|| (say::changed_by_hand(), true))
        });
        let without_copy: HashSet<_> = self.calls_without_copy(&plan);
        plan.leave_dependents(&self.request.records, |record, step| {
            // An archive of a folder that is not followed may be all that is left of it.
            let is_binary = || disk::head(&step.file, 8192).is_ok_and(|bytes| bytes.contains(&0));
            without_copy.contains(&record.call.id) || (!record.lost.is_empty() && is_binary())
        });
        plan
    }

    /// `None` if the file is not meant at all.
    fn takes(&self, file: &RealPath, is_agents: bool) -> Option<bool> {
        let paths = &self.request.paths;
        let is_named = paths.iter().any(|path| path.holds(file));
        (paths.is_empty() || is_named)
            .then_some(is_agents || (is_named && self.request.who == Who::Person))
    }

    /// For each folder, the change that takes back all that the records did to it.
    fn folders(&self) -> Vec<(&'a RealPath, FolderChange)> {
        let mut reversed = BTreeMap::new();
        for record in &self.request.records {
            for change in &record.folders {
                let folder = record.workspace.join(&change.path);
                let is_agents = matches!(change.origin, Origin::Agent | Origin::Undo);
                let holds_path =
                    is_agents && self.request.paths.iter().any(|path| folder.holds(path));
                if holds_path || self.takes(&folder, is_agents) == Some(true) {
                    let first = FolderChange {
                        after: change.before,
                        origin: Origin::Undo,
                        ..change.clone()
                    };
                    reversed.entry(folder).or_insert((&record.workspace, first)).1.before =
                        change.after;
                }
            }
        }
        // A folder that someone has changed since stays without a word.
        let is_as_left = |(root, change): &(&RealPath, FolderChange)| {
            change.before != change.after
                && Destination { root, name: &change.path }.folder_mode() == change.before
        };
        reversed.into_values().filter(is_as_left).collect()
    }

    /// How far back the file can go, and why no further if that is not the whole way.
    fn plan_file(
        &self,
        file: &RealPath,
        history: &History<'a>,
        branches: &Branches,
    ) -> (Option<Step<'a>>, Option<Left>) {
        let left = |(why, blocks)| Left { file: file.clone(), why, blocks };
        let Some(&(record, last)) = history.last() else { return (None, None) };
        let place = Destination { root: &record.workspace, name: &last.path };
        let (now, stamp) = match place.present(
            self.config.max_file_bytes,
            history.iter().flat_map(|(_, one)| [one.before, one.after]),
        ) {
            Ok(present) => present.unzip(),
            Err(why) => return (None, Some(left((why, true)))),
        };
        let owner = last.after.filter(|after| same(Some(&after.version), now.as_ref()));
        let now = now.map(|version| Content {
            version,
            owner: owner.map_or(Owner::Person, |one| one.owner),
        });
        let change = FileChange {
            before: now,
            after: now,
            origin: Origin::Undo,
            doubt: None,
            named: true,
            foreseen: true,
            ignored: history.iter().any(|(_, change)| change.ignored),
            moved_in: false,
            copied: false,
            incidental: false,
            merged: false,
            path: last.path.clone(),
        };
        let mut step = Step {
            root: &record.workspace,
            file: file.clone(),
            change,
            stamp,
            source: Source::Copy,
            takes: Vec::new(),
        };
        // Changes that follow on from each other go back as one, with no copy of what lay between.
        for run in history.chunk_by(|(_, one), (_, next)| is_same(one.after, next.before)).rev() {
            if let Err(why) = self.take_back_run(&mut step, run, branches) {
                return (Some(step).filter(|step| !step.takes.is_empty()), Some(left(why)));
            }
            step.takes.extend(run.iter().map(|(record, _)| *record));
        }
        (Some(step), None)
    }

    /// Moves `step` on to what the file is without `run`. An `Err` is why not, and if it blocks.
    fn take_back_run(
        &self,
        step: &mut Step,
        run: &[(&Record, &FileChange)],
        branches: &Branches,
    ) -> Result<(), (Text, bool)> {
        let (Some((_, first)), Some((record, last))) = (run.first(), run.last()) else {
            return Ok(());
        };
        let now = step.change.after;
        if is_same(first.before, now) || is_same(first.before, last.after) {
            return Ok(());
        }
        if run.iter().any(|(_, change)| change.moved_in) {
            return Err((say::moved_in(), false));
        }
        if self.brings_back_conflict(step, first) {
            return Err((say::conflict_resolved(), false));
        }
        let other_branch = first.path.parents().chain([RelPath::default()]).find_map(|root| {
            let (root, then) = record.branches.get_key_value(&root)?;
            Some(
                branches
                    .get(&(&record.workspace, root))?
                    .as_ref()
                    .filter(|now| *now != then)
                    .map(|_| then),
            )
        });
        let on_other_branch = other_branch.flatten().map(|then| (say::other_branch(then), true));
        // The person may have taken the later ones back by hand.
        if run.iter().any(|(_, change)| is_same(change.after, now)) {
            let was_committed = first.before.is_some_and(|old| old.owner == Owner::Committed);
            if let Some(why) = on_other_branch
                .filter(|_| now.is_none() && was_committed && !is_in_head(&step.file))
            {
                return Err(why);
            }
            (step.change.after, step.source) = (first.before, Source::Copy);
            return Ok(());
        }
        let conflict = || (self.who_changed(&step.file, record), true);
        let sides =
            first.before.zip(last.after).zip(now).filter(|_| self.request.who == Who::Person);
        let Some(((old, new), now)) = sides else { return Err(conflict()) };
        if let Some(why) = on_other_branch {
            return Err(why);
        }
        let is_text_file =
            |side: &Content| !side.version.link && side.version.size <= merge::MAX_BYTES;
        if ![old, new, now].iter().all(is_text_file) {
            return Err(conflict());
        }
        let read = |side: Content| {
            self.ledger
                .blobs
                .read(&step.file, side.version.id)
                .ok_or_else(|| (side.version.kept.why_not(), true))
        };
        let ours = match &step.source {
            Source::Merged(bytes) => bytes.clone(),
            _ if step.changes_file() => read(now)?,
            _ => disk::head(&step.file, merge::MAX_BYTES as usize + 1).map_err(|_| conflict())?,
        };
        let merged = merge::three_way(&read(new)?, &ours, &read(old)?).ok_or_else(conflict)?;
        let mode =
            if now.version.mode == new.version.mode { old.version.mode } else { now.version.mode };
        let (id, size) = (BlobId::of(&merged), merged.len() as u64);
        let version = Version { id, size, mode, link: false, kept: Kept::Stored };
        step.change.after = Some(Content { version, owner: Owner::Person });
        (step.source, step.change.merged) = (Source::Merged(merged), true);
        Ok(())
    }

    /// Whether the file would get back the markers of a merge or rebase that has been finished.
    fn brings_back_conflict(&self, step: &Step, first: &FileChange) -> bool {
        let Some(old) = first.before.filter(|old| old.version.size <= merge::MAX_BYTES) else {
            return false;
        };
        let mut since = self.timeline.records.iter().rev().take_while(|one| {
            self.request.records.first().is_some_and(|start| one.name >= start.name)
        });
        first.origin != Origin::Undo
            && since.any(|record| record.moved_head)
            && self
                .ledger
                .blobs
                .copy_of(old.version.id)
                .is_some_and(|bytes| !merge_markers(&bytes).is_empty())
            && disk::head(&step.file, merge::MAX_BYTES as usize)
                .is_ok_and(|now| merge_markers(&now).is_empty())
    }

    fn who_changed(&self, file: &RealPath, after: &Record) -> Text {
        let has_changed = |record: &&Record| {
            let name = record
                .workspace
                .name_of(file)
                .filter(|_| record.name > after.name && !record.is_undo());
            let is_requested = || self.request.records.iter().any(|one| one.name == record.name);
            name.is_some_and(|name| {
                record.files.iter().any(|one| one.path == name)
                    && self.timeline.stands(record, &name)
                    && !is_requested()
            })
        };
        match self.timeline.records.iter().rfind(has_changed).map(|record| &record.call) {
            Some(call) if call.session != after.call.session => {
                say::changed_by_other(&call.session)
            }
            Some(call) => say::changed_by_turn(call.turn.unwrap_or_default()),
            None => say::changed_by_hand(),
        }
    }

    /// Leaves each file whose new content cannot be had, or whose present one cannot be kept,
    /// unless the two are the ends of one move.
    fn find_copies(&self, plan: &mut Plan) {
        let is_missing = |step: &Step| match (&step.source, version(step.change.after)) {
            (Source::Copy, Some(wanted)) => !self.ledger.blobs.can_read(&step.file, wanted.id),
            _ => false,
        };
        let cannot_keep = |step: &Step| match step.change.before?.version.kept {
            _ if !self.config.copies => Some(Kept::Off),
            kept => (kept != Kept::Stored).then_some(kept),
        };
        let mut sources = HashMap::<_, Vec<_>>::new();
        for (place, step) in
            plan.steps.iter().enumerate().filter(|(_, step)| step.change.after.is_none())
        {
            if let Some(now) = version(step.change.before) {
                sources.entry(now.id).or_default().push(place);
            }
        }
        let mut moves = Vec::new();
        for (place, step) in plan.steps.iter().enumerate().filter(|(_, step)| step.changes_file()) {
            let Some(same_content) =
                version(step.change.after).and_then(|one| sources.get_mut(&one.id))
            else {
                continue;
            };
            let is_unkept = |from: &usize| plan.steps.get(*from).and_then(cannot_keep).is_some();
            if is_missing(step) || same_content.last().is_some_and(is_unkept) {
                moves.extend(same_content.pop().map(|from| (from, place)));
            }
        }
        for (from, to) in moves {
            if let Ok([from, to]) = plan.steps.get_disjoint_mut([from, to]) {
                (from.source, to.source) =
                    (Source::MovedAway, Source::MovedFrom(from.file.clone()));
            }
        }
        plan.leave(|step| {
            let missing =
                version(step.change.after).filter(|_| is_missing(step)).map(|one| one.kept);
            let unkept = cannot_keep(step).filter(|_| !matches!(step.source, Source::MovedAway));
            Some((missing.or(unkept)?.why_not(), true))
        });
    }

    /// The calls that replaced or deleted content which no step brings back, and which has no copy.
    fn calls_without_copy(&self, plan: &Plan) -> HashSet<&'a String> {
        let restored: HashSet<_> = plan.steps.iter().map(|step| &step.file).collect();
        let lost_content = |record: &&&Record| {
            record.files.iter().any(|change| {
                let file = record.workspace.join(&change.path);
                let is_gone = |old: Content| {
                    !restored.contains(&file) && !self.ledger.blobs.can_read(&file, old.version.id)
                };
                let has_shrunk = |old: &Content| {
                    change.after.is_none_or(|new| new.version.size < old.version.size)
                };
                self.timeline.stands(record, &change.path)
                    && change.before.filter(has_shrunk).is_some_and(is_gone)
            })
        };
        self.request.records.iter().filter(lost_content).map(|record| &record.call.id).collect()
    }

    fn leave_files_in_use(plan: &mut Plan) {
        let writers = in_use::writers();
        let planned: HashSet<_> = plan.steps.iter().map(|step| step.file.to_string()).collect();
        plan.leave(|step| {
            let database = in_use::unit_of(&step.file);
            let journals = in_use::journals_of(database);
            let mut members = journals.iter().map(String::as_str).chain([database, &step.file]);
            if let Some(program) = members.find_map(|file| writers.get(file)) {
                return Some((say::in_use(program), false));
            }
            in_use::is_parted_from_journal(&step.file, |journal| planned.contains(journal))
                .then(|| (say::has_journal(), false))
        });
    }
}

fn is_in_head(file: &RealPath) -> bool {
    let has = |repo: Repo| Objects::of(&repo).file(repo.commit_of("HEAD"), repo.name_of(file)?);
    Repo::around(file).and_then(has).is_some()
}
