//! The gates. Each judges a [`Case`] and imports no other; `engine.rs` puts them in order.

pub(crate) mod critical;
pub(crate) mod repeat;
pub(crate) mod review;
pub(crate) mod rules;
pub(crate) mod syntax;

use std::sync::{Arc, MutexGuard};

use crate::call::Call;
use crate::check::lean::{Lean, Report, Setting};
use crate::config::Config;
use crate::effects::Effects;
use crate::host::Host;
use crate::process::Children;
use crate::project::Project;
use crate::runtime::{blocking, lock};
use crate::session::{Session, Shared};
use crate::workspace::Workspace;

/// What one engine's gates share.
pub(crate) struct Services {
    pub host: Arc<dyn Host>,
    /// `$DSH_HOME`.
    pub home: String,
    pub children: Children,
    pub lean: Lean,
    pub fingerprints: critical::Fingerprints,
    /// Bounds the reviews that are under way.
    pub reviewers: Arc<tokio::sync::Semaphore>,
}

impl Services {
    pub(crate) fn new(host: Arc<dyn Host>, home: String) -> Self {
        let reviewers = Arc::new(tokio::sync::Semaphore::new(review::CONCURRENCY));
        Self {
            host,
            home,
            reviewers,
            children: Children::default(),
            lean: Lean::default(),
            fingerprints: critical::Fingerprints::default(),
        }
    }
}

/// One call, with all that a gate may know of it.
pub(crate) struct Case {
    pub services: Arc<Services>,
    pub config: Arc<Config>,
    pub call: Call,
    pub workspace: Workspace,
    pub project: Project,
    pub effects: Effects,
    pub session: Shared,
    /// The same as `session`, unless that is a subagent.
    pub root: Shared,
}

impl Case {
    pub(crate) fn session(&self) -> MutexGuard<'_, Session> {
        lock(&self.session)
    }

    /// Never hold this together with [`Self::session`].
    pub(crate) fn root(&self) -> MutexGuard<'_, Session> {
        lock(&self.root)
    }

    /// The report on a Lean spec, and whether Lean had to run for it.
    pub(crate) async fn check_spec(
        &self,
        spec: &str,
        timeout: std::time::Duration,
    ) -> (Report, bool) {
        let Services { children, host, lean, .. } = &*self.services;
        let (session, root) = (&self.call.place.session, &self.workspace.root);
        lean.check(
            &Setting { children, host: &**host, config: &self.config.lean, session, root, timeout },
            spec,
        )
        .await
    }

    /// Judges paths: on the spot when they are few and plain, else off the event loop.
    pub(crate) async fn on_disk<T>(&self, with_reads: bool, work: impl FnOnce() -> T) -> T {
        if self.effects.is_wide(with_reads) { blocking(work).await } else { work() }
    }
}
