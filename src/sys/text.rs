//! Small things done to text all over the crate.

use std::borrow::Cow;

use sha2::{Digest as _, Sha256};

/// SHA-256, in hexadecimal.
pub(crate) type Digest = String;

/// A hash of several parts that no other split of the same bytes shares.
pub(crate) fn digest<P: AsRef<[u8]>>(parts: impl IntoIterator<Item = P>) -> Digest {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.as_ref().len() as u64).to_le_bytes());
        hasher.update(part);
    }
    format!("{:x}", hasher.finalize())
}

/// The first `limit` names, and `…` if there are more.
pub(crate) fn some_of<T: ToString>(names: impl IntoIterator<Item = T>, limit: usize) -> String {
    let mut names = names.into_iter();
    let mut shown: Vec<_> = names.by_ref().take(limit).map(|name| name.to_string()).collect();
    let more = names.count();
    if more > 0 {
        shown.push(format!("… (+{more})"));
    }
    shown.join(", ")
}

/// At most `limit` characters, ending in `…` when cut.
pub(crate) fn cut(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit || text.chars().nth(limit).is_none() {
        return Cow::Borrowed(text);
    }
    Cow::Owned(text.chars().take(limit.saturating_sub(1)).chain(['…']).collect())
}

/// About `limit` bytes: the start and the end, which is where output and proposals say what
/// matters.
pub(crate) fn cut_middle(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return Cow::Borrowed(text);
    }
    let (head, _) = text.split_at(text.floor_char_boundary(limit / 3));
    let (_, tail) = text.split_at(text.ceil_char_boundary(text.len() - limit / 3 * 2));
    Cow::Owned(format!("{head}\n…\n{tail}"))
}

pub(crate) fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// Without a terminal's escape codes, also as `cat -v` shows them.
pub(crate) fn without_colours(output: &str) -> Cow<'_, str> {
    pattern!(r"(?:\x1b|\^\[)\[[0-9;?]*[A-Za-z]").replace_all(output, "")
}

pub(crate) fn squeeze(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The known word that `typed` is a slip for.
pub(crate) fn near_miss<'a>(
    typed: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    known.into_iter().find(|word| {
        strsim::damerau_levenshtein(&typed, &word.to_lowercase()) <= word.len().div_ceil(6)
    })
}

/// A regular expression written in the source, compiled on first use. A test compiles them all.
macro_rules! pattern {
    ($source:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($source).expect("a valid pattern"));
        &*PATTERN
    }};
}
pub(crate) use pattern;

/// `text` for a terminal. What would move the cursor or reorder the line is written as `\u001b`,
/// which is also how JSON spells it. Tabs and line feeds stay.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    let hidden = pattern!(
        r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u{61c}\u{200e}\u{200f}\u{2028}-\u{202e}\u{2066}-\u{2069}]"
    );
    hidden.replace_all(text, |found: &regex::Captures| {
        format!("\\u{:04x}", found[0].chars().next().map_or(0, u32::from))
    })
}
