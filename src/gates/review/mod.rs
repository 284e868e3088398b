//! Goal review: is this action within the person's current goal? What is not a clear yes is a no.

pub(crate) mod answer;
mod config;
mod facts;
mod goal;
pub(crate) mod material;
mod messages;
mod off_goal;
pub(crate) mod prompt;
mod quirks;
pub(crate) mod reviewer;
pub(crate) mod rule_files;
mod running;
pub(crate) mod turn_diff;
pub(crate) mod verdict;
pub(crate) mod whole_turn;

use async_trait::async_trait;
pub(crate) use config::Config;
pub(crate) use facts::Diff;
use messages as say;
pub(crate) use off_goal::OffGoalChanges;
use prompt::Prompt;
use reviewer::Review;
pub(crate) use running::{Reviews, model_name};
use serde::{Deserialize, Serialize};
use verdict::ReviewVerdict;

use super::{
    Answer, Gate, GateStatus, Notice, Objection, Plan, Ran, Remark, Severity, Ticket, Tone,
};
use crate::config::REVIEW_ROW;
use crate::context::{CallContext, Context};
use crate::effects::Why;
use crate::journal::{Code, Cost, GateName};
use crate::messages::{Text, limits, tools};
use crate::sys::text::{cut, squeeze};
use crate::workspace::{disk, expand_home};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct State {
    /// Denials in a row, and how many times the person had spoken by then.
    denials: usize,
    revision: u64,
    documents: facts::Documents,
    /// Reviews in a row that gave no verdict, and the cause of the last.
    outages: usize,
    outage: Option<Text>,
    /// The model that had them. Choosing another ends the warning.
    outage_of: String,
}

pub(crate) struct GoalReview;

#[async_trait]
impl Gate for GoalReview {
    fn heeds_grants(&self) -> bool {
        true
    }

    fn plan(&self, cx: &CallContext) -> Plan {
        if !cx.config.review_row.enabled || !is_needed(cx) {
            return Plan::Pass;
        }
        certain(cx).map_or(if cx.is_always_allowed { Plan::Pass } else { Plan::Review }, Plan::Stop)
    }

    async fn before(&self, cx: &CallContext) -> Answer {
        let mut answer = by_model(cx).await;
        let revision = cx.revision();
        let earlier = cx
            .state
            .read(|state| if state.review.revision == revision { state.review.denials } else { 0 });
        match &mut answer.objection {
            Some(objection) => {
                cx.state.update(|state| {
                    (state.review.denials, state.review.revision) = (earlier + 1, revision);
                });
                if earlier >= cx.config.review.ask_after {
                    objection.severity = Severity::Ask;
                }
            }
            None => end_streak(cx),
        }
        answer
    }

    async fn start_early(&self, cx: &CallContext) {
        let reviews = &cx.services.reviews;
        if let Ok(prompt) = material::prompt(cx)
            && reviews.denial(cx, &prompt.denial_key).is_none()
        {
            reviews.start_early(cx, prompt);
        }
    }

    async fn after(&self, cx: &CallContext, ran: &Ran, _: Ticket) -> Vec<Notice> {
        if ran.was_approved {
            end_streak(cx);
        }
        Vec::new()
    }

    fn troubles(&self, cx: &Context) -> Vec<Text> {
        if !cx.config.review_row.enabled {
            return Vec::new();
        }
        rule_files::unusable(cx).map(say::reviews_refused).into_iter().collect()
    }

    fn explain(&self, cx: &CallContext) -> Vec<Remark> {
        if !cx.config.review_row.enabled {
            return vec![Remark::new(Tone::Plain, "disabled")];
        }
        if !is_needed(cx) {
            return vec![Remark::new(Tone::Good, "skipped: it only reads inside the workspace")];
        }
        if cx.is_always_allowed {
            return vec![Remark::new(Tone::Good, "skipped: you have allowed it for good")];
        }
        let concerns = cx.effects.concerns.iter();
        let lines = concerns
            .map(|concern| format!("{}: {}", concern.why.text().for_terminal(), concern.part));
        lines.map(|line| Remark::new(Tone::Doubtful, line)).collect()
    }

    fn status(&self, cx: &Context) -> GateStatus {
        let row = &cx.config.review_row;
        if !row.enabled {
            return GateStatus::Off(tools::disabled(REVIEW_ROW));
        }
        GateStatus::on(row, tools::review_detail(cx.config.review.ask_after))
    }
}

/// The warning that the reviewer is down, with the ways on. One failed review is not yet that.
pub(crate) fn outage(cx: &Context) -> Option<Text> {
    let model = cx.config.review_row.enabled.then(|| model_name(cx))?;
    cx.state.read(|state| {
        let State { outages, outage, outage_of, .. } = &state.review;
        // The command line does not know the conversation's model.
        let is_current = *outage_of == model || outage_of.is_empty() || cx.place.model.is_empty();
        let cause = outage.as_ref().filter(|_| *outages > 1 && is_current)?;
        let parts = [Text::same(outage_of.trim_matches('/')), cause.clone()];
        let named = parts.into_iter().filter(|part| !part.english().is_empty());
        Some(say::reviewer_down(*outages, Text::joined(named, ": ")))
    })
}

pub(crate) fn is_needed(cx: &CallContext) -> bool {
    let (config, effects) = (&cx.config.review, &cx.effects);
    let is_demanded =
        (config.review_all_shell && effects.shell) || config.action_tools.contains(&cx.call.tool);
    let is_all_granted = !effects.granted.is_empty() && effects.runs.is_empty();
    !effects.concerns.is_empty() || (is_demanded && !is_all_granted)
}

fn end_streak(cx: &Context) {
    if cx.state.read(|state| state.review.denials > 0) {
        cx.state.update(|state| state.review.denials = 0);
    }
}

fn deny(code: Code, reason: Text, fix: Text) -> Objection {
    Objection::deny(GateName::GoalReview, code, reason, fix)
}

/// The objections that need no model.
fn certain(cx: &CallContext) -> Option<Objection> {
    if let Some(problem) = &cx.config.review_row.broken {
        let reason = crate::messages::config::refusing(problem);
        return Some(deny(Code::RuleGuardUnavailable, reason, crate::messages::config::mend()));
    }
    if let Some(objection) = outside_roots(cx) {
        return Some(objection);
    }
    let reason = say::invisible(&cx.effects.concern(Why::Invisible)?.part);
    Some(Objection::ask(
        GateName::GoalReview,
        Code::RuleGuardInvisible,
        reason,
        say::write_it_out(),
    ))
}

fn outside_roots(cx: &CallContext) -> Option<Objection> {
    let (config, workspace) = (&cx.config.review, &cx.workspace);
    if !config.enforce_roots {
        return None;
    }
    let resolve = |root: &String| disk::resolve(&workspace.absolute(&expand_home(root)));
    let mut roots: Vec<_> = config.allowed_write_roots.iter().map(resolve).collect();
    if roots.is_empty() {
        roots.push(workspace.real.clone());
    }
    let mut written = cx.effects.writes.iter().flat_map(|write| workspace.resolved(&write.target));
    let what = match written.find(|file| roots.iter().all(|root| root.name_of(file).is_none())) {
        Some(file) => file.into(),
        None => cx.effects.concern(Why::WritesUnknown)?.part.clone(),
    };
    let roots: Vec<_> = roots.into_iter().map(String::from).collect();
    Some(deny(
        Code::RuleGuardOutsideRoots,
        say::outside_roots(what, roots.join(", ")),
        say::stay_in_roots(),
    ))
}

fn not_reviewed(cause: &Text, fix: Text) -> Objection {
    let objection = deny(Code::RuleGuardUnavailable, say::not_reviewed(cause), fix);
    Objection { for_person: Some(say::ask_not_reviewed(cause).into()), ..objection }
}

async fn by_model(cx: &CallContext) -> Answer {
    let reviews = &cx.services.reviews;
    let prompt = match material::prompt(cx) {
        Ok(prompt) => prompt,
        Err(why) => return not_reviewed(&why.cause, why.fix).into(),
    };
    if let Some(objection) = reviews.denial(cx, &prompt.denial_key) {
        return Answer { is_cached: true, ..objection.into() };
    }
    let unavailable = |cause: Text| {
        cx.state.update(|state| {
            state.review.outages += 1;
            state.review.outage = Some(cause.clone());
            state.review.outage_of = model_name(cx);
        });
        not_reviewed(&cause, say::retry_later())
    };
    let Some(Review { verdict, tokens, ms, .. }) = reviews.ask(cx, &prompt).await else {
        return unavailable(limits::crashed()).into();
    };
    if verdict.is_ok() && cx.state.read(|state| state.review.outages > 0) {
        cx.state.update(|state| state.review.outages = 0);
    }
    let answer = match verdict {
        Ok(ReviewVerdict::Allow(reason)) => {
            Answer { allowed_because: Some(reason), ..Answer::default() }
        }
        Err(why) => unavailable(why.cause()).into(),
        Ok(ReviewVerdict::Unsure(reason)) => off_goal(
            cx,
            prompt,
            [say::unsure(&reason, goal_in_brief(cx)), say::ask_unsure(reason)],
            "",
        ),
        Ok(ReviewVerdict::Deny { reason, fix, clause }) => {
            let clause = if clause.is_empty() { goal_in_brief(cx) } else { clause };
            off_goal(cx, prompt, [say::off_goal(&reason, clause), say::ask_off_goal(reason)], &fix)
        }
    };
    Answer { cost: Some(Cost { ms, tokens }), ..answer }
}

fn off_goal(cx: &Context, prompt: Prompt, [reason, for_person]: [Text; 2], fix: &str) -> Answer {
    let instead = if fix.is_empty() { say::keep_to_goal() } else { say::instead(fix) };
    let objection = Objection {
        for_person: Some(for_person.into()),
        ..deny(Code::RuleGuardOffGoal, reason, Text::lines([instead, say::how_to_grant()]))
    };
    cx.services.reviews.remember_denial(cx, prompt.denial_key, objection.clone());
    objection.into()
}

/// The person's latest words that say more than "go on".
fn goal_in_brief(cx: &Context) -> String {
    cx.root.with(|root| cut(&squeeze(root.conversation.goal_in_brief()), 200).into_owned())
}
