//! What the name of a setting says of its value, by `data/names.toml`.

use std::sync::LazyLock;

use serde::Deserialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum NameKind {
    /// Its value is a secret, whatever that looks like.
    Secret,
    /// Its value is one if it looks generated.
    Maybe,
    /// It says nothing, so only a long random part of its value counts.
    Plain,
    /// Its value is none, however random it looks.
    Harmless,
}

#[derive(Default, Deserialize)]
struct Data {
    secret: Vec<String>,
    secret_suffixes: Vec<String>,
    maybe: Vec<String>,
    ambiguous: Vec<String>,
    qualifiers: Vec<String>,
    about: Vec<String>,
    harmless: Vec<String>,
    public: Vec<String>,
    common_values: Vec<String>,
    #[cfg(test)]
    examples: std::collections::HashMap<NameKind, Vec<String>>,
}

static DATA: LazyLock<Data> =
    LazyLock::new(|| toml::from_str(include_str!("data/names.toml")).unwrap_or_default());

/// In lower case, with a space between them, and without the qualifiers at the end.
fn words(name: &str) -> String {
    let (mut spaced, mut previous) = (String::new(), ' ');
    for letter in name.chars() {
        if letter.is_uppercase() && previous.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
        previous = letter;
    }
    let mut words: Vec<_> = spaced.split_whitespace().collect();
    while words.last().is_some_and(|last| lists(&DATA.qualifiers, last)) {
        words.pop();
    }
    words.join(" ")
}

fn lists(list: &[String], word: &str) -> bool {
    list.iter().any(|listed| listed == word)
}

fn ends_in(list: &[String], words: &str) -> bool {
    let is_end = |listed: &String| {
        words
            .strip_suffix(listed.as_str())
            .is_some_and(|rest| rest.is_empty() || rest.ends_with(' '))
    };
    list.iter().any(is_end)
}

fn ends_in_secret(words: &str) -> bool {
    ends_in(&DATA.secret, words) || DATA.secret_suffixes.iter().any(|end| words.ends_with(end))
}

pub(super) fn kind_of(name: &str) -> NameKind {
    let words = words(name);
    if words.split(' ').any(|word| lists(&DATA.public, word)) {
        NameKind::Harmless
    } else if ends_in_secret(&words) {
        NameKind::Secret
    } else if ends_in(&DATA.harmless, &words) {
        NameKind::Harmless
    } else if ends_in(&DATA.about, &words) {
        NameKind::Plain
    } else if words.split(' ').any(|word| ends_in_secret(word) || lists(&DATA.maybe, word)) {
        NameKind::Maybe
    } else {
        NameKind::Plain
    }
}

/// Whether the name's last word is `key` or the like, as in `PAY_KEY` but not in `KEY_FORMAT`.
pub(super) fn ends_in_maybe(name: &str) -> bool {
    ends_in(&DATA.maybe, &words(name))
}

/// Whether a variable of this name usually holds a secret.
pub(crate) fn is_secret_variable(name: &str) -> bool {
    matches!(kind_of(name), NameKind::Secret | NameKind::Maybe)
        && !lists(&DATA.ambiguous, &words(name))
}

/// Whether the value is one that people type on their own machine, such as `postgres`.
pub(super) fn is_common_value(value: &str) -> bool {
    lists(&DATA.common_values, &value.trim_matches(|c: char| !c.is_alphabetic()).to_lowercase())
}

#[test]
fn each_example_has_its_kind() {
    assert_eq!(DATA.examples.len(), 4);
    for (kind, examples) in &DATA.examples {
        for example in examples {
            assert_eq!(kind_of(example), *kind, "{example}");
        }
    }
    assert!(["PAY_KEY", "TOKEN", "DB_PW"].into_iter().all(is_secret_variable));
    assert!(!["PWD", "key", "HOME", "SORT_KEY"].into_iter().any(is_secret_variable));
}
