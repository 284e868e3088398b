//! Changes to the settings that decide what a check runs or demands.

use std::collections::HashSet;

use super::markers::{MARKERS, Pattern, Settings};
use super::source::{Line, Source, words};
use super::{Edit, FailedTest, Lines, only_in};

/// Whether the file may hold such settings.
pub(crate) fn has_settings(file: &str) -> bool {
    MARKERS.ci_files.is_in(file) || row_of(file).is_some()
}

/// Whether it may, and is no source file.
pub(super) fn is_settings_file(file: &str) -> bool {
    MARKERS.ci_files.is_in(file) || row_of(file).is_some_and(|row| !row.is_code)
}

fn row_of(file: &str) -> Option<&'static Settings> {
    MARKERS.settings.iter().find(|row| row.files.is_in(file))
}

/// The CI step or the setting that an edit weakens, if it may bear on the check `command`, in which
/// the tests `failed` have failed.
pub(crate) fn changed_setting(edit: &Edit, command: &str, failed: &[FailedTest]) -> Option<String> {
    if MARKERS.ci_files.is_in(edit.file) {
        let start = command.split_whitespace().take(2).collect::<Vec<_>>().join(" ");
        let Lines { before: lost, after: gained } = edit.changed_lines();
        let is_excused =
            edit.after.contains(&start) && gained.iter().any(|one| MARKERS.ci_excuses.is_in(one));
        return (is_excused || lost.iter().any(|line| line.contains(&start))).then_some(start);
    }
    let row = row_of(edit.file)?;
    let is_setting =
        |line| [&row.excludes, &row.includes, &row.demands].iter().any(|one| one.is_in(line));
    // A source file that comes or goes as a whole is judged by its tests.
    let is_whole = row.is_code && (edit.before.is_empty() || edit.after.is_empty());
    if is_whole || !edit.before.lines().chain(edit.after.lines()).any(is_setting) {
        return None;
    }
    let [old, new] = [edit.before, edit.after].map(|text| Source::new(None, text));
    let (lost, gained) = (changed(&old, &new), changed(&new, &old));
    let taken = lost.iter().find_map(|line| {
        setting(&row.demands, &old, *line).or_else(|| setting(&row.includes, &old, *line))
    });
    let added = gained.iter().find_map(|number| {
        let line = &new.lines.get(*number)?.text;
        let is_narrowed = !row.includes.is_in(edit.before) && leaves_out(&new, *number, failed);
        setting(&row.excludes, &new, *number).or_else(|| {
            let narrowed = row.includes.all_in(line).next().filter(|_| is_narrowed)?;
            Some(name_of(&narrowed[0]))
        })
    });
    taken.or(added)
}

/// The numbers of the lines of `source` that are not in `other`, and that have a word which the
/// lines in their place lack.
fn changed(source: &Source, other: &Source) -> Vec<usize> {
    let mut in_place = only_in(&other.lines, &source.lines, Line::tokens);
    in_place.retain(|line| !is_comment(line));
    let in_place: HashSet<_> = in_place.iter().flat_map(|line| words(&line.text)).collect();
    let numbered =
        |source: &Source| -> Vec<_> { source.lines.iter().map(Line::tokens).enumerate().collect() };
    let (own, others) = (numbered(source), numbered(other));
    let changed = only_in(&own, &others, |(_, tokens)| tokens).into_iter().map(|(n, _)| *n);
    let is_news = |number: &usize| {
        let line = source.lines.get(*number).filter(|line| !is_comment(line));
        line.is_some_and(|line| words(&line.text).any(|word| !in_place.contains(word)))
    };
    changed.filter(is_news).collect()
}

/// A directive such as `//go:build` is none.
fn is_comment(line: &Line) -> bool {
    ["#", ";", "// "].iter().any(|opener| line.text.trim_start().starts_with(opener))
}

/// The name of the setting among `pattern` that line `number` is part of.
fn setting(pattern: &Pattern, source: &Source, number: usize) -> Option<String> {
    source.enclosing(number).find_map(|line| Some(name_of(&pattern.all_in(&line.text).next()?[0])))
}

fn name_of(setting: &str) -> String {
    let name = setting.trim_start_matches(['/', '<', '"', '\'', ' ']);
    let name = name.split(['"', '\'', '=', '>', ';']).next().unwrap_or(name);
    name.split(": ").next().unwrap_or(name).trim_end_matches([':', ' ']).to_owned()
}

/// Whether the list of folders at line `number` leaves out a test that has failed.
fn leaves_out(source: &Source, number: usize, failed: &[FailedTest]) -> bool {
    let listed = source.code(source.statement(number));
    let listed = listed.split(|c: char| c.is_whitespace() || "\"'[],=".contains(c));
    let folders: Vec<_> = listed.map(|one| one.trim_start_matches("<rootDir>")).collect();
    let is_listed = |file: &str| {
        let mut folders = folders.iter().map(|folder| folder.trim_matches(['.', '/']));
        folders.any(|folder| format!("/{file}/").contains(&format!("/{folder}/")))
    };
    failed.iter().any(|test| !test.file.is_some_and(is_listed))
}
