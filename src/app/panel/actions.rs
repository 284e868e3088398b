//! The GUI's buttons that allow, trust or revoke something. Each runs a `/guard` command that is
//! built here, so the page never joins a path or a command line into one.

use serde::Serialize;

use crate::app::command::parse::first_word;
use crate::app::grants;
use crate::app::view::View;
use crate::context::TrustRequest;
use crate::grants::Scope;
use crate::grants::offers::LastingOffer;
use crate::messages::{Text, grants as grant, panel as say};

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Action {
    kind: ActionKind,
    /// What the button acts on, and for how long.
    text: String,
    /// The words after `/guard`.
    pub command: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub(super) enum ActionKind {
    Allow,
    Unmask,
    Revoke,
    Trust,
    Retry,
    StopReviewing,
}

impl Action {
    fn new(view: View, kind: ActionKind, text: &Text, command: String) -> Self {
        Self { kind, text: view.say(text), command }
    }

    /// Allow for a refusal that the line `lift` lifts, or Revoke once that is in force. The line is
    /// read as `/guard allow` will read it, so the button says what it would really grant.
    pub(super) fn for_refusal(view: View, lift: &str) -> Option<Self> {
        let typed = first_word(first_word(lift).1).1;
        let scopes = grants::read(view.cx, typed).ok()?;
        let what = describe(&scopes)?;
        Some(if scopes.iter().all(|scope| view.cx.grants.scopes.contains(scope)) {
            Self::new(view, ActionKind::Revoke, &grant::allowed(what), format!("revoke {typed}"))
        } else {
            Self::new(view, ActionKind::Allow, &what, format!("allow {typed}"))
        })
    }

    /// The same for a mask, where the button must say what the grant gives away.
    pub(super) fn for_mask(view: View, lift: &str) -> Option<Self> {
        let action = Self::for_refusal(view, lift)?;
        Some(match action.kind {
            ActionKind::Allow => {
                Self::new(view, ActionKind::Unmask, &say::unmask(), action.command)
            }
            _ => action,
        })
    }

    pub(super) fn for_offer(view: View, offer: &LastingOffer) -> Self {
        let command = format!("allow always run {}", offer.line);
        Self::new(view, ActionKind::StopReviewing, &say::in_this_project(&offer.line), command)
    }

    pub(super) fn for_trust(view: View, request: &TrustRequest) -> Self {
        Self::new(view, ActionKind::Trust, &request.text, format!("trust {}", request.id))
    }

    pub(super) fn for_retry(view: View) -> Self {
        Self::new(view, ActionKind::Retry, &say::once_mended(), "trust --retry".to_owned())
    }

    pub(super) fn for_grants(view: View) -> Vec<Self> {
        let revoke =
            |one: grants::InForce| Self::new(view, ActionKind::Revoke, &one.text, one.revoke);
        grants::in_force(view.cx).into_iter().map(revoke).collect()
    }
}

/// `scopes` are of one kind. There is nothing to say of none.
fn describe(scopes: &[Scope]) -> Option<Text> {
    let path =
        |scope: &Scope| if let Scope::Path(glob) = scope { Some(glob.clone()) } else { None };
    Some(match scopes.first()? {
        Scope::Path(_) => {
            grant::of_path(scopes.iter().filter_map(path).collect::<Vec<_>>().join(", "))
        }
        Scope::Call(_) => say::this_call(),
        command @ Scope::Run(_) => command.describe(),
    })
}
