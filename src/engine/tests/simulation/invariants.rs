//! The promises, each judged by the text of the files and not by the ledger.

use super::world::{ERROR, Tree, World};
use crate::engine::problems;
use crate::gates::ProblemQuery;
use crate::project::Freshness;
use crate::session::problems::ProblemKind;
use crate::sys::runtime::block_on;

/// An edit made while nothing ran is never taken back. `before` is the tree before an undo.
pub(super) fn persons_edits_stay(world: &World, before: &Tree) -> Result<(), String> {
    let after = world.tree();
    let holds = |tree: &Tree, file: &str, line: &String| {
        tree.get(file).is_some_and(|text| text.contains(line))
    };
    let mut lines = world.persons_lines.iter();
    let lost = lines.find(|(file, line)| holds(before, file, line) && !holds(&after, file, line));
    lost.map_or(Ok(()), |(file, line)| {
        Err(format!("an undo took the person's {line:?} from {file}"))
    })
}

/// With no problem listed, a fresh check finds none. This holds it for each file, and the other
/// way round too: no file that parses is said to be broken.
pub(super) fn problems_are_listed(world: &World) -> Result<(), String> {
    let cx = world.context();
    block_on(problems::look_around(&cx, Freshness::Recent));
    let listed = block_on(problems::list(&cx, ProblemQuery::Status));
    let has = |kind, file: Option<&str>| {
        let is_at = |path: &str| file.is_none_or(|file| cx.workspace.label(path) == file);
        listed.iter().any(|one| one.kind == kind && one.path.as_deref().is_some_and(is_at))
    };
    for (file, text) in world.tree() {
        let is_broken = text.contains(ERROR);
        if is_broken != has(ProblemKind::Syntax, Some(file)) {
            return Err(format!("whether {file} is broken is {is_broken}, and the list disagrees"));
        }
        let is_checked = file.starts_with("core/") && !cx.config.critical.checks.is_empty();
        if is_broken && is_checked && !has(ProblemKind::CriticalCheck, None) {
            return Err(format!("the critical check fails for {file}, and that is not listed"));
        }
    }
    Ok(())
}
