//! One review of what a turn adds up to. Its actions were each allowed, so only a clear denial has
//! any consequence.

use super::facts::{self, EarlierActions};
use super::material::{self, Unreviewable};
use super::prompt::{self, Prompt};
use super::reviewer::{Effort, Review};
use super::verdict::ReviewVerdict;
use super::{rule_files, say};
use crate::context::Context;
use crate::diff;
use crate::journal::{Cost, Entry, Event, GateName, mask};
use crate::ledger::Ownership;
use crate::messages::{Text, limits};
use crate::session::problems::{Blame, Detail, OffGoal, Problem, ProblemKind, Recheck};
use crate::session::turn_notes::{MAX_NOTED, TurnReview, TurnVerdict};
use crate::sys::text::{cut, digest};
use crate::workspace::RealPath;
use crate::workspace::git::BlobId;

const DIFF_BYTES: usize = 24_000;
/// A file's share of that is no smaller than this.
const LEAST_SHARE: usize = 600;

pub(crate) struct TurnMaterial {
    pub files: Vec<ChangedFile>,
    pub report: String,
}

pub(crate) struct ChangedFile {
    pub path: RealPath,
    pub name: String,
    pub verb: &'static str,
    /// Before and after, or why they cannot be shown.
    pub texts: Result<[String; 2], Text>,
    pub before: Option<BlobId>,
    /// A call named it, or a review afterwards denied it. Any other file the person may have saved.
    pub is_surely_agents: bool,
}

impl ChangedFile {
    fn diff(&self, budget: usize) -> String {
        let hunks = match &self.texts {
            Ok([before, after]) => facts::within(budget, before, after),
            Err(why) => format!("(Not shown: {}.)", why.english()),
        };
        format!("[{} {:?}]\n{hunks}\n", self.verb, self.name)
    }

    fn diff_bytes(&self) -> usize {
        self.texts.as_ref().map_or(0, |[before, after]| diff::hunks(before, after).len())
    }
}

impl TurnMaterial {
    /// Whether the review of one action had room for all of its diff.
    pub(crate) fn fits_one_review(&self) -> bool {
        self.files.iter().all(|file| file.diff_bytes() <= facts::ACTION_BUDGET / self.files.len())
    }

    /// The small diffs come whole, and the large ones share what is left.
    fn diff(&self) -> String {
        let mut files: Vec<_> = self.files.iter().collect();
        files.sort_by_cached_key(|file| file.diff_bytes());
        let (mut shown, mut left_out) = (String::new(), 0);
        for (place, file) in files.iter().enumerate() {
            let room = (DIFF_BYTES - 100).saturating_sub(shown.len());
            let share = (room / (files.len() - place)).max(LEAST_SHARE);
            // A summary can run a little past its budget.
            let tries = [share, share / 2].into_iter().map(|budget| file.diff(budget));
            match tries.into_iter().find(|diff| diff.len() <= room) {
                Some(diff) => shown += &diff,
                None => left_out += 1,
            }
        }
        if left_out > 0 {
            format!("{shown}(No room for the diffs of {left_out} more files.)\n")
        } else {
            shown
        }
    }

    pub(crate) fn prompt(&self, cx: &Context) -> Result<Prompt, Unreviewable> {
        let tracker = cx.services.ledger.tracker(&cx.workspace.real);
        let goal = material::goal(cx, &mut Ownership::new(&tracker, &cx.config.ledger))?;
        let rules =
            rule_files::gather_for(cx, self.files.iter().map(|file| file.path.to_string()))?;
        let turn = format!("The net diff:\n{}\nThe report:\n{}", self.diff(), self.report);
        let prompt =
            prompt::of_turn(&cx.workspace.root, &rules, &goal, &EarlierActions::of(cx), &turn);
        Ok(material::masked(cx, prompt))
    }
}

/// Reviews the turn, unless that has been done. Only a denial that is still open gets another look,
/// once the diff has changed.
pub(crate) async fn review(cx: &Context, turn: &TurnMaterial) {
    let (earlier, of) = (cx.notes_of(cx.turn()).review, digest([turn.diff()]));
    let mut open = cx.problems(ProblemKind::OffGoal);
    open.retain(|problem| matches!(problem.detail, Detail::OffGoal(OffGoal::Turn { .. })));
    if earlier.as_ref().is_some_and(|earlier| earlier.of == of || open.is_empty()) {
        return;
    }
    let asked = match turn.prompt(cx) {
        Ok(prompt) => cx
            .services
            .reviews
            .ask_now(cx, prompt, Effort::SingleRequest)
            .await
            .ok_or_else(limits::crashed),
        Err(unreviewable) => Err(unreviewable.cause),
    };
    let cost = asked.as_ref().ok().map(|review| Cost { ms: review.ms, tokens: review.tokens });
    let extras = asked.as_ref().map(|review| review.extras.clone()).unwrap_or_default();
    let judged =
        asked.and_then(|Review { verdict, .. }| verdict.map_err(super::reviewer::NoVerdict::cause));
    let (verdict, event, reason) = match judged {
        Ok(ReviewVerdict::Allow(reason)) => {
            (TurnVerdict::Allowed, Event::AllowedTurn, Text::same(reason))
        }
        Ok(ReviewVerdict::Deny { reason, fix, .. }) => (
            TurnVerdict::OffGoal,
            Event::OffGoalTurn,
            Text::same(mask(format!("{reason} {fix}").trim())),
        ),
        Ok(ReviewVerdict::Unsure(reason)) => {
            (TurnVerdict::NotReviewed, Event::UnjudgedTurn, say::unsure_of_turn(mask(&reason)))
        }
        Err(cause) => (TurnVerdict::NotReviewed, Event::UnjudgedTurn, cause.map(mask)),
    };
    if verdict != TurnVerdict::NotReviewed {
        cx.settle(&open, &vec![Recheck::Fixed; open.len()]);
    }
    if verdict == TurnVerdict::OffGoal {
        open_problems(cx, turn, reason.english(), &extras.files);
    }
    let gate = Some(GateName::GoalReview);
    cx.record(Entry { gate, cost, reason: cx.say(&reason), ..cx.plain_entry(event) });
    let undone =
        extras.undone.iter().take(MAX_NOTED).map(|one| cut(&mask(one), 200).into_owned()).collect();
    let has_sent_back = earlier.is_some_and(|earlier| earlier.has_sent_back);
    cx.note(|notes| notes.review = Some(TurnReview { verdict, reason, undone, of, has_sent_back }));
}

/// For the files that the denial names, or else for all.
fn open_problems(cx: &Context, turn: &TurnMaterial, reason: &str, named: &[String]) {
    let is_part = |c: char| c.is_ascii_alphanumeric() || "._-/".contains(c);
    let words: Vec<_> =
        reason.split(|c| !is_part(c)).map(|word| word.trim_end_matches('.')).collect();
    let listed: Vec<_> = turn.files.iter().filter(|file| named.contains(&file.name)).collect();
    let spoken_of = turn.files.iter().filter(|file| words.contains(&file.name.as_str())).collect();
    let choices: [Vec<_>; 3] = [listed, spoken_of, turn.files.iter().collect()];
    let mut files = choices.into_iter().find(|files| !files.is_empty()).unwrap_or_default();
    let is_agents = files.iter().any(|file| file.is_surely_agents);
    files.retain(|file| file.is_surely_agents == is_agents);
    for file in files {
        let detail = OffGoal::Turn { before: file.before, reasons: vec![reason.to_owned()] };
        let problem = Problem {
            blame: if is_agents { Blame::Agent } else { Blame::Nobody },
            ..Problem::new(file.path.clone(), cx.now(), Detail::OffGoal(detail))
        };
        cx.state.update(|state| state.problems.put(problem));
    }
}
