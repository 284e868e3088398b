//! What a value looks like: words, something generated, or a placeholder.

use std::collections::HashSet;
use std::ops::Range;

use super::names;
use crate::sys::text::pattern;

/// A shorter value would match ordinary text by chance.
pub(super) const MIN_BYTES: usize = 8;
/// From this length on, a password may be made of plain words.
const PASSPHRASE_BYTES: usize = 16;
/// Services issue no shorter tokens.
const TOKEN_BYTES: usize = 16;

/// Splits a run of letters and digits where a number or a capitalised word begins or ends.
fn pieces(run: &str) -> impl Iterator<Item = &[u8]> {
    run.as_bytes().chunk_by(|one, next| {
        one.is_ascii_digit() == next.is_ascii_digit()
            && !(one.is_ascii_lowercase() && next.is_ascii_uppercase())
    })
}

/// Whether a run of letters and digits could not be a name that someone chose, as `utf8Decoder` is.
pub(super) fn is_random(run: &str) -> bool {
    let is_vowel = |byte: &u8| b"aeiouy".contains(&byte.to_ascii_lowercase());
    let (numbers, words): (Vec<_>, Vec<_>) =
        pieces(run).partition(|piece| piece.iter().all(u8::is_ascii_digit));
    let is_unpronounceable = |word: &&[u8]| {
        // An abbreviation may come before a word, as in `XMLHttp`.
        let first_small = word.iter().position(u8::is_ascii_lowercase).unwrap_or(0);
        let (_, word) = word.split_at(first_small.saturating_sub(1));
        word.split(is_vowel).any(|consonants| consonants.len() > 5)
    };
    let scraps = words.iter().filter(|word| word.len() == 1 || !word.iter().any(is_vowel)).count();
    run.len() >= MIN_BYTES
        && (numbers.len() > 2 || scraps > 2 || words.iter().any(is_unpronounceable))
}

/// A looser test than [`is_random`], which misses one short token in a hundred. It is for a value
/// whose name or prefix already says that it is a token.
fn may_be_random(run: &str) -> bool {
    let count = |test: fn(&u8) -> bool| run.bytes().filter(test).count();
    let is_varied = || run.bytes().collect::<HashSet<_>>().len() >= MIN_BYTES;
    let is_no_name =
        count(u8::is_ascii_digit) > 0 || 4 * count(u8::is_ascii_uppercase) >= run.len();
    is_random(run) || (run.len() >= TOKEN_BYTES && is_no_name && is_varied())
}

/// Whether a value that is said to be a token has a part that could be one.
pub(super) fn may_be_token(value: &str) -> bool {
    runs(value).any(|(_, run)| may_be_random(run))
}

/// The runs of letters and digits, each with where it starts.
fn runs(value: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut start = 0;
    value.as_bytes().split(|byte| !byte.is_ascii_alphanumeric()).map(move |run| {
        let at = start;
        start += run.len() + 1;
        (at, str::from_utf8(run).unwrap_or_default())
    })
}

/// Whether it has a random run of at least `length` letters and digits.
pub(super) fn has_random_run(value: &str, length: usize) -> bool {
    runs(value).any(|(_, run)| run.len() >= length && is_random(run))
}

/// The part that is the value's own, without a start or an end that others share, such as
/// `django-insecure-` or the header of a JWT. It is empty for a value that is made of words.
pub(super) fn random_part(value: &str) -> Range<usize> {
    if let Some((shared, _)) = value.rsplit_once('.').filter(|_| value.starts_with("eyJ")) {
        return shared.len() + 1..value.len();
    }
    let is_word = |run: &str| pieces(run).count() <= 2 && !may_be_random(run);
    let mut own = runs(value).filter(|(_, run)| !is_word(run));
    let Some(first) = own.next() else { return 0..0 };
    let last = own.last().unwrap_or(first);
    let part = first.0..last.0 + last.1.len();
    let letters =
        value.get(part.clone()).unwrap_or_default().replace(|c: char| !c.is_alphanumeric(), "");
    if may_be_random(&letters) { part } else { 0..0 }
}

/// Whether it stands for a value that is kept elsewhere or yet to be filled in, or is a common one.
pub(super) fn is_placeholder(value: &str) -> bool {
    let reference = pattern!(
        r"^(?:\$[{(]|\$[A-Z_][A-Z0-9_]*$|%[A-Za-z_]+%$|<.*>$|\{\{|\[masked |process\.env|os\.environ|[A-Za-z_.]+\(.*\)$|(?:~|\.\.?)?/[a-z.][A-Za-z0-9_.-]*/[A-Za-z0-9_./-]*$|[~.]*/[A-Za-z0-9_./-]*\.[a-z]+$|[A-Za-z]:\\|[a-z+]+://)"
    );
    let to_fill_in = pattern!(
        r"^(?i-u:[a-z_ -]*(?:your|change[_ -]?(?:me|this)|replace|example|placeholder|redacted|xxxx)[a-z_ -]*)$"
    );
    let first = value.chars().next();
    value.chars().all(|c| Some(c) == first)
        || names::is_common_value(value)
        || reference.is_match(value)
        || to_fill_in.is_match(value)
}

/// Whether it is a name in code with its namespace, such as `app.auth.Argon2Hasher`.
pub(super) fn is_qualified_name(value: &str) -> bool {
    let name = pattern!(r"^\\*[A-Za-z_][A-Za-z0-9_]*(?:(?:\.|::?|\\+)[A-Za-z_][A-Za-z0-9_]*)+$");
    // An abbreviation such as `PBKDF2` is no sign of chance, if long words stand beside it.
    let is_word = |piece: &&[u8]| piece.len() > 3 && piece.iter().any(u8::is_ascii_lowercase);
    let is_worded = |run: &str| {
        2 * pieces(run).filter(is_word).map(<[u8]>::len).sum::<usize>() > run.len()
            && pieces(run).filter(|piece| piece.len() < 3).count() <= 2
    };
    name.is_match(value) && runs(value).all(|(_, run)| !may_be_random(run) || is_worded(run))
}

/// Whether a password is unlike anything else that output may hold, so that it can be masked
/// wherever it stands.
pub(super) fn is_distinctive(value: &str) -> bool {
    let has_letter = value.contains(char::is_alphabetic);
    let is_mixed = value.contains(|c: char| c.is_ascii_digit() || "!@#$%^&*+".contains(c))
        || (value.contains(char::is_lowercase) && value.chars().skip(1).any(char::is_uppercase));
    value.len() >= PASSPHRASE_BYTES
        || (value.len() >= MIN_BYTES && has_letter && (is_mixed || is_random(value)))
}

/// The stricter test for a name such as `PAY_KEY`, whose value may as well be a path or a field.
pub(super) fn is_generated(value: &str) -> bool {
    let digits = value.bytes().filter(u8::is_ascii_digit).count();
    let is_plain_token =
        !value.contains(['/', ' ', '.', ':']) && value.contains(char::is_alphabetic);
    may_be_token(value) || (value.len() >= 12 && digits >= 3 && is_plain_token)
}

#[test]
fn names_are_told_from_random_text() {
    for name in ["createdAtTimestamp", "utf8ToBase64Encoder", "XMLHttpRequestUpload", "strengths"] {
        assert!(!is_random(name), "{name}");
    }
    let random = &mut fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let drawn: String = std::iter::repeat_with(|| random.alphanumeric()).take(24).collect();
        assert!(may_be_token(&drawn), "{drawn}");
    }
}

#[test]
fn the_random_part_leaves_out_what_other_values_share() {
    for (value, part) in [
        ("django-insecure-k3j9x0q7w2m5", "k3j9x0q7w2m5"),
        ("a8f3k2l9q0.apps.example.com", "a8f3k2l9q0"),
        ("eyJa.eyJb.signature", "signature"),
        ("correct horse battery staple", ""),
    ] {
        assert_eq!(&value[random_part(value)], part);
    }
}
