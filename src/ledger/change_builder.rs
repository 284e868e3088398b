//! Turns the differences that a scan found into changes: whose content each was, and what git did.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::blobs::Blobs;
use super::change::{Content, FileChange, Kept, NewCommit, Origin, Owner, RefChange, Version};
use super::identify::{CLOCK_TICK, Hashed, RepoView};
use super::ownership::LastOwners;
use super::room::Need;
use super::tree::Difference;
use super::{Config, Tracker};
use crate::diff::merge;
use crate::sys::text::Digest;
use crate::workspace::disk::{self, Stamp};
use crate::workspace::git::refs::{Refs, STASH};
use crate::workspace::git::{BlobId, Move, with_crlf};
use crate::workspace::{RealPath, RelPath};

/// The reflog's words for the commands that bring other people's commits.
const BRINGING: [&str; 5] = ["pull", "merge", "rebase", "checkout", "clone"];

/// Its words for the commands that make a commit.
const COMMITTING: [&str; 4] = ["commit", "cherry-pick", "revert", "am"];
/// Of one call's commits, this many are recorded.
const MAX_COMMITS: usize = 200;

/// Where a repository stood at a scan.
#[derive(Clone, Default)]
pub(super) struct RepoPosition {
    branch: Option<String>,
    head: Option<BlobId>,
    reflog_length: u64,
    /// The other side of a merge or rebase that has stopped.
    merging: Option<BlobId>,
    stash: Option<BlobId>,
    refs: Arc<Refs>,
    index_stamp: Option<Stamp>,
    staged: Option<Digest>,
}

/// A repository between two scans.
pub(super) struct Interval {
    view: RepoView,
    /// `None` for one that is new.
    earlier: Option<RepoPosition>,
    pub now: RepoPosition,
    moves: Vec<Move>,
}

impl Interval {
    pub(super) fn since(earlier: Option<&RepoPosition>, view: RepoView) -> Self {
        let repo = &view.repo;
        let index_stamp = disk::stamp(&repo.index_file());
        let staged = match earlier {
            Some(earlier) if earlier.index_stamp == index_stamp => earlier.staged.clone(),
            _ => view.index().map(|index| index.digest()),
        };
        let now = RepoPosition {
            branch: Some(repo.branch()),
            head: view.head,
            reflog_length: repo.reflog_length(),
            merging: repo.merging(),
            refs: Refs::of(repo, earlier.map(|earlier| &earlier.refs)),
            stash: repo.commit_of(STASH),
            index_stamp,
            staged,
        };
        let moves = repo.moves_since("HEAD", earlier.map_or(0, |earlier| earlier.reflog_length));
        Self { earlier: earlier.cloned(), now, moves, view }
    }

    /// For a file tool's scan, across which git does nothing.
    pub(super) fn still(view: RepoView) -> Self {
        let now = RepoPosition { head: view.head, ..RepoPosition::default() };
        Self { earlier: Some(now.clone()), now, moves: Vec::new(), view }
    }

    pub(super) fn moved_head(&self) -> bool {
        self.earlier.as_ref().is_some_and(|earlier| {
            earlier.head != self.now.head || earlier.branch != self.now.branch
        })
    }

    pub(super) fn moved_index(&self) -> bool {
        self.earlier.as_ref().is_some_and(|earlier| {
            earlier.staged != self.now.staged || earlier.stash != self.now.stash
        })
    }

    /// Whether HEAD moved by ordinary commits alone, and the stash is as it was.
    pub(super) fn only_committed(&self) -> bool {
        let is_commit = |step: &Move| {
            ["commit:", "commit (initial):"].iter().any(|verb| step.message.starts_with(verb))
        };
        !self.moves.is_empty()
            && self.moves.iter().all(is_commit)
            && self.earlier.as_ref().is_some_and(|earlier| earlier.stash == self.now.stash)
    }

    /// `root` is the repository's, and `started` is when the call began.
    pub(super) fn new_commits(&self, root: &RelPath, started: jiff::Timestamp) -> Vec<NewCommit> {
        // A repository that was copied or moved here comes with the reflog of its earlier life.
        let is_new = |id| {
            let made = || self.view.objects().commit(id).map(|commit| commit.time);
            self.earlier.is_some() || made().is_some_and(|time| time >= started.as_second() - 1)
        };
        let commit = |step: &Move| {
            let command = step.message.split([' ', ':']).next()?;
            let id = step.to.filter(|id| COMMITTING.contains(&command) && is_new(*id))?;
            let amends = step.from.filter(|_| step.message.starts_with("commit (amend)"));
            Some(NewCommit { repo: root.clone(), id, amends })
        };
        self.moves.iter().filter_map(commit).take(MAX_COMMITS).collect()
    }

    pub(super) fn branch(&self) -> String {
        self.view.repo.branch()
    }

    /// `root` is the repository's. A linked worktree shares the refs of the main one.
    pub(super) fn moved_refs(&self, root: &RelPath) -> Vec<RefChange> {
        let is_own = root.is_root() || self.view.repo.git_dir == self.view.repo.common_dir;
        let earlier =
            self.earlier.iter().filter(|one| is_own && !Arc::ptr_eq(&one.refs, &self.now.refs));
        let moved = earlier.flat_map(|earlier| self.now.refs.moved_since(&earlier.refs));
        moved
            .map(|(name, before, after)| RefChange { repo: root.clone(), name, before, after })
            .collect()
    }

    fn earlier_head(&self) -> Option<BlobId> {
        self.earlier.as_ref()?.head
    }

    /// Whether git brought the file from commits that were there before.
    fn brought(&self, file: &str, is_committed_now: bool) -> bool {
        let differs =
            |one, other| self.view.in_commit(one, file) != self.view.in_commit(other, file);
        let brings = |step: &Move| {
            // A new worktree's first move has no message.
            let is_first = step.from.is_none() && !step.message.starts_with("commit");
            is_first || BRINGING.iter().any(|verb| step.message.starts_with(verb))
        };
        let touching: Vec<_> =
            self.moves.iter().filter(|step| differs(step.from, step.to)).collect();
        let was_merging =
            self.earlier.as_ref().is_some_and(|earlier| earlier.merging == self.now.merging);
        let is_in_conflict =
            self.now.merging.is_some() && !was_merging && differs(self.now.head, self.now.merging);
        touching.iter().all(|step| brings(step))
            && (is_in_conflict || (is_committed_now && !touching.is_empty()))
    }
}

/// Copies each side of a difference that git holds only with other line ends, since content is
/// later asked for by its own id.
pub(super) fn copy_crlf_checkouts(
    differences: &mut [Difference],
    repos: &BTreeMap<RelPath, Interval>,
    tracker: &Tracker,
    config: &Config,
) {
    for Difference { path, before, after, .. } in differences {
        for version in [before, after].into_iter().flatten() {
            let Some(blob) = version.lf_blob else { continue };
            let at_hand = repo_of(repos, path).and_then(|repo| repo.view.objects().blob(blob));
            let text = at_hand.or_else(|| tracker.content(&tracker.file(path), blob));
            let content = text.map(|text| Hashed::of(with_crlf(&text)));
            if let Some(content) = content.filter(|content| content.id == version.id) {
                version.kept = tracker.blobs.keep(&content, Need::Now, config);
            }
        }
    }
}

fn repo_of<'a>(repos: &'a BTreeMap<RelPath, Interval>, file: &RelPath) -> Option<&'a Interval> {
    file.parents().chain([RelPath::default()]).find_map(|folder| repos.get(&folder))
}

pub(super) struct ChangeBuilder<'a> {
    pub root: &'a RealPath,
    pub blobs: &'a Blobs,
    pub config: &'a Config,
    pub last_owners: &'a LastOwners,
    pub repos: &'a BTreeMap<RelPath, Interval>,
    /// When the last scan began, in nanoseconds.
    pub since: i64,
    /// What has been deleted or replaced, which a new file may be under another name.
    pub displaced: Vec<&'a Difference>,
}

/// Finds the deleted or replaced file that a new one was before.
pub(super) struct Renames {
    by_content: HashMap<BlobId, Owner>,
    inodes: HashSet<u64>,
}

impl ChangeBuilder<'_> {
    /// A CRLF checkout of a committed file is committed too.
    fn is_in(
        &self,
        repo: &Interval,
        commit: Option<BlobId>,
        file: &str,
        version: Option<&Version>,
    ) -> bool {
        match (repo.view.in_commit(commit, file), version) {
            (Some(id), Some(version)) => {
                let copied = || Some(BlobId::of_with_lf(&self.blobs.copy_of(version.id)?));
                let with_lf = || version.lf_blob.or_else(copied);
                let committed = repo.view.objects().content_id(id);
                committed.is_some_and(|id| id == version.id || with_lf() == Some(id))
            }
            (id, version) => id.is_none() && version.is_none(),
        }
    }

    fn owner_before(&self, difference: &Difference) -> Option<Owner> {
        let (before, file) = (difference.before?, self.root.join(&difference.path));
        let is_committed = before.kept == Kept::InGit
            || repo_of(self.repos, &difference.path)
                .is_some_and(|repo| self.is_in(repo, repo.earlier_head(), &file, Some(&before)));
        Some(if is_committed {
            Owner::Committed
        } else {
            self.last_owners.owner(&difference.path, before.id)
        })
    }

    pub(super) fn renames(&self) -> Renames {
        let content = |gone: &&Difference| Some((gone.before?.id, self.owner_before(gone)?));
        Renames {
            by_content: self.displaced.iter().filter_map(content).collect(),
            // Windows gives none, and its zero must not match each new file.
            inodes: self
                .displaced
                .iter()
                .filter(|gone| gone.after.is_none())
                .map(|gone| gone.inode)
                .filter(|inode| *inode != 0)
                .collect(),
        }
    }

    /// `origin` is whose change it is, unless git brought it.
    pub(super) fn change(
        &self,
        difference: &Difference,
        origin: Origin,
        named: bool,
        renames: &Renames,
    ) -> FileChange {
        let file = self.root.join(&difference.path);
        let repo = repo_of(self.repos, &difference.path);
        let owner = self.owner_before(difference);
        let is_committed_now = repo
            .is_some_and(|repo| self.is_in(repo, repo.now.head, &file, difference.after.as_ref()));
        let is_gits = repo.is_some_and(|repo| match owner {
            None | Some(Owner::Committed) => repo.brought(&file, is_committed_now),
            _ => {
                repo.brought(&file, true) && self.is_carried_over(repo, difference).unwrap_or(false)
            }
        });
        let origin = if is_gits { Origin::Git } else { origin };

        let renamed = difference.after.and_then(|after| renames.by_content.get(&after.id).copied());
        let moved_in = difference.before.is_none()
            && renamed.is_none()
            && !renames.inodes.contains(&difference.inode)
            && disk::is_older_than(&file, self.since - CLOCK_TICK);
        let owner_after = match owner.or(renamed) {
            _ if is_committed_now => Owner::Committed,
            _ if origin == Origin::Unknown || moved_in => Owner::Person,
            // It comes back from a stash, say.
            _ if difference.after.is_some_and(|after| self.last_owners.was_persons(after.id)) => {
                Owner::Person
            }
            Some(Owner::Person | Owner::Both) => Owner::Both,
            Some(Owner::Committed | Owner::Agent) | None => Owner::Agent,
        };
        let before = difference.before.map(|before| match repo {
            Some(repo) if origin != Origin::Git => self.copied_from_git(repo, before),
            _ => before,
        });
        FileChange {
            path: difference.path.clone(),
            before: before.zip(owner).map(|(version, owner)| Content { version, owner }),
            after: difference.after.map(|version| Content { version, owner: owner_after }),
            origin,
            doubt: None,
            named,
            ignored: difference.ignored && !repo.is_some_and(|repo| repo.view.tracks(&file)),
            incidental: false,
            merged: false,
            moved_in,
            copied: renamed.is_some(),
            foreseen: false,
        }
    }

    /// Whether git only put uncommitted work on top of the new HEAD, as `--autostash` does.
    fn is_carried_over(&self, repo: &Interval, difference: &Difference) -> Option<bool> {
        let file = self.root.join(&difference.path);
        let at = |commit| repo.view.objects().blob(repo.view.in_commit(commit, &file)?);
        let uncommitted = self.blobs.copy_of(difference.before?.id)?;
        let merged =
            merge::three_way(&at(repo.earlier_head())?, &uncommitted, &at(repo.now.head)?)?;
        Some(BlobId::of(&merged) == difference.after?.id)
    }

    /// The commit that holds it may be rewritten and collected before anyone undoes the change.
    fn copied_from_git(&self, repo: &Interval, version: Version) -> Version {
        let bytes =
            (version.kept == Kept::InGit).then(|| repo.view.objects().blob(version.id)).flatten();
        match bytes.map(|bytes| self.blobs.keep(&Hashed::of(bytes), Need::Now, self.config)) {
            Some(Kept::Stored) => Version { kept: Kept::Stored, ..version },
            _ => version,
        }
    }
}
