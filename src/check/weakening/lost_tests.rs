//! The tests that a change removes, switches off or leaves with fewer assertions, whether or not
//! they had failed.

use std::collections::HashSet;

use super::markers::MARKERS;
use super::outline::{Outline, Test};
use super::pairing::{Pairing, Placed};
use super::source::{Line, words};
use super::{Lines, Weakening, WeakeningKind, only_in};

pub(super) fn find(files: &[[Outline; 2]]) -> Vec<Weakening> {
    let Pairing { pairs, removed, added } = Pairing::of(files);
    // An assertion that went to another test, or to a helper, is not lost.
    let mut moved = HashSet::new();
    for [old, new] in files.iter().filter(|[_, new]| !new.tests.is_empty()) {
        let [old, new] = [old, new].map(|one| assertions_outside_tests(one));
        moved.extend(only_in(&new, &old, |one| one).into_iter().cloned());
    }
    moved.extend(added.iter().flat_map(|(_, test)| test.assertions.clone()));
    for ((_, old), (_, new)) in &pairs {
        moved.extend(only_in(&new.assertions, &old.assertions, |one| one).into_iter().cloned());
    }

    let mut found = Vec::new();
    for (place, test) in removed {
        if !test.assertions.is_empty() && test.assertions.iter().all(|one| moved.contains(one)) {
            continue;
        }
        let has_new = added.iter().any(|(other, new)| other.file == place.file && !new.is_group);
        let kind = if has_new { WeakeningKind::Replaced } else { WeakeningKind::Removed };
        let lines = Lines::between(lines_of((place, test)), &[]);
        found.push(Weakening::new(kind, place.file, &test.name, lines));
    }
    for (old, new) in pairs {
        let kind = if new.1.is_skipped && !old.1.is_skipped {
            WeakeningKind::Skipped
        } else if new.1.is_focused && !old.1.is_focused {
            WeakeningKind::Focused
        } else if has_lost_assertions(old, new, &moved) {
            WeakeningKind::FewerAssertions
        } else {
            continue;
        };
        let is_thinned = kind == WeakeningKind::FewerAssertions;
        let shown = if is_thinned { new.0.assertion } else { &MARKERS.switch };
        let lines = Lines::between(lines_of(old), lines_of(new)).narrowed_to(shown);
        found.push(Weakening::new(kind, new.0.file, &new.1.name, lines));
    }
    for (place, test) in added {
        let kind = if test.is_focused {
            WeakeningKind::Focused
        } else if test.is_skipped && test.name == "pytestmark" {
            WeakeningKind::Skipped
        } else {
            continue;
        };
        let lines = Lines::between(&[], lines_of((place, test))).narrowed_to(&MARKERS.switch);
        found.push(Weakening::new(kind, place.file, &test.name, lines));
    }
    found
}

fn lines_of((place, test): Placed<'_>) -> &[Line] {
    place.source.at(test.lines.clone())
}

fn assertions_outside_tests(outline: &Outline) -> Vec<String> {
    let (mut all, mut next) = (Vec::new(), 0);
    for test in outline.tests.iter().filter(|test| !test.is_group) {
        all.extend(outline.assertions(next..test.lines.start));
        next = next.max(test.lines.end);
    }
    all.extend(outline.assertions(next..outline.source.lines.len()));
    all
}

/// Whether a test has fewer assertions, and nothing new in it does the work of those that went.
fn has_lost_assertions(old: Placed, new: Placed, moved: &HashSet<String>) -> bool {
    let ((place, after), before) = (new, old.1);
    if after.assertions.len() >= before.assertions.len() {
        return false;
    }
    let gained = only_in(lines_of(new), lines_of(old), Line::tokens);
    let gained: Vec<_> = gained.iter().map(|line| &*line.code).collect();
    let has_several = !after.assertions.is_empty()
        && gained.iter().any(|line| MARKERS.stands_for_several.is_in(line));
    let gained: HashSet<_> = gained.into_iter().flat_map(words).collect();
    if has_several || calls_new_helper(place, before, &gained) {
        return false;
    }
    let [gone, new] = [(before, after), (after, before)]
        .map(|(one, other)| only_in(&one.assertions, &other.assertions, |assertion| assertion));
    let is_lost = |one: &&String| !moved.contains(*one) && !MARKERS.formality.is_in(one);
    let lost: Vec<_> = gone.into_iter().filter(is_lost).collect();
    // Assertions that were rewritten as fewer are about as long as they were.
    let length = |all: &[&String]| all.iter().flat_map(|one| words(one)).count();
    lost.len() > new.len() && length(&lost) > 2 * length(&new)
}

/// Whether a test has begun to use a function of its file that asserts.
fn calls_new_helper(outline: &Outline, before: &Test, gained: &HashSet<&str>) -> bool {
    outline.source.all().any(|number| {
        outline.source.name_at(number).is_some_and(|name| {
            gained.contains(name)
                && name != before.name
                && !before.words.iter().any(|word| word == name)
                && !outline.assertions(number + 1..outline.source.statement(number).end).is_empty()
        })
    })
}
