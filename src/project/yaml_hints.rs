//! The usual slips in a rule file that does not parse, each with its cure.

use crate::messages::{Text, config as say};
use crate::sys::text::pattern;

pub(super) fn find(text: &str) -> Option<Text> {
    let mut top_keys = Vec::new();
    for (index, line) in text.lines().enumerate() {
        let (number, line) = (index + 1, line.split(" #").next().unwrap_or(line));
        let key = pattern!(r"^[\s-]*(\w+)\s*([:：])(.?)").captures(line);
        let part = |n| key.as_ref().and_then(|key| key.get(n)).map_or("", |part| part.as_str());
        if line.trim_start().starts_with('#') {
            continue;
        }
        if line.trim_start_matches(' ').starts_with('\t') {
            return Some(say::slip_tab(number));
        }
        if line.trim_start_matches(' ').starts_with('\u{3000}') {
            return Some(say::slip_wide_space(number));
        }
        if part(2) == "：" {
            return Some(say::slip_wide_colon(number, part(1)));
        }
        if is_key(part(1)) && !part(3).trim().is_empty() {
            return Some(say::slip_no_space(number, part(1)));
        }
        if is_key(part(1)) && line.starts_with(part(1)) {
            if top_keys.contains(&part(1).to_owned()) {
                return Some(say::slip_twice(number, part(1)));
            }
            top_keys.push(part(1).to_owned());
        }
        let unquoted = pattern!(r#"'[^']*'|"[^"]*""#).replace_all(line, "''");
        let item = pattern!(r"(?:^\s*-\s+|:\s+|[\[,]\s*)([*!][^\s,\]}]*)").captures(&unquoted);
        match item.as_ref().and_then(|item| item.get(1)).map(|item| item.as_str()) {
            _ if matches!(part(1), "reason" | "command") => {}
            Some(glob) if glob.starts_with('!') => {
                return Some(say::at_line(number, say::glob_negated(glob)));
            }
            Some(glob) => return Some(say::slip_unquoted(number, glob)),
            None => {}
        }
    }
    None
}

fn is_key(word: &str) -> bool {
    matches!(word, "criticalPaths" | "criticalChecks" | "finishChecks" | "rules")
        || matches!(
            word,
            "deny" | "ask" | "match" | "except" | "by" | "reason" | "command" | "withSpec"
        )
}
