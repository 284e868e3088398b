//! Programs that search or list files: which files they open, and which names they print.

use super::names_under;
use super::table::Line;
use crate::effects::value::{Stream, Word};
use crate::workspace::git::Listing;
use crate::workspace::git::status::Untracked;
use crate::workspace::sets::{Selection, Test};
use crate::workspace::walk::Kind;

/// The files that a search opens, if it picks them by name. A search of a whole folder names none.
pub(super) fn searched(name: &str, line: &Line, paths: &[Word]) -> Vec<Word> {
    let picks =
        |glob: &Word| !glob.text.starts_with('!') && !glob.text.trim_matches(['*', '/']).is_empty();
    if line.filters.iter().any(picks) {
        each_place(paths, |place| opened(name, line, place))
    } else {
        Vec::new()
    }
}

/// The same, for a search tool of the host.
pub(in crate::effects) fn searched_by_tool(folder: &str, glob: &str) -> Vec<Word> {
    let line = Line { filters: vec![Word::literal(glob)], ..Line::default() };
    searched("rg", &line, &[Word::literal(folder)])
}

/// The names that the program prints.
pub(super) fn names(name: &str, line: &Line, paths: &[Word]) -> Vec<Word> {
    if let Some(subcommand) = name.strip_prefix("git ") {
        return vec![of_git(subcommand, line, paths)];
    }
    each_place(paths, |place| match name {
        "ls" | "dir" | "vdir" => listed(line, place),
        "fd" | "fdfind" => found_by_fd(line, place),
        _ => Some(opened(name, line, place)?.keeping(content_test(name, line))),
    })
}

/// What is left of a list of names after `grep`.
pub(super) fn filtered(name: &str, line: &Line, input: &Stream) -> Stream {
    let is_plain = name.ends_with("grep") && !line.has(&["-A", "-B", "-C", "--context"]);
    let (Stream::Words(words), Some(regex)) = (input, regex(name, line).filter(|_| is_plain))
    else {
        return input.narrowed();
    };
    let has = Test::ShownHas(regex);
    let test = if line.has(&["-v", "--invert-match"]) { has.not() } else { has };
    let keep = |word: Word| {
        let kept = word.set.as_deref().map(|set| set.clone().keeping(test.clone()));
        word.with_set(kept)
    };
    Stream::Words(words.iter().map(Word::narrowed).map(keep).collect())
}

fn each_place(paths: &[Word], select: impl Fn(&Word) -> Option<Selection>) -> Vec<Word> {
    if paths.is_empty() {
        // With no operand, names are printed without `./`.
        return vec![names_under(&Word::literal(".")).with_set(select(&Word::literal("")))];
    }
    paths.iter().map(|place| names_under(place).with_set(select(place))).collect()
}

fn hidden() -> Test {
    Test::name(".*")
}

fn texts<'a>(line: &'a Line, flags: &'a [&str]) -> impl Iterator<Item = &'a str> {
    line.values(flags).filter_map(Word::shape)
}

fn listed(line: &Line, place: &Word) -> Option<Selection> {
    if line.has(&["-d", "--directory"]) || place.set.is_some() {
        return place.selection();
    }
    let inside =
        place.tree()?.down_to(1).keeping(Test::Any(vec![Test::DepthFrom(1), Test::is_file()]));
    Some(if line.has(&["-A", "--almost-all"]) { inside } else { inside.without(hidden()) })
}

fn opened(name: &str, line: &Line, place: &Word) -> Option<Selection> {
    let mut files = place.tree()?.keeping_files();
    let globs = line.filters.iter().filter_map(Word::shape);
    let (unwanted, wanted): (Vec<_>, Vec<_>) = globs.partition(|glob| glob.starts_with('!'));
    let unwanted = unwanted.iter().map(|glob| glob.trim_start_matches('!'));
    for glob in unwanted.chain(texts(line, &["--exclude", "--exclude-dir"])) {
        files = files.without(Test::name_or_path(glob));
    }
    if name == "rg" {
        let plain = as_ripgrep_walks(line, files.clone());
        // A glob brings in a hidden or ignored file, and no such folder.
        files = if wanted.is_empty() { plain } else { Selection { picks: files.picks, ..plain } };
        files = files.keeping(of_types(line));
    } else if !line.has(&["-r", "-R", "--recursive", "--dereference-recursive", "-d"])
        && place.set.is_none()
    {
        files = files.down_to(0);
    }
    if !wanted.is_empty() {
        files = files.keeping(Test::Any(wanted.into_iter().map(Test::name_or_path).collect()));
    }
    Some(files)
}

/// `fd` walks the same way.
fn as_ripgrep_walks(line: &Line, mut tree: Selection) -> Selection {
    let unrestricted =
        line.flags.iter().filter(|(flag, _)| flag == "-u" || flag == "--unrestricted").count();
    if unrestricted == 0 && !line.has(&["--no-ignore", "--no-ignore-vcs", "-I"]) {
        tree = tree.obeying([".gitignore", ".ignore"]);
    }
    if unrestricted == 0 && !line.has(&["--hidden", "-.", "-H"]) {
        tree = tree.without(hidden());
    }
    tree
}

fn of_types(line: &Line) -> Test {
    let wanted: Vec<_> = texts(line, &["-t", "--type"]).collect();
    if wanted.is_empty() || line.has(&["--type-add"]) {
        return Test::Always;
    }
    let known = ignore::types::TypesBuilder::new().add_defaults().definitions();
    let chosen = known.iter().filter(|kind| wanted.contains(&kind.name()));
    Test::Any(chosen.flat_map(|kind| kind.globs()).map(|glob| Test::name(glob)).collect())
}

fn found_by_fd(line: &Line, place: &Word) -> Option<Selection> {
    let mut found = as_ripgrep_walks(line, place.tree()?).keeping(Test::DepthFrom(1));
    for glob in texts(line, &["-E", "--exclude"]) {
        found = found.without(Test::name_or_path(glob));
    }
    if let Some(depth) = texts(line, &["-d", "--max-depth"]).find_map(|depth| depth.parse().ok()) {
        found = found.down_to(depth);
    }
    let extension = |text: &str| Test::name(&format!("*.{}", text.trim_start_matches('.')));
    let kind = |text: &str| match text {
        "f" | "file" => Test::Is(Kind::File),
        "d" | "directory" => Test::Is(Kind::Folder),
        _ => Test::Unknown,
    };
    let extensions: Vec<_> = texts(line, &["-e", "--extension"]).map(extension).collect();
    for choices in [extensions, texts(line, &["-t", "--type"]).map(kind).collect()] {
        if !choices.is_empty() {
            found = found.keeping(Test::Any(choices));
        }
    }
    Some(found.keeping(match line.operands.first().and_then(Word::shape) {
        None => Test::Always,
        Some(_) if line.has(&["-p", "--full-path", "-F"]) => Test::Unknown,
        Some(glob) if line.has(&["-g", "--glob"]) => {
            Test::Name { glob: glob.to_owned(), any_case: true }
        }
        Some(regex) => Test::NameHas(format!("(?i){regex}")),
    }))
}

fn content_test(name: &str, line: &Line) -> Test {
    let turned = ["-L", "--files-without-match", "-v", "--invert-match", "--files", "-z", "-U"];
    regex(name, line)
        .filter(|_| name != "zgrep" && !line.has(&turned))
        .map_or(Test::Unknown, Test::Holds)
}

/// The search's patterns as one regex of the `regex` crate.
fn regex(name: &str, line: &Line) -> Option<String> {
    let mut patterns: Vec<_> = line.values(&["-e", "--regexp"]).collect();
    if line.has(&["-f", "--file", "--and", "--not"]) {
        return None;
    } else if patterns.is_empty() {
        patterns.push(line.operands.first()?);
    }
    let is_extended = matches!(name, "rg" | "egrep")
        || line.has(&["-E", "-P", "--extended-regexp", "--perl-regexp"]);
    let translate = |pattern: &str| match pattern {
        _ if name == "fgrep" || line.has(&["-F", "--fixed-strings"]) => regex::escape(pattern),
        _ if is_extended => pattern.to_owned(),
        _ => from_basic(pattern),
    };
    let texts: Option<Vec<_>> = patterns.iter().map(|word| word.exact()).collect();
    let choices: Vec<_> = texts?.iter().flat_map(|text| text.split('\n')).map(translate).collect();
    let is_smart = line.has(&["-S", "--smart-case"]);
    let case = if is_smart || line.has(&["-i", "--ignore-case"]) { "(?i)" } else { "" };
    let (start, end) = if line.has(&["-x", "--line-regexp"]) {
        ("^", "$")
    } else if line.has(&["-w", "--word-regexp"]) {
        (r"\b{start-half}", r"\b{end-half}")
    } else {
        ("", "")
    };
    Some(format!("{case}{start}(?:{}){end}", choices.join("|")))
}

/// In a basic regex, these marks are text unless a backslash comes first.
fn from_basic(pattern: &str) -> String {
    const MARKS: &str = "(){}|+?";
    let (mut regex, mut chars) = (String::new(), pattern.chars());
    while let Some(c) = chars.next() {
        match (c, if c == '\\' { chars.next() } else { None }) {
            (_, Some(mark)) if MARKS.contains(mark) => regex.push(mark),
            (_, Some(other)) => regex.extend([c, other]),
            (mark, None) if MARKS.contains(mark) => regex.extend(['\\', mark]),
            (other, None) => regex.push(other),
        }
    }
    regex
}

/// The tracked files that `pathspecs` name.
pub(super) fn tracked(line: &Line, pathspecs: &[Word]) -> Listing {
    Listing {
        tracked: true,
        untracked: line.has(&["--untracked"]).then_some(Untracked::NotIgnored),
        operands: pathspecs.iter().filter_map(Word::shape).map(str::to_owned).collect(),
        stays_here: true,
        ..Listing::default()
    }
}

pub(super) fn listed_by_git(listing: Listing) -> Selection {
    Selection { listing: Some(listing), ..Selection::default() }
}

fn of_git(subcommand: &str, line: &Line, paths: &[Word]) -> Word {
    let all = tracked(line, paths);
    let selection = match subcommand {
        "grep" => listed_by_git(all).keeping(content_test("git grep", line)),
        "ls-files" => {
            let modified = line.has(&["-m", "--modified", "-d", "--deleted"]);
            let untracked = line.has(&["-o", "--others"]).then(|| {
                if line.has(&["-i", "--ignored"]) {
                    Untracked::Ignored
                } else if line.has(&["--exclude-standard"]) {
                    Untracked::NotIgnored
                } else {
                    Untracked::All
                }
            });
            let tracked = line.has(&["-c", "--cached"]) || !(modified || untracked.is_some());
            listed_by_git(Listing { tracked, modified, untracked, ..all })
        }
        "diff" => {
            let staged = line.has(&["--cached", "--staged"]);
            listed_by_git(Listing {
                tracked: false,
                modified: true,
                staged,
                stays_here: false,
                ..all
            })
        }
        "check-ignore" => {
            listed_by_git(Listing { tracked: false, untracked: Some(Untracked::Ignored), ..all })
        }
        _ => listed_by_git(all),
    };
    let place = match paths {
        [only] => names_under(only),
        _ if paths.iter().any(|word| word.shape().is_none_or(|text| text.contains(".."))) => {
            Word::unknown()
        }
        _ => names_under(&Word::literal(".")),
    };
    place.with_set(Some(selection))
}
