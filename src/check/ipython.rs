//! Python as IPython takes it: with magics, shell escapes, `?` and a top-level `await`.

use ruff_python_parser::Mode;

use super::{Finding, Findings, python};
use crate::sys::text::pattern;

/// IPython takes away the indent of a cell's first line. This line makes the parser accept it.
const ABOVE_INDENT: &str = "if 1:\n";

pub(super) fn check(text: &str) -> Findings {
    let is_code = |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
    let is_indented = text.lines().find(is_code).is_some_and(|line| line.starts_with([' ', '\t']));
    let above = if is_indented { ABOVE_INDENT } else { "" };
    let findings = python::check_as(Mode::Ipython, &format!("{above}{text}")).into_iter();
    let moved = |one: Finding| Finding { offset: one.offset.saturating_sub(above.len()), ..one };
    // IPython compiles each statement alone, so any may be an import from `__future__`.
    let findings = findings.filter(|finding| !finding.message.starts_with("__future__ imports"));
    findings.map(moved).filter(|finding| !is_unparsed_extension(text, finding.offset)).collect()
}

/// Whether the line at `offset` is one that IPython takes and the parser does not: a pasted prompt,
/// a request for help, a magic whose result is kept, or a magic without its `%`.
fn is_unparsed_extension(text: &str, offset: usize) -> bool {
    let before = text.get(..text.floor_char_boundary(offset)).unwrap_or_default();
    let line = text.get(before.rfind('\n').map_or(0, |end| end + 1)..).unwrap_or_default();
    let extension = pattern!(
        r"(?x)\A\s*(?: >>>\s | In\ \[\d*\]: | \S+\?\s*\z | [\w\s,.\[\]()]+=\s*[%!]
        | (?:cat|cd|conda|cp|env|less|ll|load|load_ext|ls|mamba|man|matplotlib|mkdir|mv|pip|pinfo
            |prun|pylab|reset|rm|rmdir|run|time|timeit|uv|who|whos)\s+[^\s=(] )"
    );
    extension.is_match(line.lines().next().unwrap_or_default())
}
