//! Builds the [`CallContext`] for a call. The commands that run without dsh need no more of the engine.

use std::sync::{Arc, Mutex};

use super::apply_grants;
use crate::config::Row;
use crate::effects::{self, Environment, host_tools};
use crate::gates::grants::Grants;
use crate::gates::{CallContext, Config, Services, State};
use crate::project::{Freshness, Project};
use crate::session::Sessions;
use crate::session::stored::{Store, Stored};
use crate::sys::call::Call;
use crate::sys::runtime::{blocking, lock};
use crate::workspace::{RealPath, Workspace};

pub(crate) struct ContextBuilder {
    pub services: Arc<Services>,
    pub(super) sessions: Sessions,
    pub(super) store: Store<State>,
    config: Mutex<Arc<Config>>,
}

/// Where the state keeps the folder of one session's shell.
pub(super) fn shell_key(call: &Call, shell: &str) -> String {
    format!("{} {shell}", call.place.session)
}

impl ContextBuilder {
    pub(crate) fn new(services: Arc<Services>, rows: &[Row]) -> Self {
        let config = Mutex::new(Arc::new(Config::new(rows, &services.home)));
        let store = Store::new(services.data_dir.clone());
        Self { services, sessions: Sessions::default(), store, config }
    }

    pub(super) fn config(&self) -> Arc<Config> {
        lock(&self.config).clone()
    }

    pub(super) fn set_config(&self, config: Arc<Config>) {
        *lock(&self.config) = config;
    }

    pub(crate) async fn of(&self, mut call: Call) -> CallContext {
        let state = self.store.get(&call.place.root).await;
        note_machine(&mut call, &state);
        let (config, place) = (self.config(), &call.place);
        let (session, root) = (self.sessions.get(&place.session), self.sessions.get(&place.root));
        let workspace = Workspace::of(place);
        let around = environment(&call, &workspace, &config, &state);
        let effects = effects::of_call(&call, around).await;
        let mut freshness = Freshness::Recent;
        if effects.has_side_effects() {
            state.refresh().await;
            freshness = Freshness::Current;
        }
        // The command line says for itself what is wrong with a file.
        let project = self.services.project(&workspace, freshness, !place.session.is_empty()).await;
        compile_globs(&config, &project, workspace.folds_case()).await;
        let given = state.read(|state| state.grants.clone()).into_iter();
        let scopes = given.filter(|grant| grant.is_in_force(&root)).map(|grant| grant.scope);
        let mut cx = CallContext {
            services: self.services.clone(),
            grants: Grants::new(scopes.collect(), &project),
            narrowed: None,
            config,
            call,
            workspace,
            project,
            effects,
            session,
            root,
            state,
        };
        cx.narrowed = apply_grants::narrow(&cx, &cx.grants).await;
        cx
    }
}

/// An execution host shows only on a call. What is asked between calls goes by the last one that
/// could change files.
fn note_machine(call: &mut Call, state: &Arc<Stored<State>>) {
    let was_remote = state.read(|state| state.is_remote);
    let tool = host_tools::find(&call.tool);
    if !tool.is_shell() && !tool.writes_files() {
        call.place.remote |= was_remote;
    } else if call.place.remote != was_remote {
        state.update(|state| state.is_remote = call.place.remote);
    }
}

pub(super) fn environment<'a>(
    call: &Call,
    workspace: &'a Workspace,
    config: &'a Config,
    state: &Arc<Stored<State>>,
) -> Environment<'a> {
    let shell_dirs = effects::long_lived_shell(call).map(|shell| {
        let cwd = workspace.absolute(&call.place.cwd);
        state.read(|state| state.shells.folders(&shell_key(call, shell), &cwd))
    });
    let more_writers = config.critical.protected_tools.as_deref().unwrap_or_default();
    let stored = state.clone();
    let is_own_script =
        Arc::new(move |file: &RealPath| stored.read(|state| state.own_scripts.contains(file)));
    Environment { workspace, shell_dirs, more_writers, is_own_script, granted: Vec::new() }
}

/// If that takes time, the rest of the hook stays off the event loop too.
async fn compile_globs(config: &Config, project: &Project, fold_case: bool) {
    let of_project = || project.covers().flat_map(|cover| [&cover.globs, &cover.except]);
    let globs = || config.critical.globs().chain(of_project());
    if !globs().all(|globs| globs.is_quick(fold_case)) {
        blocking(|| {
            for globs in globs() {
                globs.find("", fold_case);
            }
        })
        .await;
    }
}
