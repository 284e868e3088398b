//! The tests that a change removes, switches off or leaves with fewer assertions, whether or not
//! they had failed.

use std::cell::LazyCell;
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

    let new_code = LazyCell::new(|| Vec::from_iter(files.iter().filter_map(NewTestCode::of)));
    let is_repeated = |words: Vec<&str>| {
        let phrases = phrases(&words).collect();
        new_code.iter().any(|code| code.repeats(&phrases))
    };
    let mut found = Vec::new();
    for (place, test) in removed {
        let has_moved =
            !test.assertions.is_empty() && test.assertions.iter().all(|one| moved.contains(one));
        if has_moved || is_repeated(test.words.iter().map(String::as_str).collect()) {
            continue;
        }
        let has_new = added.iter().any(|(other, new)| other.file == place.file && !new.is_group);
        let may_be_rewritten = has_new || new_code.iter().any(|code| code.may_rewrite(test));
        let kind = if may_be_rewritten { WeakeningKind::Replaced } else { WeakeningKind::Removed };
        let lines = Lines::between(lines_of((place, test)), &[]);
        found.push(Weakening::new(kind, place.file, &test.name, lines));
    }
    for (old, new) in pairs {
        let kind = if new.1.is_skipped && !old.1.is_skipped {
            WeakeningKind::Skipped
        } else if new.1.is_focused && !old.1.is_focused {
            WeakeningKind::Focused
        } else if has_lost_assertions(old, new, &moved) && !is_repeated(lost_words(old, new)) {
            WeakeningKind::FewerAssertions
        } else if has_rewritten_snapshot(old.1, new.1) {
            WeakeningKind::Snapshot
        } else {
            continue;
        };
        let lines = Lines::between(lines_of(old), lines_of(new));
        let lines = match kind {
            WeakeningKind::Snapshot => lines,
            WeakeningKind::FewerAssertions => lines.narrowed_to(new.0.assertion),
            _ => lines.narrowed_to(&MARKERS.switch),
        };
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

/// The lines that a change adds to the tests in one file, also to those that no pattern finds.
struct NewTestCode<'a> {
    words: HashSet<&'a str>,
    /// Each word with the one after it.
    phrases: HashSet<[&'a str; 2]>,
}

impl<'a> NewTestCode<'a> {
    fn of([old, new]: &'a [Outline; 2]) -> Option<Self> {
        // In a source file, the code under test comes before the tests.
        let first_test = new.tests.iter().map(|test| test.lines.start).min();
        let start = if MARKERS.test_paths.is_in(new.file) { 0 } else { first_test? };
        let lines = new.source.at(start..new.source.lines.len());
        let gained = only_in(lines, &old.source.lines, |line| line.code.trim());
        let gained: Vec<_> = gained.iter().flat_map(|line| words(&line.code)).collect();
        let code =
            Self { phrases: phrases(&gained).collect(), words: gained.into_iter().collect() };
        (!code.words.is_empty()).then_some(code)
    }

    /// Whether it says most of what some lost lines did, as when a test is split up.
    fn repeats(&self, all: &HashSet<[&str; 2]>) -> bool {
        let repeated = all.iter().filter(|phrase| self.phrases.contains(*phrase)).count();
        !all.is_empty() && 3 * repeated >= 2 * all.len()
    }

    /// Whether it mentions the test, or all that the test calls.
    fn may_rewrite(&self, test: &Test) -> bool {
        let is_used = |word: &String| self.words.contains(&**word);
        is_used(&test.name) || (!test.calls.is_empty() && test.calls.iter().all(is_used))
    }
}

fn phrases<'a>(words: &[&'a str]) -> impl Iterator<Item = [&'a str; 2]> {
    words.iter().zip(words.iter().skip(1)).map(|(word, next)| [*word, *next])
}

fn lost_words<'a>(old: Placed<'a>, new: Placed<'a>) -> Vec<&'a str> {
    let lost = only_in(lines_of(old), lines_of(new), Line::tokens);
    lost.into_iter().flat_map(|line| words(&line.code)).collect()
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

fn has_rewritten_snapshot(old: &Test, new: &Test) -> bool {
    let [old, new] = [old, new].map(|test| {
        let found = test.assertions.iter().flat_map(|one| MARKERS.inline_snapshot.all_in(one));
        found.filter_map(|found| Some(found.get(0)?.as_str())).collect::<Vec<_>>()
    });
    !only_in(&old, &new, |one| one).is_empty() && !only_in(&new, &old, |one| one).is_empty()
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
