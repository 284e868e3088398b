//! Takes changes back, for `undo`, `rewind`, `redo` and `strict_undo` alike.
//!
//! ```text
//! select (which changes) → plan (what each file becomes) → apply (stage, sync, then replace)
//! ```
//!
//! Nothing is replaced that has not been copied, or that has changed since it was planned.

mod apply;
mod forecast;
mod in_use;
mod plan;
mod planner;
mod restore;
mod select;

use std::fs::File;
use std::time::Duration;

pub(super) use apply::keep_what_was_done;
pub(crate) use forecast::{Forecast, Proposed, Purpose};
pub(crate) use select::{Selection, SessionFilter};

use super::change::{CallInfo, FileChange, Kept, Record, RefChange, Undoing};
use super::timeline::Timeline;
use super::{Config, Ledger, Tracker};
use crate::messages::{Text, ledger as say};
use crate::sys::private;
use crate::workspace::{RealPath, path};

/// How long one undo waits for another.
const PATIENCE: Duration = Duration::from_secs(30);

/// What is to be taken back, and how.
pub(crate) struct Request<'a> {
    /// Oldest first.
    pub records: Vec<&'a Record>,
    /// Files and folders; none means all. What is not known to be the agent's goes only if it is
    /// named here.
    pub paths: Vec<RealPath>,
    /// What the undo's own record says. The files that it took back are added to this.
    pub undoing: Undoing,
    pub who: Who,
    /// If any file cannot go back, none does.
    pub is_all_or_nothing: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Who {
    Person,
    /// Nobody reviews its undo, so that merges nothing and takes only what is known to be its own.
    Agent,
}

/// A file that stays as it is.
pub(crate) struct Left {
    pub file: RealPath,
    pub why: Text,
    /// It is a conflict or a missing copy, and not something that an undo leaves by design.
    pub blocks: bool,
}

/// What an undo did, or on a dry run would do.
#[derive(Default)]
pub(crate) struct Undone {
    /// Each file that was put back, with whether it exists now.
    pub changed: Vec<(RealPath, bool)>,
    /// Those among them in which later edits were kept.
    pub merged: Vec<RealPath>,
    pub folders: usize,
    pub left: Vec<Left>,
    /// The files that are not known to be the agent's changes, and that no path named.
    pub not_the_agents: Vec<RealPath>,
    /// Something was in the way of an all-or-nothing request, so nothing was changed.
    pub is_refused: bool,
    pub is_recorded: bool,
}

/// What stops an undo of one change: the content before it cannot be had, or the content after it
/// cannot be kept. Each is given as why not.
fn obstacle(before: Option<Kept>, after: Option<Kept>) -> Option<Kept> {
    // An undo makes room for what it displaces, so a full store is no obstacle to that.
    after.filter(|kept| matches!(kept, Kept::TooLarge | Kept::Unreadable | Kept::Off)).or(before)
}

/// Why a change of `record` cannot be taken back, whatever the file holds now.
pub(crate) fn why_not(tracker: &Tracker, record: &Record, change: &FileChange) -> Option<Text> {
    if change.moved_in {
        return Some(say::moved_in());
    }
    let [before, after] = [change.before, change.after].map(|side| side.map(|side| side.version));
    let missing = before.filter(|old| !tracker.blobs.can_read(&tracker.file(&change.path), old.id));
    let why = obstacle(missing.map(|old| old.kept), after.map(|new| new.kept))?;
    let id = |side: Option<super::change::Content>| side.map(|side| side.version.id);
    let is_other_end = |other: &FileChange| {
        (id(other.before), id(other.after)) == (id(change.after), id(change.before))
    };
    let is_move =
        change.before.is_some() != change.after.is_some() && record.files.iter().any(is_other_end);
    (!is_move).then(|| why.why_not())
}

impl RefChange {
    /// The git command that brings it back. `repo` is the repository's folder, as it is typed.
    pub(crate) fn command(&self, repo: &str) -> String {
        let quoted = |word| shlex::try_quote(word).unwrap_or_default();
        let git = if repo == "." { "git".to_owned() } else { format!("git -C {}", quoted(repo)) };
        match self.name.strip_prefix("refs/heads/") {
            _ if self.name == crate::workspace::git::refs::STASH => {
                format!("{git} stash store {}", self.before)
            }
            Some(branch) if self.after.is_none() => {
                format!("{git} branch {} {}", quoted(branch), self.before)
            }
            _ => format!("{git} update-ref {} {}", quoted(&self.name), self.before),
        }
    }
}

impl Ledger {
    /// Hold the result from before the records are read until the undo has ended.
    pub(crate) fn wait_for_other_undos(&self) -> Result<File, Text> {
        let turn = private::open(path::child(self.folder(), ".undo-lock")).map_err(say::failed)?;
        if private::wait_for(PATIENCE, || turn.try_lock()) {
            Ok(turn)
        } else {
            Err(say::undo_running())
        }
    }

    /// `call` is what the undo is recorded as; `None` for a dry run.
    pub(crate) fn take_back(
        &self,
        timeline: &Timeline,
        request: &Request,
        call: Option<&CallInfo>,
        config: &Config,
    ) -> Result<Undone, Text> {
        let plan = planner::Planner { ledger: self, timeline, request, config }.plan();
        let is_refused = request.is_all_or_nothing && plan.left.iter().any(|left| left.blocks);
        match call {
            _ if is_refused => Ok(Undone { left: plan.left, is_refused, ..Undone::default() }),
            Some(call) => apply::Applying { ledger: self, request, call, config }.apply(plan),
            None => Ok(plan.outcome()),
        }
    }
}
