//! Takes the person's grants out of a call, and finds the grant that would lift a refusal.

use std::sync::Arc;

use super::cases::environment;
use super::pipeline;
use crate::effects::{self, Effects, Granted, Why};
use crate::gates::Case;
use crate::gates::grants::{Grants, Scope};
use crate::gates::rules::persons;
use crate::journal::mask;

/// In a line that the person is to type.
const MAX_PATHS: usize = 5;
const MAX_COMMAND_BYTES: usize = 300;

/// What is left of the call, or `None` if no grant bears on it.
pub(super) async fn narrow(case: &Case, grants: &Grants) -> Option<Arc<Case>> {
    if grants.scopes.is_empty() || case.on_disk(|| persons::business(case)).await.is_some() {
        return None;
    }
    let (mut effects, granted) = (case.effects.clone(), grants.commands());
    if grants.has_call(&case.call) {
        effects = Effects { granted: vec![case.call.tool.clone()], ..Effects::default() };
    } else if effects.shell && !granted.is_empty() {
        let around = environment(&case.call, &case.workspace, &case.config, &case.state);
        effects = effects::of_call(&case.call, effects::Environment { granted, ..around }).await;
    }
    case.on_disk(|| {
        let is_granted =
            |write: &mut effects::Write| grants.has_target(&case.workspace, &write.target);
        let writes: Vec<_> = effects.writes.extract_if(.., is_granted).collect();
        let shown = writes.iter().map(|write| case.workspace.show(&write.target.path));
        effects.granted.extend(shown.map(|file| format!("writing {file}")));
    })
    .await;
    if effects.writes.is_empty() {
        effects.concerns.retain(|concern| concern.why != Why::Writes);
    }
    (!effects.granted.is_empty())
        .then(|| Arc::new(Case { effects, narrowed: None, ..case.clone() }))
}

/// What the person would type after `/guard allow`: the first that lifts all of the call.
pub(super) async fn line_for(case: &Case) -> Option<String> {
    for scopes in [paths(case), command(case), vec![Scope::of_call(&case.call)]] {
        let grants = Grants::new([&case.grants.scopes, &scopes[..]].concat(), &case.project);
        if !scopes.is_empty()
            && let Some(narrowed) = narrow(case, &grants).await
            && pipeline::is_lifted(&narrowed).await
        {
            return Some(scopes.iter().map(Scope::typed).collect::<Vec<_>>().join(" "));
        }
    }
    None
}

fn paths(case: &Case) -> Vec<Scope> {
    let name = |write: &effects::Write| {
        let name = case.project.name_of(&case.workspace.resolve(&write.target.path))?.to_string();
        let is_plain =
            !name.is_empty() && write.target.set.is_none() && !name.contains(char::is_control);
        is_plain.then_some(Scope::Path(name))
    };
    let writes = case.effects.writes.iter().take(MAX_PATHS + 1);
    let mut scopes: Vec<_> = writes.map(name).collect::<Option<_>>().unwrap_or_default();
    scopes.dedup();
    if scopes.len() > MAX_PATHS { Vec::new() } else { scopes }
}

fn command(case: &Case) -> Vec<Scope> {
    let line = case.call.text("command").filter(|_| case.effects.shell).map(str::trim);
    let can_be_typed = |line: &&str| {
        line.len() <= MAX_COMMAND_BYTES && !line.contains(char::is_control) && mask(line) == *line
    };
    let folder = case.workspace.absolute(&case.call.place.cwd);
    Vec::from_iter(
        line.filter(can_be_typed).map(|line| Scope::Run(Granted { line: line.to_owned(), folder })),
    )
}
