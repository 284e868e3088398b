//! Made-up secrets for tests. They are drawn when a test runs, so that the source holds nothing
//! that a scanner would take for a leak.

use fastrand::Rng;

use crate::sys::text::pattern;

/// Puts 20 random letters and digits in place of `{a20}`. `{h20}` gives hexadecimal digits, and
/// `{u20}` capitals and digits.
pub(crate) fn fill(template: &str, random: &mut Rng) -> String {
    fill_with_parts(template, random).0
}

/// The same, with the parts that were drawn.
pub(crate) fn fill_with_parts(template: &str, random: &mut Rng) -> (String, Vec<String>) {
    let mut parts = Vec::new();
    let slots = pattern!(r"\{([ahu])([0-9]+)\}");
    let filled = slots.replace_all(template, |slot: &regex::Captures| {
        let length = slot[2].parse().unwrap();
        let draw = |place: usize| match &slot[1] {
            // A short draw can happen to read as a word, which no guard could tell from one.
            _ if length < 16 && matches!(place, 1 | 4 | 7) => random.digit(10),
            "h" => random.digit(16),
            _ if length < 16 && matches!(place, 2 | 5) => random.uppercase(),
            "u" => random.digit(36).to_ascii_uppercase(),
            _ => random.alphanumeric(),
        };
        parts.push((0..length).map(draw).collect::<String>());
        parts[parts.len() - 1].clone()
    });
    (filled.into_owned(), parts)
}

/// The same secret for the same template.
pub(crate) fn made_up(template: &str) -> String {
    let seed = template.bytes().fold(0u64, |seed, byte| seed.wrapping_mul(31) ^ u64::from(byte));
    fill(template, &mut Rng::with_seed(seed))
}
