//! Draws a history from a seed, runs it against the real engine on a real folder, and holds the
//! guard to its promises after each step. The truth is who wrote each line, and full copies of the
//! tree. For each promise that is broken, one history is shrunk and printed.
//!
//! `SEEDS=20000` runs more histories, and `FIRST_SEED` starts elsewhere.

mod calls;
mod held;
mod history;
mod invariants;
mod mishaps;
mod saves;
mod truth;
mod undos;
mod world;

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use history::{Edit, FILES, Git, History, LongCommand, Route, SaveDuring, Setup, Step, Stop};
use invariants::Fault;
use strum::IntoEnumIterator;
use world::{Interruption, World};

use super::agent::{script, write};
use crate::sys::runtime::lock;

const SEEDS_IN_CI: u64 = 48;

/// Whether the disk of the scratch folders does.
fn ignores_case() -> bool {
    let scratch = tempfile::tempdir().unwrap();
    std::fs::write(scratch.path().join("a"), "").unwrap();
    scratch.path().join("A").exists()
}

/// The first promise that the history breaks, and what has really interrupted the guard in it.
fn run(history: &History) -> (Option<Fault>, BTreeSet<Interruption>) {
    let mut world = World::new(history.setup);
    let play = || history.steps.iter().find_map(|step| world.take(*step).err());
    let panicked = |_| Some(Fault { what: "something panicked", detail: String::new() });
    let fault = catch_unwind(AssertUnwindSafe(play)).unwrap_or_else(panicked);
    (fault, std::mem::take(&mut world.interruptions))
}

/// Leaves out each step without which the history still breaks the same promise.
fn shrink(mut history: History, mut fault: Fault) -> (History, Fault) {
    for place in (0..history.steps.len()).rev() {
        let mut shorter = history.clone();
        shorter.steps.remove(place);
        if let Some(still) = run(&shorter).0.filter(|still| still.what == fault.what) {
            (history, fault) = (shorter, still);
        }
    }
    (history, fault)
}

/// `faults` are of one kind, by their seeds.
fn describe(mut faults: BTreeMap<u64, Fault>) -> String {
    let (count, seeds): (_, Vec<_>) = (faults.len(), faults.keys().copied().take(12).collect());
    let (seed, fault) = faults.pop_first().unwrap();
    let (history, Fault { what, detail }) = shrink(History::draw(seed, ignores_case()), fault);
    format!("== {what}, in {count} histories: seeds {seeds:?}\n{detail}\n{history}")
}

#[test]
fn the_guard_keeps_its_word() {
    let setting = |name| std::env::var(name).ok().map(|value| value.parse::<u64>().unwrap());
    let (first, count) = (setting("FIRST_SEED"), setting("SEEDS").unwrap_or(SEEDS_IN_CI));
    let (next, end) = (AtomicU64::new(first.unwrap_or(0)), first.unwrap_or(0) + count);
    let faults = Mutex::new(BTreeMap::<_, BTreeMap<_, _>>::new());
    let interruptions = Mutex::new(BTreeSet::new());
    let ignores_case = ignores_case();
    let work = || {
        let seeds = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for seed in seeds.take_while(|seed| *seed < end) {
            let (fault, met) = run(&History::draw(seed, ignores_case));
            lock(&interruptions).extend(met);
            if let Some(fault) = fault {
                lock(&faults).entry(fault.what).or_default().insert(seed, fault);
            }
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(2, usize::from) {
            scope.spawn(work);
        }
    });
    let reports: Vec<_> = faults.into_inner().unwrap().into_values().map(describe).collect();
    assert!(reports.is_empty(), "\n{}", reports.join("\n"));
    if first.is_none() && count >= SEEDS_IN_CI {
        // A draw of Stop or of a crash that comes after a hook's last await or write tests nothing.
        // Few draws hit the short time in which a rewind writes, so the next test sees to that.
        let missed = Interruption::iter().filter(|one| !lock(&interruptions).contains(one));
        let is_drawn = |one: &Interruption| match one {
            Interruption::KillDuringRewind => false,
            Interruption::FileInUse => ignores_case,
            _ => true,
        };
        let missed: Vec<_> = missed.filter(is_drawn).collect();
        assert_eq!(missed, []);
    }
}

#[test]
fn a_rewind_that_is_killed_at_any_write_can_be_reversed() {
    let mut interruptions = BTreeSet::new();
    for writes in 0..8 {
        let call = |file| Step::Call(Route::Tool, Edit::Line(file, 0), None);
        let steps = vec![call(FILES[0]), call(FILES[1]), Step::KilledRewind(writes)];
        let setup = Setup { has_checks: false, is_store_small: false, git: Git::None };
        let (fault, met) = run(&History { setup, steps });
        assert_eq!(fault.map(|fault| (fault.what, fault.detail)), None, "at write {writes}");
        interruptions.extend(met);
    }
    assert!(interruptions.contains(&Interruption::KillDuringRewind));
}

#[test]
fn a_write_is_recorded_although_the_first_whole_scan_comes_while_it_runs() {
    let mut world = World::new(Setup { has_checks: false, is_store_small: false, git: Git::None });
    let (before, call) = (world.tree(), write("a.py", "agent = 1\n"));
    let announced = world.admit(&call, None).unwrap();
    let outcome = world.agent.execute(&call);
    world.agent.save("mine.py", "person = 1\n");
    world.as_other(|world| world.agent.call(script("true")));
    world.agent.end(announced, outcome);
    world.end_turn();
    let said = world.agent.guard("rewind");
    assert_eq!(world.agent.file("a.py").as_ref(), before.get("a.py"), "{said}");
    assert!(world.agent.file("mine.py").is_some(), "{said}");
}

#[test]
fn a_killed_rewind_does_not_part_the_ends_of_a_move() {
    let call = |edit| Step::Call(Route::Command, edit, None);
    let steps = [
        Step::Person(Edit::Delete("b.py")),
        call(Edit::Line("a.py", 4)),
        call(Edit::Move("a.py", "b.py")),
        call(Edit::Move("b.py", "a.py")),
        Step::KilledRewind(1),
        Step::PersonUndoesAll,
    ];
    let mut world = World::new(Setup { has_checks: false, is_store_small: false, git: Git::None });
    let first = world.agent.file("a.py");
    assert_eq!(steps.into_iter().find_map(|step| world.take(step).err()).map(|one| one.what), None);
    assert_eq!(world.agent.file("a.py"), first);
}

#[test]
fn a_copy_of_an_unchecked_broken_file_is_listed_although_the_person_has_edited_the_original() {
    let steps = vec![
        Step::Call(Route::Program, Edit::Delete("core/d.py"), None),
        Step::Call(Route::Program, Edit::Break("a.py", 6), Some(Stop::After(1))),
        Step::Person(Edit::Line("a.py", 3)),
        Step::Call(Route::Tool, Edit::Copy("a.py", "core/d.py"), None),
    ];
    let setup = Setup { has_checks: true, is_store_small: false, git: Git::Sha256 };
    assert_eq!(run(&History { setup, steps }).0.map(|fault| fault.what), None);
}

#[test]
fn a_copy_of_a_new_broken_file_is_listed_although_that_has_not_been_checked() {
    let steps = vec![
        Step::Person(Edit::Delete("a.py")),
        Step::SaveDuring(SaveDuring {
            command: LongCommand::FailingTestsThenEdit,
            edit: Edit::Break("a.py", 3),
            save: Edit::Break("a.py", 1),
            is_by_other_conversation: false,
            is_undone: true,
        }),
        Step::Call(Route::Command, Edit::Copy("a.py", "core/e.py"), None),
    ];
    let setup = Setup { has_checks: false, is_store_small: false, git: Git::None };
    assert_eq!(run(&History { setup, steps }).0.map(|fault| fault.what), None);
}
