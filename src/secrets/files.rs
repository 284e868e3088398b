//! Which files usually hold secrets, by `data/files.toml`.

use std::borrow::Cow;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::workspace::path;

/// `data/files.toml` explains each.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum FileKind {
    Secret,
    Often,
    Settings,
}

#[derive(Default, Deserialize)]
struct Data {
    harmless_words: Vec<String>,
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

impl Pattern {
    fn matches_name(&self, name: &str) -> bool {
        match self.name.split_once('*') {
            Some((start, end)) => name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
            None => name == self.name,
        }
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
    closed.filter(move |pattern| pattern.matches_name(name)).chain(open.map(|(_, pattern)| pattern))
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

pub(crate) fn kind_of(file: &str) -> Option<FileKind> {
    let file = lower_case(file);
    let name = path::name(&file);
    let is_in_its_folder = |pattern: &&Pattern| {
        pattern.whole == pattern.name
            || file.strip_suffix(pattern.whole).is_some_and(|up| up.is_empty() || up.ends_with('/'))
    };
    let row = matching(name).filter(is_in_its_folder).map(|pattern| pattern.row).min()?;
    let is_harmless = DATA.harmless_extensions.iter().any(|listed| listed == extension(name))
        || name
            .split(['.', '-', '_'])
            .any(|word| DATA.harmless_words.iter().any(|one| one == word));
    DATA.files.get(row).filter(|_| !is_harmless).map(|row| row.kind)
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
            assert_eq!(kind_of(example), Some(row.kind), "{example}");
            assert!(may_have_kind(path::name(example)), "{example}");
        }
    }
    for example in &DATA.harmless_examples {
        assert_eq!(kind_of(example), None, "{example}");
    }
    for file in in_homes(Some("/h"), "/h/.dsh") {
        assert!(kind_of(&file).is_some(), "{file}");
    }
    assert!(is_secret_file(".env*") && is_secret_file("*.pem") && !is_secret_file(".mcp.json"));
}
