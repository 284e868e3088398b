//! The person's own commands. One in `criticalChecks` stands in for a spec: while it fails, only
//! the files written since it last passed may change. One in `finishChecks` runs as a turn ends.

use std::collections::HashSet;

use super::protection::Touched;
use super::{deny_until, say};
use crate::context::checks::Check;
use crate::context::{Acceptance, Context, checks as commands};
use crate::gates::{Noted, Notice, Objection, ProblemQuery};
use crate::journal::{Code, Event, GateName};
use crate::messages::Text;
use crate::session::problems::ProblemKind::{CriticalCheck, FinishCheck};
use crate::session::problems::{Problem, Recheck};
use crate::sys::text::some_of;
use crate::workspace::RealPath;

const MAX_NAMED: usize = 20;
/// Of a command with `{file}`, the runs whose output is quoted.
const MAX_QUOTED: usize = 3;

/// The checks for a file in the workspace. One outside it needs a spec.
pub(crate) fn covering<'a>(cx: &'a Context, file: &str) -> Vec<Check<'a>> {
    let (name, mut checks) = (cx.workspace.name_of(file), commands::critical(cx));
    checks.retain(|check| {
        name.as_ref().is_some_and(|name| check.cover.covers(&cx.workspace.real.join(name)))
    });
    checks
}

/// Whether a protected file needs a spec. A project's check cannot lift what the profile demands.
pub(crate) fn needs_spec(cx: &Context, file: &str) -> bool {
    let checks = covering(cx, file);
    checks.is_empty()
        || checks.iter().any(|check| check.rule.with_spec)
        || (checks.iter().all(|check| check.layer.is_some()) && profile_protects(cx, file))
}

pub(super) fn profile_protects(cx: &Context, file: &str) -> bool {
    let file = cx.workspace.under_real_root(file);
    cx.config.critical.globs().any(|globs| cx.project.cover(globs).covers(&file))
}

/// The checks that these changes call for. `protected` are among `all`.
pub(super) fn due(
    cx: &Context,
    protected: &[&Noted],
    all: &[&Noted],
) -> impl Iterator<Item = Problem> + use<> {
    let mut problems = Vec::new();
    let mut add = |kind, check: Check, changes: &[&Noted]| {
        let (covered, id) =
            (changes.iter().filter(|one| check.cover.covers(&one.file)), check.id());
        problems.extend(covered.map(|noted| noted.problem(kind, &id)));
    };
    for check in commands::critical(cx).into_iter().filter(|check| check.lacks(cx).is_none()) {
        add(CriticalCheck, check, protected);
    }
    let mut sources = all.to_vec();
    sources.retain(|noted| noted.change.named || !noted.change.ignored);
    for check in commands::finishing(cx) {
        add(FinishCheck, check, &sources);
    }
    problems.into_iter()
}

fn unpassed(cx: &Context, check: &Check) -> Vec<Problem> {
    let (mut problems, id) = (cx.problems(CriticalCheck), check.id());
    problems.retain(|problem| problem.check == id);
    problems
}

fn names(cx: &Context, problems: &[Problem]) -> String {
    some_of(problems.iter().map(|problem| cx.workspace.label(&problem.path)), MAX_NAMED)
}

/// Runs `check` and settles `problems`. Gives those that fail, and their output.
async fn run(cx: &Context, check: &Check<'_>, problems: &[Problem]) -> (Vec<Problem>, Text) {
    let outputs = check.run(cx, problems).await;
    let has_failed = outputs.iter().any(Option::is_some);
    let inputs = has_failed.then(|| check.inputs(cx, problems));
    let (mut failing, now) = (Vec::new(), cx.now());
    for (problem, output) in problems.iter().zip(&outputs) {
        let since = if problem.is_due { now } else { problem.since };
        let result = Problem { is_due: false, since, inputs: inputs.clone(), ..problem.clone() };
        let result = output.is_some().then_some(result);
        failing.extend(result.clone());
        cx.state.update(|state| state.problems.replace(problem, result));
    }
    let mut outputs: Vec<_> = outputs.into_iter().flatten().collect();
    outputs.dedup();
    (failing, Text::lines(outputs.into_iter().take(MAX_QUOTED)))
}

pub(super) async fn recheck(cx: &Context, open: &[Problem], query: ProblemQuery) -> Vec<Recheck> {
    let all = |recheck| vec![recheck; open.len()];
    let Some(first) = open.first() else { return Vec::new() };
    let is_finish = first.kind == FinishCheck;
    let checks = if is_finish { commands::finishing(cx) } else { commands::critical(cx) };
    let Some(check) = checks.into_iter().find(|check| check.id() == first.check) else {
        // A rule file that cannot be read may still hold it.
        return all(cx.project.blocking_error().cloned().map_or(Recheck::Fixed, Recheck::Unknown));
    };
    let headline = |failing: &[Problem]| match check.rule.show() {
        command if is_finish && cx.state.read(|state| state.failures.is_old(&first.check)) => {
            say::old_failure(command)
        }
        command if is_finish => say::finish_failed(command),
        command => say::still_failing(command, names(cx, failing)),
    };
    if is_finish && check.lacks(cx).is_some() {
        // It stays among the gate's troubles until the person trusts it.
        cx.warn_once(&say::finish_skipped(check.describe()));
        return all(Recheck::Fixed);
    }
    if query == ProblemQuery::Status {
        let inputs = Some(check.inputs(cx, open));
        let is_current = open.iter().all(|problem| !problem.is_due && problem.inputs == inputs);
        let stale = Recheck::Unknown(say::check_not_run(check.rule.show()));
        return all(if is_current { Recheck::Open(headline(open)) } else { stale });
    }
    let (failing, output) = run(cx, &check, open).await;
    let found = Recheck::Open(Text::lines([headline(&failing), output]));
    let failing: HashSet<_> = failing.iter().map(|problem| &problem.path).collect();
    let of =
        |one: &Problem| if failing.contains(&one.path) { found.clone() } else { Recheck::Fixed };
    open.iter().map(of).collect()
}

/// Puts to the person the commands that a write to `paths` would run and that they have not seen.
pub(super) fn untrusted(cx: &Context, paths: &[&Touched]) -> Option<Objection> {
    let covers = |check: &Check, path: &Touched| {
        covering(cx, &path.hit.file).iter().any(|other| other.id() == check.id())
    };
    let (mut file, mut shown, mut accepts) = (None, Vec::new(), Vec::new());
    for check in commands::critical(cx) {
        if let Some(path) = paths.iter().find(|path| covers(&check, path))
            && let Some(consent) = check.lacks(cx)
        {
            file.get_or_insert(&path.hit.name);
            shown.push(check.describe());
            accepts.push(Acceptance::Run(consent));
        }
    }
    let (reason, code) = (say::check_untrusted(file?, shown.join("\n")), Code::StrictGateUntrusted);
    let question = Objection::ask(GateName::CriticalPaths, code, reason, say::how_to_trust());
    Some(Objection { accepts, ..question })
}

/// Refuses a write to `other`, which is no repair, while a check fails.
pub(super) async fn before(cx: &Context, other: &Touched) -> Result<(), Objection> {
    for check in commands::critical(cx) {
        // It may have been mended in a file that is not protected.
        let (failing, output) = run(cx, &check, &unpassed(cx, &check)).await;
        if !failing.is_empty() {
            let (command, repair) = (check.rule.show(), say::may_change(names(cx, &failing)));
            let reason = say::check_blocks(&other.hit.name, &command, output);
            return Err(deny_until(say::make_pass(command), reason, repair, say::drop_check()));
        }
    }
    Ok(())
}

pub(super) async fn after(cx: &Context, written: &HashSet<RealPath>) -> Vec<Notice> {
    let mut notices = Vec::new();
    for check in commands::critical(cx) {
        let is_written = |problem: &Problem| written.contains(&problem.path);
        let mut problems = unpassed(cx, &check);
        let own: Vec<_> = problems.iter().filter(|problem| is_written(problem)).cloned().collect();
        if check.rule.takes_file() || own.is_empty() {
            problems.clone_from(&own);
        }
        let (failing, output) = run(cx, &check, &problems).await;
        if failing.iter().any(is_written) {
            let text =
                say::check_failed(check.rule.show(), names(cx, &unpassed(cx, &check)), output);
            let files = own.iter().map(|problem| cx.workspace.label(&problem.path));
            notices.push(Notice::new(Event::CheckFailed, text).about(files));
        }
    }
    notices
}
