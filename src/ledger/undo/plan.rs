//! The steps of an undo, and how leaving one out affects the others.

use std::collections::HashSet;

use super::restore::Destination;
use super::{Left, Undone, in_use};
use crate::ledger::Record;
use crate::ledger::change::{Content, FileChange, FolderChange, Version, same};
use crate::messages::{Text, ledger as say};
use crate::workspace::RealPath;
use crate::workspace::disk::{self, Stamp};

/// One file's way back. Its two sides are the same where nothing is left to do.
pub(super) struct Step<'a> {
    pub root: &'a RealPath,
    pub file: RealPath,
    pub change: FileChange,
    /// How the file stood when it was planned.
    pub stamp: Option<Stamp>,
    pub source: Source,
    /// The records whose change to the file this takes back.
    pub takes: Vec<&'a Record>,
}

pub(super) enum Source {
    /// The store or git, if the file is to exist at all.
    Copy,
    Merged(Vec<u8>),
    /// Another step's file, which holds this very content. Neither end needs a copy.
    MovedFrom(RealPath),
    MovedAway,
}

#[derive(Default)]
pub(super) struct Plan<'a> {
    /// Sorted by file.
    pub steps: Vec<Step<'a>>,
    pub folders: Vec<(&'a RealPath, FolderChange)>,
    pub left: Vec<Left>,
    pub not_the_agents: Vec<RealPath>,
}

pub(super) fn version(side: Option<Content>) -> Option<Version> {
    side.map(|side| side.version)
}

pub(super) fn is_same(one: Option<Content>, other: Option<Content>) -> bool {
    same(version(one).as_ref(), version(other).as_ref())
}

impl Step<'_> {
    pub(super) fn changes_file(&self) -> bool {
        !is_same(self.change.before, self.change.after)
    }

    pub(super) fn place(&self) -> Destination<'_> {
        Destination { root: self.root, name: &self.change.path }
    }
}

impl<'a> Plan<'a> {
    /// Takes out the steps for which `why` gives a reason, with whether that blocks.
    pub(super) fn leave(&mut self, why: impl Fn(&Step<'a>) -> Option<(Text, bool)>) {
        let mut left = Vec::new();
        self.steps.retain(|step| {
            let reason = step.changes_file().then(|| why(step)).flatten();
            let stays = reason.is_none();
            left.extend(reason.map(|(why, blocks)| Left { file: step.file.clone(), why, blocks }));
            stays
        });
        self.left.extend(left);
    }

    /// Leaves what depends on a file that is left, until nothing more does.
    pub(super) fn leave_dependents(
        &mut self,
        records: &[&Record],
        may_be_only_copy: impl Fn(&Record, &Step) -> bool,
    ) {
        loop {
            let count = self.steps.len();
            let left: HashSet<_> = self.left.iter().map(|left| left.file.clone()).collect();
            let units: HashSet<_> = left.iter().map(|file| in_use::unit_of(file)).collect();
            let (mut removed, mut claimed) = (HashSet::new(), HashSet::new());
            for step in &self.steps {
                removed.extend(step.change.after.is_none().then(|| step.file.clone()));
                if let Source::MovedFrom(source) = &step.source {
                    claimed.insert(source.clone());
                }
            }
            let lacks = |record: &&&Record| {
                let deleted = record.files.iter().filter(|change| change.after.is_none());
                deleted
                    .map(|change| record.workspace.join(&change.path))
                    .any(|file| left.contains(&file) && !disk::exists(&file))
            };
            let calls_with_lost_files: HashSet<_> =
                records.iter().filter(lacks).map(|record| &record.call.id).collect();
            self.leave(|step| {
                let is_only_copy = |record: &&Record| {
                    calls_with_lost_files.contains(&record.call.id)
                        || may_be_only_copy(record, step)
                };
                let obstacle =
                    step.place().obstacle().filter(|name| !removed.contains(&step.root.join(name)));
                match &step.source {
                    _ if units.contains(in_use::unit_of(&step.file))
                        && !left.contains(&step.file) =>
                    {
                        Some((say::one_unit(), false))
                    }
                    Source::MovedFrom(source) if left.contains(source) => {
                        Some((say::copy_gone(), true))
                    }
                    Source::MovedAway if !claimed.contains(&step.file) => {
                        Some((say::only_copy(), false))
                    }
                    Source::Copy
                        if step.change.after.is_none() && step.takes.iter().any(is_only_copy) =>
                    {
                        Some((say::only_copy(), false))
                    }
                    _ => obstacle.map(|name| (say::no_longer_a_folder(name), true)),
                }
            });
            if self.steps.len() == count {
                return;
            }
        }
    }

    pub(super) fn outcome(self) -> Undone {
        let steps = || self.steps.iter().filter(|step| step.changes_file());
        let merged = steps().filter(|step| matches!(step.source, Source::Merged(_)));
        let mut left = self.left;
        left.sort_by(|one, other| one.file.cmp(&other.file));
        Undone {
            changed: steps().map(|step| (step.file.clone(), step.change.after.is_some())).collect(),
            merged: merged.map(|step| step.file.clone()).collect(),
            folders: self.folders.len(),
            left,
            not_the_agents: self.not_the_agents,
            ..Undone::default()
        }
    }
}
