//! Finds the tests and the silenced checks in a source file, by the patterns in `markers.toml`.

use std::sync::{LazyLock, OnceLock};

use regex::{Captures, Regex};
use serde::Deserialize;

use crate::sys::text::{pattern, squeeze};

/// A regular expression that is compiled on first use. An absent one matches nothing.
#[derive(Default, Deserialize)]
#[serde(from = "String")]
pub(crate) struct Pattern(String, OnceLock<Option<Regex>>);

impl From<String> for Pattern {
    fn from(source: String) -> Self {
        Self(source, OnceLock::new())
    }
}

impl Pattern {
    fn regex(&self) -> Option<&Regex> {
        self.1.get_or_init(|| Regex::new(&self.0).ok().filter(|_| !self.0.is_empty())).as_ref()
    }

    pub(super) fn is_in(&self, text: &str) -> bool {
        self.regex().is_some_and(|regex| regex.is_match(text))
    }

    pub(super) fn all_in<'t>(&self, text: &'t str) -> impl Iterator<Item = Captures<'t>> {
        self.regex().into_iter().flat_map(move |regex| regex.captures_iter(text))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Markers {
    /// The paths of files that hold a test's expected output.
    pub snapshots: Pattern,
    pub ci_files: Pattern,
    /// A line that lets a CI step fail, or keeps it from running.
    pub ci_excuses: Pattern,
    pub settings_files: Pattern,
    /// A setting in those that decides what a check runs or demands.
    pub settings: Pattern,
    language: Vec<Language>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Language {
    files: Pattern,
    /// The paths of those among them that can hold tests, if not all can.
    tests_in: Option<Pattern>,
    comments: String,
    strings: String,
    /// Where a test starts. The group that matches is its name.
    test: Pattern,
    /// The same for a suite, which can be skipped as a whole.
    group: Pattern,
    /// Searched for in a test, with the attributes above it.
    skip: Pattern,
    assertion: Pattern,
    /// What switches a checker off. It stands in a comment, unless `silences_in_code`.
    silencer: Pattern,
    silences_in_code: bool,
    #[serde(skip)]
    lexer: OnceLock<Pattern>,
}

#[expect(clippy::expect_used, reason = "the table is part of the source, and a test loads it")]
pub(super) static MARKERS: LazyLock<Markers> =
    LazyLock::new(|| toml::from_str(include_str!("markers.toml")).expect("a valid table"));

pub(super) struct Test {
    pub name: String,
    pub is_group: bool,
    pub is_skipped: bool,
    /// The lines that assert, once for each assertion.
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

#[derive(Default)]
pub(super) struct Outline {
    pub tests: Vec<Test>,
    pub silencers: Vec<Silencer>,
}

fn words(lines: &[&str]) -> Vec<String> {
    let all = lines.iter().flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'));
    all.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

impl Language {
    pub(super) fn of(file: &str) -> Option<&'static Self> {
        MARKERS.language.iter().find(|language| language.files.is_in(file))
    }

    pub(super) fn outline(&self, file: &str, text: &str) -> Outline {
        let text = text.replace("\r\n", "\n");
        let (code, comments) = self.split(&text);
        let mut outline = Outline::default();
        let silenced = if self.silences_in_code { &code } else { &comments };
        for (line, searched) in text.lines().zip(silenced.lines()) {
            for found in self.silencer.all_in(searched) {
                // Prose and strings that speak of a marker put other words or a quote before it.
                let before = searched.get(..found.get_match().start()).unwrap_or_default();
                let opener = before.rsplit(['#', '/', '*']).next().unwrap_or_default();
                if opener.trim().is_empty()
                    || (found[0].starts_with(['#', '/']) && !before.contains(['`', '"']))
                {
                    let marker = found[0].trim_start_matches(['/', ' ']).to_owned();
                    outline.silencers.push(Silencer { marker, line: squeeze(line) });
                }
            }
        }
        if self.tests_in.as_ref().is_none_or(|paths| paths.is_in(file)) {
            let tests = self.test.all_in(&code).map(|found| self.test_at(&code, &found, false));
            let groups = self.group.all_in(&code).map(|found| self.test_at(&code, &found, true));
            outline.tests = tests.chain(groups).flatten().collect();
        }
        outline
    }

    /// The code alone and the comments alone, each line for line. A string of several lines, which
    /// may hold any text, is left out of both.
    fn split(&self, text: &str) -> (String, String) {
        let lexer =
            self.lexer.get_or_init(|| format!("({})|(?:{})", self.comments, self.strings).into());
        let (mut code, mut comments, mut done) = (String::new(), String::new(), 0);
        let line_ends = |part: &str| "\n".repeat(part.matches('\n').count());
        for found in lexer.all_in(text) {
            let (whole, is_comment) = (found.get_match(), found.get(1).is_some());
            let before = text.get(done..whole.start()).unwrap_or_default();
            let (part, blank) = (whole.as_str(), line_ends(whole.as_str()));
            code += before;
            comments += &line_ends(before);
            match (is_comment, blank.is_empty()) {
                (true, _) => code += &blank,
                (false, true) => code += part,
                // What follows it must not pass for a line of its own.
                (false, false) => code.extend([&blank, &" ".repeat(80)].map(String::as_str)),
            }
            comments += if is_comment { part } else { &blank };
            done = whole.end();
        }
        (code + text.get(done..).unwrap_or_default(), comments)
    }

    /// A test reaches as far as the lines under it are indented.
    fn test_at(&self, code: &str, found: &Captures, is_group: bool) -> Option<Test> {
        let (start, name) = (found.get_match().start(), found.iter().skip(1).flatten().next()?);
        let depth = indent(found[0].lines().next()?);
        let head = code.get(start..name.end())?;
        let mut lines = code.get(name.end()..)?.lines();
        let mut body = vec![lines.next().unwrap_or_default()];
        for line in lines.filter(|line| !line.trim().is_empty()) {
            let goes_on =
                indent(line) > depth || line.trim_start().starts_with([')', ']', '}', '{']);
            if !goes_on || indent(line) < depth {
                break;
            }
            body.push(line);
        }
        let above = code.get(..start)?.lines().rev().take_while(|line| !line.trim().is_empty());
        let is_attribute = |line: &str| line.trim_start().starts_with(['@', '#']);
        let mut above: Vec<_> = above
            .take_while(|line| {
                indent(line) > depth
                    || (indent(line) == depth && (is_attribute(line) || line.trim() == ")"))
            })
            .collect();
        while above.last().is_some_and(|line| indent(line) != depth || !is_attribute(line)) {
            above.pop();
        }
        // A suite is not skipped because a test in it is.
        let own = if is_group && name.as_str() != "pytestmark" {
            body.first()?.to_string()
        } else {
            body.join("\n")
        };
        let is_skipped =
            self.skip.is_in(&format!("{head}{own}")) || self.skip.is_in(&above.join("\n"));
        body.retain(|_| !is_group);
        let assertions =
            body.iter().flat_map(|line| self.assertion.all_in(line).map(|_| squeeze(line)));
        let calls =
            body.iter().flat_map(|line| pattern!(r"(?-u)(\w+\.)?(\w+)\(").captures_iter(line));
        let calls =
            calls.filter(|call| !call[0].starts_with("self.") && !self.assertion.is_in(&call[0]));
        Some(Test {
            name: name.as_str().to_owned(),
            is_group,
            is_skipped,
            assertions: assertions.collect(),
            words: words(&body),
            parameters: words(&above),
            calls: calls.map(|call| call[2].to_owned()).collect(),
        })
    }
}

#[test]
fn each_pattern_compiles() {
    let Markers { snapshots, ci_files, ci_excuses, settings_files, settings, language } = &*MARKERS;
    let mut patterns = vec![snapshots, ci_files, ci_excuses, settings_files, settings];
    for one in language {
        one.split("");
        patterns.extend([
            &one.files,
            &one.test,
            &one.group,
            &one.skip,
            &one.assertion,
            &one.silencer,
        ]);
        patterns.extend(one.tests_in.iter().chain(one.lexer.get()));
    }
    for Pattern(source, _) in patterns {
        assert_eq!(Regex::new(source).err(), None, "{source}");
    }
}
