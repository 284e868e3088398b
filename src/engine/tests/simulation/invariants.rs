//! The promises, each judged by the text of the files and not by the ledger.

use super::history::Git;
use super::world::{ERROR, Tree, World};
use crate::app::changes;
use crate::engine::problems;
use crate::gates::Occasion;
use crate::ledger::{FileChange, Record, undo};
use crate::project::Freshness;
use crate::session::problems::ProblemKind;
use crate::sys::runtime::{block_on, lock};
use crate::workspace::git::BlobId;

pub(super) fn holds(promise: bool, fault: &str, said: &str) -> Result<(), String> {
    if promise { Ok(()) } else { Err(format!("{fault}:\n{said}")) }
}

/// What has left the disk can be restored byte for byte, unless the guard says that it cannot. With
/// room in the store, it says so only of a call during which dsh was killed.
pub(super) fn nothing_is_lost(world: &World) -> Result<(), String> {
    let cx = world.context();
    let (tracker, records) = (
        cx.services.ledger.tracker(&cx.workspace.real),
        changes::timeline(&cx, &undo::SessionFilter::All).records,
    );
    if records.iter().any(|record| record.was_killed) {
        return Ok(());
    }
    for text in &world.displaced {
        let id = BlobId::of(text.as_bytes());
        let changes =
            records.iter().flat_map(|record| record.files.iter().map(move |one| (record, one)));
        let replaced =
            |(_, one): &(&Record, &FileChange)| one.before.is_some_and(|old| old.version.id == id);
        let Some((record, change)) = changes.clone().find(replaced) else {
            // An ignored file past its share of a small store is known only by its stamp.
            holds(
                world.setup.is_store_small && world.setup.git == Git::IgnoresLib,
                "no record has",
                text,
            )?;
            continue;
        };
        let copy = tracker.content(&cx.workspace.real.join(&change.path), id);
        let is_moved =
            record.files.iter().any(|one| one.after.is_some_and(|new| new.version.id == id));
        let is_said = is_moved || undo::why_not(&tracker, record, change).is_some();
        let is_excused = world.setup.is_store_small && is_said;
        holds(copy.as_deref() == Some(text.as_bytes()) || is_excused, "no copy is left of", text)?;
    }
    Ok(())
}

/// What the reviewer was told can be undone, the planner undoes. With room in the store, it is
/// told nothing else.
pub(super) fn forecast_comes_true(world: &World, call: &str) -> Result<(), String> {
    let prompt = lock(&world.agent.host.reviews).first().cloned().unwrap_or_default();
    if prompt.contains("cannot be undone") {
        return holds(world.setup.is_store_small, "a change was called final", &prompt);
    }
    if !prompt.contains("(can be undone)") {
        return Ok(());
    }
    let said = world.agent.guard(&format!("undo --call {call} --dry-run"));
    holds(!said.contains("\nleft "), "what was called undoable is not", &(prompt + &said))
}

/// An edit made while nothing ran is never taken back. `before` is the tree before an undo.
pub(super) fn persons_edits_stay(world: &World, before: &Tree) -> Result<(), String> {
    let after = world.tree();
    let has = |tree: &Tree, file: &str, line: &String| {
        tree.get(file).is_some_and(|text| text.contains(line))
    };
    let mut lines = world.persons_lines.iter();
    let lost = lines.find(|(file, line)| has(before, file, line) && !has(&after, file, line));
    lost.map_or(Ok(()), |(file, line)| {
        Err(format!("an undo took the person's {line:?} from {file}"))
    })
}

/// With no problem listed, a fresh check finds none. This holds it for each file, and the other
/// way round too: no file that parses is said to be broken.
pub(super) fn problems_are_listed(world: &World) -> Result<(), String> {
    let cx = world.context();
    block_on(problems::refresh(&cx, Freshness::Recent));
    let listed = block_on(problems::list(&cx, Occasion::Status));
    // The status then says that a call went unchecked.
    if cx.state.read(|state| !state.warnings.is_empty()) {
        return Ok(());
    }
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
