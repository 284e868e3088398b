//! The promises, each judged by the text of the files and not by the ledger.

use super::history::Git;
use super::truth::{ERROR, Owed, Tree, gone, lines_of};
use super::world::World;
use crate::app::changes;
use crate::engine::problems::{self, Listed};
use crate::gates::Occasion;
use crate::ledger::{Record, undo};
use crate::project::Freshness;
use crate::session::problems::ProblemKind;
use crate::sys::runtime::{block_on, lock};
use crate::workspace::git::BlobId;

/// A promise that was broken.
pub(super) struct Fault {
    pub what: &'static str,
    pub detail: String,
}

pub(super) type Verdict = Result<(), Fault>;

pub(super) fn holds(promise: bool, what: &'static str, detail: &str) -> Verdict {
    if promise { Ok(()) } else { Err(Fault { what, detail: detail.to_owned() }) }
}

pub(super) fn records(world: &World) -> Vec<Record> {
    changes::timeline(&world.agent.context(), &undo::SessionFilter::All).records
}

fn listed(world: &World) -> Vec<Listed> {
    let cx = world.agent.context();
    block_on(problems::refresh(&cx, Freshness::Recent));
    block_on(problems::list(&cx, Occasion::Status))
}

fn is_about(listed: &Listed, file: &str) -> bool {
    listed.path.as_deref().is_some_and(|path| path.to_lowercase().ends_with(&format!("/ws/{file}")))
}

/// What the guard has of some content that has left the disk.
#[derive(PartialEq)]
enum Found {
    Copy,
    /// It says that the change cannot be undone.
    Word,
    Nothing,
    NoRecord,
}

fn look_for(world: &World, records: &[Record], text: &str) -> Found {
    let id = BlobId::of(text.as_bytes());
    let changes =
        records.iter().flat_map(|record| record.files.iter().map(move |one| (record, one)));
    let Some((record, change)) = changes.rev().find(|(_, change)| change.id_before() == Some(id))
    else {
        return Found::NoRecord;
    };
    let tracker = world.agent.engine.builder.services.ledger.tracker(&record.workspace);
    let copy = tracker.content(&record.workspace.join(&change.path), id);
    let is_moved = record.files.iter().any(|one| one.id_after() == Some(id));
    if copy.as_deref() == Some(text.as_bytes()) {
        Found::Copy
    } else if is_moved || undo::why_not(&tracker, record, change).is_some() {
        Found::Word
    } else {
        Found::Nothing
    }
}

/// What has left the disk can be restored byte for byte. A store that was short of room or had met
/// a mishap by then may say that it cannot.
pub(super) fn nothing_is_lost(world: &World) -> Verdict {
    let records = records(world);
    for (text, owed) in &world.truth.displaced {
        match look_for(world, &records, text) {
            Found::Copy => {}
            Found::Word => holds(*owed == Owed::CopyOrWord, "a copy that had room is gone", text)?,
            Found::Nothing => holds(false, "a copy is gone, and that is not said", text)?,
            Found::NoRecord => {
                // An ignored file past its share of a small store is known only by its stamp.
                let is_unread = world.setup.is_store_small && world.setup.git == Git::IgnoresLib;
                holds(is_unread, "content has gone with no record", text)?;
            }
        }
    }
    Ok(())
}

/// What the reviewer was told can be undone has a whole copy, and the planner undoes it. With a
/// sound and roomy store, the reviewer is told nothing else. `before` is the tree before the call.
pub(super) fn forecast_comes_true(world: &mut World, call: &str, before: &Tree) -> Verdict {
    let prompt = lock(&world.agent.host.reviews).first().cloned().unwrap_or_default();
    if prompt.contains("cannot be undone") {
        return holds(world.may_lack_copies, "a change was called final", &prompt);
    }
    if !prompt.contains("(can be undone)") {
        return Ok(());
    }
    let (records, after) = (records(world), world.tree());
    for text in gone(before, &after) {
        let has_copy = look_for(world, &records, text) == Found::Copy;
        holds(has_copy, "what was called undoable has no copy", &format!("{prompt}{text}"))?;
        // A small store may give the copy up later, and say so. On a full disk the only copy is
        // git's, which the person may delete.
        if !world.setup.is_store_small && !world.is_disk_full() {
            world.truth.displaced.insert(text.clone(), Owed::Copy);
        }
    }
    let said = world.agent.guard(&format!("undo --call {call} --dry-run"));
    holds(!said.contains("\nleft "), "what was called undoable is not", &(prompt + &said))
}

/// No undo takes back a line of the person's. `before` is the tree before an undo.
pub(super) fn persons_edits_stay(world: &World, before: &Tree) -> Verdict {
    let after = world.tree();
    let has = |tree: &Tree, file: &str, line: &String| {
        tree.get(file).is_some_and(|text| text.contains(line))
    };
    world.truth.persons_lines.iter().try_for_each(|(file, line)| {
        let gained = |other: &&str| has(&after, other, line) && !has(before, other, line);
        let is_moved_back = !after.contains_key(file) && after.keys().any(gained);
        let stays = !has(before, file, line) || has(&after, file, line) || is_moved_back;
        holds(stays, "an undo took the person's line", &format!("{file}: {line}"))
    })
}

/// The guard writes no damaged copy and no merge marker into a file.
pub(super) fn each_line_was_written(world: &World) -> Verdict {
    world.tree().iter().try_for_each(|(file, text)| {
        let is_sound =
            !text.is_empty() && lines_of(text).all(|one| world.truth.lines.contains(one));
        holds(is_sound, "a file holds what nobody wrote", &format!("{file}: {text:?}"))
    })
}

/// A broken file is on the list of problems, and a sound one is not.
pub(super) fn problems_are_listed(world: &World) -> Verdict {
    let listed = listed(world);
    let of_kind = |kind| listed.iter().filter(move |one| one.kind == kind);
    for (file, text) in world.tree() {
        let is_listed = of_kind(ProblemKind::Syntax).any(|one| is_about(one, file));
        if !text.contains(ERROR) {
            holds(!is_listed, "a sound file is listed as broken", file)?;
        } else if !lines_of(&text).any(|line| world.truth.unchecked.contains(line)) {
            holds(is_listed, "a broken file is not listed", file)?;
            let is_checked = file.starts_with("core/") && world.setup.has_checks;
            let fails = of_kind(ProblemKind::CriticalCheck).next().is_some();
            holds(!is_checked || fails, "a failing critical check is not listed", file)?;
        }
    }
    Ok(())
}

/// The agent is neither told to mend the syntax of `file`, nor sent back for it.
pub(super) fn agent_is_not_blamed(world: &World, file: &str, notices: &str) -> Verdict {
    let is_blamed =
        |one: &Listed| one.kind == ProblemKind::Syntax && is_about(one, file) && one.is_agents;
    let is_told = notices.to_lowercase().contains(&format!("{file}:"));
    let is_fair = !is_told && !listed(world).iter().any(is_blamed);
    holds(
        is_fair,
        "the agent is blamed for what the person half typed",
        &format!("{file}\n{notices}"),
    )
}

pub(super) fn is_recorded_as_killed(world: &World, call: &str) -> bool {
    records(world).iter().any(|record| record.was_killed && record.call.id == call)
}

pub(super) fn status_warns_of(world: &World, call: &str) -> Verdict {
    let warnings = world.agent.context().state.read(|state| state.warnings.clone());
    let is_told = warnings.iter().any(|warning| warning.english().contains(call));
    holds(is_told, "the person is not told of a killed call", call)
}
