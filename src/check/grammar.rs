//! Go and Java, through their tree-sitter grammars.

use tree_sitter::{Language, Node};

use super::{Finding, Findings, MAX_DIAGNOSTICS};
use crate::sys::parse_guard::LimitExceeded;
use crate::sys::text::{cut, pattern};
use crate::sys::tree;

pub(super) fn go(text: &str) -> Result<Findings, LimitExceeded> {
    let tree = tree::parse(&tree_sitter_go::LANGUAGE.into(), text)?;
    let mut findings = errors_in(tree.root_node(), text);
    if !findings.is_empty()
        && let Some(of_others) = with_groups_closed(text)?
    {
        findings = of_others;
    }
    // The grammar also takes statements outside a function, for the sake of snippets.
    let mut cursor = tree.walk();
    let is_declaration = |node: &Node| {
        node.kind().ends_with("_declaration") && node.kind() != "short_var_declaration"
            || matches!(node.kind(), "package_clause" | "comment")
    };
    let stray = tree.root_node().named_children(&mut cursor).find(|node| !is_declaration(node));
    if let Some(node) = stray.filter(|_| findings.is_empty()) {
        findings.push(Finding::at(node.start_byte(), "a statement outside any function"));
    }
    Ok(findings)
}

/// The grammar wants a `;` before the `)` of `const (a = 1; b = 2)`, which Go does not. This gives
/// the errors that are left once those are put in, if the text has any such group.
fn with_groups_closed(text: &str) -> Result<Option<Findings>, LimitExceeded> {
    let group = pattern!(r"(?-u:\b)(?:const|var|type)\s*\((?:[^()]|\([^()]*\))*\)");
    let mut ends: Vec<_> = group.find_iter(text).map(|found| found.end() - 1).collect();
    let before = |end: usize| text.get(..end).unwrap_or_default().trim_end_matches([' ', '\t']);
    ends.retain(|end| !before(*end).ends_with(['\n', ';', '(']));
    if ends.is_empty() {
        return Ok(None);
    }
    let bounds: Vec<_> = [0].into_iter().chain(ends.clone()).chain([text.len()]).collect();
    let parts =
        bounds.iter().zip(bounds.iter().skip(1)).filter_map(|(from, to)| text.get(*from..*to));
    let closed = parts.collect::<Vec<_>>().join(";");
    let tree = tree::parse(&tree_sitter_go::LANGUAGE.into(), &closed)?;
    let mut findings = errors_in(tree.root_node(), &closed);
    for finding in &mut findings {
        let added = ends.iter().enumerate().filter(|(count, end)| *end + count < finding.offset);
        finding.offset -= added.count();
    }
    Ok(Some(findings))
}

pub(super) fn java(text: &str) -> Result<Findings, LimitExceeded> {
    let language: Language = tree_sitter_java_orchard::LANGUAGE.into();
    Ok(errors_in(tree::parse(&language, text)?.root_node(), text))
}

/// The innermost errors, which are nearest to what must be fixed.
fn errors_in(root: Node, text: &str) -> Findings {
    let (mut findings, mut todo, mut cursor) = (Vec::new(), vec![root], root.walk());
    while let Some(node) = todo.pop().filter(|_| findings.len() < MAX_DIAGNOSTICS) {
        let broken: Vec<_> = node.children(&mut cursor).filter(Node::has_error).collect();
        if node.is_missing() {
            findings.push(Finding::at(node.start_byte(), format!("expected `{}`", node.kind())));
        } else if broken.is_empty() && node.has_error() {
            let rest = text.get(node.start_byte()..).unwrap_or_default();
            let word = cut(rest.split_whitespace().next().unwrap_or_default(), 30);
            findings.push(Finding::at(
                node.start_byte(),
                format!("what starts at `{word}` does not parse"),
            ));
        }
        todo.extend(broken.into_iter().rev());
    }
    findings
}
