//! Parses with a tree-sitter grammar, within a deadline.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{Language, ParseOptions, ParseState, Parser, Tree};

use super::parse_guard::{self, LimitExceeded};

const LIMIT: Duration = Duration::from_millis(if cfg!(debug_assertions) { 6000 } else { 900 });

pub(crate) fn parse(language: &Language, text: &str) -> Result<Tree, LimitExceeded> {
    parse_guard::scan(text)?;
    let mut parser = Parser::new();
    parser.set_language(language).map_err(|_| LimitExceeded::Crashed)?;
    // Some grammars want the last statement ended.
    let text = format!("{text}\n");
    let started = Instant::now();
    let mut progress = |_: &ParseState| {
        if started.elapsed() > LIMIT { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let options = ParseOptions::new().progress_callback(&mut progress);
    let mut read = |at, _| text.as_bytes().get(at..).unwrap_or_default();
    parser.parse_with_options(&mut read, None, Some(options)).ok_or(LimitExceeded::Deadline)
}
