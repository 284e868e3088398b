//! How long a change stays a problem once a review has found it outside the goal.

use async_trait::async_trait;

use super::say;
use crate::context::Context;
use crate::gates::{Detector, Findings, Occasion};
use crate::session::problems::{Detail, OffGoal, Problem, Recheck};
use crate::sys::text::some_of;

const MAX_NAMED: usize = 8;

pub(crate) struct OffGoalChanges;

#[async_trait]
impl Detector for OffGoalChanges {
    async fn recheck(&self, cx: &Context, problems: &[Problem], _: Occasion<'_>) -> Findings {
        let name = |one: &Problem| is_open(cx, one).then(|| cx.workspace.label(&one.path));
        let names: Vec<_> = problems.iter().map(name).collect();
        let files = some_of(names.iter().flatten(), MAX_NAMED);
        let text = match problems.first().map(|problem| &problem.detail) {
            Some(Detail::OffGoal(OffGoal::Turn { reasons, .. })) => {
                say::turn_off_goal(reasons.concat(), files)
            }
            _ => say::still_off_goal(files),
        };
        Recheck::each(names.iter().map(Option::is_some), &text).into()
    }
}

fn is_open(cx: &Context, problem: &Problem) -> bool {
    let content = cx.content_of(&problem.path);
    match &problem.detail {
        Detail::OffGoal(OffGoal::Call { after }) => content == *after,
        Detail::OffGoal(OffGoal::Turn { before, .. }) => {
            content != *before && !has_person_answered(cx, problem)
        }
        _ => false,
    }
}

fn has_person_answered(cx: &Context, problem: &Problem) -> bool {
    match cx.revision() {
        // Outside dsh the person's messages are not known, so a later turn stands for one.
        0 => cx.state.read(|state| state.turns.keys().any(|turn| *turn > problem.since.turn)),
        revision => revision != problem.since.revision,
    }
}
