//! The commits that were made during a turn's calls.

use serde::Serialize;

use super::changes::TurnChanges;
use crate::ledger::change::NewCommit;
use crate::sys::text::cut;
use crate::workspace::RealPath;
use crate::workspace::git::{Objects, Repo};

const MAX_SUBJECT_CHARS: usize = 120;

/// Its fields are printed by `status --json`.
#[derive(Clone, Serialize)]
pub(crate) struct Commit {
    pub id: String,
    /// Masked. It is empty once git no longer has the commit.
    pub subject: String,
}

/// Oldest first. A commit that was amended is listed once, as it ended up.
pub(super) fn of(changes: &TurnChanges) -> Vec<Commit> {
    let mut made = Vec::<(RealPath, &NewCommit)>::new();
    for record in changes.records {
        for commit in &record.commits {
            made.retain(|(_, earlier)| Some(earlier.id) != commit.amends);
            made.push((record.workspace.join(&commit.repo), commit));
        }
    }
    let mut commits = Vec::new();
    for in_repo in made.chunk_by(|(one, _), (next, _)| one == next) {
        let repo = in_repo.first().and_then(|(root, _)| Repo::around(root));
        let objects = repo.as_ref().map(Objects::of);
        for (_, NewCommit { id, .. }) in in_repo {
            let found = objects.as_ref().and_then(|objects| objects.commit(*id));
            let subject = changes.cx.for_record(&found.map(|one| one.subject).unwrap_or_default());
            let subject = cut(&subject, MAX_SUBJECT_CHARS).into_owned();
            commits.push(Commit { id: id.to_string(), subject });
        }
    }
    commits
}
