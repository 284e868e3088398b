//! Secrets that a change has left in a file that git would take.

use std::time::Instant;

use async_trait::async_trait;

use super::verdict::{Gained, describe};
use super::{history, say};
use crate::context::Context;
use crate::gates::{Detector, Findings, Noted, Notice, Occasion};
use crate::journal::{Entry, Event, GateName};
use crate::ledger::{Attribution, Owner};
use crate::messages::Text;
use crate::secrets::{MAX_FILE_BYTES, Secret, files};
use crate::session::problems::{Blame, Detail, Problem, Recheck};
use crate::sys::host::warn;
use crate::workspace::git::ignores::is_ignored;
use crate::workspace::git::{BlobId, Objects, Repo, Tracked};
use crate::workspace::{RealPath, disk};

/// This much of a changed file is searched.
pub(super) const MAX_BYTES: usize = 8 * MAX_FILE_BYTES;
/// Of the files that one call changes, the person is told of this many, and the model of as many.
const MAX_TOLD: usize = 3;

pub(crate) struct CopiedSecrets;

#[async_trait]
impl Detector for CopiedSecrets {
    fn due(&self, cx: &Context, changes: &[Noted]) -> Vec<Problem> {
        cx.learn_secrets_in(
            &changes.iter().map(|noted| noted.file.to_string()).collect::<Vec<_>>(),
        );
        let (mut problems, mut told, began) = (Vec::new(), 0, Instant::now());
        for noted in changes.iter().filter(|noted| may_add_secret(noted)) {
            if files::holds_defaults(&noted.file) {
                bar_new_defaults(cx, &noted.file);
            }
            let before = noted.change.id_before();
            let gained = gained_since(cx, &noted.file, before, began);
            if gained.copied.iter().any(|secret| !is_persons_copy(cx, noted, secret)) {
                problems.push(noted.problem(Detail::Secret { before }));
            } else if told < MAX_TOLD
                && let Some(text) = advice(cx, &noted.file, &gained)
                && cx.is_news(&[text.english()])
            {
                told += 1;
                warn(&text.for_terminal());
                let paths = vec![cx.workspace.label(&noted.file)];
                let (gate, entry) =
                    (Some(GateName::HardRules), cx.plain_entry(Event::SecretInFile));
                cx.record(Entry { gate, paths, reason: cx.say(&text), ..entry });
            }
        }
        problems
    }

    async fn recheck(&self, cx: &Context, problems: &[Problem], on: Occasion<'_>) -> Findings {
        let (mut findings, began) = (Findings::default(), Instant::now());
        for problem in problems {
            findings.verdicts.push(match (fault(cx, problem, began), on) {
                (None, _) => match history::fault(cx, &problem.path, began) {
                    // To rewrite history is the person's choice, so the agent is only told.
                    Some(text) => {
                        if !matches!(on, Occasion::Status) && cx.is_news(&[text.english()]) {
                            warn(&text.for_terminal());
                            findings.notices.push(Notice::new(Event::SecretInFile, text.clone()));
                        }
                        Recheck::OpenByOthers(text, problem.detail.clone())
                    }
                    None => Recheck::Fixed,
                },
                (Some(_), Occasion::AfterCall(..)) if problem.blame != Blame::Agent => {
                    Recheck::Later
                }
                (Some(text), _) => {
                    let notice = Notice::new(Event::SecretInFile, text.clone());
                    findings.notices.push(notice.about([cx.workspace.label(&problem.path)]));
                    Recheck::Open(text, None)
                }
            });
        }
        findings.notices.truncate(MAX_TOLD);
        findings
    }
}

/// What git or an undo brings is content that was there before.
fn may_add_secret(Noted { change, record, .. }: &Noted) -> bool {
    change.after.is_some_and(|after| !after.version.link)
        && !change.ignored
        && !record.is_outside
        && !matches!(change.attribution(), Attribution::Git | Attribution::Undo)
}

/// Or the person's next commit would make a default of a secret that the agent has put there.
fn bar_new_defaults(cx: &Context, file: &RealPath) {
    let store = &cx.services.secrets;
    let secrets = store.masker().secrets_in(&disk::head(file, MAX_FILE_BYTES).unwrap_or_default());
    for secret in secrets.iter().filter(|secret| !cx.has_invented(secret)) {
        store.note_offered_as_default(&cx.workspace.real, &secret.value);
    }
}

/// Whether the agent has only put back or moved a file in which the person had written the secret,
/// as `git stash pop` does. The secret file itself, under another name, is no such file.
fn is_persons_copy(cx: &Context, Noted { change, .. }: &Noted, secret: &Secret) -> bool {
    let source = || cx.content_of(secret.file()?);
    change.attribution() == Attribution::Agent
        && change.after.is_some_and(|after| after.owner == Owner::Person)
        && source().is_some_and(|source| Some(source) != change.id_after())
}

fn gained_since(cx: &Context, file: &RealPath, before: Option<BlobId>, began: Instant) -> Gained {
    let earlier = || cx.services.ledger.tracker(&cx.workspace.real).content(file, before?);
    Gained::by(cx, file, earlier, &disk::head(file, MAX_BYTES).unwrap_or_default(), began)
}

/// What the person may want to know of a file that is no fault of the agent's.
fn advice(cx: &Context, file: &RealPath, gained: &Gained) -> Option<Text> {
    let name = cx.workspace.label(file);
    if files::kind_of(file).is_some() && is_tracked(file) == Some(false) {
        let bytes = disk::head(file, MAX_FILE_BYTES).ok()?;
        let secrets = cx.services.secrets.masker().secrets_in(&bytes);
        if !secrets.is_empty() {
            return Some(say::not_ignored(name));
        }
    }
    // With no repository, nothing is about to be committed.
    Repo::around(file)?;
    if !gained.typed.is_empty() {
        return Some(say::holds_typed(name, describe(cx, file, &gained.typed)));
    }
    (!gained.shapes.is_empty()).then(|| say::holds_shape(name, describe(cx, file, &gained.shapes)))
}

/// What is wrong with the problem's file now, if anything.
fn fault(cx: &Context, problem: &Problem, began: Instant) -> Option<Text> {
    let (file, Detail::Secret { before }) = (&problem.path, &problem.detail) else { return None };
    if history::of_messages(cx, file).is_some() {
        return None;
    }
    let copied = gained_since(cx, file, *before, began).copied;
    if copied.is_empty() || (is_ignored(&cx.workspace.real, file) && is_tracked(file) != Some(true))
    {
        return None;
    }
    let text = say::copied(cx.workspace.label(file), describe(cx, file, &copied));
    let committed = cx.services.secrets.masker().secrets_in(&in_head(file).unwrap_or_default());
    if committed.iter().any(|one| copied.iter().any(|other| one.value == other.value)) {
        return Some(Text::lines([text, say::already_committed()]));
    }
    Some(text)
}

/// `None` outside a repository.
fn is_tracked(file: &RealPath) -> Option<bool> {
    let repo = Repo::around(file)?;
    Some(Tracked::of(&repo).has(repo.name_of(file)?))
}

fn in_head(file: &RealPath) -> Option<Vec<u8>> {
    let repo = Repo::around(file)?;
    let objects = Objects::of(&repo);
    objects.blob(objects.file(repo.commit_of("HEAD"), repo.name_of(file)?)?)
}

/// Empty if it is too large to search.
pub(super) fn blob(objects: &Objects, id: BlobId) -> Vec<u8> {
    let is_small = objects.sizes()(id).is_some_and(|size| size <= MAX_BYTES as u64);
    if is_small { objects.blob(id).unwrap_or_default() } else { Vec::new() }
}
