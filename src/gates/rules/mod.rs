//! Hard rules from `.dsh/guard.yml`. They judge effects, and need no model.

mod afterwards;
mod edits;
mod matching;
mod messages;
pub(crate) mod persons;

use async_trait::async_trait;
use matching::Applied;
pub(crate) use matching::applying;
use messages as say;

use super::{Acceptance, Case, Gate, Notice, Objection, Plan, Ran, Remark, Status, Ticket, Tone};
use crate::journal::{Code, GateName};
use crate::messages::{Text, limits, tools};
use crate::workspace::walk::{MAX_ENTRIES, TooManyFiles};

const GATE: GateName = GateName::HardRules;

pub(crate) struct HardRules;

#[async_trait]
impl Gate for HardRules {
    fn name(&self) -> GateName {
        GATE
    }

    fn heeds_grants(&self) -> bool {
        true
    }

    async fn plan(&self, case: &Case) -> Plan {
        if !case.effects.has_side_effects() && case.project.rules().next().is_none() {
            return Plan::Pass;
        }
        let edit = edits::describe(case).await;
        case.on_disk(|| objection(case, edit)).await.map_or(Plan::Pass, Plan::Stop)
    }

    async fn after(&self, case: &Case, ran: &Ran, _: Ticket) -> Vec<Notice> {
        let mut notices = afterwards::of_files(case, ran);
        notices.extend(afterwards::of_rule_files(case, ran).await);
        notices
    }

    fn explain(&self, _: &Case) -> Vec<Remark> {
        vec![Remark::new(Tone::Good, "none applies")]
    }

    fn status(&self, case: &Case) -> Status {
        let mut lines = Vec::new();
        for layer in &case.project.layers {
            match (layer.trouble(), layer.rules.rules.len()) {
                (Some(trouble), _) => lines.push(trouble),
                (None, 0) => {}
                (None, count) => lines.push(tools::rules_detail(count, &layer.file)),
            }
            if !layer.held.is_empty() {
                lines.push(tools::rules_held(&layer.file, layer.held.show().join("; ")));
            }
        }
        if lines.is_empty() {
            Status::Idle(tools::no_rules())
        } else if case.project.errors().next().is_some() {
            Status::Troubled(Text::lines(lines))
        } else {
            Status::Active(Text::lines(lines))
        }
    }
}

/// `edit` says what the call does to a rule file.
fn objection(case: &Case, edit: Option<Text>) -> Option<Objection> {
    let (project, effects) = (&case.project, &case.effects);
    let undecided = |cause| {
        Objection::deny(GATE, Code::StrictGuardUndecided, say::undecided(cause), limits::simplify())
    };
    let ask = |code, reason| Objection::ask(GATE, code, reason, say::needs_approval());
    let mut question = edit.map(|edit| ask(Code::StrictGuardRuleFile, edit));
    if let Some(error) =
        project.blocking_error().filter(|_| effects.has_side_effects() && question.is_none())
    {
        return Some(Objection::deny(
            GATE,
            Code::StrictGuardBadRules,
            error.clone(),
            say::mend_file(),
        ));
    }
    if let Some(tripped) = effects.tripped.filter(|_| project.rules().next().is_some()) {
        return Some(undecided(tripped.text()));
    }
    if let Some(business) = persons::business(case) {
        question = Some(ask(Code::StrictGuardForPerson, business).after(question));
    }
    match applying(case) {
        Err(TooManyFiles) => Some(undecided(limits::too_many_files(MAX_ENTRIES))),
        Ok(Some(applied)) => Some(against(&applied).after(question)),
        Ok(None) => question,
    }
}

fn against(applied: &Applied) -> Objection {
    let Applied { layer, shown, subject, .. } = applied;
    let code = Code::StrictGuardRule;
    let reason = say::applies(subject, shown, &layer.file, applied.reason);
    if applied.is_held {
        let reason = Text::lines([reason, say::held(&layer.file)]);
        let accepts = vec![Acceptance::RuleFile(layer.folder.clone())];
        Objection { accepts, ..Objection::ask(GATE, code, reason, say::held_way_out()) }
    } else if applied.asks {
        Objection::ask(GATE, code, reason, say::needs_approval())
    } else {
        Objection::deny(GATE, code, reason, say::way_out())
    }
}
