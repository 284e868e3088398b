//! What the guard establishes for the reviewer. Facts are in English, as the reviewer's
//! instructions are. All of this blocks on the disk.

mod diff;
mod documents;
mod files;
mod history;
mod rules;
mod targets;
mod texts;

pub(super) use diff::within;
pub(super) use documents::{Documents, of_message as documents_of};
pub(super) use files::{describe as describe_files, whose};
pub(super) use history::EarlierActions;
pub(super) use rules::{granted, named as rules_named, specs};
pub(super) use targets::bodies as target_bodies;
pub(super) use texts::Shown;

use crate::gates::Context;
use crate::ledger::Ownership;
use crate::workspace::disk;

/// Whether what a file holds now may go to the reviewer: it is on this machine, inside the
/// workspace, not ignored, and under no `read` rule.
pub(super) fn may_show(cx: &Context, ownership: &mut Ownership, file: &str) -> bool {
    let (workspace, real) = (&cx.workspace, disk::resolve(file));
    let is_hidden = cx.project.hides(&real) || cx.project.hides(&workspace.under_real_root(file));
    !is_hidden
        && !cx.is_remote()
        && workspace.real.name_of(&real).is_some_and(|name| !ownership.is_ignored(&name))
}
