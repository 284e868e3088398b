//! A ruling, as the host and the journal take it.

use serde::Serialize;

use super::pipeline::Ruling;
use crate::context::CallContext;
use crate::gates::{Objection, Severity};
use crate::grants::Scope;
use crate::journal::{Code, Entry, Event};
use crate::messages::{Language, Text, approval};
use crate::sys::host::TAG;
use crate::sys::text::{pattern, some_of};

const MAX_NAMED: usize = 8;

/// The answer to pre-execute, in the host's own shape.
#[derive(Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(crate) enum Decision {
    Allow {
        /// The engine wants to hear when the call starts.
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        followed: bool,
    },
    Ask {
        reason: String,
    },
    Deny {
        reason: String,
        info: ErrorInfo,
    },
}

#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct ErrorInfo {
    name: &'static str,
    code: Code,
}

impl Decision {
    pub(super) const GO_ON: Self = Self::Allow { followed: false };

    pub(crate) fn is_allow(&self) -> bool {
        matches!(self, Self::Allow { .. })
    }

    /// `lift` is the grant to offer.
    pub(super) fn of(cx: &CallContext, objection: &Objection, lift: Option<&[Scope]>) -> Self {
        let code = objection.code;
        if objection.severity == Severity::Ask {
            return Self::Ask { reason: format!("{TAG} {}", question(cx, objection)) };
        }
        let parts = [objection.reason.clone(), objection.fix.clone()];
        let text = cx.say(&Text::lines(parts.into_iter().chain(lift.map(Scope::offer))));
        let reason = format!("{TAG} {text}\n({})", code.as_str());
        Self::Deny { reason, info: ErrorInfo { name: "StrictGuardDenial", code } }
    }
}

/// For the person, in plain text: what the call is about, the objection, and why they are asked.
fn question(cx: &CallContext, objection: &Objection) -> String {
    let why = match objection.code {
        Code::RuleGuardOffGoal | Code::RuleGuardUnavailable => approval::after_denials(),
        Code::StrictGateWeakenedSpec => approval::accepts_spec(),
        Code::StrictGateUntrusted => approval::trusts_check(),
        Code::StrictGateRepeat => approval::once_more(),
        Code::StrictGuardRule => approval::by_rule(),
        _ => approval::yours_to_decide(),
    };
    let written = cx.effects.writes.iter().map(|write| cx.workspace.show(&write.target.path));
    let files = some_of(written, MAX_NAMED);
    let about = (!files.is_empty()).then(|| approval::would_change(files));
    let reason = objection.for_person.as_deref().unwrap_or(&objection.reason).clone();
    let text = cx.say(&Text::lines([reason].into_iter().chain(about).chain([why])));
    // The command that is to be trusted must read as it is.
    if objection.code == Code::StrictGateUntrusted {
        return text;
    }
    let text = pattern!(r"`([^`\n]*)`").replace_all(&text, "“$1”");
    // dsh shows the lines as one paragraph, so each must end as a sentence does.
    let stop = if cx.language() == Language::Chinese { "$1。\n" } else { "$1.\n" };
    pattern!(r"([^.:!?。：！？ \n]) *\n").replace_all(&text, stop).into_owned()
}

pub(super) fn entry_about(cx: &CallContext, event: Event, objection: &Objection) -> Entry {
    Entry {
        gate: Some(objection.gate),
        code: Some(objection.code),
        reason: cx.say(&objection.reason),
        fix: cx.say(&objection.fix),
        ..cx.entry(event)
    }
}

impl Ruling {
    pub(super) fn entry(&self, cx: &CallContext) -> Entry {
        let entry = match (&self.objection, &self.allowed) {
            (Some(objection), _) => {
                let event = match objection.severity {
                    Severity::Ask => Event::Ask,
                    Severity::Deny if self.is_cached => Event::CacheHitDeny,
                    Severity::Deny => Event::Deny,
                };
                entry_about(cx, event, objection)
            }
            (None, Some(allowed)) => Entry {
                gate: Some(allowed.gate),
                reason: allowed.reason.clone(),
                ..cx.entry(Event::Allow)
            },
            (None, None) => cx.entry(Event::Skip),
        };
        let lift = self
            .lift
            .as_ref()
            .map(|scopes| cx.say(&Text::same(Scope::line(scopes))))
            .unwrap_or_default();
        Entry { cost: self.cost, lift, ..entry }
    }
}
