//! Globs as people type them, matched against whole paths.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use globset::{Glob, GlobBuilder, GlobSet};

use super::spelling::{self, composed, folded};
use super::{disk, expand_home, path};
use crate::messages::{self, Text};
use crate::sys::text::pattern;
use crate::sys::typed::typed_list;

const MAX_GLOB_BYTES: usize = 1024;
const MAX_GLOBS: usize = 1000;

pub(crate) fn has_wildcard(text: &str) -> bool {
    text.contains(['*', '?', '[', '{'])
}

/// The spelling in which globs and names are compared. The library itself folds only ASCII.
fn comparable(text: &str, fold_case: bool) -> Cow<'_, str> {
    if fold_case && !text.is_ascii() { folded(text).into() } else { composed(text) }
}

fn build(glob: &str, fold_case: bool) -> Result<Glob, globset::Error> {
    GlobBuilder::new(&comparable(glob, fold_case))
        .literal_separator(true)
        .backslash_escape(false)
        .case_insensitive(fold_case)
        .build()
}

/// Matches one name or word. It also matches its own text, as a folder really called `[id]` needs.
pub(crate) fn name_matcher(glob: &str, fold_case: bool) -> impl Fn(&str) -> bool + use<> {
    let glob = comparable(glob, fold_case);
    let mut builder = GlobBuilder::new(&glob);
    let built = builder.backslash_escape(false).case_insensitive(fold_case);
    let set = (has_wildcard(&glob) && glob.len() <= MAX_GLOB_BYTES)
        .then(|| GlobSet::new(built.build().ok()).ok());
    let (set, glob) = (set.flatten(), glob.to_string());
    let matches = move |name: &str| name == glob || set.iter().any(|set| set.is_match(name));
    // To a shell, `cafe*` also matches a `café` whose accent is stored apart.
    move |name| matches(name) || (!name.is_ascii() && matches(&comparable(name, fold_case)))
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

/// `~` for each way to spell the home folder at the start of `typed`.
pub(crate) fn with_tilde(typed: &str) -> Cow<'_, str> {
    pattern!(r"^(?:\$HOME|\$\{HOME\}|(?i-u:\$env:USERPROFILE|%USERPROFILE%))(/|$)")
        .replace(typed, "~$1")
}

/// Whether a tidy pattern starts at the home folder or the root.
pub(crate) fn is_rooted(pattern: &str) -> bool {
    pattern.starts_with('/')
        || pattern == "~"
        || pattern.starts_with("~/")
        || path::has_drive(pattern)
}

/// The folder before a pattern's first wildcard, and the rest. A rooted one has its links followed.
fn split_at_wildcard(pattern: &str) -> (String, &str) {
    let fixed = pattern.split('/').take_while(|part| !has_wildcard(part));
    let length = fixed.map(|part| part.len() + 1).sum::<usize>().min(pattern.len());
    let (base, rest) = pattern.split_at(length);
    let base = base.trim_end_matches('/');
    if is_rooted(pattern) {
        let absolute = expand_home(&format!("{base}/"));
        (disk::resolve(&path::normalize(&absolute, cfg!(windows))).into(), rest)
    } else {
        (base.to_owned(), rest)
    }
}

/// The pattern as it is matched.
fn in_full(pattern: &str) -> String {
    match split_at_wildcard(pattern) {
        _ if !is_rooted(pattern) => pattern.to_owned(),
        (base, "") => globset::escape(&base),
        (base, rest) => path::child(&globset::escape(&base), rest),
    }
}

fn tidy(typed: &str) -> Result<String, Text> {
    let slashed = with_tilde(&typed.trim().replace('\\', "/")).into_owned();
    let parts: Vec<_> = slashed.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    if slashed.starts_with('!') {
        return Err(messages::config::glob_negated(typed));
    }
    if slashed.is_empty() || parts.contains(&"..") {
        return Err(messages::config::glob_not_relative(typed));
    }
    if slashed.len() > MAX_GLOB_BYTES {
        return Err(messages::config::globs_too_large(MAX_GLOBS, MAX_GLOB_BYTES));
    }
    let root = if slashed.starts_with('/') { "/" } else { "" };
    let pattern =
        root.to_owned() + &if parts.is_empty() { "**".to_owned() } else { parts.join("/") };
    build(&pattern, false).map_err(|error| messages::config::glob_invalid(typed, error.kind()))?;
    Ok(pattern)
}

impl Globs {
    /// Globs from a folder.
    pub(crate) fn new(typed: &[String]) -> Result<Self, Text> {
        let is_spelled_rooted = |glob: &String| is_rooted(&glob.replace('\\', "/")) && glob != "~";
        match typed.iter().flat_map(|text| globs_in(text)).find(is_spelled_rooted) {
            Some(rooted) => Err(messages::config::glob_not_relative(rooted)),
            None => Self::from_lists(typed, |glob| vec![glob]),
        }
    }

    /// Globs that may also start at the home folder or the root. `respell` gives those that one
    /// item of a list stands for.
    pub(crate) fn from_lists(
        typed: &[String],
        respell: fn(String) -> Vec<String>,
    ) -> Result<Self, Text> {
        let items: Vec<_> = typed.iter().flat_map(|text| globs_in(text)).collect();
        let respelled: Vec<_> = items.iter().cloned().flat_map(respell).collect();
        let mut globs = Self::one_each(&respelled)?;
        let lists = typed.iter().filter(|text| !items.contains(text));
        globs.patterns.extend(lists.filter_map(|list| tidy(list).ok()));
        Ok(globs)
    }

    /// The same for texts that are one glob each, whatever commas they hold.
    pub(crate) fn one_each(typed: &[String]) -> Result<Self, Text> {
        if typed.len() > MAX_GLOBS {
            return Err(messages::config::globs_too_large(MAX_GLOBS, MAX_GLOB_BYTES));
        }
        let patterns = typed.iter().map(|glob| tidy(glob)).collect::<Result<_, _>>()?;
        Ok(Self { patterns, meant: typed.len(), sets: Arc::default() })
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

    /// The first pattern that covers `file`: a rooted one if that is absolute, and else one from a
    /// folder. A set too large to compile covers everything.
    pub(crate) fn find(&self, file: &str, fold_case: bool) -> Option<&str> {
        let is_absolute = file.starts_with('/') || (cfg!(windows) && path::has_drive(file));
        let fits = |pattern: &&String| is_rooted(pattern) == is_absolute;
        let first = self.patterns.iter().find(fits)?;
        let Some(set) = self.compiled(fold_case) else { return Some(first) };
        let matching = set.matches(&*comparable(file, fold_case)).into_iter();
        matching.filter_map(|n| self.patterns.get(n / SPELLINGS)).find(fits).map(String::as_str)
    }

    pub(crate) fn compiled(&self, fold_case: bool) -> Option<&GlobSet> {
        let [exact, folded] = &*self.sets;
        let compile = || {
            let globs = self.patterns.iter().flat_map(|pattern| spellings(&in_full(pattern)));
            let globs = globs.map(|glob| build(&glob, fold_case));
            GlobSet::new(globs.collect::<Result<Vec<_>, _>>().ok()?).ok()
        };
        if fold_case { folded } else { exact }.get_or_init(compile).as_ref()
    }

    /// The absolute folders, none inside another, that hold all that it can match from `roots`.
    pub(super) fn bases(&self, roots: &[super::RealPath], fold_case: bool) -> Vec<String> {
        let on_disk = |root: &str, base: &str| {
            let mut folders = spelling::in_each_form(root, &path::child(root, base));
            for folder in folders.iter_mut().filter(|_| fold_case) {
                *folder = spelling::stored_below(root, folder);
            }
            folders
        };
        let mut all = Vec::new();
        for pattern in &self.patterns {
            match split_at_wildcard(pattern).0 {
                base if is_rooted(pattern) => all.extend(spelling::in_each_form("", &base)),
                base if base.is_empty() => all.extend(roots.iter().map(|root| root.to_string())),
                base => all.extend(roots.iter().flat_map(|root| on_disk(root, &base))),
            }
        }
        all.sort();
        let mut bases: Vec<String> = Vec::new();
        for base in all {
            // A work tree inside another may lie among what a walk of the outer one passes over.
            let is_root = roots.iter().any(|root| **root == base) && bases.last() != Some(&base);
            if is_root || bases.iter().all(|outer| path::relative(outer, &base, false).is_none()) {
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
    fn a_name_is_matched_in_either_unicode_form() {
        let forms = ["caf\u{e9}/\u{30ac}.md", "cafe\u{301}/\u{30ab}\u{3099}.md"];
        for (glob, file) in forms.into_iter().flat_map(|glob| forms.map(|file| (glob, file))) {
            assert!(covers(glob, file, false), "{glob} {file}");
            assert!(name_matcher(&format!("{glob}*"), false)(file), "{glob} {file}");
            assert!(covers(glob, &file.to_uppercase(), true), "{glob} {file}");
            assert!(!covers(glob, &file.to_uppercase(), false), "{glob} {file}");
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
