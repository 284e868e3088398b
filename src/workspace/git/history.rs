//! Which commits some refs hold and others do not, as `git rev-list A --not B` says.

use gix_object::CommitRef;
use gix_traverse::commit::Simple;

use super::{BlobId, MAX_REF_BYTES, Objects, Repo};
use crate::workspace::{disk, path};

/// A walk stops at this many commits.
pub(crate) const MAX_COMMITS: usize = 1000;

pub(crate) struct Commit {
    pub subject: String,
    /// `Name <address>`.
    pub author: String,
    /// When it was committed, in seconds since 1970.
    pub time: i64,
}

impl Objects {
    pub(crate) fn commit(&self, id: BlobId) -> Option<Commit> {
        let (_, bytes) = self.read(self.peel(id)?)?;
        let commit = CommitRef::from_bytes(&bytes, self.hash).ok()?;
        let author = commit.author().ok()?.trim();
        Some(Commit {
            subject: commit.message().summary().to_string(),
            author: format!("{} <{}>", author.name, author.email),
            time: commit.committer().ok()?.seconds(),
        })
    }

    /// The whole message of a commit.
    pub(crate) fn message(&self, id: BlobId) -> Option<String> {
        let (_, bytes) = self.read(id)?;
        Some(CommitRef::from_bytes(&bytes, self.hash).ok()?.message.to_string())
    }
}

impl Repo {
    /// The commits that `tips` reach and `others` do not, the tips first. `None` if the history
    /// cannot be read.
    pub(crate) fn commits_only_in(
        &self,
        objects: &Objects,
        tips: &[BlobId],
        others: &[BlobId],
    ) -> Option<Vec<BlobId>> {
        let tips: Vec<_> = tips.iter().filter(|tip| !others.contains(tip)).collect();
        if tips.is_empty() {
            return Some(Vec::new());
        }
        // A shallow clone lacks the parents of these, and its remote has them all.
        let shallow = self.ids_listed_in("shallow");
        let hidden = others.iter().chain(&shallow).filter_map(|id| Some(objects.peel(*id)?.0));
        let tips = tips.into_iter().filter_map(|id| Some(objects.peel(*id)?.0));
        let info = path::to_native(&path::child(&self.common_dir, "objects/info"));
        let walk = Simple::new(tips, objects.store.as_ref()?.to_cache_arc())
            .commit_graph(gix_commitgraph::Graph::from_info_dir(&info, objects.hash).ok())
            .hide(hidden)
            .ok()?;
        walk.take(MAX_COMMITS).map(|commit| Some(BlobId(commit.ok()?.id))).collect()
    }

    /// The commits that a clone or the last fetch brought. No ref need name them, as when a tag was
    /// cloned.
    pub(crate) fn fetched(&self) -> Vec<BlobId> {
        let moves = self.moves_since("HEAD", 0).into_iter();
        let cloned = moves.filter(|step| step.message.starts_with("clone:"));
        cloned.filter_map(|step| step.to).chain(self.ids_listed_in("FETCH_HEAD")).collect()
    }

    fn ids_listed_in(&self, name: &str) -> Vec<BlobId> {
        let text = disk::read_text(&path::child(&self.common_dir, name), MAX_REF_BYTES);
        let first_word = |line: &str| BlobId::from_hex(line.split_whitespace().next()?);
        text.unwrap_or_default().lines().filter_map(first_word).collect()
    }
}
