//! `find`: where it looks, which names it yields, and what it does with them.

use super::{names_under, wrappers};
use crate::effects::analysis::Analysis;
use crate::effects::value::{Kind, Stream, Word};
use crate::effects::{Change, Why};
use crate::workspace::{Reach, path};

#[rustfmt::skip]
const PLAIN: &[&str] = &[
    "(", ")", "-a", "-and", "-o", "-or", "-print", "-print0", "-depth", "-xdev", "-mount",
    "-noleaf", "-daystart", "-true",
];
#[rustfmt::skip]
const NARROWING: &[&str] = &[
    "!", "-not", "-prune", "-empty", "-quit", "-false", "-readable", "-writable", "-executable",
    "-nouser", "-nogroup", ",", "-ls",
];
#[rustfmt::skip]
const NARROWING_WITH_VALUE: &[&str] = &[
    "-iname", "-path", "-ipath", "-wholename", "-iwholename", "-regex", "-iregex", "-regextype",
    "-lname", "-maxdepth", "-mindepth", "-mtime", "-mmin", "-atime", "-amin", "-ctime", "-cmin",
    "-size", "-perm", "-user", "-group", "-uid", "-gid", "-links", "-inum", "-xtype", "-fstype",
    "-newermt", "-newerct", "-newerat", "-printf",
];

pub(super) fn follow(analysis: &mut Analysis, words: &[Word]) -> Stream {
    let words = words
        .get(
            words
                .iter()
                .take_while(|word| matches!(word.text.as_str(), "-P" | "-H" | "-E" | "-s" | "-x"))
                .count()..,
        )
        .unwrap_or_default();
    let starts_expression =
        |word: &Word| word.text.starts_with('-') || word.is("(") || word.is("!");
    let (roots, expression) =
        words.split_at(words.iter().position(starts_expression).unwrap_or(words.len()));
    let here = [Word::literal(".")];
    let roots = if roots.is_empty() { &here } else { roots };
    analysis.read_all(roots);
    if roots.iter().any(Word::may_be_any_flag) {
        analysis.note(Why::Opaque);
    }

    // `exact` holds while `-name` tests alone decide what is found.
    let (mut patterns, mut exact, mut deletes, mut prints_names) = (Vec::new(), true, false, true);
    let mut commands = Vec::new();
    let mut rest = expression.iter();
    while let Some(word) = rest.next() {
        match word.exact().unwrap_or_default() {
            "-name" => patterns.extend(rest.next()),
            "-type" => {
                exact &= rest.next().is_some_and(|kind| {
                    kind.is("f")
                        || !patterns.is_empty()
                        || expression.iter().any(|word| word.is("-name"))
                });
            }
            "-delete" => deletes = true,
            "-newer" | "-anewer" | "-cnewer" | "-samefile" => {
                if let Some(file) = rest.next() {
                    analysis.read(file);
                }
                exact = false;
            }
            action @ ("-fprint" | "-fprint0" | "-fls" | "-fprintf") => {
                if let Some(file) = rest.next() {
                    analysis.write_file(file);
                }
                if action == "-fprintf" {
                    rest.next();
                }
            }
            action @ ("-exec" | "-ok" | "-execdir" | "-okdir") => {
                let argv: Vec<_> = rest
                    .by_ref()
                    .take_while(|word| !word.is(";") && !word.is("+"))
                    .cloned()
                    .collect();
                commands.push((argv, action.ends_with("dir")));
                // An earlier command is a test for the later ones.
                exact &= commands.len() == 1;
            }
            test if PLAIN.contains(&test) => {}
            test if NARROWING.contains(&test) || NARROWING_WITH_VALUE.contains(&test) => {
                if NARROWING_WITH_VALUE.contains(&test)
                    && rest.next().is_some_and(|value| value.kind > Kind::Partial)
                {
                    analysis.note(Why::Opaque);
                }
                exact = false;
                prints_names &= !matches!(test, "-ls" | "-printf");
            }
            _ => {
                analysis.note(Why::Opaque);
                exact = false;
            }
        }
    }
    if patterns.iter().any(|pattern| pattern.kind > Kind::Partial) {
        analysis.note(Why::Opaque);
    }

    let everything = Word::literal("*");
    if patterns.is_empty() {
        patterns.push(&everything);
    }
    let name = |root: &Word, pattern: &Word| match (root.shape(), pattern.shape()) {
        (Some(root), Some(pattern)) if exact && !root.contains("..") => {
            Word::new(Kind::Glob, path::child(root, &format!("**/{pattern}")))
        }
        _ => names_under(root),
    };
    let mut names: Vec<_> = roots
        .iter()
        .flat_map(|root| patterns.iter().take(16).map(move |pattern| name(root, pattern)))
        .collect();
    names.dedup();
    if deletes {
        analysis.write_all(&names, Change::Removal, Reach::Path);
    }
    let mut output = if commands.is_empty() && prints_names {
        Stream::Words(names.clone())
    } else {
        Stream::Nothing
    };
    for (argv, elsewhere) in &commands {
        // There, every other relative path means something else.
        if *elsewhere && argv.iter().skip(1).any(|word| word.text.contains("..")) {
            analysis.note(Why::Opaque);
        }
        for name in &names {
            output = output.then(
                analysis
                    .apart(|child| child.run(&wrappers::fill(argv, "{}", name), &Stream::Unknown)),
            );
        }
    }
    if output == Stream::Nothing || expression.iter().any(|word| word.is("-printf")) {
        Stream::Unknown
    } else {
        output
    }
}
