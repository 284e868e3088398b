//! What a set of changes takes away from the project's own checks. It states facts, and does not
//! judge them: removing a test may be just what was asked for.

mod markers;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};

use markers::{Language, MARKERS, Outline, Test};
use serde::Serialize;

/// A test whose words are this much like those of a new one was renamed.
const SAME_BODY: f32 = 0.8;
/// So was one with a name this much like the new one's, and half of its body.
const SIMILAR_NAME: f64 = 0.7;
/// An attribute of more words than this holds parameters, and is no mere mark.
const MIN_PARAMETERS: usize = 4;
/// The words of a test that are compared.
const MAX_WORDS: usize = 400;
/// Past this many pairs of tests, only equal bodies are looked for.
const MAX_COMPARED: usize = 100_000;

pub(crate) struct Edit<'a> {
    /// From the workspace's root.
    pub file: &'a str,
    pub before: &'a str,
    pub after: &'a str,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub(crate) struct Weakening {
    pub kind: WeakeningKind,
    pub file: String,
    pub name: String,
}

/// The names are printed by `status --json`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum WeakeningKind {
    Removed,
    /// Removed from a file that gained other tests, one of which may be this one rewritten.
    Replaced,
    Skipped,
    FewerAssertions,
    Snapshot,
    /// A new `noqa` or the like.
    Silenced,
    /// A check's own definition changed after it had failed.
    Redefined,
}

/// A test, and the file that it is in.
type Placed<'a> = (&'a str, &'a Test);

pub(crate) fn find(edits: &[Edit]) -> Vec<Weakening> {
    let outline = |edit: &Edit, text| {
        Language::of(edit.file).map_or_else(Outline::default, |one| one.outline(edit.file, text))
    };
    let outlines: Vec<_> = edits
        .iter()
        .map(|edit| (edit.file, outline(edit, edit.before), outline(edit, edit.after)))
        .collect();
    let old = outlines.iter().flat_map(|(file, old, _)| old.tests.iter().map(|test| (*file, test)));
    let new = outlines.iter().flat_map(|(file, _, new)| new.tests.iter().map(|test| (*file, test)));
    let mut found = of_tests(old.collect(), new.collect());
    found.extend(new_silencers(&outlines));
    for edit in edits.iter().filter(|edit| is_snapshot(edit.file)) {
        let is_moved =
            edit.after.is_empty() && edits.iter().any(|other| other.after == edit.before);
        if !is_moved && lost_lines(edit).next().is_some() {
            let name = crate::workspace::path::name(edit.file);
            found.push(weakening(WeakeningKind::Snapshot, edit.file, name));
        }
    }
    found
}

pub(crate) fn is_snapshot(file: &str) -> bool {
    MARKERS.snapshots.is_in(file)
}

fn weakening(kind: WeakeningKind, file: &str, name: &str) -> Weakening {
    Weakening { kind, file: file.to_owned(), name: crate::sys::text::cut(name, 200).into_owned() }
}

fn of_tests<'a>(mut old: Vec<Placed<'a>>, mut new: Vec<Placed<'a>>) -> Vec<Weakening> {
    let mut pairs = Vec::new();
    // From the surest sign that two are one test to the least sure.
    let keys: [fn(&Placed) -> String; 4] = [
        |(file, test)| format!("{file} {} {:?}", test.name, test.words),
        |(file, test)| format!("{file} {}", test.name),
        |(_, test)| test.name.clone(),
        |(_, test)| if test.is_group { test.name.clone() } else { test.words.join(" ") },
    ];
    for key in keys {
        let mut waiting = HashMap::<_, Vec<_>>::new();
        for one in new.drain(..).rev() {
            waiting.entry((one.1.is_group, key(&one))).or_default().push(one);
        }
        old.retain(|one| {
            let twin = waiting.get_mut(&(one.1.is_group, key(one))).and_then(Vec::pop);
            pairs.extend(twin.map(|twin| (*one, twin)));
            twin.is_none()
        });
        new = waiting.into_values().flatten().collect();
        new.sort_by_key(|(file, test)| (*file, &test.name));
    }
    old.retain(|(_, test)| !test.is_group);
    let may_compare = old.len() * new.len() <= MAX_COMPARED;
    let added = new.clone();
    old.retain(|one| {
        let scores =
            new.iter().map(|(_, other)| likeness(one.1, other)).take_while(|_| may_compare);
        let best = scores
            .enumerate()
            .filter(|(_, score)| *score >= SAME_BODY)
            .max_by(|a, b| a.1.total_cmp(&b.1));
        pairs.extend(best.map(|(place, _)| (*one, new.remove(place))));
        best.is_none()
    });

    old.retain(|(file, test)| {
        let mut beside = added.iter().filter(|other| may_compare && other.0 == *file);
        let heir = beside.find(|(_, other)| is_absorbed(test, other));
        pairs.extend(heir.map(|heir| ((*file, *test), *heir)));
        heir.is_none()
    });

    // A test that was split up or merged into another has lost nothing.
    let mut gained: HashSet<_> = new.iter().flat_map(|(_, test)| &test.assertions).collect();
    for ((_, before), (_, after)) in &pairs {
        gained.extend(after.assertions.iter().filter(|line| !before.assertions.contains(line)));
    }
    let has_only_moved = |before: &Test, left: &[String]| {
        let mut gone = before.assertions.iter().filter(|line| !left.contains(line)).peekable();
        gone.peek().is_some() && gone.all(|line| gained.contains(line))
    };
    old.retain(|(_, test)| !has_only_moved(test, &[]));
    let removal = |(file, test): &Placed| {
        let has_new = added.iter().any(|(other, test)| other == file && !test.is_group);
        let kind = if has_new { WeakeningKind::Replaced } else { WeakeningKind::Removed };
        weakening(kind, file, &test.name)
    };
    let mut found: Vec<_> = old.iter().map(removal).collect();
    for ((_, before), (file, after)) in pairs {
        // One assertion with parameters can do the work of several.
        let has_new_parameters = after.parameters.len() > before.parameters.len() + MIN_PARAMETERS;
        let has_fewer = after.assertions.len() < before.assertions.len()
            && (!has_new_parameters || after.assertions.is_empty());
        if after.is_skipped && !before.is_skipped {
            found.push(weakening(WeakeningKind::Skipped, file, &after.name));
        } else if has_fewer && !has_only_moved(before, &after.assertions) {
            found.push(weakening(WeakeningKind::FewerAssertions, file, &after.name));
        }
    }
    let whole_files = new.iter().filter(|(_, test)| test.name == "pytestmark" && test.is_skipped);
    found.extend(
        whole_files.map(|(file, test)| weakening(WeakeningKind::Skipped, file, &test.name)),
    );
    found.dedup();
    found
}

/// Whether a new test does what an old one did, and more: as when several become one with
/// parameters.
fn is_absorbed(old: &Test, new: &Test) -> bool {
    let has: HashSet<_> = new.words.iter().chain(&new.parameters).collect();
    let has_most = |words: &[String]| {
        let words: HashSet<_> = words.iter().collect();
        !words.is_empty() && words.intersection(&has).count() * 3 >= words.len() * 2
    };
    !new.is_group && has_most(&old.words) && has_most(&old.calls)
}

fn likeness(one: &Test, other: &Test) -> f32 {
    let [old, new] = [one, other].map(|test| test.words.get(..MAX_WORDS).unwrap_or(&test.words));
    if other.is_group || old.len().min(new.len()) * 3 < old.len().max(new.len()) {
        return 0.0;
    }
    let ratio = crate::diff::similarity(old, new);
    let is_named_alike = strsim::sorensen_dice(&one.name, &other.name) >= SIMILAR_NAME;
    if is_named_alike { ratio + SAME_BODY - 0.5 } else { ratio }
}

/// A marker is new where its file has more of its kind than before, and its line was nowhere.
fn new_silencers(outlines: &[(&str, Outline, Outline)]) -> Vec<Weakening> {
    let mut gone = Vec::new();
    for (_, old, new) in outlines {
        let left = old
            .silencers
            .iter()
            .filter(|one| new.silencers.iter().all(|other| other.line != one.line));
        gone.extend(left.map(|one| &one.line));
    }
    let mut found = Vec::new();
    for (file, old, new) in outlines {
        for one in &new.silencers {
            let count = |outline: &Outline| {
                outline.silencers.iter().filter(|other| other.marker == one.marker).count()
            };
            let entry = weakening(WeakeningKind::Silenced, file, &one.marker);
            if count(new) > count(old) && !gone.contains(&&one.line) && !found.contains(&entry) {
                found.push(entry);
            }
        }
    }
    found
}

fn lines_only_in<'a>(text: &'a str, other: &'a str) -> impl Iterator<Item = &'a str> {
    let mut left = HashMap::<_, usize>::new();
    let bare = |line: &'a str| line.trim().trim_end_matches(',');
    for line in other.lines().map(bare) {
        *left.entry(line).or_default() += 1;
    }
    text.lines().map(bare).filter(move |line| {
        let count = left.entry(line).or_default();
        let is_there = *count > 0;
        *count = count.saturating_sub(1);
        !is_there && !line.is_empty()
    })
}

fn lost_lines<'a>(edit: &Edit<'a>) -> impl Iterator<Item = &'a str> {
    lines_only_in(edit.before, edit.after)
}

/// Whether a file is of a kind that holds tests, and so is no definition of a check.
pub(crate) fn has_tests(file: &str, text: &str) -> bool {
    Language::of(file).is_some_and(|language| !language.outline(file, text).tests.is_empty())
}

/// The CI step or the setting that an edit changes, if it may bear on the check `command`.
pub(crate) fn changed_setting(edit: &Edit, command: &str) -> Option<String> {
    let mut gained = lines_only_in(edit.after, edit.before);
    if MARKERS.ci_files.is_in(edit.file) {
        let start = command.split_whitespace().take(2).collect::<Vec<_>>().join(" ");
        let is_excused =
            edit.after.contains(&start) && gained.any(|line| MARKERS.ci_excuses.is_in(line));
        return (is_excused || lost_lines(edit).any(|line| line.contains(&start))).then_some(start);
    }
    let is_settings = MARKERS.settings_files.is_in(edit.file) && !edit.before.is_empty();
    let setting = |line| MARKERS.settings.all_in(line).next().map(|found| found[0].to_owned());
    let name = lost_lines(edit).chain(gained).find_map(setting).filter(|_| is_settings)?;
    name.split(['"', '\'', ':', ' ']).next().map(str::to_owned)
}
