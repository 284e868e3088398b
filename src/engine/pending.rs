//! A call between its two hooks, and what becomes of an objection to it.

use std::sync::Arc;

use super::decision::{self, Decision};
use super::pipeline::{GateNotice, Ruling};
use crate::gates::{CallContext, Notice, Objection, Severity};
use crate::journal::{Entry, Event};
use crate::ledger::Capture;
use crate::messages::{Text, approval, grants};
use crate::sys::call::Outcome;

pub(super) struct Pending {
    pub cx: Arc<CallContext>,
    pub ruling: Ruling,
    pub capture: Option<Capture>,
    /// The approval prompt has opened for it, whichever plugin asked.
    pub was_prompted: bool,
    /// The person has allowed it there, and that is in the journal.
    pub was_approved: bool,
}

impl Pending {
    pub(super) fn unjudged(cx: CallContext) -> Self {
        let ruling = Ruling::default();
        Self { cx: Arc::new(cx), ruling, capture: None, was_prompted: false, was_approved: false }
    }

    /// Whether the call may start.
    pub(super) fn confirm(&mut self) -> Decision {
        let Some(objection) = &mut self.ruling.objection else {
            return Decision::Allow { followed: false };
        };
        if objection.severity == Severity::Ask && self.was_prompted {
            self.approve();
            return Decision::Allow { followed: false };
        }
        if objection.severity == Severity::Ask {
            objection.severity = Severity::Deny;
            objection.fix = approval::prompt_skipped();
            self.cx.record(decision::entry_about(&self.cx, Event::Deny, objection));
            self.capture = None;
        }
        Decision::of(&self.cx, objection, self.ruling.lift.as_deref())
    }

    fn approve(&mut self) {
        if let Some(objection) = self.ruling.objection.as_ref().filter(|_| !self.was_approved) {
            let entry = decision::entry_about(&self.cx, Event::Approved, objection);
            self.cx.record(Entry { fix: String::new(), ..entry });
            for acceptance in &objection.accepts {
                acceptance.give(&self.cx);
            }
        }
        self.was_approved = true;
    }

    /// Learns from the result what became of an objection.
    pub(super) fn apply_outcome(&mut self, outcome: &mut Outcome) -> Option<GateNotice> {
        let never_started =
            outcome.is_error && self.capture.as_ref().is_some_and(|capture| !capture.is_running());
        if never_started {
            self.capture = None;
        }
        let Objection { gate, severity, code, reason, fix, .. } = self.ruling.objection.clone()?;
        if severity == Severity::Deny {
            // Not every host passes the code on.
            outcome.code = Some(code.as_str().to_owned());
        } else if outcome.was_not_approved() && !self.was_approved {
            // The host tells the model only that the call was rejected.
            let fix =
                Text::lines([fix].into_iter().chain(self.ruling.lift.as_ref().map(grants::line)));
            let notice = Notice {
                code: Some(code),
                ..Notice::new(Event::NotApproved, approval::not_approved(reason, fix))
            };
            return Some(GateNotice { gate: Some(gate), notice });
        } else if !outcome.is_error {
            self.approve();
        }
        None
    }
}
