//! What to make of the secrets that a file has gained.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;

use super::say;
use crate::context::Context;
use crate::messages::Text;
use crate::secrets::{Origin, Secret, files};
use crate::workspace::disk;

const MAX_NAMED: usize = 8;

/// The secrets that one version of a file has and an earlier one had not, by how they came there.
#[derive(Default)]
pub(super) struct Gained {
    /// From another secret file, or from dsh's environment.
    pub copied: Vec<Arc<Secret>>,
    /// The file is a secret file, and they are its own.
    pub own: Vec<Arc<Secret>>,
    /// The person typed them in the conversation.
    pub typed: Vec<Arc<Secret>>,
    /// They are known only by their shape.
    pub shapes: Vec<Arc<Secret>>,
}

impl Gained {
    /// `before` gives the earlier content, and is called only if `after` holds a secret. `began` is
    /// when the first of several files was looked at.
    pub(super) fn by(
        cx: &Context,
        file: &str,
        before: impl FnOnce() -> Option<Vec<u8>>,
        after: &[u8],
        began: Instant,
    ) -> Self {
        let secrets_in = |bytes: &[u8]| cx.services.secrets.masker().secrets_in(bytes);
        let (mut gained, secrets) = (Self::default(), secrets_in(after));
        if secrets.is_empty() {
            return gained;
        }
        let had = secrets_in(&before().unwrap_or_default());
        for secret in secrets {
            if had.iter().any(|old| old.value == secret.value) {
                continue;
            }
            let list = if cx.has_person_committed(&secret, &Vec::from_iter(source(&secret)), began)
            {
                continue;
            } else if was_typed(cx, &secret) {
                &mut gained.typed
            } else if secret.origin == Origin::Shape {
                &mut gained.shapes
            } else if cx.has_invented(&secret) {
                continue;
            } else if belongs_in(file, &secret) {
                &mut gained.own
            } else {
                &mut gained.copied
            };
            list.push(secret);
        }
        gained
    }

    /// Those that only the person may let into git. A key that they typed is one, once a secret
    /// file has it.
    pub(super) fn not_for_git(mut self) -> Vec<Arc<Secret>> {
        self.typed.retain(|secret| secret.origin != Origin::Shape);
        [self.copied, self.own, self.typed].concat()
    }
}

fn source(secret: &Secret) -> Option<String> {
    secret.file().map(str::to_owned)
}

fn was_typed(cx: &Context, secret: &Secret) -> bool {
    cx.root.with(|root| {
        root.conversation.said().any(|said| said.person.as_str().contains(&secret.value))
    })
}

/// A secret file that is renamed to another one keeps its secrets.
fn belongs_in(file: &str, secret: &Secret) -> bool {
    let has_moved_here = |source| files::kind_of(file).is_some() && !disk::exists(source);
    secret.file().is_some_and(|source| source == file || has_moved_here(source))
}

/// The names of `secrets`, each with the file that it is from unless that is `file`.
pub(super) fn describe(cx: &Context, file: &str, secrets: &[Arc<Secret>]) -> Text {
    let named: BTreeSet<_> = secrets.iter().map(|one| (&one.name, one.file())).collect();
    let describe = |(name, source): (&String, Option<&str>)| match source {
        Some(source) if source != file => say::named_from(name, cx.workspace.label(source)),
        _ => Text::same(name),
    };
    let more = (named.len() > MAX_NAMED).then(|| Text::same("…"));
    Text::joined(named.into_iter().take(MAX_NAMED).map(describe).chain(more), ", ")
}
