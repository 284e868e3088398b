//! Programs that copy, move, pack and patch files.

use std::borrow::Cow;

use super::table::{Line, Operands};
use crate::effects::analysis::Analysis;
use crate::effects::value::{Kind, Stream, Word};
use crate::effects::{Change, Why, patch};
use crate::workspace::{Reach, disk, path};

/// `tar czf x` as `tar -c -z -f x`, and `findstr /N /C:x` as `findstr -n -cx`.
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
            let mut rest = rest.iter().cloned();
            let mut dashed = Vec::new();
            for letter in first.text.chars() {
                dashed.push(Word::literal(format!("-{letter}")));
                dashed.extend("fCTX".contains(letter).then(|| rest.next()).flatten());
            }
            dashed.into_iter().chain(rest).collect()
        }
        _ => Cow::Borrowed(words),
    }
}

impl Analysis<'_> {
    /// Copies or moves `sources` to `destination`, which may be a folder to put them in.
    pub(in crate::effects) fn transfer(
        &mut self,
        sources: &[Word],
        destination: &Word,
        into: bool,
        moves: bool,
        reach: Reach,
    ) {
        for source in sources {
            self.read(source);
            if moves {
                self.write(source, Change::Removal, Reach::Tree);
            }
            let folder = || destination.clone().then(&Word::literal("/"));
            let target = match source.kind {
                _ if !into => destination.clone(),
                Kind::Literal | Kind::Glob => {
                    folder().then(&source.with_text(path::name(&source.text.replace('\\', "/"))))
                }
                _ => {
                    self.note(Why::WritesUnknown);
                    folder().then(&Word::new(Kind::Listed, "."))
                }
            };
            self.write(&target, Change::Content, reach);
        }
    }
}

pub(super) fn transfer(analysis: &mut Analysis, line: &Line, kind: Operands) {
    let folder = line.values(&["-t", "--target-directory"]).next();
    let here = Word::literal(".");
    let (destination, sources) = match (folder, line.operands.split_last()) {
        (Some(folder), _) => (folder, line.operands.as_slice()),
        (None, Some((_, []))) if kind == Operands::Link => (&here, line.operands.as_slice()),
        (None, Some((last, sources))) if !sources.is_empty() => (last, sources),
        _ => return analysis.note(Why::WritesUnknown),
    };
    let into = folder.is_some()
        || sources.len() > 1
        || (!line.has(&["-T", "--no-target-directory"]) && analysis.is_folder(destination));
    let recursive =
        kind == Operands::Move || line.has(&["-r", "-R", "-a", "--recursive", "--archive"]);
    analysis.transfer(
        sources,
        destination,
        into,
        kind == Operands::Move,
        if recursive { Reach::Within } else { Reach::Path },
    );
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
    for file in &line.operands {
        analysis.read(file);
        if !line.has(&["-k", "--keep"]) {
            analysis.write(
                file,
                Change::Removal,
                if line.has(&["-r"]) { Reach::Tree } else { Reach::Path },
            );
        }
        let unpacked = || {
            file.text.strip_suffix(suffix).map_or_else(Word::unknown, |text| file.with_text(text))
        };
        analysis.write_file(&if packs {
            file.clone().then(&Word::literal(suffix))
        } else {
            unpacked()
        });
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
        (Some(file), _) if analysis.may_be_slow() => analysis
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
        analysis.read_all(&line.operands);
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

pub(super) fn zip(analysis: &mut Analysis, operands: &[Word]) {
    let (archive, files) = operands.split_at(operands.len().min(1));
    analysis.write_all(archive, Change::Content, Reach::Path);
    analysis.read_all(files);
}
