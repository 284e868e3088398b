//! Globs as people type them, matched against whole workspace-relative paths.

use std::sync::{Arc, OnceLock};

use globset::{Glob, GlobBuilder, GlobSet};

use super::path;
use crate::messages::{self, Text};
use crate::sys::text::typed_list;

const MAX_GLOB_BYTES: usize = 1024;
const MAX_GLOBS: usize = 1000;
const MAX_QUICK_GLOBS: usize = 32;

pub(crate) fn has_wildcard(text: &str) -> bool {
    text.contains(['*', '?', '[', '{'])
}

fn build(glob: &str, fold_case: bool) -> Result<Glob, globset::Error> {
    GlobBuilder::new(glob)
        .literal_separator(true)
        .backslash_escape(false)
        .case_insensitive(fold_case)
        .build()
}

/// Matches one name or word. It also matches its own text, as a folder really called `[id]` needs.
pub(crate) fn name_matcher(glob: &str, fold_case: bool) -> impl Fn(&str) -> bool + use<> {
    let mut builder = GlobBuilder::new(glob);
    let built = builder.backslash_escape(false).case_insensitive(fold_case);
    let set = (has_wildcard(glob) && glob.len() <= MAX_GLOB_BYTES)
        .then(|| GlobSet::new(built.build().ok()).ok());
    let (set, glob) = (set.flatten(), glob.to_owned());
    move |name| name == glob || set.as_ref().is_some_and(|set| set.is_match(name))
}

/// A list of globs. Each covers what it matches and everything beneath, so `src/core` protects that
/// folder.
#[derive(Debug, Clone, Default)]
pub(crate) struct Globs {
    patterns: Vec<String>,
    /// How many of `patterns` were meant as globs. The rest are lists, in case one is a file's
    /// name.
    meant: usize,
    /// Compiled on first use, with case kept and with case folded.
    sets: Arc<[OnceLock<Option<GlobSet>>; 2]>,
}

/// How many globs [`spellings`] makes of one pattern.
const SPELLINGS: usize = 4;

fn spellings(pattern: &str) -> [String; SPELLINGS] {
    let folder = pattern.strip_suffix("/**").unwrap_or(pattern);
    // `app/[id]` is a class to a glob, and a folder name to the person who typed it.
    let literal = folder.replace('[', "[[]");
    [format!("{folder}/**"), folder.to_owned(), format!("{literal}/**"), literal]
}

/// The globs in what a person typed as one. A space parts them too, where one plainly ends.
fn globs_in(typed: &str) -> Vec<String> {
    let plain = typed.replace('／', "/").replace('＊', "*").replace("* ", "*,").replace("/ ", "/,");
    let globs = typed_list(&plain.replace(';', ","));
    if globs.is_empty() { vec![typed.to_owned()] } else { globs }
}

fn tidy(typed: &str) -> Result<String, Text> {
    let slashed = typed.trim().replace('\\', "/");
    let parts: Vec<_> = slashed.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    if slashed.starts_with('!') {
        return Err(messages::config::glob_negated(typed));
    }
    let rooted = slashed.starts_with('/') || slashed.starts_with("~/") || path::has_drive(&slashed);
    if slashed.is_empty() || rooted || parts.contains(&"..") {
        return Err(messages::config::glob_not_relative(typed));
    }
    if slashed.len() > MAX_GLOB_BYTES {
        return Err(messages::config::globs_too_large(MAX_GLOBS, MAX_GLOB_BYTES));
    }
    let pattern = if parts.is_empty() { "**".to_owned() } else { parts.join("/") };
    build(&pattern, false).map_err(|error| messages::config::glob_invalid(typed, error.kind()))?;
    Ok(pattern)
}

impl Globs {
    pub(crate) fn new(typed: &[String]) -> Result<Self, Text> {
        let items: Vec<_> = typed.iter().flat_map(|text| globs_in(text)).collect();
        if items.len() > MAX_GLOBS {
            return Err(messages::config::globs_too_large(MAX_GLOBS, MAX_GLOB_BYTES));
        }
        let mut patterns: Vec<_> = items.iter().map(|glob| tidy(glob)).collect::<Result<_, _>>()?;
        let lists = typed.iter().filter(|text| !items.contains(text));
        patterns.extend(lists.filter_map(|list| tidy(list).ok()));
        Ok(Self { patterns, meant: items.len(), sets: Arc::default() })
    }

    pub(crate) fn patterns(&self) -> &[String] {
        self.patterns.get(..self.meant).unwrap_or_default()
    }

    /// Whether a pattern spells out this file or folder name.
    pub(super) fn has_part(&self, name: &str) -> bool {
        self.patterns.iter().any(|pattern| pattern.split('/').any(|part| part == name))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    /// The first pattern that covers `relative`. A set too large to compile covers everything.
    pub(crate) fn find(&self, relative: &str, fold_case: bool) -> Option<&str> {
        let first = self.patterns.first()?;
        let [exact, folded] = &*self.sets;
        let set = if fold_case { folded } else { exact }.get_or_init(|| {
            let globs = self.patterns.iter().flat_map(|pattern| spellings(pattern));
            GlobSet::new(
                globs.map(|glob| build(&glob, fold_case)).collect::<Result<Vec<_>, _>>().ok()?,
            )
            .ok()
        });
        let Some(set) = set else { return Some(first) };
        self.patterns.get(set.matches(relative).first()? / SPELLINGS).map(String::as_str)
    }

    /// Whether matching takes microseconds: the list is short, and has been compiled.
    pub(crate) fn is_quick(&self, fold_case: bool) -> bool {
        let [exact, folded] = &*self.sets;
        let compiled = if fold_case { folded } else { exact }.get().is_some();
        self.is_empty() || (compiled && self.patterns.len() <= MAX_QUICK_GLOBS)
    }

    /// The folders, none inside another, that hold everything these globs can match.
    pub(crate) fn bases(&self) -> Vec<String> {
        let base = |pattern: &String| {
            pattern.split('/').take_while(|part| !has_wildcard(part)).collect::<Vec<_>>().join("/")
        };
        let mut all: Vec<_> = self.patterns.iter().map(base).collect();
        all.sort();
        let mut bases: Vec<String> = Vec::new();
        for base in all {
            if !bases
                .iter()
                .any(|outer| outer.is_empty() || path::relative(outer, &base, false).is_some())
            {
                bases.push(base);
            }
        }
        bases
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn covers(glob: &str, path: &str, fold_case: bool) -> bool {
        Globs::new(&[glob.to_owned()]).unwrap().find(path, fold_case).is_some()
    }

    #[test]
    fn a_folder_is_protected_however_it_is_typed() {
        for glob in [
            "src/core",
            "src/core/",
            "./src/core/**",
            r"src\core\**",
            " src/core/** ",
            "src/{core,db}",
            "src/[c]or?",
        ] {
            for path in ["src/core", "src/core/x.ts", "src/core/a/.hidden"] {
                assert!(covers(glob, path, false), "{glob} {path}");
            }
            for path in ["src", "src/core2/x.ts", "lib/src/core/x.ts", "SRC/Core/X.ts"] {
                assert!(!covers(glob, path, false), "{glob} {path}");
            }
            assert!(covers(glob, "SRC/Core/X.ts", true), "{glob}");
        }
    }

    #[test]
    fn a_star_takes_dotfiles_and_never_a_slash() {
        assert!(covers("src/*.ts", "src/.a.ts", false));
        assert!(!covers("src/*.ts", "src/a/b.ts", false));
        assert!(covers("**/.env*", ".env.local", false));
        assert!(covers("app/[id]/**", "app/[id]/page.tsx", false));
    }

    #[test]
    fn a_glob_that_could_never_match_is_an_error() {
        for glob in ["", "/etc/**", "../x", r"C:\ws\src", "!src/a", "src/[a", "src/{a"] {
            assert!(Globs::new(&[glob.to_owned()]).is_err(), "{glob}");
        }
    }
}
