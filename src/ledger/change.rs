//! What the ledger says of a change. These types are stored, as format 1.

use std::collections::BTreeMap;
use std::ops::Not;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::effects::Effects;
use crate::ledger::{Attribution, Doubt};
use crate::messages::{Text, ledger as say};
use crate::workspace::git::BlobId;
use crate::workspace::{RealPath, RelPath};

/// What a file or a symlink holds.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Version {
    /// For a file that was not read, a hash of its stamp.
    pub id: BlobId,
    pub size: u64,
    /// The permission bits. Above them are Windows' hidden and system attributes.
    pub mode: u32,
    /// It is a symlink, and its content is where it leads.
    pub link: bool,
    pub kept: Kept,
    /// The blob that git has in its place, with LF for each CRLF. A record does not rely on it: the
    /// content is copied before it is recorded.
    #[serde(skip)]
    pub lf_blob: Option<BlobId>,
}

impl Version {
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        self.id == other.id && self.mode == other.mode && self.link == other.link
    }
}

/// Whether two files, either of which may be absent, are the same.
pub(super) fn same(one: Option<&Version>, other: Option<&Version>) -> bool {
    match (one, other) {
        (Some(one), Some(other)) => one.is_same(other),
        (one, other) => one.is_none() && other.is_none(),
    }
}

pub(super) fn version(side: Option<Content>) -> Option<Version> {
    side.map(|side| side.version)
}

/// Whether two sides of changes, either of which may be absent, have the same version.
pub(super) fn is_same(one: Option<Content>, other: Option<Content>) -> bool {
    same(version(one).as_ref(), version(other).as_ref())
}

/// Where content can be had again, or why it cannot.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Kept {
    /// The store has a copy.
    Stored,
    /// git has these very bytes, or they follow from [`Version::lf_blob`].
    InGit,
    /// It is past `ledgerMaxFileBytes`.
    TooLarge,
    /// The store is at `ledgerMaxBytes`.
    StoreFull,
    /// `ledgerCopies` is off.
    Off,
    /// The file cannot be read.
    Unreadable,
    /// The store cannot be written.
    Unwritable,
}

impl Kept {
    /// Why the content cannot be had.
    pub(crate) fn why_not(self) -> Text {
        match self {
            Self::Stored | Self::InGit => say::copy_gone(),
            Self::TooLarge => say::too_large(),
            Self::StoreFull => say::store_full(),
            Self::Off => say::copies_off(),
            Self::Unreadable => say::unreadable(),
            Self::Unwritable => say::store_unwritable(),
        }
    }
}

/// Whose work some content is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Owner {
    /// It is in HEAD.
    Committed,
    /// The agent wrote it, afresh or over committed content.
    Agent,
    /// The agent changed the person's uncommitted work, so it may hold both.
    Both,
    /// It is the person's uncommitted work, staged or not.
    Person,
}

/// One side of a change.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Content {
    #[serde(flatten)]
    pub version: Version,
    pub owner: Owner,
}

/// Who made a change. The person's own edits between calls are not recorded.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Origin {
    /// The call made it. Until release 0.4, this was said of all that changed during a call.
    Agent,
    /// A pull, merge, rebase or switch brought it from commits that the call did not write.
    Git,
    /// Someone else may have made it.
    Unknown,
    /// An undo made it.
    Undo,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct FileChange {
    pub path: RelPath,
    pub before: Option<Content>,
    pub after: Option<Content>,
    pub origin: Origin,
    /// Why `origin` is unknown. Without it, a job or another conversation was at work.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub doubt: Option<Doubt>,
    /// The call's text names the file, or a folder or glob that holds it.
    pub named: bool,
    /// git ignores it, or it lies among dependencies.
    pub ignored: bool,
    /// It is older than the call, which only moved it here from where the ledger does not look.
    pub moved_in: bool,
    /// It was added with content that the workspace already held.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub copied: bool,
    /// The gates knew before the call that it would write the file.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub foreseen: bool,
    /// It is ignored, and the call did not point at it, so a server may have written it meanwhile.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub incidental: bool,
    /// An undo merged it around later edits, so its content is new.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub merged: bool,
}

/// `added`, `modified` or `deleted`.
pub(super) fn verb(before: Option<Content>, after: Option<Content>) -> &'static str {
    match (before, after) {
        (None, _) => "added",
        (_, None) => "deleted",
        _ => "modified",
    }
}

impl FileChange {
    /// Whether a call with these effects changed an existing file of the project without naming it.
    pub(crate) fn is_surprise(&self, effects: &Effects) -> bool {
        self.attribution() == Attribution::Agent
            && !self.named
            && self.before.is_some()
            && !self.ignored
            && !effects.keeps_lock_file(self.path.as_str())
            && !effects.edits_manifest(self.path.as_str())
    }

    /// Whether the content was only copied, moved or put back, so that its faults are older.
    pub(crate) fn reuses_content(&self) -> bool {
        let is_committed =
            |side: Option<Content>| side.is_some_and(|s| s.owner == Owner::Committed);
        match self.before {
            _ if self.origin == Origin::Undo => !self.merged,
            None => self.copied || self.moved_in,
            Some(_) => !self.named && is_committed(self.after) && !is_committed(self.before),
        }
    }

    pub(crate) fn id_before(&self) -> Option<BlobId> {
        self.before.map(|side| side.version.id)
    }

    pub(crate) fn id_after(&self) -> Option<BlobId> {
        self.after.map(|side| side.version.id)
    }

    /// Whether only the mode differs.
    pub(crate) fn keeps_content(&self) -> bool {
        self.before.zip(self.after).is_some_and(|(old, new)| old.version.id == new.version.id)
    }
}

/// A folder that was made, removed or given another mode. The sides are its permission bits.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct FolderChange {
    pub path: RelPath,
    pub before: Option<u32>,
    pub after: Option<u32>,
    pub origin: Origin,
}

/// The call, or the undo, that a record belongs to.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct CallInfo {
    pub id: String,
    pub started: Timestamp,
    /// The root session. Empty for an undo from the command line.
    pub session: String,
    /// `None` for the person's undo, which is a turn of its own.
    pub turn: Option<u64>,
    pub tool: String,
    /// Its command or file, masked.
    pub summary: String,
    /// It adds, moves or removes a git worktree, with all the files in that.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub manages_worktrees: bool,
    /// The start of the person's message that the turn answers, masked.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub message: String,
}

impl CallInfo {
    /// The tool, with its command or its file.
    pub(crate) fn describe(&self) -> String {
        format!("{} {}", self.tool, self.summary).trim_end().to_owned()
    }

    /// How the person knows its turn: by their message, or else by its number.
    pub(crate) fn turn_name(&self) -> Text {
        match self.turn {
            _ if !self.message.is_empty() => Text::same(format!("“{}”", self.message)),
            Some(turn) => say::numbered_turn(turn),
            None => say::an_undo(),
        }
    }

    pub(crate) fn shares_turn_with(&self, other: &Self) -> bool {
        let same_turn = self.turn.is_some() && self.turn == other.turn;
        self.session == other.session && (same_turn || (self.id == other.id && self.turn.is_none()))
    }
}

/// What one scan found of one call. A call that others overlapped can have several.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Record {
    pub format: u32,
    /// Its file's name, which sorts by time.
    #[serde(skip)]
    pub name: String,
    pub workspace: RealPath,
    pub call: CallInfo,
    /// The job that the call had left, if these changes came after its result.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub job: Option<String>,
    /// The other root sessions that were at work, whose doing the unknown changes may be.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub overlapped: Vec<String>,
    pub files: Vec<FileChange>,
    pub folders: Vec<FolderChange>,
    /// A repository's HEAD names another branch or commit.
    pub moved_head: bool,
    /// A repository's index or stash holds something else.
    pub moved_index: bool,
    /// All that moved HEAD and the index was ordinary commits.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub only_committed: bool,
    /// Oldest first. Releases up to 0.5 did not record them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub commits: Vec<NewCommit>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub refs: Vec<RefChange>,
    /// By the root of each repository, the branch that it was on.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub branches: BTreeMap<RelPath, String>,
    /// What it deleted that is not followed, such as `node_modules` or a `.git`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lost: Vec<RelPath>,
    /// `workspace` is only the folder of a file outside the real one, which the call named.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub is_outside: bool,
    /// dsh was killed during the call, so what that changed is not recorded.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub was_killed: bool,
    /// `None` also for an undo by release 0.2.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undoing: Option<Undoing>,
}

impl Record {
    /// Whether this is an undo of all of `turn`, or of any of its `records`.
    pub(crate) fn takes_back(&self, turn: u64, records: &[&Self]) -> bool {
        self.undoing.as_ref().is_some_and(|undoing| {
            let mut names = undoing.took_back.values().chain(undoing.took_part.values()).flatten();
            undoing.closes.contains(&turn)
                || names.any(|name| records.iter().any(|record| record.name == *name))
        })
    }

    pub(crate) fn is_undo(&self) -> bool {
        self.undoing.is_some() || self.files.iter().any(|change| change.origin == Origin::Undo)
    }

    /// Whether it did something that an undo can only name.
    pub(crate) fn has_lasting_effect(&self) -> bool {
        self.moved_head || self.was_killed || !self.refs.is_empty() || !self.lost.is_empty()
    }
}

/// A commit that was made during a call. Its message may hold a secret, and so is not stored.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct NewCommit {
    /// The root of its repository.
    pub repo: RelPath,
    pub id: BlobId,
    /// The commit that it replaces.
    pub amends: Option<BlobId>,
}

/// A ref that was moved or deleted, or a stash entry that was dropped.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct RefChange {
    /// The root of its repository.
    pub repo: RelPath,
    pub name: String,
    pub before: BlobId,
    pub after: Option<BlobId>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum UndoKind {
    #[default]
    Undo,
    Rewind,
    Redo,
}

/// What an undo took back. The timeline is derived from these.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Undoing {
    pub kind: UndoKind,
    /// By file, the names of the records whose change to it no longer stands.
    pub took_back: BTreeMap<RelPath, Vec<String>>,
    /// The same, for the changes of which it took back only some hunks. They still stand.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub took_part: BTreeMap<RelPath, Vec<String>>,
    /// The ids of those hunks.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hunks: Vec<String>,
    /// The turns that no longer stand, whatever is left of them.
    pub closes: Vec<u64>,
    /// The ids of the undos that it reverses.
    pub reverses: Vec<String>,
    /// It was killed with only these files done.
    pub was_interrupted: bool,
}
