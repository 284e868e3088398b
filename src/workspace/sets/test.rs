//! What a program asks of a file before it picks it.

use std::fs::Metadata;
use std::time::SystemTime;

use globset::GlobBuilder;

use crate::workspace::walk::{Kind, WalkEntry};
use crate::workspace::{disk, path};

/// A larger file may hold anything.
const MAX_SEARCHED_BYTES: usize = 8 << 20;

/// In this order, "and" is the minimum and "or" the maximum.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Truth {
    No,
    Maybe,
    Yes,
}

impl Truth {
    fn not(self) -> Self {
        if self == Self::Maybe { self } else { (self == Self::No).into() }
    }
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Test {
    #[default]
    Always,
    /// The guard cannot tell.
    Unknown,
    Not(Box<Test>),
    All(Vec<Test>),
    Any(Vec<Test>),
    /// The entry's name matches a glob.
    Name {
        glob: String,
        any_case: bool,
    },
    /// Its path, as the program prints it, matches a glob whose `*` takes slashes too.
    Shown {
        glob: String,
        any_case: bool,
    },
    /// Its path from the root matches a glob.
    FromRoot(String),
    /// A regex is found in its name.
    NameHas(String),
    /// A regex is found in its path, as the program prints it.
    ShownHas(String),
    /// A regex is found in a line of its content.
    Holds(String),
    Is(Kind),
    DepthFrom(usize),
    Ignored,
    Empty,
    /// It has at least this many bytes.
    SizeFrom(u64),
    /// It was last modified at least this many seconds ago.
    AgeFrom(u64),
    /// It was modified after this file was.
    NewerThan(String),
    /// Its path from the root exists under this folder too.
    AlsoIn(String),
}

pub(super) struct Candidate<'a> {
    pub entry: &'a WalkEntry,
    pub root: &'a str,
    pub shown_root: &'a str,
}

impl Candidate<'_> {
    fn rest(&self) -> &str {
        path::relative(self.root, &self.entry.path, false).unwrap_or(&self.entry.path)
    }

    fn shown(&self) -> String {
        match (self.shown_root, self.rest()) {
            (only, "") | ("", only) => only.to_owned(),
            (root, rest) => path::child(root, rest),
        }
    }

    fn name(&self) -> &str {
        path::name(if self.entry.depth == 0 { self.shown_root } else { &self.entry.path })
    }

    fn by_metadata(&self, test: impl Fn(Metadata) -> Option<bool>) -> Truth {
        let metadata = path::to_native(&self.entry.path).symlink_metadata().ok();
        metadata.and_then(test).map_or(Truth::Maybe, Truth::from)
    }
}

type Compiled = Box<dyn Fn(&Candidate) -> Truth>;

impl Test {
    pub(crate) fn name(glob: &str) -> Self {
        Self::Name { glob: glob.to_owned(), any_case: false }
    }

    /// As in an ignore file: a glob with no slash is for a name at any depth.
    pub(crate) fn name_or_path(glob: &str) -> Self {
        let glob = glob.trim_start_matches("./").trim_end_matches('/');
        if glob.contains('/') {
            Self::FromRoot(glob.trim_start_matches('/').to_owned())
        } else {
            Self::name(glob)
        }
    }

    pub(crate) fn is_file() -> Self {
        Self::Is(Kind::Folder).not()
    }

    pub(crate) fn not(self) -> Self {
        Self::Not(Box::new(self))
    }

    pub(crate) fn and(self, other: Self) -> Self {
        match self {
            Self::Always => other,
            Self::All(tests) => Self::All([tests, vec![other]].concat()),
            first => Self::All(vec![first, other]),
        }
    }

    /// What it says of any entry of this kind and depth. `named` is what a test for certain names
    /// says.
    pub(super) fn of_any(&self, kind: Kind, depth: usize, named: Truth) -> Truth {
        let of = |test: &Self| test.of_any(kind, depth, named);
        match self {
            Self::Always => Truth::Yes,
            Self::Not(test) => of(test).not(),
            Self::All(tests) => tests.iter().map(of).min().unwrap_or(Truth::Yes),
            Self::Any(tests) => tests.iter().map(of).max().unwrap_or(Truth::No),
            Self::Is(wanted) => (kind == *wanted).into(),
            Self::DepthFrom(least) => (depth >= *least).into(),
            Self::Name { glob, .. } | Self::Shown { glob, .. } if glob == "*" => Truth::Yes,
            Self::Name { .. } | Self::Shown { .. } | Self::FromRoot(_) | Self::Ignored => named,
            _ => Truth::Maybe,
        }
    }

    /// `absolute` says where a typed path leads. A pattern that does not compile may match
    /// anything.
    pub(super) fn compile(&self, absolute: &dyn Fn(&str) -> String) -> Compiled {
        self.try_compile(absolute).unwrap_or_else(|| Box::new(|_| Truth::Maybe))
    }

    fn try_compile(&self, absolute: &dyn Fn(&str) -> String) -> Option<Compiled> {
        let each = |tests: &[Self]| -> Vec<_> {
            tests.iter().map(|test| test.compile(absolute)).collect()
        };
        let by_metadata = |test: Box<dyn Fn(Metadata) -> Option<bool>>| -> Compiled {
            Box::new(move |candidate| candidate.by_metadata(&test))
        };
        Some(match self.clone() {
            Self::Always => Box::new(|_| Truth::Yes),
            Self::Unknown => return None,
            Self::Not(test) => {
                let test = test.compile(absolute);
                Box::new(move |candidate| test(candidate).not())
            }
            Self::All(tests) => combine(each(&tests), Truth::No, Truth::Yes),
            Self::Any(tests) => combine(each(&tests), Truth::Yes, Truth::No),
            Self::Name { glob, any_case } => {
                let glob = GlobBuilder::new(&glob).case_insensitive(any_case).build().ok()?;
                let matcher = glob.compile_matcher();
                Box::new(move |candidate| matcher.is_match(candidate.name()).into())
            }
            Self::Shown { glob, any_case } => {
                let glob = GlobBuilder::new(&glob).case_insensitive(any_case).build().ok()?;
                let matcher = glob.compile_matcher();
                Box::new(move |candidate| matcher.is_match(candidate.shown()).into())
            }
            Self::FromRoot(glob) => {
                let glob = GlobBuilder::new(&glob).literal_separator(true).build().ok()?;
                let matcher = glob.compile_matcher();
                Box::new(move |candidate| matcher.is_match(candidate.rest()).into())
            }
            Self::NameHas(regex) => {
                let regex = regex::Regex::new(&regex).ok()?;
                Box::new(move |candidate| regex.is_match(candidate.name()).into())
            }
            Self::ShownHas(regex) => {
                let regex = regex::Regex::new(&regex).ok()?;
                Box::new(move |candidate| regex.is_match(&candidate.shown()).into())
            }
            Self::Holds(regex) => {
                let regex =
                    regex::bytes::RegexBuilder::new(&regex).multi_line(true).build().ok()?;
                Box::new(move |candidate| {
                    match disk::head(&candidate.entry.path, MAX_SEARCHED_BYTES) {
                        Ok(bytes) if bytes.len() == MAX_SEARCHED_BYTES => Truth::Maybe,
                        read => read.is_ok_and(|bytes| regex.is_match(&bytes)).into(),
                    }
                })
            }
            Self::Is(kind) => Box::new(move |candidate| (candidate.entry.kind == kind).into()),
            Self::DepthFrom(least) => {
                Box::new(move |candidate| (candidate.entry.depth >= least).into())
            }
            Self::Ignored => Box::new(|candidate| candidate.entry.is_ignored.into()),
            Self::Empty => Box::new(is_empty),
            Self::SizeFrom(bytes) => by_metadata(Box::new(move |file| Some(file.len() >= bytes))),
            Self::AgeFrom(seconds) => by_metadata(Box::new(move |file| {
                let age = SystemTime::now().duration_since(file.modified().ok()?).ok()?;
                Some(age.as_secs() >= seconds)
            })),
            Self::NewerThan(other) => {
                let then = path::to_native(&absolute(&other)).metadata().ok()?.modified().ok()?;
                by_metadata(Box::new(move |file| Some(file.modified().ok()? > then)))
            }
            Self::AlsoIn(folder) => {
                let folder = absolute(&folder);
                Box::new(move |candidate| {
                    disk::exists(&path::child(&folder, candidate.rest())).into()
                })
            }
        })
    }
}

/// The first `decisive` answer ends it, so put what reads a file last.
fn combine(tests: Vec<Compiled>, decisive: Truth, neutral: Truth) -> Compiled {
    Box::new(move |candidate| {
        let mut so_far = neutral;
        for test in &tests {
            match test(candidate) {
                Truth::Maybe => so_far = Truth::Maybe,
                sure if sure == decisive => return decisive,
                _ => {}
            }
        }
        so_far
    })
}

fn is_empty(candidate: &Candidate) -> Truth {
    match candidate.entry.kind {
        Kind::Folder => disk::names_in(&candidate.entry.path).is_empty().into(),
        Kind::File | Kind::Link => candidate.by_metadata(|file| Some(file.len() == 0)),
    }
}
