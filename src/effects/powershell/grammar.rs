//! Works round the forms of PowerShell that tree-sitter's grammar rejects or misreads.

use tree_sitter::Tree;

use crate::sys::parse_guard::LimitExceeded;
use crate::sys::text::pattern;
use crate::sys::tree;

/// The grammar rejects some common forms, so it is shown others of the same length. No byte moves,
/// and so each node's text is still read from `text`.
pub(crate) fn parse(text: &str) -> Result<Tree, LimitExceeded> {
    let stand_ins = [
        // `./a.ps1` and `/bin/a` as commands.
        (pattern!(r"(?m)((?:^|[ \t;|&({=])\.)/"), r"${1}\"),
        (pattern!(r"(?m)((?:^|[;|&({=]|\.[ \t])[ \t]*)/([A-Za-z])"), r"${1}\${2}"),
        // An escaped space inside a word.
        (pattern!(r"([^\x00-\x2f:-@`{-~])` "), "${1}__"),
        (pattern!(r"(?i-u)\.foreach\("), ".anyname("),
        (pattern!(r" 1>([^&])"), "  >${1}"),
        (pattern!(r"(\$[A-Za-z0-9_:.]+ )\?\? "), "${1}-f "),
    ];
    let mut shown = text.to_owned();
    for (form, stand_in) in stand_ins {
        shown = form.replace_all(&shown, stand_in).into_owned();
    }
    tree::parse(&tree_sitter_powershell::LANGUAGE.into(), &shown)
}

/// In `'a b', c.txt`, the grammar takes the first item for the start of an expression, in which no
/// bare word can follow. With a space for the comma, it reads two arguments. No byte moves.
pub(super) fn without_commas_before_bare_words(text: &str) -> String {
    // An attribute is the one other place for a bare word, as in `[Parameter(A = 'a', Mandatory)]`.
    let forms = pattern!(
        r#"(?x) \[[A-Za-z.]+\((?s:.*?)\)\ *\]
        | (?<item>['")}] | \$[A-Za-z0-9_:.]+ | \ [0-9]+) (?<gap>\ *,\ *)
          (?<bare>[^\x00-\x29+-@\[`{] | / | \.[^0-9] | [0-9][-0-9._]*\.[A-Za-z])"#
    );
    let shown = forms.replace_all(text, |found: &regex::Captures| match found.name("gap") {
        Some(gap) => format!("{}{}{}", &found["item"], " ".repeat(gap.len()), &found["bare"]),
        None => found[0].to_owned(),
    });
    shown.into_owned()
}

/// Common forms that the grammar misreads, as equal forms that it reads: `2>$null`, `$dir\a.txt`,
/// `1KB`.
/// Only spaces and pairs of quotes are added, so misjudging where a string ends cannot hide code.
pub(super) fn respell(text: &str) -> String {
    let forms = pattern!(
        r#"(?x) (?<string>'[^']*' | "(?:[^"`]|`.)*") (?<after_string>>>?)?
        | (?<redirect>(?-u:\s)[1-6*]?>>?)(?<merge>&?)
        | (?<before>[\ \t,])(?<path>\$(?-u:[\w:]+)[/\\][^\ \t\n'"`$,;|&(){}<>]*)
        | (?<size>[0-9][KMGT]B)"#
    );
    let respelled = forms.replace_all(text, |found: &regex::Captures| {
        let part = |name| found.name(name).map_or("", |part| part.as_str());
        let has = |name| !part(name).is_empty();
        if has("redirect") && !has("merge") {
            format!("{} ", part("redirect"))
        } else if has("after_string") {
            format!("{} {} ", part("string"), part("after_string"))
        } else if has("path") {
            format!("{}\"{}\"", part("before"), part("path"))
        } else if has("size") {
            part("size").to_lowercase()
        } else {
            found[0].to_owned()
        }
    });
    respelled.into_owned()
}
