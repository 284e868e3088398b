//! Standard output: JSON lines, or text with colour only on a terminal.

use std::io::{IsTerminal, Write};

use clap::builder::styling::{AnsiColor, Style};
use serde::Serialize;

pub(super) use crate::gates::Tone;
use crate::sys::host::Usage;
use crate::sys::text::printable;

pub(super) struct Output {
    pub json: bool,
    colour: bool,
}

fn print(line: &str) {
    // A reader that has gone, such as `head`, is no error.
    let _ = writeln!(std::io::stdout(), "{line}");
}

impl Output {
    pub(super) fn new(json: bool) -> Self {
        Self {
            json,
            colour: std::io::stdout().is_terminal()
                && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()),
        }
    }

    pub(super) fn value(&self, value: &impl Serialize) {
        print(&printable(&serde_json::to_string(value).unwrap_or_default()));
    }

    /// One line of text, with its control characters escaped.
    pub(super) fn line(&self, tone: Tone, text: &str) {
        let style = self.style(tone);
        print(&format!("{style}{}{style:#}", printable(text).replace('\n', " ")));
    }

    fn style(&self, tone: Tone) -> Style {
        match tone {
            _ if !self.colour => Style::new(),
            Tone::Plain => Style::new(),
            Tone::Good => AnsiColor::Green.on_default(),
            Tone::Doubtful => AnsiColor::Yellow.on_default(),
            Tone::Bad => AnsiColor::Red.on_default(),
        }
    }

    /// A label in a column of its own, then text. Control characters in either never reach the
    /// terminal.
    pub(super) fn row(&self, tone: Tone, label: &str, text: &str) {
        let clean = |text: &str| printable(&text.replace("\r\n", "\n")).replace('\t', " ");
        let style = if self.colour { self.style(tone).bold() } else { Style::new() };
        let label = if label.is_empty() {
            String::new()
        } else {
            format!("{style}{:<17}{style:#} ", clean(label))
        };
        let indent = if label.is_empty() { "\n".to_owned() } else { format!("\n{:18}", "") };
        print(&format!("{label}{}", clean(text).replace('\n', &indent)));
    }

    /// What reviews cost. `sorted_ms` holds the time of each.
    pub(super) fn cost(&self, sorted_ms: &[u64], tokens: Usage) {
        if let (Some(median), Some(p95)) = (percentile(sorted_ms, 0.5), percentile(sorted_ms, 0.95))
        {
            self.row(Tone::Plain, "latency", &format!("median {median} ms, p95 {p95} ms"));
        }
        let Usage { input_tokens, output_tokens, cache_read_tokens } = tokens;
        self.row(
            Tone::Plain,
            "tokens",
            &format!("{input_tokens} in, {cache_read_tokens} cached, {output_tokens} out"),
        );
    }
}

/// The value that `share` of `sorted` does not exceed.
pub(super) fn percentile(sorted: &[u64], share: f64) -> Option<u64> {
    sorted.get(((sorted.len() as f64 * share).ceil() as usize).saturating_sub(1)).copied()
}
