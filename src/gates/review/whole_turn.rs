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
use crate::session::turn_notes::MAX_NOTED;
use crate::session::turn_review::{TurnReview, TurnVerdict};
use crate::sys::text::{cut, digest};
use crate::workspace::RealPath;
use crate::workspace::git::BlobId;

const DIFF_BYTES: usize = 24_000;
/// What is left of that for the diffs, beside the line that says how many are missing.
const ROOM: usize = DIFF_BYTES - 100;
/// About the length of the line above a diff.
const HEADING_BYTES: usize = 100;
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
    pub source: ChangeSource,
    /// Who answers for it, if the reviewer denies it.
    pub blame: Blame,
}

/// How a change came about. A file with a doubtful change and one of the agent's is listed twice.
#[derive(PartialEq)]
pub(crate) enum ChangeSource {
    /// A call made it without naming the file, so no review has seen it.
    Unnamed,
    /// With what was running.
    Doubtful(Text),
    Named,
}

impl ChangeSource {
    /// Its place in the prompt.
    fn rank(&self) -> u8 {
        match self {
            Self::Unnamed => 0,
            Self::Doubtful(_) => 1,
            Self::Named => 2,
        }
    }
}

impl ChangedFile {
    fn diff(&self, budget: usize) -> String {
        let hunks = match &self.texts {
            Ok([before, after]) => facts::within(budget, before, after),
            Err(why) => format!("(Not shown: {}.)", why.english()),
        };
        let mark = match &self.source {
            ChangeSource::Unnamed => ", which no call named".to_owned(),
            ChangeSource::Doubtful(what_ran) => format!(", doubtful: {}", what_ran.english()),
            ChangeSource::Named => String::new(),
        };
        format!("[{} {:?}{mark}]\n{hunks}\n", self.verb, self.name)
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

    /// The changes are grouped by their source, and each group leaves up to half of the room to
    /// those after it. In a group the small diffs come whole, and the large ones share the rest.
    fn diff(&self) -> String {
        let mut files: Vec<_> = self.files.iter().map(|file| (file, file.diff_bytes())).collect();
        files.sort_by_key(|(file, bytes)| (file.source.rank(), *bytes));
        let (mut shown, mut left_out) = (String::new(), 0);
        for group in files.chunk_by(|(one, _), (next, _)| one.source.rank() == next.source.rank()) {
            let rank = group.first().map(|(file, _)| file.source.rank());
            let later = files.iter().filter(|(file, _)| Some(file.source.rank()) > rank);
            let wanted: usize = later.map(|(_, bytes)| bytes + HEADING_BYTES).sum();
            let end = ROOM - wanted.min(ROOM.saturating_sub(shown.len()) / 2);
            for (place, (file, _)) in group.iter().enumerate() {
                let room = end.saturating_sub(shown.len());
                let share = (room / (group.len() - place)).max(LEAST_SHARE);
                // A summary can run a little past its budget.
                let tries = [share, share / 2].into_iter().map(|budget| file.diff(budget));
                match tries.into_iter().find(|diff| diff.len() <= room) {
                    Some(diff) => shown += &diff,
                    None => left_out += 1,
                }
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
/// once the diff has changed. So does what a subagent has added since its parent ended the turn.
pub(crate) async fn review(cx: &Context, turn: &TurnMaterial) {
    let (earlier, of) = (cx.notes_of(cx.turn()).review, digest([turn.diff()]));
    let mut open = cx.problems(ProblemKind::OffGoal);
    open.retain(|problem| matches!(problem.detail, Detail::OffGoal(OffGoal::Turn { .. })));
    open.retain(|problem| !cx.is_subagent() || problem.since.turn == cx.turn());
    let wants_another_look = !open.is_empty() || cx.is_subagent();
    if earlier.as_ref().is_some_and(|earlier| earlier.of == of || !wants_another_look) {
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
    let (claims, asked, of_answer) = Default::default();
    let review = TurnReview {
        verdict,
        reason,
        undone,
        claims,
        asked,
        of,
        of_answer,
        last_record: None,
        has_sent_back,
    };
    cx.note(|notes| notes.review = Some(review));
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
    // What may be the person's own is held against the turn only if nothing else can be.
    if files.iter().any(|file| file.blame != Blame::Nobody) {
        files.retain(|file| file.blame != Blame::Nobody);
    }
    // Of a file that is listed twice, the agent's own change is put last, and so stands.
    files.sort_by_key(|file| !matches!(file.source, ChangeSource::Doubtful(_)));
    for file in files {
        let detail = OffGoal::Turn { before: file.before, reasons: vec![reason.to_owned()] };
        let problem = Problem {
            blame: file.blame.clone(),
            ..Problem::new(file.path.clone(), cx.now(), Detail::OffGoal(detail))
        };
        cx.state.update(|state| state.problems.put(problem));
    }
}
