//! Hard rules from `.dsh/guard.yml`. They judge effects, and need no model.

mod afterwards;
mod matching;
mod messages;

use async_trait::async_trait;
pub(crate) use matching::applying;
use matching::{Applied, edited_layers};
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

    async fn plan(&self, case: &Case) -> Plan {
        if !case.effects.has_side_effects() && case.project.rules().next().is_none() {
            return Plan::Pass;
        }
        case.on_disk(|| objection(case)).await.map_or(Plan::Pass, Plan::Stop)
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
            match (&layer.error, layer.rules.rules.len()) {
                (Some(error), _) => lines.push(error.clone()),
                (None, 0) => {}
                (None, count) => lines.push(tools::rules_detail(count, &layer.file)),
            }
            if !layer.held.is_empty() {
                lines.push(tools::rules_held(&layer.file, layer.held.show().join("; ")));
            }
        }
        if lines.is_empty() {
            Status::Idle(tools::no_rules())
        } else {
            Status::Active(Text::lines(lines))
        }
    }
}

fn objection(case: &Case) -> Option<Objection> {
    let (project, effects) = (&case.project, &case.effects);
    let undecided = |cause| {
        Objection::deny(GATE, Code::StrictGuardUndecided, say::undecided(cause), limits::simplify())
    };
    let ask =
        |reason| Objection::ask(GATE, Code::StrictGuardRuleFile, reason, say::needs_approval());
    let edit = edited_layers(case).next().map(|layer| ask(say::edits_file(&layer.file)));
    if let Some(error) = project.blocking_error().filter(|_| effects.has_side_effects()) {
        let refusal =
            || Objection::deny(GATE, Code::StrictGuardBadRules, error.clone(), say::mend_file());
        return Some(edit.unwrap_or_else(refusal));
    }
    if let Some(tripped) = effects.tripped.filter(|_| project.rules().next().is_some()) {
        return Some(undecided(tripped.text()));
    }
    match applying(case) {
        Err(TooManyFiles) => Some(undecided(limits::too_many_files(MAX_ENTRIES))),
        Ok(Some(applied)) => Some(against(&applied, edit)),
        Ok(None) => edit.or_else(|| effects.accepts_rules().then(|| ask(say::accepts_file()))),
    }
}

/// `edit` is the question about a rule file that the call changes too.
fn against(applied: &Applied, edit: Option<Objection>) -> Objection {
    let Applied { layer, shown, subject, .. } = applied;
    let code = Code::StrictGuardRule;
    let reason = say::applies(subject, shown, &layer.file, applied.reason);
    let question =
        |reason: Text| Text::lines([reason].into_iter().chain(edit.map(|edit| edit.reason)));
    if applied.is_held {
        let reason = question(Text::lines([reason, say::held(&layer.file)]));
        let accepts = vec![Acceptance::RuleFile(layer.folder.clone())];
        Objection { accepts, ..Objection::ask(GATE, code, reason, say::held_way_out()) }
    } else if applied.asks {
        Objection::ask(GATE, code, question(reason), say::needs_approval())
    } else {
        Objection::deny(GATE, code, reason, say::way_out())
    }
}
