//! The git subcommands whose operands may be revisions or paths.

use super::table::Line;
use crate::effects::analysis::Analysis;
use crate::effects::value::{Kind, Word};
use crate::effects::{Change, Why};
use crate::workspace::{Reach, disk, path};

/// Revisions and paths to look at. A revision read as a path lies inside the workspace, so both are
/// harmless.
pub(super) fn pathspecs(analysis: &mut Analysis, line: &Line) {
    for word in line
        .operands
        .iter()
        .filter(|word| !word.text.starts_with(":!") && !word.text.starts_with(":(exclude"))
    {
        // `HEAD:src/a.ts` reads that file.
        let file = word
            .text
            .split_once(':')
            .filter(|_| !path::has_drive(&word.text))
            .map(|(_, file)| file.trim_start_matches('/'));
        analysis.read(&file.map_or_else(|| word.clone(), |file| word.with_text(file)));
    }
}

pub(super) fn restore(analysis: &mut Analysis, line: &Line) {
    if line.has(&["-S", "--staged"]) && !line.has(&["-W", "--worktree"]) {
        return;
    }
    put_back(analysis, &line.operands);
}

pub(super) fn checkout(analysis: &mut Analysis, line: &Line) {
    if let Some(dashes) = line.dashes {
        return put_back(analysis, line.operands.get(dashes..).unwrap_or_default());
    }
    if line.has(&["-b", "-B", "--orphan"]) {
        return;
    }
    // Only the first operand can be a branch.
    let branch = line.operands.first().is_some_and(|first| !names_a_file(analysis, first));
    put_back(analysis, line.operands.get(usize::from(branch)..).unwrap_or_default());
}

fn names_a_file(analysis: &Analysis, word: &Word) -> bool {
    let has_extension = path::extension(&word.text).starts_with(|c: char| c.is_ascii_alphabetic());
    let on_disk =
        analysis.targets(word).unwrap_or_default().iter().any(|target| disk::exists(&target.path));
    on_disk || word.kind == Kind::Glob || word.is(".") || (has_extension && analysis.is_imagined())
}

fn put_back(analysis: &mut Analysis, pathspecs: &[Word]) {
    for word in pathspecs {
        if word.text.starts_with(':') {
            analysis.note(Why::WritesUnknown);
        } else {
            analysis.write(&word.clone().expanded(), Change::Content, Reach::Tree);
        }
    }
}

pub(super) fn config(analysis: &mut Analysis, line: &Line) {
    let is_key = |word: &Word| word.kind == Kind::Literal && word.text.contains('.');
    let asks = line.has(&["-l", "--list", "--get", "--get-all", "--get-regexp"])
        || matches!(line.operands.as_slice(), [key] if is_key(key));
    if !asks {
        analysis.note(Why::Changes);
    } else if !line.has(&["--local"]) {
        // The person's own config file is read too, and may hold credentials.
        analysis.note(Why::ReadsOutside);
    }
}
