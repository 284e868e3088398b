//! Takes changes back. Nothing is replaced that has changed since, or that has not been copied.

use std::collections::BTreeMap;
use std::time::Duration;

use super::blobs::Need;
use super::change::{CallInfo, Content, FileChange, FolderChange, Kept, Origin, Record, same};
use super::restore::{Destination, Present};
use super::{Config, Coverage, Tracker};
use crate::messages::{Text, ledger as say};
use crate::sys::private;
use crate::workspace::disk::Stamp;
use crate::workspace::{RealPath, RelPath, path};

/// How long one undo waits for another in the same workspace.
const PATIENCE: Duration = Duration::from_secs(30);

/// Which root sessions are meant.
#[derive(Default)]
pub(crate) enum SessionFilter {
    #[default]
    All,
    Exactly(String),
    /// Those whose id contains this.
    Like(String),
}

/// Which changes are meant. With no call and no turn, those of the last turn that has any.
#[derive(Default)]
pub(crate) struct UndoSelection {
    pub sessions: SessionFilter,
    pub calls: Vec<String>,
    /// A turn's number, which means something only in one session.
    pub turn: Option<u64>,
    /// Files and folders; none means all.
    pub paths: Vec<RealPath>,
}

impl UndoSelection {
    pub(crate) fn has_path(&self, root: &RealPath, file: &RelPath) -> bool {
        self.paths.is_empty() || self.paths.iter().any(|path| path.holds(&root.join(file)))
    }

    fn is_in_scope(&self, record: &Record) -> bool {
        let has_session = match &self.sessions {
            SessionFilter::All => true,
            SessionFilter::Exactly(id) => record.call.session == *id,
            SessionFilter::Like(part) => record.call.session.contains(part),
        };
        has_session && self.turn.is_none_or(|turn| record.call.turn == Some(turn))
    }

    /// The records that have any of the chosen changes, with only those.
    pub(crate) fn list(&self, mut records: Vec<Record>) -> Vec<Record> {
        records.retain_mut(|record| {
            record.files.retain(|change| self.has_path(&record.workspace, &change.path));
            let is_chosen = self.calls.is_empty() || self.calls.contains(&record.call.id);
            is_chosen && self.is_in_scope(record) && !record.files.is_empty()
        });
        records
    }

    /// The records of the chosen calls, or of the last turn, oldest first.
    pub(crate) fn choose(&self, mut records: Vec<Record>) -> Vec<Record> {
        records.retain(|record| self.is_in_scope(record));
        // A provider may use a call's id again in another turn.
        let latest = |id: &String| records.iter().rfind(|record| record.call.id == *id);
        let calls: Vec<_> =
            self.calls.iter().filter_map(latest).map(|record| record.call.clone()).collect();
        let changed = |record: &&Record| {
            record.files.iter().any(|change| self.has_path(&record.workspace, &change.path))
        };
        // By when the call began, since a job's changes are recorded under its call for hours.
        let last = records
            .iter()
            .filter(changed)
            .map(|record| record.call.clone())
            .max_by_key(|call| call.started);
        records.retain(|record| {
            if self.calls.is_empty() {
                return last.as_ref().is_some_and(|last| last.shares_turn_with(&record.call));
            }
            calls
                .iter()
                .any(|call| call.id == record.call.id && call.shares_turn_with(&record.call))
        });
        records
    }

    /// What is not known to be the agent's is taken back only when it is asked for by its path.
    fn takes(&self, origin: Origin) -> bool {
        matches!(origin, Origin::Agent | Origin::Undo) || !self.paths.is_empty()
    }
}

/// A file that was left as it is.
pub(crate) struct Left {
    pub path: RelPath,
    pub why: Text,
}

#[derive(Default)]
pub(crate) struct Undone {
    /// What the undo changed, or on a dry run would change.
    pub changes: Vec<FileChange>,
    pub left: Vec<Left>,
    /// The files that git brought or whose author is unknown, and that no path named.
    pub not_the_agents: Vec<RelPath>,
    pub moved_head: bool,
    pub moved_index: bool,
}

/// One file to put back, with how it stood when it was copied.
struct Restoration {
    change: FileChange,
    stamp: Option<Stamp>,
}

/// Why a change cannot be taken back, whatever the file holds now. Blocks on the disk.
pub(crate) fn why_not(tracker: &Tracker, change: &FileChange) -> Option<Text> {
    if change.moved_in {
        return Some(say::moved_in());
    }
    let kept_after = change.after.map(|after| after.version.kept);
    if let Some(kept @ (Kept::TooLarge | Kept::Unreadable | Kept::Off)) = kept_after {
        return Some(kept.why_not());
    }
    let before = change.before?.version;
    (!tracker.blobs.can_read(&tracker.file(&change.path), &before)).then(|| before.kept.why_not())
}

pub(crate) struct Undo<'a> {
    pub tracker: &'a Tracker,
    pub config: &'a Config,
    pub selection: &'a UndoSelection,
    /// What the undo is recorded as. `None` for a dry run.
    pub call: Option<CallInfo>,
}

impl Undo<'_> {
    /// Takes back `records`, which are oldest first. Blocks on the disk.
    pub(crate) fn run(&self, records: &[Record]) -> Result<Undone, Text> {
        let mut undone = Undone {
            moved_head: records.iter().any(|record| record.moved_head),
            moved_index: records.iter().any(|record| record.moved_index),
            ..Undone::default()
        };
        let mut files = BTreeMap::<_, Vec<_>>::new();
        let changes = records.iter().flat_map(|record| &record.files);
        for change in
            changes.filter(|change| self.selection.has_path(&self.tracker.root, &change.path))
        {
            if self.selection.takes(change.origin) {
                files.entry(&change.path).or_default().push(change);
            } else {
                undone.not_the_agents.push(change.path.clone());
            }
        }
        undone.not_the_agents.sort();
        undone.not_the_agents.dedup();
        let folders = self.folders(records);

        let Some(call) = &self.call else {
            undone.changes =
                self.plan(&files, &mut undone.left).into_iter().map(|step| step.change).collect();
            return Ok(undone);
        };
        let _presence = self.tracker.acquire(self.config);
        let turn = private::open(path::child(&self.tracker.records.folder, ".lock"))
            .map_err(say::failed)?;
        if !private::wait_for(PATIENCE, || turn.try_lock()) {
            return Err(say::undo_running());
        }
        let touched = Coverage::of_files(
            files.keys().copied().chain(folders.iter().map(|folder| &folder.path)),
        );
        self.tracker.apart(touched, self.config, || {
            let steps = self.plan(&files, &mut undone.left);
            let mut record = self.tracker.record_of(call.clone());
            // Written first, so that what a crash leaves half done can be taken back too.
            record.files = steps.iter().map(|step| step.change.clone()).collect();
            let intent = (!steps.is_empty()).then(|| self.tracker.write(&record));
            let intent = intent.transpose().map_err(say::failed)?;
            record.files.clear();
            self.apply(steps, folders, &mut record, &mut undone.left);
            // Under a new name, since the gates may have read the first before the files changed.
            let is_empty = record.files.is_empty() && record.folders.is_empty();
            let is_stored = is_empty || self.tracker.write(&record).is_ok();
            if let Some(intent) = intent.filter(|_| is_stored) {
                self.tracker.records.remove(&intent);
            }
            undone.changes = record.files;
            Ok(undone)
        })
    }

    /// For each folder, the change that takes back all that the records did to it.
    fn folders(&self, records: &[Record]) -> Vec<FolderChange> {
        let is_chosen = |change: &&FolderChange| {
            let holds_path =
                self.selection.paths.iter().any(|path| self.tracker.file(&change.path).holds(path));
            self.selection.takes(change.origin)
                && (holds_path || self.selection.has_path(&self.tracker.root, &change.path))
        };
        let mut reversed = BTreeMap::new();
        for change in records.iter().flat_map(|record| &record.folders).filter(is_chosen) {
            let first =
                FolderChange { after: change.before, origin: Origin::Undo, ..change.clone() };
            reversed.entry(&change.path).or_insert(first).before = change.after;
        }
        reversed.into_values().filter(|change| change.before != change.after).collect()
    }

    fn place<'p>(&'p self, name: &'p RelPath) -> Destination<'p> {
        Destination { root: &self.tracker.root, name }
    }

    fn plan(
        &self,
        files: &BTreeMap<&RelPath, Vec<&FileChange>>,
        left: &mut Vec<Left>,
    ) -> Vec<Restoration> {
        let mut steps: Vec<Restoration> = Vec::new();
        for (path, history) in files {
            let (step, why) = self.plan_file(path, history).unwrap_or_else(|why| (None, Some(why)));
            // Sorted by path, a file or link that stands in a folder's place has had its turn.
            let is_removed = |name: &RelPath| {
                steps.iter().any(|step| step.change.path == *name && step.change.after.is_none())
            };
            match self.place(path).obstacle().filter(|name| step.is_some() && !is_removed(name)) {
                Some(name) => {
                    left.push(Left { path: (*path).clone(), why: say::no_longer_a_folder(name) });
                }
                None => {
                    steps.extend(step);
                    left.extend(why.map(|why| Left { path: (*path).clone(), why }));
                }
            }
        }
        steps
    }

    /// How far back the file can go, and why no further if that is not the whole way.
    fn plan_file(
        &self,
        path: &RelPath,
        history: &[&FileChange],
    ) -> Result<(Option<Restoration>, Option<Text>), Text> {
        let present = self.place(path).present(self.config.max_file_bytes)?;
        let (now, stamp) = match &present {
            Present::File { version, stamp, .. } => (Some(*version), Some(*stamp)),
            Present::Nothing | Present::Folder => (None, None),
        };
        let version = |content: Option<Content>| content.map(|content| content.version);
        if history.first().is_some_and(|first| same(version(first.before).as_ref(), now.as_ref())) {
            return Ok((None, None));
        }
        // Later changes may have been taken back already.
        let reached =
            history.iter().rposition(|change| same(version(change.after).as_ref(), now.as_ref()));
        let history = history.get(..=reached.ok_or_else(say::changed_since)?).unwrap_or_default();

        let current = history.last().and_then(|change| change.after);
        let (mut target, mut why) = (current, None);
        for change in history.iter().rev() {
            // Where the chain breaks, someone else changed the file, and that work stays.
            if !same(version(change.after).as_ref(), version(target).as_ref()) {
                why = Some(say::changed_between());
                break;
            }
            why = why_not(self.tracker, change)
                .filter(|_| change.moved_in || change.before.is_some());
            if why.is_some() {
                break;
            }
            target = change.before;
        }
        if same(version(target).as_ref(), now.as_ref()) {
            return Ok((None, why));
        }
        if let Present::File { version, bytes, .. } = &present {
            let kept = match self.call {
                Some(_) => self.tracker.blobs.keep(version.id, bytes, Need::Absolute, self.config),
                None if self.config.copies => Kept::Stored,
                None => Kept::Off,
            };
            if kept != Kept::Stored {
                return Err(kept.why_not());
            }
        }
        let change = FileChange {
            path: path.clone(),
            before: current.zip(now).map(|(content, version)| Content { version, ..content }),
            after: target,
            origin: Origin::Undo,
            named: true,
            ignored: history.iter().any(|change| change.ignored),
            moved_in: false,
            copied: false,
            foreseen: true,
        };
        Ok((Some(Restoration { change, stamp }), why))
    }

    /// Removals come first, so that a file can take a folder's place, and a folder a file's.
    fn apply(
        &self,
        steps: Vec<Restoration>,
        folders: Vec<FolderChange>,
        record: &mut Record,
        left: &mut Vec<Left>,
    ) {
        let (removals, puts): (Vec<_>, Vec<_>) =
            steps.into_iter().partition(|step| step.change.after.is_none());
        let mut apply_all = |steps: Vec<Restoration>| {
            for step in steps {
                match self.apply_file(&step) {
                    Ok(()) => record.files.push(step.change),
                    Err(why) => left.push(Left { path: step.change.path, why }),
                }
            }
        };
        // A folder that someone has changed since, or that holds other files, stays without a word.
        let is_as_left =
            |folder: &FolderChange| self.place(&folder.path).folder_mode() == folder.before;
        let folders: Vec<_> = folders.into_iter().filter(is_as_left).collect();
        apply_all(removals);
        let mut done = Vec::new();
        for folder in folders.iter().rev().filter(|folder| folder.after.is_none()) {
            if self.place(&folder.path).remove_folder().is_ok() {
                done.push(folder.clone());
            }
        }
        apply_all(puts);
        for folder in folders.iter().rev() {
            if folder.after.is_some_and(|mode| self.place(&folder.path).put_folder(mode).is_ok()) {
                done.push(folder.clone());
            }
        }
        record.files.sort_by(|one, other| one.path.cmp(&other.path));
        record.folders = done;
    }

    fn apply_file(&self, Restoration { change, stamp }: &Restoration) -> Result<(), Text> {
        let place = self.place(&change.path);
        let Some(Content { version, .. }) = change.after else { return place.remove_file(*stamp) };
        let bytes = self.tracker.blobs.read(&self.tracker.file(&change.path), version.id);
        place.put_file(&version, &bytes.ok_or_else(say::copy_gone)?, *stamp)
    }
}
