//! Formatters and fixers: which files they rewrite, by the columns of their row.

use super::table::{Line, ProgramRow};
use crate::effects::Change;
use crate::effects::analysis::Analysis;
use crate::effects::value::{Kind, Word};
use crate::workspace::Reach;
use crate::workspace::sets::{Selection, Test};

const EXCLUDING: &[&str] = &["--exclude", "--extend-exclude", "--ignore-pattern", "--skip"];

/// Formatters pass over these, or lay them out as npm does.
const LEFT_ALONE: [&str; 2] = ["package-lock.json", "npm-shrinkwrap.json"];

pub(super) fn follow(analysis: &mut Analysis, row: &ProgramRow, line: &Line) {
    let (negated, mut places): (Vec<_>, Vec<_>) =
        line.operands.iter().cloned().partition(|word| word.text.starts_with('!'));
    if row.takes_no_paths || (places.is_empty() && row.starts_here) {
        places = vec![Word::literal(".")];
    }
    let excluded = line.values(EXCLUDING).chain(&negated).filter_map(Word::shape);
    let excluded = excluded.flat_map(|globs| globs.trim_start_matches('!').split(','));
    let excluded = Test::Any(excluded.chain(LEFT_ALONE).map(Test::name_or_path).collect());
    let types = row.types.split_whitespace().map(|kind| Test::name(&format!("*.{kind}")));
    let types = Test::is_file().and(Test::Any(types.collect()));

    for place in places.iter().filter(|place| !place.is("-")) {
        // `./...` is Go's way to say a whole folder.
        let place = match place.exact().and_then(|text| text.strip_suffix("/...")) {
            Some(folder) => Word::literal(folder),
            None => place.clone().expanded(),
        };
        if place.kind == Kind::Literal && !analysis.is_folder(&place) {
            analysis.write(&place, Change::Content, Reach::Within);
            continue;
        }
        let files = reached(&place).map(|files| {
            files
                .obeying(row.ignores.split_whitespace())
                .without(excluded.clone())
                .keeping(types.clone())
        });
        analysis.write(&place.with_set(files), Change::Content, Reach::Within);
    }
}

/// A glob is matched from its fixed folder, so that the ignore files on the way count.
fn reached(place: &Word) -> Option<Selection> {
    if place.kind != Kind::Glob || place.set.is_some() {
        return place.tree();
    }
    let fixed = place.text.split(['*', '?', '[', '{']).next().unwrap_or_default();
    let (folder, glob) = place.text.split_at(fixed.rfind('/').map_or(0, |slash| slash + 1));
    let matches = [glob.to_owned(), format!("{glob}/**")].map(Test::FromRoot);
    Some(Selection::under(folder).keeping(Test::Any(matches.into())))
}
