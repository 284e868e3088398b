//! The tokens, private keys and passwords that are known by their shape, from `data/shapes.toml`.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use aho_corasick::{AhoCorasick, MatchKind};
use regex::Regex;
use serde::Deserialize;

use super::appearance;
use crate::sys::text::pattern;

/// The name of the shape whose matches are the lines of a key.
pub(super) const PRIVATE_KEY: &str = "private key";
/// A pattern sees this much of the text, and a key is no longer.
const MAX_BYTES: usize = 16 << 10;
/// Between two lines of a key there may be a header, or the path that `grep` puts before each.
const MAX_GAP: usize = 300;

#[derive(Default, Deserialize)]
struct Data {
    sample_marks: Vec<String>,
    #[cfg(test)]
    harmless_examples: Vec<String>,
    shapes: Vec<Shape>,
}

#[derive(Deserialize)]
struct Shape {
    name: String,
    #[serde(default)]
    kind: ShapeKind,
    starts: Vec<String>,
    pattern: String,
    #[cfg(test)]
    examples: Vec<String>,
    /// Most shapes never turn up, so each is compiled when its start first does.
    #[serde(skip)]
    compiled: OnceLock<Option<Regex>>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum ShapeKind {
    #[default]
    Token,
    Password,
    Key,
}

static DATA: LazyLock<Data> =
    LazyLock::new(|| toml::from_str(include_str!("data/shapes.toml")).unwrap_or_default());

struct Starts {
    finder: Option<AhoCorasick>,
    /// For each pattern of the finder, the shapes that start so.
    shapes: Vec<Vec<&'static Shape>>,
}

static STARTS: LazyLock<Starts> = LazyLock::new(|| {
    let mut starts: Vec<_> = DATA.shapes.iter().flat_map(|shape| &shape.starts).collect();
    starts.sort();
    starts.dedup();
    let shapes_of =
        |start| DATA.shapes.iter().filter(|shape| shape.starts.contains(start)).collect();
    Starts {
        finder: AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(&starts).ok(),
        shapes: starts.into_iter().map(shapes_of).collect(),
    }
});

/// Each secret in `text`, with the name of its shape.
pub(super) fn find(text: &str) -> Vec<(Range<usize>, &'static str)> {
    let mut found = Vec::<(Range<usize>, &str)>::new();
    for start in STARTS.finder.iter().flat_map(|finder| finder.find_iter(text)) {
        if found.last().is_some_and(|(last, _)| last.end > start.start()) {
            continue;
        }
        for shape in STARTS.shapes.get(start.pattern().as_usize()).into_iter().flatten() {
            let ranges = shape.secrets_at(text, start.start()).unwrap_or_default();
            found.extend(ranges.into_iter().map(|range| (range, shape.name.as_str())));
        }
    }
    found
}

pub(super) fn is_name(name: &str) -> bool {
    DATA.shapes.iter().any(|shape| shape.name == name)
}

/// Whether the value is one that a manual prints in place of a real one.
pub(super) fn is_sample(value: &str) -> bool {
    let value = value.to_ascii_lowercase();
    DATA.sample_marks.iter().any(|mark| value.contains(&mark.to_ascii_lowercase()))
}

impl Shape {
    fn secrets_at(&self, text: &str, at: usize) -> Option<Vec<Range<usize>>> {
        if self.kind == ShapeKind::Token && !begins_word(text.get(..at)?) {
            return None;
        }
        let rest = text.get(at..text.floor_char_boundary(at + MAX_BYTES))?;
        let compile = || Regex::new(&format!("^(?:{})", self.pattern)).ok();
        // A search for groups costs far more than this one, and nearly always fails.
        let regex = self.compiled.get_or_init(compile).as_ref().filter(|one| one.is_match(rest))?;
        let secret = regex.captures(rest)?.iter().flatten().last()?;
        let value = secret.as_str();
        let is_secret = match self.kind {
            ShapeKind::Key => return Some(key_lines(rest.get(secret.end()..)?, at + secret.end())),
            ShapeKind::Token => appearance::may_be_token(value),
            ShapeKind::Password => is_real_password(value),
        };
        let range = at + secret.start()..at + secret.end();
        (is_secret && !is_sample(value)).then(|| Vec::from([range]))
    }
}

/// Manuals and tests are full of addresses with a made-up word for a password, or with the name of
/// a variable. Neither has a digit.
fn is_real_password(value: &str) -> bool {
    let plain = percent_encoding::percent_decode_str(value).decode_utf8_lossy();
    let has_digit = plain.contains(|c: char| c.is_ascii_digit());
    (has_digit || appearance::has_random_run(&plain, 12))
        && appearance::is_distinctive(&plain)
        && !appearance::is_placeholder(&plain)
}

/// Whether a word can begin after `before`, which may end in an escape or a terminal's colour.
fn begins_word(before: &str) -> bool {
    match before.as_bytes() {
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', b'2' | b'3', _] => true,
        [.., b'[' | b'0'..=b'9', b'm' | b'K'] => {
            before.bytes().rev().take(12).any(|byte| byte == 0x1b)
        }
        [.., last] => !last.is_ascii_alphanumeric(),
        [] => true,
    }
}

/// The lines of base64 at the start of `body`, which stands at `offset` in its text.
fn key_lines(body: &str, offset: usize) -> Vec<Range<usize>> {
    let (body, is_closed) = body.split_once("-----").map_or((body, false), |(key, _)| (key, true));
    let (mut lines, mut previous_end) = (Vec::new(), 0);
    for run in pattern!(r"\\[nr]|[A-Za-z0-9+/]+={0,2}").find_iter(body) {
        if run.start() > previous_end + MAX_GAP {
            break;
        }
        let is_random = || appearance::has_random_run(run.as_str(), appearance::MIN_BYTES);
        let is_last = || {
            let after = body.get(run.end()..).unwrap_or_default();
            is_closed && pattern!(r#"^(?:\\[nr]|[\s"',+])*$"#).is_match(after)
        };
        let is_line = if lines.is_empty() {
            run.len() >= 48 && is_random()
        } else {
            (run.len() >= 16 && is_random()) || (run.len() >= 4 && is_last())
        };
        if is_line {
            lines.push(offset + run.start()..offset + run.end());
            previous_end = run.end();
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::secrets::samples;

    #[test]
    fn all_that_is_random_in_an_example_is_found_as_its_shape() {
        let random = &mut fastrand::Rng::with_seed(1);
        assert!(DATA.shapes.len() > 10 && STARTS.shapes.len() < 64 && is_name(PRIVATE_KEY));
        for shape in &DATA.shapes {
            for example in &shape.examples {
                let (filled, drawn) = samples::fill_with_parts(example, random);
                for (before, after) in
                    [("", ""), ("key=\"", "\","), ("a\\n", "\\n"), ("\x1b[31m", " b")]
                {
                    let text = format!("{before}{filled}{after}");
                    let found = find(&text);
                    // The ids in a webhook's address are no part of its secret.
                    for part in drawn.iter().filter(|part| part.len() > 8) {
                        let holds = |(range, name): &(Range<usize>, &str)| {
                            text[range.clone()].contains(part) && *name == shape.name
                        };
                        assert!(found.iter().any(holds), "{text}");
                    }
                }
            }
        }
    }

    #[test]
    fn a_harmless_example_has_no_shape() {
        let random = &mut fastrand::Rng::with_seed(1);
        assert!(!DATA.harmless_examples.is_empty());
        for example in &DATA.harmless_examples {
            assert_eq!(find(&samples::fill(example, random)), [], "{example}");
        }
    }
}
