//! What is known of the values in code, as it is read from top to bottom.

use std::collections::HashMap;

use super::calls::Arguments;
use super::{CodeLanguage, Snippet};
use crate::effects::analysis::Analysis;
use crate::effects::value::{Kind, Word};
use crate::workspace::path;

/// The most strings that one value may stand for, and the most items in a list.
const MAX_CHOICES: usize = 64;
/// Calls of the code's own functions that are followed into their bodies.
const MAX_CALLS: usize = 100;

#[derive(Debug, Clone, Default)]
pub(super) enum Value {
    /// One of these strings.
    Text(Vec<Word>),
    /// One of these, as a `pathlib.Path`.
    Path(Vec<Word>),
    List(Vec<Value>),
    /// A module or a function, by its dotted name.
    Named(String),
    /// A method of a path.
    Method(Vec<Word>, String),
    Number(usize),
    #[default]
    Unknown,
}

impl Value {
    pub(super) fn text(text: &str) -> Self {
        Self::Text(vec![Word::literal(text)])
    }

    pub(super) fn list(items: Vec<Self>) -> Self {
        let flat = |item| if matches!(item, Self::List(_)) { Self::Unknown } else { item };
        Self::List(items.into_iter().take(MAX_CHOICES).map(flat).collect())
    }

    /// `fs`, for `node:fs/promises`.
    pub(super) fn module(name: &str) -> Self {
        let name = name.trim_start_matches("node:").trim_end_matches("/promises");
        Self::Named(if name == "fs-extra" { "fs" } else { name }.to_owned())
    }

    pub(super) fn words(&self) -> &[Word] {
        match self {
            Self::Text(words) | Self::Path(words) => words,
            _ => &[],
        }
    }

    /// What a loop over it gives.
    pub(super) fn each(&self) -> Self {
        let Self::List(items) = self else { return Self::Unknown };
        let words = items.iter().flat_map(Self::words).take(MAX_CHOICES).cloned().collect();
        if matches!(items.first(), Some(Self::Path(_))) {
            Self::Path(words)
        } else {
            Self::Text(words)
        }
    }

    pub(super) fn item(&self, index: &Self) -> Self {
        match (self, index) {
            (Self::List(items), Self::Number(index)) => {
                items.get(*index).cloned().unwrap_or_default()
            }
            _ => Self::Unknown,
        }
    }

    pub(super) fn member(self, name: &str) -> Self {
        match (self, name) {
            (Self::Named(module), "promises" | "default" | "posix") => Self::Named(module),
            (Self::Named(module), _) if module.len() < 64 => {
                Self::Named(format!("{module}.{name}"))
            }
            (Self::Path(words), "parent") => Self::Path(parents(&words)),
            (Self::Path(words), _) => Self::Method(words, name.to_owned()),
            _ => Self::Unknown,
        }
    }

    /// The parts, one after another.
    pub(super) fn concat(parts: &[Self]) -> Self {
        Self::Text(combine(parts, |whole, part| whole.clone().then(part)))
    }

    /// This template, with one of `values` in the place of each `mark`.
    pub(super) fn fill(&self, mark: &str, values: &[Self]) -> Self {
        let [template] = self.words() else { return Self::Unknown };
        let (mut parts, mut values) = (Vec::new(), values.iter());
        for (index, text) in template.text.split(mark).enumerate() {
            parts.extend((index > 0).then(|| values.next().cloned().unwrap_or_default()));
            parts.push(Self::text(text));
        }
        if values.next().is_some() { Self::Unknown } else { Self::concat(&parts) }
    }

    /// The parts as one path. An absolute one starts it afresh.
    pub(super) fn join(parts: &[Self]) -> Vec<Word> {
        combine(parts, |whole, part| {
            let is_absolute = part.text.starts_with('/') || path::has_drive(&part.text);
            if is_absolute {
                part.clone()
            } else {
                whole.clone().then(&Word::literal("/")).then(part)
            }
        })
    }
}

pub(super) fn parents(words: &[Word]) -> Vec<Word> {
    words.iter().map(|word| word.with_text(path::parent(&word.text).unwrap_or("."))).collect()
}

/// Each way to pick one string from each part. A part that is unknown leaves none.
fn combine(parts: &[Value], join: impl Fn(&Word, &Word) -> Word) -> Vec<Word> {
    let Some((first, rest)) = parts.split_first() else { return Vec::new() };
    let mut wholes = first.words().to_vec();
    for part in rest {
        let pairs =
            wholes.iter().flat_map(|whole| part.words().iter().map(|next| join(whole, next)));
        wholes = pairs.filter(|word| word.kind <= Kind::Glob).take(MAX_CHOICES).collect();
    }
    wholes
}

pub(super) struct Machine<'m, 'a> {
    pub analysis: &'m mut Analysis<'a>,
    variables: HashMap<String, Value>,
    calls: usize,
}

impl<'m, 'a> Machine<'m, 'a> {
    pub(super) fn new(analysis: &'m mut Analysis<'a>, code: &Snippet) -> Self {
        let mut machine = Self { analysis, variables: HashMap::new(), calls: 0 };
        let mut argv = vec![Value::Unknown];
        if let Some(file) = code.file {
            machine.bind("__file__", Value::text(file));
            machine.bind("__filename", Value::text(file));
            machine.bind("__dirname", Value::Text(parents(&[Word::literal(file)])));
            argv.extend((code.language == CodeLanguage::JavaScript).then_some(Value::Unknown));
        }
        argv.extend(code.arguments.iter().map(|word| Value::Text(vec![word.clone()])));
        machine.bind("sys.argv", Value::list(argv.clone()));
        machine.bind("process.argv", Value::list(argv));
        machine
    }

    pub(super) fn bind(&mut self, name: &str, value: Value) {
        self.variables.insert(name.to_owned(), value);
    }

    pub(super) fn name(&self, name: &str) -> Value {
        self.variables.get(name).cloned().unwrap_or_else(|| Value::Named(name.to_owned()))
    }

    pub(super) fn member(&self, object: Value, name: &str) -> Value {
        match object.member(name) {
            Value::Named(dotted) => self.name(&dotted),
            other => other,
        }
    }

    pub(super) fn may_follow_call(&mut self) -> bool {
        self.calls += 1;
        self.calls <= MAX_CALLS
    }

    /// Gives a function's parameters their arguments, until [`Self::leave`].
    pub(super) fn scope(&mut self, parameters: &[String], arguments: &Arguments) -> Shadowed {
        let bind = |(index, name): (usize, &String)| {
            let value = arguments.get(index, &[name]).clone();
            (name.clone(), self.variables.insert(name.clone(), value))
        };
        Shadowed(parameters.iter().enumerate().map(bind).collect())
    }

    pub(super) fn leave(&mut self, scope: Shadowed) {
        for (name, outer) in scope.0 {
            match outer {
                Some(value) => self.variables.insert(name, value),
                None => self.variables.remove(&name),
            };
        }
    }
}

/// The variables that a function's parameters hide.
pub(super) struct Shadowed(Vec<(String, Option<Value>)>);
