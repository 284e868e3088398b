//! One scan of a workspace, within the limit on files.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Instant, SystemTime};

use super::attribute::{Interval, RepoPosition};
use super::change::{CallInfo, Kept};
use super::coverage::Coverage;
use super::identify::{Identifying, Repos, Viewed};
use super::known_ids::KnownIds;
use super::tree::{Differences, FileState, Folder, Inherited, Lister};
use super::{Config, Tracker, prune};
use crate::config::store::StoredFile;
use crate::messages::{Text, ledger as say};
use crate::sys::private;
use crate::sys::runtime::{in_parallel, lock};
use crate::workspace::disk::{self, Stamp};
use crate::workspace::git::Repo;
use crate::workspace::git::ignores::Ignores;
use crate::workspace::{RealPath, RelPath, path, user_home};

/// The workspace at the last scan.
#[derive(Default)]
pub(super) struct Snapshot {
    pub tree: Folder,
    repos: BTreeMap<RelPath, RepoPosition>,
    /// When the last scan of any kind began, and the last whole one.
    pub scanned: Option<SystemTime>,
    pub scanned_whole: Option<SystemTime>,
    extent: Extent,
    generation: Option<Stamp>,
    known_ids: KnownIds,
    /// When to try a whole scan again, after one that met the limit.
    retry_at: Option<Instant>,
    /// The last call that began with a whole scan.
    last_call: CallInfo,
}

/// A scan that meets the limit is tried again once this many times its length have passed.
const RETRY_FACTOR: u32 = 20;

impl Snapshot {
    /// Has the next scan take in everything again: in each new turn, and whenever that costs
    /// little. Nothing may be running, or the files that come into view would pass for its work.
    pub(super) fn widen_if_due(&mut self, call: &CallInfo) {
        let is_new_turn = !call.shares_turn_with(&self.last_call);
        if self.retry_at.is_some_and(|time| is_new_turn || time <= Instant::now()) {
            (self.extent, self.retry_at) = (Extent::Everything, None);
        }
        self.last_call = call.clone();
    }
}

/// How much of the workspace a whole scan takes in.
#[derive(Clone, Copy, Default, PartialEq)]
enum Extent {
    #[default]
    Everything,
    /// With the ignored files it is past the limit, so those are followed only when named.
    NotIgnored,
    /// It is a home folder or past the limit: only what calls, rules and critical paths name.
    Protected,
    /// Even that is past the limit: only what calls name.
    Named,
}

impl Tracker {
    /// What keeps the ledger from following or copying all files.
    pub(super) fn limitations(&self, config: &Config) -> Vec<Text> {
        let cause =
            if self.is_home() { say::home_folder() } else { say::too_many_files(config.max_files) };
        let only_named = say::only_named(&*self.root, cause);
        let narrow = match lock(&self.seen).extent {
            Extent::Everything => None,
            Extent::NotIgnored => Some(say::too_many_ignored(config.max_files)),
            Extent::Protected => Some(only_named),
            Extent::Named => Some(Text::lines([only_named, say::unwatched()])),
        };
        let mut limitations = Vec::from_iter(narrow);
        if self.blobs.is_full.load(Ordering::Relaxed) {
            limitations.push(say::no_room());
        }
        if self.blobs.has_evicted.swap(false, Ordering::Relaxed) {
            limitations.push(say::evicted());
        }
        limitations
    }

    pub(super) fn follows_all_files(&self) -> bool {
        !self.is_home() && lock(&self.seen).extent == Extent::Everything
    }

    /// The person's home folder, one that holds it, or dsh's.
    fn is_home(&self) -> bool {
        self.root.name_of(&disk::resolve(&user_home())).is_some()
            || self.root == self.blobs.dsh_home()
    }

    /// Brings `seen` up to date, and gives what differed and how each repository has moved.
    pub(super) fn scan(
        &self,
        seen: &mut Snapshot,
        coverage: &Coverage,
        config: &Config,
    ) -> (Differences, BTreeMap<RelPath, Interval>) {
        let began = SystemTime::now();
        if coverage.whole && seen.scanned_whole.is_none() && self.is_home() {
            seen.extent = Extent::Protected;
        }
        let ids_file =
            StoredFile::at(&self.blobs.data_dir, path::child(&self.records.folder, "hashes"));
        if coverage.whole && seen.scanned_whole.is_none() {
            seen.known_ids = ids_file.read_cache().unwrap_or_default();
        }
        self.notice_pruning(seen);
        let repos = Repos { root: &self.root, met: Mutex::default() };
        let setting = self.setting_at_root(&repos);
        let found = Mutex::default();
        in_parallel(|| {
            self.list(seen, coverage, config, &repos, &setting, &found);
            if coverage.whole {
                self.share_out_budget(&mut seen.tree, config);
            }
            let identifying = Identifying {
                known_ids: &seen.known_ids,
                root: &self.root,
                coverage,
                repos: &repos,
                blobs: &self.blobs,
                config,
                began: disk::nanoseconds(began),
                found: &found,
            };
            identifying.identify(&mut seen.tree, &RelPath::default(), setting.repo.as_ref());
        });

        let interval = |(root, view)| {
            let interval = if coverage.whole {
                Interval::since(seen.repos.get(&root), view)
            } else {
                Interval::still(view)
            };
            (root, interval)
        };
        let met = std::mem::take(&mut *lock(&repos.met));
        let intervals: BTreeMap<_, _> = met.into_iter().map(interval).collect();
        seen.scanned = Some(began);
        if coverage.whole {
            seen.scanned_whole = Some(began);
            seen.known_ids.update(&mut seen.tree, &ids_file);
            seen.repos =
                intervals.iter().map(|(root, repo)| (root.clone(), repo.now.clone())).collect();
        }
        (std::mem::take(&mut *lock(&found)), intervals)
    }

    /// Ignored files are copied smallest first, within a quarter of the store.
    fn share_out_budget(&self, tree: &mut Folder, config: &Config) {
        let mut ignored = Vec::new();
        tree.each_file(&mut |file| {
            if file.ignored && file.stamp.size <= config.max_file_bytes {
                ignored.push(file);
            }
        });
        ignored.sort_by_key(|file| file.stamp.size);
        self.copies_ignored.fetch_or(config.copies && !ignored.is_empty(), Ordering::Relaxed);
        let mut total = 0;
        for file in ignored {
            total += file.stamp.size;
            file.is_over_budget = total > config.max_bytes / 4;
        }
    }

    /// Whether the person has yet to hear that ignored files are copied. Says so only once.
    pub(crate) fn copies_are_news(&self) -> bool {
        let marker = path::child(&self.blobs.store, "told-of-ignored");
        self.copies_ignored.load(Ordering::Relaxed)
            && !disk::exists(&marker)
            && private::open(marker).is_ok()
    }

    /// Lists as much as fits the limit on files.
    fn list(
        &self,
        seen: &mut Snapshot,
        coverage: &Coverage,
        config: &Config,
        repos: &Repos,
        setting: &Inherited,
        found: &Mutex<Differences>,
    ) {
        let worktrees = setting.repo.iter().flat_map(|view| view.repo.worktrees());
        let worktrees: Vec<_> = worktrees.filter_map(|root| self.root.name_of(&root)).collect();
        let began = Instant::now();
        loop {
            let narrowed = (seen.extent == Extent::Named).then(|| coverage.without_globs());
            let listing = Lister {
                root: &self.root,
                coverage: narrowed.as_ref().unwrap_or(coverage),
                everything: coverage.whole
                    && matches!(seen.extent, Extent::Everything | Extent::NotIgnored),
                follows_ignored: seen.extent == Extent::Everything,
                repos,
                worktrees: worktrees.clone(),
                dsh_home: self.root.name_of(&self.blobs.dsh_home()),
                max_files: config.max_files,
                followed: AtomicUsize::new(0),
                found,
            };
            listing.list(&mut seen.tree, setting.clone());
            if !listing.is_over_limit() || seen.extent == Extent::Named {
                return;
            }
            seen.tree.forget_unread();
            seen.retry_at = (!self.is_home()).then(|| began + began.elapsed() * RETRY_FACTOR);
            seen.extent = match seen.extent {
                Extent::Everything => Extent::NotIgnored,
                Extent::NotIgnored => Extent::Protected,
                Extent::Protected | Extent::Named => Extent::Named,
            };
        }
    }

    /// A workspace can be a folder of a repository, unless that repository ignores it.
    fn setting_at_root(&self, repos: &Repos) -> Inherited {
        let Some(repo) = Repo::around(&self.root) else { return Inherited::default() };
        let is_below = |folder: &RealPath| *folder != repo.root;
        let mut way_down = self.root.ancestors().take_while(is_below);
        if way_down.any(|folder| Ignores::above(&folder, &repo).ignores(&folder, true)) {
            return Inherited::default();
        }
        let (ignores, view) = (Ignores::above(&self.root, &repo), Viewed::new(repo));
        lock(&repos.met).insert(RelPath::default(), view.clone());
        Inherited { ignores, repo: Some(view), ..Inherited::default() }
    }

    /// Has a copy made again if any process has pruned it.
    fn notice_pruning(&self, seen: &mut Snapshot) {
        let generation = prune::generation(&self.blobs);
        if seen.generation == generation {
            return;
        }
        seen.generation = generation;
        seen.tree.each_file(&mut |file| {
            let lacks_copy = file.version.is_some_and(|version| match version.kept {
                Kept::Stored => !self.blobs.has(version.id),
                kept => kept == Kept::StoreFull,
            });
            if lacks_copy {
                file.status = FileState::Young;
            }
        });
    }
}
