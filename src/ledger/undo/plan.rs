//! The steps of an undo, and how leaving one out affects the others.

use std::collections::{HashMap, HashSet};

use walkdir::WalkDir;

use super::losses::Losses;
use super::restore::Destination;
use super::{Cause, Left, PutBack, Undone, in_use};
use crate::ledger::Record;
use crate::ledger::change::{Content, FileChange, FolderChange, is_same, version};
use crate::messages::{Text, ledger as say};
use crate::workspace::disk::Stamp;
use crate::workspace::{RealPath, RelPath, path};

/// Why a file cannot go back.
pub(super) type Obstacle = (Text, Cause);

/// One file's way back. Its two sides are the same where nothing is left to do.
#[derive(Clone)]
pub(super) struct Step<'a> {
    pub root: &'a RealPath,
    pub file: RealPath,
    pub change: FileChange,
    /// The file's name as the disk spells it.
    pub name: RelPath,
    /// The other spelling that is in its place, and must go before it can come.
    pub namesake: Option<RealPath>,
    /// How the file stood when it was planned.
    pub stamp: Option<Stamp>,
    pub source: Source,
    /// The records whose change to the file this takes back.
    pub takes: Vec<&'a Record>,
    /// Those of whose change it takes back only some hunks, so that the rest stands.
    pub takes_part: Vec<&'a Record>,
    /// The name that a move had given the file.
    pub comes_from: Option<RealPath>,
    pub is_forced: bool,
    /// A conflict was ended in favour of the person's lines.
    pub keeps_mine: bool,
    pub needs_install: bool,
    pub was_hard_linked: bool,
    pub has_new_owner: bool,
}

#[derive(Clone)]
pub(super) enum Source {
    /// The store or git, if the file is to exist at all.
    Copy,
    Merged(Vec<u8>),
    /// Another step's file, which holds this very content. Neither end needs a copy.
    MovedFrom(RealPath),
    MovedAway,
}

#[derive(Default)]
pub(crate) struct Plan<'a> {
    /// Sorted by file.
    pub(super) steps: Vec<Step<'a>>,
    pub(super) folders: Vec<(&'a RealPath, FolderChange)>,
    pub(super) left: Vec<Left>,
    pub(super) doubtful: Vec<RealPath>,
    pub(super) unknown_hunks: Vec<String>,
    pub(super) losses: Losses<'a>,
    /// For each end of a move that has been edited since, and for a file and its namesake, the
    /// other. Both go back, or neither.
    pub(super) tied: HashMap<RealPath, RealPath>,
}

pub(super) fn fingerprint(side: Option<Content>) -> String {
    version(side).map_or_else(String::new, |one| format!("{} {} {}", one.id, one.mode, one.link))
}

impl Step<'_> {
    pub(super) fn changes_file(&self) -> bool {
        !is_same(self.change.before, self.change.after)
    }

    pub(super) fn place(&self) -> Destination<'_> {
        Destination { root: self.root, name: &self.name }
    }
}

impl<'a> Plan<'a> {
    /// Takes out the steps for which `why` finds an obstacle.
    pub(super) fn leave(&mut self, why: impl Fn(&Step<'a>) -> Option<Obstacle>) {
        self.steps.retain(|step| {
            let Some((why, cause)) = step.changes_file().then(|| why(step)).flatten() else {
                return true;
            };
            self.left.push(Left { file: step.file.clone(), why, cause });
            false
        });
    }

    /// Leaves what depends on a file that is left, until nothing more does.
    pub(super) fn leave_dependents(&mut self) {
        loop {
            let count = self.steps.len();
            let left: HashSet<_> = self.left.iter().map(|left| left.file.clone()).collect();
            let units: HashSet<_> = left.iter().map(|file| in_use::unit_of(file)).collect();
            let (removed, claimed) = (self.removed(), self.claimed());
            // What stays under its new name is not lost.
            let untied = left.iter().filter(|file| !self.tied.contains_key(*file));
            let losses = self.losses.with_left(&untied.cloned().collect());
            let held: HashSet<_> =
                left.iter().filter_map(|file| self.tied.get(file)).cloned().collect();
            self.leave(|step| match &step.source {
                _ if held.contains(&step.file) => Some((say::one_move(), Cause::ByDesign)),
                _ if units.contains(in_use::unit_of(&step.file)) => {
                    Some((say::one_unit(), Cause::InUse))
                }
                Source::MovedFrom(source) if left.contains(source) => {
                    Some((say::copy_gone(), Cause::Failure))
                }
                Source::MovedAway if !claimed.contains(&step.file) => {
                    Some((say::only_copy(), Cause::ByDesign))
                }
                Source::Copy if step.change.after.is_none() && losses.may_be_only_copy(step) => {
                    Some((say::only_copy_unless_forced(), Cause::ByDesign))
                }
                _ => in_the_way(step, &removed),
            });
            if self.steps.len() == count {
                return;
            }
        }
    }

    /// The files and folders that are to go.
    fn removed(&self) -> HashSet<String> {
        let files = self.steps.iter().filter(|step| step.change.after.is_none());
        let folders = self.folders.iter().filter(|(_, change)| change.after.is_none());
        let folders = folders.map(|(root, change)| root.join(&root.stored(&change.path)));
        files.map(|step| step.root.join(&step.name)).chain(folders).map(String::from).collect()
    }

    /// The files that another step moves back.
    fn claimed(&self) -> HashSet<RealPath> {
        let source = |step: &Step| match &step.source {
            Source::MovedFrom(source) => Some(source.clone()),
            _ => None,
        };
        self.steps.iter().filter_map(source).collect()
    }

    pub(crate) fn outcome(&self) -> Undone {
        let changing = || self.steps.iter().filter(|step| step.changes_file());
        let gone = changing().filter(|step| step.change.after.is_none());
        let gone: HashSet<_> = gone.map(|step| &step.file).collect();
        let kept = self.steps.iter().filter(|step| step.keeps_mine && !step.changes_file());
        let put_back = |step: &Step| {
            let FileChange { before, after, merged, .. } = step.change;
            PutBack {
                file: step.file.clone(),
                exists: after.is_some(),
                comes_from: step.comes_from.clone().filter(|file| gone.contains(file)),
                needs_install: step.needs_install,
                is_merged: merged,
                is_part: !step.takes_part.is_empty(),
                is_forced: step.is_forced,
                was_hard_linked: step.was_hard_linked && after.is_some(),
                has_new_owner: step.has_new_owner,
                fingerprint: format!("{} > {}", fingerprint(before), fingerprint(after)),
            }
        };
        let mut left = self.left.clone();
        left.sort_by(|one, other| one.file.cmp(&other.file));
        Undone {
            changed: changing().map(put_back).collect(),
            kept_mine: kept.map(|step| step.file.clone()).collect(),
            folders: self.folders.len(),
            left,
            doubtful: self.doubtful.clone(),
            unknown_hunks: self.unknown_hunks.clone(),
            ..Undone::default()
        }
    }
}

/// What stands in the file's place, or on the way to it, and is not `removed` first.
fn in_the_way(step: &Step, removed: &HashSet<String>) -> Option<Obstacle> {
    let place = step.place();
    let stored = |name: &RelPath| step.root.join(&step.root.stored(name));
    if let Some(other) = step.namesake.as_ref().filter(|other| !removed.contains(&***other)) {
        let name = step.root.name_of(other).unwrap_or_default();
        return Some((say::name_taken(name), Cause::ByDesign));
    }
    let obstacle = place.obstacle();
    if let Some(name) = obstacle.as_ref().filter(|name| !removed.contains(&*stored(name))) {
        return Some((say::no_longer_a_folder(name), Cause::Failure));
    }
    place.folder_mode()?;
    let mut inside = WalkDir::new(path::to_native(&stored(&step.name))).into_iter();
    let is_emptied = inside
        .all(|entry| entry.is_ok_and(|entry| removed.contains(&path::from_native(entry.path()))));
    (!is_emptied).then(|| (say::now_a_folder(), Cause::Failure))
}
