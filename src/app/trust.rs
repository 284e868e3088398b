//! What waits for the person's trust in a project, and the giving of it.

use crate::context::checks::Check;
use crate::context::{Acceptance, Context, TrustRequest, check_starts};
use crate::engine::turn::first_try;
use crate::gates::critical::inspect;
use crate::messages::{Text, limits, trust as say};
use crate::project::{Freshness, Layer};
use crate::workspace::walk::MAX_ENTRIES;

/// The rule files that have lost rules, and the checks that may not run yet. It runs nothing.
pub(crate) fn waiting(cx: &Context) -> Vec<TrustRequest> {
    let mut requests: Vec<_> = with_lost_rules(cx).map(lost_rules).collect();
    requests.extend(inspect::untrusted_checks(cx));
    requests
}

/// The same, with the specs and links, for which Lean may have to run.
pub(crate) async fn all_waiting(cx: &Context) -> Result<Vec<TrustRequest>, Text> {
    let specs = inspect::untrusted_specs(cx).await;
    let specs = specs.map_err(|_| limits::too_many_files(MAX_ENTRIES))?;
    Ok(waiting(cx).into_iter().chain(specs).collect())
}

pub(crate) fn with_lost_rules(cx: &Context) -> impl Iterator<Item = &Layer> {
    cx.project.layers.iter().map(|layer| &**layer).filter(|layer| !layer.held.is_empty())
}

fn lost_rules(layer: &Layer) -> TrustRequest {
    let text = say::rules_dropped(&layer.file, layer.held.show().join("`, `"));
    TrustRequest::new("rule", text, Acceptance::RuleFile(layer.folder.clone()))
}

/// Trusts all that waits, and gives what that was.
pub(crate) async fn give_all(cx: &Context) -> Result<Vec<TrustRequest>, Text> {
    let mut given: Vec<_> = with_lost_rules(cx).map(lost_rules).collect();
    give(cx, &given)?;
    // A check that was in force only as a lost rule needs no trust any more.
    let rest = all_waiting(&reloaded(cx)).await?;
    give(cx, &rest)?;
    given.extend(rest);
    Ok(given)
}

fn give(cx: &Context, requests: &[TrustRequest]) -> Result<(), Text> {
    for request in requests {
        request.acceptance.give(cx);
    }
    let failure = cx.services.data_dir.failure().filter(|_| !requests.is_empty());
    failure.cloned().map_or(Ok(()), Err)
}

fn reloaded(cx: &Context) -> Context {
    Context { project: cx.services.project(&cx.workspace, Freshness::Current, false), ..cx.clone() }
}

/// The words after `/guard trust`.
#[derive(clap::Args)]
pub(super) struct Arguments {
    /// That of one request. A button gives it, so that only what stands beside it is trusted.
    id: Option<String>,
    #[arg(long, exclusive = true)]
    dry_run: bool,
    /// The button Try again gives it. It trusts nothing, and tries the checks that could not start.
    #[arg(long, exclusive = true)]
    retry: bool,
}

/// `/guard trust`. Unlike the terminal's command it has dsh's sandbox, so it also tries the checks.
pub(super) async fn run(cx: &Context, typed: &Arguments) -> Result<Vec<Text>, Text> {
    if typed.dry_run {
        let waiting = all_waiting(cx).await?;
        return Ok(or_nothing(waiting.iter().map(|one| say::would_trust(&one.text)).collect()));
    }
    let trusted = match &typed.id {
        Some(id) => give_one(cx, id).await?,
        None if typed.retry => Vec::new(),
        None => give_all(cx).await?,
    };
    let cx = &reloaded(cx);
    let mut lines: Vec<_> = trusted.iter().map(|one| say::trusted(&one.text)).collect();
    let is_typed = typed.id.is_none() && !typed.retry;
    let is_wanted = |check: &Check| {
        let is_for_it = |request: &TrustRequest| match &request.acceptance {
            Acceptance::Run(consent) => check.consent().as_ref() == Some(consent),
            _ => false,
        };
        let has_obstacle = check_starts::obstacle(cx, &check.id()).is_some();
        is_typed || trusted.iter().any(is_for_it) || (typed.retry && has_obstacle)
    };
    lines.extend(first_try::of(cx, is_wanted).await);
    // Beside a button, an alert gives the cause.
    if is_typed {
        lines.extend(check_starts::warnings(cx));
    }
    Ok(or_nothing(lines))
}

async fn give_one(cx: &Context, id: &str) -> Result<Vec<TrustRequest>, Text> {
    let among = |all: Vec<TrustRequest>| all.into_iter().find(|one| one.id == id);
    let request = vec![match among(waiting(cx)) {
        Some(request) => request,
        None => among(all_waiting(cx).await?).ok_or_else(say::not_waiting)?,
    }];
    give(cx, &request).map(|()| request)
}

fn or_nothing(lines: Vec<Text>) -> Vec<Text> {
    if lines.is_empty() { vec![say::nothing_waits()] } else { lines }
}
