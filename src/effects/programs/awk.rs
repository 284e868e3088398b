//! `awk`: a program that only prints is a read; `>`, `|`, `getline` and `system` make it something
//! else.

use super::table::Line;
use crate::effects::analysis::Analysis;
use crate::effects::value::Word;
use crate::effects::{Change, Why};
use crate::workspace::Reach;

/// Looked for in strings and patterns too, so that misreading a `/` cannot hide one.
const REACHING_OUT: [&str; 6] = ["system", "getline", "ARGV", "ENVIRON", "SYMTAB", "extension"];

pub(super) fn follow(analysis: &mut Analysis, line: &Line) {
    let mut files = line.operands.as_slice();
    for script in line.values(&["-f", "--file"]) {
        analysis.run_file(script);
    }
    if !line.has(&["-f", "--file"])
        && let Some((program, rest)) = files.split_first()
    {
        if program.exact().and_then(|program| scan(analysis, program)).is_none() {
            analysis.note(Why::Opaque);
        }
        files = rest;
    }
    let assigns = |word: &Word| {
        word.text
            .split_once('=')
            .is_some_and(|(name, _)| name.chars().all(|c| c.is_alphanumeric() || c == '_'))
    };
    let files: Vec<_> = files.iter().filter(|word| !assigns(word)).cloned().collect();
    analysis.read_all(&files);
    if line.values(&["-i", "--include"]).any(|library| library.is("inplace")) {
        analysis.write_all(&files, Change::Content, Reach::Path);
    }
}

/// Records the files that `program` writes. `None` when it may do more than print and write those.
fn scan(analysis: &mut Analysis, program: &str) -> Option<()> {
    let mut harmless =
        !program.split(|c: char| !c.is_ascii_alphabetic()).any(|word| REACHING_OUT.contains(&word));
    let (mut printing, mut after_operand, mut depth) = (false, false, 0usize);
    let mut last = ' ';
    let mut chars = program.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            ' ' | '\t' => continue,
            '\\' => {
                chars.next();
                continue;
            }
            '#' => while chars.next_if(|c| *c != '\n').is_some() {},
            '"' => {
                quoted(&mut chars, '"')?;
            }
            '/' if !after_operand => {
                quoted(&mut chars, '/')?;
            }
            '(' | '[' => depth += 1,
            ')' | ']' => depth = depth.saturating_sub(1),
            '\n' if ",&|?:".contains(last) => continue,
            ';' | '\n' | '}' => printing = false,
            '|' if chars.next_if_eq(&'|').is_some() => {}
            '|' | '@' => harmless = false,
            '>' if printing && depth == 0 => {
                while chars.next_if(|c| *c == '>' || *c == ' ').is_some() {}
                let name = chars.next_if_eq(&'"').and_then(|_| quoted(&mut chars, '"'));
                while chars.next_if_eq(&' ').is_some() {}
                let whole = chars.peek().is_none_or(|c| ";\n}".contains(*c));
                analysis
                    .write_file(&name.filter(|_| whole).map_or_else(Word::unknown, Word::literal));
            }
            _ if c.is_alphabetic() || c == '_' => {
                let word: String = [c]
                    .into_iter()
                    .chain(std::iter::from_fn(|| {
                        chars.next_if(|c| c.is_alphanumeric() || *c == '_')
                    }))
                    .collect();
                printing |= matches!(word.as_str(), "print" | "printf");
                after_operand = !["print", "printf", "return", "else", "do", "in", "case"]
                    .contains(&word.as_str());
                last = c;
                continue;
            }
            _ => {}
        }
        let stepped = c == last && "+-".contains(c);
        after_operand =
            c.is_ascii_digit() || stepped || ")]\".".contains(c) || (c == '/' && !after_operand);
        last = c;
    }
    harmless.then_some(())
}

fn quoted(chars: &mut impl Iterator<Item = char>, close: char) -> Option<String> {
    let mut text = String::new();
    let mut in_class = false;
    loop {
        match chars.next().filter(|c| *c != '\n')? {
            c if c == close && !in_class => return Some(text),
            '\\' => text.push(chars.next()?),
            c => {
                in_class = close == '/' && (c == '[' || (in_class && c != ']'));
                text.push(c);
            }
        }
    }
}
