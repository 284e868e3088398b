//! The forms in which ordinary programs print a value: escaped for JSON, a URL, HTML or a shell,
//! or in base64.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::index::Needle;

const UNRESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
/// What RFC 3986, Python's `quote`, JavaScript's `encodeURIComponent` and a form each escape.
const PERCENT_SETS: [&AsciiSet; 4] = [
    UNRESERVED,
    &UNRESERVED.remove(b'/'),
    &UNRESERVED.remove(b'!').remove(b'*').remove(b'\'').remove(b'(').remove(b')'),
    &UNRESERVED.remove(b'*').add(b'~'),
];

/// How Python, Jinja and Go, Rails, PHP, XML and the rest write `"` and `'` in markup.
const MARKUP_QUOTES: [[&str; 2]; 7] = [
    ["&quot;", "&#x27;"],
    ["&#34;", "&#39;"],
    ["&quot;", "&#39;"],
    ["&quot;", "&#039;"],
    ["&quot;", "&apos;"],
    ["&quot;", "'"],
    ["\"", "'"],
];
/// What gets a backslash from `printf %q`, from `declare -p`, and in a string in single quotes.
const BACKSLASH_SETS: [&str; 3] = [" !\"$&'()*,;<>?[\\]^`{|}", "\"$\\`", "'\\"];
/// How `set -x` and Python's `shlex` write `'` inside single quotes.
const SHELL_QUOTES: [&str; 2] = [r"'\''", r#"'"'"'"#];

fn json(text: &str) -> String {
    let quoted = serde_json::Value::from(text).to_string();
    quoted.get(1..quoted.len() - 1).unwrap_or_default().to_owned()
}

/// JSON, with `\u` escapes for the characters that `is_escaped` picks.
fn json_with(text: &str, is_escaped: fn(char) -> bool) -> String {
    let mut escaped = String::new();
    for c in json(text).chars() {
        if is_escaped(c) {
            escaped.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// The text itself and then its escaped forms, always in the same order.
fn escapes(text: &str) -> Vec<String> {
    let mut forms = vec![
        text.to_owned(),
        json(text),
        json(&json(text)),
        // As PHP, Python and Go write JSON.
        json_with(text, |c| !c.is_ascii()).replace('/', "\\/"),
        json_with(text, |c| !c.is_ascii()),
        json_with(text, |c| "<>&".contains(c)),
    ];
    for set in PERCENT_SETS {
        let encoded = utf8_percent_encode(text, set).to_string();
        forms.extend([encoded.replace("%20", "+"), encoded]);
    }
    let markup = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    forms.extend(
        MARKUP_QUOTES.map(|[double, single]| markup.replace('"', double).replace('\'', single)),
    );
    for set in BACKSLASH_SETS {
        let escaped = |c: char| set.contains(c).then_some('\\').into_iter().chain([c]);
        forms.push(text.chars().flat_map(escaped).collect());
    }
    forms.extend(SHELL_QUOTES.map(|quote| text.replace('\'', quote)));
    forms
}

/// The part of the base64 text that is the same whatever stands around the value, when `offset`
/// bytes of a group of three come before it.
fn base64_at(offset: usize, value: &str, random: &Range<usize>) -> Needle {
    let encoded = STANDARD_NO_PAD.encode([&vec![0; offset], value.as_bytes()].concat());
    let first = (offset * 4).div_ceil(3);
    let place = |byte: usize| ((offset + byte) * 4 / 3).saturating_sub(first);
    let bytes =
        encoded.as_bytes().get(first..first + place(value.len())).unwrap_or_default().to_vec();
    Needle { bytes, lead: 0, random: place(random.start)..place(random.end) }
}

/// What to search for, with the value as it stands first. `random` is its random part.
pub(super) fn needles(value: &str, random: &Range<usize>) -> Vec<Needle> {
    let lengths = |end: usize| {
        escapes(value.get(..end).unwrap_or_default()).into_iter().map(|form| form.len())
    };
    let parts = lengths(random.start).zip(lengths(random.end));
    let escaped = escapes(value).into_iter().zip(parts);
    let mut all: Vec<_> = escaped
        .map(|(form, (start, end))| Needle {
            bytes: form.into_bytes(),
            lead: 0,
            random: start..end,
        })
        .collect();
    for offset in 0..3 {
        let standard = base64_at(offset, value, random);
        let for_url = standard.bytes.iter().map(|byte| match byte {
            b'+' => b'-',
            b'/' => b'_',
            other => *other,
        });
        all.extend([Needle { bytes: for_url.collect(), ..standard.clone() }, standard]);
    }
    let mut distinct = Vec::<Needle>::new();
    for needle in all {
        if distinct.iter().all(|other| other.bytes != needle.bytes) {
            distinct.push(needle);
        }
    }
    distinct
}

/// As `cat` prints the value from a UTF-16 file.
pub(super) fn wide(value: &str) -> Needle {
    let mut bytes: Vec<_> = value.encode_utf16().flat_map(u16::to_le_bytes).collect();
    bytes.pop_if(|last| *last == 0);
    Needle { bytes, lead: 0, random: 0..0 }
}

/// The line of text that `value` is the base64 of, if it is that.
pub(super) fn from_base64(value: &str) -> Option<String> {
    let text = String::from_utf8(STANDARD.decode(value).ok()?).ok()?;
    text.trim_end().bytes().all(|byte| byte.is_ascii_graphic()).then_some(text)
}
