//! Critical paths: an existing protected file changes only under a passing spec or check, or as a
//! repair.

pub(crate) mod checks;
mod config;
pub(crate) mod inspect;
pub(crate) mod links;
pub(crate) mod messages;
pub(crate) mod pins;
pub(crate) mod protection;
mod repairs;
mod spec;
mod spec_status;
mod unproved;
mod versions;
mod watch;

use std::collections::HashSet;

use async_trait::async_trait;
pub(crate) use checks::CriticalChecks;
pub(crate) use config::Config;
use messages as say;
use protection::{Protection, Touched, touched};
use repairs::{Admission, Repairs};
use serde::{Deserialize, Serialize};
pub(crate) use unproved::UnprovedChanges;
pub(crate) use watch::Specs;

use super::{
    Answer, Gate, GateStatus, Notice, Objection, Plan, Ran, Remark, Severity, Ticket, Tone,
};
use crate::check::lean::place::{is_lean, spec_of};
use crate::config::GATE_ROW;
use crate::context::{Acceptance, CallContext, Context};
use crate::effects::Why;
use crate::journal::{Code, GateName};
use crate::messages::{Text, host, limits, tools};
use crate::session::problems::ProblemKind;
use crate::sys::budget;
use crate::sys::parse_guard::LimitExceeded;
use crate::workspace::walk::TooManyFiles;
use crate::workspace::{RealPath, disk};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct State {
    pub repairs: Repairs,
    watched: watch::Subjects,
}

pub(crate) struct CriticalPaths;

#[async_trait]
impl Gate for CriticalPaths {
    fn heeds_grants(&self) -> bool {
        true
    }

    fn plan(&self, cx: &CallContext) -> Plan {
        if let Some(objection) = cannot_decide(cx) {
            return Plan::Stop(objection);
        }
        if cx.effects.writes.is_empty() || Protection::of(cx).is_empty() {
            return Plan::Pass;
        }
        match touched(cx) {
            Err(TooManyFiles) => Plan::Stop(too_many_files()),
            Ok([]) => Plan::Pass,
            Ok(paths) if cx.is_remote() => on_another_machine(paths),
            Ok(paths) => Plan::Check { will_pass: is_open(cx, paths) },
        }
    }

    async fn before(&self, cx: &CallContext) -> Answer {
        admit(cx).await.unwrap_or_else(Answer::from)
    }

    async fn after(&self, cx: &CallContext, ran: &Ran, ticket: Ticket) -> Vec<Notice> {
        // The person who approves a call that edits a spec accepts that spec.
        if ran.was_approved {
            let named = ran.changes.files.iter().filter(|change| change.named);
            let files = named.map(|change| cx.workspace.real.join(&change.path));
            Acceptance::Spec(files.filter(|file| is_lean(file)).map(String::from).collect())
                .give(cx);
        }
        let admission = ticket.open::<Admission>().filter(|_| !ran.outcome.is_error);
        admission.map(|admission| admission.redeem(cx)).unwrap_or_default()
    }

    fn explain(&self, cx: &CallContext) -> Vec<Remark> {
        let paths = touched(cx).unwrap_or_default();
        if paths.is_empty() {
            return vec![Remark::new(Tone::Good, "writes no protected path")];
        }
        paths.iter().map(|path| explain(cx, path)).collect()
    }

    fn status(&self, cx: &Context) -> GateStatus {
        let row = &cx.config.gate_row;
        let protection = Protection::of(cx);
        let patterns = protection.patterns();
        if !row.enabled {
            GateStatus::Off(tools::disabled(GATE_ROW))
        } else if patterns.is_empty() && row.broken.is_none() {
            GateStatus::Idle(tools::not_set("criticalPaths"))
        } else {
            GateStatus::on(row, tools::critical_detail(patterns.join(", ")))
        }
    }
}

fn deny(code: Code, reason: Text, fix: Text) -> Objection {
    Objection::deny(GateName::CriticalPaths, code, reason, fix)
}

/// A refusal while `demand` is not met.
fn deny_until(demand: Text, reason: Text, repair: Text, last_resort: Text) -> Objection {
    let fix = say::ways_out(&demand, repair, last_resort);
    Objection { demand: Some(demand), ..deny(Code::StrictGateCriticalPath, reason, fix) }
}

fn not_in_time(cause: Text, fix: Text) -> Objection {
    Objection::ask(GateName::CriticalPaths, Code::StrictGateUndecided, say::not_in_time(cause), fix)
}

fn too_many_files() -> Objection {
    not_in_time(limits::too_many_to_list(budget::SECONDS), limits::narrow_it())
}

/// On another machine, neither a spec can be checked nor a new file told from an old one. So of the
/// protected files, only a `.lean` file may be written.
fn on_another_machine(paths: &[Touched]) -> Plan {
    paths.iter().find(|path| !is_lean(&path.hit.file)).map_or(Plan::Pass, |path| {
        let reason = say::undecided(host::remote_file(&path.hit.name));
        Plan::Stop(deny(Code::StrictGateUndecided, reason, host::remote_way_out()))
    })
}

/// The refusal that config or an unreadable command brings, whatever the paths.
fn cannot_decide(cx: &CallContext) -> Option<Objection> {
    let writes = !cx.effects.writes.is_empty() || cx.effects.concern(Why::WritesUnknown).is_some();
    if let Some(problem) = cx.config.gate_row.broken.as_ref().filter(|_| writes) {
        let reason = crate::messages::config::refusing(problem);
        return Some(deny(Code::StrictGateBadConfig, reason, crate::messages::config::mend()));
    }
    let (exceeded, is_unlisted) = (cx.effects.exceeded, cx.effects.has_unlisted_writes);
    // An unread command matters only where something is protected.
    if (exceeded.is_none() && !is_unlisted) || Protection::of(cx).is_empty() {
        return None;
    }
    Some(match exceeded {
        None => too_many_files(),
        Some(late @ LimitExceeded::Deadline) => not_in_time(late.text(), limits::simplify()),
        Some(other) => {
            deny(Code::StrictGateUndecided, say::undecided(other.text()), limits::simplify())
        }
    })
}

/// The files that stay writable while a check or a model is against them.
fn repairable(cx: &Context) -> HashSet<RealPath> {
    let problems = cx.problems(ProblemKind::CriticalCheck).into_iter().chain(watch::unsettled(cx));
    problems.map(|problem| problem.path).collect()
}

/// Whether the call gets past this gate without Lean or a command being run.
fn is_open(cx: &Context, paths: &[Touched]) -> bool {
    let guarded: Vec<_> = paths.iter().filter(|path| path.guarded).collect();
    let is_open = |Touched { hit, .. }: &Touched| {
        !checks::needs_spec(cx, &hit.file) || spec_status::has_passed(cx, &hit.file)
    };
    repairable(cx).is_empty()
        && checks::untrusted(cx, &guarded).is_none()
        && guarded.into_iter().all(is_open)
}

/// An `Err` is a refusal. An answer may still hold a question for the person.
async fn admit(cx: &CallContext) -> Result<Answer, Objection> {
    let paths = touched(cx).map_err(|TooManyFiles| too_many_files())?;
    let guarded: Vec<_> = paths.iter().filter(|path| path.guarded).collect();
    let name_of = |path: &Touched| cx.workspace.name_of(&path.hit.file);
    let repairable = repairable(cx);
    let is_repair = |path: &Touched| {
        name_of(path).is_some_and(|name| repairable.contains(&cx.workspace.real.join(&name)))
    };
    if let Some(other) = guarded.iter().find(|path| !is_repair(path)) {
        checks::before(cx, other).await?;
        watch::before(cx, other).await?;
    }
    let mut admission = Admission::new(cx);
    let (mut judged, mut objection) = (HashSet::new(), checks::untrusted(cx, &guarded));
    for path in guarded {
        let is_first = judged.insert((disk::resolve(&path.hit.file), path.change));
        if !is_first || !checks::needs_spec(cx, &path.hit.file) {
            continue;
        }
        match spec::admit(cx, path, &mut admission).await {
            Ok(()) => {}
            Err(refusal) if refusal.severity == Severity::Deny => return Err(refusal),
            Err(question) => objection = Some(question.after(objection)),
        }
    }
    Ok(Answer { objection, ticket: Ticket::new(admission), ..Answer::default() })
}

fn explain(cx: &Context, path: &Touched) -> Remark {
    let (mut tone, mut demands) = (Tone::Doubtful, Vec::new());
    for check in checks::covering(cx, &path.hit.file) {
        demands.push(match check.lacks(cx) {
            Some(_) => format!("`{}` needs your trust first", check.rule.show()),
            None => format!("`{}` runs after the write", check.rule.show()),
        });
    }
    match spec_of(&path.hit.file) {
        _ if !checks::needs_spec(cx, &path.hit.file) => {}
        _ if !path.guarded => {
            tone = Tone::Good;
            demands.push("allowed, as a new file, a folder or a .lean file".to_owned());
        }
        Some(spec) => {
            demands.push(format!("allowed only if {} passes", cx.workspace.show(&spec)));
        }
        None => (tone, demands) = (Tone::Bad, vec!["refused, as it has no spec".to_owned()]),
    }
    let (hit, then) = (&path.hit, demands.join("; "));
    Remark::new(tone, format!("{} is protected by `{}`: {then}", hit.name, hit.pattern))
}
