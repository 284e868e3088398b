//! The content of `.dsh/guard.yml`. It comes with a repository, so it can only tighten: it has no
//! way to allow or run.

use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, SeqAccess, Visitor};

use crate::workspace::globs::{Globs, name_matcher};
use crate::workspace::path;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct File {
    #[serde(rename = "$schema")]
    _schema: Option<String>,
    critical_paths: Option<Paths>,
    rules: Option<Vec<Rule>>,
}

#[derive(Default)]
pub(crate) struct RuleSet {
    pub critical_paths: Globs,
    pub rules: Vec<Rule>,
}

impl RuleSet {
    /// The error names the line and the cause.
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let file: Option<File> =
            serde_saphyr::from_str(text).map_err(|error| error.without_snippet().to_string())?;
        let File { critical_paths, rules, .. } = file.unwrap_or_default();
        Ok(Self {
            critical_paths: critical_paths.map(|paths| paths.0).unwrap_or_default(),
            rules: rules.unwrap_or_default(),
        })
    }
}

/// A list of strings, or one string.
struct Strings(Vec<String>);

impl<'de> Deserialize<'de> for Strings {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct OneOrMany;
        impl<'de> Visitor<'de> for OneOrMany {
            type Value = Vec<String>;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a string or a list of strings")
            }

            fn visit_str<E: de::Error>(self, one: &str) -> Result<Self::Value, E> {
                Ok(vec![one.to_owned()])
            }

            fn visit_seq<A: SeqAccess<'de>>(self, many: A) -> Result<Self::Value, A::Error> {
                Deserialize::deserialize(de::value::SeqAccessDeserializer::new(many))
            }
        }
        deserializer.deserialize_any(OneOrMany).map(Self)
    }
}

#[derive(Deserialize)]
#[serde(try_from = "Strings")]
struct Paths(Globs);

impl TryFrom<Strings> for Paths {
    type Error = String;

    fn try_from(typed: Strings) -> Result<Self, String> {
        Globs::new(&typed.0).map(Self).map_err(|text| text.english().to_owned())
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    deny: Option<String>,
    ask: Option<String>,
    r#match: Strings,
    reason: Option<String>,
}

#[derive(Deserialize)]
#[serde(try_from = "Written")]
pub(crate) struct Rule {
    pub ask: bool,
    pub matches: Matches,
    pub reason: String,
}

pub(crate) enum Matches {
    Write(Globs),
    Read(Globs),
    Run(Vec<CommandPattern>),
}

impl TryFrom<Written> for Rule {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        let (ask, action) = match (written.deny, written.ask) {
            (Some(action), None) => (false, action),
            (None, Some(action)) => (true, action),
            _ => return Err("a rule needs either `deny` or `ask`".to_owned()),
        };
        if written.r#match.0.is_empty() {
            return Err("`match` is empty".to_owned());
        }
        let matches = match action.trim().to_lowercase().as_str() {
            "write" => Matches::Write(Paths::try_from(written.r#match)?.0),
            "read" => Matches::Read(Paths::try_from(written.r#match)?.0),
            "run" => Matches::Run(
                written
                    .r#match
                    .0
                    .iter()
                    .map(|typed| CommandPattern::new(typed))
                    .collect::<Result<_, _>>()?,
            ),
            _ => return Err(format!("expected `write`, `read` or `run`, found `{action}`")),
        };
        Ok(Self {
            ask,
            matches,
            reason: crate::sys::text::cut(written.reason.unwrap_or_default().trim(), 600)
                .into_owned(),
        })
    }
}

impl Rule {
    pub(crate) fn globs(&self) -> Option<&Globs> {
        match &self.matches {
            Matches::Write(globs) | Matches::Read(globs) => Some(globs),
            Matches::Run(_) => None,
        }
    }

    /// As the person would recognise it: `deny: write dist/**`.
    pub(crate) fn show(&self, pattern: &str) -> String {
        let action = match self.matches {
            Matches::Write(_) => "write",
            Matches::Read(_) => "read",
            Matches::Run(_) => "run",
        };
        format!("{}: {action} {pattern}", if self.ask { "ask" } else { "deny" })
    }
}

pub(crate) type Matcher = Box<dyn Fn(&str) -> bool + Send + Sync>;

/// A program, its leading operands in order, and flags in any order.
pub(crate) struct CommandPattern {
    pub text: String,
    pub program: Matcher,
    pub operands: Vec<Matcher>,
    pub flags: Vec<String>,
}

impl CommandPattern {
    pub(crate) fn new(typed: &str) -> Result<Self, String> {
        let words = shlex::split(typed).unwrap_or_default();
        let (program, rest) = words
            .split_first()
            .filter(|_| !typed.contains(['|', ';', '&']))
            .ok_or_else(|| format!("`{typed}` is not one command"))?;
        let (flags, operands): (Vec<_>, Vec<_>) =
            rest.iter().cloned().partition(|word| word.starts_with('-'));
        let operands =
            operands.iter().map(|word| Box::new(name_matcher(word, false)) as Matcher).collect();
        let program = Box::new(name_matcher(
            path::name(&program.to_lowercase()).trim_end_matches(".exe"),
            true,
        ));
        Ok(Self { text: typed.trim().to_owned(), program, operands, flags })
    }
}
