//! Programs that pack, query and patch files.

use std::borrow::Cow;

use super::Transfer;
use super::table::Line;
use crate::effects::analysis::Analysis;
use crate::effects::value::{Kind, Stream, Word};
use crate::effects::{Change, Why, patch};
use crate::sys::text::pattern;
use crate::workspace::{Reach, disk, path};

/// Flags in the usual form, for the programs that have their own: `tar czf x` as `tar -c -z -f x`,
/// `tree -Lo 1 x` as `tree -L 1 -o x`, `xxd -ps` as `xxd -p`, and `findstr /C:x` as `findstr -cx`.
pub(super) fn dashed<'w>(name: &str, words: &'w [Word]) -> Cow<'w, [Word]> {
    let switch =
        |word: &Word| match word.text.strip_prefix('/').and_then(|rest| rest.split_at_checked(1)) {
            Some((letter, value)) if value.is_empty() || value.starts_with(':') => word
                .with_text(&format!("-{}{}", letter.to_lowercase(), value.trim_start_matches(':'))),
            _ => word.clone(),
        };
    match words.split_first() {
        Some(_) if name == "findstr" => words.iter().map(switch).collect(),
        Some((first, rest))
            if name == "tar" && first.kind == Kind::Literal && !first.text.starts_with('-') =>
        {
            let first = Word::literal(format!("-{}", first.text));
            unbundled(&[&[first], rest].concat(), "fCTX", 1).into()
        }
        Some(_) if name == "tree" => unbundled(words, "LIPoHT", usize::MAX).into(),
        Some(_) if name == "xxd" => words.iter().map(first_letter).collect(),
        // `git stash -u` is `git stash push -u`.
        Some((first, _)) if name == "git stash" && first.text.starts_with('-') => {
            [&[Word::literal("push")], words].concat().into()
        }
        Some((first, rest)) if name == "deno" && first.is("eval") => {
            [&[Word::literal("-e")], rest].concat().into()
        }
        // `cargo fmt -- --check` hands the flag on.
        Some(_) if name == "cargo fmt" => {
            words.iter().filter(|word| !word.is("--")).cloned().collect()
        }
        _ => Cow::Borrowed(words),
    }
}

/// In the first `bundles` bundles, each letter in `with_value` takes the next word.
fn unbundled(words: &[Word], with_value: &str, mut bundles: usize) -> Vec<Word> {
    let (mut rest, mut plain) = (words.iter().cloned(), Vec::new());
    while let Some(word) = rest.next() {
        let letters = word.exact().and_then(|text| text.strip_prefix('-')).unwrap_or_default();
        if bundles == 0 || letters.is_empty() || !letters.chars().all(char::is_alphabetic) {
            plain.push(word);
            continue;
        }
        bundles -= 1;
        for letter in letters.chars() {
            plain.push(Word::literal(format!("-{letter}")));
            plain.extend(with_value.contains(letter).then(|| rest.next()).flatten());
        }
    }
    plain
}

fn first_letter(word: &Word) -> Word {
    let letters = word
        .exact()
        .and_then(|text| text.strip_prefix('-'))
        .map(|text| text.trim_start_matches('-'));
    match letters
        .filter(|letters| letters.chars().all(|c| c.is_ascii_alphabetic()))
        .and_then(|letters| letters.get(..1))
    {
        Some(letter) => Word::literal(format!("-{letter}")),
        None => word.clone(),
    }
}

/// Reads folders with all that they hold, as an archiver does.
fn read_trees(analysis: &mut Analysis, line: &Line, places: &[Word]) {
    let excluded = line.values(&["--exclude", "-x"]).filter_map(Word::shape).map(str::to_owned);
    let how = Transfer { excluded: excluded.collect(), ..Transfer::default() };
    for place in places {
        analysis.read(&place.clone().with_set(how.tree(place)));
    }
}

pub(super) fn read_then_write(analysis: &mut Analysis, paths: &[Word]) {
    let Some((source, outputs)) = paths.split_first() else { return };
    analysis.read_all(std::slice::from_ref(source));
    // A second match of a glob would be the output file.
    let several = Some(source).filter(|word| word.kind != Kind::Literal);
    for output in outputs.iter().chain(several).filter(|word| !word.is("-")) {
        analysis.write_file(output);
    }
}

pub(super) fn tee(analysis: &mut Analysis, line: &Line, input: &Stream) {
    for file in &line.operands {
        analysis.write_file(file);
        analysis.note_content(file, input, line.has(&["-a", "--append"]));
    }
}

/// `chmod`, `chown` and `chgrp`: a mode or owner, which may look like a flag, and then files.
pub(super) fn chmod(analysis: &mut Analysis, words: &[Word]) {
    let is_flag = |word: &&Word| {
        word.text.starts_with("--")
            || word
                .text
                .strip_prefix('-')
                .is_some_and(|letters| letters.chars().all(|c| "Rvfch".contains(c)))
    };
    let recursive =
        words.iter().filter(is_flag).any(|flag| flag.text.contains('R') || flag.is("--recursive"));
    analysis.note(Why::Changes);
    for file in words.iter().filter(|word| !is_flag(word)).skip(1) {
        analysis.write(file, Change::Metadata, if recursive { Reach::Tree } else { Reach::Path });
    }
}

pub(super) fn compress(analysis: &mut Analysis, name: &str, line: &Line, packs: bool) {
    let suffix = [("bz", ".bz2"), ("bunz", ".bz2"), ("xz", ".xz")]
        .iter()
        .find(|(part, _)| name.contains(part))
        .map_or(".gz", |(_, suffix)| suffix);
    for place in &line.operands {
        let files = if line.has(&["-r"]) { place.tree() } else { place.selection() };
        let files = files.filter(|_| place.kind != Kind::Literal || analysis.is_folder_now(place));
        let file = place.clone().with_set(files.map(|files| files.keeping_files()));
        analysis.read(&file);
        if !line.has(&["-k", "--keep"]) {
            analysis.write(&file, Change::Removal, Reach::Path);
        }
        let made = match file.text.strip_suffix(suffix) {
            _ if packs => file.then(&Word::literal(suffix)),
            Some(unpacked) => file.with_text(unpacked),
            None => Word::unknown(),
        };
        analysis.write_file(&made);
    }
}

pub(super) fn dd(analysis: &mut Analysis, words: &[Word]) {
    for word in words {
        match word.text.split_once('=') {
            Some(("if", file)) => analysis.read(&word.with_text(file)),
            Some(("of", file)) => analysis.write_file(&word.with_text(file)),
            Some(_) => {}
            None => analysis.note(Why::Opaque),
        }
    }
}

/// `jq` and `yq`: a filter, then files.
pub(super) fn query(analysis: &mut Analysis, line: &Line, yaml: bool) {
    let mut operands = line.operands.as_slice();
    if let [first, rest @ ..] = operands
        && yaml
        && matches!(first.text.as_str(), "e" | "eval" | "ea" | "eval-all")
    {
        operands = rest;
    }
    // `--arg name value` leaves its value among the operands, before the filter or after it.
    let values = line.values(&["--arg", "--argjson"]).count();
    let filters = (values + usize::from(!line.has(&["-f", "--from-file"]))).min(operands.len());
    let reaches_out = |filter: &str| {
        let mut words = filter.split(|c: char| !c.is_alphanumeric() && !"._$\"".contains(c));
        words.any(|word| {
            ["env", "$ENV", "import", "include", "load", "strenv", "eval", "system"]
                .iter()
                .any(|name| word.starts_with(name))
        })
    };
    for (n, word) in operands.iter().enumerate() {
        // Which word is the filter is certain only without `--arg`, so a path-like word is judged
        // both ways.
        if n >= filters
            || word.text.starts_with(['/', '~'])
            || word.text.contains("../")
            || (yaml && operands.len() == 1 && !word.text.starts_with('.'))
        {
            analysis.read_all(std::slice::from_ref(word));
        }
        if n < filters && word.shape().is_none_or(reaches_out) {
            analysis.note(Why::Opaque);
        }
    }
    if yaml && line.has(&["-i", "--inplace", "--in-place"]) {
        analysis.note(Why::Changes);
        analysis.write_all(
            operands.get(filters..).unwrap_or_default(),
            Change::Content,
            Reach::Path,
        );
    }
}

/// `patch` and `git apply`: the diff names the files.
pub(super) fn patch(analysis: &mut Analysis, name: &str, line: &Line, input: &Stream) {
    let (named, diffs) =
        line.operands.split_at(usize::from(name == "patch").min(line.operands.len()));
    analysis.note(Why::Changes);
    if !named.is_empty() {
        return analysis.write_all(named, Change::Content, Reach::Path);
    }
    let strip = line
        .values(&["-p", "--strip"])
        .next()
        .and_then(|count| count.text.parse().ok())
        .unwrap_or(1);
    let file = diffs
        .first()
        .or(line.values(&["-i", "--input"]).next())
        .or(if let Stream::File(file) = input { Some(file) } else { None });
    let text = match (file, input) {
        (Some(file), _) => analysis
            .targets(file)
            .unwrap_or_default()
            .first()
            .and_then(|target| disk::read_text(&target.path, 4 << 20).ok()),
        (None, Stream::Text(text)) => Some(text.clone()),
        _ => None,
    };
    patch::follow(analysis, &text.unwrap_or_default(), strip);
}

pub(super) fn tar(analysis: &mut Analysis, line: &Line) {
    let archive = line.values(&["-f", "--file"]).next().filter(|file| !file.is("-"));
    // `host:file` is fetched over the network.
    if archive.is_some_and(|file| {
        file.text.contains(':') && !(analysis.workspace.windows && path::has_drive(&file.text))
    }) {
        analysis.note(Why::Network);
    }
    let packs = line.has(&["-c", "-r", "-u", "--create", "--append", "--update"]);
    if let Some(file) = archive {
        if packs {
            analysis.write_file(file);
        } else {
            analysis.read(file);
        };
    }
    for folder in line.values(&["-C", "--directory"]) {
        analysis.change_dir(folder);
    }
    if packs {
        read_trees(analysis, line, &line.operands);
        if line.has(&["--remove-files"]) {
            analysis.write_all(&line.operands, Change::Removal, Reach::Tree);
        }
    } else if line.has(&["-x", "--extract", "--get"]) && !line.has(&["-O", "--to-stdout"]) {
        unpack(analysis, &line.operands);
    }
}

pub(super) fn unzip(analysis: &mut Analysis, line: &Line) {
    let (archive, members) = line.operands.split_at(line.operands.len().min(1));
    analysis.read_all(archive);
    if !line.has(&["-l", "-t", "-p", "-Z", "-v"]) {
        for folder in line.values(&["-d"]) {
            analysis.change_dir(folder);
        }
        unpack(analysis, members);
    }
}

fn unpack(analysis: &mut Analysis, members: &[Word]) {
    analysis.note(Why::Opaque);
    let here = [Word::literal(".")];
    analysis.write_all(
        if members.is_empty() { &here } else { members },
        Change::Content,
        Reach::Within,
    );
}

pub(super) fn zip(analysis: &mut Analysis, line: &Line) {
    let (archive, files) = line.operands.split_at(line.operands.len().min(1));
    analysis.write_all(archive, Change::Content, Reach::Path);
    let is_recursive = line.has(&["-r"]);
    if is_recursive {
        read_trees(analysis, line, files);
    } else {
        analysis.read_all(files);
    }
    if line.has(&["-m", "--move"]) {
        analysis.write_all(
            files,
            Change::Removal,
            if is_recursive { Reach::Tree } else { Reach::Path },
        );
    }
}

/// `curl` and `wget`: the files that they save, by a flag or under the name in the address.
pub(super) fn download(analysis: &mut Analysis, name: &str, line: &Line) {
    let (flags, folder_flags): (&[_], &[_]) = match name {
        "curl" => (&["-o", "--output"], &["--output-dir"]),
        _ => (&["-O", "--output-document"], &["-P", "--directory-prefix"]),
    };
    let given = line.flags.iter().filter(|(flag, _)| !flags.contains(&flag.as_str()));
    for word in line.operands.iter().chain(given.filter_map(|(_, value)| value.as_ref())) {
        analysis.mention(word);
    }
    let mut files: Vec<_> = line.values(flags).filter(|file| !file.is("-")).cloned().collect();
    let uses_address = match name {
        "curl" => line.has(&["-O", "--remote-name"]),
        _ => !line.has(flags) && !line.has(&["--spider"]),
    };
    if uses_address {
        let last_part = |address: &Word| {
            let place = address.exact()?.split(['?', '#']).next()?.rsplit("://").next()?;
            let name = place.rsplit_once('/').map_or("", |(_, name)| name);
            Some(Word::literal(if name.is_empty() { "index.html" } else { name }))
        };
        files
            .extend(line.operands.iter().map(|word| last_part(word).unwrap_or_else(Word::unknown)));
    }
    // wget's folder is only for the names that it picks itself.
    let folder = line.values(folder_flags).last().filter(|_| name == "curl" || uses_address);
    for file in files {
        let in_folder = folder.map(|folder| folder.clone().then(&Word::literal("/")).then(&file));
        analysis.write_file(&in_folder.unwrap_or(file));
    }
}

/// The scripts that a program is given by its `script` column, or by its own command to read one.
pub(super) fn scripts(analysis: &mut Analysis, column: &str, line: &Line, input: &Stream) {
    let flags: Vec<_> = column.split_whitespace().collect();
    let mut files: Vec<_> = line.values(&flags).cloned().collect();
    if flags.contains(&"<") {
        let values = line.flags.iter().filter_map(|(_, value)| value.as_ref());
        let mut texts: Vec<_> =
            line.operands.iter().chain(values).filter_map(Word::exact).collect();
        match input {
            Stream::File(file) => files.push(file.clone()),
            Stream::Text(text) => texts.push(text),
            _ => {}
        }
        let include = pattern!(r#"(?m)^\s*(?:\.read|\\ir?|source)\s+['"]?([^\s;'"]+)"#);
        let included = texts.into_iter().flat_map(|text| include.captures_iter(text));
        files.extend(included.map(|found| Word::literal(&found[1])));
    }
    for file in files.iter().filter(|file| !file.is("-")) {
        analysis.run_file(file);
    }
}
