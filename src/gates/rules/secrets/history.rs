//! Secrets that have left a file, or were never in one, and that a commit still holds.

use std::collections::HashSet;
use std::time::Instant;

use super::copies::blob;
use super::say;
use super::verdict::{Gained, describe};
use crate::context::Context;
use crate::messages::Text;
use crate::secrets::{MAX_FILE_BYTES, Secret, commit_message};
use crate::workspace::git::refs::Refs;
use crate::workspace::git::{BlobId, Objects, Repo};
use crate::workspace::{RealPath, disk};

/// HEAD's reflog is searched this far back.
const MAX_MOVES: usize = 100;

/// The repository whose commits' messages `file` stands for, if it does.
pub(super) fn of_messages(cx: &Context, file: &RealPath) -> Option<Repo> {
    Repo::around(&cx.workspace.real).filter(|repo| commit_message(repo) == **file)
}

/// Names the oldest commit on any branch or tag that has added a secret to `file`.
pub(super) fn fault(cx: &Context, file: &RealPath, began: Instant) -> Option<Text> {
    cx.learn_secrets();
    let of_messages = of_messages(cx, file);
    let is_message = of_messages.is_some();
    let repo = of_messages.or_else(|| Repo::around(file))?;
    let (objects, moves) = (Objects::of(&repo), repo.moves_since("HEAD", 0));
    let version = |commit| Some(blob(&objects, objects.file(commit, repo.name_of(file)?)?));
    let mut tips: Vec<_> = Refs::of(&repo, None).ids.values().copied().collect();
    tips.extend(repo.commit_of("HEAD"));
    let mut seen = HashSet::new();
    let commits =
        moves.iter().skip(moves.len().saturating_sub(MAX_MOVES)).filter_map(|step| step.to);
    commits.filter(|commit| seen.insert(*commit)).find_map(|commit: BlobId| {
        let parent = objects.parent(commit, 0);
        let id = |commit| objects.file(commit, repo.name_of(file)?);
        let content = if is_message {
            objects.message(commit)?.into_bytes()
        } else if id(Some(commit)) == id(parent) {
            return None;
        } else {
            version(Some(commit))?
        };
        let before = || if is_message { None } else { version(parent) };
        let Gained { copied, own, .. } = Gained::by(cx, file, before, &content, began);
        let mut secrets = [copied, own].concat();
        secrets.retain(|secret| !is_replaced(cx, secret, began));
        let is_dropped = || {
            repo.commits_only_in(&objects, &[commit], &tips).is_some_and(|only| !only.is_empty())
        };
        if secrets.is_empty() || is_dropped() {
            return None;
        }
        let place =
            if is_message { say::its_message() } else { say::its_file(cx.workspace.label(file)) };
        let short: String = commit.to_string().chars().take(7).collect();
        Some(say::in_history(short, place, describe(cx, file, &secrets)))
    })
}

/// Whether its file now has another secret of that name in its place. A default or a value
/// that the model has made up is a sign that the file was overwritten, and no more.
fn is_replaced(cx: &Context, secret: &Secret, began: Instant) -> bool {
    let bytes = secret.file().and_then(|file| disk::head(file, MAX_FILE_BYTES).ok());
    let now = cx.services.secrets.masker().secrets_in(&bytes.unwrap_or_default());
    let is_real = |one: &Secret| !cx.has_invented(one) && !cx.is_public(one, &[], began);
    now.iter().any(|one| one.name == secret.name && is_real(one))
        && now.iter().all(|one| one.value != secret.value)
}
