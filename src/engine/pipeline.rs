//! The one list of gates, and how their answers combine. Cheap and certain comes before slow and
//! probable, and the strictest answer wins.

use crate::gates::{
    Answer, CallContext, Gate, GateStatus, Notice, Objection, Plan, ProblemQuery, Ran, Severity,
    Ticket, critical, repeat, review, rules, syntax,
};
use crate::journal::{Cost, GateName};
use crate::messages::Text;

const GATES: [&dyn Gate; 5] = [
    &rules::HardRules,
    &critical::CriticalPaths,
    &syntax::Syntax,
    &repeat::RepeatFailure,
    &review::GoalReview,
];

/// What the gates together say of a call.
#[derive(Default)]
pub(super) struct Ruling {
    pub objection: Option<Objection>,
    /// The gate that reviewed the call and allowed it, and why.
    pub allowed: Option<Allowed>,
    pub cost: Option<Cost>,
    pub is_cached: bool,
    /// What the person would type after `/guard allow` to lift the objection.
    pub lift: Option<String>,
    tickets: [Ticket; GATES.len()],
}

pub(super) struct Allowed {
    pub gate: GateName,
    pub reason: String,
}

impl Ruling {
    pub(super) fn severity(&self) -> Option<Severity> {
        self.objection.as_ref().map(|objection| objection.severity)
    }
}

/// What the engine does at one gate, given the strictest objection so far.
pub(crate) enum GateStep {
    /// It does what the plan says.
    Follow(Plan),
    /// It would review the call, but the call goes to the person, who needs no model's opinion.
    LeaveToPerson,
}

/// The context as `gate` sees it before the call.
fn seen_by<'a>(gate: &dyn Gate, cx: &'a CallContext) -> &'a CallContext {
    cx.narrowed.as_deref().filter(|_| gate.heeds_grants()).unwrap_or(cx)
}

/// Whether a grant can lift this gate's objections.
pub(super) fn heeds_grants(name: GateName) -> bool {
    GATES.iter().any(|gate| gate.name() == name && gate.heeds_grants())
}

/// Whether nothing is left of a call for those gates to judge.
pub(super) async fn is_lifted(narrowed: &CallContext) -> bool {
    for gate in GATES.into_iter().filter(|gate| gate.heeds_grants()) {
        if !matches!(gate.plan(narrowed).await, Plan::Pass) {
            return false;
        }
    }
    true
}

async fn step(gate: &dyn Gate, cx: &CallContext, so_far: Option<Severity>) -> GateStep {
    match gate.plan(cx).await {
        Plan::Review if so_far == Some(Severity::Ask) => GateStep::LeaveToPerson,
        plan => GateStep::Follow(plan),
    }
}

/// `before_review` is called when the call is about to wait for a model.
pub(super) async fn judge(cx: &CallContext, before_review: impl Fn()) -> Ruling {
    let mut ruling = Ruling::default();
    for (place, gate) in GATES.into_iter().enumerate() {
        let cx = seen_by(gate, cx);
        let answer: Answer = match step(gate, cx, ruling.severity()).await {
            GateStep::LeaveToPerson | GateStep::Follow(Plan::Pass) => continue,
            GateStep::Follow(Plan::Stop(objection)) => objection.into(),
            GateStep::Follow(Plan::Check { .. }) => gate.before(cx).await,
            GateStep::Follow(Plan::Review) => {
                before_review();
                gate.before(cx).await
            }
        };
        if let Some(slot) = ruling.tickets.get_mut(place) {
            *slot = answer.ticket;
        }
        if let Some(reason) = answer.allowed_because {
            ruling.allowed = Some(Allowed { gate: gate.name(), reason });
        }
        if let Some(objection) = answer.objection {
            ruling.objection = Some(objection.after(ruling.objection.take()));
        }
        ruling.cost = ruling.cost.or(answer.cost);
        ruling.is_cached |= answer.is_cached;
        if ruling.severity() == Some(Severity::Deny) {
            break;
        }
    }
    ruling
}

/// One gate's part in a call that is only imagined.
pub(crate) struct DryRunStep {
    pub gate: &'static dyn Gate,
    pub step: GateStep,
    /// An earlier gate refuses the call.
    pub is_too_late: bool,
}

/// What [`judge`] would do, without running anything.
pub(crate) async fn dry_run(cx: &CallContext) -> Vec<DryRunStep> {
    let (mut steps, mut so_far) = (Vec::new(), None);
    for gate in GATES {
        let (step, is_too_late) = (step(gate, cx, so_far).await, so_far == Some(Severity::Deny));
        if let GateStep::Follow(Plan::Stop(objection)) = &step {
            so_far = so_far.max(Some(objection.severity));
        }
        steps.push(DryRunStep { gate, step, is_too_late });
    }
    steps
}

/// Starts the review of a call that has not arrived, unless an earlier gate may stop it.
pub(super) async fn start_early(cx: &CallContext) {
    for gate in GATES {
        let cx = seen_by(gate, cx);
        match gate.plan(cx).await {
            Plan::Pass | Plan::Check { will_pass: true } => {}
            Plan::Stop(_) | Plan::Check { will_pass: false } => return,
            Plan::Review => gate.start_early(cx).await,
        }
    }
}

/// A notice, and the gate that it is from, if any.
pub(super) struct GateNotice {
    pub gate: Option<GateName>,
    pub notice: Notice,
}

pub(super) async fn after(cx: &CallContext, ran: &Ran, ruling: Ruling) -> Vec<GateNotice> {
    let mut said = Vec::new();
    for (gate, ticket) in GATES.into_iter().zip(ruling.tickets) {
        let notices = gate.after(cx, ran, ticket).await;
        said.extend(
            notices.into_iter().map(|notice| GateNotice { gate: Some(gate.name()), notice }),
        );
    }
    said
}

pub(crate) fn statuses(cx: &CallContext) -> Vec<(GateName, GateStatus)> {
    let mut statuses = GATES.map(|gate| (gate.name(), gate.status(cx)));
    statuses.sort_by_key(|(name, _)| *name);
    statuses.into()
}

pub(crate) async fn open_problems(cx: &CallContext, query: ProblemQuery) -> Vec<Text> {
    let mut problems = Vec::new();
    for gate in GATES {
        problems.extend(gate.open_problems(cx, query).await);
    }
    problems
}
