//! Which files usually hold secrets, by `data/files.toml`.

use std::borrow::Cow;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::workspace::git::ignores;
use crate::workspace::{Cover, RealPath, disk, path};

/// `data/files.toml` explains each.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum FileKind {
    Secret,
    Often,
    Settings,
    Config,
}

#[derive(Default, Deserialize)]
struct Data {
    template_words: Vec<String>,
    harmless_words: Vec<String>,
    default_words: Vec<String>,
    #[cfg(test)]
    default_examples: Vec<String>,
    config_extensions: Vec<String>,
    harmless_extensions: Vec<String>,
    #[cfg(test)]
    harmless_examples: Vec<String>,
    home: Vec<String>,
    dsh_home: Vec<String>,
    files: Vec<Row>,
}

#[derive(Deserialize)]
struct Row {
    kind: FileKind,
    patterns: Vec<String>,
    #[cfg(test)]
    examples: Vec<String>,
}

static DATA: LazyLock<Data> =
    LazyLock::new(|| toml::from_str(include_str!("data/files.toml")).unwrap_or_default());

struct Pattern {
    whole: &'static str,
    name: &'static str,
    row: usize,
}

fn matches_part(pattern: &str, part: &str) -> bool {
    match pattern.split_once('*') {
        Some((start, end)) => part.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => part == pattern,
    }
}

/// Each name in a workspace is looked up, so the patterns are sorted by how a name must end.
#[derive(Default)]
struct Patterns {
    by_extension: FxHashMap<&'static str, Vec<Pattern>>,
    open_ended: Vec<(&'static str, Pattern)>,
}

/// The whole name, if it has no dot.
fn extension(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

/// The patterns that match `name`, which is in lower case.
fn matching(name: &str) -> impl Iterator<Item = &'static Pattern> {
    static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
        let mut patterns = Patterns::default();
        for (row, listed) in DATA.files.iter().enumerate() {
            for whole in &listed.patterns {
                let pattern = Pattern { whole, name: path::name(whole), row };
                match pattern.name.strip_suffix('*') {
                    Some(start) => patterns.open_ended.push((start, pattern)),
                    None => {
                        patterns
                            .by_extension
                            .entry(extension(pattern.name))
                            .or_default()
                            .push(pattern);
                    }
                }
            }
        }
        patterns
    });
    let closed = PATTERNS.by_extension.get(extension(name)).into_iter().flatten();
    let open = PATTERNS.open_ended.iter().filter(move |(start, _)| name.starts_with(start));
    closed
        .filter(move |pattern| matches_part(pattern.name, name))
        .chain(open.map(|(_, pattern)| pattern))
}

fn lower_case(text: &str) -> Cow<'_, str> {
    if text.bytes().any(|byte| byte.is_ascii_uppercase()) {
        Cow::Owned(text.to_ascii_lowercase())
    } else {
        Cow::Borrowed(text)
    }
}

/// A quick test of a file's name alone. If it fails, [`kind_of`] gives `None` in any folder.
pub(crate) fn may_have_kind(name: &str) -> bool {
    matching(&lower_case(name)).next().is_some()
}

fn has_word(name: &str, words: &[String]) -> bool {
    name.split(['.', '-', '_']).any(|word| words.iter().any(|listed| listed == word))
}

/// By its path alone, so it is never [`FileKind::Config`].
pub(crate) fn kind_of(file: &str) -> Option<FileKind> {
    listed_kind(file).filter(|kind| *kind != FileKind::Config)
}

/// The same for a file in the workspace at `root`, where a config file counts if git ignores it.
/// One that `rules` cover is left to them, since they make more of it secret.
pub(crate) fn kind_in(root: &RealPath, rules: &[&Cover], file: &str) -> Option<FileKind> {
    let is_dependency = || {
        let mut folders = path::relative(root, file, false).unwrap_or(file).split('/');
        folders.any(|name| matches!(name, "site-packages" | "vendor" | "node_modules"))
    };
    let is_private = || {
        !is_dependency()
            && !rules.iter().any(|cover| cover.covers(file))
            && ignores::is_ignored(root, &disk::resolve(file))
    };
    listed_kind(file).filter(|kind| *kind != FileKind::Config || is_private())
}

/// Whether a value that is committed in this file is a default.
pub(crate) fn holds_defaults(file: &str) -> bool {
    let name = lower_case(path::name(file));
    (has_word(&name, &DATA.template_words) || has_word(&name, &DATA.default_words))
        && kind_of(file).is_none()
}

/// Whether the file may have a kind, by its path alone.
pub(super) fn is_listed(file: &str) -> bool {
    may_have_kind(path::name(file)) && listed_kind(file).is_some()
}

fn listed_kind(file: &str) -> Option<FileKind> {
    let file = lower_case(file);
    let name = path::name(&file);
    let is_in_its_folder = |pattern: &&Pattern| {
        let mut parts = file.rsplit('/');
        pattern
            .whole
            .rsplit('/')
            .all(|wanted| parts.next().is_some_and(|part| matches_part(wanted, part)))
    };
    let row = matching(name).filter(is_in_its_folder).map(|pattern| pattern.row).min()?;
    let kind = DATA.files.get(row)?.kind;
    let is_harmless = has_word(extension(name), &DATA.harmless_extensions)
        || has_word(name, &DATA.template_words)
        || has_word(name, &DATA.harmless_words)
        || (kind == FileKind::Config && !has_word(extension(name), &DATA.config_extensions));
    (!is_harmless).then_some(kind)
}

/// Whether to read the file is to read secrets. A `*` at its end counts as nothing.
pub(crate) fn is_secret_file(file: &str) -> bool {
    matches!(kind_of(file.trim_end_matches('*')), Some(FileKind::Secret | FileKind::Often))
}

/// The well-known files in the person's home folder and in dsh's.
pub(super) fn in_homes(user_home: Option<&str>, dsh_home: &str) -> Vec<String> {
    let of_user = DATA.home.iter().filter_map(|name| Some(path::child(user_home?, name)));
    of_user.chain(DATA.dsh_home.iter().map(|name| path::child(dsh_home, name))).collect()
}

#[test]
fn each_example_has_the_kind_of_its_row() {
    assert!(DATA.files.len() > 3);
    for row in &DATA.files {
        for example in &row.examples {
            assert_eq!(listed_kind(example), Some(row.kind), "{example}");
            assert!(may_have_kind(path::name(example)), "{example}");
        }
    }
    for example in &DATA.harmless_examples {
        assert_eq!(listed_kind(example), None, "{example}");
    }
    for example in &DATA.default_examples {
        assert!(holds_defaults(example), "{example}");
    }
    assert!(![".env", "docker-compose.override.yml", "README.md"].into_iter().any(holds_defaults));
    for file in in_homes(Some("/h"), "/h/.dsh") {
        assert!(kind_of(&file).is_some(), "{file}");
    }
    assert!(is_secret_file(".env*") && is_secret_file("*.pem") && !is_secret_file(".mcp.json"));
}
