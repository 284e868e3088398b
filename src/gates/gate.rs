//! What every gate is to the engine.

use std::any::Any;

use async_trait::async_trait;

use crate::check::output::result::RunResult;
use crate::config::RowState;
use crate::context::{Acceptance, CallContext, Context};
use crate::journal::{Code, Cost, Event, GateName};
use crate::ledger::{Changes, FileChange};
use crate::messages::Text;
use crate::sys::call::Outcome;
use crate::workspace::RealPath;

#[async_trait]
pub(crate) trait Gate: Sync {
    /// Whether it judges only what is left of a call once the person's grants are taken out.
    fn heeds_grants(&self) -> bool {
        false
    }

    /// Changes nothing and runs nothing, so `explain` and early review can use it too.
    fn plan(&self, _cx: &CallContext) -> Plan {
        Plan::Pass
    }

    /// Does what [`Plan::Check`] or [`Plan::Review`] said must be done.
    async fn before(&self, _cx: &CallContext) -> Answer {
        Answer::default()
    }

    /// Starts on a [`Plan::Review`] for a call that the model has listed and the host not reached.
    async fn start_early(&self, _cx: &CallContext) {}

    /// Hears how a call ended, refused calls too, and gives advice. What stays wrong until someone
    /// fixes it is a problem, which a `Detector` finds. `ticket` is from this gate's own answer.
    async fn after(&self, _cx: &CallContext, _ran: &Ran, _ticket: Ticket) -> Vec<Notice> {
        Vec::new()
    }

    /// What `explain` says of a call that the plan does not stop.
    fn explain(&self, cx: &CallContext) -> Vec<Remark>;

    fn status(&self, cx: &Context) -> GateStatus;

    /// What keeps it from doing its job, beside bad config.
    fn troubles(&self, _cx: &Context) -> Vec<Text> {
        Vec::new()
    }
}

/// What a gate can say of a call without running anything.
pub(crate) enum Plan {
    Pass,
    Stop(Objection),
    /// It has work to do first. `will_pass` says that the answer is known already.
    Check {
        will_pass: bool,
    },
    /// It needs a model's opinion, which a call that goes to the person does not.
    Review,
}

/// Mildest first, so that the strictest of several is their maximum.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Severity {
    /// The person may overrule it at the approval prompt.
    Ask,
    Deny,
}

/// Why a gate stops a call.
#[derive(Debug, Clone)]
pub(crate) struct Objection {
    pub gate: GateName,
    pub severity: Severity,
    pub code: Code,
    pub reason: Text,
    /// What an approval prompt says in place of `reason`, where that is written to the model.
    pub for_person: Option<Box<Text>>,
    /// The way out.
    pub fix: Text,
    /// What would satisfy the gate, for the reviewer to know that the guard asked for it.
    pub demand: Option<Text>,
    /// What the person also accepts by approving the call.
    pub accepts: Vec<Acceptance>,
}

impl Objection {
    pub(crate) fn deny(gate: GateName, code: Code, reason: Text, fix: Text) -> Self {
        Self {
            gate,
            severity: Severity::Deny,
            code,
            reason,
            for_person: None,
            fix,
            demand: None,
            accepts: Vec::new(),
        }
    }

    /// A denial replaces a question. Two questions are put together.
    pub(crate) fn after(self, earlier: Option<Self>) -> Self {
        match earlier {
            Some(earlier) if earlier.severity == self.severity => Self {
                reason: Text::lines([earlier.reason, self.reason]),
                accepts: [earlier.accepts, self.accepts].concat(),
                ..self
            },
            _ => self,
        }
    }

    pub(crate) fn ask(gate: GateName, code: Code, reason: Text, fix: Text) -> Self {
        Self { severity: Severity::Ask, ..Self::deny(gate, code, reason, fix) }
    }
}

#[derive(Default)]
pub(crate) struct Answer {
    pub objection: Option<Objection>,
    pub ticket: Ticket,
    /// Why a reviewer allowed the call.
    pub allowed_because: Option<String>,
    pub cost: Option<Cost>,
    /// The objection is an earlier one, repeated.
    pub is_cached: bool,
}

impl From<Objection> for Answer {
    fn from(objection: Objection) -> Self {
        Self { objection: Some(objection), ..Self::default() }
    }
}

/// What a gate carries from `before` to `after`. Dropping it gives back what it reserved.
#[derive(Default)]
pub(crate) struct Ticket(Option<Box<dyn Any + Send>>);

impl Ticket {
    pub(crate) fn new(content: impl Any + Send) -> Self {
        Self(Some(Box::new(content)))
    }

    pub(crate) fn open<T: Any>(self) -> Option<T> {
        self.0?.downcast().ok().map(|content| *content)
    }
}

/// How a call ended, and what it changed.
pub(crate) struct Ran {
    pub outcome: Outcome,
    pub result: RunResult,
    pub changes: Changes,
    /// It went to the approval prompt, and the person allowed it.
    pub was_approved: bool,
}

impl Ran {
    /// The latest of its changes to `file`.
    pub(crate) fn change_to(&self, cx: &Context, file: &RealPath) -> Option<&FileChange> {
        let name = cx.workspace.real.name_of(file)?;
        self.changes.files.iter().rfind(|change| change.path == name)
    }

    /// Whether someone else may have made the latest change to the file with this name.
    pub(crate) fn is_doubtful(&self, name: &str) -> bool {
        let latest = self.changes.files.iter().rfind(|change| change.path.as_str() == name);
        latest.is_some_and(FileChange::is_doubtful)
    }
}

/// Advice that rides on a result.
#[derive(Debug, Clone)]
pub(crate) struct Notice {
    pub event: Event,
    pub text: Text,
    /// The refusal that it is about.
    pub code: Option<Code>,
    /// The files that it is about, where those are not the ones that the call names.
    pub paths: Vec<String>,
    /// Of the review that it comes from.
    pub cost: Option<Cost>,
}

impl Notice {
    pub(crate) fn new(event: Event, text: Text) -> Self {
        Self { event, text, code: None, paths: Vec::new(), cost: None }
    }

    pub(crate) fn about<T: ToString>(self, paths: impl IntoIterator<Item = T>) -> Self {
        Self { paths: paths.into_iter().map(|path| path.to_string()).collect(), ..self }
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Tone {
    Plain,
    Good,
    Doubtful,
    Bad,
}

/// One line of `explain`.
pub(crate) struct Remark {
    pub tone: Tone,
    pub text: String,
}

impl Remark {
    pub(crate) fn new(tone: Tone, text: impl Into<String>) -> Self {
        Self { tone, text: text.into() }
    }
}

pub(crate) enum GateStatus {
    /// What it does.
    Active(Text),
    /// It is at work, but not as the person meant: what is wrong, and what is in force.
    Troubled(Text),
    /// Why it is switched off, or cannot work here.
    Off(Text),
    /// It has nothing to protect.
    Idle(Text),
}

impl GateStatus {
    pub(crate) fn detail(&self) -> &Text {
        let (Self::Active(detail)
        | Self::Troubled(detail)
        | Self::Off(detail)
        | Self::Idle(detail)) = self;
        detail
    }

    /// The same gate, if it has these troubles.
    pub(crate) fn with(self, mut troubles: Vec<Text>) -> Self {
        match self {
            _ if troubles.is_empty() => return self,
            Self::Active(detail) | Self::Troubled(detail) => troubles.push(detail),
            Self::Off(_) | Self::Idle(_) => {}
        }
        Self::Troubled(Text::lines(troubles))
    }

    /// Of a gate on `row`, which does `detail` unless that row has bad config.
    pub(crate) fn on(row: &RowState, detail: Text) -> Self {
        let troubled = |problem| Self::Troubled(crate::messages::config::refusing(problem));
        row.broken.as_ref().map_or(Self::Active(detail), troubled)
    }
}
