//! Works out what one file holds once its chosen changes, or some hunks of them, are taken back.

use std::collections::HashSet;

use super::plan::{Obstacle, Source, Step, fingerprint};
use super::planner::Planner;
use super::request::covers;
use super::{Candidates, Cause, Conflict, History, Who, git, hunks};
use crate::check::damage::merge_markers;
use crate::diff::{self, merge};
use crate::ledger::change::{Content, FileChange, Kept, Origin, Owner, Version, is_same};
use crate::ledger::{NetChange, Record};
use crate::messages::{Text, ledger as say};
use crate::workspace::git::BlobId;
use crate::workspace::{RealPath, RelPath, disk};

/// Changes that follow on from each other.
type Run<'a, 'b> = &'b [(&'a Record, &'a FileChange)];

pub(super) struct Revert<'a, 'b> {
    pub planner: &'b Planner<'a>,
    /// By a repository's root, the recorded branches that the checked-out one does not carry on.
    pub left_branches: &'b HashSet<(RealPath, &'a String)>,
    pub candidates: &'b Candidates<'a>,
    /// The changes to take back.
    pub history: &'b History<'a>,
    /// Both its sides start as the file is now, and the second moves back.
    pub step: Step<'a>,
}

impl<'a> Revert<'a, '_> {
    /// Takes the ids of the hunks that it finds out of `unknown_hunks`. After an `Err` the file is
    /// left whole.
    pub(super) fn run(mut self, unknown_hunks: &mut Vec<String>) -> Result<Step<'a>, Obstacle> {
        let (choices, history) = (self.planner.choices, self.history);
        let is_forced = covers(&choices.force, &self.step.file);
        if hunks::ids_for(&self.step.file, &choices.hunks).is_empty() {
            let untouched = self.step.clone();
            match self.take_back(history) {
                Err((_, Cause::Conflict(_))) if is_forced => {
                    self.step = untouched;
                    self.restore_anyway();
                }
                result => result?,
            }
        } else {
            self.take_back_hunks(unknown_hunks, is_forced)?;
        }
        // A merge that ends at the old version has kept nothing, as when its last hunk goes back.
        let oldest = history.first().and_then(|(_, first)| first.before);
        if self.step.change.merged && is_same(oldest, self.step.change.after) {
            (self.step.change.after, self.step.change.merged) = (oldest, false);
            self.step.takes = history.iter().map(|(record, _)| *record).collect();
            self.step.takes_part.clear();
        }
        Ok(self.step)
    }

    /// For a file that was moved here and has been edited since: a step to what it is to hold under
    /// its old name, for which `old` is planned. `None` if it is not that file after all.
    pub(super) fn for_old_name(
        mut self,
        old: &Step,
        is_exact: bool,
    ) -> Option<Result<Step<'a>, Obstacle>> {
        let (&(record, first), later) = self.history.split_first()?;
        let (arrived, wanted) = (first.after?, old.change.after?);
        let mut texts = None;
        if arrived.version.id != wanted.version.id {
            let [base, theirs] = [arrived, wanted].map(|side| Some(side).filter(can_merge));
            let theirs = match &old.source {
                Source::Merged(bytes) => bytes.clone(),
                _ => self.read(theirs?).ok()?,
            };
            let base = self.read(base?).ok()?;
            if !is_exact && !diff::are_alike(&base, &theirs) {
                return None;
            }
            texts = Some([base, theirs]);
        }
        let carried = self.take_back(later).and_then(|()| self.carry(record, texts, old));
        Some(carried.map(|()| {
            if let Some(now) = self
                .step
                .change
                .after
                .as_mut()
                .filter(|now| now.version.mode == arrived.version.mode)
            {
                now.version.mode = wanted.version.mode;
            }
            self.step.takes = self.history.iter().map(|(record, _)| *record).collect();
            self.step
        }))
    }

    /// `texts` are the file as `record` moved it here and as it was before, if those differ.
    fn carry(
        &mut self,
        record: &Record,
        texts: Option<[Vec<u8>; 2]>,
        old: &Step,
    ) -> Result<(), Obstacle> {
        self.check_branch(record)?;
        // A later turn's change could no longer be taken back, once its file had another name.
        let is_held = self.later_changes(record).any(|(_, change)| change.goes_back_by_default());
        let now = self.step.change.after.filter(|_| !is_held);
        let now = now.ok_or_else(|| self.conflict(record, Vec::new()))?;
        let text = match texts {
            Some([base, wanted]) => {
                let merged = self.merge(record, &base, &wanted)?;
                self.settle(record, merged)?
            }
            None if can_merge(&now) => self.text(now)?,
            // It is renamed, which needs no copy.
            None if old.change.before.is_none() => return Ok(()),
            None => return Err(self.conflict(record, Vec::new())),
        };
        self.set_text(text, now.version.mode);
        Ok(())
    }

    fn take_back(&mut self, history: Run<'a, '_>) -> Result<(), Obstacle> {
        // Changes that follow on from each other go back as one, with no copy of what lay between.
        for run in history.chunk_by(|(_, one), (_, next)| is_same(one.after, next.before)).rev() {
            match self.take_back_run(run) {
                // Nothing can be merged, so the person's version is the whole file.
                Err((_, Cause::Conflict(_))) if self.keeps_mine() => {
                    self.step.keeps_mine = true;
                    break;
                }
                result => result?,
            }
            self.step.takes.extend(run.iter().map(|(record, _)| *record));
        }
        Ok(())
    }

    fn keeps_mine(&self) -> bool {
        covers(&self.planner.choices.keep_mine, &self.step.file)
    }

    /// The file becomes what it was before the first change, whatever has happened to it since.
    fn restore_anyway(&mut self) {
        let Some((oldest, first)) = self.history.first() else { return };
        let records = self.candidates.all().map(|(record, _)| record);
        self.step.takes = records.filter(|record| record.name >= oldest.name).collect();
        (self.step.change.after, self.step.is_forced) = (first.before, true);
    }

    /// Moves the step on to what the file is without `run`.
    fn take_back_run(&mut self, run: Run) -> Result<(), Obstacle> {
        let (Some((_, first)), Some((record, last))) = (run.first(), run.last()) else {
            return Ok(());
        };
        let now = self.step.change.after;
        if is_same(first.before, now) || is_same(first.before, last.after) {
            return Ok(());
        }
        if run.iter().any(|(_, change)| change.moved_in) {
            if !covers(&self.planner.choices.force, &self.step.file) {
                return Err((say::moved_in_unless_forced(), Cause::ByDesign));
            }
            self.step.is_forced = true;
        }
        if self.brings_back_conflict(first) {
            return Err((say::conflict_resolved(), Cause::ByDesign));
        }
        // The person may have taken the later ones back by hand.
        if run.iter().any(|(_, change)| is_same(change.after, now)) {
            let was_committed = first.before.is_some_and(|old| old.owner == Owner::Committed);
            if now.is_none() && was_committed {
                let on_branch = self.check_branch(record);
                on_branch
                    .or_else(|why| git::is_in_head(&self.step.file).then_some(()).ok_or(why))?;
            }
            (self.step.change.after, self.step.change.merged) = (first.before, false);
            self.step.source = Source::Copy;
            return Ok(());
        }
        let sides =
            first.before.zip(last.after).filter(|(old, new)| can_merge(old) && can_merge(new));
        let (Some((old, new)), Some(now)) = (sides, now.filter(can_merge)) else {
            return Err(self.conflict(record, Vec::new()));
        };
        if self.planner.request.who == Who::Agent {
            return Err(self.conflict(record, Vec::new()));
        }
        let mode =
            if now.version.mode == new.version.mode { old.version.mode } else { now.version.mode };
        let merged = self.merge(record, &self.read(new)?, &self.read(old)?)?;
        let text = self.settle(record, merged)?;
        self.set_text(text, mode);
        Ok(())
    }

    /// The merged text, unless it has a conflict that the person has not ended.
    fn settle(&mut self, record: &Record, merged: merge::Merged) -> Result<Vec<u8>, Obstacle> {
        if !merged.conflicts.is_empty() && !self.keeps_mine() {
            return Err(self.conflict(record, merged.conflicts_in(&self.on_disk()?)));
        }
        self.step.keeps_mine |= !merged.conflicts.is_empty();
        Ok(merged.text)
    }

    /// The diffs in which the person may have seen a hunk: of what goes back by default, of the
    /// doubtful changes, and of a whole turn with whatever has been taken back of it.
    fn diffs(&self) -> [History<'a>; 3] {
        let (Planner { timeline, .. }, path) = (self.planner, &self.step.change.path);
        let is_of_turn = |record: &&Record| {
            record.workspace == *self.step.root
                && self.history.iter().any(|(own, _)| own.call.shares_turn_with(&record.call))
        };
        let whole = timeline.records.iter().filter(is_of_turn).flat_map(|record| {
            record.files.iter().filter(|one| one.path == *path).map(move |one| (record, one))
        });
        [self.candidates.default.clone(), self.candidates.doubtful.clone(), whole.collect()]
    }

    fn take_back_hunks(
        &mut self,
        unknown: &mut Vec<String>,
        is_forced: bool,
    ) -> Result<(), Obstacle> {
        for steps in self.diffs() {
            let Some(&(record, _)) = steps.last() else { continue };
            let net = NetChange { file: self.step.file.clone(), steps };
            let Ok([before, after]) = net.texts_up_to(self.planner.ledger, u64::MAX) else {
                continue;
            };
            let hunks = hunks::hunks(&net.file, &before, &after);
            let ids: Vec<_> = hunks.into_iter().map(|(id, _)| id).collect();
            let places = ids.iter().enumerate().filter(|(_, id)| unknown.contains(id));
            let chosen: Vec<_> = places.map(|(place, _)| place).collect();
            unknown.retain(|id| !ids.contains(id));
            let Some(wanted) = diff::revert_hunks(before.as_bytes(), after.as_bytes(), &chosen)
                .filter(|_| !chosen.is_empty())
            else {
                continue;
            };
            // The one hunk of a file that was added or deleted is the file itself.
            if net.before().is_none() || net.after().is_none() {
                let is_shown = |name: &String| net.steps.iter().any(|(one, _)| one.name == *name);
                let mut shown = self.history.clone();
                shown.retain(|(record, _)| is_shown(&record.name));
                match self.take_back(&shown) {
                    Err((_, Cause::Conflict(_))) if is_forced => self.restore_anyway(),
                    result => result?,
                }
                continue;
            }
            let merged = self.merge(record, after.as_bytes(), &wanted)?;
            let text = if is_forced && !merged.conflicts.is_empty() {
                self.step.is_forced = true;
                merged.with_theirs()
            } else {
                self.settle(record, merged)?
            };
            let mode = self.step.change.after.map_or(0, |now| now.version.mode);
            self.set_text(text, mode);
            if self.step.changes_file() {
                self.step.takes_part.extend(net.steps.iter().map(|(record, _)| *record));
            }
        }
        Ok(())
    }

    /// Merges the way from `base` to `wanted` into what the file holds by now.
    fn merge(
        &self,
        record: &Record,
        base: &[u8],
        wanted: &[u8],
    ) -> Result<merge::Merged, Obstacle> {
        self.check_branch(record)?;
        let unmergeable = || self.conflict(record, Vec::new());
        let now = self.step.change.after.filter(can_merge).ok_or_else(unmergeable)?;
        merge::with_conflicts(base, &self.text(now)?, wanted).ok_or_else(unmergeable)
    }

    /// The bytes of `now`, which is how far back the step has come.
    fn text(&self, now: Content) -> Result<Vec<u8>, Obstacle> {
        match &self.step.source {
            Source::Merged(bytes) => Ok(bytes.clone()),
            _ if self.step.changes_file() => self.read(now),
            _ => self.on_disk(),
        }
    }

    fn on_disk(&self) -> Result<Vec<u8>, Obstacle> {
        disk::head(&self.step.file, merge::MAX_BYTES as usize + 1)
            .map_err(|_| (say::unreadable(), Cause::Failure))
    }

    fn read(&self, side: Content) -> Result<Vec<u8>, Obstacle> {
        let bytes = self.planner.ledger.blobs.read(&self.step.file, side.version.id);
        bytes.ok_or_else(|| (side.version.kept.why_not(), Cause::Failure))
    }

    fn set_text(&mut self, text: Vec<u8>, mode: u32) {
        let (id, size) = (BlobId::of(&text), text.len() as u64);
        let version = Version { id, size, mode, link: false, kept: Kept::Stored, lf_blob: None };
        self.step.change.after = Some(Content { version, owner: Owner::Person });
        (self.step.source, self.step.change.merged) = (Source::Merged(text), true);
    }

    /// Fails if `record` was made on a branch that the checked-out one does not carry on.
    fn check_branch(&self, record: &Record) -> Result<(), Obstacle> {
        let mut folders = self.step.change.path.parents().chain([RelPath::default()]);
        match folders.find_map(|root| record.branches.get_key_value(&root)) {
            Some((root, then))
                if self.left_branches.contains(&(record.workspace.join(root), then)) =>
            {
                Err(self.conflict_because(say::other_branch(then), Vec::new()))
            }
            _ => Ok(()),
        }
    }

    /// Whether the file would get back the markers of a merge or rebase that has been finished.
    fn brings_back_conflict(&self, first: &FileChange) -> bool {
        let Planner { ledger, timeline, request, .. } = self.planner;
        let Some(old) = first.before.filter(can_merge) else { return false };
        let is_since =
            |one: &&Record| request.records.first().is_some_and(|at| one.name >= at.name);
        let has_markers = |bytes: Vec<u8>| !merge_markers(&bytes).is_empty();
        first.origin != Origin::Undo
            && timeline.records.iter().rev().take_while(is_since).any(|record| record.moved_head)
            && ledger.blobs.copy_of(old.version.id).is_some_and(has_markers)
            && disk::head(&self.step.file, merge::MAX_BYTES as usize)
                .is_ok_and(|now| !has_markers(now))
    }

    fn conflict(&self, record: &Record, places: Vec<merge::Conflict>) -> Obstacle {
        self.conflict_because(self.who_changed(record), places)
    }

    fn conflict_because(&self, why: Text, places: Vec<merge::Conflict>) -> Obstacle {
        let fingerprint = fingerprint(self.step.change.before);
        (why, Cause::Conflict(Conflict { places, fingerprint }))
    }

    /// The changes to the file after the record `after` that are to stay, newest first.
    fn later_changes(&self, after: &Record) -> impl Iterator<Item = (&Record, &FileChange)> {
        let timeline = self.planner.timeline;
        let later =
            timeline.records.iter().rev().take_while(move |record| record.name > after.name);
        later.filter(|record| !record.is_undo()).filter_map(move |record| {
            let name = record.workspace.name_of(&self.step.file)?;
            let change = record.files.iter().find(|one| one.path == name)?;
            let is_chosen = self.history.iter().any(|(one, _)| one.name == record.name);
            (!is_chosen && timeline.stands(record, &name)).then_some((record, change))
        })
    }

    /// Names the last of them.
    fn who_changed(&self, after: &Record) -> Text {
        let Some((record, change)) = self.later_changes(after).next() else {
            return say::changed_by_hand();
        };
        match record.what_ran(change) {
            Some(what_ran) => say::changed_doubtfully(what_ran),
            None if record.call.session == after.call.session => {
                say::changed_by_turn(record.call.turn_name())
            }
            None => say::changed_by_other(record.call.turn_name()),
        }
    }
}

fn can_merge(side: &Content) -> bool {
    !side.version.link && side.version.size <= merge::MAX_BYTES
}
