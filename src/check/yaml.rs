//! YAML, as parser events only: nothing is built, so custom tags pass and an alias bomb costs
//! nothing.

use std::collections::HashSet;

use saphyr_parser::{Event, Marker, Parser, ScalarStyle};

use super::{Finding, Findings};
use crate::sys::parse_guard::LimitExceeded;

const MAX_DEPTH: usize = 250;

/// An open mapping: its keys so far, and whether the next node is one.
struct Mapping {
    keys: HashSet<(String, bool)>,
    expects_key: bool,
}

pub(super) fn check(text: &str) -> Result<Findings, LimitExceeded> {
    let mut findings = Vec::new();
    let offset =
        |at: &Marker| text.char_indices().nth(at.index()).map_or(text.len(), |(offset, _)| offset);
    // `None` for a sequence.
    let mut open: Vec<Option<Mapping>> = Vec::new();
    for event in Parser::new_from_str(text) {
        let (event, span) = match event {
            Ok(event) => event,
            Err(error) if error.info().contains("recursion") => return Err(LimitExceeded::TooDeep),
            // Most loaders accept a bracketed list that goes on at the key's own indent, though the
            // standard does not.
            Err(error)
                if error.info().contains("invalid indentation")
                    && is_inside_flow(text, offset(error.marker())) =>
            {
                return Ok(findings);
            }
            Err(error) => {
                findings.push(Finding::at(offset(error.marker()), error.info()));
                break;
            }
        };
        let is_node = matches!(
            event,
            Event::Scalar(..)
                | Event::Alias(_)
                | Event::SequenceStart(..)
                | Event::MappingStart(..)
        );
        if let Some(Some(mapping)) = open.last_mut().filter(|_| is_node) {
            if let Event::Scalar(key, style, _, None) = &event
                && mapping.expects_key
                && key != "<<"
            {
                // `1` and `"1"` are different keys; `a` and `"a"` are not.
                let typed = *style == ScalarStyle::Plain
                    && (key.parse::<f64>().is_ok()
                        || matches!(&**key, "true" | "false" | "null" | "~"));
                if !mapping.keys.insert((key.to_string(), typed)) && findings.len() < 20 {
                    findings
                        .push(Finding::at(offset(&span.start), format!("duplicate key `{key}`")));
                }
            }
            mapping.expects_key = !mapping.expects_key;
        }
        match event {
            Event::MappingStart(..) => {
                open.push(Some(Mapping { keys: HashSet::new(), expects_key: true }));
            }
            Event::SequenceStart(..) => open.push(None),
            Event::MappingEnd | Event::SequenceEnd => {
                open.pop();
            }
            _ => {}
        }
        if open.len() > MAX_DEPTH {
            return Err(LimitExceeded::TooDeep);
        }
    }
    Ok(findings)
}

/// Whether the brackets open at `offset` are all closed later.
fn is_inside_flow(text: &str, offset: usize) -> bool {
    let depth =
        |text: &str| text.matches(['[', '{']).count().abs_diff(text.matches([']', '}']).count());
    text.get(..offset).is_some_and(|before| depth(before) > 0) && depth(text) == 0
}
