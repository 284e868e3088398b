//! The few deletions that go to the person, whatever a model says.

use super::say;
use crate::context::deletions::{Deleted, VitalFolder};
use crate::context::{CallContext, deletions};
use crate::effects::Write;
use crate::messages::Text;

/// What would be lost.
pub(crate) fn reason(cx: &CallContext) -> Option<Text> {
    let once_unset = || {
        let if_unset = cx.effects.if_unset.as_ref().filter(|if_unset| if_unset.is_sure())?;
        let names: Vec<_> = if_unset.names.keys().map(|name| format!("${name}")).collect();
        let lost = vital_folder(cx, &if_unset.writes)
            .or_else(|| repository(cx, &Deleted::by(cx, &if_unset.writes)))?;
        Some(say::since_unset(names.join(", "), lost))
    };
    let find = || {
        let plainly = vital_folder(cx, &cx.effects.writes).or_else(|| repository(cx, cx.deleted()));
        plainly.or_else(once_unset)
    };
    cx.facts.irreplaceable.get_or_init(|| cx.budget.spend(find)).clone()
}

fn vital_folder(cx: &CallContext, writes: &[Write]) -> Option<Text> {
    let (kind, folder) = deletions::vital_folder(cx, writes)?;
    Some(match kind {
        VitalFolder::Root => say::deletes_root(),
        VitalFolder::Home => say::deletes_home(folder),
        VitalFolder::AboveWorkspace => say::deletes_above(folder),
    })
}

fn repository(cx: &CallContext, deleted: &Deleted) -> Option<Text> {
    deleted.repositories.iter().filter(|repo| !cx.has_made_repository(repo)).find_map(|repo| {
        let name = cx.workspace.label(&repo.common_dir);
        let Some(only) = deleted.only_in(cx, repo) else {
            return Some(say::deletes_unreadable_repository(name));
        };
        (only.commits.len() + only.stashes > 0)
            .then(|| say::deletes_repository(name, only.commits.len(), only.stashes))
    })
}
