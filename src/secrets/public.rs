//! What a secret has in common with a public value beside it, as a secret key has its account's id
//! with the publishable key. To find that piece in a text is no sign of the secret.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::appearance;

/// Two values have this many bytes in a row in common only by design.
const PIECE: usize = 12;

/// All pieces of the public values of one file, or of the environment.
pub(super) struct Public<'a>(FxHashSet<&'a [u8]>);

impl<'a> Public<'a> {
    pub(super) fn of(values: impl Iterator<Item = &'a String>) -> Self {
        Self(values.flat_map(|value| value.as_bytes().windows(PIECE)).collect())
    }

    /// The random part of `value`, without a public start or end. If too little would be left, the
    /// other value is a copy of the secret, and counts for nothing.
    pub(super) fn own_part(&self, value: &str) -> Range<usize> {
        let random = appearance::random_part(value);
        let pieces = || value.as_bytes().get(random.clone()).unwrap_or_default().windows(PIECE);
        let is_public = |piece: &[u8]| self.0.contains(piece);
        let after = pieces().rposition(is_public).map(|at| random.start + at + PIECE..random.end);
        let before = pieces().position(is_public).map(|at| random.start..random.start + at);
        let is_enough =
            |part: &Range<usize>| value.get(part.clone()).is_some_and(|own| own.len() >= PIECE);
        after.into_iter().chain(before).find(is_enough).unwrap_or(random)
    }
}
