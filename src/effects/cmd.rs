//! `cmd /c`: always reviewed, and searched for the files that its common commands write.

use super::analysis::{Analysis, Dialect};
use super::marks::{Operator, Pipefail};
use super::programs::Transfer;
use super::value::{Kind, Stream, Word};
use super::{Change, RunMarks, Why};
use crate::sys::text::pattern;
use crate::workspace::Reach;

/// The commands of a longer line get no marks.
const MAX_MARKED: usize = 64;

pub(super) fn follow(analysis: &mut Analysis, words: &[Word]) {
    analysis.note(Why::Opaque);
    let script: Vec<_> = words.iter().skip_while(|word| word.text.starts_with('/')).collect();
    let quote = |word: &&Word| match word.shape() {
        Some(text) if script.len() > 1 && text.contains(' ') => format!("\"{text}\""),
        Some(text) => text.to_owned(),
        None => "%unknown%".to_owned(),
    };
    let script = script.iter().map(quote).collect::<Vec<_>>().join(" ");
    // Its paths are spelled as PowerShell's are.
    let outer = std::mem::replace(&mut analysis.dialect, Dialect::PowerShell);
    let script = script.replace(">&", ">nul ");
    let separator = pattern!(r"&&|\|\||[&|\n]");
    let separators: Vec<_> = separator.find_iter(&script).map(|found| found.as_str()).collect();
    // The separators alone do not tell what runs when there are groups, escapes or conditions.
    // Unlike bash, cmd also reads `a || b && c` as `a || (b && c)`.
    let intricate =
        pattern!(r#"(?i-u)[(^\n]|"(?u:[^"])*[&|](?u:.)*"|\b(?:if|for|exit)\b|\|\|(?u:.)*&&"#);
    let is_plain = separators.len() < MAX_MARKED && !intricate.is_match(&script);
    for (index, command) in separator.split(&script).enumerate() {
        let marks = match separators.split_at_checked(index) {
            Some((before, after)) if is_plain => marks_between(analysis.marks, before, after),
            _ => RunMarks::default(),
        };
        let mut argv = Vec::new();
        for token in pattern!(r#"(\d?>>?\s*)?(?:"([^"]*)"|([^\s>]+))"#).captures_iter(command) {
            let text = token.get(2).or(token.get(3)).map_or("", |text| text.as_str());
            let word = if text.contains(['%', '^']) {
                Word::new(Kind::Partial, "./")
            } else {
                Word::pattern(text)
            };
            match token.get(1) {
                Some(_) if text.eq_ignore_ascii_case("nul") => {}
                Some(_) => analysis.write_file(&word),
                None => argv.push(word),
            }
        }
        analysis.marked(marks, |analysis| one_command(analysis, &argv));
    }
    analysis.dialect = outer;
}

/// The marks of a command that has these separators before and after it in the line.
fn marks_between(of_line: RunMarks, before: &[&str], after: &[&str]) -> RunMarks {
    let marks = if after.contains(&"&") { of_line.without_exit_code() } else { of_line };
    let in_chain = |separator: &&&str| **separator != "&";
    let parse = |separator: &&str| Operator::parse(separator);
    let mut operators: Vec<_> =
        before.iter().rev().take_while(in_chain).filter_map(parse).collect();
    operators.reverse();
    let index = operators.len();
    operators.extend(after.iter().take_while(in_chain).filter_map(parse));
    let marks_at = marks.in_chain(&operators);
    marks_at(index).in_pipe(after.first() != Some(&"|"), Pipefail::Off)
}

fn one_command(analysis: &mut Analysis, argv: &[Word]) {
    let Some((name, rest)) = argv.split_first() else { return };
    let is_switch = |word: &&Word| word.text.starts_with('/') && word.text.len() <= 3;
    let paths: Vec<_> = rest.iter().filter(|word| !is_switch(word)).cloned().collect();
    match (name.text.to_lowercase().as_str(), paths.as_slice()) {
        ("del" | "erase" | "rd" | "rmdir", _) => {
            analysis.write_all(&paths, Change::Removal, Reach::Tree);
        }
        ("md" | "mkdir", _) => analysis.write_all(&paths, Change::Folder, Reach::Path),
        ("type", _) => analysis.read_all(&paths),
        ("dir", _) => analysis.look_at_all(&paths),
        ("cd" | "chdir", [folder]) => analysis.change_dir(folder),
        (verb @ ("copy" | "xcopy" | "move"), [sources @ .., destination]) => {
            let into = analysis.is_folder(destination);
            let how =
                Transfer { into, moves: verb == "move", recursive: true, ..Transfer::default() };
            analysis.transfer(sources, destination, &how);
        }
        ("ren" | "rename", [old, new]) => analysis.rename(old, new),
        _ => {
            analysis.run(argv, &Stream::Unknown);
        }
    }
}
