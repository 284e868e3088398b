//! Reads one row's config as people write it, and collects what is wrong with it.

use std::time::Duration;

use serde_json::{Map, Value};

use super::{CommandRule, PACKAGE, Row, RowState};
use crate::messages::{self, Text};
use crate::sys::text::{cut, near_miss};
use crate::workspace::globs::{Globs, is_rooted};

/// What a bad value for a key does.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum IfBad {
    UseDefault,
    /// Protection could be weaker than the person meant, so the row refuses what it guards.
    Refuse,
}

struct Problem {
    consequence: IfBad,
    text: Text,
}

pub(crate) struct Reader<'a> {
    id: &'static str,
    row: Option<&'a Row>,
    /// The keys that have been asked for.
    pub known: Vec<&'static str>,
    problems: Vec<Problem>,
}

pub(crate) type Parsed<T> = Result<T, Text>;

impl<'a> Reader<'a> {
    pub(super) fn new(id: &'static str, row: Option<&'a Row>) -> Self {
        let mut reader = Self { id, row, known: Vec::new(), problems: Vec::new() };
        if row.is_some_and(|row| !row.config.is_object() && !row.config.is_null()) {
            reader.report(IfBad::Refuse, messages::config::not_a_map(id));
        }
        reader
    }

    fn values(&self) -> Option<&'a Map<String, Value>> {
        self.row?.config.as_object()
    }

    fn report(&mut self, consequence: IfBad, text: Text) {
        self.problems.push(Problem { consequence, text });
    }

    /// `None` when the key is absent, empty or bad.
    pub(crate) fn get<T>(
        &mut self,
        key: &'static str,
        if_bad: IfBad,
        parse: impl FnOnce(&Value) -> Parsed<T>,
    ) -> Option<T> {
        self.known.push(key);
        let value = self.values()?.get(key).filter(|value| !value.is_null())?;
        match parse(value) {
            Ok(parsed) => Some(parsed),
            Err(expected) => {
                let shown = cut(&value.to_string(), 80).into_owned();
                self.report(if_bad, messages::config::bad_value(self.id, key, shown, expected));
                None
            }
        }
    }

    fn hint_for(&self, unknown: &str) -> Text {
        if self.known.is_empty() {
            return messages::config::no_keys();
        }
        match near_miss(unknown, self.known.iter().copied()) {
            Some(meant) => messages::config::did_you_mean(meant),
            None => messages::config::known_keys(self.known.join(", ")),
        }
    }

    /// Any key that nobody has asked for by now is unknown.
    pub(crate) fn finish(mut self) -> RowState {
        if self.row.is_some_and(|row| row.disabled) {
            return RowState::default();
        }
        for key in self.values().into_iter().flat_map(Map::keys) {
            if !self.known.contains(&key.as_str()) {
                let text = messages::config::unknown_key(self.id, cut(key, 80), self.hint_for(key));
                self.report(IfBad::Refuse, text);
            }
        }
        let (mut warnings, mut refusals) = (Vec::new(), Vec::new());
        let name = self.row.and_then(|row| row.name.as_ref());
        if let Some(name) = name.filter(|name| !name.starts_with(PACKAGE)) {
            warnings.push(messages::config::leftover_row(self.id, name));
        }
        for Problem { consequence, text } in self.problems {
            match consequence {
                IfBad::UseDefault => warnings.push(messages::config::defaulting(text)),
                IfBad::Refuse => {
                    warnings.push(messages::config::refusing(&text));
                    refusals.push(text);
                }
            }
        }
        let broken = (!refusals.is_empty()).then(|| Text::lines(refusals));
        RowState { enabled: true, broken, warnings }
    }
}

/// Enough for a size in bytes, and small enough to multiply.
const LARGEST: f64 = 1e13;

pub(crate) fn number(least: usize) -> impl Fn(&Value) -> Parsed<usize> {
    move |value| {
        let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
        let fits =
            |number: &f64| number.fract() == 0.0 && (least as f64..=LARGEST).contains(number);
        number
            .filter(fits)
            .map(|number| number as usize)
            .ok_or_else(|| messages::config::expected_number(least))
    }
}

pub(crate) fn milliseconds(least: usize) -> impl Fn(&Value) -> Parsed<Duration> {
    move |value| number(least)(value).map(|ms| Duration::from_millis(ms as u64))
}

pub(crate) fn boolean(value: &Value) -> Parsed<bool> {
    match value
        .as_str()
        .map_or_else(|| value.to_string(), |text| text.trim().to_lowercase())
        .as_str()
    {
        "true" | "yes" | "on" | "1" => Ok(true),
        "false" | "no" | "off" | "0" => Ok(false),
        _ => Err(messages::config::expected_boolean()),
    }
}

pub(crate) fn text(value: &Value) -> Parsed<String> {
    value.as_str().map(|text| text.trim().to_owned()).ok_or_else(messages::config::expected_text)
}

/// A list of strings, or one string.
pub(crate) fn list(value: &Value) -> Parsed<Vec<String>> {
    match value {
        Value::String(one) if one.trim().is_empty() => Ok(Vec::new()),
        Value::String(_) => Ok(vec![text(value)?]),
        Value::Array(items) => items
            .iter()
            .map(text)
            .collect::<Parsed<_>>()
            .map_err(|_| messages::config::expected_list()),
        _ => Err(messages::config::expected_list()),
    }
}

pub(crate) fn globs(value: &Value) -> Parsed<Globs> {
    Globs::new(&list(value)?)
}

/// A folder at or beneath the one where globs start, with forward slashes.
fn inner_folder(value: &Value) -> Parsed<String> {
    let typed = value.as_str().map(|typed| typed.trim().replace('\\', "/"));
    let typed = typed.filter(|typed| !is_rooted(typed) && typed.split('/').all(|one| one != ".."));
    let typed = typed.ok_or_else(messages::config::expected_inner_folder)?;
    Ok(typed.split('/').filter(|one| !matches!(*one, "" | ".")).collect::<Vec<_>>().join("/"))
}

/// A list of `{match, command, cwd, timeoutMs, withSpec}`, or a map from a glob to a command or to
/// the rest of such an entry.
pub(crate) fn commands(timeout: Duration) -> impl Fn(&Value) -> Parsed<Vec<CommandRule>> {
    let bad = messages::config::expected_commands;
    let rule = move |matched: Parsed<Globs>, entry: &Value| {
        let stray = entry.as_object().is_some_and(|entry| {
            let known = ["match", "command", "cwd", "timeoutMs", "withSpec"];
            entry.keys().any(|key| !known.contains(&key.as_str()))
        });
        let argv = match entry.get("command").unwrap_or(entry) {
            Value::String(line) => crate::sys::typed::typed_words(line).filter(|words| {
                !words
                    .iter()
                    .any(|word| matches!(word.as_str(), "&&" | "||" | "|" | ";" | ">" | "<"))
            }),
            Value::Array(words) => words
                .iter()
                .map(|word| {
                    word.as_str()
                        .map(str::to_owned)
                        .or_else(|| word.is_number().then(|| word.to_string()))
                })
                .collect(),
            _ => None,
        };
        let argv = argv.filter(|argv| !argv.is_empty() && !stray).ok_or_else(bad)?;
        let globs =
            matched.and_then(|globs| if globs.is_empty() { Err(bad()) } else { Ok(globs) })?;
        Ok(CommandRule {
            globs,
            argv,
            cwd: entry.get("cwd").map_or(Ok(String::new()), inner_folder)?,
            timeout: entry.get("timeoutMs").map_or(Ok(timeout), milliseconds(1))?,
            with_spec: entry.get("withSpec").map_or(Ok(false), boolean)?,
        })
    };
    move |value| match value {
        Value::Array(entries) => entries
            .iter()
            .map(|entry| rule(entry.get("match").ok_or_else(bad).and_then(globs), entry))
            .collect(),
        Value::Object(entries) => entries
            .iter()
            .map(|(glob, entry)| rule(Globs::new(std::slice::from_ref(glob)), entry))
            .collect(),
        _ => Err(bad()),
    }
}
