//! All that one engine knows of secrets, shared by its conversations and workspaces.

use std::collections::BTreeSet;
use std::sync::{
    Arc, LazyLock, Mutex, OnceLock, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard,
};
use std::time::Instant;

use super::committed::{Committed, Lookup};
use super::defaults::Defaults;
use super::names::NameKind;
use super::public::Public;
use super::search::{Extent, Search};
use super::sources::Sources;
use super::{Inventor, Masker, Secret, Version, files, names, replace, replaced};
use crate::config::data_dir::DataDir;
use crate::sys::bounded::Bounded;
use crate::sys::runtime::lock;
use crate::sys::text::{Digest, digest};
use crate::workspace::git::Repo;
use crate::workspace::{Cover, RealPath, disk, path, user_home};

/// Within a turn, the next search is due only after this many times as long as the last one took.
const PAUSE: u32 = 50;
/// A workspace that holds the home folder holds far more than one project.
const DEPTH_IN_HOME: usize = 3;

/// The moment at which a workspace may be searched for its secret files.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SearchTime {
    /// The person may have saved files since the last turn, so calls wait for this search.
    TurnStart,
    /// The model is being asked for its next step. No call waits for this search.
    StepStart,
    /// The files are needed now. They are searched for only if they never were, for these rules.
    Need,
}

#[derive(Default)]
struct OfWorkspace {
    sources: Mutex<Sources>,
    committed: Mutex<Committed>,
    defaults: Mutex<Defaults>,
    /// The digest of the rules that the last search was for, and when the next one is due.
    searched: Mutex<Option<(Digest, Instant)>>,
    /// Held during a search.
    searching: Mutex<()>,
    last_search: Mutex<Search>,
    replaced_are_learned: OnceLock<()>,
}

pub(crate) struct Secrets {
    /// The person's home folder.
    pub user_home: Option<String>,
    dsh_home: String,
    data_dir: Arc<DataDir>,
    masker: Arc<RwLock<Masker>>,
    /// dsh's variables, until they have been learned.
    environment: Mutex<Vec<(String, String)>>,
    /// `None` until the home folders are first read.
    home: Mutex<Option<Sources>>,
    workspaces: Mutex<Bounded<RealPath, Arc<OfWorkspace>, 16>>,
}

impl Secrets {
    /// It takes secrets from workspaces and from dsh's home alone.
    pub(crate) fn new(dsh_home: String, data_dir: Arc<DataDir>) -> Self {
        Self {
            user_home: None,
            dsh_home,
            data_dir,
            masker: Arc::default(),
            environment: Mutex::default(),
            home: Mutex::default(),
            workspaces: Mutex::default(),
        }
    }

    /// Has it take those of the person's home folder and of the environment too, and keep what it
    /// learns when the plugin is reloaded. This reads no file, so it may run on the event loop.
    pub(crate) fn serve_process(&mut self) {
        static LEARNED: LazyLock<Arc<RwLock<Masker>>> = LazyLock::new(Arc::default);
        let as_text = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        };
        self.user_home = Some(user_home());
        self.environment = Mutex::new(std::env::vars_os().filter_map(as_text).collect());
        self.masker = LEARNED.clone();
    }

    /// Ask this store nothing else while the guard is held, or it may wait for itself.
    pub(crate) fn masker(&self) -> RwLockReadGuard<'_, Masker> {
        self.masker.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn masker_mut(&self) -> RwLockWriteGuard<'_, Masker> {
        self.masker.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// `text` with a mask for each known secret and each known shape.
    pub(crate) fn mask(&self, text: String) -> String {
        let hits = self.masker().find(&text);
        if hits.is_empty() { text } else { replace(&text, hits) }
    }

    fn workspace(&self, root: &RealPath) -> Arc<OfWorkspace> {
        lock(&self.workspaces).get_or_insert_ref(root, Arc::default).clone()
    }

    /// Searches for the secret files of a workspace, if that is due at this `time`. `rules` are
    /// what `deny: read` covers.
    pub(crate) fn search(&self, root: &RealPath, rules: &[&Cover], time: SearchTime) {
        let workspace = self.workspace(root);
        let globs = rules.iter().flat_map(|cover| [&cover.globs, &cover.except]);
        let of_rules = digest(globs.map(|globs| globs.patterns().join("\n")));
        if time == SearchTime::TurnStart {
            *lock(&workspace.searched) = None;
        }
        let is_due = || {
            lock(&workspace.searched).as_ref().is_none_or(|(searched_for, due)| {
                *searched_for != of_rules || (time != SearchTime::Need && *due <= Instant::now())
            })
        };
        if !is_due() {
            return;
        }
        let _searching = lock(&workspace.searching);
        // The search that this one has waited for will usually do.
        if !is_due() {
            return;
        }
        let started = Instant::now();
        let is_home = self.user_home.as_ref().is_some_and(|home| root.holds(&disk::resolve(home)));
        let depth = if is_home { DEPTH_IN_HOME } else { usize::MAX };
        let mut search = Search::around(root, depth, rules);
        let found = search.look(Extent::Everywhere);
        lock(&workspace.sources).offer_all(root, &found, rules);
        *lock(&workspace.last_search) = search;
        *lock(&workspace.searched) = Some((of_rules, Instant::now() + started.elapsed() * PAUSE));
    }

    /// Follows the secret files within `extent` that are newer than the last search.
    pub(crate) fn find_new_files(&self, root: &RealPath, rules: &[&Cover], extent: Extent) {
        self.search(root, rules, SearchTime::Need);
        let workspace = self.workspace(root);
        // It is held until the files are followed, since another call's look would not find them.
        let mut search = lock(&workspace.last_search);
        let found = search.look(extent);
        lock(&workspace.sources).offer_all(root, &found, rules);
    }

    /// Learns the secrets in a workspace's secret files that have changed. A new one may be among
    /// `files`, or directly in one of `folders`. Says whether a limit has left any secret out.
    pub(crate) fn read_workspace(
        &self,
        root: &RealPath,
        rules: &[&Cover],
        (files, folders): (&[String], &[String]),
        inventor: Inventor,
    ) -> bool {
        self.search(root, rules, SearchTime::Need);
        let workspace = self.workspace(root);
        let mut sources = lock(&workspace.sources);
        sources.list(root, root, rules);
        for folder in folders {
            sources.list(root, folder, rules);
        }
        for file in files {
            sources.offer(root, file, rules);
        }
        self.read(&mut sources, inventor);
        sources.is_incomplete || self.masker().is_full
    }

    fn read(&self, sources: &mut Sources, inventor: Inventor) {
        sources.read_changed(|file, kind, bytes| {
            self.masker_mut().learn_file(file, kind, bytes, inventor);
        });
    }

    /// Stores that an agent has replaced these versions of secret files.
    pub(crate) fn note_replaced(&self, root: &RealPath, versions: Vec<Version>) {
        if !versions.is_empty() {
            replaced::add(&self.data_dir, root, versions);
        }
    }

    /// Learns the secrets of the versions that earlier processes have stored, if that has not been
    /// done. `copy_of` asks the ledger.
    pub(crate) fn learn_replaced(
        &self,
        root: &RealPath,
        rules: &[&Cover],
        copy_of: impl Fn(&Version) -> Option<Vec<u8>>,
    ) {
        self.workspace(root).replaced_are_learned.get_or_init(|| {
            for version in replaced::read(&self.data_dir, root) {
                let bytes = copy_of(&version).unwrap_or_default();
                self.learn_content(
                    &version.file,
                    files::kind_in(root, rules, &version.file),
                    &bytes,
                );
            }
        });
    }

    /// Learns the secrets in one version of a secret file.
    pub(crate) fn learn_content(&self, file: &str, kind: Option<files::FileKind>, bytes: &[u8]) {
        self.masker_mut().learn_file(file, kind, bytes, &|_| None);
    }

    pub(crate) fn learn_shape(&self, secret: &Secret, invented_in: Option<String>) {
        self.masker_mut().learn_shape(secret, invented_in);
    }

    /// Learns the secrets in the home folders and in dsh's environment. After the first time, it
    /// does so only if `again`.
    pub(crate) fn read_home(&self, again: bool, inventor: Inventor) {
        let mut home = lock(&self.home);
        if home.is_some() && !again {
            return;
        }
        let sources = home.get_or_insert_with(|| {
            let mut sources = Sources::default();
            for file in files::in_homes(self.user_home.as_deref(), &self.dsh_home) {
                sources.watch(file);
            }
            sources
        });
        if let Some(user_home) = &self.user_home {
            let folder = path::child(user_home, ".ssh");
            sources.list(&disk::resolve(&folder), &folder, &[]);
        }
        self.read(sources, inventor);
        let environment = std::mem::take(&mut *lock(&self.environment));
        let harmless =
            environment.iter().filter(|(name, _)| names::kind_of(name) == NameKind::Harmless);
        let public = Public::of(harmless.map(|(_, value)| value));
        for (name, value) in &environment {
            if names::is_secret_variable(name) {
                self.masker_mut().learn_variable(name, value, &public);
            }
        }
    }

    /// Notes the commits that have been made around `root` since the last time, and gives the files
    /// in which an agent's have added a secret.
    pub(crate) fn note_commits(&self, root: &RealPath, by_agent: bool) -> BTreeSet<String> {
        let workspace = self.workspace(root);
        let mut committed = lock(&workspace.committed);
        let Some(repo) = &Repo::around(root) else {
            committed.note_no_repository();
            return BTreeSet::new();
        };
        let lookup = Lookup::new(repo, &self.data_dir, Instant::now());
        committed.note_commits(&lookup, &self.masker(), &mut lock(&workspace.defaults), by_agent)
    }

    /// Whether the person has committed `value` as a default in the repository around `root`.
    pub(crate) fn is_default(&self, root: &RealPath, value: &str) -> bool {
        let Some(repo) = &Repo::around(root) else { return false };
        let (workspace, lookup) =
            (self.workspace(root), Lookup::new(repo, &self.data_dir, Instant::now()));
        let masker = self.masker();
        lock(&workspace.defaults).has(&lookup, &masker, repo.commit_of("HEAD"), value)
    }

    /// An agent has written `value` into a file of defaults. Unless it is one already, it does not
    /// become one, whoever commits that file.
    pub(crate) fn note_offered_as_default(&self, root: &RealPath, value: &str) {
        if !self.is_default(root, value) {
            Defaults::bar(&self.data_dir, value);
        }
    }

    /// Whether the person has committed `value` in the repository around `root`. `likely` are the
    /// files to look in first. The questions that began at one time share one limit on time.
    pub(crate) fn is_committed(
        &self,
        root: &RealPath,
        value: &str,
        likely: &[String],
        began: Instant,
    ) -> bool {
        let Some(repo) = &Repo::around(root) else { return false };
        let likely: Vec<_> = likely.iter().filter_map(|file| repo.name_of(file)).collect();
        let workspace = self.workspace(root);
        let mut committed = lock(&workspace.committed);
        let lookup = Lookup::new(repo, &self.data_dir, began);
        committed.is_by_person(&lookup, &self.masker(), value, &likely)
    }
}
