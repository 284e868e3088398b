//! The secrets in the text of a secret file. No format is parsed, since such files come in dozens
//! and are often malformed. Each way of writing a name beside a value is looked for in every file.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

use super::appearance::{self, MIN_BYTES};
use super::names::{self, NameKind};
use super::{disguises, shapes};
use crate::sys::text::{pattern, without_bom};

const MAX_VALUE_BYTES: usize = 8192;
/// How often JSON in a quoted value is unwrapped.
const MAX_DEPTH: usize = 2;

type LazyPattern = fn() -> &'static regex::Regex;

#[derive(Debug, PartialEq)]
pub(super) struct Found {
    /// Empty where the file gives it none.
    pub name: String,
    pub value: String,
    /// The text from its name up to it, or empty where that is not known.
    pub lead: String,
    /// It could be an ordinary word, so it is masked only after its lead.
    pub needs_lead: bool,
}

/// What a file's text holds.
pub(super) struct Values {
    pub secret: Vec<Found>,
    /// Those whose name says that they are no secret.
    pub public: Vec<String>,
}

/// How much of a file is taken for secret.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Suspicion {
    /// As for settings, but a name that stands where a value would is a variable.
    Code,
    /// What is named as a secret, and what an address holds.
    Settings,
    /// Also what only looks random.
    Secrets,
}

/// The text of a file, or `None` for a binary one. Windows PowerShell writes UTF-16, also when it
/// adds a line to a file in UTF-8, and other shells add UTF-8 to its files.
pub(crate) fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<_> = bytes.as_chunks().0.iter().map(|pair| unit(*pair)).collect();
        String::from_utf16_lossy(&units)
    };
    let has_wide_line = || bytes.contains(&0) && bytes.array_windows().any(|two| two == b"\n\0");
    let is_text = |byte: &u8| matches!(byte, 0 | b'\t' | b'\n' | b'\r' | b' '..);
    let text = match bytes {
        [0xff, 0xfe, ..] | [1..=0xff, 0, 1..=0xff, 0, ..] => {
            let last_wide = bytes.iter().rposition(|byte| *byte == 0);
            let end = last_wide.filter(|_| bytes.ends_with(b"\n")).map_or(bytes.len(), |at| at + 1);
            let (wide, added) = bytes.split_at(end);
            (utf16(wide, u16::from_le_bytes) + &String::from_utf8_lossy(added)).into()
        }
        [0xfe, 0xff, ..] => utf16(bytes, u16::from_be_bytes).into(),
        _ if has_wide_line() && bytes.iter().all(is_text) => {
            String::from_utf8_lossy(bytes).replace(['\0', '\u{fffd}'], "").into()
        }
        _ => String::from_utf8_lossy(bytes),
    };
    (!text.contains('\0')).then_some(text)
}

/// Private keys and other known shapes are left to `shapes`.
pub(super) fn in_text(text: &str, suspicion: Suspicion) -> Values {
    let mut search = Search::new(suspicion);
    let text = without_bom(text);
    // A value keeps the first name that it is found under, and `password` says more than `url`.
    search.addresses(text);
    search.assignments(text, 0);
    search.other_pairs(text);
    if suspicion == Suspicion::Secrets {
        search.table(text);
        search.bare_lines(text);
    }
    Values { secret: search.found, public: search.public }
}

/// The secrets in one setting.
pub(super) fn in_setting(name: &str, value: &str) -> Vec<Found> {
    let mut search = Search::new(Suspicion::Settings);
    search.setting(name, value, "");
    search.found
}

struct Search {
    suspicion: Suspicion,
    found: Vec<Found>,
    public: Vec<String>,
}

impl Search {
    fn new(suspicion: Suspicion) -> Self {
        Self { suspicion, found: Vec::new(), public: Vec::new() }
    }

    fn add(&mut self, name: &str, value: &str) {
        self.add_after("", name, value, false);
    }

    fn add_after(&mut self, lead: &str, name: &str, value: &str, needs_lead: bool) {
        if value.len() <= MAX_VALUE_BYTES {
            let [name, value, lead] = [name, value, lead].map(str::to_owned);
            self.found.push(Found { name, value, lead, needs_lead });
        }
    }

    /// `lead` is the text from the name up to the value, or empty where that is not known.
    fn setting(&mut self, name: &str, value: &str, lead: &str) {
        let scheme = pattern!(r"^(?i-u:bearer|basic|token) +").find(value);
        let value = value.get(scheme.map_or(0, |found| found.end())..).unwrap_or(value);
        let kind = names::kind_of(name);
        if kind == NameKind::Harmless {
            return self.public.push(value.to_owned());
        }
        let names_code = kind == NameKind::Maybe && appearance::is_qualified_name(value);
        if names_code || value.contains("-----BEGIN") {
            return;
        }
        let is_candidate = kind != NameKind::Plain && !appearance::is_placeholder(value);
        let is_secret = kind == NameKind::Secret;
        if is_candidate
            && ((is_secret && appearance::is_distinctive(value)) || appearance::is_generated(value))
        {
            self.add_after(lead, name, value, false);
            return self.decoded(name, value);
        }
        let is_short_key =
            || names::ends_in_maybe(name) && value.len() >= MIN_BYTES && !value.contains('/');
        if is_candidate && !lead.is_empty() && value.len() >= 4 && (is_secret || is_short_key()) {
            self.add_after(lead, name, value, true);
        }
        if self.suspicion == Suspicion::Secrets || value.starts_with("http") {
            for token in random_tokens(value) {
                self.add(name, token);
            }
        }
    }

    /// Docker and Kubernetes store a secret in base64, and programs print it as it was.
    fn decoded(&mut self, name: &str, value: &str) {
        let Some(text) = disguises::from_base64(value) else { return };
        let password = text.split_once(':').map_or(&*text, |(_, password)| password).trim_end();
        if appearance::is_distinctive(password) && !appearance::is_placeholder(password) {
            self.add(name, password);
        }
    }

    /// A program decodes the password and the query of an address before it uses them.
    fn percent_decoded(&mut self, name: &str, value: &str) {
        let plain = percent_decode_str(value).decode_utf8_lossy();
        if plain != value {
            self.setting(name, &plain, "");
        }
    }

    /// `name=value`, `name: value` and `name => value`, also inside another setting's value.
    fn assignments(&mut self, text: &str, depth: usize) {
        let start = pattern!(r#"([^\s"'`=:,;{}\[\]<>()&?/\\$]+)["']?[ \t]*(?:=>|[=:：])[ \t]*"#);
        for found in start.captures_iter(text) {
            let (Some(whole), Some(name)) = (found.get(0), found.get(1)) else { continue };
            let (before, rest) = (text.get(..whole.start()), text.get(whole.end()..));
            let (before, rest) = (before.unwrap_or_default(), rest.unwrap_or_default());
            // A minified file is one long line, which must not be read again for each name in it.
            let rest = rest.get(..rest.floor_char_boundary(MAX_VALUE_BYTES + 2)).unwrap_or(rest);
            if let Some((quote, inner)) = quoted(rest) {
                self.setting(name.as_str(), inner, &format!("{}{quote}", whole.as_str()));
                if let Some(plain) = unescaped(quote, inner).filter(|_| depth < MAX_DEPTH) {
                    self.setting(name.as_str(), &plain, "");
                    self.assignments(&plain, depth + 1);
                }
                continue;
            }
            for value in unquoted(before, rest) {
                if self.suspicion == Suspicion::Code && is_expression(value) {
                    continue;
                }
                let lead = if rest.starts_with(value) { whole.as_str() } else { "" };
                self.setting(name.as_str(), value, lead);
                if before.ends_with(['?', '&']) {
                    self.percent_decoded(name.as_str(), value);
                }
            }
        }
    }

    /// The other ways of writing a name and then a value.
    fn other_pairs(&mut self, text: &str) {
        let ways: [(&str, LazyPattern); 5] = [
            // XML.
            ("</", || pattern!(r"<([A-Za-z][A-Za-z0-9_.-]*)>\s*([^<\r\n]*[^<\s])\s*</")),
            // .NET's `<add key="…" value="…">`, and the `name:` and `value:` of Kubernetes.
            ("value", || {
                pattern!(
                    r#"(?:key|name)"?[=:] *"?([A-Za-z0-9_.:-]+)"?,?\s+"?value"?[=:] *"?([^"\r\n]+)"#
                )
            }),
            // PHP.
            ("define", || pattern!(r#"define\( *["']([A-Za-z0-9_]+)["'] *, *["'](.*?)["'] *\)"#)),
            // netrc.
            ("password", || pattern!(r"(?:^|\s)(password)[ \t]+([^\s=:]\S*)")),
            // A command line, also as a list of arguments.
            ("--", || pattern!(r#"--([a-z][a-z-]+)(?: +|["'],\s*)["']?([^\s"'-][^\s"']*)"#)),
        ];
        // Compiling a pattern costs far more than searching for its mark.
        for (_, way) in ways.into_iter().filter(|(mark, _)| text.contains(mark)) {
            for found in way().captures_iter(text) {
                let (Some(name), Some(value)) = (found.get(1), found.get(2)) else { continue };
                let lead = text.get(name.start()..value.start()).unwrap_or_default();
                self.setting(name.as_str(), value.as_str(), lead);
                if value.as_str().contains("&amp;") {
                    self.setting(name.as_str(), &value.as_str().replace("&amp;", "&"), "");
                }
            }
        }
    }

    /// The password in a URL, in the address of Go's MySQL driver, and in a line of `.pgpass`.
    fn addresses(&mut self, text: &str) {
        let address = pattern!(
            r#"(?m)://[^\s/:@"']*:([^\s/"']+)@|[A-Za-z0-9_]:([^\s/]\S*)@(?:tcp|unix)\(|^[^\s:#]+:(?:[0-9]+|\*):[^\s:]+:[^\s:]+:([^\r\n]+)"#
        );
        for found in address.captures_iter(text) {
            let (Some(whole), Some(value)) = (found.get(0), found.iter().skip(1).flatten().next())
            else {
                continue;
            };
            let lead = text.get(whole.start()..value.start()).unwrap_or_default();
            self.setting("password", value.as_str(), lead);
            self.percent_decoded("password", value.as_str());
        }
    }

    /// A CSV file whose first line names its columns, as the keys that AWS hands out do.
    fn table(&mut self, text: &str) {
        let cells = |line| str::split(line, ',').map(|cell| cell.trim().trim_matches('"'));
        let Some(header) = text.lines().next().filter(|line| !line.contains(['=', ':'])) else {
            return;
        };
        let is_secret = |name: &&str| names::kind_of(name) == NameKind::Secret;
        let columns: Vec<_> = cells(header).map(|name| Some(name).filter(is_secret)).collect();
        for line in text.lines().skip(1).filter(|_| columns.len() > 1) {
            for (name, value) in columns.iter().zip(cells(line)) {
                if let Some(name) = name {
                    self.setting(name, value, "");
                }
            }
        }
    }

    /// A file that is one password, and lines that are one token each.
    fn bare_lines(&mut self, text: &str) {
        // The other lines of such a file are certificates, which are public.
        if text.contains("-----BEGIN") {
            return;
        }
        let whole = text.trim();
        let is_setting =
            pattern!(r#"^(?:[{\[<#]|["']?[A-Za-z_][A-Za-z0-9_.-]*["']? *(?:: |=[^=]|=$))"#);
        let is_one_word = !whole.contains(char::is_whitespace) && !is_setting.is_match(whole);
        let is_password = is_one_word && self.found.is_empty();
        if is_password && appearance::is_distinctive(whole) && !appearance::is_placeholder(whole) {
            self.add("", whole);
        }
        let is_token = |line: &&str| pattern!(r"^[A-Za-z0-9_+/-]{20,}={0,2}$").is_match(line);
        for line in text.lines().map(str::trim).filter(is_token) {
            if appearance::has_random_run(line, 16) {
                self.add("", line);
            }
        }
    }
}

/// The quote that `rest` starts with, and what stands between it and the closing one.
fn quoted(rest: &str) -> Option<(char, &str)> {
    let quote = rest.chars().next().filter(|first| "\"'`".contains(*first))?;
    let inner = rest.get(1..)?;
    let mut is_escaped = false;
    let end = inner.find(|c| {
        let ends = c == '\n' || (c == quote && !is_escaped);
        is_escaped = c == '\\' && quote == '"' && !is_escaped;
        ends
    });
    Some((quote, inner.get(..end.unwrap_or(inner.len()))?.trim_end_matches('\r')))
}

/// What a quoted value stands for, if that is other than it reads.
fn unescaped(quote: char, inner: &str) -> Option<String> {
    let has_escapes = quote == '"' && inner.contains('\\');
    has_escapes.then(|| serde_json::from_str(&format!("\"{inner}\"")).ok())?
}

/// Where a value with no quotes may end. `before` is the text up to its name.
fn unquoted<'a>(before: &str, rest: &'a str) -> Vec<&'a str> {
    let mut lines = rest.lines();
    let line = lines.next().unwrap_or_default();
    if line.starts_with(['{', '[']) {
        return Vec::new();
    }
    // YAML puts a block's text on the next line.
    if matches!(line.trim_end(), "|" | ">" | "|-" | ">-") {
        return Vec::from_iter(lines.next().map(str::trim));
    }
    let up_to = |ends: &[char]| line.split(ends).next().unwrap_or_default().trim_end();
    let word = up_to(&[' ', '\t', ';', '&', '"', '\'']).trim_end_matches([',', '}']);
    let outer = before.trim_end_matches([' ', '\t']);
    let outer = ["export", "set", "-", "#"]
        .iter()
        .find_map(|start| outer.strip_suffix(start))
        .unwrap_or(outer);
    let outer = outer.trim_end_matches([' ', '\t']);
    if outer.is_empty() || outer.ends_with('\n') {
        let whole = line.split(" #").next().unwrap_or(line).trim_end().trim_end_matches([',', ';']);
        let has_more_settings = pattern!(r"[ ;][A-Za-z_][A-Za-z0-9_ ]*=").is_match(whole);
        // Node and dotenv take any `#` for the start of a comment.
        let uncommented = whole.split_once('#').map(|(start, _)| start);
        let uncommented = uncommented.filter(|start| !start.ends_with(['-', '_']));
        [Some(whole), has_more_settings.then_some(word), uncommented]
            .into_iter()
            .flatten()
            .collect()
    } else if outer.ends_with(';') {
        // A connection string allows spaces in a value.
        vec![up_to(&[';', '"', '\''])]
    } else {
        vec![word]
    }
}

/// Whether what has no quotes in a source file is code. It may also be part of a longer string.
fn is_expression(value: &str) -> bool {
    value.contains(['(', '[']) || !appearance::has_random_run(value, MIN_BYTES)
}

/// The stretches of a value that look like a token, whatever they are called.
fn random_tokens(value: &str) -> impl Iterator<Item = &str> {
    let stretches = pattern!(r"[A-Za-z0-9_+-]{20,}={0,2}").find_iter(value);
    // One that a dot follows is the name of a host or of a file.
    let alone = stretches.filter(|found| value.as_bytes().get(found.end()) != Some(&b'.'));
    let is_token = |text: &&str| appearance::has_random_run(text, 16) && !shapes::is_sample(text);
    alone.map(|found| found.as_str()).filter(is_token)
}
