//! What waits for the person, and has a way on in the GUI.

use serde::Serialize;

use super::actions::Action;
use crate::app::status::Status;
use crate::app::trust;
use crate::app::view::View;
use crate::context::{Acceptance, TrustRequest};
use crate::engine::problems::TroubleKind;
use crate::gates::critical::inspect;
use crate::messages::{Text, panel as say};

/// Something that waits for the person.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Alert {
    kind: AlertKind,
    text: String,
    actions: Vec<Action>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub(super) enum AlertKind {
    /// The last reviews have failed.
    Outage,
    /// Checks, or rule files that have lost rules, wait for the person's trust.
    Untrusted,
    /// A trusted check cannot start.
    CannotStart,
}

/// The warnings of these kinds are shown as alerts.
pub(super) const TROUBLES: [TroubleKind; 3] =
    [TroubleKind::Outage, TroubleKind::Untrusted, TroubleKind::Check];

pub(super) fn all(view: View, status: &Status) -> Vec<Alert> {
    let warnings = |wanted| status.warnings_of(|kind| kind == wanted);
    // The person trusts a project's checks in their own conversation, and not in a subagent's.
    let waiting = if view.cx.is_subagent() { Vec::new() } else { trust::waiting(view.cx) };
    let buttons = waiting.iter().map(|request| Action::for_trust(view, request)).collect();
    let alerts = [
        (AlertKind::Outage, warnings(TroubleKind::Outage), Vec::new()),
        (AlertKind::Untrusted, view.say_all(&why_they_wait(&waiting)), buttons),
        (AlertKind::CannotStart, warnings(TroubleKind::Check), vec![Action::for_retry(view)]),
    ];
    let alerts = alerts.into_iter().filter(|(_, lines, _)| !lines.is_empty());
    alerts.map(|(kind, lines, actions)| Alert { kind, text: lines.join("\n"), actions }).collect()
}

/// The specs and links that wait. Finding them may run Lean, so the GUI does not poll for them.
pub(super) async fn of_specs(view: View<'_>) -> Option<Alert> {
    let requests = inspect::untrusted_specs(view.cx).await.ok()?;
    let actions = requests.iter().map(|request| Action::for_trust(view, request)).collect();
    let text = view.say(&say::specs_wait());
    (!requests.is_empty()).then_some(Alert { kind: AlertKind::Untrusted, text, actions })
}

fn why_they_wait(requests: &[TrustRequest]) -> Vec<Text> {
    let is_rule_file = |one: &TrustRequest| matches!(one.acceptance, Acceptance::RuleFile(_));
    let mut lines = Vec::new();
    if requests.iter().any(is_rule_file) {
        lines.push(say::lost_rules_wait());
    }
    if !requests.iter().all(is_rule_file) {
        lines.push(say::checks_wait());
    }
    lines
}
