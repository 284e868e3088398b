//! The search of a whole workspace for its secret files.

use std::collections::BTreeMap;

use super::files;
use super::sources::settled;
use crate::sys::budget;
use crate::workspace::disk::{self, Stamp};
use crate::workspace::git::Repo;
use crate::workspace::walk::{Enter, Kind, Walk, WalkEntry};
use crate::workspace::{Cover, RealPath, WalkScope, path};

/// Folder entries in one walk.
const MAX_ENTRIES: usize = 500_000;

/// Where to look for files that are new since the last look.
#[derive(Clone, Copy)]
pub(crate) enum Extent<'a> {
    Everywhere,
    Beneath(&'a [RealPath]),
}

#[derive(Default)]
pub(super) struct Candidates {
    /// The files that may be secret files, the shallowest first.
    pub files: Vec<String>,
    /// A walk reached its limit, so there may be more.
    pub is_incomplete: bool,
}

/// A new file changes its folder's stamp. So once the folders have been listed, a later look costs
/// one `stat` for each, and lists only those that have changed.
#[derive(Default)]
pub(super) struct Search {
    areas: Vec<Area>,
}

struct Area {
    /// Without a rule, the well-known secret files are wanted.
    rule: Option<Cover>,
    folders: BTreeMap<String, Folder>,
}

#[derive(Clone, Copy)]
struct Folder {
    /// How many levels beneath it count.
    levels: usize,
    /// Its stamp when it was listed.
    stamp: Option<Stamp>,
}

impl Search {
    /// It will look down to `max_depth` beneath `root`, in the folders above it up to the root of
    /// its repository, and wherever one of `rules` reaches.
    pub(super) fn around(root: &RealPath, max_depth: usize, rules: &[&Cover]) -> Self {
        let start = |folder: String, levels| (folder, Folder { levels, stamp: None });
        let mut folders = BTreeMap::from([start(root.to_string(), max_depth)]);
        if let Some(repo) = Repo::around(root) {
            let above = root.ancestors().skip(1).take_while(|above| repo.root.holds(above));
            folders.extend(above.map(|above| start(above.to_string(), 1)));
            folders.extend([start(path::child(&repo.common_dir, "config"), 0)]);
        }
        let of_rules = rules.iter().map(|&cover| Area {
            rule: Some(cover.clone()),
            folders: cover.bases().into_iter().map(|base| start(base, usize::MAX)).collect(),
        });
        Self { areas: [Area { rule: None, folders }].into_iter().chain(of_rules).collect() }
    }

    /// The candidates in the folders that have changed since the last look, or were never listed.
    pub(super) fn look(&mut self, extent: Extent) -> Candidates {
        let mut found = Candidates::default();
        for area in &mut self.areas {
            for (start, levels) in area.changed(extent) {
                area.walk(&start, levels, &mut found);
            }
        }
        found.files.sort_by_cached_key(|file| file.matches('/').count());
        found
    }
}

impl Area {
    fn changed(&self, extent: Extent) -> Vec<(String, usize)> {
        let counts = |folder: &str| match extent {
            Extent::Everywhere => true,
            // A place that is itself new shows in the stamp of a folder above it.
            Extent::Beneath(places) => places.iter().any(|place| {
                path::relative(place, folder, false)
                    .or(path::relative(folder, place, false))
                    .is_some()
            }),
        };
        let changed = self.folders.iter().filter(|(folder, listed)| {
            counts(folder) && disk::stamp(folder).is_some_and(|now| Some(now) != listed.stamp)
        });
        changed.map(|(folder, listed)| (folder.clone(), listed.levels)).collect()
    }

    /// Lists `start`, and the folders beneath it that are not known yet.
    fn walk(&mut self, start: &str, levels: usize, found: &mut Candidates) {
        let (rule, folders) = (self.rule.as_ref(), &mut self.folders);
        let scope = rule.map(|cover| WalkScope::of(Some(cover)));
        let mut left = MAX_ENTRIES;
        let visit = |entry: &WalkEntry| {
            left = left.saturating_sub(1);
            let (file, name) = (&entry.path, path::name(&entry.path));
            if entry.kind != Kind::Folder {
                if rule.map_or_else(|| files::is_listed(file), |cover| cover.covers(file)) {
                    found.files.push(file.clone());
                }
                return Enter::No;
            }
            if name == ".git" {
                found.files.push(path::child(file, "config"));
            }
            let is_known = entry.depth > 0 && folders.contains_key(file);
            if is_known || left == 0 || entry.depth >= levels || name == "node_modules" {
                return Enter::No;
            }
            let enter = scope.as_ref().map_or(Enter::Usually, |rule| rule.enter(file, entry.depth));
            if enter != Enter::No {
                let stamp = disk::stamp(file).and_then(settled);
                folders.insert(file.clone(), Folder { levels: levels - entry.depth, stamp });
            }
            enter
        };
        let walked = budget::exempt(|| Walk::default().run(start, visit));
        found.is_incomplete |= walked.is_err() || left == 0;
    }
}
