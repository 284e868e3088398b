//! `sed`: its script can read, write and run things, and `-i` rewrites its files.

use std::iter::Peekable;
use std::str::Chars;

use super::table::Line;
use crate::effects::analysis::Analysis;
use crate::effects::value::{Kind, Word};
use crate::effects::{Change, Why};
use crate::workspace::Reach;

pub(super) fn follow(analysis: &mut Analysis, line: &Line) {
    let in_place = line.has(&["-i", "--in-place"]);
    let mut operands = line.operands.as_slice();
    // BSD sed takes the backup suffix as a word of its own.
    if let [suffix, rest @ ..] = operands
        && in_place
        && (suffix.is("") || suffix.is(".bak"))
    {
        operands = rest;
    }
    let mut scripts: Vec<_> = line.values(&["-e", "--expression"]).collect();
    if !line.has(&["-e", "--expression", "-f", "--file"])
        && let Some((script, files)) = operands.split_first()
    {
        scripts.push(script);
        operands = files;
    }
    let text = scripts.iter().map(|script| script.shape()).collect::<Option<Vec<_>>>();
    if text
        .and_then(|parts| SedScript(parts.join("\n").chars().peekable()).follow(analysis))
        .is_none()
    {
        analysis.note(Why::Opaque);
    }
    analysis.read_all(operands);
    if in_place {
        analysis.write_all(operands, Change::Content, Reach::Path);
        for suffix in line.values(&["-i", "--in-place"]).filter(|suffix| !suffix.is("")) {
            for file in operands.iter().filter(|file| file.kind == Kind::Literal) {
                analysis.write_file(&file.clone().then(suffix));
            }
        }
    }
}

struct SedScript<'a>(Peekable<Chars<'a>>);

impl SedScript<'_> {
    /// `None` for a command that runs something, and for anything not understood.
    fn follow(mut self, analysis: &mut Analysis) -> Option<()> {
        while let Some(command) = self.0.next() {
            match command {
                // Separators, line addresses and their modifiers, and the commands that take no
                // argument.
                _ if command.is_whitespace()
                    || command.is_ascii_digit()
                    || ";,$~+!{}IM=dDgGhHlnNpPqQxzF".contains(command) => {}
                '/' => self.delimited('/', true)?,
                '\\' => {
                    let delimiter = self.0.next()?;
                    self.delimited(delimiter, true)?;
                }
                's' | 'y' => {
                    let delimiter = self.0.next()?;
                    self.delimited(delimiter, command == 's')?;
                    self.delimited(delimiter, false)?;
                    while self
                        .0
                        .next_if(|flag| flag.is_ascii_digit() || "gpiImM ".contains(*flag))
                        .is_some()
                    {}
                }
                ':' | 'b' | 't' | 'T' => {
                    while self.0.next_if_eq(&' ').is_some() {}
                    while self.0.next_if(|c| *c != ';' && !c.is_whitespace()).is_some() {}
                }
                '#' => {
                    self.rest_of_line();
                }
                'a' | 'i' | 'c' => {
                    while self.rest_of_line().chars().rev().take_while(|c| *c == '\\').count() % 2
                        == 1
                    {}
                }
                'r' | 'R' => analysis.read(&Word::literal(self.rest_of_line().trim_start())),
                'w' | 'W' => analysis.write_file(&Word::literal(self.rest_of_line().trim_start())),
                _ => return None,
            }
        }
        Some(())
    }

    fn rest_of_line(&mut self) -> String {
        self.0.by_ref().take_while(|c| *c != '\n').collect()
    }

    fn delimited(&mut self, delimiter: char, regex: bool) -> Option<()> {
        loop {
            match self.0.next()? {
                c if c == delimiter => return Some(()),
                '\\' => {
                    self.0.next()?;
                }
                '[' if regex => self.bracket()?,
                _ => {}
            }
        }
    }

    /// Inside `[…]` the delimiter is an ordinary character.
    fn bracket(&mut self) -> Option<()> {
        self.0.next_if_eq(&'^');
        self.0.next_if_eq(&']');
        loop {
            match self.0.next()? {
                ']' => return Some(()),
                '[' if self.0.next_if(|c| ":.=".contains(*c)).is_some() => {
                    self.0.find(|c| *c == ']')?;
                }
                _ => {}
            }
        }
    }
}
