//! `strict_gate_status`, for the model.

use serde::Serialize;

use super::overview::Overview;
use crate::check::lean::place::{candidates, spec_of};
use crate::gates::critical::protection::Protection;
use crate::gates::critical::{self, checks, inspect, links};
use crate::gates::{Case, Status};
use crate::journal::{Counters, GateName};
use crate::messages::{Text, host, tools as say};
use crate::sys::runtime::blocking;

/// The subjects whose links the status tests.
const MAX_LINKED: usize = 5;

#[derive(Serialize)]
pub(super) struct Report {
    action: &'static str,
    summary: String,
    gates: Vec<GateState>,
    counters: Vec<String>,
    /// Open problems come first.
    notes: Vec<String>,
}

#[derive(Serialize)]
struct GateState {
    gate: &'static str,
    active: bool,
    detail: String,
}

fn counters(counters: &Counters) -> Vec<String> {
    let named = [
        ("failures observed", counters.failures),
        ("repeat notices sent", counters.repeat_notices),
        ("critical-path refusals", counters.critical_refusals),
        ("repair writes allowed through", counters.repairs),
        ("spec checks run by the gate", counters.spec_checks),
        ("post-write checks run", counters.syntax_checks),
        ("writes not checked", counters.not_checked),
        ("protected files changed unseen", counters.unseen_changes),
        ("hard-rule stops", counters.rule_stops),
        ("reviews", counters.reviews),
        ("reviews skipped", counters.skips),
        ("review denials", counters.review_denials),
        ("cached denials", counters.cached_denials),
        ("review latency, total ms", counters.review_ms),
        ("review input tokens", counters.tokens.input_tokens),
        ("review cached tokens", counters.tokens.cache_read_tokens),
        ("review output tokens", counters.tokens.output_tokens),
        ("approvals", counters.approvals),
    ];
    named.iter().map(|(name, count)| format!("{name}: {count}")).collect()
}

struct Summary {
    headline: Text,
    notes: Vec<Text>,
}

/// Whether a path is protected, and by what.
async fn target(case: &Case, typed: Option<&str>) -> Summary {
    let Some(typed) = typed else {
        return Summary { headline: say::needs("targets", "`path`"), notes: Vec::new() };
    };
    let workspace = &case.workspace;
    let target = workspace.target(&workspace.absolute(&case.call.place.cwd), typed);
    let Some(hit) = Protection::of(case).hits(&target).unwrap_or_default().into_iter().next()
    else {
        let headline = say::not_protected(workspace.show(&target.path));
        return Summary { headline, notes: Vec::new() };
    };
    let covering = checks::covering(case, &hit.file);
    let mut notes: Vec<_> = covering.iter().map(|check| say::check_is(check.rule.show())).collect();
    if case.is_remote() {
        notes.push(host::remote());
    } else if checks::needs_spec(case, &hit.file) {
        let [first_choice, ..] = candidates(&hit.file);
        notes.push(match spec_of(&hit.file) {
            Some(spec) => say::spec_is(workspace.show(&spec)),
            None => critical::messages::no_spec(workspace.show(&first_choice)),
        });
        notes.extend(inspect::subject(case, &hit.file).await.lines(&hit.name));
    }
    Summary { headline: say::protected(&hit.name, &hit.pattern), notes }
}

/// Which functions are linked and agree. This runs the links that the person has trusted.
pub(super) async fn linked(case: &Case) -> Vec<Text> {
    if case.is_remote() {
        return Vec::new();
    }
    let mut subjects = blocking(|| inspect::subjects(case)).await.unwrap_or_default();
    blocking(|| subjects.retain(|subject| links::has_links(subject))).await;
    let mut lines = Vec::new();
    for subject in subjects.iter().take(MAX_LINKED) {
        let tested = inspect::subject(case, subject).await.links;
        lines.extend(tested.iter().map(|link| link.text(case.workspace.show(subject))));
    }
    lines.extend(
        (subjects.len() > MAX_LINKED).then(|| say::more_linked(subjects.len() - MAX_LINKED)),
    );
    lines
}

pub(super) async fn report(case: &Case) -> Report {
    let overview = Overview::of(case).await;
    let (action, summary) = if case.call.text("action") == Some("targets") {
        ("targets", target(case, case.call.text("path")).await)
    } else {
        let notes = [linked(case).await, vec![overview.log_location.clone()]].concat();
        ("status", Summary { headline: overview.summary(), notes })
    };
    let state = |(name, status): &(GateName, Status)| GateState {
        gate: name.title(),
        active: !matches!(status, Status::Idle(_)),
        detail: case.say(status.detail()),
    };
    let notes = overview.problems.iter().chain(&overview.warnings).chain(&summary.notes);
    Report {
        action,
        summary: case.say(&summary.headline),
        gates: overview.gates.iter().map(state).collect(),
        counters: counters(&overview.counters),
        notes: notes.map(|note| case.say(note)).collect(),
    }
}
