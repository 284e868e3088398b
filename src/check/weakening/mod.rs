//! What a set of changes takes away from the project's own checks. It states facts, and does not
//! judge them: removing a test may be just what was asked for.

mod after_failure;
mod bending;
mod lost_tests;
mod markers;
mod outline;
mod pairing;
mod settings;
mod source;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

pub(crate) use after_failure::changed_after_failure;
use markers::{Language, MARKERS, Pattern};
use outline::Outline;
use serde::Serialize;
pub(crate) use settings::{changed_setting, has_settings};
use source::{Line, Source, words};

/// This many lines of one version are read at a glance.
const FEW_LINES: usize = 3;

#[derive(Clone, Copy)]
pub(crate) struct Edit<'a> {
    /// From the workspace's root.
    pub file: &'a str,
    pub before: &'a str,
    pub after: &'a str,
}

/// A test that a runner has reported as failing.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct FailedTest<'a> {
    /// As the runner prints it, with its suites and parameters.
    pub name: &'a str,
    pub file: Option<&'a str>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub(crate) struct Weakening {
    pub kind: WeakeningKind,
    pub file: String,
    pub name: String,
    #[serde(flatten)]
    pub lines: Lines,
}

/// Both versions of the lines that differ, without their indentation. They are not masked.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub(crate) struct Lines {
    pub before: Vec<String>,
    pub after: Vec<String>,
}

/// The names are printed by `status --json`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum WeakeningKind {
    /// A test, or something in its file that it depends on, changed after it had failed.
    Changed,
    /// A file of tests, or of their helpers or data, changed after a failure that cannot be traced
    /// to those lines.
    FileChanged,
    /// A check's own definition changed after it had failed.
    Redefined,
    Skipped,
    /// Marked `only`, which keeps the other tests from running.
    Focused,
    Removed,
    /// Removed beside new test code, which may be this test rewritten.
    Replaced,
    FewerAssertions,
    Snapshot,
    /// A new `noqa` or the like.
    Silenced,
}

impl Weakening {
    pub(crate) fn new(kind: WeakeningKind, file: &str, name: &str, lines: Lines) -> Self {
        Self { kind, file: file.to_owned(), name: name.to_owned(), lines }
    }
}

impl FailedTest<'_> {
    /// Its name without its suites.
    fn title(&self) -> &str {
        let last = |name, separator| str::rsplit(name, separator).next().unwrap_or(name);
        ["::", " > ", " › "].into_iter().fold(self.name, last)
    }
}

impl Lines {
    fn between(old: &[Line], new: &[Line]) -> Self {
        let only_in = |lines, others| {
            let found =
                only_in(lines, others, |line: &Line| line.text.trim().trim_end_matches(','));
            let texts = found.into_iter().map(|line| line.text.trim().to_owned());
            texts.filter(|text| !text.is_empty()).collect()
        };
        Self { before: only_in(old, new), after: only_in(new, old) }
    }

    /// Where there are many lines, only those that match, each with the next if it is left open.
    fn narrowed_to(mut self, pattern: &Pattern) -> Self {
        for lines in [&mut self.before, &mut self.after] {
            if lines.len() > FEW_LINES {
                let mut is_open = false;
                lines.retain(|line| {
                    let is_kept = is_open || pattern.is_in(line);
                    is_open = is_kept && line.ends_with('(');
                    is_kept
                });
            }
        }
        self
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.before.is_empty() && self.after.is_empty()
    }

    /// Whether more was done than to add to the lines, as an argument is added to a call.
    fn has_lost_words(&self) -> bool {
        let mut left = self.after.iter().flat_map(|line| words(line));
        !self.before.iter().flat_map(|line| words(line)).all(|word| left.any(|one| one == word))
    }
}

impl Edit<'_> {
    pub(crate) fn changed_lines(&self) -> Lines {
        let [old, new] = [self.before, self.after].map(|text| Source::new(None, text));
        Lines::between(&old.lines, &new.lines)
    }
}

/// The items that have no counterpart with the same key among `others`. Each counterpart is used
/// once.
fn only_in<'a, T, K: Eq + Hash>(
    items: &'a [T],
    others: &'a [T],
    key: impl Fn(&'a T) -> K,
) -> Vec<&'a T> {
    let mut left = HashMap::<_, usize>::new();
    for other in others {
        *left.entry(key(other)).or_default() += 1;
    }
    let is_alone = |item: &&'a T| {
        let count = left.get_mut(&key(item)).filter(|count| **count > 0);
        count.map(|count| *count -= 1).is_none()
    };
    items.iter().filter(is_alone).collect()
}

/// Of each file, before and after.
fn outlines<'a>(edits: impl IntoIterator<Item = Edit<'a>>) -> Vec<[Outline<'a>; 2]> {
    let both = |edit: Edit<'a>| [edit.before, edit.after].map(|text| Outline::new(edit.file, text));
    edits.into_iter().map(both).collect()
}

/// What can be told from the changes alone, with no run of the tests.
pub(crate) fn find<'a>(edits: impl IntoIterator<Item = Edit<'a>>) -> Vec<Weakening> {
    let (mut files, mut snapshots, mut contents) = (Vec::new(), Vec::new(), HashSet::new());
    for edit in edits {
        contents.insert(edit.after);
        if is_snapshot(edit.file) {
            snapshots.push(edit);
        } else if Language::of(edit.file).is_some() {
            let is_of_tests = MARKERS.test_paths.is_in(edit.file);
            let has_any =
                |one: &Outline| is_of_tests || !one.tests.is_empty() || !one.silencers.is_empty();
            files.extend(outlines([edit]).into_iter().filter(|both| both.iter().any(has_any)));
        }
    }
    let mut found = lost_tests::find(&files);
    found.extend(new_silencers(&files));
    for edit in snapshots {
        let (lines, name) = (edit.changed_lines(), crate::workspace::path::name(edit.file));
        let is_moved = edit.after.is_empty() && contents.contains(edit.before);
        if !is_moved && !lines.before.is_empty() {
            found.push(Weakening::new(WeakeningKind::Snapshot, edit.file, name, lines));
        }
    }
    found
}

pub(crate) fn is_snapshot(file: &str) -> bool {
    MARKERS.snapshots.is_in(file)
}

/// Whether the path is that of a test, of what it reads, or of what selects it. These are examined
/// first, so that a deadline cuts off the other files.
pub(crate) fn is_about_tests(file: &str) -> bool {
    after_failure::is_test_file(file) || is_snapshot(file) || settings::is_settings_file(file)
}

/// Whether the file is in a language whose tests and silencers are known.
pub(crate) fn is_source(file: &str) -> bool {
    Language::of(file).is_some()
}

/// Whether a file is of a kind that holds tests, and so is no definition of a check.
pub(crate) fn has_tests(file: &str, text: &str) -> bool {
    Language::of(file).is_some_and(|language| {
        language.can_hold_tests(file)
            && language.test.is_in(text)
            && !Outline::new(file, text).tests.is_empty()
    })
}

/// A marker is new where its file has more of its kind than before, and its line was nowhere.
fn new_silencers(files: &[[Outline; 2]]) -> Vec<Weakening> {
    let mut gone = HashSet::new();
    for [old, new] in files {
        let lost = only_in(&old.silencers, &new.silencers, |one| &one.line);
        gone.extend(lost.into_iter().map(|one| &one.line));
    }
    let mut found = Vec::new();
    for [old, new] in files {
        let mut gained = only_in(&new.silencers, &old.silencers, |one| &one.line);
        gained.retain(|one| !gone.contains(&one.line));
        let more = only_in(&new.silencers, &old.silencers, |one| &one.marker);
        for marker in std::collections::BTreeSet::from_iter(more.iter().map(|one| &one.marker)) {
            let lines = gained.iter().filter(|one| one.marker == *marker);
            let after: Vec<_> = lines.map(|one| one.line.clone()).collect();
            if !after.is_empty() {
                let lines = Lines { before: Vec::new(), after };
                found.push(Weakening::new(WeakeningKind::Silenced, new.file, marker, lines));
            }
        }
    }
    found
}
