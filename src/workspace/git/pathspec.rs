//! Which of a repository's files some pathspecs name.

use globset::{GlobBuilder, GlobMatcher};

use super::Repo;
use crate::workspace::globs::has_wildcard;
use crate::workspace::{RealPath, path};

struct Pathspec {
    /// From the repository's root.
    text: String,
    glob: Option<GlobMatcher>,
    excludes: bool,
    any_case: bool,
}

/// With none that includes, every file is named.
#[derive(Default)]
pub(crate) struct Pathspecs(Vec<Pathspec>);

impl Pathspecs {
    pub(crate) fn new(repo: &Repo, cwd: &RealPath, typed: &[String]) -> Self {
        Self(typed.iter().map(|typed| Pathspec::new(repo, cwd, typed)).collect())
    }

    pub(crate) fn name(&self, file: &str) -> bool {
        let (mut including, mut excluding) = (
            self.0.iter().filter(|spec| !spec.excludes).peekable(),
            self.0.iter().filter(|spec| spec.excludes),
        );
        (including.peek().is_none() || including.any(|spec| spec.names(file)))
            && !excluding.any(|spec| spec.names(file))
    }

    /// Whether git looks at `folder` on its way to what they name. It goes only by the text before
    /// the first wildcard, and counts an excluding pathspec like any other.
    pub(crate) fn lead_through(&self, folder: &str) -> bool {
        let folder = format!("{folder}/");
        let leads = |spec: &Pathspec| {
            let literal = match spec.glob {
                Some(_) => spec.text.split(['*', '?', '[']).next().unwrap_or_default(),
                None => &spec.text,
            };
            spec.any_case || folder.starts_with(literal) || literal.starts_with(&folder)
        };
        self.0.iter().all(|spec| spec.excludes) || self.0.iter().any(leads)
    }
}

impl Pathspec {
    fn new(repo: &Repo, cwd: &RealPath, typed: &str) -> Self {
        let long = typed.strip_prefix(":(").and_then(|rest| rest.split_once(')'));
        let short = typed.strip_prefix(':').map(|rest| {
            let pattern = rest.trim_start_matches(['/', '!', '^']);
            (rest.strip_suffix(pattern).unwrap_or_default(), pattern.trim_start_matches(':'))
        });
        let (magic, pattern) = long.or(short).unwrap_or(("", typed));
        let base = if magic.contains("top") || magic.contains('/') { &repo.root } else { cwd };
        let absolute = path::normalize(&path::join(base, pattern, cfg!(windows)), cfg!(windows));
        let text = repo.name_of(&absolute).unwrap_or(&absolute).to_owned();
        let any_case = magic.contains("icase");
        let is_glob = (has_wildcard(pattern) && !magic.contains("literal")) || any_case;
        let mut builder = GlobBuilder::new(&text);
        builder.literal_separator(magic.contains("glob")).case_insensitive(any_case);
        let glob =
            is_glob.then(|| builder.build().ok()).flatten().map(|glob| glob.compile_matcher());
        Self {
            text,
            glob,
            any_case,
            excludes: magic.contains("exclude") || magic.contains(['!', '^']),
        }
    }

    fn names(&self, file: &str) -> bool {
        self.text.is_empty()
            || path::relative(&self.text, file, false).is_some()
            || self.glob.as_ref().is_some_and(|glob| glob.is_match(file))
    }
}
