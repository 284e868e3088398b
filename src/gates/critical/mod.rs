//! Critical paths: an existing protected file changes only under a passing spec or check, or as a
//! repair.

pub(crate) mod checks;
pub(crate) mod commands;
mod config;
mod finish;
pub(crate) mod inspect;
pub(crate) mod links;
pub(crate) mod messages;
pub(crate) mod protection;
mod repairs;
mod spec;
mod spec_status;
mod unseen;
mod versions;
mod watch;

use std::collections::{BTreeMap, HashSet};

use async_trait::async_trait;
pub(crate) use config::Config;
use messages as say;
use protection::{Protection, Touched, touched};
use repairs::{Admission, Repairs};
use serde::{Deserialize, Serialize};

use super::{
    Answer, CallContext, Gate, GateStatus, Notice, Objection, OpenedAt, Plan, ProblemQuery, Ran,
    Remark, Severity, Ticket, Tone,
};
use crate::check::lean::place::{is_lean, spec_of};
use crate::config::GATE_ROW;
use crate::effects::Why;
use crate::journal::{Code, GateName};
use crate::messages::{Text, host, limits, tools};
use crate::sys::runtime::blocking;
use crate::workspace::disk;
use crate::workspace::walk::{MAX_ENTRIES, TooManyFiles};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct State {
    pub repairs: Repairs,
    failing: checks::Failing,
    /// By check, when it began to fail.
    failing_since: BTreeMap<String, OpenedAt>,
    unproved: unseen::Unproved,
    due: finish::Due,
    watched: watch::Subjects,
}

pub(crate) struct CriticalPaths;

#[async_trait]
impl Gate for CriticalPaths {
    fn name(&self) -> GateName {
        GateName::CriticalPaths
    }

    fn heeds_grants(&self) -> bool {
        true
    }

    async fn plan(&self, cx: &CallContext) -> Plan {
        if let Some(objection) = cannot_decide(cx) {
            return Plan::Stop(objection);
        }
        if cx.effects.writes.is_empty() || Protection::of(cx).is_empty() {
            return Plan::Pass;
        }
        match cx.on_disk(|| touched(cx)).await {
            Err(TooManyFiles) => Plan::Stop(too_many_files()),
            Ok(paths) if paths.is_empty() => Plan::Pass,
            Ok(paths) if cx.is_remote() => on_another_machine(&paths),
            Ok(paths) => Plan::Check { will_pass: blocking(|| is_open(cx, &paths)).await },
        }
    }

    async fn before(&self, cx: &CallContext) -> Answer {
        admit(cx).await.unwrap_or_else(Answer::from)
    }

    async fn after(&self, cx: &CallContext, ran: &Ran, ticket: Ticket) -> Vec<Notice> {
        let admission = ticket.open::<Admission>().filter(|_| !ran.outcome.is_error);
        if admission.is_none() && ran.changes.files.is_empty() {
            return Vec::new();
        }
        finish::note_changes(cx, ran);
        let mut written =
            admission.as_ref().map(|admission| admission.names.clone()).unwrap_or_default();
        let mut notices = admission.map(|admission| admission.redeem(cx)).unwrap_or_default();
        let unseen = unseen::changed(cx, ran, &written);
        written.extend(unseen.iter().map(|change| change.path.clone()));
        notices.extend(checks::after(cx, &written).await);
        notices.extend(unseen::notice(cx, &unseen).await);
        notices.extend(watch::after(cx, ran).await);
        notices
    }

    fn explain(&self, cx: &CallContext) -> Vec<Remark> {
        let paths = touched(cx).unwrap_or_default();
        if paths.is_empty() {
            return vec![Remark::new(Tone::Good, "writes no protected path")];
        }
        paths.iter().map(|path| explain(cx, path)).collect()
    }

    fn status(&self, cx: &CallContext) -> GateStatus {
        let row = &cx.config.gate_row;
        let protection = Protection::of(cx);
        let patterns = protection.patterns();
        if !row.enabled {
            GateStatus::Idle(tools::disabled(GATE_ROW))
        } else if patterns.is_empty() && row.broken.is_none() {
            GateStatus::Idle(tools::not_set("criticalPaths"))
        } else {
            GateStatus::on(row, tools::critical_detail(patterns.join(", ")))
        }
    }

    async fn open_problems(&self, cx: &CallContext, query: ProblemQuery) -> Vec<Text> {
        let mut problems = Vec::from_iter(unseen::open_problem(cx, query).await);
        problems.extend(watch::open_problems(cx, query).await);
        problems.extend(checks::open_problems(cx, query).await);
        problems.extend(finish::open_problems(cx, query).await);
        problems
    }
}

fn deny(code: Code, reason: Text, fix: Text) -> Objection {
    Objection::deny(GateName::CriticalPaths, code, reason, fix)
}

fn undecided(cause: Text) -> Objection {
    deny(Code::StrictGateUndecided, say::undecided(cause), limits::simplify())
}

fn too_many_files() -> Objection {
    undecided(limits::too_many_files(MAX_ENTRIES))
}

/// Whether a file there is new cannot be told either, so only a `.lean` file passes.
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
    let exceeded = cx.effects.exceeded?;
    // An unread command matters only where something is protected.
    if Protection::of(cx).is_empty() {
        return None;
    }
    Some(undecided(exceeded.text()))
}

/// Whether the call gets past this gate without Lean or a command being run. Blocks on the disk.
fn is_open(cx: &CallContext, paths: &[Touched]) -> bool {
    let guarded: Vec<_> = paths.iter().filter(|path| path.guarded).collect();
    let is_open = |Touched { hit, .. }: &Touched| {
        !checks::needs_spec(cx, &hit.file) || spec_status::has_passed(cx, &hit.file)
    };
    checks::all_failing_files(cx).is_empty()
        && watch::unsettled(cx).is_empty()
        && checks::untrusted(cx, &guarded).is_none()
        && guarded.into_iter().all(is_open)
}

/// An `Err` is a refusal. An answer may still hold a question for the person.
async fn admit(cx: &CallContext) -> Result<Answer, Objection> {
    let paths = blocking(|| touched(cx)).await.map_err(|TooManyFiles| too_many_files())?;
    let guarded: Vec<_> = paths.iter().filter(|path| path.guarded).collect();
    let name_of = |path: &Touched| cx.workspace.name_of(&path.hit.file);
    let mut repairable = checks::all_failing_files(cx);
    repairable.extend(watch::unsettled(cx));
    let is_repair = |path: &Touched| name_of(path).is_some_and(|name| repairable.contains(&name));
    if let Some(other) = guarded.iter().find(|path| !is_repair(path)) {
        checks::before(cx, other).await?;
        watch::before(cx, other).await?;
    }
    let mut admission = Admission::new(cx, paths.iter().filter_map(name_of).collect());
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

fn explain(cx: &CallContext, path: &Touched) -> Remark {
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
