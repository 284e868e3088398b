//! The scripts of HTML, Vue and Svelte files. The markup around them is not checked.

use super::language::Script;
use super::{Finding, Findings, javascript};
use crate::sys::parse_guard::LimitExceeded;
use crate::sys::text::pattern;

pub(super) fn html(text: &str) -> Result<Findings, LimitExceeded> {
    let is_template =
        |code: &str| pattern!(r"\{\{|\{%|<%|<\?|\{#|@\{|@Model\b|\[\[\$").is_match(code);
    check(text, |_, code| !is_template(code))
}

/// A component's own scripts start their line. Any other is part of its markup.
pub(super) fn component(text: &str) -> Result<Findings, LimitExceeded> {
    let mut findings = check(text, |before, _| before.is_empty() || before.ends_with('\n'))?;
    // One script may export what the other, or the markup, declares.
    findings.retain(|finding| {
        !(finding.message.starts_with("Export '") && finding.message.ends_with("not defined"))
    });
    Ok(findings)
}

/// `is_code` is given the text before a script, and the script.
fn check(text: &str, is_code: impl Fn(&str, &str) -> bool) -> Result<Findings, LimitExceeded> {
    // Comments, other raw text and other tags are matched too, so that a script in them is none.
    let parts = pattern!(
        r#"(?six-u)<!--(?u:.)*?--> | <textarea\b(?u:.)*?</textarea | <style\b(?u:.)*?</style
        | <script(\s(?u:"[^"]*"|'[^']*'|[^>"'])*)?>((?u:.)*?)</script[\s>]
        | <[a-z][\w:.-]*\s(?u:"[^"]*"|'[^']*'|[^<>"'])*>"#
    );
    let mut findings = Vec::new();
    for found in parts.captures_iter(text) {
        let (Some(whole), Some(code)) = (found.get(0), found.get(2)) else { continue };
        let script = kind(found.get(1).map_or("", |attributes| attributes.as_str()));
        let before = text.get(..whole.start()).unwrap_or_default();
        if let Some(script) = script.filter(|_| is_code(before, code.as_str())) {
            let shift =
                |finding: Finding| Finding { offset: code.start() + finding.offset, ..finding };
            findings.extend(javascript::check(code.as_str(), script)?.into_iter().map(shift));
        }
    }
    Ok(findings)
}

fn kind(attributes: &str) -> Option<Script> {
    let pairs = pattern!(r#"([\w:-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))"#);
    let mut script = Script::Js;
    for pair in pairs.captures_iter(attributes) {
        let mut parts = pair.iter().skip(1).flatten().map(|part| part.as_str().to_lowercase());
        match (parts.next()?.as_str(), parts.next()?.as_str()) {
            ("lang", "ts" | "typescript") => script = Script::Ts,
            ("lang", "tsx") => script = Script::Tsx,
            ("lang", "js" | "jsx")
            | ("type", "module" | "text/javascript" | "application/javascript") => {}
            // A browser ignores the content of a script that has `src`.
            ("lang" | "type" | "src", _) => return None,
            _ => {}
        }
    }
    Some(script)
}
