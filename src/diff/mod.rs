//! Diffs and merges of text. A *change* is a run of lines that replaces another. A *hunk* is one or
//! more changes that lie close together, with the unchanged lines around them.

mod align;
mod ambiguity;
pub(crate) mod merge;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::Range;

pub(crate) use align::{Change, changes, similarity};

/// How many unchanged lines a hunk shows before and after its changes.
pub(crate) const CONTEXT_LINES: usize = 3;

/// The ranges are of lines, from 0, and include the unchanged lines around the changes.
pub(crate) struct Hunk<'a> {
    pub before: Range<usize>,
    pub after: Range<usize>,
    pub changes: &'a [Change],
}

impl<'a> Hunk<'a> {
    /// `length` is the number of lines that the text had before.
    pub(crate) fn group(changes: &'a [Change], context: usize, length: usize) -> Vec<Self> {
        let hunk = |changes: &'a [Change]| {
            let (first, last) = (changes.first()?, changes.last()?);
            let above = context.min(first.before.start);
            let below = context.min(length - last.before.end);
            Some(Self {
                before: first.before.start - above..last.before.end + below,
                after: first.after.start - above..last.after.end + below,
                changes,
            })
        };
        let close = changes.chunk_by(|one, next| next.before.start - one.before.end <= 2 * context);
        close.filter_map(hunk).collect()
    }

    /// The hunk from top to bottom: some unchanged lines, the lines that the next change removes,
    /// and those that it adds. The last step has only unchanged lines.
    pub(crate) fn steps<'b, T>(&self, before: &'b [T], after: &'b [T]) -> Vec<[&'b [T]; 3]> {
        let (mut steps, mut next) = (Vec::new(), self.before.start);
        for change in self.changes {
            let unchanged = part(before, next..change.before.start);
            let removed = part(before, change.before.clone());
            steps.push([unchanged, removed, part(after, change.after.clone())]);
            next = change.before.end;
        }
        steps.push([part(before, next..self.before.end), &[], &[]]);
        steps
    }
}

fn part<T>(items: &[T], range: Range<usize>) -> &[T] {
    items.get(range).unwrap_or_default()
}

/// Each with its line end, if it has one.
pub(crate) fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

fn byte_lines(text: &[u8]) -> Vec<&[u8]> {
    gix_imara_diff::sources::byte_lines(text).collect()
}

/// Two versions of a text, with their diff. It takes CRLF and LF for the same.
pub(crate) struct Comparison {
    pub before: String,
    pub after: String,
    /// Of their lines.
    pub changes: Vec<Change>,
}

impl Comparison {
    pub(crate) fn of([before, after]: [String; 2]) -> Self {
        let changes = changes(&lines(&with_lf(&before)), &lines(&with_lf(&after)));
        Self { before, after, changes }
    }

    /// How many lines were added, and how many removed.
    pub(crate) fn counts(&self) -> (usize, usize) {
        let added = self.changes.iter().map(|change| change.after.len()).sum();
        (added, self.changes.iter().map(|change| change.before.len()).sum())
    }

    /// As [`hunks`], with LF for each line end.
    pub(crate) fn hunks(&self) -> String {
        unified(&lines(&with_lf(&self.before)), &lines(&with_lf(&self.after)), &self.changes)
    }

    /// As [`are_alike`].
    pub(crate) fn are_alike(&self) -> bool {
        is_half_kept(&self.changes, self.before.lines().count() + self.after.lines().count())
    }
}

fn with_lf(text: &str) -> Cow<'_, str> {
    if text.contains('\r') { text.replace("\r\n", "\n").into() } else { text.into() }
}

/// The unified diff that turns one text into another, without file names.
pub(crate) fn hunks(before: &str, after: &str) -> String {
    let (before, after) = (lines(before), lines(after));
    unified(&before, &after, &changes(&before, &after))
}

fn unified(before: &[&str], after: &[&str], changes: &[Change]) -> String {
    let position = |lines: &Range<usize>| match lines.len() {
        0 => format!("{},0", lines.start),
        1 => lines.end.to_string(),
        count => format!("{},{count}", lines.start + 1),
    };
    let mut text = String::new();
    for hunk in Hunk::group(changes, CONTEXT_LINES, before.len()) {
        text += &format!("@@ -{} +{} @@\n", position(&hunk.before), position(&hunk.after));
        let steps = hunk.steps(before, after).into_iter();
        for (sign, lines) in steps.flat_map(|step| [' ', '-', '+'].into_iter().zip(step)) {
            for line in lines {
                text.push(sign);
                text += line;
                if !line.ends_with('\n') {
                    text += "\n\\ No newline at end of file\n";
                }
            }
        }
    }
    text
}

/// Whether two texts have at least half their lines in common, which git too takes for a rename.
pub(crate) fn are_alike(one: &[u8], other: &[u8]) -> bool {
    let (one, other) = (byte_lines(one), byte_lines(other));
    is_half_kept(&changes(&one, &other), one.len() + other.len())
}

/// `lines` counts those of both texts.
fn is_half_kept(changes: &[Change], lines: usize) -> bool {
    let changed: usize =
        changes.iter().map(|change| change.before.len() + change.after.len()).sum();
    2 * changed <= lines
}

/// `after`, with the `chosen` hunks as they were in `before`. Hunks count from 0, in a diff that
/// takes CRLF and LF for the same, as the GUI's does. `None` if there is no such hunk.
pub(crate) fn revert_hunks(before: &[u8], after: &[u8], chosen: &[usize]) -> Option<Vec<u8>> {
    let (before, after) = (byte_lines(before), byte_lines(after));
    let [old, new] = [&before, &after].map(|lines| {
        let compared = lines.iter().map(|line| match line.strip_suffix(b"\r\n") {
            Some(text) => Cow::Owned([text, b"\n"].concat()),
            None => Cow::Borrowed(*line),
        });
        compared.collect::<Vec<_>>()
    });
    let changes = changes(&old, &new);
    let hunks = Hunk::group(&changes, CONTEXT_LINES, before.len());
    let (mut text, mut next) = (Vec::new(), 0);
    for index in std::collections::BTreeSet::from_iter(chosen) {
        for change in hunks.get(*index)?.changes {
            text.extend(part(&after, next..change.after.start).concat());
            text.extend(part(&before, change.before.clone()).concat());
            next = change.after.end;
        }
    }
    text.extend(part(&after, next..after.len()).concat());
    Some(text)
}
