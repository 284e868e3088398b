//! Finds byte strings in a text, whole or in part, in a time that does not grow with their number.
//!
//! Any 16 bytes of a text cover one of its aligned words of 8 bytes. So each 8 bytes of each needle
//! go into a table, only the text's aligned words are looked up, and a word that is found is
//! compared outwards in both directions. Short needles get the same with words of 4 bytes.

use std::ops::Range;

use rustc_hash::FxHashMap;

/// A part of a needle counts from this length on, if half as much of it is random.
const MIN_PART: usize = 16;
/// From this length on, a needle that a line break has cut in two still has 15 bytes in one piece.
const LONG: usize = 30;
/// At the start or the end of a stream's output, this much of a needle counts.
const MIN_CUT: usize = 4;
/// Of one word. It bounds the work that a text of repeats can cause.
const MAX_PLACES: usize = 256;
const FILTER_BITS: u32 = 19;

#[derive(Clone)]
pub(super) struct Needle {
    pub bytes: Vec<u8>,
    /// How many of them only lead up to the secret, and stay in view.
    pub lead: usize,
    /// If this is empty, only the whole needle counts.
    pub random: Range<usize>,
}

/// A place in a text, with the number that its needle was added under.
pub(super) type Match = (Range<usize>, usize);

struct Place {
    needle: u32,
    offset: u32,
}

/// Where each word of `N` bytes stands in the needles.
#[derive(Default)]
struct Words<const N: usize> {
    /// One bit for each hash, which turns nearly all words away before the table is asked.
    filter: Vec<u64>,
    places: FxHashMap<[u8; N], Vec<Place>>,
}

impl<const N: usize> Words<N> {
    /// The index into the filter, and the bit there.
    fn slot(word: &[u8; N]) -> (usize, u64) {
        let mut padded = [0; 8];
        padded.split_at_mut(N).0.copy_from_slice(word);
        let hash =
            u64::from_le_bytes(padded).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - FILTER_BITS);
        ((hash >> 6) as usize, 1 << (hash & 63))
    }

    fn add(&mut self, needle: usize, bytes: &[u8]) {
        self.filter.resize(1 << (FILTER_BITS - 6), 0);
        for (offset, word) in bytes.array_windows::<N>().enumerate() {
            let (index, bit) = Self::slot(word);
            if let Some(bits) = self.filter.get_mut(index) {
                *bits |= bit;
            }
            let places = self.places.entry(*word).or_insert_with(|| Vec::with_capacity(1));
            if places.len() < MAX_PLACES {
                places.push(Place { needle: needle as u32, offset: offset as u32 });
            }
        }
    }

    /// Hands `visit` each place in `text` that has a word in common with a needle.
    fn search(&self, text: &[u8], mut visit: impl FnMut(usize, &Place)) {
        if self.places.is_empty() {
            return;
        }
        for (number, word) in text.as_chunks::<N>().0.iter().enumerate() {
            let (index, bit) = Self::slot(word);
            if self.filter.get(index).is_some_and(|bits| bits & bit != 0) {
                for place in self.places.get(word).into_iter().flatten() {
                    visit(number * N, place);
                }
            }
        }
    }
}

#[derive(Default)]
pub(super) struct Index {
    needles: Vec<(Needle, usize)>,
    long: Words<8>,
    short: Words<4>,
}

impl Index {
    pub(super) fn add(&mut self, needle: Needle, number: usize) {
        if needle.bytes.len() >= LONG {
            self.long.add(self.needles.len(), &needle.bytes);
        } else {
            self.short.add(self.needles.len(), &needle.bytes);
        }
        self.needles.push((needle, number));
    }

    /// In no order. Matches may overlap.
    pub(super) fn find(&self, text: &[u8]) -> Vec<Match> {
        let mut matches = Vec::<Match>::new();
        let mut visit = |at: usize, place: &Place| {
            let Some((needle, number)) = self.needles.get(place.needle as usize) else { return };
            let is_found = |(range, other): &Match| other == number && range.contains(&at);
            if !matches.last().is_some_and(is_found)
                && let Some(range) = needle.around(text, at, place.offset as usize)
            {
                matches.push((range, *number));
            }
        };
        self.long.search(text, &mut visit);
        self.short.search(text, &mut visit);
        matches
    }

    /// What is left of a needle that the start or the end of `text` has cut off.
    pub(super) fn find_cut_off(&self, text: &[u8]) -> Vec<Match> {
        let mut matches = Vec::new();
        for (needle, number) in self.needles.iter().filter(|(needle, _)| needle.lead == 0) {
            let bytes = needle.bytes.as_slice();
            // A longer piece of the random part is found like any other.
            let lengths = || (MIN_CUT..bytes.len().min(text.len() + 1).min(4 * MIN_PART)).rev();
            let head = lengths().find(|length| text.ends_with(bytes.split_at(*length).0));
            let tail = lengths().find(|length| bytes.ends_with(text.split_at(*length).0));
            let is_middle = text.len() >= MIN_CUT
                && bytes
                    .get(needle.random.clone())
                    .is_some_and(|random| random.windows(text.len()).any(|window| window == text));
            let ranges = [
                head.map(|length| text.len() - length..text.len()),
                tail.map(|length| 0..length),
                is_middle.then_some(0..text.len()),
            ];
            matches.extend(ranges.into_iter().flatten().map(|range| (range, *number)));
        }
        matches
    }
}

impl Needle {
    /// What to hide, if enough of the needle stands in `text` with its byte `offset` at `at`.
    fn around(&self, text: &[u8], at: usize, offset: usize) -> Option<Range<usize>> {
        let (text_before, text_after) = text.split_at_checked(at)?;
        let (own_before, own_after) = self.bytes.split_at_checked(offset)?;
        let before = Shared::of(own_before.iter().rev(), text_before.iter().rev());
        let after = Shared::of(own_after.iter(), text_after.iter());
        let matched = offset - before.in_needle..offset + after.in_needle;
        let random = matched.start.max(self.random.start)..matched.end.min(self.random.end);
        let is_enough = matched.len() == self.bytes.len()
            || (matched.len() >= MIN_PART && random.len() >= MIN_PART / 2);
        is_enough.then_some(at - before.in_text + self.lead..at + after.in_text)
    }
}

/// How far a needle and a text agree. The text may have line breaks that the needle lacks, since
/// `base64` and terminals wrap their lines.
struct Shared {
    in_needle: usize,
    in_text: usize,
}

impl Shared {
    fn of<'a>(needle: impl Iterator<Item = &'a u8>, text: impl Iterator<Item = &'a u8>) -> Self {
        let mut shared = Self { in_needle: 0, in_text: 0 };
        let mut text = text.enumerate();
        for wanted in needle {
            let mut next = text.by_ref().take(3);
            match next.find(|(_, byte)| *byte == wanted || !matches!(byte, b'\r' | b'\n')) {
                Some((place, byte)) if byte == wanted => {
                    shared = Self { in_needle: shared.in_needle + 1, in_text: place + 1 };
                }
                _ => break,
            }
        }
        shared
    }
}
