//! What got past the rules: changes to the files that they cover, and to the rule files.

use std::collections::HashSet;

use super::matching::edited_layers;
use super::say;
use crate::context::{CallContext, Context};
use crate::effects::Run;
use crate::gates::{Noted, Notice, Ran};
use crate::journal::{Entry, Event};
use crate::ledger::{FileChange, Origin};
use crate::project::{Access, Freshness, InForce, Matches};
use crate::session::problems::{Blame, Problem, ProblemKind, Recheck};
use crate::sys::text::some_of;
use crate::workspace::Cover;

const MAX_NAMED: usize = 10;
const MAX_LOGGED: usize = 500;

/// The rule that a change to `file` breaks.
fn rule_over(cx: &Context, file: &str, is_deleted: bool) -> Option<String> {
    cx.project.rules().find_map(|InForce { rule, .. }| {
        let deleting = rule.cover_for(Access::Delete).filter(|_| is_deleted);
        Some(rule.show(rule.cover_for(Access::Write).or(deleting)?.find(file)?.1))
    })
}

/// Whether a change deleted a file, and did not just move it within `cover`.
fn is_lost(cx: &Context, cover: &Cover, change: &FileChange, all: &[FileChange]) -> bool {
    let is_its_new_place = |other: &FileChange| {
        other.after.map(|new| new.version.id) == change.before.map(|old| old.version.id)
            && cover.covers(&cx.workspace.real.join(&other.path))
    };
    change.after.is_none() && !change.foreseen && !all.iter().any(is_its_new_place)
}

/// A change under a `write` rule that no gate was asked about. Unless [`of_files`] deals with it,
/// the person is told, and nobody is blamed.
pub(super) fn unannounced(cx: &Context, noted: &Noted) -> Option<Problem> {
    let Noted { change, file, .. } = noted;
    let is_expected = change.foreseen || change.ignored || change.origin == Origin::Git;
    if is_expected || cx.grants.has_file(file) {
        return None;
    }
    rule_over(cx, file, change.after.is_none())?;
    // A job that watches the sources goes on generating.
    let in_folder = |run| Run { folder: Some(cx.workspace.root.clone()), ..run };
    let runs: Vec<_> =
        Run::in_line(&noted.record.call.summary).into_iter().map(in_folder).collect();
    if cx.is_generating(&runs)(change) {
        return None;
    }
    Some(Problem { blame: Blame::Nobody, ..noted.problem(ProblemKind::WriteRule, "") })
}

/// It is news until the person has heard it and has spoken again.
pub(super) fn recheck(cx: &Context, problem: &Problem) -> Recheck {
    let is_news = problem.is_due || problem.since.revision == cx.revision() || cx.revision() == 0;
    let content = cx.content_of(&problem.path);
    match rule_over(cx, &problem.path, content.is_none()) {
        Some(rule) if is_news && content != problem.baseline => {
            Recheck::Open(say::changed_under(cx.workspace.label(&problem.path), rule))
        }
        _ => Recheck::Fixed,
    }
}

/// Logs the agent's changes under each `write` rule, and tells the model once a turn.
pub(super) fn of_files(cx: &CallContext, ran: &Ran) -> Vec<Notice> {
    let mut notices = Vec::new();
    if ran.changes.files.is_empty() || cx.effects.manages_worktrees() {
        return notices;
    }
    let own = || ran.changes.files.iter().filter(|change| change.origin == Origin::Agent);
    let files: HashSet<_> = own().map(|change| cx.workspace.real.join(&change.path)).collect();
    for told in cx.problems(ProblemKind::WriteRule).iter().filter(|one| files.contains(&one.path)) {
        cx.settle(told, &Recheck::Fixed);
    }
    let is_expected = cx.is_expected();
    for InForce { rule, layer, is_held } in cx.project.rules() {
        let Matches::Files(access @ (Access::Write | Access::Delete), cover) = &rule.matches else {
            continue;
        };
        if ran.was_approved && (rule.ask || is_held) {
            continue;
        }
        let pattern_of =
            |change: &FileChange| Some(cover.find(&cx.workspace.real.join(&change.path))?.1);
        let breaks_it = |change: &&FileChange| {
            *access == Access::Write || is_lost(cx, cover, change, &ran.changes.files)
        };
        let own = own().filter(breaks_it).filter(|change| !is_expected(change));
        let covered: Vec<_> =
            own.filter_map(|change| Some((change, pattern_of(change)?))).collect();
        // That is how such files are meant to change.
        let is_by_product = |change: &FileChange| {
            change.ignored || cx.effects.keeps_lock_file(change.path.as_str())
        };
        let telling: Vec<_> = covered.iter().filter(|(change, _)| !is_by_product(change)).collect();
        let Some((_, pattern)) = telling.first().copied().or(covered.first()) else { continue };
        let shown = rule.show(pattern);
        let paths = covered.iter().take(MAX_LOGGED).map(|(change, _)| change.path.to_string());
        if !telling.is_empty() && cx.is_news_this_turn(&[&layer.file, &shown]) {
            let files = some_of(telling.iter().map(|(change, _)| &change.path), MAX_NAMED);
            let text = say::got_through(files, shown, &layer.file, &rule.reason, &cx.call.id);
            notices.push(Notice::new(Event::ProtectedChange, text).about(paths));
        } else {
            let (gate, entry) = (Some(super::GATE), cx.entry(Event::ProtectedChange));
            cx.record(Entry { gate, paths: paths.collect(), reason: shown, ..entry });
        }
    }
    notices
}

/// Says at once that a rule file has lost rules, or no longer parses.
pub(super) fn of_rule_files(cx: &CallContext, ran: &Ran) -> Vec<Notice> {
    let (mut notices, mut now) = (Vec::new(), cx.project.clone());
    if ran.was_approved || cx.narrowed.is_some() {
        // An edit that was not asked about has run, so it was granted.
        for layer in edited_layers(cx).collect::<Vec<_>>() {
            if ran.was_approved || !ran.outcome.is_error {
                cx.services.projects.accept_change(layer);
            }
        }
    }
    if cx.effects.has_side_effects() {
        now = cx.services.project(&cx.workspace, Freshness::Recent, true);
    }
    for layer in &now.layers {
        let earlier = cx.project.layers.iter().find(|earlier| earlier.folder == layer.folder);
        let is_new =
            |error: &&_| earlier.is_none_or(|earlier| earlier.error.as_ref() != Some(error));
        let lost = layer.held.show().join("; ");
        let text = match layer.error.as_ref().filter(is_new) {
            Some(error) => say::now_malformed(error),
            None if !lost.is_empty() && cx.is_news(&[&layer.file, &lost]) => {
                say::changed_unseen(&layer.file, lost)
            }
            None => continue,
        };
        notices.push(Notice::new(Event::ProtectedChange, text).about([&layer.file]));
    }
    notices
}
