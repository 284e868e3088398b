//! One scan of a workspace, within the limit on files.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Instant, SystemTime};

use super::change::CallInfo;
use super::change_builder::{Interval, RepoPosition};
use super::copying::{Copying, Deleted};
use super::coverage::Coverage;
use super::identify::{CLOCK_TICK, Repos, ScannedRepo};
use super::known_ids::KnownIds;
use super::tree::{Differences, Folder, Inherited, Lister};
use super::{Config, Tracker, prune};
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
    store: StoreState,
    /// The next whole scan looks for each copy, and makes up for those that are missing.
    is_check_due: bool,
    /// When the last such check ended, in nanoseconds.
    checked: i64,
    known_ids: KnownIds,
    /// When to try a whole scan again, after one that met the limit.
    retry_at: Option<Instant>,
    /// The last call that began with a whole scan.
    last_call: CallInfo,
}

/// Differs once copies have been deleted: by a pruning in any process, or with their folder.
#[derive(Default, PartialEq)]
struct StoreState {
    generation: Option<Stamp>,
    /// The inode and the birth of the folder of copies.
    folder: Option<(u64, Option<i64>)>,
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
        // The person may have done anything to the store between two turns.
        self.is_check_due |= is_new_turn;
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
        limitations
    }

    pub(super) fn follows_all_files(&self) -> bool {
        !self.is_home() && lock(&self.seen).extent == Extent::Everything
    }

    /// The person's home folder, one that holds it, or dsh's.
    fn is_home(&self) -> bool {
        self.root.holds(&disk::resolve(&user_home())) || self.root == self.blobs.dsh_home()
    }

    /// Brings `seen` up to date, and gives what differed and how each repository has moved.
    pub(super) fn scan(
        &self,
        seen: &mut Snapshot,
        coverage: &Coverage,
        config: &Config,
    ) -> (Differences, BTreeMap<RelPath, Interval>) {
        let began = SystemTime::now();
        let is_first = coverage.whole && seen.scanned_whole.is_none();
        if is_first && self.is_home() {
            seen.extent = Extent::Protected;
        }
        if is_first {
            seen.known_ids = KnownIds::read(&self.blobs, &self.records);
        }
        let store = self.store_state();
        seen.is_check_due |= store != seen.store;
        let repos = Repos { root: &self.root, met: Mutex::default() };
        let setting = self.setting_at_root(&repos);
        let found = Mutex::default();
        in_parallel(|| {
            self.list(seen, coverage, config, &repos, &setting, &found);
            if coverage.whole {
                self.share_out_budget(&mut seen.tree, config);
            }
            let deleted = Deleted::among(&lock(&found));
            let copying = Copying {
                checks_copies: seen.is_check_due.then_some(seen.checked - CLOCK_TICK),
                deleted,
                known_ids: &seen.known_ids,
                root: &self.root,
                coverage,
                repos: &repos,
                blobs: &self.blobs,
                config,
                began: disk::nanoseconds(began),
                found: &found,
            };
            copying.run(&mut seen.tree, setting.repo.as_ref());
        });
        // This scan may have made the folder of copies.
        seen.store = StoreState { folder: self.store_state().folder, ..store };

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
            if std::mem::take(&mut seen.is_check_due) || is_first {
                seen.checked = disk::nanoseconds(SystemTime::now());
            }
            seen.known_ids.update(&mut seen.tree, &self.blobs, &self.records);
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
        let (ignores, view) = (Ignores::above(&self.root, &repo), ScannedRepo::new(repo));
        lock(&repos.met).insert(RelPath::default(), view.clone());
        Inherited { ignores, repo: Some(view), ..Inherited::default() }
    }

    fn store_state(&self) -> StoreState {
        let folder = self.blobs.folder();
        StoreState {
            generation: prune::generation(&self.blobs),
            folder: disk::stamp(&folder).map(|stamp| (stamp.inode, disk::born(&folder))),
        }
    }
}
