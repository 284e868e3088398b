//! Works out what each file becomes. It writes nothing, and holds no lock.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use rayon::prelude::*;

use super::losses::Losses;
use super::moves::{self, Move};
use super::namesakes::{Namesakes, Occupant};
use super::plan::{Plan, Source, Step};
use super::request::covers;
use super::restore::Destination;
use super::revert::Revert;
use super::{Candidates, Cause, Choices, History, Left, Request, Who, git, in_use, packages};
use crate::ledger::change::{
    Content, FileChange, FolderChange, Kept, Origin, Owner, same, version,
};
use crate::ledger::timeline::Timeline;
use crate::ledger::{Config, Ledger};
use crate::messages::{Text, ledger as say};
use crate::sys::runtime::in_parallel;
use crate::workspace::git::Repo;
use crate::workspace::{RealPath, disk, spelling};

pub(super) struct Planner<'a> {
    pub ledger: &'a Ledger,
    pub timeline: &'a Timeline,
    pub request: &'a Request<'a>,
    pub choices: &'a Choices,
    pub config: &'a Config,
}

impl<'a> Planner<'a> {
    pub(super) fn plan(&self) -> Plan<'a> {
        let unknown_hunks = self.choices.hunks.clone();
        let mut plan = Plan { folders: self.folders(), unknown_hunks, ..Plan::default() };
        let files = self.request.candidates(self.timeline);
        let histories: Vec<_> =
            files.iter().map(|(file, candidates)| candidates.chosen(file, self.choices)).collect();
        // The other end of a rename counts even if it stays, or its file would pass for this one.
        let recorded = self.request.records.iter().flat_map(|record| {
            record.files.iter().map(|change| record.workspace.join(&change.path))
        });
        let namesakes = &Namesakes::among(recorded);
        // Every conversation's scans share these threads, so they only hash, and merges run below.
        let starts: Vec<_> = in_parallel(|| {
            histories.par_iter().map(|history| self.start(history, namesakes)).collect()
        });
        let left_branches = &self.left_branches();
        for (((file, candidates), history), start) in files.iter().zip(&histories).zip(starts) {
            let reverted = start.map(|start| {
                let step = start.map_err(|why| (why, Cause::Failure))?;
                Revert { planner: self, left_branches, candidates, history, step }
                    .run(&mut plan.unknown_hunks)
            });
            let mut handled: Vec<_> = history.iter().map(|(record, _)| &record.name).collect();
            match reverted {
                Some(Ok(step)) => {
                    handled.extend(step.takes.iter().map(|record| &record.name));
                    plan.steps.push(step);
                }
                Some(Err((why, cause))) => plan.left.push(Left { file: file.clone(), why, cause }),
                None => {}
            }
            if candidates.doubtful.iter().any(|(record, _)| !handled.contains(&&record.name)) {
                plan.doubtful.push(file.clone());
            }
        }
        for found in moves::find(files.keys().zip(&histories)) {
            if let Some(candidates) = files.get(&found.new) {
                self.move_back(&mut plan, &found, candidates, left_branches, namesakes);
            }
        }
        for step in &mut plan.steps {
            step.needs_install = packages::need_install(self.ledger, step);
        }
        Self::tie_namesakes(&mut plan);
        self.find_copies(&mut plan);
        Self::leave_files_in_use(&mut plan);
        plan.losses = Losses::find(self, &plan.steps);
        plan.leave_dependents();
        // A dry run must not promise to remove a folder that holds a file which is left.
        let staying: Vec<_> = plan.left.iter().filter(|left| disk::exists(&left.file)).collect();
        plan.folders.retain(|(root, change)| {
            let folder = root.join(&change.path);
            change.after.is_some() || !staying.iter().any(|left| folder.holds(&left.file))
        });
        plan
    }

    /// Joins the two steps of a move. If the file has been edited under its new name, the old name
    /// gets those edits, or else both are left.
    fn move_back(
        &self,
        plan: &mut Plan<'a>,
        found: &Move<'a, '_>,
        candidates: &Candidates<'a>,
        left_branches: &HashSet<(RealPath, &'a String)>,
        namesakes: &Namesakes,
    ) {
        let place_of = |file| plan.steps.binary_search_by(|step| step.file.cmp(file));
        let (Ok(old_place), new_place) = (place_of(&found.old), place_of(&found.new)) else {
            return;
        };
        let is_in_conflict =
            |left: &Left| left.file == found.new && matches!(left.cause, Cause::Conflict(_));
        let is_edited = match new_place {
            Ok(place) => plan.steps.get(place).is_some_and(|step| step.keeps_mine),
            Err(_) => plan.left.iter().any(is_in_conflict),
        };
        let is_restored = |step: &&mut Step| step.changes_file() && step.change.after.is_some();
        let Some(old) = plan.steps.get_mut(old_place).filter(is_restored) else { return };
        if !is_edited {
            old.comes_from = found.is_exact.then(|| found.new.clone());
            return;
        }
        if self.request.who == Who::Agent {
            return;
        }
        let Some(Ok(step)) = self.start(found.history, namesakes) else { return };
        let revert =
            Revert { planner: self, left_branches, candidates, history: found.history, step };
        let Some(carried) = revert.for_old_name(old, found.is_exact) else { return };
        match carried {
            Ok(mut new) => {
                moves::hand_over(&mut new, old);
                plan.left.retain(|left| left.file != found.new);
                plan.doubtful.retain(|file| *file != found.new);
                let replaced = new_place.map_or_else(|at| at..at, |at| at..at + 1);
                plan.steps.splice(replaced, [new]);
            }
            Err((why, cause)) => match plan.left.iter_mut().find(|left| is_in_conflict(left)) {
                Some(left) => (left.why, left.cause) = (why, cause),
                // The person has chosen to keep it as it is.
                None => return,
            },
        }
        plan.tied.insert(found.old.clone(), found.new.clone());
        plan.tied.insert(found.new.clone(), found.old.clone());
    }

    /// By a repository's root, the recorded branches that what is checked out does not carry on.
    fn left_branches(&self) -> HashSet<(RealPath, &'a String)> {
        let mut branches = HashSet::new();
        for record in &self.request.records {
            let recorded = record.branches.iter();
            branches.extend(recorded.map(|(root, then)| (record.workspace.join(root), then)));
        }
        branches.retain(|(root, then)| {
            Repo::around(root).is_some_and(|repo| !git::continues_branch(&repo, then))
        });
        branches
    }

    /// For each folder, the change that takes back all that the records did to it.
    fn folders(&self) -> Vec<(&'a RealPath, FolderChange)> {
        let mut reversed = BTreeMap::new();
        for record in &self.request.records {
            let paths: Vec<_> = self.request.paths_in(record).collect();
            for change in &record.folders {
                let folder = record.workspace.join(&change.path);
                if self.takes_folder(&folder, change.origin, &paths) {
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
        let namesakes = Namesakes::among(reversed.keys().cloned());
        let is_as_left = |(root, change): &(&RealPath, FolderChange)| {
            let mode = Destination { root, name: &change.path }.folder_mode();
            change.before != change.after
                && mode.filter(|_| !namesakes.displace(root, &change.path)) == change.before
        };
        reversed.into_values().filter(is_as_left).collect()
    }

    /// `paths` are the named ones that apply to the folder's record.
    fn takes_folder(&self, folder: &RealPath, origin: Origin, paths: &[&RealPath]) -> bool {
        let is_near = |path: &RealPath| path.means(folder) || folder.means(path);
        let is_named = paths.iter().any(|path| is_near(path));
        let is_picked = self.choices.also.iter().any(is_near);
        match origin {
            _ if !is_named && !self.request.paths.is_empty() => false,
            _ if covers(&self.choices.skip, folder) => is_picked,
            Origin::Agent | Origin::Undo => true,
            _ => is_picked || (is_named && self.request.who == Who::Person),
        }
    }

    /// A step that leaves the file of `history` as it is now. `None` if no change is chosen.
    fn start(
        &self,
        history: &History<'a>,
        namesakes: &Namesakes,
    ) -> Option<Result<Step<'a>, Text>> {
        let &(record, last) = history.last()?;
        let root = &record.workspace;
        let place = Destination { root, name: &last.path };
        let recorded = history.iter().flat_map(|(_, one)| [one.before, one.after]);
        let (now, stamp) = match place.present(self.config.max_file_bytes, recorded) {
            Ok(present) => present.unzip(),
            Err(why) => return Some(Err(why)),
        };
        let (name, namesake) = match now.map(|_| namesakes.occupant(root, &last.path)) {
            Some(Occupant::Respelled(stored)) => (stored, None),
            Some(Occupant::Namesake(other)) => (last.path.clone(), Some(root.join(&other))),
            Some(Occupant::Itself) | None => (last.path.clone(), None),
        };
        let (now, stamp) = if namesake.is_some() { (None, None) } else { (now, stamp) };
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
        Some(Ok(Step {
            root,
            file: root.join(&last.path),
            change,
            name,
            namesake,
            stamp,
            source: Source::Copy,
            takes: Vec::new(),
            takes_part: Vec::new(),
            comes_from: None,
            is_forced: false,
            keeps_mine: false,
            needs_install: false,
            was_hard_linked: place.is_hard_linked(),
            has_new_owner: false,
        }))
    }

    /// Has a file and the namesake that makes way for it go back together. Of several that are to
    /// come back to one place, only the first does.
    fn tie_namesakes(plan: &mut Plan) {
        let (mut comers, mut latecomers) = (HashMap::<_, &Step>::new(), HashMap::new());
        for step in plan.steps.iter().filter(|step| step.changes_file()) {
            if step.change.before.is_some() {
                continue;
            }
            let first = *comers.entry(spelling::folded(&step.file)).or_insert(step);
            if first.file != step.file && first.file.means(&step.file) {
                latecomers.insert(step.file.clone(), first.name.clone());
            } else if let Some(other) = &step.namesake {
                plan.tied.entry(step.file.clone()).or_insert_with(|| other.clone());
                plan.tied.entry(other.clone()).or_insert_with(|| step.file.clone());
            }
        }
        plan.leave(|step| Some((say::name_taken(latecomers.get(&step.file)?), Cause::ByDesign)));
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
            Some((missing.or(unkept)?.why_not(), Cause::Failure))
        });
    }

    fn leave_files_in_use(plan: &mut Plan) {
        let changing = plan.steps.iter().filter(|step| step.changes_file()).map(|step| &step.file);
        let is_unread = |left: &Left| left.why == say::unreadable();
        let unread = plan.left.iter().filter(|left| is_unread(left)).map(|left| &left.file);
        let files: BTreeSet<_> =
            changing.chain(unread).flat_map(|file| in_use::members(file)).collect();
        let obstacles = in_use::obstacles(&files);
        // A file that a program keeps to itself could not even be read.
        for left in plan.left.iter_mut().filter(|left| is_unread(left)) {
            if let Some(obstacle) = obstacles.get(&*left.file) {
                (left.why, left.cause) = obstacle.clone();
            }
        }
        let planned: HashSet<_> = plan.steps.iter().map(|step| step.file.to_string()).collect();
        plan.leave(|step| {
            if let Some(obstacle) =
                in_use::members(&step.file).find_map(|file| obstacles.get(&file))
            {
                return Some(obstacle.clone());
            }
            in_use::is_parted_from_journal(&step.file, |journal| planned.contains(journal))
                .then(|| (say::has_journal(), Cause::InUse))
        });
    }
}
