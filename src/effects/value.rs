//! What is known of a word, and of what a command prints, before anything runs.

use std::sync::Arc;

use crate::workspace::path;
use crate::workspace::sets::{Landing, Selection, Test};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    /// Exactly `text`.
    Literal,
    /// The paths that match `text`.
    Glob,
    /// Some number or hash; `text` has `1` in its place.
    Numeric,
    /// Names of files somewhere under the folder `text`.
    Listed,
    /// One string that starts with `text`.
    Partial,
    /// Anything: no word, several, or flags.
    Unknown,
    /// Like `Unknown`, and decoded or downloaded.
    Hidden,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Word {
    pub kind: Kind,
    pub text: String,
    /// Which files it stands for, where that is known more closely than `text` says.
    pub set: Option<Arc<Selection>>,
}

impl Word {
    pub(super) fn new(kind: Kind, text: impl Into<String>) -> Self {
        Self { kind, text: text.into(), set: None }
    }

    pub(super) fn literal(text: impl Into<String>) -> Self {
        Self::new(Kind::Literal, text)
    }

    /// A word that a program expands itself if it holds a wildcard.
    pub(super) fn pattern(text: impl Into<String>) -> Self {
        Self::literal(text).expanded()
    }

    pub(super) fn unknown() -> Self {
        Self::new(Kind::Unknown, "")
    }

    pub(super) fn number() -> Self {
        Self::new(Kind::Numeric, "1")
    }

    pub(super) fn expanded(mut self) -> Self {
        if self.kind == Kind::Literal
            && (self.text.contains(['*', '?'])
                || self.text.split_once('[').is_some_and(|(_, rest)| rest.contains(']')))
        {
            self.kind = Kind::Glob;
        }
        self
    }

    pub(super) fn exact(&self) -> Option<&str> {
        (self.kind == Kind::Literal).then_some(&self.text)
    }

    /// The text, where it is near enough to read as a flag or a script.
    pub(super) fn shape(&self) -> Option<&str> {
        (self.kind <= Kind::Numeric).then_some(&self.text)
    }

    pub(super) fn is(&self, text: &str) -> bool {
        self.exact() == Some(text)
    }

    pub(super) fn with_text(&self, text: &str) -> Self {
        Self::new(self.kind, text)
    }

    pub(super) fn with_set(self, set: Option<Selection>) -> Self {
        let set = set.filter(|_| self.kind <= Kind::Listed).map(Arc::new);
        Self { set, ..self }
    }

    /// The paths that it stands for.
    pub(super) fn selection(&self) -> Option<Selection> {
        let tree = self.tree()?;
        Some(if self.set.is_none() && self.kind != Kind::Listed { tree.down_to(0) } else { tree })
    }

    /// The same with what lies beneath them, unless a program has picked them already.
    pub(super) fn tree(&self) -> Option<Selection> {
        let under = Selection::under(&self.text);
        match (&self.set, self.kind) {
            (Some(set), _) => Some((**set).clone()),
            (None, Kind::Literal) => Some(under),
            (None, Kind::Glob) => Some(Selection { is_glob: true, ..under }),
            (None, Kind::Listed) => {
                Some(under.keeping(Test::Any(vec![Test::DepthFrom(1), Test::is_file()])))
            }
            _ => None,
        }
    }

    pub(super) fn may_be_any_flag(&self) -> bool {
        self.kind > Kind::Partial
            || (self.kind == Kind::Partial && (self.text.is_empty() || self.text.starts_with('-')))
    }

    /// This word with `next` written directly after it.
    pub(super) fn then(self, next: &Self) -> Self {
        let set = match (self.set.as_deref(), next.set.as_deref()) {
            (Some(set), None) if next.is("") => Some(set.clone()),
            (Some(set), None) if next.kind == Kind::Literal && set.lands.is_none() => {
                Some(Selection { lands: Some(Landing::Suffix(next.text.clone())), ..set.clone() })
            }
            // `ls src` prints names to which `src/` belongs.
            (None, Some(set))
                if ["", ".", &set.root].contains(&self.text.trim_end_matches('/')) =>
            {
                Some(set.clone())
            }
            _ => None,
        };
        self.then_text(next).with_set(set)
    }

    fn then_text(mut self, next: &Self) -> Self {
        match (self.kind, next.kind) {
            (Kind::Hidden, _) | (_, Kind::Hidden) => Self::new(Kind::Hidden, ""),
            (Kind::Unknown, _) | (_, Kind::Unknown) => Self::unknown(),
            (Kind::Partial, _) => self,
            (Kind::Listed, Kind::Literal | Kind::Glob | Kind::Numeric)
                if !next.text.contains("..") =>
            {
                self
            }
            (Kind::Listed, _) => Self::new(Kind::Partial, "./"),
            (_, Kind::Listed) if self.text.is_empty() => next.clone(),
            (Kind::Literal, Kind::Listed)
                if self.text.ends_with('/') && !self.text.starts_with('-') =>
            {
                Self::new(Kind::Listed, self.text)
            }
            (_, Kind::Listed) => Self::new(Kind::Partial, self.text),
            _ if self.text.len() + next.text.len() > MAX_WORD_BYTES && !self.text.is_empty() => {
                Self::unknown()
            }
            _ => {
                self.text.push_str(&next.text);
                Self::new(self.kind.max(next.kind), self.text)
            }
        }
    }

    /// Some of the paths that this word stands for, after a filter that we do not follow.
    pub(super) fn narrowed(&self) -> Self {
        if self.kind != Kind::Glob {
            return self.clone();
        }
        let fixed = self.text.split(['*', '?', '[']).next().unwrap_or_default();
        Self::new(Kind::Listed, path::parent(&format!("{fixed}x")).unwrap_or("."))
            .with_set(self.selection())
    }
}

/// Bounds what `a=$a$a` can grow to.
const MAX_WORD_BYTES: usize = 256 << 10;

/// What flows down a pipe or out of a substitution.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) enum Stream {
    /// No pipe is attached.
    #[default]
    Nothing,
    Text(String),
    /// One word a line.
    Words(Vec<Word>),
    /// The content of this file.
    File(Word),
    /// Decoded or downloaded.
    Hidden,
    Unknown,
}

impl Stream {
    /// As the words of an unquoted substitution or of `xargs`.
    pub(super) fn words(&self) -> Vec<Word> {
        match self {
            Self::Nothing => Vec::new(),
            Self::Text(text) => text.split_whitespace().map(Word::literal).collect(),
            Self::Words(words) => words.clone(),
            Self::Hidden => vec![Word::new(Kind::Hidden, "")],
            Self::File(_) | Self::Unknown => vec![Word::unknown()],
        }
    }

    /// After a filter that keeps some of its lines.
    pub(super) fn narrowed(&self) -> Self {
        match self {
            Self::Words(words) => Self::Words(words.iter().map(Word::narrowed).collect()),
            other => other.scrambled(),
        }
    }

    /// After any other filter.
    pub(super) fn scrambled(&self) -> Self {
        if *self == Self::Hidden { Self::Hidden } else { Self::Unknown }
    }

    /// The output of two commands, one after the other.
    pub(super) fn then(self, next: Self) -> Self {
        match (self, next) {
            (Self::Nothing, only) | (only, Self::Nothing) => only,
            (Self::Hidden, _) | (_, Self::Hidden) => Self::Hidden,
            _ => Self::Unknown,
        }
    }
}
