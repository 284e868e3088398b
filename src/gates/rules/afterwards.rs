//! What got past the rules: changes to the files that they cover.

use std::collections::HashMap;

use async_trait::async_trait;

use super::say;
use crate::context::{CallContext, Context};
use crate::effects::Run;
use crate::gates::{Detector, Findings, Noted, Notice, Occasion, Ran};
use crate::journal::{Entry, Event};
use crate::ledger::{Attribution, FileChange};
use crate::project::{Access, InForce, Matches};
use crate::session::problems::{Blame, Detail, Problem, Recheck};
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

/// The agent hears of its own changes after its call, and that is the end of them. A doubtful
/// change stays open for the person, since the agent must not revert it, and nobody is blamed.
pub(crate) struct BrokenRules;

#[async_trait]
impl Detector for BrokenRules {
    fn due(&self, cx: &Context, changes: &[Noted]) -> Vec<Problem> {
        changes.iter().filter_map(|noted| unannounced(cx, noted)).collect()
    }

    async fn recheck(&self, cx: &Context, problems: &[Problem], on: Occasion<'_>) -> Findings {
        let Occasion::AfterCall(cx, ran) = on else {
            return problems.iter().map(|one| recheck(cx, one)).collect::<Vec<_>>().into();
        };
        let own: HashMap<_, _> =
            own_changes(ran).map(|one| (cx.workspace.real.join(&one.path), one)).collect();
        let told: Vec<_> = problems.iter().filter_map(|one| own.get(&one.path).copied()).collect();
        let verdict = |one: &Problem| {
            let is_agents = own.get(&one.path).is_some_and(|change| !change.is_doubtful());
            if is_agents { Recheck::Fixed } else { Recheck::Later }
        };
        let (doubtful, told): (Vec<_>, Vec<_>) =
            told.into_iter().partition(|one| one.is_doubtful());
        Findings {
            verdicts: problems.iter().map(verdict).collect(),
            notices: [report(cx, ran, &told), report(cx, ran, &doubtful)].concat(),
        }
    }
}

/// A change under a `write` rule that no gate was asked about.
fn unannounced(cx: &Context, noted: &Noted) -> Option<Problem> {
    let Noted { change, file, record, .. } = noted;
    let is_expected = change.foreseen || change.ignored || change.attribution() == Attribution::Git;
    if is_expected || cx.grants.has_file(file) {
        return None;
    }
    rule_over(cx, file, change.after.is_none())?;
    // A job that watches the sources goes on generating.
    let in_folder = |run| Run { folder: Some(cx.workspace.root.clone()), ..run };
    let runs: Vec<_> = Run::in_line_of(&record.call.tool, &record.call.summary)
        .into_iter()
        .map(in_folder)
        .collect();
    if cx.is_generating(&runs)(change) {
        return None;
    }
    let problem = noted.problem(Detail::WriteRule { before: change.id_before() });
    Some(Problem { blame: Blame::Nobody, ..problem })
}

/// The problem closes when the change is gone, or when the person has been told of it and has sent
/// another message.
fn recheck(cx: &Context, problem: &Problem) -> Recheck {
    // Outside dsh no message is heard, so the revision is 0.
    let is_unanswered = problem.is_due || [problem.since.revision, 0].contains(&cx.revision());
    let content = cx.content_of(&problem.path);
    match rule_over(cx, &problem.path, content.is_none()) {
        Some(rule)
            if is_unanswered && problem.detail != (Detail::WriteRule { before: content }) =>
        {
            Recheck::Open(say::changed_under(cx.workspace.label(&problem.path), rule), None)
        }
        _ => Recheck::Fixed,
    }
}

fn own_changes(ran: &Ran) -> impl Iterator<Item = &FileChange> {
    ran.changes.files.iter().filter(|change| change.came_during_own_call())
}

/// A change to an ignored file is no problem, since that is how build output is meant to change.
pub(super) fn log_ignored(cx: &CallContext, ran: &Ran) {
    let ignored: Vec<_> = own_changes(ran).filter(|change| change.ignored).collect();
    if !ignored.is_empty() && !cx.effects.manages_worktrees() {
        report(cx, ran, &ignored);
    }
}

/// Logs `changes` under each rule that they break, and tells the model once a turn.
fn report(cx: &CallContext, ran: &Ran, changes: &[&FileChange]) -> Vec<Notice> {
    let (mut notices, is_expected) = (Vec::new(), cx.is_expected());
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
        let own = changes.iter().copied().filter(breaks_it).filter(|change| !is_expected(change));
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
        let is_doubtful = telling.iter().all(|(change, _)| change.is_doubtful());
        let whose = if is_doubtful { "doubtful" } else { "own" };
        if !telling.is_empty() && cx.is_news_this_turn(&[&layer.file, &shown, whose]) {
            let files = some_of(telling.iter().map(|(change, _)| &change.path), MAX_NAMED);
            let text = if is_doubtful {
                say::changed_meanwhile(files, shown, &layer.file, &rule.reason)
            } else {
                say::got_through(files, shown, &layer.file, &rule.reason, &cx.id)
            };
            notices.push(Notice::new(Event::ProtectedChange, text).about(paths));
        } else {
            let (gate, entry) = (Some(super::GATE), cx.entry(Event::ProtectedChange));
            cx.record(Entry { gate, paths: paths.collect(), reason: shown, ..entry });
        }
    }
    notices
}
