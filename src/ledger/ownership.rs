//! Whose work some files hold now.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use super::change::{Content, Origin};
use super::identify::Hashed;
use super::{Config, Owner, Tracker};
use crate::sys::runtime::lock;
use crate::workspace::git::ignores::Ignores;
use crate::workspace::git::{BlobId, Index, Objects, Repo};
use crate::workspace::{RealPath, RelPath, disk, path};

/// For more files than this, reading git's index is quicker than reading them.
const FEW: usize = 64;

pub(crate) struct FileOwnership {
    pub owner: Owner,
    /// git ignores it, or it lies among dependencies.
    pub is_ignored: bool,
    /// `None` if it is too large to be read, or cannot be.
    pub content: Option<BlobId>,
    /// git's id of what HEAD has under its name. It equals `content` only where git can give that
    /// content back, and so never in a SHA-256 repository.
    pub committed: Option<BlobId>,
    /// Without a repository, nothing is committed.
    pub is_in_repo: bool,
}

struct View {
    repo: Repo,
    objects: Objects,
    head: Option<BlobId>,
    index: OnceCell<Option<Index>>,
}

/// What holds for the files of one folder.
#[derive(Clone, Default)]
struct FolderFacts {
    /// A place in `Ownership::views`.
    view: Option<usize>,
    ignores: Ignores,
    is_ignored: bool,
}

/// Answers for one moment.
pub(crate) struct Ownership<'a> {
    tracker: &'a Tracker,
    config: &'a Config,
    views: Vec<View>,
    folders: HashMap<RelPath, FolderFacts>,
    asked: usize,
}

impl<'a> Ownership<'a> {
    pub(crate) fn new(tracker: &'a Tracker, config: &'a Config) -> Self {
        Self { tracker, config, views: Vec::new(), folders: HashMap::new(), asked: 0 }
    }

    /// Also for a file that does not exist.
    pub(crate) fn is_ignored(&mut self, name: &RelPath) -> bool {
        let folder = self.folder(&name.parents().next().unwrap_or_default());
        let file = self.tracker.file(name);
        (folder.is_ignored || folder.ignores.ignores(&file, false))
            && self.in_head(&folder, &file).is_none()
    }

    /// `None` if there is no such file.
    pub(crate) fn of(&mut self, name: &RelPath) -> Option<FileOwnership> {
        let file = self.tracker.file(name);
        let stamp = disk::stamp(&file).filter(|_| disk::is_file(&file))?;
        if self.asked == 0 {
            lock(&self.tracker.last_owners).catch_up(self.tracker);
        }
        self.asked += 1;
        let folder = self.folder(&name.parents().next().unwrap_or_default());
        let view = folder.view.and_then(|place| self.views.get(place));
        let is_small = stamp.size <= self.config.max_file_bytes;
        let staged = view.filter(|_| self.asked > FEW || !is_small).and_then(|view| {
            let index = view.index.get_or_init(|| Index::of(&view.repo)).as_ref()?;
            index.unchanged(view.repo.name_of(&file)?, &stamp)
        });
        let committed = self.in_head(&folder, &file);
        let is_committed = |id| {
            let is_same = |head: BlobId| {
                disk::head(&file, stamp.size as usize).is_ok_and(|bytes| head.is_id_of(&bytes))
            };
            committed.is_some_and(|head| head == id || is_same(head))
        };
        let limit = self.config.max_file_bytes;
        let read =
            || is_small.then(|| Hashed::read(&file, false, stamp.size, limit).ok()).flatten();
        let clean = staged.filter(|_| staged == committed);
        let shares_ids = view.is_some_and(|view| view.repo.shares_ledger_ids());
        let content = clean.filter(|_| shares_ids).or_else(|| Some(read()?.id));
        let owner = match content {
            _ if clean.is_some() => Owner::Committed,
            None => Owner::Person,
            Some(id) if is_committed(id) => Owner::Committed,
            Some(id) => lock(&self.tracker.last_owners).owner(name, id),
        };
        Some(FileOwnership {
            owner,
            content,
            committed,
            is_in_repo: view.is_some(),
            is_ignored: self.is_ignored(name),
        })
    }

    /// Whether this content was the person's uncommitted work when a call replaced it.
    pub(crate) fn was_persons(&self, id: BlobId) -> bool {
        let mut last_owners = lock(&self.tracker.last_owners);
        last_owners.catch_up(self.tracker);
        last_owners.was_persons(id)
    }

    fn in_head(&self, folder: &FolderFacts, file: &str) -> Option<BlobId> {
        let view = self.views.get(folder.view?)?;
        view.objects.file(view.head, view.repo.name_of(file)?)
    }

    fn folder(&mut self, name: &RelPath) -> FolderFacts {
        if let Some(known) = self.folders.get(name) {
            return known.clone();
        }
        let real = self.tracker.file(name);
        let repo = if name.is_root() { Repo::around(&real) } else { Repo::at(&real) };
        let mut folder = match repo {
            Some(repo) => self.open(repo, &real),
            None if name.is_root() => FolderFacts::default(),
            None => {
                let outer = self.folder(&name.parents().next().unwrap_or_default());
                let is_ignored = outer.is_ignored
                    || outer.ignores.ignores(&real, true)
                    || path::name(&real) == ".git"
                    || disk::is_dependency_folder(&real);
                FolderFacts { is_ignored, ..outer }
            }
        };
        folder.ignores = folder.ignores.enter(&real);
        self.folders.insert(name.clone(), folder.clone());
        folder
    }

    fn open(&mut self, repo: Repo, folder: &RealPath) -> FolderFacts {
        let ignores = Ignores::above(folder, &repo);
        let (objects, head) = (Objects::of(&repo), repo.commit_of("HEAD"));
        self.views.push(View { repo, objects, head, index: OnceCell::new() });
        FolderFacts { view: Some(self.views.len() - 1), ignores, is_ignored: false }
    }
}

/// Whose work the last recorded content of each file is.
#[derive(Default)]
pub(super) struct LastOwners {
    read: usize,
    latest: HashMap<RelPath, OwnedContent>,
    /// The person's content that calls have replaced.
    persons: HashSet<BlobId>,
}

struct OwnedContent {
    id: BlobId,
    owner: Owner,
}

impl LastOwners {
    pub(super) fn catch_up(&mut self, tracker: &Tracker) {
        for change in tracker.arrivals(&mut self.read).flat_map(|record| record.files) {
            let is_persons = |old: &Content| {
                matches!(old.owner, Owner::Person | Owner::Both) && old.version.size > 0
            };
            self.persons.extend(change.before.filter(is_persons).map(|old| old.version.id));
            match change.after.filter(|_| change.origin != Origin::Git) {
                Some(after) => {
                    let content = OwnedContent { id: after.version.id, owner: after.owner };
                    self.latest.insert(change.path, content);
                }
                None => {
                    self.latest.remove(&change.path);
                }
            }
        }
    }

    pub(super) fn was_persons(&self, id: BlobId) -> bool {
        self.persons.contains(&id)
    }

    /// For content that is not in HEAD.
    pub(super) fn owner(&self, file: &RelPath, id: BlobId) -> Owner {
        match self.latest.get(file) {
            Some(OwnedContent { id: written, owner })
                if *written == id && *owner != Owner::Committed =>
            {
                *owner
            }
            _ => Owner::Person,
        }
    }
}
