//! The cmdlets that list, make, move and remove files.

use std::fs::File;
use std::io::BufReader;

use super::cmdlets::CmdletKind;
use super::commands::BoundParameters;
use super::or_unknown;
use crate::effects::analysis::Analysis;
use crate::effects::cmd::as_glob;
use crate::effects::programs::{Transfer, cd, named, names_under};
use crate::effects::value::{Kind, Word};
use crate::effects::{Change, Why};
use crate::workspace::globs::{has_wildcard, name_matcher};
use crate::workspace::sets::{Landing, Selection, Test};
use crate::workspace::{Reach, disk, path};

const FILTERS: &[&str] = &["filter", "include"];
const MAX_ZIP_BYTES: u64 = 32 << 20;
const MAX_ZIP_ENTRIES: usize = 500;

pub(super) fn change_dir(analysis: &mut Analysis, does: CmdletKind, name: &str, paths: Vec<Word>) {
    let verb = match does {
        CmdletKind::PopDir => "popd",
        _ if name.starts_with("push") => "pushd",
        _ => "cd",
    };
    let plain = |word: Word| match word.kind {
        Kind::Glob if !word.text.contains(['*', '?']) => Word::literal(word.text),
        _ => word,
    };
    cd(analysis, verb, &paths.into_iter().map(plain).collect::<Vec<_>>());
    // A failed `cd` does not stop the script.
    if let Some(state) = analysis.failed_cd.take() {
        analysis.state.merge(state);
    }
}

/// The paths that a wildcard means to PowerShell and not to bash: those in another case, and those
/// whose name starts with a dot.
pub(super) fn other_matches(analysis: &Analysis, bound: &BoundParameters) -> Vec<Word> {
    // Windows hides no file for its name, but git hides its own folder.
    let is_hidden = |name: &str| {
        !bound.has(&["force", "hidden"])
            && if analysis.workspace.windows { name == ".git" } else { name.starts_with('.') }
    };
    let mut found = Vec::new();
    for word in bound.paths().iter().filter(|word| word.kind == Kind::Glob && word.set.is_none()) {
        let typed = word.text.replace('\\', "/");
        let (folder, glob) = typed.split_at(typed.rfind('/').map_or(0, |slash| slash + 1));
        if has_wildcard(folder) {
            continue;
        }
        let (to_powershell, to_bash) = (name_matcher(glob, true), name_matcher(glob, false));
        let is_known =
            |name: &str| to_bash(name) && (glob.starts_with('.') || !name.starts_with('.'));
        for place in analysis.targets(&Word::literal(format!("{folder}."))).into_iter().flatten() {
            let names = disk::names_in(&place.path).into_iter();
            let names =
                names.filter(|name| to_powershell(name) && !is_known(name) && !is_hidden(name));
            found.extend(names.map(|name| Word::literal(format!("{folder}{name}"))));
        }
    }
    found
}

/// What `filters`, `-Exclude`, `-File` and `-Directory` leave of a tree.
fn filtered(bound: &BoundParameters, filters: &[&str], mut tree: Selection) -> Selection {
    let any_of = |parameter| {
        // Windows matches `-Filter`, and PowerShell the others.
        let glob = if parameter == "filter" { as_glob } else { Word::clone };
        Test::Any(bound.words(&[parameter]).iter().map(|word| named(&glob(word))).collect())
    };
    for parameter in filters.iter().copied().filter(|name| bound.has(&[name])) {
        tree = tree.keeping(any_of(parameter));
    }
    if bound.has(&["file", "directory"]) {
        tree = tree.keeping(if bound.has(&["file"]) {
            Test::is_file()
        } else {
            Test::is_file().not()
        });
    }
    tree.keeping(any_of("exclude").not())
}

pub(super) fn remove(analysis: &mut Analysis, bound: &BoundParameters, paths: Vec<Word>) {
    let recurses = bound.has(&["recurse"]);
    for place in or_unknown(paths) {
        // `-Filter` is ignored for a file that is piped in or named in full.
        let is_file = bound.paths().is_empty()
            || (place.kind == Kind::Literal && !analysis.is_folder(&place));
        let filters = if is_file { &["include"] } else { FILTERS };
        if bound.has(filters) || bound.has(&["exclude"]) {
            let all = if recurses { place.tree() } else { place.selection() };
            let chosen = all.map(|all| filtered(bound, filters, all));
            analysis.write(&place.with_set(chosen), Change::Removal, Reach::Within);
        } else {
            analysis.write(
                &place,
                Change::Removal,
                if recurses { Reach::Tree } else { Reach::Path },
            );
        }
    }
}

pub(super) fn transfer(
    analysis: &mut Analysis,
    does: CmdletKind,
    bound: &BoundParameters,
    paths: Vec<Word>,
) {
    let destination = bound.words(&["destination"]).pop().unwrap_or_else(|| Word::literal("."));
    let moves = does == CmdletKind::Move;
    let how = Transfer {
        into: analysis.is_folder(&destination),
        moves,
        recursive: moves || bound.has(&["recurse"]),
        ..Transfer::default()
    };
    let paths = or_unknown(paths);
    analysis.transfer(&paths, &destination, &how);
    // Several files are all copied to the one name, unless it is a folder by then.
    let is_several = paths.len() > 1 || paths.iter().any(|path| path.kind != Kind::Literal);
    if is_several && !how.into && path::extension(&destination.text).is_empty() {
        analysis.transfer(&paths, &destination, &Transfer { into: true, ..how });
    }
}

/// `computed` is what a script block among the arguments yields.
pub(super) fn rename(
    analysis: &mut Analysis,
    bound: &BoundParameters,
    paths: Vec<Word>,
    computed: &[Word],
) {
    let new = bound.words(&["newname"]).pop().unwrap_or_else(Word::unknown);
    for old in &or_unknown(paths) {
        analysis.rename(old, &new);
    }
    // Of a block such as `{ $_.Name + '.old' }`.
    for names in
        computed.iter().filter(|word| word.set.as_ref().is_some_and(|set| set.lands.is_some()))
    {
        analysis.write_file(names);
    }
}

pub(super) fn archive(
    analysis: &mut Analysis,
    does: CmdletKind,
    bound: &BoundParameters,
    paths: &[Word],
) {
    for place in paths {
        analysis.read(&place.clone().with_set(place.tree()));
    }
    let destination = bound.words(&["destinationpath"]).pop();
    if does == CmdletKind::Unpack {
        for zip in or_unknown(paths.to_vec()) {
            unpack(analysis, &zip, destination.clone());
        }
        return;
    }
    let zip = destination.unwrap_or_else(Word::unknown);
    let extension = Word::literal(if stem(&zip).is_some() { "" } else { ".zip" });
    analysis.write_file(&zip.then(&extension));
}

/// A file's name without its extension, if it has one.
fn stem(file: &Word) -> Option<&str> {
    Some(file.text.rsplit(['/', '\\']).next()?.rsplit_once('.')?.0)
}

/// With no `folder`, it makes one that is named after the archive.
fn unpack(analysis: &mut Analysis, zip: &Word, folder: Option<Word>) {
    let name = stem(zip).filter(|_| zip.kind == Kind::Literal);
    let folder = folder.unwrap_or_else(|| Word::literal(name.unwrap_or(".")));
    analysis.write(&folder, Change::Content, Reach::Within);
    let files = analysis.targets(zip).into_iter().flatten();
    for entry in files.filter_map(|file| entries_of(&file.path)).flatten() {
        analysis.write_file(&folder.clone().then(&Word::literal(format!("/{entry}"))));
    }
}

/// The names of the files in a zip archive, if it is not large.
fn entries_of(file: &str) -> Option<Vec<String>> {
    disk::stamp(file).filter(|stamp| disk::is_file(file) && stamp.size <= MAX_ZIP_BYTES)?;
    let archive =
        zip::ZipArchive::new(BufReader::new(File::open(path::to_native(file)).ok()?)).ok()?;
    let names = archive.file_names().flatten().filter(|name| !name.ends_with(['/', '\\']));
    Some(names.take(MAX_ZIP_ENTRIES).map(String::from).collect())
}

pub(super) fn list(
    analysis: &mut Analysis,
    bound: &BoundParameters,
    mut folders: Vec<Word>,
) -> Vec<Word> {
    if folders.is_empty() {
        folders.push(Word::literal("."));
    }
    analysis.look_at_all(&folders);
    let filters = bound.words(FILTERS);
    if filters.iter().any(|filter| filter.shape().is_none_or(|text| text.contains(".."))) {
        analysis.note(Why::ReadsOutside);
    }
    let depth = if bound.has(&["recurse"]) { "**/" } else { "" };
    let exact = !bound.has(&["exclude", "directory", "depth", "attributes", "hidden"])
        && filters.len() <= 1;
    let item =
        |folder: &Word| match (folder.kind, filters.first().map_or("*", |filter| &filter.text)) {
            (Kind::Literal, filter)
                if exact
                    && !folder.text.contains("..")
                    && path::extension(&folder.text).is_empty() =>
            {
                Word::new(Kind::Glob, path::child(&folder.text, &format!("{depth}{filter}")))
            }
            (Kind::Glob, "*") if exact && depth.is_empty() => folder.clone(),
            _ => names_under(folder),
        };
    let found = |folder: &Word| {
        let tree = folder.tree()?;
        if folder.kind == Kind::Glob && !bound.has(&["recurse", "depth"]) {
            return folder.selection().map(|matches| filtered(bound, FILTERS, matches));
        }
        // With `-Recurse`, the last part of a glob is matched at any depth.
        let tree =
            match folder.text.replace('\\', "/").rsplit_once('/').unwrap_or((".", &folder.text)) {
                (root, glob)
                    if folder.kind == Kind::Glob && folder.set.is_none() && !root.contains('*') =>
                {
                    let name = Test::Name { glob: glob.to_owned(), any_case: true };
                    Selection::under(root).keeping(name)
                }
                _ => tree,
            };
        let inside = filtered(
            bound,
            FILTERS,
            tree.keeping(Test::Any(vec![Test::DepthFrom(1), Test::is_file()])),
        );
        Some(if bound.has(&["recurse", "depth"]) { inside } else { inside.down_to(1) })
    };
    folders.iter().map(|folder| item(folder).with_set(found(folder))).collect()
}

/// The files in which `Select-String` finds a match, since each match has its file as its `Path`.
pub(super) fn with_matches(bound: &BoundParameters, searched: &[Word]) -> Vec<Word> {
    let holds = match bound.words(&["pattern"]).as_slice() {
        [regex] if regex.kind == Kind::Literal && !bound.has(&["notmatch", "simplematch"]) => {
            // PowerShell takes the end off each line first, and reads UTF-16 too.
            Test::Any(vec![
                Test::Holds(format!("(?iR){}", regex.text)),
                Test::Holds(r"\x00".to_owned()),
            ])
        }
        _ => Test::Unknown,
    };
    let matching = |file: &Word| match file.selection() {
        Some(files) if !bound.has(&["raw", "quiet"]) => {
            let files = files.keeping_files().keeping(holds.clone());
            Word::new(Kind::Glob, &file.text).narrowed().with_set(Some(files))
        }
        _ => Word::unknown(),
    };
    or_unknown(searched.iter().map(matching).collect())
}

pub(super) fn new_item(
    analysis: &mut Analysis,
    name: &str,
    bound: &BoundParameters,
    mut paths: Vec<Word>,
) {
    let folder = name.starts_with('m')
        || bound.words(&["itemtype", "type"]).iter().any(|kind| kind.text.starts_with(['d', 'D']));
    // A file that is piped in gives only its name.
    if !bound.has(&["path", "name"]) {
        for word in &mut paths {
            let Some(files) = word.set.as_deref().cloned() else { continue };
            let here = Selection { lands: Some(Landing::Flat(".".to_owned())), ..files };
            *word = Word::new(Kind::Listed, ".").with_set(Some(here));
        }
    }
    if let Some(leaf) = bound.words(&["name"]).pop() {
        let parents = if paths.is_empty() { vec![Word::literal(".")] } else { paths };
        paths = parents
            .into_iter()
            .map(|parent| parent.then(&Word::literal("/")).then(&leaf))
            .collect();
    }
    analysis.write_all(
        &or_unknown(paths),
        if folder { Change::Folder } else { Change::Content },
        Reach::Path,
    );
}
