//! Expands a bash word as far as the text allows, and follows the commands nested in it.

use brush_parser::word::{
    Parameter, ParameterExpr, SpecialParameter, TildeExpr, WordPiece, WordPieceWithSource,
};

use super::parse;
use crate::effects::Why;
use crate::effects::analysis::{Analysis, Dialect};
use crate::effects::value::{Kind, Stream, Word};
use crate::workspace::{path, user_home};

const MAX_BRACE_WORDS: usize = 256;

/// `a{b,c}` as `ab` and `ac`; `None` past the limit.
fn braces(text: &str) -> Option<Vec<String>> {
    let (mut done, mut todo) = (Vec::new(), vec![text.to_owned()]);
    while let Some(word) = todo.pop() {
        match first_brace_group(&word) {
            Some(BraceGroup { before, choices, after }) => {
                todo.extend(choices.iter().rev().map(|choice| format!("{before}{choice}{after}")));
            }
            None => done.push(word),
        }
        if done.len() + todo.len() > MAX_BRACE_WORDS {
            return None;
        }
    }
    Some(done)
}

struct BraceGroup<'a> {
    before: &'a str,
    choices: Vec<String>,
    after: &'a str,
}

/// The first unquoted `{a,b}` or `{1..3}` to close. The parser's own brace grammar is exponential
/// on unclosed ones.
fn first_brace_group(word: &str) -> Option<BraceGroup<'_>> {
    let (mut open, mut quote, mut last) = (Vec::new(), None, ' ');
    let mut chars = word.char_indices();
    while let Some((at, c)) = chars.next() {
        match (quote, c) {
            (Some(opened), _) if opened == c => quote = None,
            (None | Some('"' | '`'), '\\') => {
                chars.next();
            }
            (Some(_), _) => {}
            (None, '\'' | '"' | '`') => quote = Some(c),
            (None, '{' | '(') => open.push((
                c == '(' || last == '$' || open.last().is_some_and(|(inert, _)| *inert),
                vec![at],
            )),
            (None, ',') => {
                if let Some((_, marks)) = open.last_mut() {
                    marks.push(at);
                }
            }
            (None, '}' | ')') => {
                if let Some((false, mut marks)) = open.pop() {
                    marks.push(at);
                    let parts = marks
                        .iter()
                        .zip(marks.iter().skip(1))
                        .filter_map(|(from, to)| word.get(from + 1..*to));
                    let parts: Vec<_> = parts.map(str::to_owned).collect();
                    let choices =
                        if let [only] = parts.as_slice() { sequence(only) } else { Some(parts) };
                    if let Some(choices) = choices {
                        let before = word.get(..*marks.first()?)?;
                        return Some(BraceGroup { before, choices, after: word.get(at + 1..)? });
                    }
                }
            }
            _ => {}
        }
        last = c;
    }
    None
}

fn sequence(range: &str) -> Option<Vec<String>> {
    let mut ends = range.split("..");
    let (from, to) = (ends.next()?, ends.next()?);
    if let (Ok(a), Ok(b)) = (from.parse::<i64>(), to.parse::<i64>()) {
        let width = if from.starts_with('0') { from.len() } else { 0 };
        return Some(
            (a.min(b)..=a.max(b))
                .take(MAX_BRACE_WORDS + 1)
                .map(|n| format!("{n:0width$}"))
                .collect(),
        );
    }
    let letter = |end: &str| end.parse::<char>().ok().filter(char::is_ascii_alphabetic);
    let (a, b) = (letter(from)?, letter(to)?);
    Some((a.min(b)..=a.max(b)).map(String::from).collect())
}

/// `${x%.ts}` and its kin, for the patterns that scripts use to take paths apart.
fn strip(value: &str, pattern: &str, suffix: bool, longest: bool) -> Option<String> {
    let fixed = if suffix { pattern.strip_suffix('*') } else { pattern.strip_prefix('*') };
    let text = fixed.unwrap_or(pattern);
    if text.contains(['*', '?', '[', '$', '\\', '"', '\'', '`']) {
        return None;
    }
    let kept = match (fixed.is_some(), suffix) {
        (false, true) => value.strip_suffix(text),
        (false, false) => value.strip_prefix(text),
        (true, _) => {
            let halves =
                if suffix == longest { value.split_once(text) } else { value.rsplit_once(text) };
            halves.map(|(before, after)| if suffix { before } else { after })
        }
    };
    Some(kept.unwrap_or(value).to_owned())
}

impl Analysis<'_> {
    /// The words that `text` becomes as an argument.
    pub(super) fn expand(&mut self, text: &str) -> Vec<Word> {
        if !self.spend(1) {
            return vec![Word::unknown()];
        }
        if !text.contains(['$', '`', '\'', '"', '\\', '~', '{', '(']) {
            return vec![Word::pattern(text)];
        }
        match if text.len() < 1024 {
            braces(text)
        } else {
            (!text.starts_with('{')).then(|| vec![text.to_owned()])
        } {
            Some(words) => words.iter().flat_map(|word| self.parts(word, false, false)).collect(),
            None => {
                self.parts(text, false, false);
                vec![if text.chars().all(|c| "{}.0123456789".contains(c)) {
                    Word::number()
                } else {
                    Word::unknown()
                }]
            }
        }
    }

    /// The value of `text` where the shell does not split it: assignments, `[[ ]]`, `case`.
    pub(super) fn expand_whole(&mut self, text: &str) -> Vec<Word> {
        self.parts(text, false, true)
    }

    pub(super) fn expand_heredoc(&mut self, body: &str) -> Vec<Word> {
        if body.contains(['$', '`']) {
            self.parts(body, true, true)
        } else {
            vec![Word::literal(body)]
        }
    }

    fn parts(&mut self, text: &str, heredoc: bool, quoted: bool) -> Vec<Word> {
        // The shell joins continued lines first, so `$\⏎(cmd)` runs.
        if text.contains("$\\\n") {
            self.note(Why::Opaque);
        }
        if self.may_parse(text) {
            match parse::pieces(text, heredoc) {
                Ok(Some(pieces)) => return self.join(text, &pieces, quoted),
                Ok(None) => self.note(Why::Opaque),
                Err(exceeded) => self.exceed(exceeded),
            }
        }
        vec![Word::unknown()]
    }

    fn join(&mut self, source: &str, pieces: &[WordPieceWithSource], quoted: bool) -> Vec<Word> {
        let values: Vec<_> = pieces.iter().map(|piece| self.piece(source, piece, quoted)).collect();
        if let [only] = values.as_slice() {
            return only.clone();
        }
        let single = |words: &Vec<Word>| match words.as_slice() {
            [] => Word::literal(""),
            [word] => word.clone(),
            _ => Word::unknown(),
        };
        vec![values.iter().fold(Word::literal(""), |word, next| word.then(&single(next)))]
    }

    fn piece(&mut self, source: &str, piece: &WordPieceWithSource, quoted: bool) -> Vec<Word> {
        let value = match &piece.piece {
            WordPiece::Text(text) => {
                // An opener that the parser took for text, or an extended glob, which can hide
                // `..`.
                if text.contains("$(")
                    || text.contains("${")
                    || text.contains("$[")
                    || text.contains('`')
                    || (!quoted && text.contains('('))
                {
                    self.note(Why::Opaque);
                }
                return vec![if quoted { Word::literal(text) } else { Word::pattern(text) }];
            }
            WordPiece::SingleQuotedText(text) => return vec![Word::literal(text)],
            WordPiece::AnsiCQuotedText(text) => {
                let text = text.replace("\\t", "\t").replace("\\n", "\n").replace("\\r", "\r");
                let plain = text.split('\\').next().unwrap_or_default();
                return vec![Word::new(
                    if plain == text { Kind::Literal } else { Kind::Partial },
                    plain,
                )];
            }
            WordPiece::EscapeSequence(text) => {
                return vec![Word::literal(text.get(1..).unwrap_or_default().replace('\n', ""))];
            }
            WordPiece::DoubleQuotedSequence(inner)
            | WordPiece::GettextDoubleQuotedSequence(inner) => {
                return self.join(source, inner, true);
            }
            WordPiece::TildeExpansion(TildeExpr::Home) => return self.variable("HOME"),
            WordPiece::TildeExpansion(_) => vec![Word::unknown()],
            WordPiece::ParameterExpansion(expression) => self.parameter(
                expression,
                source.get(piece.start_index..piece.end_index).unwrap_or_default(),
            ),
            WordPiece::CommandSubstitution(script) => self.substitute(script),
            WordPiece::BackquotedCommandSubstitution(script) => {
                if script.contains('\\') {
                    self.note(Why::Opaque);
                }
                self.substitute(&script.replace("\\`", "`").replace("\\$", "$"))
            }
            WordPiece::ArithmeticExpression(expression) => {
                self.arithmetic(&expression.value);
                vec![Word::number()]
            }
        };
        let settle = |word: Word| match word.kind {
            Kind::Unknown if quoted => vec![Word::new(Kind::Partial, "")],
            Kind::Partial if !quoted => vec![Word::unknown()],
            Kind::Literal if !quoted => word.text.split_whitespace().map(Word::pattern).collect(),
            _ => vec![word],
        };
        self.spend(value.iter().map(|word| word.text.len() / 16).sum());
        value.into_iter().flat_map(settle).collect()
    }

    fn substitute(&mut self, script: &str) -> Vec<Word> {
        match self.substitution(|this| this.script(Dialect::Bash, script, &Stream::Unknown)) {
            Stream::Text(text) => vec![Word::literal(text.trim_end_matches('\n'))],
            Stream::Nothing => vec![Word::unknown()],
            output => output.words(),
        }
    }

    pub(in crate::effects) fn variable(&self, name: &str) -> Vec<Word> {
        match (self.state.variables.get(name), name, self.state.dirs.as_slice()) {
            (Some(value), ..) => value.clone(),
            (None, "PWD" | "pwd", [dir])
                if name == "PWD" || self.dialect == Dialect::PowerShell =>
            {
                vec![Word::literal(dir)]
            }
            (None, "HOME", _) => vec![Word::literal(path::normalize(&user_home(), false))],
            (None, "RANDOM" | "SECONDS" | "LINENO", _) => vec![Word::number()],
            _ => vec![Word::unknown()],
        }
    }

    fn value_of(&mut self, parameter: &Parameter) -> Vec<Word> {
        match parameter {
            Parameter::Named(name) => {
                let mut value = self.variable(name);
                // The bare name of an array is its first item, but a listing keeps all of its
                // names.
                if value.len() > 1 && value.iter().all(|word| word.kind == Kind::Literal) {
                    value.truncate(1);
                }
                value
            }
            Parameter::NamedWithAllIndices { name, .. } => self.variable(name),
            Parameter::NamedWithIndex { name, index } => {
                self.arithmetic(index);
                let item = index
                    .parse()
                    .ok()
                    .and_then(|index: usize| self.variable(name).into_iter().nth(index));
                vec![item.unwrap_or_else(Word::unknown)]
            }
            Parameter::Positional(n) => self.variable(&n.to_string()),
            Parameter::Special(SpecialParameter::AllPositionalParameters { .. }) => {
                self.variable("@")
            }
            Parameter::Special(SpecialParameter::ShellName) => self.variable("0"),
            Parameter::Special(SpecialParameter::CurrentOptionFlags) => vec![Word::unknown()],
            // It is the shell's own job, and stands as a job is written.
            Parameter::Special(SpecialParameter::LastBackgroundProcessId) => {
                vec![Word::new(Kind::Numeric, "%1")]
            }
            Parameter::Special(_) => vec![Word::number()],
        }
    }

    fn parameter(&mut self, expression: &ParameterExpr, source: &str) -> Vec<Word> {
        use ParameterExpr as E;
        if let E::Parameter { parameter, indirect: false } = expression {
            let value = self.value_of(parameter);
            let Parameter::Named(name) = parameter else { return value };
            self.use_variable(name);
            return self.unless_unset(name, value);
        }
        // Whatever the operator, commands inside the braces run, in or out of single quotes.
        let inner = source.get(2..source.len().saturating_sub(1)).unwrap_or_default();
        self.expand_heredoc(inner);
        if inner.is_empty() || inner.contains("<(") || inner.contains(">(") {
            self.note(Why::Opaque);
        }
        let (parameter, edit) = match expression {
            E::ParameterLength { parameter, indirect: false } => {
                self.value_of(parameter);
                return vec![Word::number()];
            }
            E::RemoveSmallestSuffixPattern { parameter, indirect: false, pattern } => {
                (parameter, Some((pattern, true, false)))
            }
            E::RemoveLargestSuffixPattern { parameter, indirect: false, pattern } => {
                (parameter, Some((pattern, true, true)))
            }
            E::RemoveSmallestPrefixPattern { parameter, indirect: false, pattern } => {
                (parameter, Some((pattern, false, false)))
            }
            E::RemoveLargestPrefixPattern { parameter, indirect: false, pattern } => {
                (parameter, Some((pattern, false, true)))
            }
            E::Substring { parameter, indirect: false, offset, length } => {
                for bound in [Some(offset), length.as_ref()].into_iter().flatten() {
                    self.arithmetic(&bound.value);
                }
                (parameter, None)
            }
            E::UseDefaultValues { parameter, indirect: false, .. }
            | E::UseAlternativeValue { parameter, indirect: false, .. }
            | E::IndicateErrorIfNullOrUnset { parameter, indirect: false, .. }
            | E::ReplaceSubstring { parameter, indirect: false, .. }
            | E::UppercasePattern { parameter, indirect: false, .. }
            | E::LowercasePattern { parameter, indirect: false, .. } => (parameter, None),
            // Indirection and `@P` run code that a variable holds, and `:=` assigns.
            _ => {
                self.note(Why::Opaque);
                return vec![Word::unknown()];
            }
        };
        if let Parameter::Named(name) = parameter
            && !matches!(expression, E::UseAlternativeValue { .. })
        {
            self.use_variable(name);
        }
        let edited = match (self.value_of(parameter).as_slice(), edit) {
            ([word], Some((Some(pattern), suffix, longest))) if word.kind <= Kind::Glob => {
                strip(&word.text, pattern, suffix, longest).map(|text| word.with_text(&text))
            }
            _ => None,
        };
        vec![edited.unwrap_or_else(Word::unknown)]
    }

    /// Bash evaluates a variable's text as arithmetic, and a subscript in that text can run a
    /// command.
    /// So only numbers, and variables known to hold one, are harmless.
    pub(super) fn arithmetic(&mut self, expression: &str) {
        let expanded = self.expand_heredoc(expression);
        let harmless = |this: &Self, text: &str| {
            let comparisons = ["==", "!=", "<=", ">="]
                .iter()
                .fold(text.to_owned(), |text, operator| text.replace(operator, " "));
            let mut names = text
                .split(|c: char| " \t\n+-*/%()<>=!&|^~?:,".contains(c))
                .filter(|name| !name.is_empty());
            let number =
                |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
            let holds_number =
                |name| this.variable(name).iter().all(|word| word.shape().is_some_and(number));
            !comparisons.contains('=')
                && !text.contains("++")
                && !text.contains("--")
                && names.all(|name| number(name) || holds_number(name))
        };
        if !expanded.iter().all(|word| word.shape().is_some_and(|text| harmless(self, text))) {
            self.note(Why::Opaque);
        }
    }
}
