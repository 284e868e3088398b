//! A finish check that the agent has just passed is not run again. That takes the same words,
//! folder and files, no changed environment, and the check's own exit code.

use super::test_status::is_code;
use crate::context::checks::{self, Check};
use crate::context::{CallContext, Context, check_starts};
use crate::effects::{Run, RunKinds, Why};
use crate::gates::Ran;
use crate::session::check_runs::{CheckRun, Outcome, PassedCheck, TreeState};
use crate::session::check_starts::Start;
use crate::session::problems::Problem;
use crate::sys::text::pattern;

/// Any other argument of a shell call, such as a wider sandbox, may change what its command does.
const NEUTRAL_ARGUMENTS: [&str; 4] = ["command", "description", "timeoutMs", "workdir"];

/// The finish check that the run at `place` in the call has passed just as the guard would run it.
pub(super) fn by(
    cx: &CallContext,
    ran: &Ran,
    place: usize,
    noted: &CheckRun,
) -> Option<PassedCheck> {
    let (run, before) = (cx.effects.runs.get(place)?, cx.effects.runs.get(..place)?);
    let has_passed = noted.outcome == Outcome::Passed
        && run.marks.must_pass
        && ran.outcome.exit_code == Some(0)
        && noted.tree == TreeState::Workspace;
    // A file that changed during the call may have changed after the tests read it.
    if !has_passed || changes_code(ran) || !has_plain_environment(cx, before) {
        return None;
    }
    let is_it = |check: &Check| {
        let is_its_folder = |root| {
            cx.workspace.resolve(&check.working_folder(cx, root))
                == cx.workspace.resolve(&noted.folder)
        };
        has_same_words(check, run) && check.cover.roots.iter().any(is_its_folder)
    };
    let check = checks::finishing(cx).into_iter().find(is_it)?;
    check_starts::set(cx, &check, Start { turn: Some(cx.turn()), obstacle: None });
    Some(PassedCheck { id: check.id(), inputs: check.inputs(cx, &[]) })
}

fn has_same_words(check: &Check, run: &Run) -> bool {
    let Some((program, arguments)) = check.rule.argv.split_first() else { return false };
    let plain = |word: &str| word.replace('\\', "/").trim_start_matches("./").to_owned();
    let typed = run.typed.as_deref().unwrap_or_default();
    typed.split(' ').next().map(plain) == Some(plain(program))
        && run.arguments.iter().map(Option::as_ref).eq(arguments.iter().map(Some))
}

/// Whether a program that follows `before` gets the variables that the guard would give it.
fn has_plain_environment(cx: &CallContext, before: &[Run]) -> bool {
    let mut keys = cx.call.arguments.as_object().into_iter().flat_map(|object| object.keys());
    let sets_variable = pattern!(r"(?:^|[\s;&|({])\w+\+?=|\$|\(\)");
    let is_neutral =
        |run: &Run| matches!(run.program.as_str(), "cd" | "set-location") || run.runner().is_some();
    // What an earlier call has exported stays in a long-lived shell.
    !cx.place.persistent_shell
        && keys.all(|key| NEUTRAL_ARGUMENTS.contains(&key.as_str()))
        && cx.call.text("command").is_some_and(|line| !sets_variable.is_match(line))
        && before.iter().all(is_neutral)
}

fn changes_code(ran: &Ran) -> bool {
    let mut changes = ran.changes.files.iter().filter(|change| change.named || !change.ignored);
    changes.any(|change| is_code(change.path.as_str()))
}

/// Forgets the turn's passes if this call may have changed what a check would now do. An install
/// can do that without changing any file that the ledger follows.
pub(super) fn expire(cx: &CallContext, ran: &Ran) {
    let has_pass = cx.state.read(|state| {
        let mut runs = state.turns.get(&cx.turn()).into_iter().flat_map(|notes| &notes.runs.runs);
        runs.any(|run| run.passed_check.is_some())
    });
    let may_change_more = || {
        let (effects, kinds) = (&cx.effects, RunKinds::of(&cx.effects, &cx.workspace));
        let mut runs = effects.runs.iter().enumerate();
        (!effects.shell && effects.concern(Why::Opaque).is_some())
            || runs.any(|(place, run)| kinds.is_program(place) || run.installs_or_waits())
    };
    if has_pass && (changes_code(ran) || may_change_more()) {
        cx.note(|notes| {
            for run in &mut notes.runs.runs {
                run.passed_check = None;
            }
        });
    }
}

/// Whether a pass of the agent's answers for all of `problems`. If so, it now counts as the check.
pub(super) fn stand_in(cx: &Context, check: &Check, problems: &[Problem]) -> bool {
    let runs = cx.notes_of(cx.turn()).runs.runs;
    let is_of_check = |run: &CheckRun| run.passed_check.iter().any(|pass| pass.id == check.id());
    // A later run of the same tests has the last word.
    let Some(passed) = runs.iter().rfind(|run| is_of_check(run)) else { return false };
    let is_latest = runs.iter().rfind(|run| run.scope == passed.scope).is_some_and(is_of_check);
    let is_in_folder = |problem: &Problem| {
        let folder =
            check.cover.find(&problem.path).map(|(root, _)| check.working_folder(cx, root));
        folder.is_some_and(|one| cx.workspace.resolve(&one) == cx.workspace.resolve(&passed.folder))
    };
    // The person may have saved a file since, which no call has recorded.
    let is_current = || passed.passed_check.iter().any(|pass| pass.inputs == check.inputs(cx, &[]));
    if !is_latest || !problems.iter().all(is_in_folder) || !is_current() {
        return false;
    }
    cx.note(|notes| {
        if let Some(run) = notes.runs.runs.iter_mut().rfind(|run| is_of_check(run)) {
            run.is_finish_check = true;
        }
    });
    true
}
