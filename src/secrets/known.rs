//! The secrets of each workspace, kept in memory alone.

use std::collections::{BTreeMap, HashSet};
use std::time::{Duration, Instant};

use aho_corasick::{AhoCorasick, MatchKind};

use super::values;
use crate::context::Context;
use crate::sys::text::{Digest, digest};
use crate::workspace::disk::{self, Stamp};
use crate::workspace::git::{Objects, Repo, Status};
use crate::workspace::walk::{Enter, Kind, Walk, WalkEntry};
use crate::workspace::{Cover, WalkScope, path};

const MAX_FILES: usize = 500;
const MAX_FILE_BYTES: usize = 1 << 20;
const MAX_VALUES: usize = 5000;
/// Folder entries in one search, for each folder that a glob starts from.
const MAX_ENTRIES: usize = 300_000;
/// A search that takes longer than this stands for `PAUSE` times as long as it took.
const QUICK: Duration = Duration::from_millis(5);
const PAUSE: u32 = 50;

pub(super) struct Secret {
    pub value: String,
    pub name: String,
    pub file: String,
}

#[derive(Default)]
pub(super) struct Known {
    /// Of the rules that the files were searched for.
    rules: Digest,
    search_again: Option<Instant>,
    /// Each file with its text. One that has gone stays, since its content may only have moved.
    files: BTreeMap<String, (Option<Stamp>, String)>,
    /// A limit was reached, so there may be more.
    pub is_incomplete: bool,
    pub secrets: Vec<Secret>,
    /// Finds the values of `secrets`, by their places.
    pub finder: Option<AhoCorasick>,
    /// The values that a tracked file holds, and the index for which that was found out.
    tracked: Option<(Option<Stamp>, HashSet<String>)>,
}

impl Known {
    pub(super) fn refresh(&mut self, cx: &Context) {
        let covers: Vec<_> = cx.project.secrets().collect();
        let lists = covers.iter().flat_map(|cover| [&cover.globs, &cover.except]);
        let rules = digest(lists.map(|globs| globs.patterns().join("\n")));
        if self.rules != rules {
            *self = Self { rules, ..Self::default() };
        }
        if self.search_again.is_none_or(|time| time <= Instant::now()) {
            let started = Instant::now();
            for cover in covers {
                self.search(cover);
            }
            let took = started.elapsed();
            self.search_again = (took > QUICK).then(|| Instant::now() + took * PAUSE);
        }
        let mut has_changed = false;
        for (file, (stamp, text)) in &mut self.files {
            let now = disk::stamp(&disk::resolve(file));
            if now.is_some() && now != *stamp {
                let bytes = disk::head(file, MAX_FILE_BYTES).unwrap_or_default();
                (*stamp, *text) = (now, String::from_utf8_lossy(&bytes).into_owned());
                has_changed = true;
            }
        }
        if has_changed {
            self.gather();
        }
    }

    fn search(&mut self, cover: &Cover) {
        let scope = WalkScope::of(Some(cover));
        for base in cover.bases() {
            let mut left = MAX_ENTRIES;
            let visit = |entry: &WalkEntry| {
                left = left.saturating_sub(1);
                if entry.kind == Kind::Folder && left > 0 {
                    return scope.enter(&entry.path, entry.depth);
                }
                if cover.covers(&entry.path) && disk::is_file(&entry.path) {
                    if self.files.len() < MAX_FILES {
                        self.files.entry(entry.path.clone()).or_default();
                    }
                    self.is_incomplete |= !self.files.contains_key(&entry.path);
                }
                Enter::No
            };
            let walked = Walk::default().run(&base, visit);
            self.is_incomplete |= walked.is_err() || left == 0;
        }
    }

    fn gather(&mut self) {
        let mut met = HashSet::new();
        let found = self.files.iter().flat_map(|(file, (_, text))| {
            values::in_text(text).into_iter().map(move |found| (file, found))
        });
        let secrets =
            found.filter(|(_, found)| met.insert(found.value)).map(|(file, found)| Secret {
                value: found.value.to_owned(),
                name: if found.name.is_empty() { path::name(file) } else { found.name }.to_owned(),
                file: file.clone(),
            });
        self.secrets = secrets.take(MAX_VALUES).collect();
        self.is_incomplete |= self.secrets.len() == MAX_VALUES;
        let values = self.secrets.iter().map(|secret| &secret.value);
        self.finder =
            AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(values).ok();
        self.tracked = None;
    }

    /// Whether one of `files` holds the value.
    pub(super) fn is_in(&self, secret: &Secret, files: &HashSet<String>) -> bool {
        let holds =
            |file| self.files.get(file).is_some_and(|(_, text)| text.contains(&secret.value));
        files.iter().any(holds)
    }

    /// The values that a file which git tracks holds too, and which are therefore no secret. This
    /// reads all that is staged, so it is asked only once a value has turned up.
    pub(super) fn tracked(&mut self, cx: &Context) -> HashSet<String> {
        let Some(repo) = Repo::around(&cx.workspace.real) else { return HashSet::new() };
        let stamp = disk::stamp(&repo.index_file());
        if let Some((_, values)) = self.tracked.as_ref().filter(|(read, _)| *read == stamp) {
            return values.clone();
        }
        let (objects, mut values) = (Objects::of(&repo), HashSet::new());
        let size_of = objects.sizes();
        for (name, blob) in
            Status::around(&repo.root).map(|status| status.staged).unwrap_or_default()
        {
            let is_small = size_of(blob.id).is_some_and(|size| size <= MAX_FILE_BYTES as u64);
            if is_small && !cx.project.hides(&path::child(&repo.root, &name)) {
                let bytes = objects.blob(blob.id).unwrap_or_default();
                let found = self.finder.iter().flat_map(|finder| finder.find_iter(&bytes));
                let found = found.filter_map(|one| self.secrets.get(one.pattern().as_usize()));
                values.extend(found.map(|secret| secret.value.clone()));
            }
        }
        self.tracked = Some((stamp, values.clone()));
        values
    }
}
