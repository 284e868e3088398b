//! A second chance: the review of existing files that a call changed without naming them.

use super::facts::{self, whose};
use super::prompt::Named;
use super::reviewer::{Effort, Review};
use super::verdict::ReviewVerdict;
use super::{material, say};
use crate::context::{CallContext, Context};
use crate::gates::{Notice, Ran};
use crate::journal::{Cost, Entry, Event, GateName};
use crate::ledger::change::Content;
use crate::ledger::{FileChange, Ownership};
use crate::session::problems::{Detail, OffGoal, Problem, ProblemKind};
use crate::sys::text::some_of;

const MAX_LISTED: usize = 100;
const MAX_DIFFS: usize = 12;
const DIFF_BUDGET: usize = 12_000;
const MAX_DIFFED_BYTES: u64 = 2 << 20;
const MAX_NAMED: usize = 8;
const MAX_LOGGED: usize = 500;

pub(super) async fn review(cx: &CallContext, ran: &Ran) -> Option<Notice> {
    let files = ran.changes.files.iter();
    let mut changes: Vec<_> = files.filter(|change| change.is_surprise(&cx.effects)).collect();
    if !changes.is_empty() {
        let is_expected = cx.is_expected();
        changes.retain(|change| !is_expected(change));
    }
    if changes.is_empty() || !cx.config.review_row.enabled || ran.outcome.was_cancelled() {
        return None;
    }
    let paths: Vec<_> =
        changes.iter().take(MAX_LOGGED).map(|change| change.path.to_string()).collect();
    let entry =
        Entry { gate: Some(GateName::GoalReview), paths, ..cx.entry(Event::UnjudgedChange) };
    // One generator, run again and again, is asked about once.
    let has_open_problem = !cx.problems(ProblemKind::OffGoal).is_empty();
    if !cx.is_news_this_turn(&["review", &entry.digest, &entry.paths.join("\n")])
        && !has_open_problem
    {
        return None;
    }
    let prompt =
        { material::prompt_afterwards(cx, &list(cx, &changes), &diffs(cx, ran, &changes)) };
    let review = match prompt {
        Ok(prompt) => cx.services.reviews.ask_now(cx, prompt, Effort::WithRetries).await,
        Err(unreviewable) => {
            cx.record(Entry { reason: cx.say(&unreviewable.cause), ..entry });
            return None;
        }
    };
    let Review { verdict, tokens, ms, .. } = review?;
    let (cost, mut entry) = (Some(Cost { ms, tokens }), entry);
    match verdict {
        Ok(ReviewVerdict::Deny { reason, .. }) => {
            for change in &changes {
                let path = cx.workspace.real.join(&change.path);
                let detail = Detail::OffGoal(OffGoal::Call { after: cx.content_of(&path) });
                let problem =
                    Problem { record: cx.id.clone(), ..Problem::new(path, cx.now(), detail) };
                cx.state.update(|state| state.problems.put(problem));
            }
            let files = some_of(changes.iter().map(|change| &change.path), MAX_NAMED);
            let notice =
                Notice::new(Event::OffGoalChange, say::changes_off_goal(files, reason, &cx.id));
            return Some(Notice { cost, ..notice.about(entry.paths) });
        }
        Ok(ReviewVerdict::Allow(_)) => {
            entry.event = Event::AllowedChange;
            // The model need not hear of what has been found right.
            cx.is_surprise_news(&changes);
        }
        Ok(ReviewVerdict::Unsure(reason)) => entry.reason = reason,
        Err(why) => entry.reason = cx.say(&why.cause()),
    }
    cx.record(Entry { cost, ..entry });
    None
}

fn list(cx: &Context, changes: &[&FileChange]) -> String {
    let tracker = cx.services.ledger.tracker(&cx.workspace.real);
    let mut ownership = Ownership::new(&tracker, &cx.config.ledger);
    let line = |change: &&FileChange| {
        let held = change
            .before
            .map_or("", |before| whose(before.owner, ownership.is_in_head(&change.path)));
        format!("{} {:?}, which held {held}", change.verb(), change.path.as_str())
    };
    let mut lines =
        vec![format!("Existing files that changed and that it did not name: {}.", changes.len())];
    lines.extend(changes.iter().take(MAX_LISTED).map(line));
    if changes.len() > MAX_LISTED {
        lines.push(format!("…and {} more.", changes.len() - MAX_LISTED));
    }
    if changes.len() > MAX_DIFFS {
        lines.push(format!("Diffs follow for {MAX_DIFFS} of them at most."));
    }
    lines.join("\n")
}

fn diffs(cx: &Context, ran: &Ran, changes: &[&FileChange]) -> Vec<Named> {
    let budget = DIFF_BUDGET / changes.len().min(MAX_DIFFS);
    let diff = |change: &&FileChange| {
        let text = |side: Option<Content>| {
            side.map_or(Ok(String::new()), |side| ran.changes.text(change, &side))
        };
        let text = facts::within(budget, &text(change.before).ok()?, &text(change.after).ok()?);
        Some(Named { name: change.path.to_string(), text })
    };
    let spread = changes.iter().step_by(changes.len().div_ceil(MAX_DIFFS));
    let is_small =
        |side: Option<Content>| side.is_none_or(|side| side.version.size <= MAX_DIFFED_BYTES);
    spread
        .filter(|change| !cx.is_secret(change) && is_small(change.before) && is_small(change.after))
        .filter_map(diff)
        .collect()
}
