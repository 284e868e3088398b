//! What an undo needs to know of git's branches, and what it advises about the refs that it leaves.

use crate::ledger::change::RefChange;
use crate::messages::{Text, ledger as say};
use crate::workspace::RealPath;
use crate::workspace::git::refs::STASH;
use crate::workspace::git::{BlobId, Objects, Repo};

/// Whether `tip` is `commit` or one of its descendants.
fn reaches(repo: &Repo, tip: Option<BlobId>, commit: BlobId) -> bool {
    let missing = |tip| repo.commits_only_in(&Objects::of(repo), &[commit], &[tip]);
    tip.and_then(missing).is_some_and(|commits| commits.is_empty())
}

/// Whether what is checked out carries on the work of the branch `then`: it is that branch, under
/// any name, or has been started from it, or holds all its commits.
pub(super) fn continues_branch(repo: &Repo, then: &str) -> bool {
    if repo.branch() == then {
        return true;
    }
    let tip = repo.commit_of(&format!("refs/heads/{then}"));
    if tip.is_some_and(|tip| reaches(repo, repo.commit_of("HEAD"), tip)) {
        return true;
    }
    let (left, renamed) = (format!("moving from {then} to "), format!("refs/heads/{then} to "));
    for step in repo.moves_since("HEAD", 0).iter().rev() {
        let is_checkout = step.message.starts_with("checkout: ");
        if is_checkout && step.from != step.to {
            return false;
        }
        let is_rename = step.message.to_lowercase().starts_with("branch: renamed ");
        if (is_checkout && step.message.contains(&left))
            || (is_rename && step.message.contains(&renamed))
        {
            return true;
        }
    }
    // A branch that has no commit yet is renamed without a line in the reflog.
    tip.is_none()
}

pub(super) fn is_in_head(file: &RealPath) -> bool {
    let has = |repo: Repo| Objects::of(&repo).file(repo.commit_of("HEAD"), repo.name_of(file)?);
    Repo::around(file).and_then(has).is_some()
}

impl RefChange {
    /// Whether it is of a stash entry that was made at `time` or later.
    pub(crate) fn is_stash_since(&self, workspace: &RealPath, time: jiff::Timestamp) -> bool {
        let made = || Objects::of(&Repo::around(&workspace.join(&self.repo))?).commit(self.before);
        self.name == STASH && made().is_some_and(|stash| stash.time >= time.as_second())
    }

    /// How to get back what the ref held, by a command that drops no later commit. `None` if the
    /// branch only moved forward. `typed` is the folder of the repository, as the person types it.
    pub(crate) fn advice(&self, workspace: &RealPath, typed: &str) -> Option<Text> {
        let quoted = |word| shlex::try_quote(word).unwrap_or_default();
        let git = if typed == "." { "git".to_owned() } else { format!("git -C {}", quoted(typed)) };
        let (name, before) = (&self.name, self.before);
        let repo = Repo::around(&workspace.join(&self.repo));
        let now = repo.as_ref().and_then(|repo| repo.commit_of(name));
        let is_branch = name.starts_with("refs/heads/") || name.starts_with("refs/remotes/");
        let is_kept = |repo: &Repo| reaches(repo, self.after, before) || reaches(repo, now, before);
        if name != STASH && (now == Some(before) || (is_branch && repo.iter().any(is_kept))) {
            return None;
        }
        let command = match (name.strip_prefix("refs/heads/"), now) {
            _ if name == STASH => format!("{git} stash store {before}"),
            (Some(branch), None) => format!("{git} branch {} {before}", quoted(branch)),
            (None, None) => format!("{git} update-ref {} {before} \"\"", quoted(name)),
            // With the id that it has now, git refuses if the ref has moved on by then.
            (_, Some(now)) if Some(now) == self.after => {
                format!("{git} update-ref {} {before} {now}", quoted(name))
            }
            _ => format!("{git} branch recovered-{:.7} {before}", before.to_string()),
        };
        Some(match self.after {
            Some(_) => say::ref_moved(name, before, command),
            None => say::ref_dropped(name, before, command),
        })
    }
}
