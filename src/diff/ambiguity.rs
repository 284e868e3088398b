//! Finds where a merge would have to guess.
//!
//! A diff picks one way to align two texts, and where lines repeat there are others. If a function
//! was deleted and a similar one was added, the shortest diff may rename both in place. An edit of
//! the body between them would then be merged without a conflict, into the wrong function.

use std::ops::Range;

use gix_imara_diff::{Algorithm, Diff, Token};

use super::align::{self, Change};
use super::part;

/// One side of a merge, aligned with the base as the merge driver aligns it.
pub(super) struct Side {
    base: Vec<Token>,
    lines: Vec<Token>,
    distinct: usize,
    changes: Vec<Change>,
    pub algorithm: Algorithm,
}

/// Lines of the base that another alignment would match differently.
struct Ambiguity {
    lines: Range<usize>,
    /// All the lines that the two alignments disagree about.
    extent: Range<usize>,
}

impl Side {
    /// With no `algorithm`, the best that is affordable is used.
    pub(super) fn new(base: &[&[u8]], lines: &[&[u8]], algorithm: Option<Algorithm>) -> Self {
        let input = align::intern(base, lines);
        let distinct = input.interner.num_tokens();
        let (mut diff, algorithm) = match algorithm {
            Some(algorithm) => (Diff::compute(algorithm, &input), algorithm),
            None => align::compute(&input.before, &input.after, distinct),
        };
        diff.postprocess_no_heuristic(&input);
        let (changes, distinct) = (align::changes_of(&diff), distinct as usize);
        Self { base: input.before, lines: input.after, distinct, changes, algorithm }
    }

    /// This side's lines for a range of the base that no change crosses or borders on.
    pub(super) fn lines_for(&self, base: &Range<usize>) -> Range<usize> {
        let shifted = |line: usize, changes_above: usize| {
            let last = part(&self.changes, 0..changes_above).last();
            last.map_or(line, |change| line - change.before.end + change.after.end)
        };
        let above = self.changes.partition_point(|change| change.before.start < base.start);
        let up_to_end = self.changes.partition_point(|change| change.before.start <= base.end);
        shifted(base.start, above)..shifted(base.end, up_to_end)
    }

    /// The line of the base that `line` of this side is matched with, or those that it replaces.
    fn in_base(&self, line: usize) -> Range<usize> {
        let above = self.changes.partition_point(|change| change.after.end <= line);
        if let Some(change) = self.changes.get(above).filter(|change| change.after.start <= line) {
            return change.before.clone();
        }
        let last = part(&self.changes, 0..above).last();
        let matched = last.map_or(line, |change| line - change.after.end + change.before.end);
        matched..matched + 1
    }

    fn changes_any_of(&self, base: &Range<usize>) -> bool {
        let above = self.changes.partition_point(|change| change.before.end <= base.start);
        self.changes.get(above).is_some_and(|change| change.before.start < base.end)
    }

    /// A block that was only added or only removed could as well lie higher up, if it ends with the
    /// same lines as those above it. The diff has put it as low as it can go.
    fn sliding_blocks(&self) -> Vec<Ambiguity> {
        let mut found = Vec::new();
        let mut previous_end = 0;
        for change in &self.changes {
            let room = change.before.start - previous_end;
            previous_end = change.before.end;
            let (text, block) = match change {
                Change { before, after } if after.is_empty() => (&self.base, before),
                Change { before, after } if before.is_empty() => (&self.lines, after),
                _ => continue,
            };
            let repeats = common_end(part(text, 0..block.start), part(text, 0..block.end));
            if repeats > 0 {
                let extent = change.before.start - repeats.min(room)..change.before.end;
                found.push(Ambiguity { lines: extent.clone(), extent });
            }
        }
        found
    }

    /// A line that occurs once in each text is surely the same line. Where the diff has not matched
    /// the two, the equal lines around them can be aligned in another way than the diff's.
    fn moved_blocks(&self) -> Vec<Ambiguity> {
        let once_in_base = single_places(&self.base, self.distinct);
        let once_here = single_places(&self.lines, self.distinct);
        let (mut found, mut searched_to) = (Vec::new(), 0);
        for line in self.changes.iter().flat_map(|change| change.before.clone()) {
            let place = |places: &[Option<usize>]| *places.get(self.base.get(line)?.0 as usize)?;
            let twin = place(&once_in_base).and(place(&once_here));
            let Some(twin) = twin.filter(|_| line >= searched_to) else { continue };
            let above = common_end(part(&self.base, 0..line), part(&self.lines, 0..twin));
            let onwards = self.base.iter().skip(line).zip(self.lines.iter().skip(twin));
            let below = onwards.take_while(|(one, other)| one == other).count();
            let block = line - above..line + below;
            let rival = self.in_base(twin - above).start..self.in_base(twin + below - 1).end;
            let extent = block.start.min(rival.start)..block.end.max(rival.end);
            searched_to = block.end;
            found.extend([block, rival].map(|lines| Ambiguity { lines, extent: extent.clone() }));
        }
        found
    }
}

fn common_end(one: &[Token], other: &[Token]) -> usize {
    one.iter().rev().zip(other.iter().rev()).take_while(|(one, other)| one == other).count()
}

/// For each distinct line, its place in `lines` if it occurs exactly once.
fn single_places(lines: &[Token], distinct: usize) -> Vec<Option<usize>> {
    let mut seen = vec![(0, 0); distinct];
    for (place, line) in lines.iter().enumerate() {
        if let Some((count, last)) = seen.get_mut(line.0 as usize) {
            (*count, *last) = (*count + 1, place);
        }
    }
    seen.into_iter().map(|(count, place)| (count == 1).then_some(place)).collect()
}

/// The ranges of the base, in order, in which one side has changed lines that the other side can
/// be aligned with in two ways. Each takes in all the changes that it touches.
pub(super) fn disputed(ours: &Side, theirs: &Side) -> Vec<Range<usize>> {
    // Each range comes with whether it is disputed.
    let mut ranges = Vec::new();
    for (side, other) in [(ours, theirs), (theirs, ours)] {
        ranges.extend(side.changes.iter().map(|change| (change.before.clone(), false)));
        for ambiguity in side.sliding_blocks().into_iter().chain(side.moved_blocks()) {
            if other.changes_any_of(&ambiguity.lines) {
                ranges.push((ambiguity.extent, true));
            }
        }
    }
    ranges.sort_by_key(|(range, _)| range.start);
    let mut joined: Vec<(Range<usize>, bool)> = Vec::new();
    for (range, is_disputed) in ranges {
        match joined.last_mut() {
            Some((last, has_dispute)) if range.start <= last.end => {
                last.end = last.end.max(range.end);
                *has_dispute |= is_disputed;
            }
            _ => joined.push((range, is_disputed)),
        }
    }
    joined.into_iter().filter(|(_, is_disputed)| *is_disputed).map(|(range, _)| range).collect()
}
