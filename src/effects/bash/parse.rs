//! brush-parser, kept from the inputs on which it allocates without end or takes exponential time.

use brush_parser::ast::Program;
use brush_parser::word::{self, WordPiece, WordPieceWithSource};
use brush_parser::{
    ParseError, ParserOptions, Token, TokenizerError, parse_tokens, uncached_tokenize_str,
};

use crate::sys::parse_guard::{self, LimitExceeded};

/// Parentheses, `case` and substitutions: each level at least doubles the time to reject a broken
/// one.
const MAX_NESTING: usize = 8;
/// `${a[${a[…]}]}`: each level multiplies the time by 14.
const MAX_SUBSCRIPTS: usize = 3;

/// Counted from 1.
#[derive(Clone, Copy)]
pub(crate) struct Position {
    pub line: usize,
    pub column: usize,
}

pub(crate) struct Rejected {
    /// `None` at the end of the input.
    pub at: Option<Position>,
    pub message: String,
    /// The tags of the heredocs that the input ends in, one a line.
    pub open_heredocs: Option<String>,
}

fn rejected(error: &ParseError) -> Rejected {
    let (at, message) = match error {
        ParseError::ParsingNear(at) => (Some(at), "syntax error".to_owned()),
        ParseError::ParsingAtEndOfInput => {
            (None, "syntax error: unexpected end of file".to_owned())
        }
        ParseError::Tokenizing { inner, position } => (position.as_ref(), inner.to_string()),
    };
    let open_heredocs = match error {
        ParseError::Tokenizing {
            inner: TokenizerError::UnterminatedHereDocuments(tags, _),
            ..
        } => Some(tags.replace(", ", "\n").replace(['\'', '"', '\\'], "")),
        _ => None,
    };
    Rejected {
        at: at.map(|at| Position { line: at.line, column: at.column }),
        message,
        open_heredocs,
    }
}

pub(crate) fn program(text: &str) -> Result<Result<Program, Rejected>, LimitExceeded> {
    let options = ParserOptions::default();
    // With fewer than two newlines at the end, an empty heredoc tag makes the tokenizer allocate
    // for ever.
    let text = format!("{text}\n\n");
    limit_substitutions(&text)?;
    let tokens = match parse_guard::catch(|| {
        uncached_tokenize_str(&text, &options.tokenizer_options())
    })? {
        Ok(tokens) => tokens,
        Err(inner) => return Ok(Err(rejected(&ParseError::Tokenizing { inner, position: None }))),
    };
    limit_commands(&tokens)?;
    Ok(parse_guard::catch(|| parse_tokens(&tokens, &options))?.map_err(|error| rejected(&error)))
}

/// The tokenizer copies a substitution once for every level around it.
fn limit_substitutions(text: &str) -> Result<(), LimitExceeded> {
    let mut open = Vec::new();
    let mut last = ' ';
    for c in text.chars() {
        match c {
            '(' | '{' | '[' if last == '$' || !open.is_empty() => open.push(c),
            ')' | '}' | ']' => {
                open.pop();
            }
            _ => {}
        }
        if open.len() > 64 {
            return Err(LimitExceeded::TooDeep);
        }
        last = c;
    }
    Ok(())
}

fn limit_commands(tokens: &[Token]) -> Result<(), LimitExceeded> {
    // `(` for a parenthesis, `c` for a `case`, `b` for any other block.
    let mut open: Vec<char> = Vec::new();
    let mut starts_command = true;
    for token in tokens {
        let text = token.to_str();
        let operator = matches!(token, Token::Operator(..));
        let mut close = |kind| open.pop_if(|top| *top == kind);
        match text {
            ")" if operator => {
                close('(');
            }
            "esac" if starts_command => {
                close('c');
            }
            "}" | "fi" | "done" if starts_command => {
                close('b');
            }
            "(" if operator => open.push('('),
            "case" if starts_command => open.push('c'),
            "{" => open.push('b'),
            "if" | "for" | "while" | "until" if starts_command => open.push('b'),
            _ => {}
        }
        if open.len() > 4 * MAX_NESTING
            || open.iter().filter(|kind| **kind != 'b').count() > MAX_NESTING
        {
            return Err(LimitExceeded::TooDeep);
        }
        starts_command = operator
            || [
                "{", "}", "!", "if", "then", "else", "elif", "fi", "do", "done", "while", "until",
                "time", "in", "esac", "coproc",
            ]
            .contains(&text);
    }
    Ok(())
}

/// The parts of one word or heredoc body; `None` when the parser rejects it.
pub(crate) fn pieces(
    text: &str,
    heredoc: bool,
) -> Result<Option<Vec<WordPieceWithSource>>, LimitExceeded> {
    limit_word(text, heredoc)?;
    let options = ParserOptions::default();
    let parse = if heredoc { word::parse_heredoc } else { word::parse };
    Ok(parse_guard::catch(|| parse(text, &options))?.ok())
}

fn limit_word(text: &str, heredoc: bool) -> Result<(), LimitExceeded> {
    let mut open: Vec<char> = Vec::new();
    let (mut last, mut in_double_quotes) = (' ', heredoc);
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        match c {
            '\\' => {
                chars.next();
            }
            '"' if open.is_empty() && !heredoc => in_double_quotes = !in_double_quotes,
            '\'' if open.is_empty() && !in_double_quotes && last != '$' => {
                chars.find(|c| *c == '\'');
            }
            '(' | '{' | '[' if last == '$' || !open.is_empty() => open.push(c),
            '(' if !in_double_quotes => open.push(c),
            ')' => {
                open.pop_if(|top| *top == '(');
            }
            '}' => {
                open.pop_if(|top| *top == '{');
            }
            ']' => {
                open.pop_if(|top| *top == '[');
            }
            _ => {}
        }
        if open.len() > MAX_NESTING
            || open.iter().filter(|kind| **kind == '[').count() > MAX_SUBSCRIPTS
        {
            return Err(LimitExceeded::TooDeep);
        }
        last = c;
    }
    Ok(())
}

/// The scripts inside the `$( )` of a script's words, which the parser leaves as text.
pub(crate) fn substitutions(text: &str) -> Vec<String> {
    fn collect(pieces: Vec<WordPieceWithSource>, into: &mut Vec<String>) {
        for piece in pieces {
            match piece.piece {
                WordPiece::CommandSubstitution(script) => into.push(script),
                WordPiece::DoubleQuotedSequence(inner) => collect(inner, into),
                _ => {}
            }
        }
    }
    let tokens = uncached_tokenize_str(
        &format!("{text}\n\n"),
        &ParserOptions::default().tokenizer_options(),
    );
    let mut scripts = Vec::new();
    for token in tokens.iter().flatten().filter(|token| token.to_str().contains("$(")) {
        collect(pieces(token.to_str(), false).ok().flatten().unwrap_or_default(), &mut scripts);
    }
    scripts
}
