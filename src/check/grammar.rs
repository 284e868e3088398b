//! Go and Java, through their tree-sitter grammars.

use tree_sitter::{Language, Node};

use super::{Finding, Findings, MAX_DIAGNOSTICS};
use crate::sys::parse_guard::LimitExceeded;
use crate::sys::text::cut;
use crate::sys::tree;

pub(super) fn go(text: &str) -> Result<Findings, LimitExceeded> {
    let tree = tree::parse(&tree_sitter_go::LANGUAGE.into(), text)?;
    let mut findings = errors_in(tree.root_node(), text);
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

pub(super) fn java(text: &str) -> Result<Findings, LimitExceeded> {
    let language: Language = tree_sitter_java::LANGUAGE.into();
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
