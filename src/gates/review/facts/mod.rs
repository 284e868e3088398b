//! What the guard establishes for the reviewer. Facts are in English, as the reviewer's
//! instructions are.

mod diff;
mod documents;
mod files;
mod history;
mod refs;
mod repositories;
mod rules;
mod staging;
mod targets;
mod texts;

pub(crate) use diff::Diff;
pub(super) use diff::within;
pub(super) use documents::{Documents, add as add_documents};
pub(super) use files::describe as describe_files;
pub(super) use history::EarlierActions;
pub(super) use rules::{granted, named as rules_named, specs};
pub(super) use targets::bodies as target_bodies;
pub(super) use texts::Shown;

use super::prompt::Named;
use crate::context::{CallContext, Context};
use crate::effects::Run;
use crate::effects::targets::commands_in;
use crate::ledger::Ownership;
use crate::sys::text::cut;
use crate::workspace::disk;

const MAX_DESTROYERS: usize = 8;

/// What the action would lose that is no file: commits, stashes, databases and the like. `targets`
/// are the bodies of the scripts and recipes that it runs.
pub(super) fn losses(
    cx: &CallContext,
    ownership: &mut Ownership,
    targets: &[Named],
) -> Vec<String> {
    let in_bodies: Vec<_> = targets.iter().flat_map(|target| commands_in(&target.text)).collect();
    let mut destroyed = std::collections::BTreeMap::new();
    for run in cx.effects.runs.iter().chain(&in_bodies) {
        if let Some(what) = run.destroys() {
            destroyed.entry(what).or_insert(run);
        }
    }
    let line =
        |(what, run): (_, &Run)| format!("{:?} {what} (cannot be undone).", cut(&run.show(), 120));
    let mut lines: Vec<_> = destroyed.into_iter().take(MAX_DESTROYERS).map(line).collect();
    if !cx.is_remote() {
        lines.extend(refs::describe(cx, ownership));
        lines.extend(staging::describe(cx, ownership));
    }
    lines
}

/// Whether what a file holds now may go to the reviewer: it is on this machine, inside the
/// workspace, not ignored, and under no `read` rule.
pub(super) fn may_show(cx: &Context, ownership: &mut Ownership, file: &str) -> bool {
    let (workspace, real) = (&cx.workspace, disk::resolve(file));
    let is_hidden = cx.project.hides(&real) || cx.project.hides(&workspace.under_real_root(file));
    !is_hidden
        && !cx.is_remote()
        && workspace.real.name_of(&real).is_some_and(|name| !ownership.is_ignored(&name))
}
