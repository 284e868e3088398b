//! Finds the tests and the silenced checks in a source file.

use std::ops::Range;

use regex::Captures;

use super::markers::{Language, MARKERS, Pattern};
use super::source::{Line, Source, words};
use crate::sys::text::{pattern, squeeze};

/// Of the assertions in one line, which may be all of a minified file.
const MAX_IN_LINE: usize = 8;

pub(super) struct Test {
    pub name: String,
    /// With its attributes.
    pub lines: Range<usize>,
    pub is_group: bool,
    pub is_skipped: bool,
    pub is_focused: bool,
    /// The tokens of each assertion.
    pub assertions: Vec<String>,
    /// The words of its body, by which it is known under another name.
    pub words: Vec<String>,
    /// The words of its attributes, which may hold its parameters.
    pub parameters: Vec<String>,
    /// The functions that it calls, less its own helpers and what asserts.
    pub calls: Vec<String>,
}

pub(super) struct Silencer {
    pub marker: String,
    pub line: String,
}

pub(super) struct Outline<'a> {
    pub file: &'a str,
    pub source: Source,
    /// Tests, and then groups of tests.
    pub tests: Vec<Test>,
    pub silencers: Vec<Silencer>,
    pub assertion: &'static Pattern,
}

impl<'a> Outline<'a> {
    pub(super) fn new(file: &'a str, text: &str) -> Self {
        let language = Language::of(file);
        let mut outline = Self {
            file,
            source: Source::new(language, text),
            tests: Vec::new(),
            silencers: Vec::new(),
            assertion: language.map_or(&MARKERS.any_assertion, |language| &language.assertion),
        };
        let Some(language) = language else { return outline };
        outline.silencers = silencers(language, &outline.source);
        if language.can_hold_tests(file) {
            let code = outline.source.code(outline.source.all());
            let ends: Vec<_> = code.match_indices('\n').map(|(offset, _)| offset).collect();
            let line_of = |offset| ends.partition_point(|end| *end < offset);
            for (pattern, is_group) in [(&language.test, false), (&language.group, true)] {
                for found in pattern.all_in(&code) {
                    outline.tests.extend(outline.test_at(language, &found, line_of, is_group));
                }
            }
        }
        outline
    }

    /// The tokens of each assertion in `lines`.
    pub(super) fn assertions(&self, lines: Range<usize>) -> Vec<String> {
        let mut all = Vec::new();
        for (number, line) in lines.clone().zip(self.source.at(lines)) {
            // A helper may be called `check`, and its definition asserts nothing.
            let defines = pattern!(r"(?:function|def|fn|func) $");
            let is_call = |found: &Captures| {
                !defines.is_match(line.code.get(..found.get_match().start()).unwrap_or_default())
            };
            for _ in self.assertion.all_in(&line.code).take(MAX_IN_LINE).filter(is_call) {
                let statement = self.source.at(self.source.statement(number));
                all.push(statement.iter().flat_map(Line::tokens).collect::<Vec<_>>().join(" "));
            }
        }
        all
    }

    /// A test reaches as far as the lines under it are indented.
    fn test_at(
        &self,
        language: &Language,
        found: &Captures,
        line_of: impl Fn(usize) -> usize,
        is_group: bool,
    ) -> Option<Test> {
        let (source, name) = (&self.source, found.iter().skip(1).flatten().next()?);
        let (first, named) = (line_of(found.get_match().start()), line_of(name.end()));
        // In Rust and Java the match starts at an attribute, and in JavaScript the name may have a
        // line of its own.
        let head = if source.lines.get(first)?.is_attribute() { named } else { first };
        let lines = source.with_attributes(head)..source.statement(head).end.max(named + 1);
        // A suite is not skipped because a test in it is.
        let is_suite = is_group && name.as_str() != "pytestmark";
        let own = source.code(first..if is_suite { named + 1 } else { lines.end });
        let attributes = source.code(lines.start..head);
        let body = named..if is_group { named } else { lines.end };
        let code = source.code(body.clone());
        let code = code.split_once(name.as_str()).map_or("", |(_, after_name)| after_name);
        let calls = pattern!(r"(?-u)(\w+\.)?(\w+)\(").captures_iter(code);
        let calls =
            calls.filter(|call| !call[0].starts_with("self.") && !self.assertion.is_in(&call[0]));
        let is_skipped = language.skip.is_in(&own)
            || language.skip.is_in(&attributes)
            || (!is_group && self.returns_early(head + 1..lines.end));
        Some(Test {
            name: name.as_str().to_owned(),
            lines,
            is_group,
            is_skipped,
            is_focused: language.focus.is_in(&own),
            assertions: self.assertions(body),
            words: words(code).map(str::to_owned).collect(),
            parameters: words(&attributes).map(str::to_owned).collect(),
            calls: calls.map(|call| call[2].to_owned()).collect(),
        })
    }

    /// Whether a test's body returns, under no condition, before an assertion.
    fn returns_early(&self, body: Range<usize>) -> bool {
        let bare_return = pattern!(r"^\s*return(?: None| true| True| Ok\(\(\)\))?;?\s*$");
        let lines = self.source.at(body.clone());
        let starts = self.source.statements(body.clone());
        let mut starts = starts.iter().map(|statement| statement.start - body.start);
        starts.any(|start| {
            lines.get(start).is_some_and(|line| bare_return.is_match(&line.code))
                && lines.iter().skip(start).any(|line| self.assertion.is_in(&line.code))
        })
    }
}

fn silencers(language: &Language, source: &Source) -> Vec<Silencer> {
    let mut all = Vec::new();
    for line in &source.lines {
        let searched = if language.silences_in_code { &line.code } else { &line.comments };
        for found in language.silencer.all_in(searched) {
            // Prose and strings that speak of a marker put other words or a quote before it.
            let before = searched.get(..found.get_match().start()).unwrap_or_default();
            let opener = before.rsplit(['#', '/', '*']).next().unwrap_or_default();
            if opener.trim().is_empty()
                || (found[0].starts_with(['#', '/']) && !before.contains(['`', '"']))
            {
                let marker = found[0].trim_start_matches(['/', ' ']).to_owned();
                all.push(Silencer { marker, line: squeeze(&line.text) });
            }
        }
    }
    all
}
