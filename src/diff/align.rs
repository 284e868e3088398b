//! Finds which lines or words of two texts are the same ones, in bounded time.

use std::ops::Range;
use std::sync::mpsc;
use std::time::Duration;

use gix_imara_diff::{Algorithm, Diff, InternedInput, Token};

use crate::sys::parse_guard;
use crate::sys::runtime::runtime;

/// How long a diff or a merge may take. An unoptimised build is far slower.
pub(super) const DEADLINE: Duration =
    Duration::from_secs(if cfg!(debug_assertions) { 20 } else { 1 });
/// Two texts with no more lines than this between them are always compared well within it.
const ALWAYS_QUICK: usize = 5000;
/// The histogram algorithm can take a pass over both texts for each changed line. Where that is
/// more steps than this, Myers' algorithm is used, which is git's default.
const MAX_HISTOGRAM_STEPS: usize = 4_000_000;

/// The items at `before` were replaced with those at `after`. One of the two may be empty.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Change {
    pub before: Range<usize>,
    pub after: Range<usize>,
}

pub(super) fn intern<'a, T: AsRef<[u8]>>(
    before: &'a [T],
    after: &'a [T],
) -> InternedInput<&'a [u8]> {
    let mut input = InternedInput::default();
    input.reserve(before.len() as u32, after.len() as u32);
    input.update_before(before.iter().map(T::as_ref));
    input.update_after(after.iter().map(T::as_ref));
    input
}

/// The histogram diff where it is affordable, and otherwise Myers'. Says which it is.
pub(super) fn compute(before: &[Token], after: &[Token], distinct: u32) -> (Diff, Algorithm) {
    let mut diff = Diff::default();
    diff.compute_with(Algorithm::Myers, before, after, distinct);
    let changed = (diff.count_removals() + diff.count_additions()) as usize;
    if changed.saturating_mul(before.len() + after.len()) > MAX_HISTOGRAM_STEPS {
        return (diff, Algorithm::Myers);
    }
    diff.compute_with(Algorithm::Histogram, before, after, distinct);
    (diff, Algorithm::Histogram)
}

pub(super) fn changes_of(diff: &Diff) -> Vec<Change> {
    let range = |range: Range<u32>| range.start as usize..range.end as usize;
    let hunks = diff.hunks();
    hunks.map(|hunk| Change { before: range(hunk.before), after: range(hunk.after) }).collect()
}

/// What turns one list of lines or words into another, in order. Past the deadline, all between
/// their common start and their common end counts as one change.
pub(crate) fn changes<T: AsRef<[u8]>>(before: &[T], after: &[T]) -> Vec<Change> {
    let input = intern(before, after);
    let (old, new) = (input.before.clone(), input.after.clone());
    let distinct = input.interner.num_tokens();
    let work = move || compute(&old, &new, distinct).0;
    let is_quick = before.len() + after.len() <= ALWAYS_QUICK;
    let diff = if is_quick { Some(work()) } else { within(DEADLINE, work) };
    let Some(mut diff) = diff else { return as_one_change(&input.before, &input.after) };
    diff.postprocess_lines(&input);
    changes_of(&diff)
}

/// All between the common start and the common end. Empty if the two are equal.
pub(super) fn as_one_change<T: PartialEq>(before: &[T], after: &[T]) -> Vec<Change> {
    if before == after {
        return Vec::new();
    }
    let start = before.iter().zip(after).take_while(|(old, new)| old == new).count();
    let from_end = before.iter().skip(start).rev().zip(after.iter().skip(start).rev());
    let end = from_end.take_while(|(old, new)| old == new).count();
    vec![Change { before: start..before.len() - end, after: start..after.len() - end }]
}

/// The share of their items that two short lists have in common and in order, from 0 to 1.
pub(crate) fn similarity<T: AsRef<[u8]>>(one: &[T], other: &[T]) -> f32 {
    let diff = Diff::compute(Algorithm::MyersMinimal, &intern(one, other));
    let (all, changed) = (one.len() + other.len(), diff.count_removals() + diff.count_additions());
    if all == 0 { 1.0 } else { (all - changed as usize) as f32 / all as f32 }
}

/// Runs `work` on another thread. `None` if it panics or takes longer than `patience`. Unlike a
/// parse, a diff always ends, so an abandoned one is not counted and keeps no other from starting.
pub(super) fn within<T: Send + 'static>(
    patience: Duration,
    work: impl FnOnce() -> T + Send + 'static,
) -> Option<T> {
    let (sender, receiver) = mpsc::channel();
    runtime().ok()?.spawn_blocking(move || drop(sender.send(parse_guard::catch(work))));
    receiver.recv_timeout(patience).ok()?.ok()
}
