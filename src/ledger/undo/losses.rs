//! Nothing that a turn added is removed while something that it deleted cannot come back. After
//! `gzip -k big.csv` and `rm big.csv`, the archive is all that is left.

use std::collections::HashSet;

use super::plan::Step;
use super::planner::Planner;
use super::request::covers;
use crate::ledger::change::Content;
use crate::ledger::timeline::{TurnKey, turn_key};
use crate::ledger::{FileChange, NetChange, Record};
use crate::workspace::{RealPath, disk};

#[derive(Default)]
pub(super) struct Losses<'a> {
    /// The turns that deleted a file which cannot come back.
    turns: HashSet<TurnKey<'a>>,
    /// The calls that cut such a file short. The rest of their turn is not held back for it.
    calls: HashSet<(TurnKey<'a>, &'a str)>,
    /// The turns that deleted a folder which is not followed. Most often that is `node_modules`, so
    /// only a binary file counts as a possible archive of it.
    unfollowed: HashSet<TurnKey<'a>>,
    /// Each file that the undo's records deleted, with its turn.
    deleted: Vec<(RealPath, TurnKey<'a>)>,
    /// What the person wants removed all the same.
    forced: &'a [RealPath],
}

impl<'a> Losses<'a> {
    /// A call or a path may be taken back alone, so this looks at the whole of each turn.
    pub(super) fn find(planner: &Planner<'a>, steps: &[Step]) -> Self {
        let Planner { ledger, timeline, request, choices, .. } = *planner;
        let mut losses = Self { forced: &choices.force, ..Self::default() };
        if steps.iter().all(|step| step.change.after.is_some()) {
            return losses;
        }
        let restored: HashSet<_> = steps.iter().map(|step| &step.file).collect();
        let is_lost = |file: &RealPath, old: Content| {
            !restored.contains(file) && !ledger.blobs.can_read(file, old.version.id)
        };
        for record in &request.records {
            let turn = turn_key(&record.call);
            for change in record.files.iter().filter(|one| timeline.stands(record, &one.path)) {
                let file = record.workspace.join(&change.path);
                let has_shrunk = |old: &Content| {
                    change.after.is_none_or(|new| new.version.size < old.version.size)
                };
                if change.before.filter(has_shrunk).is_some_and(|old| is_lost(&file, old)) {
                    losses.calls.insert((turn, &record.call.id));
                }
                if change.after.is_none() {
                    losses.deleted.push((file, turn));
                }
            }
        }
        let turns: HashSet<_> = request.records.iter().map(|one| turn_key(&one.call)).collect();
        for turn in turns {
            let records: Vec<_> =
                timeline.records.iter().filter(|one| turn_key(&one.call) == turn).collect();
            let counts = |record: &Record, change: &FileChange| {
                change.goes_back_by_default() && timeline.stands(record, &change.path)
            };
            let changes = NetChange::of(&records, counts);
            // A file that was only moved is still there.
            let present: HashSet<_> =
                changes.iter().filter_map(|net| Some(net.after()?.version.id)).collect();
            let is_gone = |net: &NetChange| {
                let old = net.before().filter(|old| !present.contains(&old.version.id));
                net.after().is_none() && old.is_some_and(|old| is_lost(&net.file, old))
            };
            if changes.iter().any(is_gone) {
                losses.turns.insert(turn);
            }
            if records.iter().any(|record| !record.lost.is_empty()) {
                losses.unfollowed.insert(turn);
            }
        }
        losses
    }

    /// The same, with the deleted files that the undo has had to leave out.
    pub(super) fn with_left(&self, left: &HashSet<RealPath>) -> Self {
        let is_absent = |file: &RealPath| !disk::exists(file) || disk::is_dir(file);
        let lost = self.deleted.iter().filter(|(file, _)| left.contains(file) && is_absent(file));
        Self {
            turns: lost.map(|(_, turn)| *turn).chain(self.turns.iter().copied()).collect(),
            calls: self.calls.clone(),
            unfollowed: self.unfollowed.clone(),
            deleted: Vec::new(),
            forced: self.forced,
        }
    }

    pub(super) fn may_be_only_copy(&self, step: &Step) -> bool {
        let is_binary = || disk::head(&step.file, 8192).is_ok_and(|bytes| bytes.contains(&0));
        let has_lost = |record: &&Record| {
            let turn = turn_key(&record.call);
            self.turns.contains(&turn)
                || self.calls.contains(&(turn, &record.call.id))
                || (self.unfollowed.contains(&turn) && is_binary())
        };
        !covers(self.forced, &step.file) && step.takes.iter().any(has_lost)
    }
}
