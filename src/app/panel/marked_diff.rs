//! A diff for people to read: the words that changed are marked, and long lines are shortened
//! around them.

use std::ops::Range;
use std::time::{Duration, Instant};

use serde::Serialize;

use crate::diff::{self, CONTEXT_LINES, Hunk};
use crate::messages::{Text, ledger as say};
use crate::sys::text::pattern;

/// After this long, the remaining lines are shown without marks.
const MARKING_TIME: Duration = Duration::from_secs(1);
const MAX_LINES: usize = 2000;
/// A run of text that is longer than twice this many characters loses its middle.
const KEPT_UNCHANGED: usize = 120;
const KEPT_CHANGED: usize = 1000;
/// A line with more changes than this is marked as a whole.
const MAX_PARTS: usize = 41;

#[derive(Debug, PartialEq, Serialize)]
pub(super) struct Line {
    /// `+`, `-`, a space, or `@` for the start of a hunk.
    sign: char,
    /// Every second part is marked, starting with the second.
    parts: Vec<String>,
    /// At the start of a hunk that can go back alone, its id.
    #[serde(skip_serializing_if = "Option::is_none")]
    hunk: Option<String>,
}

impl Line {
    fn new(sign: char, parts: &[String]) -> Self {
        let is_whole = parts.len() == 1 && sign != ' ';
        let part = |(place, text): (usize, &String)| match place % 2 {
            0 if !is_whole => shorten(text.trim_end_matches('\n'), KEPT_UNCHANGED),
            0 => shorten(text.trim_end_matches('\n'), KEPT_CHANGED),
            _ => shorten(&text.replace('\n', "⏎"), KEPT_CHANGED),
        };
        Self { sign, parts: parts.iter().enumerate().map(part).collect(), hunk: None }
    }
}

fn shorten(text: &str, kept: usize) -> String {
    let (start, end) = (text.char_indices().nth(kept), text.char_indices().nth_back(kept));
    match start.zip(end).filter(|((start, _), (end, _))| start < end) {
        Some(((start, _), (end, _))) => {
            format!("{} … {}", text.split_at(start).0, text.split_at(end).1)
        }
        None => text.to_owned(),
    }
}

/// What became of the line ends, which [`lines`] leaves out.
pub(super) fn line_ends(before: &str, after: &str) -> Option<Text> {
    let kind = |text: &str| match (text.matches("\r\n").count(), text.matches('\n').count()) {
        (_, 0) => None,
        (0, _) => Some("LF"),
        (crlf, all) if crlf == all => Some("CRLF"),
        _ => Some("CRLF+LF"),
    };
    let (old, new) = kind(before).zip(kind(after))?;
    let is_all = before != after && before.replace("\r\n", "\n") == after.replace("\r\n", "\n");
    (old != new || is_all).then(|| say::line_ends_changed(old, new))
}

/// `ids` are those of the hunks, in order.
pub(super) fn lines(before: &str, after: &str, ids: &[Option<String>]) -> Vec<Line> {
    let [before, after] = [before, after].map(|text| text.replace("\r\n", "\n"));
    let (before, after) = (diff::lines(&before), diff::lines(&after));
    let changes = diff::changes(&before, &after);
    let started = Instant::now();
    let mut lines = Vec::new();
    for (place, hunk) in Hunk::group(&changes, CONTEXT_LINES, before.len()).iter().enumerate() {
        let start = Line::new('@', &[(hunk.after.start + 1).to_string()]);
        lines.push(Line { hunk: ids.get(place).cloned().flatten(), ..start });
        for step in hunk.steps(&before, &after) {
            let [unchanged, mut old, mut new] = step.map(|lines| -> Vec<Vec<String>> {
                lines.iter().take(MAX_LINES).map(|line| vec![(*line).to_owned()]).collect()
            });
            for (old, new) in old.iter_mut().zip(&mut new) {
                if started.elapsed() < MARKING_TIME
                    && let Some(marked) = mark_words(&old.concat(), &new.concat())
                {
                    [*old, *new] = marked;
                }
            }
            lines.extend(unchanged.iter().map(|parts| Line::new(' ', parts)));
            lines.extend(old.iter().map(|parts| Line::new('-', parts)));
            lines.extend(new.iter().map(|parts| Line::new('+', parts)));
        }
        if lines.len() > MAX_LINES {
            lines.truncate(MAX_LINES);
            lines.push(Line::new('@', &["…".to_owned()]));
            break;
        }
    }
    lines
}

/// The parts of both lines, or `None` if they have too little in common for marks to help.
fn mark_words(old: &str, new: &str) -> Option<[Vec<String>; 2]> {
    let [old, new] = [old, new].map(|line| {
        let words = pattern!(r"(?s)[A-Za-z0-9_]+|.").find_iter(line);
        words.map(|word| word.as_str()).collect::<Vec<_>>()
    });
    let changes = diff::changes(&old, &new);
    let changed: usize = changes.iter().map(|one| one.before.len() + one.after.len()).sum();
    if changed * 2 > old.len() + new.len() {
        return None;
    }
    let removed = split(&old, changes.iter().map(|change| change.before.clone()))?;
    Some([removed, split(&new, changes.iter().map(|change| change.after.clone()))?])
}

/// The words as parts that are unmarked and `marked` by turns. `None` if they are too many.
fn split(words: &[&str], marked: impl Iterator<Item = Range<usize>>) -> Option<Vec<String>> {
    let (mut parts, mut next) = (Vec::new(), 0);
    for range in marked.filter(|range| !range.is_empty()) {
        parts.push(words.get(next..range.start)?.concat());
        next = range.end;
        parts.push(words.get(range)?.concat());
    }
    if next < words.len() {
        parts.push(words.get(next..)?.concat());
    }
    // One part alone would be shown whole, however long.
    parts.resize(parts.len().max(2), String::new());
    (parts.len() <= MAX_PARTS).then_some(parts)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(before: &str, after: &str) -> Vec<String> {
        let lines = lines(before, after, &[]).into_iter().skip(1);
        lines.map(|line| format!("{}{}", line.sign, line.parts.join("*"))).collect()
    }

    #[test]
    fn one_word_in_a_very_long_line_shows_on_both_sides() {
        let padding = "a, ".repeat(25_000);
        let [before, after] = ["old", "new"].map(|word| format!("{padding}{word} {padding}\n"));
        let shown = shown(&before, &after);
        assert!(shown[0].contains("*old*") && shown[1].contains("*new*"), "{shown:?}");
        assert!(shown.concat().len() < 1200);
    }

    #[test]
    fn a_change_of_line_ends_is_said_and_not_shown_as_equal_lines() {
        let said = line_ends("a\nb\n", "a\r\nb\r\n").unwrap();
        assert_eq!(said.english(), "The line ends changed from LF to CRLF.");
        assert_eq!(lines("a\nb\n", "a\r\nb\r\n", &[]), []);
        assert_eq!(shown("a\nb c\n", "a\r\nb d\r\n"), [" a", "-b *c*", "+b *d*"]);
        assert_eq!(shown("a b", "a b\n"), ["-a b*", "+a b*⏎"]);
        assert!(line_ends("a\n", "b\n").is_none());
    }
}
