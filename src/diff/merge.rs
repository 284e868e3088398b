//! Three-way merges of text.

/// A larger file is not merged, since a diff can take time in the square of its length.
pub(crate) const MAX_BYTES: u64 = 2 << 20;

/// `None` for a conflict, or for what is not text. Edits on adjacent lines conflict, as in git.
pub(crate) fn three_way(base: &[u8], ours: &[u8], theirs: &[u8]) -> Option<Vec<u8>> {
    let is_text = |bytes: &[u8]| bytes.len() as u64 <= MAX_BYTES && !bytes.contains(&0);
    [base, ours, theirs]
        .into_iter()
        .all(is_text)
        .then(|| diffy::merge_bytes(base, ours, theirs).ok())?
}
