//! Draws a history from a seed, runs it against the real engine on a real folder, and holds the
//! guard to its promises after each step. A history that fails is shrunk and printed.
//!
//! `SEEDS=20000` runs more histories, and `FIRST_SEED` starts elsewhere.

mod history;
mod invariants;
mod world;

use history::History;
use rayon::prelude::*;
use world::World;

const SEEDS_IN_CI: u64 = 200;

/// The first promise that the history breaks.
fn broken_by(history: &History) -> Option<String> {
    let mut world = World::new(history.setup);
    history.steps.iter().find_map(|step| world.take(*step).err())
}

/// Leaves out each step without which the history still fails.
fn shrink(mut history: History, mut fault: String) -> (History, String) {
    for place in (0..history.steps.len()).rev() {
        let mut shorter = history.clone();
        shorter.steps.remove(place);
        if let Some(still) = broken_by(&shorter) {
            (history, fault) = (shorter, still);
        }
    }
    (history, fault)
}

#[test]
fn the_guard_keeps_its_word() {
    let setting = |name| std::env::var(name).ok().map(|value| value.parse::<u64>().unwrap());
    let first = setting("FIRST_SEED").unwrap_or(0);
    let seeds: Vec<_> = (first..first + setting("SEEDS").unwrap_or(SEEDS_IN_CI)).collect();
    let run = |seed: &u64| Some((*seed, broken_by(&History::draw(*seed))?));
    // Each batch is run whole, so that the seed reported is the first that fails.
    let failure = seeds.chunks(16).find_map(|batch| {
        let run_apart =
            |seed| std::thread::scope(|scope| scope.spawn(|| run(seed)).join().unwrap());
        batch.par_iter().filter_map(run_apart).min()
    });
    if let Some((seed, fault)) = failure {
        let (history, fault) = shrink(History::draw(seed), fault);
        panic!("seed {seed}: {fault}\n{history}");
    }
}
