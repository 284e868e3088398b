//! Reads one row's config as people write it, and collects what is wrong with it.

use std::time::Duration;

use serde_json::{Map, Value};

use super::{CommandRule, Problem};
use crate::messages::{self, Text};
use crate::text::{cut, near_miss};
use crate::workspace::globs::Globs;

/// What a bad value for a key does.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum IfBad {
    /// The default is used.
    Default,
    /// Protection could be weaker than the person meant, so the row refuses what it guards.
    Refuse,
}

pub(super) struct Reader<'a> {
    row: &'static str,
    values: Option<&'a Map<String, Value>>,
    known: Vec<&'static str>,
    problems: Vec<Problem>,
}

pub(super) type Parsed<T> = Result<T, Text>;

impl<'a> Reader<'a> {
    pub(super) fn new(row: &'static str, config: &'a Value) -> Self {
        let mut reader =
            Self { row, values: config.as_object(), known: Vec::new(), problems: Vec::new() };
        if !config.is_object() && !config.is_null() {
            reader.report(IfBad::Refuse, messages::config::not_a_map(row));
        }
        reader
    }

    fn report(&mut self, if_bad: IfBad, text: Text) {
        self.problems.push(Problem { refuses: if_bad == IfBad::Refuse, text });
    }

    /// `None` when the key is absent, empty or bad.
    pub(super) fn get<T>(
        &mut self,
        key: &'static str,
        if_bad: IfBad,
        parse: impl FnOnce(&Value) -> Parsed<T>,
    ) -> Option<T> {
        self.known.push(key);
        let value = self.values?.get(key).filter(|value| !value.is_null())?;
        parse(value)
            .map_err(|expected| {
                self.report(
                    if_bad,
                    messages::config::bad_value(
                        self.row,
                        key,
                        cut(&value.to_string(), 80),
                        expected,
                    ),
                )
            })
            .ok()
    }

    pub(super) fn finish(mut self) -> Vec<Problem> {
        for key in self.values.into_iter().flat_map(Map::keys) {
            if !self.known.contains(&key.as_str()) {
                let hint = near_miss(key, self.known.iter().copied()).map_or_else(
                    || messages::config::known_keys(self.known.join(", ")),
                    messages::config::did_you_mean,
                );
                let hint = if self.known.is_empty() { messages::config::no_keys() } else { hint };
                self.report(
                    IfBad::Refuse,
                    messages::config::unknown_key(self.row, cut(key, 80), hint),
                );
            }
        }
        self.problems
    }
}

pub(super) fn number(least: usize) -> impl Fn(&Value) -> Parsed<usize> {
    move |value| {
        let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
        let fits = |number: &f64| {
            number.fract() == 0.0 && (least as f64..=f64::from(u32::MAX)).contains(number)
        };
        number
            .filter(fits)
            .map(|number| number as usize)
            .ok_or_else(|| messages::config::expected_number(least))
    }
}

pub(super) fn milliseconds(least: usize) -> impl Fn(&Value) -> Parsed<Duration> {
    move |value| number(least)(value).map(|ms| Duration::from_millis(ms as u64))
}

pub(super) fn boolean(value: &Value) -> Parsed<bool> {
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

pub(super) fn text(value: &Value) -> Parsed<String> {
    value.as_str().map(|text| text.trim().to_owned()).ok_or_else(messages::config::expected_text)
}

/// A list of strings, or one string.
pub(super) fn list(value: &Value) -> Parsed<Vec<String>> {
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

pub(super) fn globs(value: &Value) -> Parsed<Globs> {
    Globs::new(&list(value)?)
}

/// A list of `{match, command, timeoutMs}`, or a map from a glob to a command or to `{command, timeoutMs}`.
pub(super) fn commands(timeout: Duration) -> impl Fn(&Value) -> Parsed<Vec<CommandRule>> {
    let bad = messages::config::expected_commands;
    let rule = move |matched: Parsed<Globs>, entry: &Value| {
        let stray = entry.as_object().is_some_and(|entry| {
            entry.keys().any(|key| !matches!(key.as_str(), "match" | "command" | "timeoutMs"))
        });
        let argv = match entry.get("command").unwrap_or(entry) {
            Value::String(line) => shlex::split(line).filter(|words| {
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
            timeout: entry.get("timeoutMs").map_or(Ok(timeout), milliseconds(1))?,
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
