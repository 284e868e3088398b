//! Copying, moving and linking: where each file lands.

use super::table::{Line, Operands};
use crate::effects::analysis::Analysis;
use crate::effects::value::{Kind, Word};
use crate::effects::{Change, Moved, Why};
use crate::workspace::sets::{Landing, Selection, Test};
use crate::workspace::{Reach, path};

#[derive(Default)]
pub(in crate::effects) struct Transfer {
    /// The destination is a folder to put the sources in.
    pub into: bool,
    pub moves: bool,
    pub recursive: bool,
    /// Globs for what is left behind.
    pub excluded: Vec<String>,
}

impl Transfer {
    /// `place` and what lies beneath it, without what is excluded.
    pub(super) fn tree(&self, place: &Word) -> Option<Selection> {
        let excluded = self.excluded.iter().map(|glob| Test::name_or_path(glob));
        Some(place.tree()?.without(Test::Any(excluded.collect())))
    }
}

impl Analysis<'_> {
    /// With a `name`, the destination is the folder in which the source gets that name.
    pub(super) fn move_away(&mut self, source: &Word, destination: &Word, name: Option<&str>) {
        let earlier = self.effects.writes.len();
        self.write(source, Change::Removal, Reach::Tree);
        let place = self.targets(destination).and_then(|targets| targets.into_iter().next());
        let to = place
            .map(|place| name.map_or(place.path.clone(), |name| path::child(&place.path, name)));
        for write in self.effects.writes.iter_mut().skip(earlier) {
            write.moved = Some(Moved { to: to.clone() });
        }
    }

    /// Gives `old` a new name in the same folder.
    pub(in crate::effects) fn rename(&mut self, old: &Word, new: &Word) {
        let beside = if new.text.contains(['/', '\\']) {
            new.clone()
        } else {
            old.clone().then(&Word::literal("/../")).then(new)
        };
        let how = Transfer { moves: true, recursive: true, ..Transfer::default() };
        self.transfer(std::slice::from_ref(old), &beside, &how);
    }

    pub(in crate::effects) fn transfer(
        &mut self,
        sources: &[Word],
        destination: &Word,
        how: &Transfer,
    ) {
        for source in sources {
            let is_many =
                source.kind == Kind::Glob || (how.recursive && self.is_folder_now(source));
            let files = if how.recursive { how.tree(source) } else { source.selection() };
            let files = files.filter(|_| is_many || source.set.is_some());
            self.read(&if how.moves {
                source.clone()
            } else {
                source.clone().with_set(files.clone())
            });

            let typed = source.text.replace('\\', "/");
            let name = path::name(&typed);
            if how.moves {
                self.move_away(source, destination, how.into.then_some(name));
            }
            let spelled = match source.kind {
                _ if !how.into => destination.clone(),
                Kind::Literal | Kind::Glob => {
                    destination.clone().then(&Word::literal("/")).then(&source.with_text(name))
                }
                _ => {
                    self.note(Why::WritesUnknown);
                    self.write(destination, Change::Content, Reach::Within);
                    if source.set.is_none() {
                        continue;
                    }
                    destination.clone()
                }
            };
            let landing =
                destination.exact().map(str::to_owned).and_then(|place| match &source.set {
                    Some(_) => how.into.then_some(Landing::Flat(place)),
                    None if how.into && !matches!(name, "." | "..") => Some(Landing::In(place)),
                    None => Some(Landing::As(place)),
                });
            let copies = files.zip(landing).map(|(files, landing)| Selection {
                lands: Some(landing),
                ..files.keeping_files()
            });
            let reach = if how.recursive { Reach::Within } else { Reach::Path };
            let target = if copies.is_some() { spelled.with_set(copies) } else { spelled };
            self.write(&target, Change::Content, reach);
        }
    }
}

pub(super) fn follow(analysis: &mut Analysis, name: &str, line: &Line, kind: Operands) {
    let folder = line.values(&["-t", "--target-directory"]).next();
    let here = Word::literal(".");
    let (destination, sources) = match (folder, line.operands.split_last()) {
        (Some(folder), _) => (folder, line.operands.as_slice()),
        (None, Some((_, []))) if kind == Operands::Link => (&here, line.operands.as_slice()),
        (None, Some((last, sources))) if !sources.is_empty() => (last, sources),
        // Several files may stand in one word, and the last of them is the destination.
        (None, Some((only, _))) if only.kind != Kind::Literal => {
            return analysis.write_file(only);
        }
        _ => return analysis.note(Why::WritesUnknown),
    };
    let moves = kind == Operands::Move;
    let copies_trees =
        kind == Operands::Copy && line.has(&["-r", "-R", "-a", "--recursive", "--archive"]);
    let is_folder = !line.has(&["-T", "--no-target-directory"]) && analysis.is_folder(destination);
    let excluded = line.values(&["--exclude"]).filter_map(Word::shape).map(str::to_owned);
    let mut how = Transfer {
        into: folder.is_some() || sources.len() > 1 || is_folder,
        moves,
        recursive: moves || copies_trees,
        excluded: excluded.filter(|_| !line.has(&["--include"])).collect(),
    };
    if name != "rsync" {
        return analysis.transfer(sources, destination, &how);
    }
    for source in sources {
        let whole = how.recursive && analysis.is_folder_now(source);
        // `a/` stands for what is in `a`.
        let contents = source.text.ends_with('/') || source.text.ends_with("/.") || source.is(".");
        how.into = !contents && (how.into || whole);
        analysis.transfer(std::slice::from_ref(source), destination, &how);
        if line.has(&["--remove-source-files"]) {
            analysis.move_away(&source.clone().with_set(how.tree(source)), destination, None);
        }
        if whole && line.flags.iter().any(|(flag, _)| flag.starts_with("--del")) {
            let name = if contents { "" } else { path::name(&source.text) };
            let mirror = destination.clone().then(&Word::literal(format!("/{name}")));
            let extra =
                how.tree(&mirror).map(|tree| tree.keeping(Test::AlsoIn(source.text.clone()).not()));
            analysis.write(&mirror.with_set(extra), Change::Removal, Reach::Within);
        }
    }
}
