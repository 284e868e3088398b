//! A text as lines, with its comments set apart and its statements told by their indentation.

use std::ops::Range;

use super::markers::{Language, MARKERS};
use crate::sys::text::pattern;

#[derive(Default)]
pub(super) struct Line {
    /// As it is in the file.
    pub text: String,
    /// Without comments.
    bare: String,
    /// Without comments, and without a string of several lines, which may hold any text.
    pub code: String,
    pub comments: String,
}

#[derive(Default)]
pub(super) struct Source {
    pub lines: Vec<Line>,
}

impl Line {
    pub(super) fn indent(&self) -> usize {
        self.code.len() - self.code.trim_start().len()
    }

    pub(super) fn is_blank(&self) -> bool {
        self.code.trim().is_empty()
    }

    pub(super) fn is_attribute(&self) -> bool {
        let code = self.code.trim_start();
        code.starts_with('@') || code.starts_with("#[")
    }

    /// Whether it belongs to a statement that began above it, with `depth` spaces of indentation.
    fn continues(&self, depth: usize) -> bool {
        let is_bracket = || self.code.trim_start().starts_with([')', ']', '}', '{']);
        self.is_blank() || self.indent() > depth || (self.indent() == depth && is_bracket())
    }

    /// Its words, strings and signs, less what a formatter may change. A string starts with `"`.
    pub(super) fn tokens(&self) -> Vec<String> {
        // This is the inside of a long string, where spaces and commas count.
        if self.is_blank() && !self.bare.trim().is_empty() {
            return vec![format!("\"{}", self.bare.trim())];
        }
        let token =
            pattern!(r#""((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|`([^`]*)`|(?-u:\w+)|[^\s,;]"#);
        let normal = |found: regex::Captures| match found.iter().skip(1).flatten().next() {
            Some(text) => format!("\"{}", text.as_str().replace("\\'", "'").replace("\\\"", "\"")),
            None => found[0].to_owned(),
        };
        token.captures_iter(&self.bare).map(normal).collect()
    }
}

/// The words in a text, also those in its strings.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

impl Source {
    /// With no language, all of the text counts as code.
    pub(super) fn new(language: Option<&Language>, text: &str) -> Self {
        let text = text.replace("\r\n", "\n");
        let [mut bare, mut code, mut comments] = [const { String::new() }; 3];
        let line_ends = |part: &str| "\n".repeat(part.matches('\n').count());
        let mut done = 0;
        for found in language.iter().flat_map(|language| language.lexer().all_in(&text)) {
            let (whole, is_comment) = (found.get_match(), found.get(1).is_some());
            let before = text.get(done..whole.start()).unwrap_or_default();
            let (part, blank) = (whole.as_str(), line_ends(whole.as_str()));
            code += before;
            let is_docstring = part.starts_with("\"\"\"")
                && before.trim_end_matches([' ', '\t']).ends_with('\n')
                && code.trim_end().ends_with(':');
            bare.extend([before, if is_comment || is_docstring { &blank } else { part }]);
            comments.extend([&*line_ends(before), if is_comment { part } else { &blank }]);
            if is_comment || is_docstring {
                code += &blank;
            } else if blank.is_empty() {
                code += part;
            } else {
                // What follows it must not pass for a line of its own.
                code.extend([&blank, &" ".repeat(80)].map(String::as_str));
            }
            done = whole.end();
        }
        let rest = text.get(done..).unwrap_or_default();
        let (bare, code) = (bare + rest, code + rest);
        let mut views = [&bare, &code, &comments].map(|view| view.split('\n'));
        let line = |text: &str| {
            let [bare, code, comments] =
                views.each_mut().map(|view| view.next().unwrap_or_default().to_owned());
            Line { text: text.to_owned(), bare, code, comments }
        };
        Self { lines: text.lines().map(line).collect() }
    }

    pub(super) fn at(&self, lines: Range<usize>) -> &[Line] {
        self.lines.get(lines).unwrap_or_default()
    }

    pub(super) fn all(&self) -> Range<usize> {
        0..self.lines.len()
    }

    pub(super) fn code(&self, lines: Range<usize>) -> String {
        self.at(lines).iter().map(|line| &*line.code).collect::<Vec<_>>().join("\n")
    }

    /// The statement that starts at line `start`, with all that is indented under it.
    pub(super) fn statement(&self, start: usize) -> Range<usize> {
        let depth = self.lines.get(start).map_or(0, Line::indent);
        let below = self.at(start + 1..self.lines.len());
        start..start + 1 + below.iter().take_while(|line| line.continues(depth)).count()
    }

    /// The first line of the attributes or decorators above line `start`, or else `start`.
    pub(super) fn with_attributes(&self, mut start: usize) -> usize {
        let depth = self.lines.get(start).map_or(0, Line::indent);
        while let Some(above) = self.at(0..start).iter().rposition(|line| !line.continues(depth))
            && self.lines.get(above).is_some_and(|one| one.indent() == depth && one.is_attribute())
        {
            start = above;
        }
        start
    }

    /// The statements in `scope`, each without the attributes above it.
    pub(super) fn statements(&self, scope: Range<usize>) -> Vec<Range<usize>> {
        let (mut all, mut next) = (Vec::new(), scope.start);
        while let Some(line) = self.lines.get(next).filter(|_| next < scope.end) {
            let statement = if line.is_blank() { next..next + 1 } else { self.statement(next) };
            next = statement.end;
            if !line.is_blank() && !line.is_attribute() {
                all.push(statement.start..next.min(scope.end));
            }
        }
        all
    }

    /// Line `number` and the lines that it is indented under, from the inside out.
    pub(super) fn enclosing(&self, number: usize) -> impl Iterator<Item = &Line> {
        let mut depth = usize::MAX;
        let mut above = self.at(0..number + 1).iter().rev();
        std::iter::from_fn(move || {
            let is_outer = |line: &&Line| !line.is_blank() && line.indent() < depth;
            let line = (depth > 0).then(|| above.find(is_outer))??;
            depth = line.indent();
            Some(line)
        })
    }

    /// The name that line `number` defines.
    pub(super) fn name_at(&self, number: usize) -> Option<&str> {
        MARKERS.definition.group_in(&self.lines.get(number)?.code)
    }
}
