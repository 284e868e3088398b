//! A ruling, as the host and the journal take it.

use serde::Serialize;

use super::pipeline::Ruling;
use crate::gates::{Case, Objection, Severity};
use crate::journal::{Code, Entry, Event, GateName};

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
    pub(crate) fn is_allow(&self) -> bool {
        matches!(self, Self::Allow { .. })
    }

    pub(super) fn of(case: &Case, objection: &Objection) -> Self {
        let Objection { gate, code, .. } = *objection;
        let reason = format!("{} {}", GateName::tag(Some(gate)), case.say(&objection.reason));
        match objection.severity {
            Severity::Ask => Self::Ask { reason },
            Severity::Deny => Self::Deny {
                reason: format!("{reason}\n{}\n({})", case.say(&objection.fix), code.as_str()),
                info: ErrorInfo { name: "StrictGuardDenial", code },
            },
        }
    }
}

pub(super) fn entry_about(case: &Case, event: Event, objection: &Objection) -> Entry {
    Entry {
        gate: Some(objection.gate),
        code: Some(objection.code),
        reason: case.say(&objection.reason),
        fix: case.say(&objection.fix),
        ..case.entry(event)
    }
}

impl Ruling {
    pub(super) fn entry(&self, case: &Case) -> Entry {
        let entry = match (&self.objection, &self.allowed) {
            (Some(objection), _) => {
                let event = match objection.severity {
                    Severity::Ask => Event::Ask,
                    Severity::Deny if self.is_cached => Event::CacheHitDeny,
                    Severity::Deny => Event::Deny,
                };
                entry_about(case, event, objection)
            }
            (None, Some(allowed)) => Entry {
                gate: Some(allowed.gate),
                reason: allowed.reason.clone(),
                ..case.entry(Event::Allow)
            },
            (None, None) => case.entry(Event::Skip),
        };
        Entry { cost: self.cost, ..entry }
    }
}
