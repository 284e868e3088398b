//! TOML, duplicate keys included.

use super::{Finding, Findings};
use crate::sys::parse_guard::LimitExceeded;

pub(super) fn check(text: &str) -> Result<Findings, LimitExceeded> {
    match toml::de::DeTable::parse(text) {
        Ok(_) => Ok(Vec::new()),
        // The parser's own depth limit is no fault in the file.
        Err(error) if error.message().contains("recurs") => Err(LimitExceeded::TooDeep),
        Err(error) => {
            Ok(vec![Finding::at(error.span().map_or(0, |span| span.start), error.message())])
        }
    }
}
