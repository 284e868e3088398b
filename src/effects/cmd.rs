//! `cmd /c`: always reviewed, and searched for the files that its common commands write.

use super::analysis::{Analysis, Dialect};
use super::programs::Transfer;
use super::value::{Kind, Stream, Word};
use super::{Change, RunMarks, Why};
use crate::sys::text::pattern;
use crate::workspace::Reach;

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
    let commands: Vec<_> = script.split(['&', '|', '\n']).collect();
    let marks = if commands.len() == 1 { analysis.marks } else { RunMarks::default() };
    for command in commands {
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
