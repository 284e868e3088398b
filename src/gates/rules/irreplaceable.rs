//! The few deletions that go to the person, whatever a model says.

use super::say;
use crate::context::deletions::{Deleted, GreatFolder};
use crate::context::{CallContext, deletions};
use crate::messages::Text;

/// What would be lost.
pub(crate) fn reason(cx: &CallContext) -> Option<Text> {
    let plainly = lost_by(cx, &cx.effects.writes);
    plainly.or_else(|| {
        let if_unset = cx.effects.if_unset.as_ref().filter(|if_unset| if_unset.is_sure())?;
        let names: Vec<_> = if_unset.names.keys().map(|name| format!("${name}")).collect();
        Some(say::since_unset(names.join(", "), lost_by(cx, &if_unset.writes)?))
    })
}

fn lost_by(cx: &CallContext, writes: &[crate::effects::Write]) -> Option<Text> {
    if let Some((kind, folder)) = deletions::great_folder(cx, writes) {
        return Some(match kind {
            GreatFolder::Root => say::deletes_root(),
            GreatFolder::Home => say::deletes_home(folder),
            GreatFolder::AboveWorkspace => say::deletes_above(folder),
        });
    }
    let deleted = Deleted::by(cx, writes);
    deleted.repositories.iter().filter(|repo| !cx.has_made_repository(repo)).find_map(|repo| {
        let name = cx.workspace.label(&repo.common_dir);
        let Some(only) = deleted.only_in(cx, repo) else {
            return Some(say::deletes_unreadable_repository(name));
        };
        (only.commits.len() + only.stashes > 0)
            .then(|| say::deletes_repository(name, only.commits.len(), only.stashes))
    })
}
